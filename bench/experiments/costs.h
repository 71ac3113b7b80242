#ifndef BENCH_EXPERIMENTS_COSTS_H
#define BENCH_EXPERIMENTS_COSTS_H

#include "experiments/kind.h"
#include "measure/cost.h"

/* The columns of `costs`, whose rows are cost_row. `ignores` is as in a column_layout. */
// clang-format off
#define COST_COLUMNS(ignores) \
    SHARED_COLUMN(cost_row, method, 0), \
    METRIC_COLUMN(cost_row, ns_per_tuple, "CPU time per tuple (ns)", LOWER_IS_BETTER, ignores), \
    METRIC_COLUMN(cost_row, bytes, "memory (bytes)", LOWER_IS_BETTER, ignores), \
    METRIC_COLUMN(cost_row, bytes_peak, "peak memory (bytes)", LOWER_IS_BETTER, ignores), \
    METRIC_COLUMN(cost_row, bytes_jemalloc, "memory by jemalloc (bytes)", LOWER_IS_BETTER, ignores), \
    DATA_COLUMN(cost_row, ns_per_tuple_low, "lower 95% limit of the time (ns)", ignores), \
    DATA_COLUMN(cost_row, ns_per_tuple_high, "upper 95% limit of the time (ns)", ignores), \
    DATA_COLUMN(cost_row, repeats, "measurements of the time", ignores), \
    METRIC_COLUMN(cost_row, tuples_per_second, "tuples per second of CPU time", HIGHER_IS_BETTER, \
                  ignores)
// clang-format on

#endif
