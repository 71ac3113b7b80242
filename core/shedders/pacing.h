/* Keeping one tuple for each unit of accumulated chance. */
#ifndef WEIR_SHEDDERS_PACING_H
#define WEIR_SHEDDERS_PACING_H

#include "shedders/dice.h"

/* Chances are added up as whole numbers of *ticks*, so that no rounding builds up. */
#define TICKS_IN_ONE (UINT64_C(1) << 52)

enum {
    PACED_AT_ONCE = 1024 /* tuples, whose ticks together stay within 63 bits */
};

/* Rounded up, so that no chance becomes 0. */
static inline uint64_t ticks_of(double chance)
{
    double exact = chance * (double)TICKS_IN_ONE;
    int64_t ticks = (int64_t)exact;
    return (uint64_t)(ticks + ((double)ticks < exact));
}

/* A *block* is a run of tuples whose chances add up to 1. The tuple at its end is shared with the
 * next block. */
typedef struct {
    weir_dice dice;
    uint64_t mark; /* the tick of the open block whose tuple is to be kept */
    bool taken;    /* the open block has its tuple */
} block_lane;

typedef struct {
    uint64_t filled; /* ticks of the open block */
    block_lane *lanes;
} weir_pacer;

WEIR_MUST_USE bool weir_pacer_init(weir_pacer *pacer, const weir_shedder_setting *setting);
void weir_pacer_free(weir_pacer *pacer, const weir_shedder_setting *setting);

/* Decides on up to PACED_AT_ONCE tuples with these chances, numbered from `first`, and adds the
 * numbers of the kept ones to each lane's picks. False if memory runs out. */
WEIR_MUST_USE bool weir_pacer_pick(weir_pacer *pacer, const weir_shedder_setting *setting,
                                   const uint64_t *ticks, size_t count, uint64_t first,
                                   weir_picks *picks);

/* The same for tuples of one chance, in a time that follows the kept ones alone. */
WEIR_MUST_USE bool weir_pacer_pick_evenly(weir_pacer *pacer, const weir_shedder_setting *setting,
                                          uint64_t ticks, size_t count, uint64_t first,
                                          weir_picks *picks);

/* A window that ends a share a into a block keeps that block's tuple with chance a. The variance
 * a (1 - a) is 1/6 on average, and a window has two ends. */
#define BLOCKS_COUNT_VARIANCE (1. / 3)

#endif
