#ifndef BENCH_UTIL_CSV_H
#define BENCH_UTIL_CSV_H

#include <stdio.h>

/* Writes one cell. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void escape_csv(const char *string, FILE *out);

#endif
