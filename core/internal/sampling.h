/* Sampling many trials at once, with the bits that a shedder and a window give for each. */
#ifndef WEIR_INTERNAL_SAMPLING_H
#define WEIR_INTERNAL_SAMPLING_H

#include "internal/ring.h"

#include <math.h>

/* A tuple is kept when its draw is at most this. */
static inline uint32_t weir_draw_limit(double rate)
{
    return (uint32_t)(ceil(rate * 0x1p32) - 1);
}

enum {
    WEIR_TRIAL_GROUP = 8
};

/* The draws of WEIR_TRIAL_GROUP consecutive trials, from tuple 0 on. */
typedef struct {
    uint32_t state[4][WEIR_TRIAL_GROUP];
    uint64_t keys[WEIR_TRIAL_GROUP];
    uint64_t next; /* tuple */
    weir_kernel kernel;
} weir_trials;

void weir_trials_init(weir_trials *trials, uint64_t seed, uint64_t stream, uint64_t first_trial,
                      weir_kernel kernel);

/* Writes the draws for the next `count` tuples: WEIR_TRIAL_GROUP in a row for each. */
void weir_trials_draw(weir_trials *trials, size_t count, uint32_t *draws);

/* From such rows to a row of `count` for each trial, with the tuples in `order`. */
void weir_draws_arrange(weir_kernel kernel, const uint32_t *draws, const size_t *order,
                        size_t count, uint32_t *by_trial);

/* Values with their draws. */
typedef struct {
    double *values;
    uint32_t *draws;
    size_t count;
} weir_drawn;

/* Copies those whose draws are at most `limit` to `kept`, which has room for all and may have the
 * same arrays. */
void weir_thin(weir_kernel kernel, const weir_drawn *wider, uint32_t limit, weir_drawn *kept);

/* What a group of trials has kept at one rate. */
typedef struct {
    double sampled[WEIR_TRIAL_GROUP], values[WEIR_TRIAL_GROUP], squares[WEIR_TRIAL_GROUP];
} weir_trial_sums;

/* Samples the next `count` tuples under each of the limits, and adds to that limit's sums. */
void weir_trials_add(weir_trials *trials, const double *values, size_t count,
                     const uint32_t *limits, size_t limit_count, weir_trial_sums *sums);

/* The same at one rate, for all the lanes of a `skips` shedder: the sums of its groups of lanes lie
 * `stride` apart. Unless `shifted` is NULL, its squares are added to `shifted_sums` likewise. */
void weir_skips_add(weir_shedder *shedder, double rate, const double *values, const double *shifted,
                    size_t count, weir_trial_sums *sums, weir_trial_sums *shifted_sums,
                    size_t stride);

#endif
