/* Error bounds for the raw answer of a Bernoulli sample, and the rates that they demand.
 *
 * All are pure functions. An interval is meant to hold the window's exact answer with probability
 * 1 - delta. At rate 1 it is the answer itself. */
#ifndef WEIR_BOUND_H
#define WEIR_BOUND_H

#include <math.h>
#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef enum weir_bound {
    WEIR_BOUND_CLT = 0,         /* SUM, AVG: the narrowest, and never a guarantee */
    WEIR_BOUND_HOEFFDING = 1,   /* SUM; AVG, where it uses the range */
    WEIR_BOUND_CHEBYSHEV = 2,   /* SUM */
    WEIR_BOUND_BERNSTEIN = 3,   /* SUM; uses the range */
    WEIR_BOUND_KEARNS_SAUL = 4, /* SUM */
    WEIR_BOUND_RANGE = 5        /* SUM; uses the range, and is a guarantee from the sample alone */
} weir_bound;

/* Some values: those of a sample, or of a whole window. For COUNT every value is 1. */
typedef struct weir_bound_values {
    size_t size;
    double count, sum, sum_squares;
    /* No value of the window lies outside these, whether it was sampled or not. A bound that uses
     * the range is infinite if they are. */
    double min, max;
} weir_bound_values;

#define WEIR_BOUND_VALUES_INIT                                                                     \
    {                                                                                              \
        sizeof(weir_bound_values), 0, 0, 0, -INFINITY, INFINITY                                    \
    }

/* The layout is final. */
typedef struct weir_bound_interval {
    double low, high;
    bool guaranteed; /* by a theorem; otherwise it may miss far more often than delta */
} weir_bound_interval;

/* The interval for a window's SUM or AVG from a sample taken at `rate`. `window` is NULL in a
 * running system, and the sample's moments then stand in for the window's. */
WEIR_API WEIR_MUST_USE weir_status weir_bound_sum(weir_bound bound, const weir_bound_values *sample,
                                                  const weir_bound_values *window, double rate,
                                                  double delta, weir_bound_interval *interval,
                                                  weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_bound_avg(weir_bound bound, const weir_bound_values *sample,
                                                  const weir_bound_values *window, double rate,
                                                  double delta, weir_bound_interval *interval,
                                                  weir_error *error);

/* Hoeffding's guaranteed interval for a window's q-quantile, from the sample's values in ascending
 * order. An end is infinite when the sample is too small to place it. */
WEIR_API WEIR_MUST_USE weir_status weir_bound_quantile(const double *sorted, size_t count, double q,
                                                       double rate, double delta,
                                                       weir_bound_interval *interval,
                                                       weir_error *error);

/* The least rate at which the bound promises a relative error of at most epsilon, with probability
 * 1 - delta, on such a window. It is 1 if the bound allows no shedding. */
WEIR_API WEIR_MUST_USE weir_status weir_bound_sum_rate(weir_bound bound,
                                                       const weir_bound_values *window,
                                                       double epsilon, double delta, double *rate,
                                                       weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_bound_avg_rate(weir_bound bound,
                                                       const weir_bound_values *window,
                                                       double epsilon, double delta, double *rate,
                                                       weir_error *error);

WEIR_END_DECLS

#endif
