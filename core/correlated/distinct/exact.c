/* Exact correlated F0: a hash map of each key's least value, sorted when a query needs it. */
#include "correlated/distinct/common.h"
#include "correlated/distinct/minima.h"

#include "base/error.h"

enum {
    LOOKAHEAD = 16 /* tuples */
};

typedef struct {
    weir_heap *heap;
    uint64_t salt;
    weir_minima minima;
} exact_state;

static double footprint(const weir_correlated_setup *setup)
{
    (void)setup;
    return 0;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    *(exact_state *)state = (exact_state){.heap = setup->heap, .salt = weir_salt(setup)};
    return WEIR_OK;
}

static void release(void *state)
{
    exact_state *self = state;
    weir_minima_release(&self->minima, self->heap);
}

static inline bool offer(exact_state *self, weir_minimum offered)
{
    if (weir_minima_is_full(&self->minima) && !weir_minima_grow(&self->minima, self->heap))
        return false;
    weir_minima_offer(&self->minima, offered);
    return true;
}

/* The map outgrows the caches, so each tuple's slot and then its entry are fetched ahead of it. */
static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    exact_state *self = state;
    const weir_minima *minima = &self->minima;
    uint64_t hashes[WEIR_CORRELATED_BATCH];
    for (size_t i = 0; i < batch->count; i++)
        hashes[i] = weir_mix(batch->keys[i] ^ self->salt);
    for (size_t i = 0; i < batch->count; i++) {
        if (!offer(self, (weir_minimum){batch->values[i], hashes[i]}))
            return WEIR_FAIL_MEMORY(error);
        if (i + 2 * LOOKAHEAD >= batch->count)
            continue;
        __builtin_prefetch(&minima->slots[weir_minima_home(minima, hashes[i + 2 * LOOKAHEAD])]);
        uint32_t position = minima->slots[weir_minima_home(minima, hashes[i + LOOKAHEAD])];
        __builtin_prefetch(&minima->entries[position - (position != 0)]);
    }
    return WEIR_OK;
}

static void tidy(exact_state *self)
{
    if (!self->minima.changed)
        return;
    weir_minima_sort(&self->minima);
    weir_minima_settle(&self->minima);
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    (void)error;
    exact_state *self = state;
    tidy(self);
    weir_answer_within(answer, (double)weir_minima_count_to(&self->minima, threshold), 0);
    return WEIR_OK;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    const exact_state *other = other_state;
    for (size_t i = 0; i < other->minima.count; i++)
        if (!offer(state, other->minima.entries[i]))
            return WEIR_FAIL_MEMORY(error);
    return WEIR_OK;
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    exact_state *self = state;
    tidy(self);
    weir_minima_save(&self->minima, writer);
    return WEIR_OK;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    exact_state *self = state;
    weir_status status = init(self, setup, error);
    if (!weir_minima_load(&self->minima, self->heap, reader))
        return WEIR_FAIL_MEMORY(error);
    return status;
}

const weir_correlated_engine weir_exact_distinct_engine = {
    .promise = WEIR_PROMISE_EXACT,
    .state_size = sizeof(exact_state),
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .query = query,
    .merge = merge,
    .save = save,
    .load = load,
};
