/* The knobs and tables of kind `network`. */
#ifndef BENCH_EXPERIMENTS_NETWORK_TABLES_H
#define BENCH_EXPERIMENTS_NETWORK_TABLES_H

#include "experiments/kind.h"

enum {
    CAPACITY,
    EPSILON,
    DELTA
};

enum {
    NETWORKS,
    ERRORS,
    BOUNDS,
    NODES,
    PLANS,
    ANSWERS,
    CHANGES
};

typedef struct {
    const char *planner, *method;
    int64_t trial;
    double worst_nrmse, worst_ratio, worst_mre, overload, utilisation, planned_peak;
} network_row;

typedef struct {
    const char *planner, *method, *output;
    int64_t trial;
    double nrmse, mre, mae, rmse, bias, exceed;
    int64_t n_missing, n_zero;
} query_row;

typedef struct {
    const char *planner, *method, *output, *bound, *moments, *guarantee;
    int64_t trial;
    double coverage, miss_low, miss_high, half_width;
    int64_t n_infinite;
} promise_row;

typedef struct {
    const char *planner, *node, *parent, *label;
    int64_t trial;
    double shedder_rate, rate, selectivity, load;
} node_row;

typedef struct {
    const char *planner;
    int64_t trial;
    double start, offered_load, planned_load, load;
} plan_row;

typedef struct {
    const char *planner, *method, *output;
    int64_t trial, window_index;
    double start;
    int64_t tuples, sampled;
    double rate, exact, estimate, sd;
} answer_row;

typedef struct {
    int64_t trial;
    double time;
    const char *type, *target;
} change_row;

extern const table_layout network_tables[];

#endif
