#include "shedders/dice.h"

#include <string.h>

void weir_dice_roll_many(weir_dice *dice, double *rolls, size_t count)
{
    uint64_t state = *dice;
    for (size_t i = 0; i < count; i++)
        rolls[i] = weir_random_unit(&state);
    *dice = state;
}

WEIR_INLINE double from_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A logarithm that vectorises, and that gives the same bits with every kernel and libm. With
 * x = 2^e m and m between the roots of 1/2 and 2, it is e ln 2 + 2 atanh((m - 1) / (m + 1)). */
WEIR_INLINE double logarithm(double x)
{
    const uint64_t one = 0x3ff0000000000000, root_of_half = 0x3fe6a09e667f3bcd;
    const uint64_t fraction = 0x000fffffffffffff, two_to_52 = 0x4330000000000000;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits += one - root_of_half;
    double exponent = from_bits(bits >> 52 | two_to_52) - (0x1p52 + 1023);
    double mantissa = from_bits((bits & fraction) + root_of_half);

    /* Taylor's series, grouped so that the terms are computed side by side. */
    double s = (mantissa - 1) / (mantissa + 1), s2 = s * s, s4 = s2 * s2;
    double first = (2 + s2 * (2. / 3)) + s4 * (2. / 5 + s2 * (2. / 7));
    double second = (2. / 9 + s2 * (2. / 11)) + s4 * (2. / 13 + s2 * (2. / 15));
    return exponent * 0.69314718055994530942 + s * (first + s4 * s4 * second);
}

WEIR_INLINE void exponential_lanes(uint64_t state, double *variates)
{
    uint64_t mixed[EXPONENTIALS_AT_ONCE];
    for (size_t i = 0; i < EXPONENTIALS_AT_ONCE; i++)
        mixed[i] = weir_random_next(&state);
    WEIR_EACH_LANE(i, EXPONENTIALS_AT_ONCE) {
        double roll = from_bits(mixed[i] >> 12 | 0x3ff0000000000000) - (1 - 0x1p-53);
        variates[i] = -logarithm(roll);
    }
}
WEIR_KERNEL_CLONES(exponential_lanes, (uint64_t state, double *variates), (state, variates))

void weir_dice_roll_exponentials(weir_dice *dice, weir_kernel kernel, double *variates)
{
    exponential_lanes_on[kernel](*dice, variates);
    *dice += EXPONENTIALS_AT_ONCE * WEIR_GOLDEN_GAMMA;
}
