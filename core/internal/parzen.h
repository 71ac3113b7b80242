/* The quantiles of a sorted sample, and their error model. */
#ifndef WEIR_INTERNAL_PARZEN_H
#define WEIR_INTERNAL_PARZEN_H

#include "internal/aggregate.h"

/* Undoes the rounding of a decimal q: 100 * 0.29 is just below 29. */
#define WEIR_LEVEL_NUDGE (1 + 0x1p-50)

/* Where the q-quantile is among one or more sorted values, from 0. */
static inline size_t weir_quantile_index(size_t count, double level)
{
    size_t below = (size_t)(int64_t)((double)(int64_t)count * level * WEIR_LEVEL_NUDGE);
    return below < count ? below : count - 1;
}

/* The values may be read this far past their end, and must be finite there; weights must be 0. */
#define WEIR_PARZEN_SLACK 16

typedef struct {
    size_t count;
    const double *values;  /* rising */
    const double *weights; /* 1 / rate for each; NULL if the rates are all equal */
    weir_rate_range rates;
    double shrink;                 /* weir_parzen_shrink(count), which a sweep may look up */
    const weir_evidence *evidence; /* where its answers go */
} weir_sorted_sample;

/* Silverman's width for so many values of spread 1. */
double weir_parzen_shrink(size_t count);

#define WEIR_PARZEN_SAMPLES 8

/* For each of 1 to WEIR_PARZEN_SAMPLES samples, fills the series `lane` of each of `outputs`
 * quantiles, at these levels. */
void weir_parzen_observe(const weir_sorted_sample *samples, size_t count, const double *levels,
                         size_t outputs, size_t lane);

#endif
