#include "sources/generate/variates.h"

#include "internal/lanes.h"

#include <gsl/gsl_randist.h>
#include <pthread.h>
#include <stdbool.h>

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

/* The generator's state is a counter, so each lane can start at its own. */
WEIR_INLINE void fill_units(uint64_t first, double *values, size_t count)
{
    WEIR_EACH_LANE(i, count) {
        uint64_t state = first + i * WEIR_GOLDEN_GAMMA;
        values[i] = weir_random_unit(&state);
    }
}
WEIR_KERNEL_CLONES(fill_units, (uint64_t first, double *values, size_t count),
                   (first, values, count))

void variates_unit(uint64_t *random, double *values, size_t count)
{
    fill_units_on[weir_kernel_select()](*random, values, count);
    *random += count * WEIR_GOLDEN_GAMMA;
}

double variate_normal(uint64_t *random)
{
    return gsl_ran_gaussian_ziggurat(&(gsl_rng){&splitmix, random}, 1);
}

/* GSL's ziggurat (Marsaglia and Tsang, 2000) takes a 32-bit word: 8 bits choose a signed strip, and
 * 24 a place along it. Unless the place is near the strip's end, as 3% are, the answer is a mere
 * product. The factors and ends are learnt from GSL itself, so that the answers are its own. */
enum {
    STRIPS = 1 << 8,
    PLACES = 1 << 24
};

static struct {
    double factor;
    uint32_t plain_places;
} strips[STRIPS];

/* A generator that gives one chosen word, and notes whether more was asked of it. */
typedef struct {
    uint64_t random; /* first, for next_word */
    unsigned long word;
    unsigned draws;
} probe;

static unsigned long probe_word(void *state)
{
    probe *self = state;
    return self->draws++ ? next_word(state) : self->word;
}

static double probe_unit(void *state)
{
    ((probe *)state)->draws++;
    return next_unit(state);
}

/* NaN unless that one word decides it. */
static double normal_of_word(uint32_t strip, uint32_t place)
{
    static const gsl_rng_type type = {
        .max = UINT32_MAX, .get = probe_word, .get_double = probe_unit};
    probe state = {.word = place * STRIPS + strip};
    double normal = gsl_ran_gaussian_ziggurat(&(gsl_rng){&type, &state}, 1);
    return state.draws == 1 ? normal : NAN;
}

static void learn_strips(void)
{
    for (uint32_t strip = 0; strip < STRIPS; strip++) {
        double factor = normal_of_word(strip, 1);
        uint32_t low = 0, high = PLACES;
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (normal_of_word(strip, middle) == middle * factor)
                low = middle + 1;
            else
                high = middle;
        }
        strips[strip].factor = factor;
        strips[strip].plain_places = low;
    }
}

void variates_normal(uint64_t *random, double mean, double sd, double *values, size_t count)
{
    static pthread_once_t learnt = PTHREAD_ONCE_INIT;
    pthread_once(&learnt, learn_strips);
    uint64_t state = *random;
    for (size_t i = 0; i < count; i++) {
        uint64_t before = state;
        uint32_t word = (uint32_t)next_word(&state), strip = word % STRIPS, place = word / STRIPS;
        double normal = place * strips[strip].factor;
        if (place >= strips[strip].plain_places) {
            *random = before;
            normal = variate_normal(random);
            state = *random;
        }
        values[i] = mean + sd * normal;
    }
    *random = state;
}

enum {
    MOST_EXPONENTIALS = 4,
    GAMMAS_AT_ONCE = 512
};

/* A sum of a few exponentials needs one logarithm and no rejection. */
static bool is_small_whole(double shape)
{
    return shape <= MOST_EXPONENTIALS && shape == (int)shape;
}

static inline double product_of_units(uint64_t *random, int count)
{
    double product = 1;
    for (int i = 0; i < count; i++)
        product *= weir_random_unit(random);
    return product;
}

double variate_gamma(uint64_t *random, double shape)
{
    return is_small_whole(shape) ? -log(product_of_units(random, (int)shape))
                                 : gsl_ran_gamma(&(gsl_rng){&splitmix, random}, shape, 1);
}

void variates_gamma(uint64_t *random, double shape, double scale, double *values, size_t count)
{
    if (!is_small_whole(shape)) {
        for (size_t i = 0; i < count; i++)
            values[i] = scale * variate_gamma(random, shape);
        return;
    }
    for (size_t done = 0, terms = (size_t)shape; done < count; done += GAMMAS_AT_ONCE) {
        double units[MOST_EXPONENTIALS * GAMMAS_AT_ONCE], *own = values + done;
        size_t taken = count - done < GAMMAS_AT_ONCE ? count - done : GAMMAS_AT_ONCE;
        variates_unit(random, units, terms * taken);
        for (size_t i = 0; i < taken; i++) {
            double product = units[terms * i];
            for (size_t term = 1; term < terms; term++)
                product *= units[terms * i + term];
            own[i] = scale * -log(product);
        }
    }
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
