#ifndef BENCH_EXPERIMENTS_CORRELATED_THRESHOLDS_H
#define BENCH_EXPERIMENTS_CORRELATED_THRESHOLDS_H

#include "experiments/correlated/question.h"

enum {
    DEFAULT_THRESHOLDS = 200,
    MAX_THRESHOLDS = 1000000
};

/* Rising and distinct. Free `values` with free(). */
typedef struct {
    double *values;
    size_t count;
} threshold_list;

/* Those that the question lists, or else values of the first trial's stream. */
bool thresholds_choose(const question *asked, threshold_list *chosen, failure *why);

#endif
