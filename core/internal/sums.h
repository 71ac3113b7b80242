/* A window's samples as sums, whichever shedder took them.
 *
 * A kept tuple has a value v (its first column, or 1 if there is none), the chance p with which it
 * was kept, and a size s. It stands for o = (1 - p) / p dropped tuples, whose sizes add up to
 * w = o s. Sum number n of a lane is sums[n * lanes + lane]. */
#ifndef WEIR_INTERNAL_SUMS_H
#define WEIR_INTERNAL_SUMS_H

#include "internal/kernel.h"

#include <weir/shedder.h>

enum {
    /* Over the kept tuples that pass the filter. */
    WEIR_SUM_SAMPLED,         /* 1 */
    WEIR_SUM_VALUES,          /* v */
    WEIR_SUM_SQUARES,         /* v^2 */
    WEIR_SUM_TUPLES,          /* 1 / p */
    WEIR_SUM_TOTAL,           /* v / p */
    WEIR_SUM_TOTAL_SQUARES,   /* v^2 / p */
    WEIR_SUM_VARIANCE,        /* v^2 (1 - p) / p^2 */
    WEIR_SUM_COVARIANCE,      /* v (1 - p) / p^2 */
    WEIR_SUM_TUPLES_VARIANCE, /* (1 - p) / p^2 */

    /* The same two with v - origin for v. They are not kept while the origin is 0. */
    WEIR_SUM_SHIFTED_SQUARES,
    WEIR_SUM_SHIFTED_VARIANCE,

    /* The rest is kept only by a summary, which has one lane. Those with s or w in them mean
     * something only if every tuple came with a size. */
    WEIR_SUM_PASSING_WEIGHTS,        /* w */
    WEIR_SUM_PASSING_WEIGHT_SQUARES, /* w^2 */
    WEIR_SUM_SIZE_VARIANCE,          /* s^2 (1 - p) / p^2 */
    WEIR_SUM_SIZE_COVARIANCE,        /* s v (1 - p) / p^2 */

    /* Over all the kept tuples. */
    WEIR_SUM_KEPT,           /* 1 */
    WEIR_SUM_UNCERTAIN,      /* 1 if p < 1 */
    WEIR_SUM_DROP_CHANCES,   /* 1 - p */
    WEIR_SUM_ODDS,           /* o */
    WEIR_SUM_ODDS_SQUARES,   /* o^2 */
    WEIR_SUM_SIZES,          /* s */
    WEIR_SUM_WEIGHTS,        /* w */
    WEIR_SUM_WEIGHT_SQUARES, /* w^2 */
    WEIR_SUM_WEIGHTED_SIZES, /* w s */

    /* Over the dropped tuples. */
    WEIR_SUM_DROPPED_SIZES,   /* s */
    WEIR_SUM_DROPPED_SQUARES, /* s^2 */

    WEIR_SUM_STRATA, /* over the panes: the variance of each one's total */
    WEIR_SUM_COUNT
};

/* The rates at which a window's stretches were sampled. */
typedef struct {
    double least, most;
} weir_rate_range;

static inline weir_rate_range weir_rate_range_join(weir_rate_range one, weir_rate_range other)
{
    return (weir_rate_range){one.least < other.least ? one.least : other.least,
                             one.most > other.most ? one.most : other.most};
}

/* What the sums of all lanes share, and must be read with. It starts as zeros. */
typedef struct {
    double arrived; /* tuples, kept or not; NaN if nobody counted */
    double origin;  /* one of the values, or 0 */
    /* No value or size is larger, or 0 if that is not known. The sums and the origin are of values
     * and sizes that were first multiplied by weir_magnification_for(largest). */
    double largest;
    double count_variance; /* see weir_kept */
    bool complete;         /* all the sums are kept */
    bool filtered;
    /* Whether any of the tuples came in this way. */
    bool paced, independent, sized, unsized;
    bool stratified; /* each pane has a sample of fixed size, and its part of WEIR_SUM_STRATA */
} weir_basis;

/* A mixture of the two is treated as independent, which overstates its variance. */
static inline bool weir_basis_is_paced(const weir_basis *basis)
{
    return basis->paced && !basis->independent;
}

/* The samples of one window. An aggregate with cells or tuples gets one lane at a time. */
typedef struct {
    size_t lanes;
    const double *sums;
    weir_rate_range rates;
    weir_basis basis;
    const double *cells;   /* the aggregate's own, if it has `tally` */
    size_t count;          /* of `tuples`: those that pass, if the query keeps them */
    const double *tuples;  /* in the order of arrival, one after another */
    const double *weights; /* 1 / p, for each tuple */
} weir_sample;

/* The value for weir_evidence.rate. */
static inline double weir_effective_rate(weir_rate_range rates, double sampled, double tuples)
{
    return rates.least < rates.most && sampled > 0 ? sampled / tuples
                                                   : (rates.least + rates.most) / 2;
}

/* A power of two by which to multiply values of up to this size, so that their squares do not
 * underflow. It is 1 for 0, and from 2^-128 up. */
double weir_magnification_for(double largest);

/* A history keeps the magnification of its first values other than 0; until then it is 0. Sets
 * that. Returns true if values of this size outgrow it, which takes a rise by a factor of 10^138 or
 * more: it is then set afresh, and the history must be forgotten. */
bool weir_magnification_follow(double *magnification, double largest);

/* Turns the sums of some values into those of the values times `factor`, a power of two. */
void weir_sums_magnify(double *sums, weir_basis *basis, double factor);

/* Adds the first `width` cells of `from`, which begin with the sums of `lanes` lanes, to `to`. The
 * sums of `from` may be moved to another origin or magnification first, with its basis. */
void weir_sums_add(double *to, weir_basis *to_basis, double *from, weir_basis *from_basis,
                   size_t lanes, size_t width);

/* Of `width` cells, those that mean something; the rest need not be copied. */
static inline size_t weir_sums_in_use(const weir_basis *basis, size_t lanes, size_t width)
{
    if (basis->complete)
        return width;
    return lanes * (basis->origin == 0 ? WEIR_SUM_SHIFTED_SQUARES : WEIR_SUM_SHIFTED_VARIANCE + 1);
}

/* A pane whose tuples were kept independently at one rate, with no filter. */
typedef struct {
    double rate, arrived, origin;
} weir_pane;

/* An origin for the pane that these values begin: 0 unless they crowd round a number. */
double weir_origin_for(const double *values, size_t count);

/* Fills in such a pane's sums from the first three and, if its origin is not 0,
 * WEIR_SUM_SHIFTED_SQUARES. */
weir_sample weir_sums_complete(double *sums, size_t lanes, weir_pane pane, weir_kernel kernel);

static inline bool weir_kept_passes(const weir_kept *kept, size_t tuple)
{
    return !kept->passes || kept->passes[tuple];
}

static inline double weir_kept_chance(const weir_kept *kept, size_t tuple)
{
    return kept->chances ? kept->chances[tuple] : kept->rate;
}

#endif
