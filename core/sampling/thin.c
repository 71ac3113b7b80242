/* Takes a sample from values whose draws are known. A sample of sorted values is sorted. */
#include "internal/sampling.h"

#ifdef WEIR_X86
#include <immintrin.h>

/* For each choice among four doubles, the halves of the chosen ones, a byte each. */
static const uint64_t chosen_halves[16] = {
    0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
    0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
    0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};

WEIR_TARGET_AVX2 static double *thin_avx2(const double *values, const uint32_t *draws, size_t count,
                                          uint32_t limit, double *kept)
{
    __m128i limits = _mm_set1_epi32((int)limit);
    for (size_t i = 0; i < count; i += 4) {
        __m128i draw = _mm_loadu_si128((const __m128i *)(draws + i));
        __m128i keeps = _mm_cmpeq_epi32(_mm_min_epu32(draw, limits), draw);
        unsigned choice = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(keeps));
        __m256i halves = _mm256_cvtepu8_epi32(_mm_loadu_si64(&chosen_halves[choice]));
        __m256i four = _mm256_loadu_si256((const __m256i *)(values + i));
        _mm256_storeu_si256((__m256i *)kept, _mm256_permutevar8x32_epi32(four, halves));
        kept += _mm_popcnt_u32(choice);
    }
    return kept;
}

WEIR_TARGET_AVX512 static double *thin_avx512(const double *values, const uint32_t *draws,
                                              size_t count, uint32_t limit, double *kept)
{
    __m256i limits = _mm256_set1_epi32((int)limit);
    for (size_t i = 0; i < count; i += 8) {
        __mmask8 keeps = _mm256_cmple_epu32_mask(_mm256_loadu_epi32(draws + i), limits);
        _mm512_storeu_pd(kept, _mm512_maskz_compress_pd(keeps, _mm512_loadu_pd(values + i)));
        kept += _mm_popcnt_u32(keeps);
    }
    return kept;
}
#endif

size_t weir_thin(weir_kernel kernel, const double *values, const uint32_t *draws, size_t count,
                 uint32_t limit, double *kept)
{
    double *end = kept;
    size_t done = kernel == WEIR_KERNEL_PORTABLE ? 0 : count - count % 8;
#ifdef WEIR_X86
    if (done > 0)
        end =
            (kernel == WEIR_KERNEL_AVX2 ? thin_avx2 : thin_avx512)(values, draws, done, limit, end);
#endif
    for (; done < count; done++) {
        *end = values[done];
        end += draws[done] <= limit;
    }
    return (size_t)(end - kept);
}
