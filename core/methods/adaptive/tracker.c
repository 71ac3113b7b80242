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
 * There is no guarantee. Constant time and space; a vector lane is a filter. */
#include "methods/adaptive/tracker.h"

#include "base/exponential.h"

#include <math.h>

enum {
    FILTERS = 14,
    LANES = WEIR_TRACKER_LANES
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
#define PAST_FREEDOM                                                                               \
    4 /* degrees of freedom that the past's variance counts for against a window's */
#define JUMPED_FREEDOM 0.5 /* the same, if the level has jumped and the past says little */

/* A column is a filter, and the noises are variances per window, as multiples of that of a usual
 * observation. Each family is a ladder with steps of about 10, so that some filter is within a
 * factor of 3 or so of any stream's pace:
 *   0      a level that never moves          1 to 5    random walks
 *   6 to 8 fading slopes                     9         a level that jumps at every other window
 *   10 to 13 noise that lasts one window, over a slow walk; the last also jumps at times */
/* clang-format off */
static const double level_noise[LANES] = {0, .003, .03, .3, 3, 30,  0,    0,  0,  0,  .001, .003, .03, 1};
static const double slope_noise[LANES] = {0, 0,    0,   0,  0, 0,   .006, .1, 3};
static const double brief_noise[LANES] = {0, 0,    0,   0,  0, 0,   0,    0,  0,  0,  .3,   2,    10,  60};
static const double jump_chance[LANES] = {RARE, RARE, RARE, RARE, RARE, RARE, RARE, RARE, RARE, .5,
                                          RARE, RARE, RARE, .025, RARE, RARE};
static const double is_filter[LANES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
/* clang-format on */

/* In one order for every kernel. */
WEIR_INLINE double sum_lanes(const double *lanes)
{
    double quarter[4];
    WEIR_EACH_LANE(k, 4)
        quarter[k] = (lanes[k] + lanes[k + 8]) + (lanes[k + 4] + lanes[k + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

WEIR_INLINE weir_belief mixture(const double *weight, const double *mean, const double *variance)
{
    double terms[LANES];
    WEIR_EACH_LANE(k, LANES)
        terms[k] = weight[k] * mean[k];
    double centre = sum_lanes(terms);
    WEIR_EACH_LANE(k, LANES)
        terms[k] = weight[k] * (variance[k] + (mean[k] - centre) * (mean[k] - centre));
    return (weir_belief){.mean = centre, .variance = sum_lanes(terms)};
}

WEIR_INLINE void summarise_level(weir_tracker *self)
{
    weir_belief level = mixture(self->weight, self->level, self->level_variance);
    self->mean = level.mean;
    self->spread = level.variance;
}

WEIR_INLINE double noise_shape(weir_noise noise, double level)
{
    if (noise == WEIR_NOISE_CONSTANT)
        return 1;
    return noise == WEIR_NOISE_POISSON ? fabs(level) : level * level;
}

static weir_belief start(weir_tracker *self, weir_noise noise, const weir_observation *seen)
{
    if (!(seen->freedom > 0 && seen->unit_variance > 0))
        return (weir_belief){seen->value, INFINITY, 0};
    double variance = seen->unit_variance / seen->exposure;
    /* A variance from few degrees of freedom may be far too small: 5 times wider at one. */
    double widened = variance * (1 + 4 / seen->freedom);
    for (size_t k = 0; k < LANES; k++) {
        self->weight[k] = is_filter[k] / FILTERS;
        self->level[k] = seen->value;
        self->level_variance[k] = widened + brief_noise[k] * variance;
        self->slope_variance[k] = FIRST_SLOPE * slope_noise[k] * variance;
    }
    summarise_level(self);
    self->noise_sum = seen->exposure * seen->unit_variance;
    self->shape_sum = seen->exposure * noise_shape(noise, seen->value);
    self->usual_exposure = seen->exposure;
    self->windows = 1;
    return (weir_belief){seen->value, widened, seen->unit_variance};
}

/* What is known of the noise before the filters run. Variances are per unit of exposure. */
typedef struct {
    double dispersion;  /* the variance at level 1 */
    double least, most; /* this window's own variance rules out the rest */
    double pull;        /* how far a variance above `most` is brought down to it */
    double expected;    /* from the past alone */
    double steady;      /* if the level has not jumped */
    double jumped;      /* if it has */
    double unit;        /* the variance of a usual observation */
} noise_model;

WEIR_INLINE double reconcile(const noise_model *model, double variance)
{
    variance = weir_larger(variance, model->least);
    return variance > model->most ? model->most + (1 - model->pull) * (variance - model->most)
                                  : variance;
}

WEIR_INLINE noise_model model_noise(const weir_tracker *self, weir_noise noise,
                                    const weir_observation *seen)
{
    /* The factor by which the past's variance may differ from this window's before it is overruled:
     * 2, plus a margin that falls as a sample variance's relative error does, sqrt(2 / freedom). */
    double freedom = seen->freedom, slack = 2 + 2 / sqrt(weir_larger(freedom, 1));
    noise_model model = {
        .dispersion = self->shape_sum > 0 ? self->noise_sum / self->shape_sum : 0,
        .least = seen->unit_variance / slack,
        .most = noise == WEIR_NOISE_CONSTANT ? seen->unit_variance * slack : INFINITY,
        .pull = freedom / (freedom + PAST_FREEDOM),
    };
    /* Uncapped, a doubtful level and the noise that it implies would feed each other. */
    double square = self->mean * self->mean;
    double doubt =
        noise == WEIR_NOISE_PROPORTIONAL ? weir_smaller(self->spread, square) : self->spread;
    double level = sqrt(square + doubt);
    /* Without this floor a count that has fallen to 0 would stay there. Half a sampled tuple is
     * what Jeffreys's prior expects after seeing none. */
    double lowest = noise == WEIR_NOISE_POISSON ? 0.5 / seen->exposure : 1e-100;

    model.expected = weir_larger(model.dispersion * noise_shape(noise, level), lowest);
    model.steady = reconcile(&model, model.expected);
    model.unit = weir_larger(model.expected, model.steady) / self->usual_exposure;
    double new_shape = noise_shape(noise, (freedom * seen->value + level) / (freedom + 1));
    double pooled = freedom * seen->unit_variance + JUMPED_FREEDOM * model.dispersion * new_shape;
    model.jumped = weir_larger(pooled / (freedom + JUMPED_FREEDOM), lowest);
    return model;
}

/* With nothing seen, nothing is learned. */
static weir_belief foresee(const weir_tracker *self, const noise_model *model)
{
    double movement = 0;
    for (size_t k = 0; k < FILTERS; k++)
        movement += self->weight[k] * (level_noise[k] + brief_noise[k]);
    return (weir_belief){self->mean, self->spread + model->unit * movement, model->expected};
}

/* Mixes the bank into each filter, and moves each on by one window. */
WEIR_INLINE void predict(weir_tracker *self, double unit)
{
    double mean = self->mean, spread = self->spread;
    WEIR_EACH_LANE(k, LANES) {
        double weight = (1 - MIXING) * self->weight[k] + MIXING / FILTERS;
        double shared = MIXING / FILTERS / weight, own = 1 - shared, gap = mean - self->level[k];
        double variance = own * self->level_variance[k] + shared * (spread + own * gap * gap);
        double slope = own * self->slope[k], covariance = own * self->covariance[k];
        double slope_variance = self->slope_variance[k];

        self->weight[k] = weight;
        self->level[k] += shared * gap + slope;
        self->slope[k] = SLOPE_KEPT * slope;
        self->level_variance[k] =
            variance + 2 * covariance + slope_variance + level_noise[k] * unit;
        self->covariance[k] = SLOPE_KEPT * (covariance + slope_variance);
        self->slope_variance[k] = SLOPE_KEPT * SLOPE_KEPT * slope_variance + slope_noise[k] * unit;
    }
}

/* Each filter under one case: the level has jumped, or it has not. */
typedef struct {
    _Alignas(64) double level_variance[LANES];
    double sampling[LANES];  /* the observation's variance */
    double precision[LANES]; /* 1 over the variance of the surprise */
    double likelihood[LANES];
} hypothesis;

/* The working values of one update. */
typedef struct {
    hypothesis stay, jump;
    double brief[LANES], surprise[LANES];
    /* Each filter's belief about this window's true value: the level plus the brief noise. */
    double means[LANES], variances[LANES];
    noise_model noise;
} step;

WEIR_INLINE void suppose(hypothesis *self, size_t k, double level_variance, double brief,
                         double sampling)
{
    self->level_variance[k] = level_variance;
    self->sampling[k] = sampling;
    self->precision[k] = 1 / (level_variance + brief + sampling);
}

WEIR_INLINE void frame_cases(const weir_tracker *self, const weir_observation *seen, step *work)
{
    double value = seen->value, unit = work->noise.unit;
    double if_steady = work->noise.steady / seen->exposure;
    double if_jumped = work->noise.jumped / seen->exposure;
    WEIR_EACH_LANE(k, LANES) {
        double variance = self->level_variance[k], brief = brief_noise[k] * unit;
        double prior = variance + brief, surprise = value - self->level[k];
        /* A filter that will follow the observation anyway takes the observation's own noise. */
        double gain = prior / (prior + if_steady), follows = (gain * gain) * (gain * gain);
        double sampling = if_steady + follows * (if_jumped - if_steady);
        double leap = weir_larger(surprise * surprise, LEAST_JUMP * (prior + sampling));
        suppose(&work->stay, k, variance, brief, sampling);
        suppose(&work->jump, k, variance + leap, brief, if_jumped);
        work->brief[k] = brief;
        work->surprise[k] = surprise;
    }
}

WEIR_INLINE void weigh(hypothesis *self, const double *surprise)
{
    WEIR_EACH_LANE(k, LANES)
        self->likelihood[k] =
            sqrt(self->precision[k]) * weir_bell(surprise[k] * surprise[k] * self->precision[k]);
}

/* One filter's Kalman update under one case. */
typedef struct {
    double level_gain, slope_gain;
    double kept;     /* the share of the level's variance that remains */
    double distrust; /* the share of the surprise that is put down to sampling */
    double level_variance, answer_variance;
} conclusion;

WEIR_INLINE conclusion conclude(const hypothesis *self, size_t k, double covariance, double brief)
{
    double precision = self->precision[k], variance = self->level_variance[k];
    double distrust = self->sampling[k] * precision, kept = distrust + brief * precision;
    return (conclusion){variance * precision, covariance * precision,       kept, distrust,
                        kept * variance,      distrust * (variance + brief)};
}

/* Merges each filter's two cases, by their means and variances. Weights are left unnormalised. */
WEIR_INLINE void correct(weir_tracker *self, double value, step *work)
{
    WEIR_EACH_LANE(k, LANES) {
        double stayed = (1 - jump_chance[k]) * work->stay.likelihood[k];
        double jumped = jump_chance[k] * work->jump.likelihood[k];
        double likelihood = stayed + jumped, scale = 1 / likelihood;
        stayed *= scale;
        jumped *= scale;

        double covariance = self->covariance[k], surprise = work->surprise[k];
        conclusion stay = conclude(&work->stay, k, covariance, work->brief[k]);
        conclusion jump = conclude(&work->jump, k, covariance, work->brief[k]);
        double dispute = (stayed * surprise) * (jumped * surprise);
        double level_gap = jump.level_gain - stay.level_gain;
        double slope_gap = jump.slope_gain - stay.slope_gain;
        double answer_gap = jump.distrust - stay.distrust;
        double slope_gain = stayed * stay.slope_gain + jumped * jump.slope_gain;

        work->means[k] = value - surprise * (stayed * stay.distrust + jumped * jump.distrust);
        work->variances[k] = stayed * stay.answer_variance + jumped * jump.answer_variance +
                             dispute * (answer_gap * answer_gap);
        self->weight[k] *= likelihood * is_filter[k];
        self->level[k] += surprise * (stayed * stay.level_gain + jumped * jump.level_gain);
        self->slope[k] += surprise * slope_gain;
        self->slope_variance[k] += dispute * (slope_gap * slope_gap) - covariance * slope_gain;
        self->covariance[k] = covariance * (stayed * stay.kept + jumped * jump.kept) +
                              dispute * (level_gap * slope_gap);
        self->level_variance[k] = stayed * stay.level_variance + jumped * jump.level_variance +
                                  dispute * (level_gap * level_gap);
    }
}

WEIR_INLINE void learn_noise(weir_tracker *self, weir_noise noise, const weir_observation *seen,
                             double shape)
{
    if (noise != WEIR_NOISE_POISSON && seen->freedom > 0) {
        self->noise_sum = NOISE_KEPT * self->noise_sum + seen->exposure * seen->unit_variance;
        self->shape_sum = NOISE_KEPT * self->shape_sum + seen->exposure * shape;
    }
    self->windows += 1;
    self->usual_exposure +=
        (seen->exposure - self->usual_exposure) / weir_smaller(self->windows, EXPOSURE_MEMORY);
}

WEIR_INLINE void normalise(weir_tracker *self)
{
    double scale = 1 / sum_lanes(self->weight);
    WEIR_EACH_LANE(k, LANES)
        self->weight[k] *= scale;
}

/* One update is a long chain of divisions, each waiting for the last. So every step is taken for
 * all the trackers before the next, which lets the processor overlap them. */
WEIR_INLINE void update(weir_tracker *trackers, size_t count, weir_noise noise,
                        const weir_observation *seen, weir_belief *beliefs)
{
    step work[WEIR_TRACKER_BATCH];
    size_t learners[WEIR_TRACKER_BATCH], *end = learners;
    for (size_t i = 0; i < count; i++) {
        if (trackers[i].windows == 0) {
            beliefs[i] = start(&trackers[i], noise, &seen[i]);
            continue;
        }
        work[i].noise = model_noise(&trackers[i], noise, &seen[i]);
        if (seen[i].exposure == 0)
            beliefs[i] = foresee(&trackers[i], &work[i].noise);
        else
            *end++ = i;
    }
    for (const size_t *i = learners; i < end; i++)
        predict(&trackers[*i], work[*i].noise.unit);
    for (const size_t *i = learners; i < end; i++)
        frame_cases(&trackers[*i], &seen[*i], &work[*i]);
    for (const size_t *i = learners; i < end; i++) {
        weigh(&work[*i].stay, work[*i].surprise);
        weigh(&work[*i].jump, work[*i].surprise);
    }
    for (const size_t *i = learners; i < end; i++)
        correct(&trackers[*i], seen[*i].value, &work[*i]);
    for (const size_t *i = learners; i < end; i++)
        normalise(&trackers[*i]);
    for (const size_t *i = learners; i < end; i++) {
        summarise_level(&trackers[*i]);
        beliefs[*i] = mixture(trackers[*i].weight, work[*i].means, work[*i].variances);
    }
    for (const size_t *i = learners; i < end; i++) {
        double shape = noise_shape(noise, beliefs[*i].mean);
        beliefs[*i].unit_variance = reconcile(&work[*i].noise, work[*i].noise.dispersion * shape);
        learn_noise(&trackers[*i], noise, &seen[*i], shape);
    }
}
WEIR_KERNEL_CLONES(update,
                   (weir_tracker * trackers, size_t count, weir_noise noise,
                    const weir_observation *seen, weir_belief *beliefs),
                   (trackers, count, noise, seen, beliefs))

void weir_trackers_update(weir_tracker *trackers, size_t count, weir_kernel kernel,
                          weir_noise noise, const weir_observation *seen, weir_belief *beliefs)
{
    update_on[kernel](trackers, count, noise, seen, beliefs);
}
