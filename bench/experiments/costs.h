#ifndef BENCH_EXPERIMENTS_COSTS_H
#define BENCH_EXPERIMENTS_COSTS_H

#include "experiments/kind.h"
#include "measure/cost.h"

/* The fields of `costs`, whose rows are cost_row. `ignores` is as in a field. */
#define COST_FIELDS(ignores)                                                                       \
    FIELD(cost_row, method, FIELD_KEY, "method", 0),                                               \
        FIELD(cost_row, ns_per_tuple, FIELD_METRIC, "CPU time per tuple (ns)", ignores),           \
        FIELD(cost_row, bytes, FIELD_METRIC, "memory (bytes)", ignores),                           \
        FIELD(cost_row, bytes_peak, FIELD_METRIC, "peak memory (bytes)", ignores),                 \
        FIELD(cost_row, bytes_jemalloc, FIELD_METRIC, "memory by jemalloc (bytes)", ignores)

#endif
