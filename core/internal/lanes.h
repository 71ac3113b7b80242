/* Loops over many independent series at once, compiled once for each kernel.
 *
 *     WEIR_INLINE void scale_lanes(double *values, size_t count)
 *     {
 *         WEIR_EACH_LANE(i, count)
 *             values[i] *= 2;
 *     }
 *     WEIR_KERNEL_CLONES(scale_lanes, (double *values, size_t count), (values, count))
 *
 *     scale_lanes_on[kernel](values, count);
 *
 * A lane's arithmetic is that of the plain loop, so every clone gives the same bits. */
#ifndef WEIR_INTERNAL_LANES_H
#define WEIR_INTERNAL_LANES_H

#include "internal/kernel.h"

#include <stddef.h>

#define WEIR_INLINE static inline __attribute__((always_inline))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists. */

/* No lane may read what another writes. */
#define WEIR_EACH_LANE(lane, count)                                                                \
    _Pragma("omp simd") for (size_t lane = 0; lane < (count); lane++)

/* Unlike fmax and fmin these vectorise. If either is NaN they give the second. */
WEIR_INLINE double weir_larger(double first, double second)
{
    return first > second ? first : second;
}

WEIR_INLINE double weir_smaller(double first, double second)
{
    return first < second ? first : second;
}

#ifndef WEIR_X86
#define WEIR_TARGET_AVX2
#define WEIR_TARGET_AVX512
#endif

#define WEIR_KERNEL_CLONES(name, parameters, arguments)                                            \
    static void name##_portable parameters                                                         \
    {                                                                                              \
        name arguments;                                                                            \
    }                                                                                              \
    WEIR_TARGET_AVX2 static void name##_avx2 parameters                                            \
    {                                                                                              \
        name arguments;                                                                            \
    }                                                                                              \
    WEIR_TARGET_AVX512 static void name##_avx512 parameters                                        \
    {                                                                                              \
        name arguments;                                                                            \
    }                                                                                              \
    static void(*const name##_on[WEIR_KERNEL_COUNT])                                               \
        parameters = {name##_portable, name##_avx2, name##_avx512};
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
