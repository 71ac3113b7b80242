/* A follower is a tracker with all that is built around it. The idea is in follower.c. */
#ifndef WEIR_METHODS_ADAPTIVE_FOLLOWER_H
#define WEIR_METHODS_ADAPTIVE_FOLLOWER_H

#include "methods/adaptive/tracker.h"

#include <stdbool.h>
#include <stdint.h>

/* Fixed for a follower's life. */
typedef struct {
    weir_noise noise;
    int64_t period;      /* as in weir_adaptive_options */
    bool has_load_rival; /* for a share: its part may be steady while the whole is not */
    bool pairs_lone_values;
    bool audits;
    bool limits; /* restarts, and keeps its belief near the observation */
} weir_follower_kind;

/* Of state for each series, which starts as zeros. */
size_t weir_follower_doubles(const weir_follower_kind *kind);

/* The followers of up to WEIR_BLOCK series. */
typedef struct {
    const weir_follower_kind *kind;
    double *state;
    size_t count;
    weir_kernel kernel;
} weir_followers;

/* What a window shows of each series. */
typedef struct {
    weir_observations seen;
    /* For Poisson noise: the value if one tuple was sampled; and, for a load rival, the whole of
     * which the value is a share, or 0. */
    double step[WEIR_BLOCK], load[WEIR_BLOCK];
} weir_sightings;

/* Sets the beliefs' means, variances and unit variances. */
void weir_followers_update(weir_followers followers, const weir_sightings *sightings,
                           weir_beliefs *beliefs);

/* A floor on a variance, over the square of the value. It lets a tracker start on constant values,
 * and is well above their rounding errors. */
#define WEIR_LEAST_SPREAD 1e-24

#endif
