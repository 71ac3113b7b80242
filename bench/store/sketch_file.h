/* A .sketch file: a correlated sketch, and the quantiles of the values that it has seen. */
#ifndef BENCH_STORE_SKETCH_FILE_H
#define BENCH_STORE_SKETCH_FILE_H

#include "store/key_names.h"
#include "store/sketch_file_ranks.h"
#include "util/text.h"

#include <weir/correlated.h>
#include <weir/histogram.h>

/* Whether whole numbers lost digits in becoming doubles. Merging keeps the greater. */
typedef enum {
    ROUNDING_NONE,
    ROUNDING_UNKNOWN,
    ROUNDING_SEEN
} value_rounding;

/* How dates and durations become values. */
typedef struct {
    int64_t unit;   /* in nanoseconds; 0 if it was not stated */
    double epoch;   /* the value of the start of 1970 */
    bool has_dates; /* the values were read from dates */
    char *zone;     /* of dates with no offset; "" for UTC */
} value_clock;

/* Starts as {0}. */
typedef struct {
    char *columns; /* what it was built from, in words */
    weir_correlated *sketch;
    weir_histogram *histogram;
    /* A file of release 1.0 has none of the rest, and one merged with such has no ranks. */
    rank_summary ranks;
    value_rounding rounding;
    value_clock clock;
    key_names names;
} sketch_file;

void sketch_file_free(sketch_file *self);

static inline bool sketch_file_has_ranks(const sketch_file *self)
{
    return self->ranks.total == weir_histogram_count(self->histogram);
}

weir_correlated_options sketch_file_options(const sketch_file *self);

/* After a failure `self` is fit only to be freed. */
bool sketch_file_merge(sketch_file *self, const sketch_file *other, failure *why);

/* Forgets the names of the keys that the sketch can no longer list. */
void sketch_file_prune_names(sketch_file *self);

/* After a failure too, `loaded` must be freed. */
bool sketch_file_load(const char *path, sketch_file *loaded, failure *why);
bool sketch_file_parse(const void *bytes, size_t count, sketch_file *loaded, failure *why);

/* Checks that `path` can be written, and is neither one of `inputs` nor another kind of file. */
bool sketch_file_check_output(const char *path, char *const *inputs, size_t input_count,
                              failure *why);

/* Writes it whole or not at all. */
bool sketch_file_save(sketch_file *self, const char *path, failure *why);

#endif
