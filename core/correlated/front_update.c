/* From a caller's arrays to the batches of encoded values that engines take. */
#include "correlated/front.h"

#include "base/error.h"
#include "internal/lanes.h"
#include "internal/order.h"

#include <math.h>

enum {
    BATCH = WEIR_CORRELATED_BATCH,
    BLOCK = 8 /* a cache line, and a loop length that the compiler vectorises */
};

#define INFINITY_BITS UINT64_C(0x7ff0000000000000)

/* Values of every type are read as their 64 bits. */
typedef struct {
    const uint64_t *keys;
    const unsigned char *values;
    const double *weights;
    size_t count;
    uint64_t mask; /* XORed into each code */
    bool real;
} columns;

typedef struct {
    uint64_t keys[BATCH];
    uint64_t values[BATCH];
    double weights[BATCH];
} staging;

static inline uint64_t bits_at(const unsigned char *values, size_t index)
{
    uint64_t bits;
    memcpy(&bits, values + index * sizeof bits, sizeof bits);
    return bits;
}

static inline uint64_t code_of(uint64_t bits, bool real, uint64_t mask)
{
    return (real ? weir_order_real_bits(bits) : bits) ^ mask;
}

/* Its top bit tells. */
static inline uint64_t nan_flag(uint64_t bits)
{
    return INFINITY_BITS - (bits & ~WEIR_SIGN_BIT);
}

/* Encodes a whole number of blocks, and tells whether one holds a NaN. Fetching the keys meanwhile
 * keeps two streams from memory in flight. */
WEIR_INLINE void encode(const columns *part, uint64_t *codes, bool *has_nan)
{
    const unsigned char *values = part->values;
    const uint64_t *keys = part->keys ? part->keys : codes;
    uint64_t mask = part->mask, flags[BLOCK] = {0};
    size_t count = part->count;
    if (part->real)
        for (size_t at = 0; at < count; at += BLOCK) {
            __builtin_prefetch(keys + at);
            WEIR_EACH_LANE(i, BLOCK) {
                flags[i] |= nan_flag(bits_at(values, at + i));
                codes[at + i] = code_of(bits_at(values, at + i), true, mask);
            }
        }
    else
        for (size_t at = 0; at < count; at += BLOCK) {
            __builtin_prefetch(keys + at);
            WEIR_EACH_LANE(i, BLOCK)
                codes[at + i] = code_of(bits_at(values, at + i), false, mask);
        }
    for (size_t i = 1; i < BLOCK; i++)
        flags[0] |= flags[i];
    *has_nan = flags[0] & WEIR_SIGN_BIT;
}
WEIR_KERNEL_CLONES(encode, (const columns *part, uint64_t *codes, bool *has_nan),
                   (part, codes, has_nan))

/* The general way, a tuple at a time: it leaves out NaN values and zero weights. */
static weir_correlated_batch sift(weir_correlated *self, const columns *part, bool backwards,
                                  staging *stage)
{
    bool counts_all = self->options.aggregate == WEIR_CORRELATED_COUNT;
    bool weighs = part->weights && !counts_all && self->options.aggregate != WEIR_CORRELATED_F0;
    size_t kept = 0, skipped = 0;
    double total = 0;
    for (size_t step = 0; step < part->count; step++) {
        size_t i = backwards ? part->count - 1 - step : step;
        uint64_t bits = bits_at(part->values, i);
        if (part->real && nan_flag(bits) & WEIR_SIGN_BIT) {
            skipped++;
            continue;
        }
        double weight = part->weights && !counts_all ? part->weights[i] : 1;
        stage->keys[kept] = part->keys ? part->keys[i] : 0;
        stage->values[kept] = code_of(bits, part->real, part->mask);
        stage->weights[kept] = weight;
        total += weight;
        kept += weight > 0;
    }
    self->skipped += skipped;
    self->tuples += part->count - skipped;
    self->weight += weighs ? total : (double)(part->count - skipped);
    return (weir_correlated_batch){
        part->keys ? stage->keys : NULL, stage->values, weighs ? stage->weights : NULL, kept, {0}};
}

static weir_correlated_batch stage_batch(weir_correlated *self, const columns *part, bool backwards,
                                         staging *stage)
{
    bool needs_sifting = backwards || part->weights || part->count % BLOCK;
    if (!needs_sifting)
        encode_on[self->copies->setup.kernel](part, stage->values, &needs_sifting);
    if (needs_sifting)
        return sift(self, part, backwards, stage);
    self->tuples += part->count;
    self->weight += (double)part->count;
    return (weir_correlated_batch){part->keys, stage->values, NULL, part->count, {0}};
}

