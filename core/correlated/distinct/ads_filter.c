/* The vector kernels hash a block of keys, look up each lane's step and compare values. The last
 * step of the mix leaves the leading bits as they are, so only a block in which some lane is not
 * above its step goes on to finish the hash, for the ties. The arithmetic takes about as long as
 * reading the stream, so each kernel fetches the next batch meanwhile. */
#include "correlated/distinct/ads_filter.h"

#include "internal/hash.h"

#ifdef WEIR_X86
#include <immintrin.h>
#endif

/* ORed into a rank, it stops the count of leading zeros at the last step. */
#define LAST_STEP_BIT (UINT64_C(1) << (64 - WEIR_ADS_STEPS))

static inline void fetch_upcoming(const uint64_t *const upcoming[2], size_t index)
{
    __builtin_prefetch(upcoming[0] + index, 0, 2);
    __builtin_prefetch(upcoming[1] + index, 0, 2);
}

static size_t filter_from(const weir_ads_filter *self, const weir_correlated_batch *batch,
                          size_t first, uint32_t *passed)
{
    size_t count = 0;
    for (size_t i = first; i < batch->count; i++) {
        if (i % 8 == 0)
            fetch_upcoming(batch->upcoming, i);
        uint64_t rank = weir_mix(batch->keys[i] ^ self->salt), value = batch->values[i];
        int step = __builtin_clzll(rank | LAST_STEP_BIT);
        if (value > self->values[step])
            continue;
        passed[count] = (uint32_t)i;
        count += (value < self->values[step]) | (weir_swap_halves(rank) <= self->hashes[step]);
    }
    return count;
}

#ifdef WEIR_X86

static size_t list_lanes(unsigned lanes, size_t first, uint32_t *passed)
{
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1)
        passed[count++] = (uint32_t)first + (uint32_t)__builtin_ctz(lanes);
    return count;
}

WEIR_TARGET_AVX2 static inline __m256i fold_avx2(__m256i words, int shift)
{
    return _mm256_xor_si256(words, _mm256_srli_epi64(words, shift));
}

WEIR_TARGET_AVX2 static inline __m256i multiply_avx2(__m256i words, uint64_t factor)
{
    __m256i low = _mm256_set1_epi64x((int64_t)factor), high = _mm256_srli_epi64(low, 32);
    __m256i cross = _mm256_add_epi64(_mm256_mul_epu32(_mm256_srli_epi64(words, 32), low),
                                     _mm256_mul_epu32(words, high));
    return _mm256_add_epi64(_mm256_mul_epu32(words, low), _mm256_slli_epi64(cross, 32));
}

/* A bit for each lane in which `one` is the greater, unsigned. */
WEIR_TARGET_AVX2 static inline unsigned above_avx2(__m256i one, __m256i other)
{
    __m256i sign = _mm256_set1_epi64x(INT64_MIN);
    __m256i above = _mm256_cmpgt_epi64(_mm256_xor_si256(one, sign), _mm256_xor_si256(other, sign));
    return (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(above));
}

/* AVX2 counts no zeros, but the exponent of the rank's top 16 bits as a float does. */
WEIR_TARGET_AVX2 static inline __m256i step_avx2(__m256i ranks)
{
    __m256i top = _mm256_or_si256(_mm256_srli_epi64(ranks, 48), _mm256_set1_epi32(1));
    __m256i exponents = _mm256_srli_epi32(_mm256_castps_si256(_mm256_cvtepi32_ps(top)), 23);
    __m256i steps = _mm256_sub_epi32(_mm256_set1_epi32(127 + WEIR_ADS_STEPS - 1), exponents);
    return _mm256_and_si256(steps, _mm256_set1_epi64x(UINT32_MAX));
}

