/* The filters of a tracker, and one step of each. Only tracker.c includes this, so that its loops
 * are compiled into each kernel. */
#ifndef WEIR_METHODS_ADAPTIVE_FILTERS_H
#define WEIR_METHODS_ADAPTIVE_FILTERS_H

#include "base/exponential.h"
#include "methods/adaptive/tracker.h"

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
    double weights[FILTERS * WEIR_BLOCK], means[FILTERS * WEIR_BLOCK],
        variances[FILTERS * WEIR_BLOCK];
    lanes drift, drift_squares; /* the weighted forecasts about the last mean, and their squares */
} step;

/* Which terms a filter has. It is a constant in each loop, which then leaves out the others. */
typedef enum {
    PLAIN,
    WITH_SLOPE,
    WITH_BRIEF_NOISE
} family;

/* What the lanes of a loop are: one filter in many series or, `across`, many filters in one. */
typedef struct {
    size_t first_filter, count;
    bool across;
} span;

WEIR_INLINE size_t filter_at(span over, size_t lane)
{
    return over.across ? over.first_filter + lane : over.first_filter;
}

WEIR_INLINE size_t series_at(span over, size_t lane)
{
    return over.across ? 0 : lane;
}

/* Where a step keeps the lane's filter. */
WEIR_INLINE size_t work_at(span over, size_t lane)
{
    return over.across ? over.first_filter + lane : lane;
}

/* Mixes the bank into each filter, and moves it on by one window. */
WEIR_INLINE void predict(weir_trackers self, span over, family terms, step *work)
{
    WEIR_EACH_LANE(lane, over.count) {
        size_t k = filter_at(over, lane), i = series_at(over, lane), j = work_at(over, lane);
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
            work->slope[j] = SLOPE_KEPT * slope;
            work->covariance[j] = SLOPE_KEPT * (covariance + slope_variance);
            work->slope_variance[j] =
                SLOPE_KEPT * SLOPE_KEPT * slope_variance + slope_noise[k] * unit;
        }
        variance += level_noise[k] * unit;
        work->weights[k * self.count + i] = weight;
        work->level[j] = level + move;
        work->level_variance[j] = variance;

        double drift = move - gap,
               prior = terms == WITH_BRIEF_NOISE ? variance + brief_noise[k] * unit : variance;
        work->drift[j] += weight * drift;
        work->drift_squares[j] += weight * (prior + drift * drift);
    }
}

WEIR_INLINE double plus_brief(family terms, double variance, double brief)
{
    return terms == WITH_BRIEF_NOISE ? variance + brief : variance;
}

WEIR_INLINE void frame_cases(span over, family terms, const double *values, step *work)
{
    WEIR_EACH_LANE(lane, over.count) {
        size_t k = filter_at(over, lane), i = series_at(over, lane), j = work_at(over, lane);
        double variance = work->level_variance[j], brief = brief_noise[k] * work->unit[i];
        double prior = plus_brief(terms, variance, brief), surprise = values[i] - work->level[j];
        /* A filter that will follow the observation anyway takes the observation's own noise. */
        double if_steady = work->if_steady[i], if_jumped = work->if_jumped[i];
        double gain = prior / (prior + if_steady), follows = (gain * gain) * (gain * gain);
        double sampling = if_steady + follows * (if_jumped - if_steady);
        double leap = weir_larger(surprise * surprise, LEAST_JUMP * (prior + sampling));
        work->surprise[j] = surprise;
        work->sampling[j] = sampling;
        work->jumped_variance[j] = variance + leap;
        work->stay_precision[j] = 1 / (prior + sampling);
        work->jump_precision[j] = 1 / (plus_brief(terms, variance + leap, brief) + if_jumped);
    }
}

WEIR_INLINE void weigh(span over, bool jumps, const double *surprise, const double *precision,
                       double *likelihood)
{
    WEIR_EACH_LANE(lane, over.count) {
        size_t j = work_at(over, lane);
        double chance =
            jumps ? jump_chance[filter_at(over, lane)] : 1 - jump_chance[filter_at(over, lane)];
        likelihood[j] =
            chance * (sqrt(precision[j]) * weir_bell(surprise[j] * surprise[j] * precision[j]));
    }
}

