/* A .sketch file: a correlated sketch, and the quantiles of the values that it has seen. */
#ifndef BENCH_STORE_SKETCH_FILE_H
#define BENCH_STORE_SKETCH_FILE_H

#include "util/text.h"

#include <weir/correlated.h>
#include <weir/histogram.h>

/* Starts as {0}. */
typedef struct {
    char *columns; /* what it was built from, in words */
    weir_correlated *sketch;
    weir_histogram *histogram;
} sketch_file;

void sketch_file_free(sketch_file *self);

/* After a failure too, `loaded` must be freed. */
bool sketch_file_load(const char *path, sketch_file *loaded, failure *why);
bool sketch_file_parse(const void *bytes, size_t count, sketch_file *loaded, failure *why);

/* Checks that `path` can be written, and is neither one of `inputs` nor another kind of file. */
bool sketch_file_check_output(const char *path, char *const *inputs, size_t input_count,
                              failure *why);

/* Writes it whole or not at all. */
bool sketch_file_save(const sketch_file *self, const char *path, failure *why);

#endif
