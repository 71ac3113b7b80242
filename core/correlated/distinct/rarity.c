/* Correlated rarity, the share of the selected keys that occur once: `ads` for that aggregate.
 *
 * The k selected keys of the lowest ranks are a uniform sample of them, and an all-distances sketch
 * holds those for every threshold. A key occurs once if its second least value is not selected, so
 * a second map keeps that. A key that the sketch drops is out of the sample from that value on, so
 * the tuples that it loses could not have mattered.
 *
 * The share of a sample has a variance of at most 1 / (4 k), and the error is additive. Up to k
 * keys it is exact. Space is up to twice that of the sketch. */
#include "correlated/distinct/ads.h"
#include "correlated/lowest.h"

#include "base/error.h"

#include <weir/distinct.h>

typedef struct {
    weir_ads firsts;
    weir_minima seconds;
    double margin;
} rarity_state;

static double sample_for(const weir_correlated_setup *setup)
{
    int64_t stated = ((const weir_ads_options *)setup->method_options)->sample;
    /* A small sample's share moves in steps of 1 / k, for which the normal law does not allow. */
    return stated ? (double)stated
                  : ceil(WEIR_SIZE_MARGIN * 0.25 / weir_allowed_variance(setup) +
                         1 / setup->options.epsilon);
}

static double footprint(const weir_correlated_setup *setup)
{
    return 32 * sample_for(setup) * (double)sizeof(weir_minimum);
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    rarity_state *self = state;
    double sample = sample_for(setup);
    weir_ads_start(&self->firsts, setup, (size_t)sample);
    self->margin = weir_error_for_variance(setup, 0.25 / sample) + 0.5 / sample;
    return WEIR_OK;
}

static void release(void *state)
{
    rarity_state *self = state;
    if (self->firsts.setup)
        weir_minima_release(&self->seconds, self->firsts.setup->heap);
    weir_ads_release(&self->firsts);
}

/* Drops the second values of the keys that the sketch has dropped. */
static void tidy_seconds(rarity_state *self)
{
    weir_minima *seconds = &self->seconds;
    size_t kept = 0;
    weir_minima_sort(seconds);
    for (size_t i = 0; i < seconds->count; i++)
        if (weir_minima_find(&self->firsts.minima, seconds->entries[i].hash))
            seconds->entries[kept++] = seconds->entries[i];
    seconds->count = kept;
    weir_minima_settle(seconds);
}

static weir_status offer_second(rarity_state *self, weir_minimum offered, weir_error *error)
{
    if (weir_minima_is_full(&self->seconds)) {
        tidy_seconds(self);
        if (!weir_minima_grow(&self->seconds, self->firsts.setup->heap))
            return WEIR_FAIL_MEMORY(error);
    }
    weir_minima_offer(&self->seconds, offered);
    return WEIR_OK;
}

static weir_status offer(rarity_state *self, weir_minimum offered, weir_error *error)
{
    const weir_minimum *first = weir_minima_find(&self->firsts.minima, offered.hash);
    weir_status status =
        first ? offer_second(self, first->value > offered.value ? *first : offered, error)
              : WEIR_OK;
    return status ? status : weir_ads_offer(&self->firsts, offered, error);
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    rarity_state *self = state;
    uint32_t passed[WEIR_CORRELATED_BATCH];
    const weir_ads_filter *filter = &self->firsts.filter;
    size_t count = weir_ads_filter_apply(filter, self->firsts.setup->kernel, batch, passed);
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < count && !status; i++) {
        weir_minimum offered = {batch->values[passed[i]],
                                weir_swap_halves(weir_mix(batch->keys[passed[i]] ^ filter->salt))};
        status = offer(self, offered, error);
        if (!status && batch->weights && batch->weights[passed[i]] > 1)
            status = offer_second(self, offered, error);
    }
    return status;
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    rarity_state *self = state;
    weir_ads *firsts = &self->firsts;
    weir_status status = weir_ads_tidy(firsts, error);
    size_t selected = status ? 0 : weir_minima_count_to(&firsts->minima, threshold);
    if (!selected)
        return status;
    size_t room = (selected < firsts->sample ? selected : firsts->sample) + 1, once = 0;
    weir_lowest sample = {weir_heap_take(firsts->setup->heap, room, sizeof *sample.ranks), 0,
                          firsts->sample};
    if (!sample.ranks)
        return WEIR_FAIL_MEMORY(error);
    for (size_t i = selected; i--;)
        weir_lowest_offer(&sample, weir_swap_halves(firsts->minima.entries[i].hash));
    for (size_t i = 0; i < sample.count; i++) {
        const weir_minimum *second =
            weir_minima_find(&self->seconds, weir_swap_halves(sample.ranks[i]));
        once += !second || second->value > threshold;
    }
    weir_answer_share(answer, (double)once / (double)sample.count,
                      selected < firsts->sample ? 0 : self->margin);
    weir_heap_free(firsts->setup->heap, sample.ranks, room, sizeof *sample.ranks);
    return WEIR_OK;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    const rarity_state *other = other_state;
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < other->firsts.minima.count && !status; i++)
        status = offer(state, other->firsts.minima.entries[i], error);
    for (size_t i = 0; i < other->seconds.count && !status; i++)
        status = offer_second(state, other->seconds.entries[i], error);
    return status;
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    rarity_state *self = state;
    weir_status status = weir_ads_save(&self->firsts, writer, error);
    tidy_seconds(self);
    weir_minima_save(&self->seconds, writer);
    return status;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    rarity_state *self = state;
    weir_status status;
    if ((status = init(self, setup, error)) ||
        (status = weir_ads_read(&self->firsts, reader, error)))
        return status;
    return weir_minima_load(&self->seconds, setup->heap, reader) ? WEIR_OK
                                                                 : WEIR_FAIL_MEMORY(error);
}

const weir_correlated_engine weir_rarity_engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(rarity_state),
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
