/* Reads slices of the one-dimensional datasets in anyone's HDF5 file. */
#ifndef BENCH_STORE_DATASETS_H
#define BENCH_STORE_DATASETS_H

#include "util/text.h"

typedef struct dataset_file dataset_file;

typedef enum {
    DATASET_REAL,     /* double */
    DATASET_SIGNED,   /* int64_t */
    DATASET_UNSIGNED, /* uint64_t */
    DATASET_TEXT      /* const char * */
} dataset_type;

typedef struct {
    int64_t handle;
    dataset_type type;
    uint64_t length;
} dataset;

/* Messages from here name the cause alone; the caller knows what to call the file. */
dataset_file *dataset_file_open(const char *path, failure *why);
void dataset_file_close(dataset_file *self); /* with its datasets; accepts NULL */

/* The paths of some of its datasets, to word a mend. */
size_t dataset_file_list(dataset_file *self, arena *memory, const char ***paths);

bool dataset_exists(dataset_file *file, const char *path);
bool dataset_open(dataset_file *file, const char *path, dataset *found, failure *why);

/* `as` is the dataset's type, or DATASET_REAL for any numbers. Texts go into `memory`. */
bool dataset_read(const dataset *self, uint64_t first, size_t count, dataset_type as, void *cells,
                  arena *memory, failure *why);

#endif
