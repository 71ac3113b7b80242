/* Exponentials that vectorise, and that give the same bits with every kernel and libm. */
#ifndef WEIR_BASE_EXPONENTIAL_H
#define WEIR_BASE_EXPONENTIAL_H

#include "internal/lanes.h"

#include <stdint.h>
#include <string.h>

/* exp(-square / 2) for square >= 0, to a relative 1e-11. Far out it is 0, which keeps subnormal
 * numbers out of what follows. */
WEIR_INLINE double weir_bell(double square)
{
    /* Adding this rounds to a whole number, and leaves it in the lowest bits with the bias of an
     * exponent. */
    const double shift = 0x1.8p52 + 1023;
    double twos = square * -0.72134752044448170368, shifted = twos + shift;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 52;
    double power;
    memcpy(&power, &bits, sizeof power);

    /* Taylor's series for the rest, grouped so that the terms are computed side by side. */
    double x = (twos - (shifted - shift)) * 0.69314718055994530942, x2 = x * x, x4 = x2 * x2;
    double first = (1 + x) + x2 * (1. / 2 + x * (1. / 6));
    double second = (1. / 24 + x * (1. / 120)) + x2 * (1. / 720 + x * (1. / 5040));
    double third = 1. / 40320 + x * (1. / 362880);
    double value = (first + x4 * (second + x4 * third)) * power;
    return square < 600 ? value : 0;
}

/* The same to within 1e-6, on twice as many lanes. */
WEIR_INLINE float weir_rough_bell(float square)
{
    const float shift = 0x1.8p23F + 127;
    float twos = square * -0.72134752F, shifted = twos + shift;
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 23;
    float power;
    memcpy(&power, &bits, sizeof power);

    /* A least-squares fit to 2^x from -1/2 to 1/2. */
    float x = twos - (shifted - shift), x2 = x * x;
    float upper = (0.24022238F + x * 0.0555089295F) + x2 * (0.00967169794F + x * 0.00132186725F);
    float value = ((1 + x * 0.693146856F) + x2 * upper) * power;
    return square < 100 ? value : 0;
}

#endif
