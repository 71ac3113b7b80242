/* The `table` format's parts, for formats that are tables with known columns. */
#ifndef BENCH_SOURCES_TEXT_TABLE_H
#define BENCH_SOURCES_TEXT_TABLE_H

#include "sources/text/block.h"

typedef struct text_table text_table; /* it starts with a text_block */

/* `names` stand in for a header, and may be NULL. */
text_table *text_table_open(file_scan *scan, const char *const *names, size_t name_count,
                            failure *why);
void text_table_load(void *state, file_scan *scan);
void text_table_close(void *state);

#endif
