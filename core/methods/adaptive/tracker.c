/* A bank of small Kalman filters, averaged by how well each has predicted.
 *
 * Each filter has its own idea of how the level moves: not at all, as a random walk, along a
 * fading slope, or with noise that lasts one window. Each also allows for a jump, and merges the
 * two cases. A little of the whole bank is mixed into every filter at every step, so that one that
 * has been wrong for long can take over at once (as in the interacting multiple models of Blom and
 * Bar-Shalom, 1988).
 *
 * The variance of an observation comes mostly from the past. Its own sample's would be correlated
 * with it, and would make low values look precise.
 *
 * There is no guarantee. Constant time and space. The order of the arithmetic is fixed, as it gives
 * the bits of release 1.0. */
#include "methods/adaptive/filters.h"

#define SUM_OVER_FILTERS(term)                                                                     \
    ((((term(0) + term(8)) + (term(4) + term(12))) + ((term(2) + term(10)) + term(6))) +           \
     (((term(1) + term(9)) + (term(5) + term(13))) + ((term(3) + term(11)) + term(7))))

typedef struct {
    double mean, variance;
} moments;

/* Of the filters' beliefs, by their weights. Those of filter k are at k * stride. */
WEIR_INLINE moments mixture(const double *weight, const double *mean, const double *variance,
                            size_t stride)
{
#define WEIGHTED_MEAN(k) (weight[(k)*stride] * mean[(k)*stride])
#define WEIGHTED_SPREAD(k)                                                                         \
    (weight[(k)*stride] *                                                                          \
     (variance[(k)*stride] + (mean[(k)*stride] - centre) * (mean[(k)*stride] - centre)))
    double centre = SUM_OVER_FILTERS(WEIGHTED_MEAN);
    return (moments){centre, SUM_OVER_FILTERS(WEIGHTED_SPREAD)};
}

WEIR_INLINE moments summarise_level(weir_trackers self, size_t i)
{
    return mixture(array(self, WEIGHT) + i, array(self, LEVEL) + i, array(self, LEVEL_VARIANCE) + i,
                   self.count);
}

WEIR_INLINE double noise_shape(weir_noise noise, double level)
{
    if (noise == WEIR_NOISE_CONSTANT)
        return 1;
    return noise == WEIR_NOISE_POISSON ? fabs(level) : level * level;
}

static void believe_without_forecast(weir_beliefs *beliefs, size_t i, moments belief,
                                     double unit_variance)
{
    beliefs->mean[i] = beliefs->forecast[i] = belief.mean;
    beliefs->variance[i] = beliefs->forecast_variance[i] = belief.variance;
    beliefs->unit_variance[i] = unit_variance;
    beliefs->likelihood[i] = 0;
}

static void start(weir_trackers self, size_t i, const weir_observations *seen,
                  weir_beliefs *beliefs)
{
    double value = seen->value[i], exposure = seen->exposure[i],
           unit_variance = seen->unit_variance[i];
    if (!(seen->freedom[i] > 0 && unit_variance > 0)) {
        believe_without_forecast(beliefs, i, (moments){value, INFINITY}, 0);
        return;
    }
    /* A variance from few degrees of freedom may be far too small: 5 times wider at one. */
    double variance = unit_variance / exposure, widened = variance * (1 + 4 / seen->freedom[i]);
    for (size_t k = 0; k < FILTERS; k++) {
        array(self, WEIGHT + k)[i] = 1.0 / FILTERS;
        array(self, LEVEL + k)[i] = value;
        array(self, LEVEL_VARIANCE + k)[i] = widened + brief_noise[k] * variance;
    }
    for (size_t k = 0; k < SLOPED; k++)
        array(self, SLOPE_VARIANCE + k)[i] = FIRST_SLOPE * slope_noise[FIRST_SLOPED + k] * variance;
    moments level = summarise_level(self, i);
    array(self, MEAN)[i] = level.mean;
    array(self, SPREAD)[i] = level.variance;
    array(self, NOISE_SUM)[i] = exposure * unit_variance;
    array(self, SHAPE_SUM)[i] = exposure * noise_shape(self.noise, value);
    array(self, USUAL_EXPOSURE)[i] = exposure;
    array(self, WINDOWS)[i] = 1;
    believe_without_forecast(beliefs, i, (moments){value, widened}, unit_variance);
}

