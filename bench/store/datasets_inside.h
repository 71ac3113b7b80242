/* What the files behind datasets.h share. These functions are called within hdf5_enter. */
#ifndef BENCH_STORE_DATASETS_INSIDE_H
#define BENCH_STORE_DATASETS_INSIDE_H

#include "store/datasets.h"
#include "store/result_layout.h"

struct dataset_file {
    hid_t handle;
    bool is_held;
    struct dataset_access *opened; /* the last */
    arena memory;
};

enum {
    MAX_FIELD_DEPTH = 8
};

/* How to get at a column's cells. */
struct dataset_access {
    hid_t handle;
    struct dataset_access *earlier;
    int axis;                            /* the long one */
    const char *fields[MAX_FIELD_DEPTH]; /* outermost first */
    size_t field_count;
    size_t element; /* if the last field is an array */
};

bool is_dataset(hid_t parent, const char *path);

/* The stored type of the column, or of the array that holds it. To close. */
hid_t dataset_stored_type(const struct dataset_access *access);

/* An attribute's text, or "". */
const char *dataset_attribute(hid_t object, const char *name, arena *memory);

/* The names of the columns that pandas keeps in this field of its table, if it does. */
size_t dataset_pandas_names(hid_t object, const char *field, arena *memory, const char ***names);

/* Sets `is_elsewhere`. Fails if some of the cells are not there, which HDF5 would fill in. */
bool dataset_check_storage(dataset_file *file, dataset_column *column, failure *why);

/* Fails if a step of the path is a link to another file that cannot be followed. */
bool dataset_check_links(dataset_file *file, const char *path, failure *why);

#endif
