/* Reads columns from anyone's HDF5 file. A column is a dataset with one long dimension, or a field
 * of one: `data/time` is the field time of the compound dataset data. */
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

typedef union {
    double real;
    int64_t whole;
    uint64_t bits;
    const char *text;
} dataset_cell;

enum {
    MAX_FILLS = 8
};

/* A column, and what its file says about it. It lasts until the file is closed. */
typedef struct {
    dataset_type type;
    uint64_t length;
    bool is_elsewhere;     /* its cells lie in other files, or may */
    const char *time_unit; /* NumPy's, such as "ns", if it holds datetime64; else NULL */

    /* Of an enumeration, which is DATASET_SIGNED: */
    const char **names;
    int64_t *values;
    size_t name_count;

    /* By the CF conventions, a cell that is no fill stands for cell * scale + offset. */
    dataset_cell fills[MAX_FILLS];
    size_t fill_count;
    double scale, offset;
    const char *units; /* that attribute, such as "days since 2000-01-01", or "" */

    struct dataset_access *access;
} dataset_column;

/* Messages from here name the cause alone; the caller knows what to call the file. */
dataset_file *dataset_file_open(const char *path, failure *why);
void dataset_file_close(dataset_file *self); /* with its datasets; accepts NULL */

/* Whether another program has it open for writing, so that it may be incomplete. */
bool dataset_file_is_held(const dataset_file *self);
#define DATASET_FILE_HELD "a writer holds the file open; close it there, or wait for that to end"

/* The paths of some of its columns, to word a mend. */
size_t dataset_file_list(dataset_file *self, const char ***paths);

/* Leaves found->access NULL if there is no such column, which is no failure. */
bool dataset_open(dataset_file *file, const char *path, dataset_column *found, failure *why);

/* Texts go into `memory`. */
bool dataset_read(const dataset_column *self, uint64_t first, size_t count, dataset_cell *cells,
                  arena *memory, failure *why);

#endif
