/* The random numbers of every shedder but `bernoulli`: SplitMix64, a sequence for each trial. Every
 * seeded result depends on these exact bits. The rolls have a file to themselves so that a test can
 * link its own in their place, and go through every outcome. */
#ifndef WEIR_SHEDDERS_DICE_H
#define WEIR_SHEDDERS_DICE_H

#include "internal/shedder.h"
#include "sampling/draws.h"

typedef uint64_t weir_dice;

static inline uint64_t lane_key(const weir_shedder_setting *setting, size_t lane)
{
    const weir_shedder_options *options = setting->options;
    return draw_key(options->seed, options->stream, options->trial + lane);
}

/* No block of a Bernoulli shedder's draws has this branch. */
static inline weir_dice dice_for_lane(const weir_shedder_setting *setting, size_t lane)
{
    return weir_seed_branch(lane_key(setting, lane), UINT64_MAX);
}

/* Uniform, strictly between 0 and 1. */
void weir_dice_roll_many(weir_dice *dice, double *rolls, size_t count);

static inline double weir_dice_roll(weir_dice *dice)
{
    double roll;
    weir_dice_roll_many(dice, &roll, 1);
    return roll;
}

enum {
    EXPONENTIALS_AT_ONCE = 32
};

/* That many exponential variates of mean 1: minus the logarithms of as many rolls, to 1e-13. */
void weir_dice_roll_exponentials(weir_dice *dice, weir_kernel kernel, double *variates);

#endif
