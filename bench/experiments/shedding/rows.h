/* The kind's tables, and a row of each. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_ROWS_H
#define BENCH_EXPERIMENTS_SHEDDING_ROWS_H

#include <stdint.h>

enum {
    TABLE_ERRORS,
    TABLE_BOUNDS,
    TABLE_RECOVERY,
    TABLE_COSTS,
    TABLE_ANSWERS,
    TABLE_CHANGES,
    TABLE_NORMALITY
};

typedef struct {
    const char *output, *method;
    int64_t trial;
    double mre, mae, rmse, bias, error_ratio, improvement, exceed;
    double detection_delay, missed_changes, false_alarms;
    int64_t n_windows, n_undefined, n_zero, n_missing;
    double kept, missed_groups;
} errors_row;

typedef struct {
    const char *output, *method, *bound, *moments, *guarantee;
    int64_t trial;
    double coverage, miss_low, miss_high, half_width, rate_needed;
    int64_t n_infinite;
    double coverage_nonempty, coverage_all_windows, distrusted;
} bounds_row;

typedef struct {
    const char *output, *method;
    int64_t trial, since_change;
    double recovery_mre, recovery_mae;
} recovery_row;

typedef struct {
    const char *output, *method;
    int64_t trial, window_index;
    double start, exact, estimate, sd;
    int64_t tuples, sampled, alarm;
} answers_row;

typedef struct {
    int64_t trial;
    double time;
    const char *type, *target;
} changes_row;

typedef struct {
    const char *output;
    int64_t trial;
    double ks_distance, ks_p, lilliefors_p;
    int64_t n_tested;
} normality_row;

#endif
