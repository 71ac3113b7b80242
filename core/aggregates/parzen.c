/* A sample's q-quantile is about normal, with variance q(1 - q) / (n f^2), where f is the density
 * at the quantile (Law and Zaniolo, 2008, eq. 4). The target is the window's own quantile, so that
 * is multiplied by 1 - rate. f comes from a Gaussian Parzen window with Silverman's width.
 *
 * The model is approximate: poor for small samples, for ties, and for q near 0 or 1. It takes time
 * linear in the sample for each quantile. */
#include "internal/parzen.h"

#include "aggregates/location.h"
#include "base/exponential.h"

#define ROOT_TWO_PI 2.50662827463100050242

/* Sums are kept in strands, so that every kernel adds in one order. Unlike arrays, vectors stay in
 * registers, if they are no wider than those of AVX2. */
typedef double strands __attribute__((vector_size(32)));
typedef float float_strands __attribute__((vector_size(32)));

enum {
    DOUBLES_AT_ONCE = 2 * sizeof(strands) / sizeof(double),
    FLOATS_AT_ONCE = 2 * sizeof(float_strands) / sizeof(float),
    FLOAT_RUN = 1024 /* terms that are summed as floats before their sum is widened */
};

_Static_assert(FLOATS_AT_ONCE <= WEIR_PARZEN_SLACK, "the last step reads past the values");

#define SUM_OF_FOUR(sums, first)                                                                   \
    (((sums)[first] + (sums)[(first) + 2]) + ((sums)[(first) + 1] + (sums)[(first) + 3]))

/* Factors for a step when only `left` values remain: so many ones, and then zeros. */
WEIR_INLINE const float *fading(size_t left)
{
    static const float factors[2 * FLOATS_AT_ONCE] = {1, 1, 1, 1, 1, 1, 1, 1,
                                                      1, 1, 1, 1, 1, 1, 1, 1};
    return factors + FLOATS_AT_ONCE - (left < FLOATS_AT_ONCE ? left : FLOATS_AT_ONCE);
}

WEIR_INLINE size_t rank_of(const weir_sorted_sample *sample, const double *weights, double total,
                           double level)
{
    if (!weights)
        return weir_quantile_index(sample->count, level);
    double below = total * level * WEIR_LEVEL_NUDGE;
    size_t rank = 0;
    while (rank + 1 < sample->count && (below -= weights[rank]) >= 0)
        rank++;
    return rank;
}

WEIR_INLINE double quantile(const weir_sorted_sample *sample, const double *weights, double total,
                            double level)
{
    return sample->values[rank_of(sample, weights, total, level)];
}

WEIR_INLINE double deviation(const weir_sorted_sample *sample, const double *weights, double total)
{
    double median = quantile(sample, weights, total, 0.5);
    strands sums = {0}, squares = {0};
    size_t first = 0;
    for (; first + DOUBLES_AT_ONCE <= sample->count && !weights; first += DOUBLES_AT_ONCE) {
        strands low, high;
        memcpy(&low, sample->values + first, sizeof low);
        memcpy(&high, sample->values + first + DOUBLES_AT_ONCE / 2, sizeof high);
        low -= median;
        high -= median;
        sums += low + high;
        squares += low * low + high * high;
    }
    double sum = SUM_OF_FOUR(sums, 0), square = SUM_OF_FOUR(squares, 0);
    double count = (double)sample->count;
    for (; first < sample->count; first++) {
        double offset = sample->values[first] - median;
        double weighted = weights ? weights[first] * offset : offset;
        sum += weighted;
        square += weighted * offset;
    }
    return sqrt((square - sum * (sum / total)) * (count / (count - 1) / total));
}

WEIR_INLINE double bandwidth(const weir_sorted_sample *sample, const double *weights, double total)
{
    if (sample->count < 2)
        return 0;
    double sd = deviation(sample, weights, total);
    double quartiles =
        quantile(sample, weights, total, 0.75) - quantile(sample, weights, total, 0.25);
    return sample->shrink * (quartiles > 0 ? weir_smaller(sd, quartiles / 1.34) : sd);
}

/* Adds the bell's heights at a step of values, each times its weight over `total`, or its factor.
 */
WEIR_INLINE void add_step(const double *values, const double *weights, double total,
                          const float *factors, double point, double scale, float_strands *sums)
{
    float terms[FLOATS_AT_ONCE];
    WEIR_EACH_LANE(k, FLOATS_AT_ONCE) {
        float distance = (float)((values[k] - point) * scale),
              height = weir_rough_bell(distance * distance);
        terms[k] = weights   ? (float)(weights[k] / total) * height
                   : factors ? factors[k] * height
                             : height;
    }
    float_strands low, high;
    memcpy(&low, terms, sizeof low);
    memcpy(&high, terms + FLOATS_AT_ONCE / 2, sizeof high);
    *sums += low + high;
}

