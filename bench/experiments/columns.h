/* The columns of a kind's tables. Those that several kinds have are described here, once. */
#ifndef BENCH_EXPERIMENTS_COLUMNS_H
#define BENCH_EXPERIMENTS_COLUMNS_H

#include "util/table.h"

typedef enum {
    COLUMN_KEY,    /* tells apart the rows of a cell and trial: output, method, bound, ... */
    COLUMN_TRIAL,  /* the int64_t column `trial` */
    COLUMN_METRIC, /* a double or int64_t that `summary` averages over trials, leaving out NaN */
    COLUMN_DATA    /* stored only */
} column_role;

typedef enum {
    NEITHER_IS_BETTER, /* a count, or a signed error */
    LOWER_IS_BETTER,
    HIGHER_IS_BETTER
} column_merit;

/* A column, as a member of the kind's row struct: double, int64_t or const char * (NULL is ""). */
typedef struct {
    const char *name;
    column_type type;
    size_t offset;
    column_role role;
    const char *label; /* for an axis of a figure, with its unit */
    column_merit merit;
    unsigned ignores; /* bit k: knob k cannot change it. For metrics and data. */
} column_layout;

// clang-format off
#define COLUMN_TYPE_OF(value) \
    _Generic((value), double: COLUMN_REAL, int64_t: COLUMN_INTEGER, const char *: COLUMN_TEXT)
#define ANY_COLUMN(row, member, ...) \
    {#member, COLUMN_TYPE_OF(((row *)0)->member), offsetof(row, member), __VA_ARGS__}
// clang-format on

/* A kind's own columns. */
#define KEY_COLUMN(row, member, label)                                                             \
    ANY_COLUMN(row, member, COLUMN_KEY, label, NEITHER_IS_BETTER, 0)
#define METRIC_COLUMN(row, member, label, merit, ignores)                                          \
    ANY_COLUMN(row, member, COLUMN_METRIC, label, merit, ignores)
#define DATA_COLUMN(row, member, label, ignores)                                                   \
    ANY_COLUMN(row, member, COLUMN_DATA, label, NEITHER_IS_BETTER, ignores)

/* One of those below, by its name. */
#define SHARED_COLUMN(row, member, ignores) ANY_COLUMN(row, member, MEANING_##member, ignores)

#define MEANING_trial COLUMN_TRIAL, "trial", NEITHER_IS_BETTER
#define MEANING_output COLUMN_KEY, "output", NEITHER_IS_BETTER
#define MEANING_method COLUMN_KEY, "method", NEITHER_IS_BETTER
#define MEANING_bound COLUMN_KEY, "bound", NEITHER_IS_BETTER
#define MEANING_moments COLUMN_KEY, "moments", NEITHER_IS_BETTER
#define MEANING_guarantee COLUMN_KEY, "guarantee", NEITHER_IS_BETTER

/* errors */
#define MEANING_mre COLUMN_METRIC, "mean relative error", LOWER_IS_BETTER
#define MEANING_mae COLUMN_METRIC, "mean absolute error", LOWER_IS_BETTER
#define MEANING_rmse COLUMN_METRIC, "root mean squared error", LOWER_IS_BETTER
#define MEANING_bias COLUMN_METRIC, "mean error", NEITHER_IS_BETTER
#define MEANING_exceed COLUMN_METRIC, "share of errors above epsilon", LOWER_IS_BETTER
#define MEANING_n_zero COLUMN_METRIC, "windows whose exact answer is 0", NEITHER_IS_BETTER
#define MEANING_n_missing COLUMN_METRIC, "windows with no estimate", LOWER_IS_BETTER

/* bounds */
#define MEANING_coverage COLUMN_METRIC, "coverage", HIGHER_IS_BETTER
#define MEANING_miss_low COLUMN_METRIC, "share of intervals too low", LOWER_IS_BETTER
#define MEANING_miss_high COLUMN_METRIC, "share of intervals too high", LOWER_IS_BETTER
#define MEANING_half_width COLUMN_METRIC, "relative half-width", LOWER_IS_BETTER
#define MEANING_rate_needed COLUMN_METRIC, "rate that the bound demands", LOWER_IS_BETTER
#define MEANING_n_infinite COLUMN_METRIC, "infinite intervals", LOWER_IS_BETTER

/* answers */
#define MEANING_window_index COLUMN_DATA, "window", NEITHER_IS_BETTER
#define MEANING_start COLUMN_DATA, "start of the window (s)", NEITHER_IS_BETTER
#define MEANING_tuples COLUMN_DATA, "tuples in the window", NEITHER_IS_BETTER
#define MEANING_sampled COLUMN_DATA, "tuples sampled", NEITHER_IS_BETTER
#define MEANING_exact COLUMN_DATA, "exact answer", NEITHER_IS_BETTER
#define MEANING_estimate COLUMN_DATA, "answer", NEITHER_IS_BETTER
#define MEANING_sd COLUMN_DATA, "standard deviation", NEITHER_IS_BETTER

/* changes */
#define MEANING_time COLUMN_DATA, "time of the change (s)", NEITHER_IS_BETTER
#define MEANING_type COLUMN_DATA, "type of change", NEITHER_IS_BETTER
#define MEANING_target COLUMN_DATA, "what changed", NEITHER_IS_BETTER

#endif
