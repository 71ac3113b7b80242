/* The uniform draws behind every sample: xoshiro128++ (Blackman and Vigna, 2021), seeded anew from
 * a hash for each block of tuples, so that any tuple's draw can be reached quickly. Every seeded
 * result depends on these exact bits. */
#ifndef WEIR_SAMPLING_DRAWS_H
#define WEIR_SAMPLING_DRAWS_H

#include "internal/hash.h"
#include "internal/lanes.h"
#include "internal/sampling.h"

enum {
    DRAW_BLOCK = 4096,
    /* At a rate this low most tuples are kept by no lane at all, so the kernels first list the
     * rest. */
    LOW_LIMIT = UINT32_MAX / 16
};

static inline uint64_t draw_key(uint64_t seed, uint64_t stream, uint64_t trial)
{
    const uint64_t role = 0x73686564; /* "shed": apart from the generators' use of the seed */
    return weir_seed_branch(weir_seed_branch(weir_seed_branch(seed, role), stream), trial);
}

/* The four words of a state lie `stride` apart. They are never all 0, as the mix is a bijection. */
static inline void draw_seed(uint32_t *state, size_t stride, uint64_t key, uint64_t tuple)
{
    uint64_t seed = weir_seed_branch(key, tuple / DRAW_BLOCK);
    for (size_t word = 0; word < 4; word += 2) {
        uint64_t bits = weir_random_next(&seed);
        state[word * stride] = (uint32_t)bits;
        state[(word + 1) * stride] = (uint32_t)(bits >> 32);
    }
}

WEIR_INLINE uint32_t rotate_left(uint32_t bits, int places)
{
    return bits << places | bits >> (32 - places);
}

WEIR_INLINE uint32_t draw_next(uint32_t *state, size_t stride)
{
    uint32_t first = state[0], second = state[stride];
    uint32_t third = state[2 * stride] ^ first, fourth = state[3 * stride] ^ second;
    uint32_t draw = rotate_left(first + state[3 * stride], 7) + first;
    state[0] = first ^ fourth;
    state[stride] = second ^ third;
    state[2 * stride] = third ^ second << 9;
    state[3 * stride] = rotate_left(fourth, 11);
    return draw;
}

/* How many of `count` tuples from `tuple` on lie in its block. */
static inline size_t draw_span(uint64_t tuple, size_t count)
{
    size_t left = DRAW_BLOCK - tuple % DRAW_BLOCK;
    return count < left ? count : left;
}

/* 0 if none is low. */
static inline uint32_t highest_low_limit(const uint32_t *limits, size_t count)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++)
        if (limits[i] <= LOW_LIMIT && limits[i] > highest)
            highest = limits[i];
    return highest;
}

/* The kernels of weir_trials_add, for tuples in one block. */
typedef void trials_kernel(weir_trials *trials, const double *values, size_t count,
                           const uint32_t *limits, size_t limit_count, weir_trial_sums *sums);
trials_kernel weir_trials_add_avx2, weir_trials_add_avx512;

#endif
