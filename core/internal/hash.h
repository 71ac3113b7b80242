/* Mixing, seeds and a small generator, all on the SplitMix64 finaliser (Steele, Lea and Flood,
 * 2014). Saved sketches and every seeded result depend on these exact bits. */
#ifndef WEIR_INTERNAL_HASH_H
#define WEIR_INTERNAL_HASH_H

#include <stdint.h>

#define WEIR_GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)
#define WEIR_MIX_FIRST UINT64_C(0xbf58476d1ce4e5b9)
#define WEIR_MIX_SECOND UINT64_C(0x94d049bb133111eb)

/* A bijection. */
static inline uint64_t weir_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * WEIR_MIX_FIRST;
    x = (x ^ (x >> 27)) * WEIR_MIX_SECOND;
    return x ^ (x >> 31);
}

/* An independent seed for each `branch` (a role, a trial, a block). Nest calls for several. */
static inline uint64_t weir_seed_branch(uint64_t seed, uint64_t branch)
{
    return weir_mix(weir_mix(seed + WEIR_GOLDEN_GAMMA) + (branch + 1) * WEIR_GOLDEN_GAMMA);
}

static inline uint64_t weir_random_next(uint64_t *state)
{
    return weir_mix(*state += WEIR_GOLDEN_GAMMA);
}

/* Strictly between 0 and 1. */
static inline double weir_random_unit(uint64_t *state)
{
    return ((double)(weir_random_next(state) >> 12) + 0.5) * 0x1p-52;
}

#endif