WEIR_INLINE void weigh_cases(span over, family terms, const double *values, step *work)
{
    frame_cases(over, terms, values, work);
    weigh(over, false, work->surprise, work->stay_precision, work->stay_likelihood);
    weigh(over, true, work->surprise, work->jump_precision, work->jump_likelihood);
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
WEIR_INLINE void correct(weir_trackers self, span over, family terms, const double *values,
                         step *work)
{
    WEIR_EACH_LANE(lane, over.count) {
        size_t k = filter_at(over, lane), i = series_at(over, lane), j = work_at(over, lane);
        double likelihood = work->stay_likelihood[j] + work->jump_likelihood[j],
               scale = 1 / likelihood;
        double stayed = work->stay_likelihood[j] * scale, jumped = work->jump_likelihood[j] * scale;
        double brief = brief_noise[k] * work->unit[i], surprise = work->surprise[j],
               learns = work->learns[i];
        conclusion stay = conclude(terms, work->level_variance[j], brief, work->sampling[j],
                                   work->stay_precision[j]);
        conclusion jump = conclude(terms, work->jumped_variance[j], brief, work->if_jumped[i],
                                   work->jump_precision[j]);
        double dispute = (stayed * surprise) * (jumped * surprise);
        double level_gap = jump.level_gain - stay.level_gain,
               answer_gap = jump.distrust - stay.distrust;

        work->weights[k * self.count + i] *= likelihood;
        work->means[k * self.count + i] =
            values[i] - surprise * (stayed * stay.distrust + jumped * jump.distrust);
        work->variances[k * self.count + i] = stayed * stay.answer_variance +
                                              jumped * jump.answer_variance +
                                              dispute * (answer_gap * answer_gap);
        store_if(learns, array(self, LEVEL + k) + i,
                 work->level[j] + surprise * (stayed * stay.level_gain + jumped * jump.level_gain));
        store_if(learns, array(self, LEVEL_VARIANCE + k) + i,
                 stayed * stay.level_variance + jumped * jump.level_variance +
                     dispute * (level_gap * level_gap));
        if (terms != WITH_SLOPE)
            continue;
        double covariance = work->covariance[j], stay_gain = covariance * work->stay_precision[j];
        double jump_gain = covariance * work->jump_precision[j], slope_gap = jump_gain - stay_gain;
        double slope_gain = stayed * stay_gain + jumped * jump_gain;
        store_if(learns, array(self, SLOPE + k - FIRST_SLOPED) + i,
                 work->slope[j] + surprise * slope_gain);
        store_if(learns, array(self, SLOPE_VARIANCE + k - FIRST_SLOPED) + i,
                 work->slope_variance[j] +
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
    span over = {k, self.count, false};
    predict(self, over, terms, work);
    weigh_cases(over, terms, values, work);
    correct(self, over, terms, values, work);
}

WEIR_INLINE void run_filters_in_turn(weir_trackers self, const double *values, step *work)
{
    WEIR_EACH_LANE(i, self.count)
        work->drift[i] = work->drift_squares[i] = 0;
    for (size_t k = 0; k < FILTERS; k++) {
        if (k >= FIRST_BRIEF)
            run_filter(self, k, WITH_BRIEF_NOISE, values, work);
        else if (k >= FIRST_SLOPED && k < FIRST_SLOPED + SLOPED)
            run_filter(self, k, WITH_SLOPE, values, work);
        else
            run_filter(self, k, PLAIN, values, work);
    }
}

/* For a single series. Adding a brief noise of 0 changes no bit. */
WEIR_INLINE void run_filters_at_once(weir_trackers self, const double *values, step *work)
{
    const span walks = {0, FIRST_SLOPED, true}, slopes = {FIRST_SLOPED, SLOPED, true};
    const span rest = {FIRST_SLOPED + SLOPED, FILTERS - FIRST_SLOPED - SLOPED, true};
    WEIR_EACH_LANE(k, FILTERS)
        work->drift[k] = work->drift_squares[k] = 0;
    predict(self, walks, PLAIN, work);
    predict(self, slopes, WITH_SLOPE, work);
    predict(self, rest, WITH_BRIEF_NOISE, work);
    weigh_cases((span){0, FILTERS, true}, WITH_BRIEF_NOISE, values, work);
    correct(self, walks, PLAIN, values, work);
    correct(self, slopes, WITH_SLOPE, values, work);
    correct(self, rest, WITH_BRIEF_NOISE, values, work);
    for (size_t k = 1; k < FILTERS; k++) {
        work->drift[0] += work->drift[k];
        work->drift_squares[0] += work->drift_squares[k];
    }
}

#endif
