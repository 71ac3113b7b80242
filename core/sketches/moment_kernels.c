/* The loops over dense counters. They are plain C in blocks of a fixed length, compiled once for
 * each instruction set. A sum has one accumulator for each place in a block, whatever the set. */
#include "internal/hash.h"
#include "sketches/moment.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))
#define FOR_BLOCKS(count)                                                                          \
    for (size_t at = 0; at < (count); at += BLOCK)                                                 \
        for (size_t i = 0; i < BLOCK; i++)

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

INLINE void accumulate(double *restrict sums, const void *restrict counters, size_t width,
                       size_t count)
{
    if (width == sizeof(int8_t))
        FOR_BLOCKS(count)
        {
            sums[at + i] += ((const int8_t *)counters)[at + i];
        }
    else if (width == sizeof(int16_t))
        FOR_BLOCKS(count)
        {
            sums[at + i] += ((const int16_t *)counters)[at + i];
        }
    else if (width == sizeof(int32_t))
        FOR_BLOCKS(count)
        {
            sums[at + i] += ((const int32_t *)counters)[at + i];
        }
    else
        FOR_BLOCKS(count)
        {
            sums[at + i] += ((const double *)counters)[at + i];
        }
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

INLINE double estimate(const double *sums, int k, size_t cells)
{
    double lanes[BLOCK] = {0};
    if (k == 2)
        FOR_BLOCKS(cells)
        {
            lanes[i] += sums[at + i] * sums[at + i];
        }
    else if (k == 3)
        FOR_BLOCKS(cells)
        {
            lanes[i] += weir_moment_term(3, sums[at + i], sums[cells + at + i]);
        }
    else
        FOR_BLOCKS(cells)
        {
            lanes[i] += weir_moment_term(4, sums[at + i], sums[cells + at + i]);
        }
    double total = 0;
    for (size_t i = 0; i < BLOCK; i += 4)
        total += (lanes[i] + lanes[i + 1]) + (lanes[i + 2] + lanes[i + 3]);
    return total;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): TARGET is an attribute */
#define DEFINE_KERNEL(name, TARGET)                                                                \
    TARGET static void locate_##name(const uint64_t *restrict keys, size_t count, uint64_t salt,   \
                                     uint32_t cells, uint32_t roots, uint64_t *restrict located)   \
    {                                                                                              \
        locate(keys, count, salt, cells, roots, located);                                          \
    }                                                                                              \
    TARGET static void accumulate_##name(double *restrict sums, const void *restrict counters,     \
                                         size_t width, size_t count)                               \
    {                                                                                              \
        accumulate(sums, counters, width, count);                                                  \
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
    TARGET static double estimate_##name(const double *sums, int k, size_t cells)                  \
    {                                                                                              \
        return estimate(sums, k, cells);                                                           \
    }                                                                                              \
    static const weir_moment_kernel name = {locate_##name, accumulate_##name, narrow_##name,       \
                                            largest_##name, estimate_##name};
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
