/* Numbers as uint64_t codes that sort in the same order. */
#ifndef WEIR_INTERNAL_ORDER_H
#define WEIR_INTERNAL_ORDER_H

#include <stdint.h>
#include <string.h>

#define WEIR_SIGN_BIT (UINT64_C(1) << 63)

static inline uint64_t weir_order_int(int64_t value)
{
    return (uint64_t)value ^ WEIR_SIGN_BIT;
}

/* Both zeros get one code. A NaN gets one beyond the infinity of its sign. */
static inline uint64_t weir_order_real_bits(uint64_t bits)
{
    uint64_t negative = -(bits >> 63);
    return (((bits & ~WEIR_SIGN_BIT) ^ negative) - negative) ^ WEIR_SIGN_BIT;
}

static inline uint64_t weir_order_real(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return weir_order_real_bits(bits);
}

static inline double weir_real_of_order(uint64_t code)
{
    uint64_t bits =
        code & WEIR_SIGN_BIT ? code ^ WEIR_SIGN_BIT : (WEIR_SIGN_BIT - code) | WEIR_SIGN_BIT;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
