/* Sixteen registers hold the sums of only one rate, so the draws come from memory. */
#include "sampling/draws.h"

#ifdef WEIR_X86
#include <immintrin.h>

WEIR_TARGET_AVX2 void weir_masked_sum_avx2(const uint32_t *draws, const double *values,
                                           size_t count, uint32_t limit, weir_trial_sums *sums)
{
    /* Unpacking a mask yields lanes 0, 1, 4, 5 and 2, 3, 6, 7, so the sums are held that way. */
    __m256d values_low = _mm256_loadu2_m128d(sums->values + 4, sums->values);
    __m256d values_high = _mm256_loadu2_m128d(sums->values + 6, sums->values + 2);
    __m256d squares_low = _mm256_loadu2_m128d(sums->squares + 4, sums->squares);
    __m256d squares_high = _mm256_loadu2_m128d(sums->squares + 6, sums->squares + 2);
    __m256i sampled = _mm256_setzero_si256(), limits = _mm256_set1_epi32((int)limit);
    for (size_t tuple = 0; tuple < count; tuple++) {
        __m256i draw = _mm256_loadu_si256((const __m256i *)draws + tuple);
        __m256i kept = _mm256_cmpeq_epi32(_mm256_min_epu32(draw, limits), draw);
        __m256d value = _mm256_set1_pd(values[tuple]);
        __m256d low = _mm256_and_pd(value, _mm256_castsi256_pd(_mm256_unpacklo_epi32(kept, kept)));
        __m256d high = _mm256_and_pd(value, _mm256_castsi256_pd(_mm256_unpackhi_epi32(kept, kept)));
        sampled = _mm256_sub_epi32(sampled, kept);
        values_low = _mm256_add_pd(values_low, low);
        values_high = _mm256_add_pd(values_high, high);
        squares_low = _mm256_add_pd(squares_low, _mm256_mul_pd(low, low));
        squares_high = _mm256_add_pd(squares_high, _mm256_mul_pd(high, high));
    }
    _mm256_storeu2_m128d(sums->values + 4, sums->values, values_low);
    _mm256_storeu2_m128d(sums->values + 6, sums->values + 2, values_high);
    _mm256_storeu2_m128d(sums->squares + 4, sums->squares, squares_low);
    _mm256_storeu2_m128d(sums->squares + 6, sums->squares + 2, squares_high);
    int32_t counts[WEIR_TRIAL_GROUP];
    _mm256_storeu_si256((__m256i *)counts, sampled);
    for (size_t lane = 0; lane < WEIR_TRIAL_GROUP; lane++)
        sums->sampled[lane] += counts[lane];
}
#endif
