/* One one-pass method over one stream, which may be shed first. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_SKETCHING_H
#define BENCH_EXPERIMENTS_CORRELATED_SKETCHING_H

#include "experiments/correlated/score.h"

typedef struct {
    const setup *config;
    const question *asked;
    const component *method;
    double rate, epsilon, delta;
    int64_t trial;
    const threshold_truth
        *stream; /* for its range and its number of keys, which some methods need */
} sketching;

/* Whether the method takes this query at this accuracy. */
bool sketching_check(const sketching *job, failure *why);

/* Free the method_run's answers even if it fails. */
bool sketching_run(const sketching *job, const threshold_list *thresholds, method_run *result,
                   failure *why);

/* Feeds it once more, only to time that. */
bool sketching_time(const sketching *job, double *ns_per_tuple, failure *why);

weir_promise sketching_promise(const question *asked, const component *method);

#endif
