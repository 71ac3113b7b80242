/* Follows the true values behind series of noisy observations. The idea is in tracker.c. */
#ifndef WEIR_METHODS_ADAPTIVE_TRACKER_H
#define WEIR_METHODS_ADAPTIVE_TRACKER_H

#include "internal/kernel.h"

#include <stddef.h>

enum {
    WEIR_BLOCK = 32,          /* the most series that are updated together */
    WEIR_TRACKER_DOUBLES = 57 /* of state for each series, which starts as zeros */
};

/* How the variance of one unit of exposure grows with the level. Fixed for a tracker's life. */
typedef enum {
    WEIR_NOISE_CONSTANT,
    WEIR_NOISE_POISSON,     /* as the level: a count */
    WEIR_NOISE_PROPORTIONAL /* as its square: a mean of values that are never negative */
} weir_noise;

/* The trackers of a block of series. Their state has an array of `count` for each quantity. */
typedef struct {
    double *state;
    size_t count;
    weir_noise noise;
    weir_kernel kernel;
} weir_trackers;

typedef struct {
    _Alignas(64) double value[WEIR_BLOCK];
    double
        exposure[WEIR_BLOCK]; /* the value's variance is unit_variance / exposure; 0 for no value */
    double unit_variance[WEIR_BLOCK]; /* from this window alone */
    double freedom[WEIR_BLOCK];       /* the degrees behind it; with none it must be 0 */
} weir_observations;

typedef struct {
    /* Of the true value; the variance is infinite until the tracker has started. */
    _Alignas(64) double mean[WEIR_BLOCK];
    double variance[WEIR_BLOCK];
    double unit_variance[WEIR_BLOCK]; /* from this window and the past */
    /* How likely the observation was, up to a constant; 0 if there was none, or no forecast. */
    double likelihood[WEIR_BLOCK];
    double forecast[WEIR_BLOCK], forecast_variance[WEIR_BLOCK]; /* the belief before it */
} weir_beliefs;

void weir_trackers_update(weir_trackers trackers, const weir_observations *seen,
                          weir_beliefs *beliefs);

/* Makes one of them forget its past, and begin again with this observation. */
void weir_tracker_restart(weir_trackers trackers, size_t series, const weir_observations *seen,
                          weir_beliefs *beliefs);

#endif
