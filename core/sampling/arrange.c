/* Reorders the draws of a group of trials, and transposes them. */
#include "internal/lanes.h"
#include "internal/sampling.h"

#ifdef WEIR_X86
#include <immintrin.h>

/* Four draws of a tuple in the lower half, and the same four of another in the upper. */
WEIR_TARGET_AVX2 WEIR_INLINE __m256i halves(const uint32_t *draws, size_t lower, size_t upper)
{
    return _mm256_loadu2_m128i((const __m128i *)(draws + upper * WEIR_TRIAL_GROUP),
                               (const __m128i *)(draws + lower * WEIR_TRIAL_GROUP));
}

/* Eight tuples of four trials at a time. Returns how many tuples it has done. */
WEIR_TARGET_AVX2 static size_t arrange_avx2(const uint32_t *draws, const size_t *order,
                                            size_t count, uint32_t *by_trial)
{
    size_t first = 0;
    for (; first + 8 <= count; first += 8, order += 8) {
        for (size_t trial = 0; trial < WEIR_TRIAL_GROUP; trial += 4) {
            __m256i a = halves(draws + trial, order[0], order[4]);
            __m256i b = halves(draws + trial, order[1], order[5]);
            __m256i c = halves(draws + trial, order[2], order[6]);
            __m256i d = halves(draws + trial, order[3], order[7]);
            __m256i low_ab = _mm256_unpacklo_epi32(a, b), low_cd = _mm256_unpacklo_epi32(c, d);
            __m256i high_ab = _mm256_unpackhi_epi32(a, b), high_cd = _mm256_unpackhi_epi32(c, d);
            uint32_t *row = by_trial + trial * count + first;
            _mm256_storeu_si256((__m256i *)row, _mm256_unpacklo_epi64(low_ab, low_cd));
            _mm256_storeu_si256((__m256i *)(row + count), _mm256_unpackhi_epi64(low_ab, low_cd));
            _mm256_storeu_si256((__m256i *)(row + 2 * count),
                                _mm256_unpacklo_epi64(high_ab, high_cd));
            _mm256_storeu_si256((__m256i *)(row + 3 * count),
                                _mm256_unpackhi_epi64(high_ab, high_cd));
        }
    }
    return first;
}
#endif

void weir_draws_arrange(weir_kernel kernel, const uint32_t *draws, const size_t *order,
                        size_t count, uint32_t *by_trial)
{
    size_t tuple = 0;
#ifdef WEIR_X86
    if (kernel != WEIR_KERNEL_PORTABLE)
        tuple = arrange_avx2(draws, order, count, by_trial);
#else
    (void)kernel;
#endif
    for (; tuple < count; tuple++)
        for (size_t trial = 0; trial < WEIR_TRIAL_GROUP; trial++)
            by_trial[trial * count + tuple] = draws[order[tuple] * WEIR_TRIAL_GROUP + trial];
}
