/* Correlated F0 by sampling in levels (Tirthapura and Woodruff, ICDE 2012): `multilevel` for F0.
 *
 * Level l is offered the keys whose hash starts with l zeros, and keeps the alpha of them with the
 * lowest values. A query takes the first level that still covers its threshold, and scales that
 * level's count by 2^l. The level may be only half full, so alpha = 2 z^2 / epsilon^2.
 *
 * Space is alpha keys for each doubling of their number. Most updates end at one comparison. */
#include "correlated/distinct/common.h"
#include "correlated/distinct/level.h"

#include "base/error.h"

#include <weir/moments.h>

enum {
    LEVELS = 64,
    LEAST_BUCKETS = 8
};

typedef struct {
    const weir_correlated_setup *setup;
    uint64_t salt;
    weir_level levels[LEVELS];
} levels_state;

static double buckets_for(const weir_correlated_setup *setup)
{
    const weir_multilevel_options *options = setup->method_options;
    return options->buckets ? (double)options->buckets
                            : fmax(ceil(2 / weir_allowed_variance(setup)), LEAST_BUCKETS);
}

static double footprint(const weir_correlated_setup *setup)
{
    return 16 * buckets_for(setup) * (double)sizeof(weir_minimum);
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    levels_state *self = state;
    self->setup = setup;
    self->salt = weir_salt(setup);
    size_t limit = (size_t)buckets_for(setup);
    for (int level = 0; level < LEVELS; level++)
        self->levels[level].limit = limit;
    return WEIR_OK;
}

static void release(void *state)
{
    levels_state *self = state;
    for (int level = 0; self->setup && level < LEVELS; level++)
        weir_minima_release(&self->levels[level].minima, self->setup->heap);
}

/* A level sees every key of those above it, so a value that one cannot use is no use further down.
 */
static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    levels_state *self = state;
    for (size_t i = 0; i < batch->count; i++) {
        weir_minimum offered = {batch->values[i], weir_mix(batch->keys[i] ^ self->salt)};
        for (int level = __builtin_clzll(offered.hash | 1);
             level >= 0 && weir_level_covers(&self->levels[level], offered.value); level--)
            if (!weir_level_offer(&self->levels[level], self->setup->heap, offered))
                return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    (void)error;
    levels_state *self = state;
    for (int level = 0;; level++) {
        weir_level *sample = &self->levels[level];
        weir_level_tidy(sample);
        if (!weir_level_covers(sample, threshold) && level + 1 < LEVELS)
            continue;
        double count = (double)weir_minima_count_to(&sample->minima, threshold);
        double variance = level ? 2 / (double)sample->limit : 0;
        weir_answer_within(answer, ldexp(count, level),
                           weir_error_for_variance(self->setup, variance));
        return WEIR_OK;
    }
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    levels_state *self = state;
    const levels_state *other = other_state;
    for (int level = 0; level < LEVELS; level++)
        if (!weir_level_merge(&self->levels[level], self->setup->heap, &other->levels[level]))
            return WEIR_FAIL_MEMORY(error);
    return WEIR_OK;
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    levels_state *self = state;
    for (int level = 0; level < LEVELS; level++) {
        weir_level_tidy(&self->levels[level]);
        weir_level_save(&self->levels[level], writer);
    }
    return WEIR_OK;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    levels_state *self = state;
    weir_status status = init(self, setup, error);
    for (int level = 0; level < LEVELS; level++)
        if (!weir_level_load(&self->levels[level], setup->heap, reader))
            return WEIR_FAIL_MEMORY(error);
    return status;
}

const weir_correlated_engine weir_levels_engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(levels_state),
    .prefers_rising = true,
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .query = query,
    .merge = merge,
    .save = save,
    .load = load,
};
