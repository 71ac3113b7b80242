/* An interval for SUM and AVG that allows for skew, and needs no range. It is no guarantee.
 *
 * It follows the gamma interval of Fay and Feuer (1997): each end imagines one more kept tuple,
 * beyond the sample's extreme on that side, and takes a quantile of a skewed law with the moments
 * that result. It fails where large values are usually absent from the sample. Time and space are
 * constant at one rate. Each function finds an upper end: the lower is that of the mirror image. */
#include "bounds/describe.h"

/* How far out the imagined tuple lies, in units of the extreme. It was tuned on packet sizes, and
 * docs/bounds.md measures it on other streams. */
static const double beyond = 1.5;

/* Wilson and Hilferty's cube, in standard deviations. 2 is the skewness of one exponential term:
 * past it the cube would turn back. */
static double skewed_point(double z, double skewness)
{
    double k = weir_clamp(skewness, -2, 2) / 6, y = z - k;
    return y * (1 + k * y + k * k * y * y / 3);
}

/* NaN if there is no spread to go by. */
static double deviation(const weir_bound_prepared *prepared, double squares, double cubes)
{
    double q = 1 - prepared->rate, sd = sqrt(q * squares);
    if (!(sd > 0))
        return NAN;
    return sd * skewed_point(prepared->constants[0], (1 + q) * cubes / (squares * sd));
}

/* With unequal chances, values are scaled to those that would add as much variance at the rate. */
static weir_bound_powers error_powers(const weir_bound_prepared *prepared,
                                      const weir_bound_sample *sample, double centre, double unit)
{
    return sample->chances ? weir_bound_weighted_powers(sample, weir_error_weight, centre,
                                                        unit * weir_error_weight(prepared->rate))
                           : weir_bound_powers_of(&sample->moments, centre, unit);
}

/* NaN if the sample holds nothing but zeros. */
static double total_excess(const weir_bound_prepared *prepared, const weir_bound_sample *sample,
                           double unit)
{
    weir_bound_powers kept = error_powers(prepared, sample, 0, unit);
    double extra = beyond * weir_larger(kept.greatest, 0);
    double spread =
        deviation(prepared, kept.squares + extra * extra, kept.cubes + extra * extra * extra);
    return unit * ((1 - prepared->rate) * extra + spread) / prepared->rate;
}

static void total_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                        double *low, double *high)
{
    for (size_t i = 0; i < answers->count; i++) {
        const weir_bound_sample *sample = &answers->samples[i];
        double unit = weir_larger(-sample->moments.least, sample->moments.greatest);
        low[i] = answers->estimate[i] + total_excess(prepared, sample, -unit);
        high[i] = answers->estimate[i] + total_excess(prepared, sample, unit);
    }
}

/* NaN if the sample's values are all equal. `count` is the rate times the estimated tuples. */
static double mean_excess(const weir_bound_prepared *prepared, const weir_bound_sample *sample,
                          double mean, double count, double unit)
{
    weir_bound_powers kept = error_powers(prepared, sample, mean, unit);
    double extra = beyond * kept.greatest, shift = extra / (count + 1);
    double squares = kept.squares + extra * extra;
    double cubes =
        kept.cubes + extra * extra * extra - 3 * shift * squares + 2 * extra * shift * shift;
    double spread = deviation(prepared, squares - extra * shift, cubes);
    return unit * ((1 - prepared->rate) * shift + spread / sqrt(count * (count + 1)));
}

static void mean_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                       double *low, double *high)
{
    for (size_t i = 0; i < answers->count; i++) {
        const weir_bound_sample *sample = &answers->samples[i];
        double unit = sample->moments.greatest - sample->moments.least, mean = answers->estimate[i];
        double count = prepared->rate * weir_bound_tuples(prepared, answers, i);
        low[i] = mean + mean_excess(prepared, sample, mean, count, -unit);
        high[i] = mean + mean_excess(prepared, sample, mean, count, unit);
    }
}

#define RULE(apply_to)                                                                             \
    {                                                                                              \
        .promise = {[WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_APPROXIMATE}, .needs_samples = true,     \
        .prepare = weir_bound_prepare_normal, .apply = (apply_to)                                  \
    }

const weir_bound_descriptor weir_skew_bound = {
    WEIR_BOUND_DESCRIPTOR("skew", weir_bound_plain_params,
                          "the normal approximation corrected for skew, for sum, count and avg; "
                          "it needs no range, and is no guarantee"),
    {[WEIR_BOUND_ON_TOTAL] = RULE(total_apply), [WEIR_BOUND_ON_MEAN] = RULE(mean_apply)},
};
