/* Whether two results hold the same numbers. Measured times and bytes are left out. */
#ifndef BENCH_RUN_COMPARE_H
#define BENCH_RUN_COMPARE_H

#include "store/result.h"

#include <stdio.h>

/* Prints to `out` what differs, in the configs too, if any number does. With `may_grow`, columns,
 * tables and metrics that only `b` has are no difference. Drops the measured rows from both. */
bool results_compare(result *a, result *b, bool may_grow, FILE *out, bool *identical, failure *why);

/* Prints each input whose hash differs, and returns how many do. */
size_t inputs_compare(const result *a, const result *b, FILE *out);

#endif
