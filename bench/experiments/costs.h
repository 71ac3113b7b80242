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
    DATA_COLUMN(cost_row, n_repeats, "measurements of the time", ignores), \
    METRIC_COLUMN(cost_row, tuples_per_second, "tuples per second of CPU time", HIGHER_IS_BETTER, \
                  ignores)

/* For a kind that closes windows, whose rows are window_cost_row. */
#define WINDOW_COST_COLUMNS(ignores) \
    COST_COLUMNS(ignores), \
    METRIC_COLUMN(window_cost_row, latency_median_ns, "median time to close a window (ns)", \
                  LOWER_IS_BETTER, ignores), \
    METRIC_COLUMN(window_cost_row, latency_p99_ns, \
                  "99th percentile of the time to close a window (ns)", LOWER_IS_BETTER, ignores)
// clang-format on

enum {
    LATENCY_WINDOWS = 200 /* at most; with 100 the 99th percentile is the second longest */
};

typedef struct {
    cost_row cost;
    double latency_median_ns, latency_p99_ns;
} window_cost_row;

/* On a grid of many small cells, repeats would take longer than all the rest of the run. */
static inline size_t window_cost_most_repeats(const setup *config)
{
    return config->cells > 2000 ? 1 : COST_REPEATS;
}

/* It sorts them. */
static inline void window_cost_set_latencies(window_cost_row *row, double *latencies, size_t count)
{
    row->latency_median_ns = cost_percentile(latencies, count, 0.5);
    row->latency_p99_ns = cost_percentile(latencies, count, 0.99);
}

#endif