/* 1 over the density at `point`. Floats are far more exact than the estimate is. */
WEIR_INLINE double sparsity(const weir_sorted_sample *sample, const double *weights, double total,
                            double point, double width)
{
    double scale = 1 / width, heights = 0;
    for (size_t first = 0; first < sample->count;) {
        size_t end = sample->count - first < FLOAT_RUN ? sample->count : first + FLOAT_RUN;
        float_strands sums = {0};
        for (; !weights && first + FLOATS_AT_ONCE <= end; first += FLOATS_AT_ONCE)
            add_step(sample->values + first, NULL, total, NULL, point, scale, &sums);
        for (; first < end; first += FLOATS_AT_ONCE)
            add_step(sample->values + first, weights ? weights + first : NULL, total,
                     fading(end - first), point, scale, &sums);
        heights += SUM_OF_FOUR(sums, 0) + SUM_OF_FOUR(sums, 4);
    }
    return ROOT_TWO_PI * width * (weights ? 1 : total) / heights;
}

/* Tied values have no density, but ranks need none: the number of sampled values `below` the
 * window's quantile is about normal, and 95% of the time within 1.96 deviations of its mean. */
WEIR_INLINE void find_ties(const weir_sorted_sample *sample, double below, double level,
                           const weir_evidence *evidence, size_t series)
{
    double count = (double)sample->count;
    double reach = 1.96 * sqrt(count * level * (1 - level) * (1 - evidence->rate[series]));
    size_t first = (size_t)weir_larger(below - reach - 1, 0);
    size_t last = (size_t)weir_smaller(ceil(below + reach), count - 1), ties = 0;
    for (size_t rank = first; rank < last; rank++)
        ties += sample->values[rank] == sample->values[rank + 1];
    if (ties > 0) {
        evidence->tie_low[series] = sample->values[first];
        evidence->tie_high[series] = sample->values[last];
    }
}

typedef struct {
    const double *levels;
    size_t outputs, lane;
} question;

WEIR_INLINE void observe_with(const weir_sorted_sample *sample, const double *weights,
                              weir_support support, double width, question asked)
{
    const weir_evidence *evidence = sample->evidence;
    double count = (double)sample->count, total = support.weights;
    for (size_t output = 0; output < asked.outputs; output++) {
        double level = asked.levels[output];
        double estimate = count > 0 ? quantile(sample, weights, total, level) : NAN;
        double gap = width > 1e-300 ? sparsity(sample, weights, total, estimate, width) : 0;
        /* Eq. 4 would call a least or greatest value certain. */
        if (level == 0 || level == 1)
            level = 1 / (count + 1);
        size_t series = (output ? output * (evidence->count / asked.outputs) : 0) + asked.lane;
        weir_location_store(evidence, series, sample->rates, support, estimate,
                            level * (1 - level) * gap * gap);
        if (!evidence->brief && count > 1)
            find_ties(sample,
                      weights ? (double)rank_of(sample, weights, total, level) : count * level,
                      level, evidence, series);
    }
}

WEIR_INLINE void observe_weighted(const weir_sorted_sample *sample, question asked)
{
    weir_support support = {0};
    for (size_t i = 0; i < sample->count; i++)
        weir_support_add(&support, sample->weights[i]);
    observe_with(sample, sample->weights, support,
                 bandwidth(sample, sample->weights, support.weights), asked);
}

/* A width ends in a root and two divisions. With all the widths found first, the next sample's sums
 * fill that wait. */
WEIR_INLINE void observe(const weir_sorted_sample *samples, size_t count, question asked)
{
    double widths[WEIR_PARZEN_SAMPLES];
    for (size_t i = 0; i < count; i++)
        widths[i] = samples[i].weights ? 0 : bandwidth(&samples[i], NULL, (double)samples[i].count);
    for (size_t i = 0; i < count; i++) {
        double sampled = (double)samples[i].count;
        if (samples[i].weights)
            observe_weighted(&samples[i], asked);
        else
            observe_with(&samples[i], NULL, (weir_support){sampled, sampled, 0}, widths[i], asked);
    }
}
WEIR_KERNEL_CLONES(observe, (const weir_sorted_sample *samples, size_t count, question asked),
                   (samples, count, asked))

double weir_parzen_shrink(size_t count)
{
    return 0.9 * powf((float)count, -0.2F);
}

void weir_parzen_observe(const weir_sorted_sample *samples, size_t count, const double *levels,
                         size_t outputs, size_t lane)
{
    observe_on[samples->evidence->kernel](samples, count, (question){levels, outputs, lane});
}
