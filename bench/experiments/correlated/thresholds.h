#ifndef BENCH_EXPERIMENTS_CORRELATED_THRESHOLDS_H
#define BENCH_EXPERIMENTS_CORRELATED_THRESHOLDS_H

#include "experiments/correlated/question.h"

enum {
    DEFAULT_THRESHOLDS = 200,
    MAX_THRESHOLDS = 1000000
};

/* Rising and distinct; but ranges are as they were listed, with their high ends in `values`. */
typedef struct {
    double *values;
    double *lows; /* NULL unless they are ranges */
    size_t count;
} threshold_list;

void thresholds_free(threshold_list *self);

/* Sorts the values, and drops repeats. */
void thresholds_sort(threshold_list *list);

/* Those that the question lists, or else values of the first trial's stream. */
bool thresholds_choose(const question *asked, threshold_list *chosen, failure *why);

#endif
