#include "sources/generate/variates.h"

#include <gsl/gsl_randist.h>

/* GSL's own generators drop the upper half of a seed, so its samplers draw from ours. */
static unsigned long next_word(void *state)
{
    return (unsigned long)(weir_random_next(state) >> 32);
}

static double next_unit(void *state)
{
    return weir_random_unit(state);
}

static const gsl_rng_type splitmix = {
    .name = "splitmix64",
    .max = UINT32_MAX,
    .size = sizeof(uint64_t),
    .get = next_word,
    .get_double = next_unit,
};

double variate_normal(uint64_t *random)
{
    return gsl_ran_gaussian_ziggurat(&(gsl_rng){&splitmix, random}, 1);
}

double variate_gamma(uint64_t *random, double shape)
{
    /* A sum of a few exponentials needs one logarithm and no rejection. */
    if (shape <= 4 && shape == (int)shape) {
        double product = 1;
        for (int i = 0; i < (int)shape; i++)
            product *= weir_random_unit(random);
        return -log(product);
    }
    return gsl_ran_gamma(&(gsl_rng){&splitmix, random}, shape, 1);
}

/* Rejection-inversion (Hörmann and Derflinger, 1996): invert the area under x^-exponent, round,
 * and accept the part of each rank's area that equals its weight. It needs no table. */
static double zipf_area(double x, double exponent)
{
    return exponent == 1 ? log(x) : expm1((1 - exponent) * log(x)) / (1 - exponent);
}

static double zipf_area_inverse(double area, double exponent)
{
    return exp(exponent == 1 ? area : log1p(fmax(area * (1 - exponent), -1)) / (1 - exponent));
}

static double zipf_least_area(double rank, double exponent)
{
    return zipf_area(rank + 0.5, exponent) - pow(rank, -exponent);
}

zipf_law zipf_law_of(int64_t n, double exponent)
{
    return (zipf_law){
        .n = (double)n,
        .exponent = exponent,
        .area_low = zipf_least_area(1, exponent),
        .area_high = zipf_area((double)n + 0.5, exponent),
        .sure_within = 2 - zipf_area_inverse(zipf_least_area(2, exponent), exponent),
    };
}

double variate_zipf(uint64_t *random, const zipf_law *law)
{
    for (;;) {
        double area = law->area_low + weir_random_unit(random) * (law->area_high - law->area_low);
        double x = zipf_area_inverse(area, law->exponent);
        double rank = x < 1 ? 1 : x > law->n ? law->n : (double)(int64_t)(x + 0.5);
        if (rank - x <= law->sure_within || area >= zipf_least_area(rank, law->exponent))
            return rank;
    }
}
