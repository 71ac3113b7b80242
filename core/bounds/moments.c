/* The moments of some values, about their mean and in units of their span: raw sums of powers would
 * cancel on 10^9 + noise, and underflow on 10^-170. Two sets join by moving each one's
 * moments to the mean of both. */
#include "bounds/describe.h"

#include <float.h>

/* Running sums that do not wait for one another. */
enum {
    STRANDS = 4
};

/* Calls `step` with each value and its strand. */
#define EACH_VALUE(step)                                                                           \
    do {                                                                                           \
        size_t at = 0;                                                                             \
        for (; at + STRANDS <= count; at += STRANDS)                                               \
            WEIR_EACH_LANE(strand, STRANDS)                                                        \
                step(&all, strand, values[at + strand]);                                           \
        for (; at < count; at++)                                                                   \
            step(&all, 0, values[at]);                                                             \
    } while (0)

typedef struct {
    double sum[STRANDS], least[STRANDS], greatest[STRANDS], squares[STRANDS], cubes[STRANDS];
    double mean, scale;
} strands;

WEIR_INLINE void locate(strands *all, size_t strand, double value)
{
    all->sum[strand] += value;
    all->least[strand] = weir_smaller(all->least[strand], value);
    all->greatest[strand] = weir_larger(all->greatest[strand], value);
}

WEIR_INLINE void deviate(strands *all, size_t strand, double value)
{
    double deviation = (value - all->mean) * all->scale, square = deviation * deviation;
    all->squares[strand] += square;
    all->cubes[strand] += square * deviation;
}

static double span_of(const weir_bound_moments *moments)
{
    return weir_larger(moments->greatest - moments->least, DBL_MIN);
}

/* From the sums of the deviations' powers, in units of the span. */
static void set_shape(weir_bound_moments *moments, double squares, double cubes)
{
    double variance = squares / moments->count, sd = sqrt(variance);
    moments->sd = sd * span_of(moments);
    moments->skewness = variance > 0 ? cubes / moments->count / (variance * sd) : 0;
}

weir_bound_moments weir_bound_moments_of(const double *values, size_t count)
{
    if (count == 0)
        return (weir_bound_moments){0};
    if (!values)
        return (weir_bound_moments){(double)count, (double)count, 1, 1, 0, 0};
    weir_bound_moments found = {(double)count, 0, values[0], values[0], 0, 0};
    strands all = {0};
    for (size_t strand = 0; strand < STRANDS; strand++)
        all.least[strand] = all.greatest[strand] = values[0];
    EACH_VALUE(locate);
    for (size_t strand = 0; strand < STRANDS; strand++) {
        found.sum += all.sum[strand];
        found.least = weir_smaller(found.least, all.least[strand]);
        found.greatest = weir_larger(found.greatest, all.greatest[strand]);
    }
    all.mean = weir_bound_mean(&found);
    all.scale = 1 / span_of(&found);
    EACH_VALUE(deviate);
    double squares = 0, cubes = 0;
    for (size_t strand = 0; strand < STRANDS; strand++) {
        squares += all.squares[strand];
        cubes += all.cubes[strand];
    }
    set_shape(&found, squares, cubes);
    return found;
}

weir_bound_powers weir_bound_powers_of(const weir_bound_moments *moments, double centre,
                                       double unit)
{
    if (moments->count == 0)
        return (weir_bound_powers){0};
    double scale = 1 / unit, count = moments->count;
    double mean = (weir_bound_mean(moments) - centre) * scale, sd = moments->sd * scale;
    double one_end = (moments->least - centre) * scale;
    double other_end = (moments->greatest - centre) * scale;
    return (weir_bound_powers){
        count * mean, count * (mean * mean + sd * sd),
        count * (mean * (mean * mean + 3 * sd * sd) + sd * sd * sd * moments->skewness),
        weir_smaller(one_end, other_end), weir_larger(one_end, other_end)};
}

weir_bound_moments weir_bound_moments_join(weir_bound_moments one, weir_bound_moments other)
{
    if (one.count == 0 || other.count == 0)
        return one.count == 0 ? other : one;
    weir_bound_moments both = {one.count + other.count, one.sum + other.sum,
                               .least = weir_smaller(one.least, other.least),
                               .greatest = weir_larger(one.greatest, other.greatest)};
    double mean = weir_bound_mean(&both), span = span_of(&both);
    weir_bound_powers first = weir_bound_powers_of(&one, mean, span);
    weir_bound_powers second = weir_bound_powers_of(&other, mean, span);
    set_shape(&both, first.squares + second.squares, first.cubes + second.cubes);
    return both;
}

weir_bound_powers weir_bound_weighted_powers(const weir_bound_sample *sample,
                                             double (*weight)(double chance), double centre,
                                             double unit)
{
    weir_bound_powers found = {0};
    for (size_t i = 0; i < (size_t)sample->moments.count; i++) {
        double y = (weir_bound_value(sample, i) - centre) / unit * weight(sample->chances[i]);
        found = (weir_bound_powers){found.sum + y, found.squares + y * y, found.cubes + y * y * y,
                                    i ? weir_smaller(found.least, y) : y,
                                    i ? weir_larger(found.greatest, y) : y};
    }
    return found;
}
