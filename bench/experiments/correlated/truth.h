/* Exact answers at a list of thresholds. They share no code with libweir, whose `exact` method is
 * scored against them like any other. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_TRUTH_H
#define BENCH_EXPERIMENTS_CORRELATED_TRUTH_H

#include "experiments/correlated/thresholds.h"

typedef struct {
    double *answers;     /* by threshold */
    int64_t *selected;   /* tuples, by threshold */
    uint64_t tuples;     /* in the whole stream, like the rest */
    uint64_t keys;       /* distinct; 0 if the query has none */
    double min, max;     /* of the values */
    double least_weight; /* of those that are not 0, and at most 1 */
} truth;

/* Takes 8 bytes a tuple while it works, or 16 with weights. Release `found` even if it fails. */
bool truth_compute(const question *asked, const threshold_list *thresholds, int64_t trial,
                   truth *found, failure *why);
void truth_release(truth *self);

#endif
