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
#include "methods/adaptive/tracker.h"

#include "base/exponential.h"

#include <math.h>
#include <stdbool.h>

/* The filters, in families. */
enum {
    FIRST_SLOPED = 6,
    SLOPED = 3,
    FIRST_BRIEF = 10,
    FILTERS = 14
};

/* None of these constants is derived. They were chosen by trial, for the least error over the
 * scenarios of configs/studies/suite.yaml, on other seeds than that study runs. */
#define MIXING 0.003       /* the weight that is shared out evenly at each step */
#define SLOPE_KEPT 0.95    /* from one window to the next */
#define NOISE_KEPT 0.9375  /* of the past's say in the unit variance */
#define LEAST_JUMP 64      /* in variances of the prediction: a jump is 8 deviations or more */
#define EXPOSURE_MEMORY 64 /* windows */
#define RARE 1e-5          /* the chance of a jump, for a filter that expects none */
#define FIRST_SLOPE 10     /* a new filter doubts its slope as after this many windows' noise */
#define PAST_FREEDOM 4     /* the degrees of freedom that the past's variance counts for */
#define JUMPED_FREEDOM 0.5 /* the same, if the level has jumped and the past says little */

/* A column is a filter, and the noises are variances per window, as multiples of that of a usual
 * observation. Each family is a ladder with steps of about 10, so that some filter is within a
 * factor of 3 or so of any stream's pace:
 *   0         a level that never moves
 *   1 to 5    random walks
 *   6 to 8    fading slopes
 *   9         a level that jumps at every other window
 *   10 to 13  noise that lasts one window, over a slow walk; the last also jumps at times */
/* clang-format off */
static const double level_noise[FILTERS] = {0, .003, .03, .3, 3, 30,  0,    0,  0,  0,  .001, .003, .03, 1};
static const double slope_noise[FILTERS] = {0, 0,    0,   0,  0, 0,   .006, .1, 3};
static const double brief_noise[FILTERS] = {0, 0,    0,   0,  0, 0,   0,    0,  0,  0,  .3,   2,    10,  60};
static const double jump_chance[FILTERS] = {RARE, RARE, RARE, RARE, RARE, RARE, RARE, RARE, RARE, .5,
                                            RARE, RARE, RARE, .025};
/* clang-format on */

/* The arrays of the state. The first three have one for each filter, the next three one for each
 * filter with a slope. */
enum {
    WEIGHT = 0,
    LEVEL = WEIGHT + FILTERS,
    LEVEL_VARIANCE = LEVEL + FILTERS,
    SLOPE = LEVEL_VARIANCE + FILTERS,
    SLOPE_VARIANCE = SLOPE + SLOPED,
    COVARIANCE = SLOPE_VARIANCE + SLOPED,
    MEAN = COVARIANCE + SLOPED, /* of the level, over all the filters */
    SPREAD,                     /* its variance */
    NOISE_SUM,                  /* two fading sums, whose ratio is the unit variance at level 1 */
    SHAPE_SUM,
    USUAL_EXPOSURE,
    WINDOWS, /* 0 until one has shown a variance */
    STATE_ARRAYS
};
_Static_assert((int)STATE_ARRAYS == (int)WEIR_TRACKER_DOUBLES, "the header gives the state's size");

WEIR_INLINE double *array(weir_trackers self, size_t which)
{
    return self.state + which * self.count;
}

#define SUM_OVER_FILTERS(term)                                                                     \
    ((((term(0) + term(8)) + (term(4) + term(12))) + ((term(2) + term(10)) + term(6))) +           \
     (((term(1) + term(9)) + (term(5) + term(13))) + ((term(3) + term(11)) + term(7))))

typedef struct {
    double mean, variance;
} moments;

