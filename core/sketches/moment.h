/* Linear sketches of the frequency moments F1 to F4.
 *
 * A hash gives each key one of w cells and one k-th root of unity. A cell holds the sum Z of its
 * keys' roots times their frequencies, and the estimate is the sum of Re(Z^k), in which mixed terms
 * average to zero. For k = 2 that is the sketch of Alon, Matias and Szegedy with one counter a key,
 * whose variance is at most 2 F2^2 / w. For k = 3 and 4, Z is two integers, at counters i and w +
 * i. F1 has no counters: the estimate is the sum.
 *
 * Counters start as a sparse table, then become 1, 2 or 4-byte integers, then doubles, as they
 * grow. A "roomy" sketch is one of doubles; what is added to it never allocates. */
#ifndef WEIR_SKETCHES_MOMENT_H
#define WEIR_SKETCHES_MOMENT_H

#include "internal/correlated.h"
#include "sketches/sketch.h"

#include <string.h>

#define WEIR_MOMENT_MAX_WIDTH 0x1p28

/* Rows for the parameters of an options struct that has these two fields. */
#define WEIR_MOMENT_PARAMS(options)                                                                \
    {.name = "max_keys",                                                                           \
     .type = WEIR_PARAM_INT,                                                                       \
     .offset = offsetof(options, max_keys),                                                        \
     .min = 1,                                                                                     \
     .max = 1e18,                                                                                  \
     .help = "an upper bound on the distinct keys, which sizes F3 and F4"},                        \
    {                                                                                              \
        .name = "width", .type = WEIR_PARAM_INT, .offset = offsetof(options, width),               \
        .max = WEIR_MOMENT_MAX_WIDTH,                                                              \
        .help = "cells of each F2, F3 or F4 sketch, rounded up to a multiple of 32; 0 derives it " \
                "from epsilon and delta"                                                           \
    }

enum {
    WEIR_MOMENT_BLOCK = 32,    /* the width is a multiple of it */
    WEIR_MOMENT_ROOT_BITS = 2, /* a located cell is its index, then which root */
    WEIR_MOMENT_PADDING = 4    /* around dense counters, for weir_moment_word */
};

typedef struct {
    weir_sketch_family base;
    weir_kernel kernel;
    uint64_t salt;
    int k;
    uint32_t cells;
    uint32_t counters;
    bool in_blocks; /* the sketch of F2 that blocks.h describes */
} weir_moment_family;

/* Whether the aggregate is one of F1 to F4. */
bool weir_moment_serves(const weir_correlated_options *options);

/* The counters that a sketch needs; infinite if that is too many. A `width` of 0 is derived. */
double weir_moment_counters(const weir_correlated_options *options, int64_t max_keys,
                            int64_t width);

/* The counters must be finite. */
weir_moment_family weir_moment_family_for(const weir_correlated_setup *setup, int64_t max_keys,
                                          int64_t width);

/* What the estimate of an F2 sketch would be after an add. */
double weir_moment_f2_with(const weir_sketch *sketch, uint64_t cell, double weight);

/* These write to roomy sketches. */
void weir_moment_clear(const weir_moment_family *family, weir_sketch *roomy);
void weir_moment_assign(const weir_moment_family *family, weir_sketch *roomy,
                        const weir_sketch *other_roomy);
/* `base` is roomy too, and may be the same sketch. */
void weir_moment_sum(const weir_moment_family *family, weir_sketch *roomy, const weir_sketch *base,
                     const weir_sketch *from);
static inline void weir_moment_accumulate(const weir_moment_family *family, weir_sketch *roomy,
                                          const weir_sketch *from)
{
    weir_moment_sum(family, roomy, roomy, from);
}
/* Gives up, and returns false, as soon as the estimate passes `limit`. */
bool weir_moment_accumulate_tuples(const weir_moment_family *family, weir_sketch *roomy,
                                   const weir_located_tuple *tuples, size_t count, double limit);

/* Makes the empty `packed` a copy with the narrowest dense counters. False without memory. */
bool weir_moment_pack(const weir_moment_family *family, weir_sketch *packed,
                      const weir_sketch *roomy);

/* Re(Z^k) for k = 3, where Z = a + b exp(2 pi i / 3), and for k = 4, where Z = a + b i. */
static inline double weir_moment_term(int k, double a, double b)
{
    if (k == 3)
        return a * a * a + b * b * b - 1.5 * a * b * (a + b);
    return a * a * (a * a - 6 * b * b) + b * b * (b * b);
}

/* To spare a branch on the width, a dense integer counter is read as the top of a 32-bit word,
 * where it overflows just when the word does. This is that word of an F2 sketch, or NULL if it has
 * none. It is good until the sketch next allocates. */
static inline unsigned char *weir_moment_word(const weir_sketch *sketch, uint64_t cell)
{
    size_t width = sketch->width;
    if (width - 1 >= sizeof(int32_t))
        return NULL;
    unsigned char *counter =
        (unsigned char *)sketch->data + (cell >> WEIR_MOMENT_ROOT_BITS) * width;
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? counter + width - sizeof(int32_t) : counter;
}

/* Adds one repeat of a key at its word, unless the counter would overflow or the estimate would
 * pass `limit`. */
static inline bool weir_moment_add_at(weir_sketch *sketch, unsigned char *at, uint64_t cell,
                                      double limit)
{
    int shift = 32 - 8 * sketch->width;
    int32_t word, sign = 1 - 2 * (int32_t)(cell & 1);
    memcpy(&word, at, sizeof word);
    double estimate = sketch->estimate + (double)(2 * (int64_t)(word >> shift) * sign + 1);
    if (estimate > limit || __builtin_add_overflow(word, (int32_t)((uint32_t)sign << shift), &word))
        return false;
    memcpy(at, &word, sizeof word);
    sketch->estimate = estimate;
    return true;
}

#endif
