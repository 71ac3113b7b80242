/* The generator and the sums of up to eight rates stay in registers, so the adders set the pace.
 * While the high rates are summed, the tuples that the low ones need are listed. */
#include "sampling/draws.h"

#ifdef WEIR_X86
#include <immintrin.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `rate` is a name. */
#define EACH_RATE(rate, count) _Pragma("GCC unroll 9") for (size_t rate = 0; rate < (count); rate++)

enum {
    RATES_AT_ONCE = 8,
    TUPLES_AT_ONCE = 1024
};

/* As __m256i, whose elements have 64 bits, GCC would copy these once per tuple. */
typedef int32_t words __attribute__((vector_size(32)));

#define XOR_OF_THREE(a, b, c)                                                                      \
    (words) _mm256_ternarylogic_epi32((__m256i)(a), (__m256i)(b), (__m256i)(c), 0x96)

typedef struct {
    words word[4];
} generator;

/* draw_next, in each lane. */
WEIR_TARGET_AVX512 WEIR_INLINE __m256i next_draws(generator *state)
{
    __m256i first = (__m256i)state->word[0], second = (__m256i)state->word[1];
    __m256i third = (__m256i)state->word[2], fourth = (__m256i)state->word[3];
    __m256i draws = _mm256_add_epi32(_mm256_rol_epi32(_mm256_add_epi32(first, fourth), 7), first);
    __m256i shifted = _mm256_slli_epi32(second, 9);
    fourth ^= second;
    state->word[1] = XOR_OF_THREE(second, first, third);
    state->word[2] = XOR_OF_THREE(third, first, shifted);
    state->word[0] = (words)first ^ (words)fourth;
    state->word[3] = (words)_mm256_rol_epi32(fourth, 11);
    return draws;
}

typedef struct {
    generator state;
    const double *values;
    size_t count;
    uint32_t list_limit;
    size_t listed;
    __m256i listed_draws[TUPLES_AT_ONCE];
    double listed_values[TUPLES_AT_ONCE];
} stretch;

typedef struct {
    size_t count;
    uint32_t limits[RATES_AT_ONCE];
    weir_trial_sums *sums[RATES_AT_ONCE];
} rate_group;

/* Either draws for all the tuples and makes the list, or reads the list. */
WEIR_TARGET_AVX512 WEIR_INLINE void add_rates(stretch *tuples, bool from_list,
                                              const rate_group *group, size_t rates)
{
    words sampled[RATES_AT_ONCE];
    __m256i limits[RATES_AT_ONCE];
    __m512d totals[RATES_AT_ONCE], squares[RATES_AT_ONCE];
    EACH_RATE(rate, rates) {
        limits[rate] = _mm256_set1_epi32((int)group->limits[rate]);
        sampled[rate] = (words){0};
        totals[rate] = _mm512_loadu_pd(group->sums[rate]->values);
        squares[rate] = _mm512_loadu_pd(group->sums[rate]->squares);
    }
    generator state = tuples->state;
    __m256i list_limit = _mm256_set1_epi32((int)tuples->list_limit);
    const double *values = from_list ? tuples->listed_values : tuples->values;
    size_t count = from_list ? tuples->listed : tuples->count, listed = 0;
    for (size_t tuple = 0; tuple < count; tuple++) {
        __m256i draws = from_list ? tuples->listed_draws[tuple] : next_draws(&state);
        __m512d value = _mm512_set1_pd(values[tuple]), square = _mm512_mul_pd(value, value);
        if (!from_list) {
            tuples->listed_draws[listed] = draws;
            tuples->listed_values[listed] = _mm512_cvtsd_f64(value);
            listed += _mm256_cmple_epu32_mask(draws, list_limit) != 0;
        }
        EACH_RATE(rate, rates) {
            __mmask8 kept = _mm256_cmple_epu32_mask(draws, limits[rate]);
            __m256i before = (__m256i)sampled[rate];
            sampled[rate] =
                (words)_mm256_mask_add_epi32(before, kept, before, _mm256_set1_epi32(1));
            totals[rate] = _mm512_mask_add_pd(totals[rate], kept, totals[rate], value);
            squares[rate] = _mm512_mask_add_pd(squares[rate], kept, squares[rate], square);
        }
    }
    EACH_RATE(rate, rates) {
        weir_trial_sums *sums = group->sums[rate];
        __m512d before = _mm512_loadu_pd(sums->sampled);
        _mm512_storeu_pd(sums->sampled,
                         _mm512_add_pd(before, _mm512_cvtepi32_pd((__m256i)sampled[rate])));
        _mm512_storeu_pd(sums->values, totals[rate]);
        _mm512_storeu_pd(sums->squares, squares[rate]);
    }
    if (!from_list) {
        tuples->state = state;
        tuples->listed = listed;
    }
}

/* Registers can be named only if the number of rates is a constant. */
WEIR_TARGET_AVX512 WEIR_INLINE void add_group(stretch *tuples, bool from_list,
                                              const rate_group *group)
{
    EACH_RATE(rates, RATES_AT_ONCE + 1)
        if (group->count == rates)
            add_rates(tuples, from_list, group, rates);
}

/* Takes the next limits from *next on that are low, or that are not. False if there are none. */
WEIR_INLINE bool next_group(const uint32_t *limits, size_t limit_count, weir_trial_sums *sums,
                            bool low, size_t *next, rate_group *group)
{
    size_t count = 0;
    for (; *next < limit_count && count < RATES_AT_ONCE; ++*next) {
        group->limits[count] = limits[*next];
        group->sums[count] = &sums[*next];
        count += (limits[*next] <= LOW_LIMIT) == low;
    }
    group->count = count;
    return count > 0;
}

WEIR_TARGET_AVX512 void weir_trials_add_avx512(weir_trials *trials, const double *values,
                                               size_t count, const uint32_t *limits,
                                               size_t limit_count, weir_trial_sums *sums)
{
    stretch tuples;
    tuples.list_limit = highest_low_limit(limits, limit_count);
    for (size_t done = 0; done < count; done += TUPLES_AT_ONCE) {
        tuples.values = values + done;
        tuples.count = count - done < TUPLES_AT_ONCE ? count - done : TUPLES_AT_ONCE;
        size_t next = 0;
        rate_group group;
        next_group(limits, limit_count, sums, false, &next, &group);
        do {
            memcpy(&tuples.state, trials->state, sizeof tuples.state);
            add_group(&tuples, false, &group);
        } while (next_group(limits, limit_count, sums, false, &next, &group));
        memcpy(trials->state, &tuples.state, sizeof tuples.state);
        for (next = 0; next_group(limits, limit_count, sums, true, &next, &group);)
            add_group(&tuples, true, &group);
    }
}
#endif
