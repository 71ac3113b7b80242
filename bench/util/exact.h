/* A double holds whole numbers only up to 2^53. With its remainder, which is what rounding to the
 * nearest double left out, it holds any 64-bit integer. */
#ifndef BENCH_UTIL_EXACT_H
#define BENCH_UTIL_EXACT_H

#include "util/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

/* Only such a double has a remainder other than 0. */
static inline bool may_be_rounded(double value)
{
    return fabs(value) >= 0x1p53 && fabs(value) <= 0x1p64;
}

static inline double remainder_of(long double exact, double value)
{
    return may_be_rounded(value) ? (double)(exact - value) : 0;
}

/* As parse_real. */
static inline bool parse_exact(const char *string, double *value, double *remainder)
{
    if (!parse_real(string, value))
        return false;
    *remainder = remainder_of(strtold(string, NULL), *value);
    return true;
}

#endif
