/* The loops over dense counters. They are plain C in blocks of a fixed length, compiled once for
 * each instruction set. A sum has one accumulator for each place in a block, whatever the set. */
#include "internal/hash.h"
#include "sketches/moment.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))
/* No step of a block depends on another, even where two arrays are the same. */
#ifdef __clang__
#define INDEPENDENT_STEPS
#else
#define INDEPENDENT_STEPS _Pragma("GCC ivdep")
#endif
#define FOR_BLOCKS(count)                                                                          \
    for (size_t at = 0; at < (count); at += BLOCK)                                                 \
    INDEPENDENT_STEPS for (size_t i = 0; i < BLOCK; i++)

enum {
    BLOCK = WEIR_MOMENT_BLOCK
};

INLINE uint64_t locate_one(uint64_t key, uint64_t salt, uint32_t cells, uint32_t roots)
{
    uint64_t hash = weir_mix(key ^ salt);
    return ((hash >> 32) * cells >> 32) << WEIR_MOMENT_ROOT_BITS |
           (hash & UINT32_MAX) * roots >> 32;
}

INLINE void locate(const uint64_t *restrict keys, size_t count, uint64_t salt, uint32_t cells,
                   uint32_t roots, uint64_t *restrict located)
{
    size_t whole = count - count % BLOCK;
    FOR_BLOCKS(whole)
    {
        located[at + i] = locate_one(keys[at + i], salt, cells, roots);
    }
    for (size_t i = whole; i < count; i++)
        located[i] = locate_one(keys[i], salt, cells, roots);
}

INLINE double counter_at(const void *counters, size_t width, size_t index)
{
    if (width == sizeof(int8_t))
        return ((const int8_t *)counters)[index];
    if (width == sizeof(int16_t))
        return ((const int16_t *)counters)[index];
    if (width == sizeof(int32_t))
        return ((const int32_t *)counters)[index];
    return ((const double *)counters)[index];
}

INLINE double sum_of_width(double *sums, const double *base, const void *counters, size_t width,
                           int k, size_t cells)
{
#define SUM_AT(index) (sums[index] = base[index] + counter_at(counters, width, index))
    double lanes[BLOCK] = {0};
    if (k == 2)
        FOR_BLOCKS(cells)
        {
            double sum = SUM_AT(at + i);
            lanes[i] += sum * sum;
        }
    else if (k == 3)
        FOR_BLOCKS(cells)
        {
            double a = SUM_AT(at + i);
            lanes[i] += weir_moment_term(3, a, SUM_AT(cells + at + i));
        }
    else
        FOR_BLOCKS(cells)
        {
            double a = SUM_AT(at + i);
            lanes[i] += weir_moment_term(4, a, SUM_AT(cells + at + i));
        }
    double folded[8];
    for (size_t i = 0; i < 8; i++)
        folded[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 16] + lanes[i + 24]);
    return ((folded[0] + folded[1]) + (folded[2] + folded[3])) +
           ((folded[4] + folded[5]) + (folded[6] + folded[7]));
}

INLINE double sum(double *sums, const double *base, const void *counters, size_t width, int k,
                  size_t cells)
{
    if (width == sizeof(int8_t))
        return sum_of_width(sums, base, counters, sizeof(int8_t), k, cells);
    if (width == sizeof(int16_t))
        return sum_of_width(sums, base, counters, sizeof(int16_t), k, cells);
    if (width == sizeof(int32_t))
        return sum_of_width(sums, base, counters, sizeof(int32_t), k, cells);
    return sum_of_width(sums, base, counters, sizeof(double), k, cells);
}

INLINE void narrow(void *restrict counters, size_t width, const double *restrict sums, size_t count)
{
    if (width == sizeof(int8_t))
        FOR_BLOCKS(count)
        {
            ((int8_t *)counters)[at + i] = (int8_t)sums[at + i];
        }
    else if (width == sizeof(int16_t))
        FOR_BLOCKS(count)
        {
            ((int16_t *)counters)[at + i] = (int16_t)sums[at + i];
        }
    else if (width == sizeof(int32_t))
        FOR_BLOCKS(count)
        {
            ((int32_t *)counters)[at + i] = (int32_t)sums[at + i];
        }
    else
        memcpy(counters, sums, count * sizeof *sums);
}

INLINE double largest(const double *sums, size_t count)
{
    double lanes[BLOCK] = {0};
    FOR_BLOCKS(count)
    {
        lanes[i] = fabs(sums[at + i]) > lanes[i] ? fabs(sums[at + i]) : lanes[i];
    }
    for (size_t i = 1; i < BLOCK; i++)
        lanes[0] = lanes[i] > lanes[0] ? lanes[i] : lanes[0];
    return lanes[0];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): TARGET is an attribute */
#define DEFINE_KERNEL(name, TARGET)                                                                \
    TARGET static void locate_##name(const uint64_t *restrict keys, size_t count, uint64_t salt,   \
                                     uint32_t cells, uint32_t roots, uint64_t *restrict located)   \
    {                                                                                              \
        locate(keys, count, salt, cells, roots, located);                                          \
    }                                                                                              \
    TARGET static double sum_##name(double *sums, const double *base, const void *counters,        \
                                    size_t width, int k, size_t cells)                             \
    {                                                                                              \
        return sum(sums, base, counters, width, k, cells);                                         \
    }                                                                                              \
    TARGET static void narrow_##name(void *restrict counters, size_t width,                        \
                                     const double *restrict sums, size_t count)                    \
    {                                                                                              \
        narrow(counters, width, sums, count);                                                      \
    }                                                                                              \
    TARGET static double largest_##name(const double *sums, size_t count)                          \
    {                                                                                              \
        return largest(sums, count);                                                               \
    }                                                                                              \
    static const weir_moment_kernel name = {locate_##name, sum_##name, narrow_##name,              \
                                            largest_##name};
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_KERNEL(portable, )
#ifdef WEIR_X86
DEFINE_KERNEL(avx2, WEIR_TARGET_AVX2)
DEFINE_KERNEL(avx512, WEIR_TARGET_AVX512)
#endif

const weir_moment_kernel *weir_moment_kernel_for(weir_kernel kernel)
{
#ifdef WEIR_X86
    if (kernel != WEIR_KERNEL_PORTABLE)
        return kernel == WEIR_KERNEL_AVX512 ? &avx512 : &avx2;
#endif
    (void)kernel;
    return &portable;
}
