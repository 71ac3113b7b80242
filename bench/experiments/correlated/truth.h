/* Exact answers at a list of thresholds. They share no code with libweir, whose `exact` method is
 * scored against them like any other. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_TRUTH_H
#define BENCH_EXPERIMENTS_CORRELATED_TRUTH_H

#include "experiments/correlated/thresholds.h"

/* The keys that hold at least half of the asked share, in rising order, with their shares as
 * weights. */
typedef struct {
    weir_weighed_key *keys;
    size_t count;
} heavy_keys;

/* NaN for a key that is not among them. */
double heavy_keys_share(const heavy_keys *self, uint64_t key);

typedef struct {
    size_t count;        /* of the thresholds */
    heavy_keys *heavy;   /* by threshold; NULL unless the query is heavy hitters */
    double *answers;     /* by threshold */
    int64_t *selected;   /* tuples, by threshold */
    uint64_t tuples;     /* in the whole stream, like the rest */
    uint64_t keys;       /* distinct; 0 if the query has none */
    double min, max;     /* of the values */
    double least_weight; /* of those that are not 0, and at most 1 */
} threshold_truth;

/* Takes 8 bytes a tuple while it works, or 16 with weights. Release `found` even if it fails. */
bool threshold_truth_compute(const question *asked, const threshold_list *thresholds, int64_t trial,
                             threshold_truth *found, failure *why);
void threshold_truth_release(threshold_truth *self);

#endif