/* Of the filters' beliefs, by their weights. Those of filter k are at k * stride. */
WEIR_INLINE moments mixture(const double *weight, size_t weight_stride, const double *mean,
                            const double *variance, size_t stride)
{
#define WEIGHTED_MEAN(k) (weight[(k)*weight_stride] * mean[(k)*stride])
#define WEIGHTED_SPREAD(k)                                                                         \
    (weight[(k)*weight_stride] *                                                                   \
     (variance[(k)*stride] + (mean[(k)*stride] - centre) * (mean[(k)*stride] - centre)))
    double centre = SUM_OVER_FILTERS(WEIGHTED_MEAN);
    return (moments){centre, SUM_OVER_FILTERS(WEIGHTED_SPREAD)};
}

WEIR_INLINE moments summarise_level(weir_trackers self, size_t i)
{
    return mixture(array(self, WEIGHT) + i, self.count, array(self, LEVEL) + i,
                   array(self, LEVEL_VARIANCE) + i, self.count);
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

typedef double lanes[WEIR_BLOCK];

/* The working values of one update. A tracker that cannot learn from this window goes through every
 * step too, and its results are not stored. */
typedef struct {
    _Alignas(64) lanes learns; /* 1 or 0 */

    /* What is known of the noise before the filters run. The first five are per unit of exposure.
     */
    lanes dispersion;           /* the variance at level 1 */
    lanes least, most;          /* this window's own variance rules out the rest */
    lanes pull;                 /* how far a variance above `most` is brought down to it */
    lanes expected;             /* from the past alone */
    lanes unit;                 /* the variance of a usual observation */
    lanes if_steady, if_jumped; /* that of this one, if the level has not jumped and if it has */

    /* One filter, moved on by a window, and its two cases: the level has stayed, or has jumped. */
    lanes level, level_variance, slope, slope_variance, covariance;
    lanes surprise, sampling, jumped_variance;
    lanes stay_precision, jump_precision; /* 1 over the variance of the surprise */
    lanes stay_likelihood, jump_likelihood;

    /* Each filter's weight, and its belief about this window: the level plus the brief noise. */
    lanes weights[FILTERS], means[FILTERS], variances[FILTERS];
    lanes drift, drift_squares; /* the weighted forecasts about the last mean, and their squares */
} step;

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
        work->drift[i] = work->drift_squares[i] = 0;
    }
}

/* Which terms a filter has. It is a constant in each loop, which then leaves out the others. */
typedef enum {
    PLAIN,
    WITH_SLOPE,
    WITH_BRIEF_NOISE
} family;

/* Mixes the bank into filter k, and moves it on by one window. */
WEIR_INLINE void predict(weir_trackers self, size_t k, family terms, step *work)
{
    WEIR_EACH_LANE(i, self.count) {
        double weight = (1 - MIXING) * array(self, WEIGHT + k)[i] + MIXING / FILTERS;
        double shared = MIXING / FILTERS / weight, own = 1 - shared, unit = work->unit[i];
        double level = array(self, LEVEL + k)[i], gap = array(self, MEAN)[i] - level;
        double variance = own * array(self, LEVEL_VARIANCE + k)[i] +
                          shared * (array(self, SPREAD)[i] + own * gap * gap);
        double move = shared * gap;
        if (terms == WITH_SLOPE) {
            double slope = own * array(self, SLOPE + k - FIRST_SLOPED)[i];
            double covariance = own * array(self, COVARIANCE + k - FIRST_SLOPED)[i];
            double slope_variance = array(self, SLOPE_VARIANCE + k - FIRST_SLOPED)[i];
            move += slope;
            variance = variance + 2 * covariance + slope_variance;
            work->slope[i] = SLOPE_KEPT * slope;
            work->covariance[i] = SLOPE_KEPT * (covariance + slope_variance);
            work->slope_variance[i] =
                SLOPE_KEPT * SLOPE_KEPT * slope_variance + slope_noise[k] * unit;
        }
        variance += level_noise[k] * unit;
        work->weights[k][i] = weight;
        work->level[i] = level + move;
        work->level_variance[i] = variance;

        double drift = move - gap,
               prior = terms == WITH_BRIEF_NOISE ? variance + brief_noise[k] * unit : variance;
        work->drift[i] += weight * drift;
        work->drift_squares[i] += weight * (prior + drift * drift);
    }
}

