/* A linear sketch of F2 in which a key takes 16 adjacent counters, a block, with a random sign for
 * each. The estimate is the sum of the squared counters, over 16.
 *
 * With W counters it is unbiased and has a variance of at most 2 F2^2 / W, as with one counter a
 * key (Alon, Matias and Szegedy, 1996). But two heavy keys that meet add a sum of 16 random signs
 * to it, not one whole sign, so its tail is nearly normal and W = 1 / (delta epsilon^2) is measured
 * to do. An update is one vector addition.
 *
 * It is a weir_moment_family whose sketches are always dense. The estimate is kept up to date only
 * in those that are roomy. */
#ifndef WEIR_SKETCHES_BLOCKS_H
#define WEIR_SKETCHES_BLOCKS_H

#include "internal/lanes.h"
#include "sketches/moment.h"

enum {
    WEIR_BLOCK_COUNTERS = 16 /* a located cell is its block's number, then as many signs */
};

/* Infinite if that is too many. */
double weir_blocks_counters(const weir_correlated_options *options);
weir_moment_family weir_blocks_family_for(const weir_correlated_setup *setup);

double weir_blocks_estimate(const weir_moment_family *family, const weir_sketch *sketch);

/* Of roomy sketches; `difference` may be `part`, and gets no estimate. */
void weir_blocks_subtract(const weir_moment_family *family, weir_sketch *difference,
                          const weir_sketch *whole, const weir_sketch *part);

/* As weir_moment_accumulate_tuples. */
bool weir_blocks_accumulate_tuples(const weir_moment_family *family, weir_sketch *roomy,
                                   const weir_located_tuple *tuples, size_t count, double limit);

/* Sets `room` to a total weight, above `weight`, that can be added with no counter
 * overflowing. It widens them if need be. False without memory. */
bool weir_blocks_make_room(const weir_moment_family *family, weir_sketch *sketch, double weight,
                           double *room);

WEIR_INLINE void weir_blocks_add_to_reals(double *counters, uint64_t cell, double weight)
{
#define SIGNS(bits)                                                                                \
    {                                                                                              \
        1 - 2 * ((bits) % 2), 1 - 2 * ((bits) / 2 % 2), 1 - 2 * ((bits) / 4 % 2),                  \
            1 - 2 * ((bits) / 8 % 2)                                                               \
    }
    _Alignas(32) static const double signs[16][4] = {
        SIGNS(0), SIGNS(1), SIGNS(2),  SIGNS(3),  SIGNS(4),  SIGNS(5),  SIGNS(6),  SIGNS(7),
        SIGNS(8), SIGNS(9), SIGNS(10), SIGNS(11), SIGNS(12), SIGNS(13), SIGNS(14), SIGNS(15)};
#undef SIGNS
    double *block = counters + (cell >> WEIR_BLOCK_COUNTERS) * WEIR_BLOCK_COUNTERS;
#pragma GCC unroll 4
    for (size_t at = 0; at < WEIR_BLOCK_COUNTERS; at += 4) {
        const double *four = signs[cell >> at & 15];
        WEIR_EACH_LANE(i, 4)
            block[at + i] += four[i] * weight;
    }
}

/* There must be room for the weight. A negative one takes back what was added: integers wrap
 * around, so the order of that does not matter. */
WEIR_INLINE void weir_blocks_add(weir_sketch *sketch, uint64_t cell, int32_t weight)
{
    typedef uint8_t bytes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint16_t shorts __attribute__((vector_size(32), aligned(1), may_alias));
    typedef int16_t signed_shorts __attribute__((vector_size(32)));
    typedef uint32_t words __attribute__((vector_size(32), aligned(1), may_alias));
    typedef int32_t signed_words __attribute__((vector_size(32)));
    /* Each factor brings a lane's own sign to its top bit, and a shift spreads that. Where `minus`
     * is all ones, (weight ^ minus) - minus is -weight. */
    static const shorts short_factors = {32768, 16384, 8192, 4096, 2048, 1024, 512, 256,
                                         128,   64,    32,   16,   8,    4,    2,   1};
    static const words word_factors = {128, 64, 32, 16, 8, 4, 2, 1};
    size_t block = cell >> WEIR_BLOCK_COUNTERS;
    if (sketch->width == sizeof(uint16_t)) {
        shorts minus = (shorts)((signed_shorts)(short_factors * (uint16_t)cell) >> 15);
        ((shorts *)sketch->data)[block] += (minus ^ (uint16_t)weight) - minus;
    } else if (sketch->width == sizeof(uint32_t)) {
        words *halves = (words *)sketch->data + 2 * block, signs = word_factors * (uint32_t)cell;
        words low = (words)((signed_words)(signs << 24) >> 31),
              high = (words)((signed_words)(signs << 16) >> 31);
        halves[0] += (low ^ (uint32_t)weight) - low;
        halves[1] += (high ^ (uint32_t)weight) - high;
    } else if (sketch->width == sizeof(uint8_t)) {
        typedef uint64_t halves __attribute__((vector_size(16)));
        static const bytes byte_bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
        const uint64_t each_byte = UINT64_C(0x0101010101010101);
        bytes signs = (bytes)(halves){(cell & 255) * each_byte, (cell >> 8 & 255) * each_byte};
        bytes minus = (bytes)((signs & byte_bits) == byte_bits);
        ((bytes *)sketch->data)[block] += (minus ^ (uint8_t)weight) - minus;
    } else
        weir_blocks_add_to_reals(sketch->data, cell, weight);
}

#endif
