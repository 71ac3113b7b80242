/* Follows the true value behind a series of noisy observations. The idea is in tracker.c. */
#ifndef WEIR_METHODS_TRACKER_H
#define WEIR_METHODS_TRACKER_H

#include "internal/kernel.h"

#include <stddef.h>

/* The filters, padded to whole vectors. */
#define WEIR_TRACKER_LANES 16

/* How the variance of one unit of exposure grows with the level. Fixed for a tracker's life. */
typedef enum {
    WEIR_NOISE_CONSTANT,
    WEIR_NOISE_POISSON,     /* as the level: a count */
    WEIR_NOISE_PROPORTIONAL /* as its square: a mean of values that are never negative */
} weir_noise;

/* It starts as zeros. */
typedef struct {
    double weight[WEIR_TRACKER_LANES];
    double level[WEIR_TRACKER_LANES], slope[WEIR_TRACKER_LANES];
    double level_variance[WEIR_TRACKER_LANES], slope_variance[WEIR_TRACKER_LANES];
    double covariance[WEIR_TRACKER_LANES];

    double mean, spread; /* the mean and variance of the level, over all the filters */
    /* Fading sums whose ratio is the unit variance at level 1. */
    double noise_sum, shape_sum;
    double usual_exposure;
    double windows; /* 0 until one has shown a variance */
} weir_tracker;

typedef struct {
    double value;
    double exposure;      /* the value's variance is unit_variance / exposure; 0 for no value */
    double unit_variance; /* from this window alone */
    double freedom;       /* the degrees behind it; with none it must be 0 */
} weir_observation;

typedef struct {
    double mean, variance; /* of the true value; the variance is infinite until it has started */
    double unit_variance;  /* from this window and the past */
} weir_belief;

#define WEIR_TRACKER_BATCH 8

/* Gives one observation to each of up to WEIR_TRACKER_BATCH independent trackers. */
void weir_trackers_update(weir_tracker *trackers, size_t count, weir_kernel kernel,
                          weir_noise noise, const weir_observation *seen, weir_belief *beliefs);

#endif