WEIR_INLINE double plus_brief(family terms, double variance, double brief)
{
    return terms == WITH_BRIEF_NOISE ? variance + brief : variance;
}

WEIR_INLINE void frame_cases(size_t count, size_t k, family terms, const double *values, step *work)
{
    WEIR_EACH_LANE(i, count) {
        double variance = work->level_variance[i], brief = brief_noise[k] * work->unit[i];
        double prior = plus_brief(terms, variance, brief), surprise = values[i] - work->level[i];
        /* A filter that will follow the observation anyway takes the observation's own noise. */
        double if_steady = work->if_steady[i], if_jumped = work->if_jumped[i];
        double gain = prior / (prior + if_steady), follows = (gain * gain) * (gain * gain);
        double sampling = if_steady + follows * (if_jumped - if_steady);
        double leap = weir_larger(surprise * surprise, LEAST_JUMP * (prior + sampling));
        work->surprise[i] = surprise;
        work->sampling[i] = sampling;
        work->jumped_variance[i] = variance + leap;
        work->stay_precision[i] = 1 / (prior + sampling);
        work->jump_precision[i] = 1 / (plus_brief(terms, variance + leap, brief) + if_jumped);
    }
}

WEIR_INLINE void weigh(size_t count, const double *surprise, const double *precision, double chance,
                       double *likelihood)
{
    WEIR_EACH_LANE(i, count)
        likelihood[i] =
            chance * (sqrt(precision[i]) * weir_bell(surprise[i] * surprise[i] * precision[i]));
}

/* One filter's Kalman update under one case. */
typedef struct {
    double level_gain;
    double kept;     /* the share of the level's variance that remains */
    double distrust; /* the share of the surprise that is put down to sampling */
    double level_variance, answer_variance;
} conclusion;

WEIR_INLINE conclusion conclude(family terms, double variance, double brief, double sampling,
                                double precision)
{
    double distrust = sampling * precision, kept = plus_brief(terms, distrust, brief * precision);
    return (conclusion){variance * precision, kept, distrust, kept * variance,
                        distrust * plus_brief(terms, variance, brief)};
}

WEIR_INLINE void store_if(double learns, double *place, double value)
{
    double old = *place;
    *place = learns > 0 ? value : old;
}

/* Merges the two cases, by their means and variances. The weight is left unnormalised. */
WEIR_INLINE void correct(weir_trackers self, size_t k, family terms, const double *values,
                         step *work)
{
    WEIR_EACH_LANE(i, self.count) {
        double likelihood = work->stay_likelihood[i] + work->jump_likelihood[i],
               scale = 1 / likelihood;
        double stayed = work->stay_likelihood[i] * scale, jumped = work->jump_likelihood[i] * scale;
        double brief = brief_noise[k] * work->unit[i], surprise = work->surprise[i],
               learns = work->learns[i];
        conclusion stay = conclude(terms, work->level_variance[i], brief, work->sampling[i],
                                   work->stay_precision[i]);
        conclusion jump = conclude(terms, work->jumped_variance[i], brief, work->if_jumped[i],
                                   work->jump_precision[i]);
        double dispute = (stayed * surprise) * (jumped * surprise);
        double level_gap = jump.level_gain - stay.level_gain,
               answer_gap = jump.distrust - stay.distrust;

        work->weights[k][i] *= likelihood;
        work->means[k][i] =
            values[i] - surprise * (stayed * stay.distrust + jumped * jump.distrust);
        work->variances[k][i] = stayed * stay.answer_variance + jumped * jump.answer_variance +
                                dispute * (answer_gap * answer_gap);
        store_if(learns, array(self, LEVEL + k) + i,
                 work->level[i] + surprise * (stayed * stay.level_gain + jumped * jump.level_gain));
        store_if(learns, array(self, LEVEL_VARIANCE + k) + i,
                 stayed * stay.level_variance + jumped * jump.level_variance +
                     dispute * (level_gap * level_gap));
        if (terms != WITH_SLOPE)
            continue;
        double covariance = work->covariance[i], stay_gain = covariance * work->stay_precision[i];
        double jump_gain = covariance * work->jump_precision[i], slope_gap = jump_gain - stay_gain;
        double slope_gain = stayed * stay_gain + jumped * jump_gain;
        store_if(learns, array(self, SLOPE + k - FIRST_SLOPED) + i,
                 work->slope[i] + surprise * slope_gain);
        store_if(learns, array(self, SLOPE_VARIANCE + k - FIRST_SLOPED) + i,
                 work->slope_variance[i] +
                     (dispute * (slope_gap * slope_gap) - covariance * slope_gain));
        store_if(learns, array(self, COVARIANCE + k - FIRST_SLOPED) + i,
                 covariance * (stayed * stay.kept + jumped * jump.kept) +
                     dispute * (level_gap * slope_gap));
    }
}

