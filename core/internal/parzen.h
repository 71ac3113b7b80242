/* The quantiles of a sorted sample, and their error model. */
#ifndef WEIR_INTERNAL_PARZEN_H
#define WEIR_INTERNAL_PARZEN_H

#include "internal/aggregate.h"

/* The values may be read this far past their end, and must be finite there. */
#define WEIR_PARZEN_SLACK 8

typedef struct {
    size_t count;
    const double *values;  /* rising */
    const double *weights; /* 1 / rate for each; NULL if the rates are all equal */
    weir_rate_range rates;
} weir_sorted_sample;

/* Fills the series `lane` of each of `outputs` quantiles, at these levels. */
void weir_parzen_observe(const weir_sorted_sample *sample, const double *levels, size_t outputs,
                         const weir_evidence *evidence, size_t lane);

#endif
