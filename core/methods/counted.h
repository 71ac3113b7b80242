/* Answers from the totals of what a shedder dropped: `ratio` and `adaptive` differ only in where
 * they get the two unknowns.
 *
 * The dropped tuples' sizes add up to D, and their squares to D2. A share q of that size passes the
 * filter, and yields m units of value for each unit of size, with the variance V. So they add D q m
 * to the sum. Its error comes from doubt about q and m, and from the dropped tuples' own spread. */
#ifndef WEIR_METHODS_COUNTED_H
#define WEIR_METHODS_COUNTED_H

#include "internal/aggregate.h"
#include "internal/lanes.h"

#include <math.h>

typedef struct {
    double estimate, variance;
} weir_guess;

typedef struct {
    double kept, kept_sum; /* of the tuples that pass */
    double dropped, sizes, squares;
    weir_guess share, yield;
    double unit_variance; /* of the yield */
} weir_counted;

/* The sample's own share and yield, with the shedder's totals. */
WEIR_INLINE weir_counted weir_counted_from_sample(const weir_evidence *evidence, size_t i)
{
    double share = evidence->share[i], all = evidence->share_sampled[i],
           passing = evidence->yield_sampled[i];
    double unit_variance = evidence->yield_variance[i];
    /* Under a filter a sum's doubt about the share covers for a yield of unknown spread. */
    bool shows_yield = (passing > 1) || ((all < INFINITY) && (evidence->form == WEIR_FORM_TOTAL));
    return (weir_counted){
        .kept = evidence->sampled[i],
        .kept_sum = evidence->sum[i],
        .dropped = evidence->dropped[i],
        .sizes = evidence->dropped_sizes[i],
        .squares = evidence->dropped_squares[i],
        .share = {share, all > 1 ? share * (1 - share) / (all - 1) : INFINITY},
        .yield = {evidence->yield[i],
                  shows_yield ? unit_variance / weir_larger(passing, 1) : INFINITY},
        .unit_variance = unit_variance};
}

/* Of the number of dropped tuples that pass. */
WEIR_INLINE double weir_counted_tuples_variance(const weir_counted *self)
{
    double share = self->share.estimate;
    return self->dropped * (self->dropped * self->share.variance + share * (1 - share));
}

WEIR_INLINE weir_guess weir_counted_count(const weir_counted *self)
{
    return (weir_guess){self->kept + self->dropped * self->share.estimate,
                        self->dropped > 0 ? weir_counted_tuples_variance(self) : 0};
}

/* The part of a sum's variance that would remain if the tuples that pass were known. */
WEIR_INLINE double weir_counted_yield_variance(const weir_counted *self)
{
    double share = self->share.estimate;
    return self->sizes * self->sizes * (share * share + self->share.variance) *
               self->yield.variance +
           self->squares * share * self->unit_variance;
}

WEIR_INLINE weir_guess weir_counted_sum(const weir_counted *self)
{
    double share = self->share.estimate, yield = self->yield.estimate;
    double variance =
        weir_counted_yield_variance(self) + yield * yield *
                                                (self->sizes * self->sizes * self->share.variance +
                                                 self->squares * share * (1 - share));
    variance = self->share.variance + self->yield.variance < INFINITY ? variance : INFINITY;
    return (weir_guess){self->kept_sum + self->sizes * share * yield,
                        self->sizes > 0 ? variance : 0};
}

/* With nothing known of the values it is NaN. If no tuple is expected to pass, it is the yield. */
WEIR_INLINE weir_guess weir_counted_mean(const weir_counted *self)
{
    double tuples = weir_counted_count(self).estimate,
           mean = weir_counted_sum(self).estimate / tuples;
    double gap = self->yield.estimate - mean, each = 1 / weir_larger(tuples, 1);
    double variance =
        (weir_counted_yield_variance(self) + gap * gap * weir_counted_tuples_variance(self)) *
        each * each;
    bool expects_none = (tuples == 0) && (self->dropped > 0),
         knows_yield = self->yield.variance < INFINITY;
    mean = expects_none ? self->yield.estimate : mean;
    variance = expects_none ? self->yield.variance + self->unit_variance : variance;
    variance = knows_yield && (self->share.variance < INFINITY) ? variance : INFINITY;
    return (weir_guess){(self->kept > 0) || knows_yield || (self->sizes == 0) ? mean : NAN,
                        self->sizes > 0 ? variance : 0};
}

WEIR_INLINE weir_guess weir_counted_answer(weir_form form, const weir_counted *self)
{
    if (form == WEIR_FORM_COUNT)
        return weir_counted_count(self);
    return form == WEIR_FORM_TOTAL ? weir_counted_sum(self) : weir_counted_mean(self);
}

#endif
