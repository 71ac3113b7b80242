/* What an operand of `weir sketch query` stands for. */
#ifndef BENCH_CLI_SKETCH_THRESHOLD_H
#define BENCH_CLI_SKETCH_THRESHOLD_H

#include "store/sketch_file.h"

/* `expression` is a sum of products of numbers, quantiles, dates and durations. `value` is one of
 * the sketch's own type that selects the same tuples, when it is the upper end of a selection or
 * else the lower; but for whole numbers it may lie outside their 64 bits. */
bool sketch_threshold_resolve(const sketch_file *file, const char *expression, bool is_upper_end,
                              long double *value, failure *why);

#endif
