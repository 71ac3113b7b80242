/* Writes columns of a known length to an HDF5 file, a few rows at a time. */
#ifndef BENCH_STORE_EXPORT_H
#define BENCH_STORE_EXPORT_H

#include "util/files.h"

typedef struct {
    const char *name;
    bool is_unsigned; /* uint64_t; else double */
    uint64_t offset;  /* of its cells in the file */
} export_column;

/* Makes the draft an HDF5 file with a dataset of `rows` cells for each column, and sets the
 * offsets. */
bool export_begin(const draft *file, export_column *columns, size_t count, uint64_t rows,
                  failure *why);

bool export_cells(const draft *file, const export_column *into, uint64_t first, const void *cells,
                  size_t count, failure *why);

#endif
