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
#include "methods/tracker.h"

#include "base/exponential.h"

#include <math.h>

enum {
    FILTERS = 14,
    LANES = WEIR_TRACKER_LANES
};

#define MIXING 0.003       /* the weight that is shared out evenly at each step */
#define SLOPE_KEPT 0.95    /* from one window to the next */
#define NOISE_KEPT 0.9375  /* of the past's say in the unit variance */
#define LEAST_JUMP 64      /* in variances of the prediction */
#define EXPOSURE_MEMORY 64 /* windows */
#define RARE 1e-5

/* Variances per window, as multiples of that of a usual observation. */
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
    double widened = variance * (1 + 4 / seen->freedom);
    for (size_t k = 0; k < LANES; k++) {
        self->weight[k] = is_filter[k] / FILTERS;
        self->level[k] = seen->value;
        self->level_variance[k] = widened + brief_noise[k] * variance;
        self->slope_variance[k] = 10 * slope_noise[k] * variance;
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
    double freedom = seen->freedom, slack = 2 + 2 / sqrt(weir_larger(freedom, 1));
    noise_model model = {
        .dispersion = self->shape_sum > 0 ? self->noise_sum / self->shape_sum : 0,
        .least = seen->unit_variance / slack,
        .most = noise == WEIR_NOISE_CONSTANT ? seen->unit_variance * slack : INFINITY,
        .pull = freedom / (freedom + 4),
    };
    /* Uncapped, a doubtful level and the noise that it implies would feed each other. */
    double square = self->mean * self->mean;
    double doubt =
        noise == WEIR_NOISE_PROPORTIONAL ? weir_smaller(self->spread, square) : self->spread;
    double level = sqrt(square + doubt);
    /* Without this floor a count that has fallen to 0 would stay there. */
    double lowest = noise == WEIR_NOISE_POISSON ? 0.5 / seen->exposure : 1e-100;

    model.expected = weir_larger(model.dispersion * noise_shape(noise, level), lowest);
    model.steady = reconcile(&model, model.expected);
    model.unit = weir_larger(model.expected, model.steady) / self->usual_exposure;
    double new_shape = noise_shape(noise, (freedom * seen->value + level) / (freedom + 1));
    double pooled = freedom * seen->unit_variance + 0.5 * model.dispersion * new_shape;
    model.jumped = weir_larger(pooled / (freedom + 0.5), lowest);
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

/* One filter's update under one case: the level has jumped, or it has not. */
typedef struct {
    double likelihood;
    double level_gain, slope_gain;
    double kept;     /* the share of the level's variance that remains */
    double distrust; /* the share of the surprise that is put down to sampling */
} outcome;

WEIR_INLINE outcome weigh(double surprise, double level_variance, double covariance, double brief,
                          double sampling)
{
    double precision = 1 / (level_variance + brief + sampling);
    return (outcome){weir_bell(surprise * surprise * precision) * sqrt(precision),
                     level_variance * precision, covariance * precision,
                     (brief + sampling) * precision, sampling * precision};
}

/* Updates each filter, and gives its belief about this window's true value: the level plus the
 * brief noise. Weights are left unnormalised. */
WEIR_INLINE void correct(weir_tracker *self, const noise_model *model, const weir_observation *seen,
                         double *means, double *variances)
{
    double value = seen->value, unit = model->unit;
    double if_steady = model->steady / seen->exposure, if_jumped = model->jumped / seen->exposure;
    WEIR_EACH_LANE(k, LANES) {
        double variance = self->level_variance[k], covariance = self->covariance[k];
        double brief = brief_noise[k] * unit, prior = variance + brief;
        double surprise = value - self->level[k];

        /* A filter that will follow the observation anyway takes the observation's own noise. */
        double gain = prior / (prior + if_steady), follows = (gain * gain) * (gain * gain);
        double sampling = if_steady + follows * (if_jumped - if_steady);
        double leap = weir_larger(surprise * surprise, LEAST_JUMP * (prior + sampling));
        outcome stay = weigh(surprise, variance, covariance, brief, sampling);
        outcome jump = weigh(surprise, variance + leap, covariance, brief, if_jumped);

        double stayed = (1 - jump_chance[k]) * stay.likelihood;
        double jumped = jump_chance[k] * jump.likelihood;
        double likelihood = stayed + jumped, scale = 1 / likelihood;
        stayed *= scale;
        jumped *= scale;
        double dispute = stayed * jumped * surprise * surprise;
        double level_gap = jump.level_gain - stay.level_gain;
        double slope_gap = jump.slope_gain - stay.slope_gain;
        double answer_gap = jump.distrust - stay.distrust;
        double slope_gain = stayed * stay.slope_gain + jumped * jump.slope_gain;

        means[k] = value - surprise * (stayed * stay.distrust + jumped * jump.distrust);
        variances[k] = stayed * stay.distrust * prior + jumped * jump.distrust * (prior + leap) +
                       dispute * answer_gap * answer_gap;
        self->weight[k] *= likelihood * is_filter[k];
        self->level[k] += surprise * (stayed * stay.level_gain + jumped * jump.level_gain);
        self->slope[k] += surprise * slope_gain;
        self->slope_variance[k] += dispute * slope_gap * slope_gap - covariance * slope_gain;
        self->covariance[k] = covariance * (stayed * stay.kept + jumped * jump.kept) +
                              dispute * level_gap * slope_gap;
        self->level_variance[k] = stayed * stay.kept * variance +
                                  jumped * jump.kept * (variance + leap) +
                                  dispute * level_gap * level_gap;
    }
}

WEIR_INLINE void learn_noise(weir_tracker *self, weir_noise noise, const weir_observation *seen,
                             double level)
{
    if (noise != WEIR_NOISE_POISSON && seen->freedom > 0) {
        self->noise_sum = NOISE_KEPT * self->noise_sum + seen->exposure * seen->unit_variance;
        self->shape_sum = NOISE_KEPT * self->shape_sum + seen->exposure * noise_shape(noise, level);
    }
    self->windows += 1;
    self->usual_exposure +=
        (seen->exposure - self->usual_exposure) / weir_smaller(self->windows, EXPOSURE_MEMORY);
}

WEIR_INLINE void update(weir_tracker *self, weir_noise noise, const weir_observation *seen,
                        weir_belief *belief)
{
    if (self->windows == 0) {
        *belief = start(self, noise, seen);
        return;
    }
    noise_model model = model_noise(self, noise, seen);
    if (seen->exposure == 0) {
        *belief = foresee(self, &model);
        return;
    }
    double means[LANES], variances[LANES];
    predict(self, model.unit);
    correct(self, &model, seen, means, variances);
    double scale = 1 / sum_lanes(self->weight);
    WEIR_EACH_LANE(k, LANES)
        self->weight[k] *= scale;
    summarise_level(self);

    *belief = mixture(self->weight, means, variances);
    belief->unit_variance = reconcile(&model, model.dispersion * noise_shape(noise, belief->mean));
    learn_noise(self, noise, seen, belief->mean);
}
WEIR_KERNEL_CLONES(update,
                   (weir_tracker * self, weir_noise noise, const weir_observation *seen,
                    weir_belief *belief),
                   (self, noise, seen, belief))

weir_belief weir_tracker_update(weir_tracker *tracker, weir_kernel kernel, weir_noise noise,
                                weir_observation seen)
{
    weir_belief belief;
    update_on[kernel](tracker, noise, &seen, &belief);
    return belief;
}
