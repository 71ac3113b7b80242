/* How far estimates lie from exact answers. */
#ifndef BENCH_MEASURE_ERRORS_H
#define BENCH_MEASURE_ERRORS_H

#include "measure/lanes.h"

typedef struct error_tally {
    size_t lanes;
    const double *epsilons;
    size_t epsilon_count;
    weir_kernel kernel;
    int64_t defined, zeros, undefined; /* exact answers: numbers, those that are 0, and NaN */
    double *sums;
} error_tally;

error_tally error_tally_make(arena *memory, size_t lanes, const double *epsilons,
                             size_t epsilon_count, weir_kernel kernel);

/* One question's estimate in each lane; NaN is a missing one. `baseline` holds those of the method
 * to compare with, and may be NULL. A question whose exact answer is NaN is only counted. */
void error_tally_add(error_tally *self, double exact, const double *estimates,
                     const double *baseline);

/* A metric with nothing to average is NaN. */
typedef struct {
    double mre; /* leaves out exact zeros */
    double mae, rmse, bias;
    double error_ratio; /* over the questions that both methods answered */
    double improvement;
    int64_t missing;
} error_metrics;

/* `baseline` is the tally of that method, or NULL. */
error_metrics error_tally_read(const error_tally *self, const error_tally *baseline, size_t lane);

/* The share of the questions with a relative error above that epsilon, or with no estimate. It
 * leaves out exact zeros. */
double error_tally_exceed(const error_tally *self, size_t epsilon_index, size_t lane);

#endif