WEIR_TARGET_AVX2 static size_t filter_avx2(const weir_ads_filter *self,
                                           const weir_correlated_batch *batch, uint32_t *passed)
{
    const __m256i salt = _mm256_set1_epi64x((int64_t)self->salt);
    const uint64_t *keys = batch->keys, *all_values = batch->values;
    const uint64_t *upcoming[] = {batch->upcoming[0], batch->upcoming[1]};
    size_t count = 0, end = batch->count / 4 * 4;
    for (size_t i = 0; i < end; i += 4) {
        fetch_upcoming(upcoming, i);
        __m256i ranks = _mm256_xor_si256(_mm256_loadu_si256((const void *)&keys[i]), salt);
        ranks = multiply_avx2(fold_avx2(ranks, 30), WEIR_MIX_FIRST);
        ranks = multiply_avx2(fold_avx2(ranks, 27), WEIR_MIX_SECOND);
        __m256i steps = step_avx2(ranks);
        __m256i values = _mm256_loadu_si256((const void *)&all_values[i]);
        __m256i step_values = _mm256_i64gather_epi64((const void *)self->values, steps, 8);
        unsigned lanes = above_avx2(values, step_values) ^ 0xf;
        if (!lanes)
            continue;
        __m256i hashes = _mm256_shuffle_epi32(fold_avx2(ranks, 31), _MM_SHUFFLE(2, 3, 0, 1));
        __m256i step_hashes = _mm256_i64gather_epi64((const void *)self->hashes, steps, 8);
        lanes &= above_avx2(step_values, values) | ~above_avx2(hashes, step_hashes);
        count += list_lanes(lanes, i, passed + count);
    }
    return count + filter_from(self, batch, end, passed + count);
}

WEIR_TARGET_AVX512 static inline __m512i fold_avx512(__m512i words, unsigned shift)
{
    return _mm512_xor_si512(words, _mm512_srli_epi64(words, shift));
}

WEIR_TARGET_AVX512 static inline __m512i multiply_avx512(__m512i words, uint64_t factor)
{
    return _mm512_mullo_epi64(words, _mm512_set1_epi64((int64_t)factor));
}

WEIR_TARGET_AVX512 static inline __m512i look_up_avx512(const uint64_t *table, __m512i steps)
{
    return _mm512_permutex2var_epi64(_mm512_loadu_si512(table), steps,
                                     _mm512_loadu_si512(table + 8));
}

WEIR_TARGET_AVX512 static size_t filter_avx512(const weir_ads_filter *self,
                                               const weir_correlated_batch *batch, uint32_t *passed)
{
    const __m512i salt = _mm512_set1_epi64((int64_t)self->salt);
    const __m512i last_step = _mm512_set1_epi64((int64_t)LAST_STEP_BIT);
    const uint64_t *keys = batch->keys, *all_values = batch->values;
    const uint64_t *upcoming[] = {batch->upcoming[0], batch->upcoming[1]};
    size_t count = 0, end = batch->count / 8 * 8;
    for (size_t i = 0; i < end; i += 8) {
        fetch_upcoming(upcoming, i);
        __m512i ranks = _mm512_xor_si512(_mm512_loadu_si512(&keys[i]), salt);
        ranks = multiply_avx512(fold_avx512(ranks, 30), WEIR_MIX_FIRST);
        ranks = multiply_avx512(fold_avx512(ranks, 27), WEIR_MIX_SECOND);
        __m512i steps = _mm512_lzcnt_epi64(_mm512_or_si512(ranks, last_step));
        __m512i values = _mm512_loadu_si512(&all_values[i]);
        __m512i step_values = look_up_avx512(self->values, steps);
        unsigned lanes = _mm512_cmple_epu64_mask(values, step_values);
        if (!lanes)
            continue;
        __m512i hashes = _mm512_rol_epi64(fold_avx512(ranks, 31), 32);
        unsigned below = _mm512_cmplt_epu64_mask(values, step_values);
        lanes &= below | _mm512_cmple_epu64_mask(hashes, look_up_avx512(self->hashes, steps));
        count += list_lanes(lanes, i, passed + count);
    }
    return count + filter_from(self, batch, end, passed + count);
}

#endif

size_t weir_ads_filter_apply(const weir_ads_filter *self, weir_kernel kernel,
                             const weir_correlated_batch *batch, uint32_t *passed)
{
#ifdef WEIR_X86
    if (kernel == WEIR_KERNEL_AVX512)
        return filter_avx512(self, batch, passed);
    if (kernel == WEIR_KERNEL_AVX2)
        return filter_avx2(self, batch, passed);
#endif
    (void)kernel;
    return filter_from(self, batch, 0, passed);
}
