/* What quantiles and cluster centres share. */
#ifndef WEIR_AGGREGATES_LOCATION_H
#define WEIR_AGGREGATES_LOCATION_H

#include "internal/aggregate.h"

#include <math.h>

/* The tuples behind an output. A tuple's weight is 1 over its rate. */
typedef struct {
    double sampled;
    double weights;
    double doubt; /* the sum of weight * (weight - 1) */
} weir_support;

static inline void weir_support_add(weir_support *support, double weight)
{
    support->sampled += 1;
    support->weights += weight;
    support->doubt += weight * (weight - 1);
}

/* Fills one series. `unit_variance` is that of an estimate from one tuple of an endless stream.
 * Where the rates are all equal, only support.sampled is read. */
static inline void weir_location_store(const weir_evidence *evidence, size_t series,
                                       weir_rate_range rates, weir_support support, double estimate,
                                       double unit_variance)
{
    double sampled = support.sampled, rate = weir_effective_rate(rates, sampled, support.weights);
    double variance = INFINITY;
    if (sampled < 2) {
        unit_variance = 0;
    } else {
        if (rates.least != rates.most && rate < 1)
            unit_variance *= support.doubt / support.weights * rate / (1 - rate);
        variance = (1 - rate) * unit_variance / sampled;
    }
    evidence->estimate[series] = sampled > 0 ? estimate : NAN;
    evidence->variance[series] = rates.least == 1 ? 0 : variance;
    evidence->rate[series] = rate;
    evidence->sampled[series] = sampled;
    evidence->unit_variance[series] = unit_variance;
    evidence->sum[series] = evidence->total_squares[series] = 0;
    evidence->tie_low[series] = evidence->tie_high[series] = NAN;
}

#endif