weir_status weir_correlated_check_weights(const weir_correlated *sketch, const double *weights,
                                          size_t count, weir_error *error)
{
    weir_correlated_aggregate aggregate = sketch->options.aggregate;
    bool whole = aggregate == WEIR_CORRELATED_F2 || aggregate == WEIR_CORRELATED_FK ||
                 weir_correlated_is_share(aggregate);
    double total = 0;
    for (size_t i = 0; weights && i < count; i++) {
        double weight = weights[i];
        if (weight < 0)
            return WEIR_FAIL(
                error, WEIR_ERROR_ARGUMENT,
                "a weight is %g; one-pass sketches take no deletions, since with them "
                "no small summary can answer every threshold. F2 can be had in several passes",
                weight);
        if (!isfinite(weight))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "a weight is %g; it must be finite",
                             weight);
        if (whole && weight != floor(weight))
            return WEIR_FAIL(
                error, WEIR_ERROR_ARGUMENT,
                "a weight is %.17g; for %s it counts repeats of a key, and must be whole", weight,
                weir_correlated_aggregate_names[aggregate]);
        total += weight;
    }
    if (!weights || aggregate == WEIR_CORRELATED_COUNT || aggregate == WEIR_CORRELATED_F0)
        total = (double)count;
    return weir_correlated_check_total(sketch, sketch->weight + total, error);
}

static uint64_t code_at(const columns *all, size_t index)
{
    return code_of(bits_at(all->values, index), all->real, all->mask);
}

/* Judged by five values, so that a batch in random order seldom passes. */
static bool falls(const columns *all)
{
    size_t step = (all->count - 1) / 4;
    for (size_t i = 0; i < 4; i++)
        if (code_at(all, i * step) < code_at(all, (i + 1) * step))
            return false;
    return code_at(all, all->count - 1) < code_at(all, 0);
}

/* The tuples that follow the first `done`, counted from either end. */
static columns part_after(const columns *all, size_t done, bool backwards)
{
    columns part = *all;
    part.count = all->count - done < BATCH ? all->count - done : BATCH;
    size_t first = backwards ? all->count - done - part.count : done;
    part.values += first * sizeof(uint64_t);
    part.keys = all->keys ? all->keys + first : NULL;
    part.weights = all->weights ? all->weights + first : NULL;
    return part;
}

/* Going backwards, only the lowest part is worth reversing in itself: once an engine has seen that,
 * it turns away most of the rest in any order. */
static weir_status feed(weir_correlated *self, const columns *all, weir_error *error)
{
    bool backwards = self->engine->prefers_rising && falls(all);
    weir_status status = WEIR_OK;
    staging stage;
    for (size_t done = 0; done < all->count && !status; done += BATCH) {
        columns part = part_after(all, done, backwards);
        columns next =
            done + 2 * BATCH <= all->count ? part_after(all, done + BATCH, backwards) : part;
        weir_correlated_batch batch = stage_batch(self, &part, backwards && !done, &stage);
        batch.upcoming[0] = (const void *)next.values;
        batch.upcoming[1] = next.keys ? next.keys : batch.upcoming[0];
        for (size_t i = 0; batch.count && i < self->copy_count && !status; i++)
            status = self->engine->update(self->copies[i].state, &batch, error);
    }
    for (size_t i = 0; self->engine->end_call && i < self->copy_count && !status; i++)
        status = self->engine->end_call(self->copies[i].state, all->count, error);
    self->broken = status != WEIR_OK;
    return status;
}

static weir_status update(weir_correlated *self, weir_value_type type, const uint64_t *keys,
                          const void *values, const double *weights, size_t count,
                          weir_error *error)
{
    weir_status status = weir_correlated_check_type(self, type, error);
    if (status || !count)
        return status;
    weir_correlated_aggregate aggregate = self->options.aggregate;
    bool needs_keys = aggregate != WEIR_CORRELATED_COUNT && aggregate != WEIR_CORRELATED_SUM;
    if (!values || (needs_keys && !keys))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "the %s are NULL, and %s needs them",
                         values ? "keys" : "values", weir_correlated_aggregate_names[aggregate]);
    uint64_t mask =
        weir_predicate_mask(self->options.predicate) ^ (type == WEIR_VALUE_INT ? WEIR_SIGN_BIT : 0);
    columns all = {needs_keys ? keys : NULL, values, weights, count, mask, type == WEIR_VALUE_REAL};
    status = weir_correlated_check_weights(self, weights, count, error);
    return status ? status : feed(self, &all, error);
}

weir_status weir_correlated_update_real(weir_correlated *sketch, const uint64_t *keys,
                                        const double *values, const double *weights, size_t count,
                                        weir_error *error)
{
    return update(sketch, WEIR_VALUE_REAL, keys, values, weights, count, error);
}

weir_status weir_correlated_update_int(weir_correlated *sketch, const uint64_t *keys,
                                       const int64_t *values, const double *weights, size_t count,
                                       weir_error *error)
{
    return update(sketch, WEIR_VALUE_INT, keys, values, weights, count, error);
}

weir_status weir_correlated_update_uint(weir_correlated *sketch, const uint64_t *keys,
                                        const uint64_t *values, const double *weights, size_t count,
                                        weir_error *error)
{
    return update(sketch, WEIR_VALUE_UINT, keys, values, weights, count, error);
}