void weir_tracker_restart(weir_trackers trackers, size_t series, const weir_observations *seen,
                          weir_beliefs *beliefs)
{
    for (size_t which = 0; which < STATE_ARRAYS; which++)
        array(trackers, which)[series] = 0;
    start(trackers, series, seen, beliefs);
}

WEIR_INLINE double reconcile(const step *work, size_t i, double variance)
{
    double most = work->most[i], pull = work->pull[i];
    variance = weir_larger(variance, work->least[i]);
    return variance > most ? most + (1 - pull) * (variance - most) : variance;
}

WEIR_INLINE void model_noise(weir_trackers self, weir_noise noise, const weir_observations *seen,
                             step *work)
{
    WEIR_EACH_LANE(i, self.count) {
        /* The factor by which the past's variance may differ from this window's before it is
         * overruled: 2, plus a margin that falls as a sample variance's error does. */
        double freedom = seen->freedom[i], slack = 2 + 2 / sqrt(weir_larger(freedom, 1));
        double exposure = seen->exposure[i], own = seen->unit_variance[i];
        double shape_sum = array(self, SHAPE_SUM)[i], noise_sum = array(self, NOISE_SUM)[i];
        double dispersion = shape_sum > 0 ? noise_sum / shape_sum : 0;
        work->dispersion[i] = dispersion;
        work->least[i] = own / slack;
        work->most[i] = noise == WEIR_NOISE_CONSTANT ? own * slack : INFINITY;
        work->pull[i] = noise == WEIR_NOISE_CONSTANT ? freedom / (freedom + PAST_FREEDOM) : 0;

        /* Uncapped, a doubtful level and the noise that it implies would feed each other. */
        double mean = array(self, MEAN)[i], spread = array(self, SPREAD)[i], square = mean * mean;
        double level = sqrt(
            square + (noise == WEIR_NOISE_PROPORTIONAL ? weir_smaller(spread, square) : spread));
        /* Without this floor a count that has fallen to 0 would stay there. Half a sampled tuple is
         * what Jeffreys's prior expects after seeing none. */
        double lowest = noise == WEIR_NOISE_POISSON ? 0.5 / exposure : 1e-100;

        double expected = weir_larger(dispersion * noise_shape(noise, level), lowest);
        double steady = reconcile(work, i, expected);
        double new_shape = noise_shape(noise, (freedom * seen->value[i] + level) / (freedom + 1));
        double pooled = freedom * own + JUMPED_FREEDOM * dispersion * new_shape;
        work->expected[i] = expected;
        work->unit[i] = weir_larger(expected, steady) / array(self, USUAL_EXPOSURE)[i];
        work->if_steady[i] = steady / exposure;
        work->if_jumped[i] = weir_larger(pooled / (freedom + JUMPED_FREEDOM), lowest) / exposure;
        work->learns[i] = ((array(self, WINDOWS)[i] > 0) & (exposure > 0)) ? 1 : 0;
    }
}

WEIR_INLINE void merge_filters(weir_trackers self, const step *work, weir_beliefs *beliefs)
{
    _Alignas(64) lanes scale;
    WEIR_EACH_LANE(i, self.count) {
#define UNNORMALISED(k) work->weights[(k)*self.count + i]
        beliefs->likelihood[i] = SUM_OVER_FILTERS(UNNORMALISED);
        scale[i] = 1 / beliefs->likelihood[i];
        beliefs->forecast[i] = array(self, MEAN)[i] + work->drift[i];
        beliefs->forecast_variance[i] =
            weir_larger(work->drift_squares[i] - work->drift[i] * work->drift[i], 0);
    }
    for (size_t k = 0; k < FILTERS; k++)
        WEIR_EACH_LANE(i, self.count)
            store_if(work->learns[i], array(self, WEIGHT + k) + i,
                     work->weights[k * self.count + i] * scale[i]);
    WEIR_EACH_LANE(i, self.count) {
        moments level = summarise_level(self, i);
        array(self, MEAN)[i] = level.mean;
        array(self, SPREAD)[i] = level.variance;
    }
    WEIR_EACH_LANE(i, self.count) {
        moments answer =
            mixture(array(self, WEIGHT) + i, work->means + i, work->variances + i, self.count);
        beliefs->mean[i] = answer.mean;
        beliefs->variance[i] = answer.variance;
    }
}

