/* The `table` format's parts, for formats that are tables with known columns. */
#ifndef BENCH_SOURCES_TEXT_TABLE_H
#define BENCH_SOURCES_TEXT_TABLE_H

#include "sources/files/format.h"
#include "util/span.h"

typedef struct text_table text_table;

/* `names` stand in for a header, and may be NULL. */
text_table *text_table_open(file_scan *scan, const char *const *names, size_t name_count,
                            failure *why);
void text_table_load(void *state, file_scan *scan);
void text_table_convert(void *state, file_scan *scan, const column_use *wanted);
void text_table_close(void *state);

/* A use's cells in the block, as they are written. */
const span *text_table_cells(const text_table *self, const column_use *wanted);

#endif
