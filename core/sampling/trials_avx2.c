/* Sixteen registers hold the sums of only two rates, so the draws come from memory. The rates are
 * taken in pairs from the highest down, and the low ones skip the tuples that no lane keeps.
 *
 * A lane adds value * 1 or value * 0 in a fused multiply-add. The product is exact, so the bits are
 * those of a plain addition. */
#include "sampling/draws.h"

#ifdef WEIR_X86
#include <immintrin.h>

enum {
    TUPLES_AT_ONCE = 512, /* their draws stay in the first-level cache */
    RATES_AT_ONCE = 32,
    WORD_BITS = 64,
    /* At rate 1/8 a third of the tuples are kept by no lane, which repays finding them. */
    SPARSE_LIMIT = UINT32_MAX / 8
};

/* AVX2 compares only signed numbers, so the draws and limits here have their top bit flipped. */
typedef struct {
    __m256i draws[TUPLES_AT_ONCE];
    double squares[TUPLES_AT_ONCE];
    const double *values;
    size_t count;
} stretch;

/* A mask for eight lanes yields those for four doubles most cheaply as its even and odd ones. */
typedef struct {
    __m256d even, odd;
} parted;

typedef struct {
    parted values, squares;
} held_sums;

WEIR_TARGET_AVX2 WEIR_INLINE __m256i flipped(uint32_t limit)
{
    return _mm256_set1_epi32((int)(limit ^ 0x80000000));
}

WEIR_TARGET_AVX2 WEIR_INLINE __m256i rotated(__m256i bits, int places)
{
    return _mm256_slli_epi32(bits, places) | _mm256_srli_epi32(bits, 32 - places);
}

/* draw_next, in each lane. */
WEIR_TARGET_AVX2 static void draw(weir_trials *trials, stretch *tuples)
{
    __m256i_u *state = (__m256i_u *)trials->state;
    __m256i first = state[0], second = state[1], third = state[2], fourth = state[3];
    for (size_t tuple = 0, count = tuples->count; tuple < count; tuple++) {
        __m256i drawn = _mm256_add_epi32(rotated(_mm256_add_epi32(first, fourth), 7), first);
        tuples->draws[tuple] = drawn ^ flipped(0);
        __m256i shifted = _mm256_slli_epi32(second, 9);
        third ^= first;
        fourth ^= second;
        second ^= third;
        first ^= fourth;
        third ^= shifted;
        fourth = rotated(fourth, 11);
    }
    state[0] = first, state[1] = second, state[2] = third, state[3] = fourth;
    WEIR_EACH_LANE(tuple, tuples->count)
        tuples->squares[tuple] = tuples->values[tuple] * tuples->values[tuple];
}

enum {
    SWAP_MIDDLE = _MM_SHUFFLE(3, 1, 2, 0)
};

WEIR_TARGET_AVX2 WEIR_INLINE parted part(const double *lanes)
{
    __m256d low = _mm256_loadu_pd(lanes), high = _mm256_loadu_pd(lanes + 4);
    return (parted){_mm256_permute4x64_pd(_mm256_unpacklo_pd(low, high), SWAP_MIDDLE),
                    _mm256_permute4x64_pd(_mm256_unpackhi_pd(low, high), SWAP_MIDDLE)};
}

WEIR_TARGET_AVX2 WEIR_INLINE void rejoin(parted sums, double *lanes)
{
    __m256d first = _mm256_unpacklo_pd(sums.even, sums.odd);
    __m256d second = _mm256_unpackhi_pd(sums.even, sums.odd);
    _mm256_storeu2_m128d(lanes + 4, lanes, first);
    _mm256_storeu2_m128d(lanes + 6, lanes + 2, second);
}

WEIR_TARGET_AVX2 WEIR_INLINE held_sums hold(const weir_trial_sums *sums)
{
    return (held_sums){part(sums->values), part(sums->squares)};
}

WEIR_TARGET_AVX2 WEIR_INLINE void release(held_sums held, __m256i kept, weir_trial_sums *sums)
{
    rejoin(held.values, sums->values);
    rejoin(held.squares, sums->squares);
    __m256d_u *sampled = (__m256d_u *)sums->sampled;
    sampled[0] += _mm256_cvtepi32_pd(_mm256_castsi256_si128(kept));
    sampled[1] += _mm256_cvtepi32_pd(_mm256_extracti128_si256(kept, 1));
}