WEIR_INLINE void learn_noise(weir_trackers self, weir_noise noise, const weir_observations *seen,
                             const step *work, weir_beliefs *beliefs)
{
    WEIR_EACH_LANE(i, self.count) {
        double shape = noise_shape(noise, beliefs->mean[i]), exposure = seen->exposure[i],
               learns = work->learns[i];
        beliefs->unit_variance[i] = reconcile(work, i, work->dispersion[i] * shape);
        if (noise != WEIR_NOISE_POISSON) {
            double *noise_sum = array(self, NOISE_SUM) + i, *shape_sum = array(self, SHAPE_SUM) + i;
            double shows_noise = learns * seen->freedom[i];
            store_if(shows_noise, noise_sum,
                     NOISE_KEPT * *noise_sum + exposure * seen->unit_variance[i]);
            store_if(shows_noise, shape_sum, NOISE_KEPT * *shape_sum + exposure * shape);
        }
        double windows = array(self, WINDOWS)[i] + learns, *usual = array(self, USUAL_EXPOSURE) + i;
        array(self, WINDOWS)[i] = windows;
        store_if(learns, usual,
                 *usual + (exposure - *usual) / weir_smaller(windows, EXPOSURE_MEMORY));
    }
}

/* With nothing seen, nothing is learned. */
static void foresee(weir_trackers self, size_t i, const step *work, weir_beliefs *beliefs)
{
    double movement = 0;
    for (size_t k = 0; k < FILTERS; k++)
        movement += array(self, WEIGHT + k)[i] * (level_noise[k] + brief_noise[k]);
    moments level = {array(self, MEAN)[i], array(self, SPREAD)[i] + work->unit[i] * movement};
    believe_without_forecast(beliefs, i, level, work->expected[i]);
}

/* Makes the noise a constant in the loops of `call`. */
#define FOR_NOISE(call, self, ...)                                                                 \
    ((self).noise == WEIR_NOISE_CONSTANT  ? call(self, WEIR_NOISE_CONSTANT, __VA_ARGS__)           \
     : (self).noise == WEIR_NOISE_POISSON ? call(self, WEIR_NOISE_POISSON, __VA_ARGS__)            \
                                          : call(self, WEIR_NOISE_PROPORTIONAL, __VA_ARGS__))

WEIR_INLINE void run_steps(weir_trackers self, bool single, const weir_observations *seen,
                           weir_beliefs *beliefs, step *work)
{
    FOR_NOISE(model_noise, self, seen, work);
    if (single)
        run_filters_at_once(self, seen->value, work);
    else
        run_filters_in_turn(self, seen->value, work);
    merge_filters(self, work, beliefs);
    FOR_NOISE(learn_noise, self, seen, work, beliefs);
}

WEIR_INLINE void update(weir_trackers self, const weir_observations *seen, weir_beliefs *beliefs,
                        step *work)
{
    if (self.count == 1)
        run_steps((weir_trackers){self.state, 1, self.noise, self.kernel}, true, seen, beliefs,
                  work);
    else
        run_steps(self, false, seen, beliefs, work);
}
WEIR_KERNEL_CLONES(update,
                   (weir_trackers self, const weir_observations *seen, weir_beliefs *beliefs,
                    step *work),
                   (self, seen, beliefs, work))

void weir_trackers_update(weir_trackers trackers, const weir_observations *seen,
                          weir_beliefs *beliefs)
{
    step work;
    update_on[trackers.kernel](trackers, seen, beliefs, &work);
    for (size_t i = 0; i < trackers.count; i++) {
        if (array(trackers, WINDOWS)[i] == 0)
            start(trackers, i, seen, beliefs);
        else if (work.learns[i] == 0)
            foresee(trackers, i, &work, beliefs);
    }
}