/* A filter's update is a long chain of divisions, each waiting for the last. So every step is taken
 * for all the series before the next, which lets the processor overlap them. */
WEIR_INLINE void run_filter(weir_trackers self, size_t k, family terms, const double *values,
                            step *work)
{
    predict(self, k, terms, work);
    frame_cases(self.count, k, terms, values, work);
    weigh(self.count, work->surprise, work->stay_precision, 1 - jump_chance[k],
          work->stay_likelihood);
    weigh(self.count, work->surprise, work->jump_precision, jump_chance[k], work->jump_likelihood);
    correct(self, k, terms, values, work);
}

WEIR_INLINE void merge_filters(weir_trackers self, const step *work, weir_beliefs *beliefs)
{
    _Alignas(64) lanes scale;
    WEIR_EACH_LANE(i, self.count) {
#define UNNORMALISED(k) work->weights[k][i]
        beliefs->likelihood[i] = SUM_OVER_FILTERS(UNNORMALISED);
        scale[i] = 1 / beliefs->likelihood[i];
        beliefs->forecast[i] = array(self, MEAN)[i] + work->drift[i];
        beliefs->forecast_variance[i] =
            weir_larger(work->drift_squares[i] - work->drift[i] * work->drift[i], 0);
    }
    for (size_t k = 0; k < FILTERS; k++)
        WEIR_EACH_LANE(i, self.count)
            store_if(work->learns[i], array(self, WEIGHT + k) + i, work->weights[k][i] * scale[i]);
    WEIR_EACH_LANE(i, self.count) {
        moments level = summarise_level(self, i);
        array(self, MEAN)[i] = level.mean;
        array(self, SPREAD)[i] = level.variance;
    }
    WEIR_EACH_LANE(i, self.count) {
        moments answer =
            mixture(array(self, WEIGHT) + i, self.count, (const double *)work->means + i,
                    (const double *)work->variances + i, WEIR_BLOCK);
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

WEIR_INLINE void update(weir_trackers self, const weir_observations *seen, weir_beliefs *beliefs,
                        step *work)
{
    FOR_NOISE(model_noise, self, seen, work);
    for (size_t k = 0; k < FILTERS; k++) {
        if (k >= FIRST_BRIEF)
            run_filter(self, k, WITH_BRIEF_NOISE, seen->value, work);
        else if (k >= FIRST_SLOPED && k < FIRST_SLOPED + SLOPED)
            run_filter(self, k, WITH_SLOPE, seen->value, work);
        else
            run_filter(self, k, PLAIN, seen->value, work);
    }
    merge_filters(self, work, beliefs);
    FOR_NOISE(learn_noise, self, seen, work, beliefs);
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
