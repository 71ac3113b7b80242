/* What the parts of the advice share: running its config, and reading the results. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_ADVICE_RUNS_H
#define BENCH_EXPERIMENTS_SHEDDING_ADVICE_RUNS_H

#include "experiments/shedding/advice.h"

/* The advice on one shedder, as it is being found. */
typedef struct {
    arena *memory;
    const advised_sweep *sweep;
    const config_node *root; /* with the overrides so far */
    const char *shedder;
    double epsilon, delta;
    int64_t trials;
    advice *found;
    int *passed; /* by method: the lowest rung that it is known to pass */
    bool lists_raw;
} adviser;

/* To three digits. Above 0.99 it is 1. */
double advice_round_up(double rate);

/* Applies a KEY=VALUE to `root`. */
bool advice_set(adviser *self, char *override, failure *why);

/* `rates` may repeat. */
bool advice_sweep(adviser *self, const double *rates, size_t count, result *made, failure *why);

/* A NULL word matches all. */
bool row_has_text(const table *rows, const char *name, size_t row, const char *word);

/* Rows of `summary`. NULL and 0 match all. */
typedef struct {
    const char *metric, *method, *bound, *moments;
    double rate;
} selection;

/* `pick` is fmax or fmin. NaN if no row has a number. */
double summary_extreme(const result *from, selection wanted, double (*pick)(double, double));

/* The distinct texts of a column, in order. */
advised_rate *advice_names(arena *memory, const result *from, const char *table_name,
                           const char *column_name, size_t *count);

/* advice_bounds.c */
void advice_read_bound_rates(adviser *self, const result *probe);
bool advice_observe_bounds(adviser *self, failure *why);

typedef struct {
    const char *choice, *evidence;
    bool is_useful; /* its interval about covers, and is not far wider than the tolerated error */
} verdict;

/* Picks the bound to go with that method and rate, and puts it all in words. */
bool advice_give_verdict(const adviser *self, const advised_rate *method, verdict *given,
                         failure *why);

#endif
