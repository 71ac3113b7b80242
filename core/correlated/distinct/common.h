/* What the methods for F0 share. */
#ifndef WEIR_CORRELATED_DISTINCT_COMMON_H
#define WEIR_CORRELATED_DISTINCT_COMMON_H

#include "internal/correlated.h"
#include "internal/hash.h"
#include "internal/normal.h"

#include <math.h>

/* Sizes from the normal approximation fail as often as delta allows. These have room to spare. */
#define WEIR_SIZE_MARGIN 1.2

extern const weir_correlated_engine weir_levels_engine, weir_exact_distinct_engine,
    weir_rarity_engine;

/* A key's hash is weir_mix(key ^ salt). An unmixed small seed would only permute small keys. */
static inline uint64_t weir_salt(const weir_correlated_setup *setup)
{
    return weir_mix(setup->options.seed + WEIR_GOLDEN_GAMMA);
}

/* The relative variance at which a normal estimate just keeps the promise. */
static inline double weir_allowed_variance(const weir_correlated_setup *setup)
{
    double deviation = setup->options.epsilon / weir_normal_upper(setup->options.delta / 2);
    return deviation * deviation;
}

/* The interval holds every truth from which the estimate is off by at most `relative_error`. */
static inline void weir_answer_within(weir_correlated_answer *answer, double estimate,
                                      double relative_error)
{
    answer->estimate = estimate;
    answer->low = estimate / (1 + relative_error);
    answer->high = relative_error < 1 ? estimate / (1 - relative_error) : INFINITY;
}

/* The relative error at level 1 - delta, of a sketch whose size the user may have set. */
static inline double weir_error_for_variance(const weir_correlated_setup *setup, double variance)
{
    return setup->options.epsilon * sqrt(variance / weir_allowed_variance(setup));
}

#endif
