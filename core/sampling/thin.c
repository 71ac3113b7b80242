/* Takes a sample from values whose draws are known. A sample of sorted values is sorted. */
#include "internal/sampling.h"

#ifdef WEIR_X86
#include <immintrin.h>

/* For each choice among four doubles, the halves of the chosen ones, a byte each. */
static const uint64_t chosen_halves[16] = {
    0,          0x0100,         0x0302,         0x03020100,        0x0504,     0x05040100,
    0x05040302, 0x050403020100, 0x0706,         0x07060100,        0x07060302, 0x070603020100,
    0x07060504, 0x070605040100, 0x070605040302, 0x0706050403020100};

WEIR_TARGET_AVX2 static size_t thin_avx2(weir_drawn all, uint32_t limit, weir_drawn kept)
{
    __m128i limits = _mm_set1_epi32((int)limit);
    for (size_t i = 0; i + 4 <= all.count; i += 4) {
        __m128i draws = _mm_loadu_si128((const __m128i *)(all.draws + i));
        __m256i values = _mm256_loadu_si256((const __m256i *)(all.values + i));
        __m128i keeps = _mm_cmpeq_epi32(_mm_min_epu32(draws, limits), draws);
        unsigned choice = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(keeps));
        __m128i halves = _mm_loadu_si64(&chosen_halves[choice]);
        __m128i wholes = _mm_srli_epi32(_mm_cvtepu16_epi32(halves), 1);
        _mm256_storeu_si256((__m256i *)(kept.values + kept.count),
                            _mm256_permutevar8x32_epi32(values, _mm256_cvtepu8_epi32(halves)));
        _mm_storeu_ps((float *)(kept.draws + kept.count),
                      _mm_permutevar_ps(_mm_castsi128_ps(draws), wholes));
        kept.count += (size_t)_mm_popcnt_u32(choice);
    }
    return kept.count;
}

WEIR_TARGET_AVX512 static size_t thin_avx512(weir_drawn all, uint32_t limit, weir_drawn kept)
{
    __m512i limits = _mm512_set1_epi32((int)limit);
    size_t i = 0;
    for (; i + 16 <= all.count; i += 16) {
        __m512i draws = _mm512_loadu_epi32(all.draws + i);
        __m512d low = _mm512_loadu_pd(all.values + i), high = _mm512_loadu_pd(all.values + i + 8);
        __mmask16 keeps = _mm512_cmple_epu32_mask(draws, limits);
        _mm512_storeu_epi32(kept.draws + kept.count,
                            _mm512_mask_compress_epi32(draws, keeps, draws));
        double *next = kept.values + kept.count;
        _mm512_storeu_pd(next, _mm512_mask_compress_pd(low, (__mmask8)keeps, low));
        _mm512_storeu_pd(next + _mm_popcnt_u32((__mmask8)keeps),
                         _mm512_mask_compress_pd(high, (__mmask8)(keeps >> 8), high));
        kept.count += (size_t)_mm_popcnt_u32(keeps);
    }
    /* The rest is masked, since a loop of unknown length would end in a wrong guess. */
    __mmask16 rest = (__mmask16)((1U << (all.count - i)) - 1);
    __m512i draws = _mm512_maskz_loadu_epi32(rest, all.draws + i);
    __m512d low = _mm512_maskz_loadu_pd((__mmask8)rest, all.values + i),
            high = _mm512_maskz_loadu_pd((__mmask8)(rest >> 8), all.values + i + 8);
    __mmask16 keeps = _mm512_mask_cmple_epu32_mask(rest, draws, limits);
    _mm512_mask_storeu_epi32(kept.draws + kept.count, rest,
                             _mm512_mask_compress_epi32(draws, keeps, draws));
    double *next = kept.values + kept.count;
    _mm512_mask_storeu_pd(next, (__mmask8)rest, _mm512_mask_compress_pd(low, (__mmask8)keeps, low));
    _mm512_mask_storeu_pd(next + _mm_popcnt_u32((__mmask8)keeps), (__mmask8)(rest >> 8),
                          _mm512_mask_compress_pd(high, (__mmask8)(keeps >> 8), high));
    return kept.count + (size_t)_mm_popcnt_u32(keeps);
}
#endif

void weir_thin(weir_kernel kernel, const weir_drawn *wider, uint32_t limit, weir_drawn *kept)
{
    /* Read by member: the caller has just written the count, and a wider load would stall. */
    weir_drawn all = {wider->values, wider->draws, wider->count};
    weir_drawn found = {kept->values, kept->draws, 0};
    size_t left = all.count;
#ifdef WEIR_X86
    if (kernel != WEIR_KERNEL_PORTABLE) {
        found.count = (kernel == WEIR_KERNEL_AVX2 ? thin_avx2 : thin_avx512)(all, limit, found);
        left = kernel == WEIR_KERNEL_AVX2 ? left % 4 : 0;
    }
#else
    (void)kernel;
#endif
    for (size_t i = all.count - left; i < all.count; i++) {
        uint32_t draw = all.draws[i];
        found.values[found.count] = all.values[i];
        found.draws[found.count] = draw;
        found.count += draw <= limit;
    }
    kept->count = found.count;
}
