/* The bias-corrected and accelerated bootstrap (BCa; Efron, 1987) for SUM and AVG. It is no
 * guarantee.
 *
 * A Bernoulli sample has no fixed size, so a replicate gives each kept tuple a Poisson(1) weight w.
 * Its error is the sum of (w - 1) times the tuple's term: v sqrt(1 - p) / p for a total, and the
 * same of v - mean, over the estimated tuples, for a mean. The acceleration is a sixth of that
 * sum's skewness. Time is the sample's size times the replicates. */
#include "bounds/describe.h"
#include "internal/hash.h"
#include "internal/normal.h"

enum {
    MOST_REPLICATES = 9999 /* they lie on the stack */
};

/* 2^24 P(Poisson(1) <= k). A weight above 9 has probability 10^-7. */
static const int32_t poisson_steps[] = {6171993,  12343986, 15429982, 16458648, 16715814,
                                        16767247, 16775819, 16777044, 16777197};

WEIR_INLINE void add_tuple(double *errors, size_t replicates, uint64_t key, double term)
{
    uint32_t start = (uint32_t)key, salt = (uint32_t)(key >> 32);
#pragma omp simd
    for (uint32_t i = 0; i < (uint32_t)replicates; i++) {
        /* MurmurHash3's finaliser, of the replicate's number under the tuple's key. */
        uint32_t bits = (start + i * 0x9e3779b9U) ^ salt;
        bits = (bits ^ (bits >> 16)) * 0x85ebca6bU;
        bits = (bits ^ (bits >> 13)) * 0xc2b2ae35U;
        int32_t draw = (int32_t)(bits >> 8), weight = -1;
#pragma GCC unroll 9
        for (size_t k = 0; k < sizeof poisson_steps / sizeof *poisson_steps; k++)
            weight += draw >= poisson_steps[k];
        errors[i] += weight * term;
    }
}
WEIR_KERNEL_CLONES(add_tuple, (double *errors, size_t replicates, uint64_t key, double term),
                   (errors, replicates, key, term))

/* Hoare's selection, from rank 0. It reorders the values. */
static double select_rank(double *values, size_t count, size_t rank)
{
    ptrdiff_t first = 0, last = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
    while (first < last) {
        double pivot = values[wanted];
        ptrdiff_t left = first, right = last;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        first = right < wanted ? left : first;
        last = wanted < left ? right : last;
    }
    return values[rank];
}

/* The replicate at the level to which BCa moves the normal point z. */
static double adjusted_point(double *errors, size_t replicates, double bias, double acceleration,
                             double z)
{
    double shifted = bias + z, room = 1 - acceleration * shifted;
    double level = room > 0 ? weir_normal_tail(-(bias + shifted / room)) : shifted > 0;
    double rank = weir_clamp(round(level * (double)(replicates + 1)), 1, (double)replicates);
    return select_rank(errors, replicates, (size_t)rank - 1);
}

/* The ends, as errors of the total of v - centre. Both are 0 if that has no terms. */
static void resample(const weir_bound_prepared *prepared, const weir_bound_sample *sample,
                     double centre, weir_kernel kernel, double *low, double *high)
{
    double errors[MOST_REPLICATES], squares = 0, cubes = 0;
    size_t replicates = (size_t)prepared->options->replicates;
    double unit = weir_larger(centre - sample->moments.least, sample->moments.greatest - centre);
    uint64_t random = weir_mix(sample->seed);
    memset(errors, 0, replicates * sizeof *errors);
    for (size_t i = 0; unit > 0 && i < (size_t)sample->moments.count; i++) {
        double term = (weir_bound_value(sample, i) - centre) / unit *
                      weir_error_weight(sample->chances ? sample->chances[i] : prepared->rate);
        squares += term * term;
        cubes += term * term * term;
        add_tuple_on[kernel](errors, replicates, weir_random_next(&random), term);
    }
    *low = *high = 0;
    if (!(squares > 0))
        return;
    /* Equal values make errors of 0 common, to within rounding: those count as half below. */
    double tie = 1e-9 * sqrt(squares), below = 0.5;
    for (size_t i = 0; i < replicates; i++)
        below += ((errors[i] < -tie) + (errors[i] <= tie)) / 2.0;
    double bias = -weir_normal_upper(below / (double)(replicates + 1));
    double acceleration = cubes / (6 * squares * sqrt(squares)), z = prepared->constants[0];
    *low = unit * adjusted_point(errors, replicates, bias, acceleration, -z);
    *high = unit * adjusted_point(errors, replicates, bias, acceleration, z);
}

static void total_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                        double *low, double *high)
{
    weir_kernel kernel = weir_kernel_select();
    for (size_t i = 0; i < answers->count; i++) {
        resample(prepared, &answers->samples[i], 0, kernel, &low[i], &high[i]);
        low[i] += answers->estimate[i];
        high[i] += answers->estimate[i];
    }
}

static void mean_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                       double *low, double *high)
{
    weir_kernel kernel = weir_kernel_select();
    for (size_t i = 0; i < answers->count; i++) {
        double mean = answers->estimate[i], tuples = weir_bound_tuples(prepared, answers, i);
        low[i] = high[i] = NAN;
        if (answers->sampled[i] > 1)
            resample(prepared, &answers->samples[i], mean, kernel, &low[i], &high[i]);
        low[i] = mean + low[i] / tuples;
        high[i] = mean + high[i] / tuples;
    }
}

/* Each tail must hold a replicate. */
static double least_delta(const weir_bound_options *options)
{
    return 2 / ((double)options->replicates + 1);
}

static const weir_param params[] = {
    {"replicates", WEIR_PARAM_INT, offsetof(weir_bound_options, replicates), .min = 99,
     .max = MOST_REPLICATES, .help = "resamples of each window; at least 2 / delta - 1"},
    WEIR_BOUND_ALL_WINDOWS_PARAM,
    {0},
};

#define RULE(apply_to)                                                                             \
    {                                                                                              \
        .promise = {[WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_APPROXIMATE}, .needs_samples = true,     \
        .needs_values = true, .prepare = weir_bound_prepare_normal, .least_delta = least_delta,    \
        .apply = (apply_to)                                                                        \
    }

const weir_bound_descriptor weir_bootstrap_bound = {
    WEIR_BOUND_DESCRIPTOR("bootstrap", params,
                          "the BCa bootstrap, for sum, count and avg; slow, and no guarantee"),
    {[WEIR_BOUND_ON_TOTAL] = RULE(total_apply), [WEIR_BOUND_ON_MEAN] = RULE(mean_apply)},
};
