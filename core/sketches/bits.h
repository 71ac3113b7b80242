/* Fields of a saved form that are no whole bytes, lowest bit first. */
#ifndef WEIR_SKETCHES_BITS_H
#define WEIR_SKETCHES_BITS_H

#include "internal/bytes.h"

/* Each starts with only its first member set. */
typedef struct {
    weir_writer *bytes;
    uint64_t held;
    int count;
} weir_bit_writer;

typedef struct {
    weir_reader *bytes;
    uint64_t held;
    int count;
} weir_bit_reader;

/* `value` must fit in `bits`, which is at most 56. */
static inline void weir_write_bits(weir_bit_writer *self, uint64_t value, int bits)
{
    self->held |= value << self->count;
    for (self->count += bits; self->count >= 8; self->count -= 8, self->held >>= 8)
        weir_write_bytes(self->bytes, &(unsigned char){(unsigned char)self->held}, 1);
}

/* Fills the last byte with zeros. */
static inline void weir_end_bits(weir_bit_writer *self)
{
    weir_write_bits(self, 0, -self->count & 7);
}

/* Zeros, once the reader has failed. */
static inline uint64_t weir_read_bits(weir_bit_reader *self, int bits)
{
    for (; self->count < bits; self->count += 8) {
        const unsigned char *byte = weir_read_bytes(self->bytes, 1);
        self->held |= (uint64_t)(byte ? *byte : 0) << self->count;
    }
    uint64_t value = self->held & ((UINT64_C(1) << bits) - 1);
    self->held >>= bits;
    self->count -= bits;
    return value;
}

/* The bits of the value, less its leading zeros. */
static inline int weir_bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* 0, -1, 1, -2, ... become 0, 1, 2, 3, ..., so that small numbers of either sign are short. */
static inline uint64_t weir_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ -(uint64_t)(value < 0);
}

static inline int64_t weir_unzigzag(uint64_t folded)
{
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}

#endif