/* Returns -1 in the lanes that drop it. */
WEIR_TARGET_AVX2 WEIR_INLINE __m256i add_tuple(held_sums *held, const stretch *tuples, size_t tuple,
                                               __m256i limit)
{
    const __m256i one = _mm256_castpd_si256(_mm256_set1_pd(1)); /* its lower 32 bits are 0 */
    __m256i drops = _mm256_cmpgt_epi32(tuples->draws[tuple], limit);
    __m256d even = _mm256_castsi256_pd(_mm256_andnot_si256(_mm256_slli_epi64(drops, 32), one));
    __m256d odd = _mm256_castsi256_pd(_mm256_andnot_si256(drops, one));
    __m256d value = _mm256_set1_pd(tuples->values[tuple]);
    held->values.even = _mm256_fmadd_pd(value, even, held->values.even);
    held->values.odd = _mm256_fmadd_pd(value, odd, held->values.odd);
    __m256d square = _mm256_set1_pd(tuples->squares[tuple]);
    held->squares.even = _mm256_fmadd_pd(square, even, held->squares.even);
    held->squares.odd = _mm256_fmadd_pd(square, odd, held->squares.odd);
    return drops;
}

/* Which tuples a pair of rates must look at. */
typedef struct {
    uint16_t tuples[TUPLES_AT_ONCE];
    size_t count;
} tuple_list;

/* Leaves in the list the tuples that some lane keeps. Each word of verdicts is finished before any
 * is acted on: a store whose address waited for a load would hold up the loads after it. */
WEIR_TARGET_AVX2 static void narrow(tuple_list *list, const stretch *tuples, uint32_t limit)
{
    __m256i limits = flipped(limit);
    size_t left = 0, count = list->count;
    for (size_t first = 0; first < count; first += WORD_BITS) {
        uint64_t wanted = 0;
        for (size_t i = count - first < WORD_BITS ? count : first + WORD_BITS; i-- > first;) {
            __m256i drops = _mm256_cmpgt_epi32(tuples->draws[list->tuples[i]], limits);
            wanted += wanted + ((unsigned)_mm256_movemask_epi8(drops) < UINT32_MAX);
        }
        for (; wanted; wanted &= wanted - 1)
            list->tuples[left++] = list->tuples[first + _tzcnt_u64(wanted)];
    }
    list->count = left;
}

/* Unless `both`, the other rate is left alone. */
WEIR_TARGET_AVX2 WEIR_INLINE void add_pair(const stretch *tuples, const tuple_list *list, bool both,
                                           uint32_t one_limit, weir_trial_sums *one,
                                           uint32_t other_limit, weir_trial_sums *other)
{
    held_sums first = hold(one), second = hold(other);
    /* The two rates' counts share a register, 16 bits to each, as there is no other to spare. */
    __m256i kept = _mm256_set1_epi16((short)list->count);
    for (size_t i = 0; i < list->count; i++) {
        __m256i drops = add_tuple(&first, tuples, list->tuples[i], flipped(one_limit));
        if (both)
            drops = _mm256_blend_epi16(
                drops, add_tuple(&second, tuples, list->tuples[i], flipped(other_limit)), 0xaa);
        kept = _mm256_add_epi16(kept, drops);
    }
    release(first, kept & _mm256_set1_epi32(0xffff), one);
    if (both)
        release(second, _mm256_srli_epi32(kept, 16), other);
}

WEIR_TARGET_AVX2 static void add_rates(const stretch *tuples, const uint32_t *limits, size_t count,
                                       weir_trial_sums *sums)
{
    size_t falling[RATES_AT_ONCE];
    for (size_t rate = 0; rate < count; rate++) {
        size_t place = rate;
        for (; place > 0 && limits[falling[place - 1]] < limits[rate]; place--)
            falling[place] = falling[place - 1];
        falling[place] = rate;
    }
    tuple_list list;
    list.count = tuples->count;
    WEIR_EACH_LANE(tuple, TUPLES_AT_ONCE)
        list.tuples[tuple] = (uint16_t)tuple;
    for (size_t place = 0; place < count; place += 2) {
        size_t one = falling[place];
        if (limits[one] <= SPARSE_LIMIT)
            narrow(&list, tuples, limits[one]);
        if (place + 1 == count)
            add_pair(tuples, &list, false, limits[one], &sums[one], 0, &sums[one]);
        else
            add_pair(tuples, &list, true, limits[one], &sums[one], limits[falling[place + 1]],
                     &sums[falling[place + 1]]);
    }
}

WEIR_TARGET_AVX2 void weir_trials_add_avx2(weir_trials *trials, const double *values, size_t count,
                                           const uint32_t *limits, size_t limit_count,
                                           weir_trial_sums *sums)
{
    stretch tuples;
    for (size_t done = 0; done < count; done += TUPLES_AT_ONCE) {
        tuples.values = values + done;
        tuples.count = count - done < TUPLES_AT_ONCE ? count - done : TUPLES_AT_ONCE;
        draw(trials, &tuples);
        for (size_t first = 0; first < limit_count; first += RATES_AT_ONCE)
            add_rates(&tuples, limits + first,
                      limit_count - first < RATES_AT_ONCE ? limit_count - first : RATES_AT_ONCE,
                      sums + first);
    }
}
#endif
