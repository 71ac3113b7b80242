/* Random variates from a state of 64 bits, which weir_seed_branch supplies. */
#ifndef BENCH_SOURCES_GENERATE_VARIATES_H
#define BENCH_SOURCES_GENERATE_VARIATES_H

#include "internal/hash.h"

#include <math.h>
#include <stddef.h>

double variate_normal(uint64_t *random);
double variate_gamma(uint64_t *random, double shape);

/* Many of those, shifted and scaled: the same numbers, but faster. */
void variates_unit(uint64_t *random, double *values, size_t count); /* as weir_random_unit */
void variates_normal(uint64_t *random, double mean, double sd, double *values, size_t count);
void variates_gamma(uint64_t *random, double shape, double scale, double *values, size_t count);

static inline double variate_exponential(uint64_t *random)
{
    return -log(weir_random_unit(random));
}

/* From 0 to count - 1. */
static inline uint64_t variate_below(uint64_t *random, uint64_t count)
{
    return (uint64_t)(((unsigned __int128)weir_random_next(random) * count) >> 64);
}

/* Rank k of 1 to n has a probability proportional to k^-exponent. */
typedef struct {
    double n, exponent;
    double area_low, area_high, sure_within;
} zipf_law;

zipf_law zipf_law_of(int64_t n, double exponent);
double variate_zipf(uint64_t *random, const zipf_law *law);

#endif
