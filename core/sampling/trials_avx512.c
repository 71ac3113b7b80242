/* The generator and the sums of up to eight rates stay in registers, so a tuple is one load. */
#include "sampling/draws.h"

#ifdef WEIR_X86
#include <immintrin.h>
#include <string.h>

#define EACH_RATE(rate, count) _Pragma("GCC unroll 8") for (size_t rate = 0; rate < (count); rate++)

enum {
    RATES_AT_ONCE = 8,
    XOR_OF_THREE = 0x96
};

typedef struct {
    __m256i word[4];
} generator;

WEIR_TARGET_AVX512 WEIR_INLINE __m256i next_draws(generator *state)
{
    __m256i first = state->word[0], second = state->word[1];
    __m256i third = state->word[2], fourth = state->word[3];
    state->word[0] = _mm256_ternarylogic_epi32(first, second, fourth, XOR_OF_THREE);
    state->word[1] = _mm256_ternarylogic_epi32(first, second, third, XOR_OF_THREE);
    state->word[2] =
        _mm256_ternarylogic_epi32(_mm256_slli_epi32(second, 9), first, third, XOR_OF_THREE);
    state->word[3] = _mm256_rol_epi32(_mm256_xor_si256(second, fourth), 11);
    return _mm256_add_epi32(_mm256_rol_epi32(_mm256_add_epi32(first, fourth), 7), first);
}

WEIR_TARGET_AVX512 WEIR_INLINE generator add_rates(generator state, const double *values,
                                                   size_t count, const uint32_t *limits,
                                                   size_t rates, weir_trial_sums *sums)
{
    __m256i sampled[RATES_AT_ONCE];
    __m512d totals[RATES_AT_ONCE], squares[RATES_AT_ONCE];
    EACH_RATE(rate, rates) {
        sampled[rate] = _mm256_setzero_si256();
        totals[rate] = _mm512_loadu_pd(sums[rate].values);
        squares[rate] = _mm512_loadu_pd(sums[rate].squares);
    }
    for (size_t tuple = 0; tuple < count; tuple++) {
        __m256i draws = next_draws(&state);
        __m512d value = _mm512_set1_pd(values[tuple]), square = _mm512_mul_pd(value, value);
        EACH_RATE(rate, rates) {
            __mmask8 kept = _mm256_cmple_epu32_mask(draws, _mm256_set1_epi32((int)limits[rate]));
            sampled[rate] =
                _mm256_mask_add_epi32(sampled[rate], kept, sampled[rate], _mm256_set1_epi32(1));
            totals[rate] = _mm512_mask_add_pd(totals[rate], kept, totals[rate], value);
            squares[rate] = _mm512_mask_add_pd(squares[rate], kept, squares[rate], square);
        }
    }
    EACH_RATE(rate, rates) {
        __m512d before = _mm512_loadu_pd(sums[rate].sampled);
        _mm512_storeu_pd(sums[rate].sampled,
                         _mm512_add_pd(before, _mm512_cvtepi32_pd(sampled[rate])));
        _mm512_storeu_pd(sums[rate].values, totals[rate]);
        _mm512_storeu_pd(sums[rate].squares, squares[rate]);
    }
    return state;
}

WEIR_TARGET_AVX512 void weir_trials_add_avx512(weir_trials *trials, const double *values,
                                               size_t count, const uint32_t *limits,
                                               size_t limit_count, weir_trial_sums *sums)
{
    generator start, end;
    memcpy(&start, trials->state, sizeof start);
    end = start;
    for (size_t done = 0; done < limit_count;) {
        size_t left = limit_count - done;
        size_t rates = left >= 8 ? 8 : left >= 4 ? 4 : left;
#define CASE(constant)                                                                             \
    case constant:                                                                                 \
        end = add_rates(start, values, count, limits + done, constant, sums + done);               \
        break;
        switch (rates) {
            CASE(1) CASE(2) CASE(3) CASE(4) CASE(8)
        }
        done += rates;
    }
    memcpy(trials->state, &end, sizeof end);
}
#endif
