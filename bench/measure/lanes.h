/* Tallies keep an array per quantity, with an entry for each *lane*: one of several trials that
 * answer the same questions. One lane is fine too. */
#ifndef BENCH_MEASURE_LANES_H
#define BENCH_MEASURE_LANES_H

#include "internal/lanes.h"
#include "util/memory.h"

#include <math.h>
#include <stdint.h>

/* Zeroed, and aligned so that no vector straddles two cache lines. */
static inline double *lane_arrays(arena *memory, size_t arrays, size_t lanes)
{
    const size_t line = 64;
    char *block = arena_new(memory, arrays * lanes + line / sizeof(double), sizeof(double));
    return (double *)(block + (line - (uintptr_t)block % line) % line);
}

/* NaN where there is nothing to divide by. */
static inline double quotient(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

#endif
