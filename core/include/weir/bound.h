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
    WEIR_BOUND_RANGE = 5,       /* SUM; uses the range, and is a guarantee from the sample alone */
    WEIR_BOUND_GAFFKE = 6,      /* SUM, AVG: likewise, and nearly as narrow as the CLT */
    WEIR_BOUND_BINOMIAL = 7,    /* COUNT, quantiles: exact tails, and a guarantee */
    WEIR_BOUND_SKEW = 8,        /* SUM, AVG: allows for skew; no range, and no guarantee */
    WEIR_BOUND_BOOTSTRAP = 9    /* SUM, AVG: BCa; needs `values`, and has no inverse */
} weir_bound;

/* Some values: those of a sample, or of a whole window. For COUNT every value is 1.
 *
 * Describe them with weir_bound_values_add, or by `values` and `count`. The three sums alone serve
 * neither gaffke nor skew, and cannot tell a spread below 10^-7 of the mean, or of values below
 * 10^-154: an interval that needs it is then as wide as the sums leave possible. */
typedef struct weir_bound_values {
    size_t size;
    double count, sum, sum_squares;
    /* No value of the window lies outside these, whether it was sampled or not. A bound that uses
     * the range is infinite if they are. */
    double min, max;

    uint64_t has_shape; /* not 0: the next four are known, and stand in for `sum_squares` */
    double least, greatest;
    double sd, skewness; /* with the divisor `count` */

    /* Not 0: the number of the window's tuples, kept or not. gaffke is narrower with it, and its
     * SUM then surrounds arrived * mean. Decide whether to give it before you see the sample. */
    double arrived;

    /* Not NULL: the `count` values themselves, which stand in for the sums and the shape. */
    const double *values;
    /* Not NULL, beside `values` of a sample: each one's own chance of being kept. The call's `rate`
     * is then the least chance that any tuple of the window had. */
    const double *chances;
    uint64_t seed; /* of the bootstrap's draws */
    /* Not 0, as in weir_kept: the sample's tuples were not kept independently, so no interval is
     * called guaranteed. docs/bounds.md says which proofs survive each shedder. */
    uint64_t paced;
} weir_bound_values;

#define WEIR_BOUND_VALUES_INIT                                                                     \
    {                                                                                              \
        sizeof(weir_bound_values), 0, 0, 0, -INFINITY, INFINITY, 0, 0, 0, 0, 0, 0, NULL, NULL, 0,  \
            0                                                                                      \
    }

/* Adds to the sums and the shape, in constant space. Each value must lie in the declared range, and
 * be at most 10^100 in size. On failure nothing changes. */
WEIR_API WEIR_MUST_USE weir_status weir_bound_values_add(weir_bound_values *values,
                                                         const double *added, size_t count,
                                                         weir_error *error);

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

/* The same by the bound that is named: WEIR_BOUND_HOEFFDING, or the narrower WEIR_BOUND_BINOMIAL.
 * The sample has `values` in ascending order, and no `chances`. An end that it cannot place is that
 * of its declared range. */
WEIR_API WEIR_MUST_USE weir_status weir_bound_quantile_by(weir_bound bound,
                                                          const weir_bound_values *sample, double q,
                                                          double rate, double delta,
                                                          weir_bound_interval *interval,
                                                          weir_error *error);

/* The delta to give window `number`, counted from 1, so that all intervals hold at once with
 * probability 1 - delta. `windows` is how many there are, or 0 for an endless stream. NaN if there
 * is no such window. */
WEIR_API double weir_bound_window_delta(double delta, uint64_t number, uint64_t windows);

/* The least rate at which the bound promises a relative error of at most epsilon, with probability
 * 1 - delta, on such a window. It is 1 if the bound allows no shedding. For a bound whose width
 * varies with the sample, it is the rate at which the expected sample is enough. */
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
