/* Correlated F0 by a bottom-k all-distances sketch with the historic inverse probability estimator
 * (Cohen, "All-distances sketches, revisited", PODS 2014).
 *
 * Line the keys up by their least value, and give each a random rank. A key is kept if its rank is
 * among the k lowest up to it. Given the keys before it, that has a known probability, and the key
 * stands for the inverse of that many. The sum is exact up to k keys and unbiased beyond, with a
 * relative variance of at most 1 / (2 (k - 1)).
 *
 * Of D keys it keeps about k (1 + ln(D / k)). A filter turns away the tuples that cannot be kept;
 * the rest gather in a map, which is pruned whenever it fills. */
#include <weir/distinct.h>

#include "correlated/distinct/ads.h"
#include "correlated/lowest.h"

#include "base/error.h"

enum {
    LEAST_SAMPLE = 3,
    /* Even 2^64 keys leave about 45 k. More than this, and the ranks are not random. */
    MOST_KEPT_PER_SAMPLE = 80
};

static double sample_for(const weir_correlated_setup *setup)
{
    const weir_ads_options *options = setup->method_options;
    return options->sample
               ? (double)options->sample
               : ceil(WEIR_SIZE_MARGIN * (ceil(0.5 / weir_allowed_variance(setup)) + 2));
}

static double footprint(const weir_correlated_setup *setup)
{
    return 16 * sample_for(setup) * (double)sizeof(weir_minimum);
}

void weir_ads_start(weir_ads *self, const weir_correlated_setup *setup, size_t sample)
{
    self->setup = setup;
    self->sample = sample;
    self->filter.salt = weir_salt(setup);
    for (int step = 0; step < WEIR_ADS_STEPS; step++)
        self->filter.values[step] = self->filter.hashes[step] = UINT64_MAX;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    weir_ads *self = state;
    double sample = sample_for(setup);
    weir_ads_start(self, setup, (size_t)sample);
    self->relative_error = weir_error_for_variance(setup, WEIR_SIZE_MARGIN * 0.5 / (sample - 1));
    return WEIR_OK;
}

static void forget_sums(weir_ads *self)
{
    weir_heap_free(self->setup->heap, self->sums, self->sum_count, sizeof *self->sums);
    self->sums = NULL;
}

void weir_ads_release(void *state)
{
    weir_ads *self = state;
    if (!self->setup)
        return;
    weir_minima_release(&self->minima, self->setup->heap);
    forget_sums(self);
}

/* Keeps the sorted entries that belong in the sketch, and fills in their sums if there is room for
 * them. Once the k lowest ranks all start with more than s zeros, nothing later of step s can be
 * kept. */
static void sweep(weir_ads *self, weir_lowest *lowest)
{
    weir_minima *minima = &self->minima;
    size_t kept = 0;
    double sum = 0;
    int step = 0;
    for (size_t i = 0; i < minima->count; i++) {
        weir_minimum entry = minima->entries[i];
        bool was_full = weir_lowest_is_full(lowest);
        uint64_t bar = was_full ? lowest->ranks[0] : UINT64_MAX;
        if (!weir_lowest_offer(lowest, weir_swap_halves(entry.hash)))
            continue;
        if (self->sums)
            self->sums[kept] = sum += 0x1p64 / (double)bar;
        minima->entries[kept++] = entry;
        for (; was_full && step + 1 < WEIR_ADS_STEPS && !(lowest->ranks[0] >> (63 - step));
             step++) {
            self->filter.values[step] = entry.value;
            self->filter.hashes[step] = entry.hash;
        }
    }
    minima->count = kept;
}

static bool sort_and_sweep(weir_ads *self)
{
    weir_heap *heap = self->setup->heap;
    size_t room = (self->minima.count < self->sample ? self->minima.count : self->sample) + 1;
    weir_lowest lowest = {weir_heap_take(heap, room, sizeof *lowest.ranks), 0, self->sample};
    if (!lowest.ranks)
        return false;
    weir_minima_sort(&self->minima);
    sweep(self, &lowest);
    weir_heap_free(heap, lowest.ranks, room, sizeof *lowest.ranks);
    weir_minima_settle(&self->minima);
    return true;
}

static weir_status prune(weir_ads *self, weir_error *error)
{
    forget_sums(self);
    return sort_and_sweep(self) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

weir_status weir_ads_tidy(weir_ads *self, weir_error *error)
{
    return self->minima.changed ? prune(self, error) : WEIR_OK;
}

/* Only queries need the sums, so a sketch that is still being fed goes without. */
static weir_status prepare_sums(weir_ads *self, weir_error *error)
{
    weir_status status = weir_ads_tidy(self, error);
    if (status || self->sums)
        return status;
    self->sum_count = self->minima.count;
    self->sums = weir_heap_take(self->setup->heap, self->sum_count, sizeof *self->sums);
    if (self->sums && sort_and_sweep(self))
        return WEIR_OK;
    forget_sums(self);
    return WEIR_FAIL_MEMORY(error);
}

static weir_status check_size(const weir_ads *self, weir_error *error)
{
    if (self->minima.count / MOST_KEPT_PER_SAMPLE < self->sample)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                     "ads: it keeps %zu keys, far more than chance allows, so the stream depends "
                     "on the seed; choose a seed that its source cannot know",
                     self->minima.count);
}

static weir_status make_room(weir_ads *self, weir_error *error)
{
    weir_status status;
    if (self->minima.count > self->sample &&
        ((status = prune(self, error)) || (status = check_size(self, error))))
        return status;
    return weir_minima_grow(&self->minima, self->setup->heap) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

weir_status weir_ads_offer(weir_ads *self, weir_minimum offered, weir_error *error)
{
    weir_status status = weir_minima_is_full(&self->minima) ? make_room(self, error) : WEIR_OK;
    if (!status)
        weir_minima_offer(&self->minima, offered);
    return status;
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    weir_ads *self = state;
    uint32_t passed[WEIR_CORRELATED_BATCH];
    size_t count = weir_ads_filter_apply(&self->filter, self->setup->kernel, batch, passed);
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < count && !status; i++) {
        uint64_t hash = weir_swap_halves(weir_mix(batch->keys[passed[i]] ^ self->filter.salt));
        status = weir_ads_offer(self, (weir_minimum){batch->values[passed[i]], hash}, error);
    }
    return status;
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    weir_ads *self = state;
    weir_status status = prepare_sums(self, error);
    if (status || (status = check_size(self, error)))
        return status;
    size_t count = weir_minima_count_to(&self->minima, threshold);
    weir_answer_within(answer, count ? self->sums[count - 1] : 0,
                       count < self->sample ? 0 : self->relative_error);
    return WEIR_OK;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    const weir_ads *other = other_state;
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < other->minima.count && !status; i++)
        status = weir_ads_offer(state, other->minima.entries[i], error);
    return status;
}

weir_status weir_ads_save(void *state, weir_writer *writer, weir_error *error)
{
    weir_ads *self = state;
    weir_status status = weir_ads_tidy(self, error);
    if (!status)
        weir_minima_save(&self->minima, writer);
    return status;
}

weir_status weir_ads_read(weir_ads *self, weir_reader *reader, weir_error *error)
{
    if (!weir_minima_load(&self->minima, self->setup->heap, reader))
        return WEIR_FAIL_MEMORY(error);
    size_t saved = self->minima.count;
    weir_status status = prune(self, error);
    weir_read_require(reader, status || self->minima.count == saved);
    return status;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    weir_status status = init(state, setup, error);
    return status ? status : weir_ads_read(state, reader, error);
}

static const weir_correlated_engine engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(weir_ads),
    .prefers_rising = true,
    .footprint = footprint,
    .init = init,
    .release = weir_ads_release,
    .update = update,
    .query = query,
    .merge = merge,
    .save = weir_ads_save,
    .load = load,
};

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    if (options->aggregate == WEIR_CORRELATED_RARITY)
        return &weir_rarity_engine;
    return options->aggregate == WEIR_CORRELATED_F0 ? &engine : NULL;
}

static const weir_param params[] = {
    {.name = "sample",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(weir_ads_options, sample),
     .min = LEAST_SAMPLE,
     .max = 1e9,
     .help = "keys behind an estimate, and the count below which it is exact; by default it "
             "follows from epsilon and delta"},
    {0}};

static const weir_ads_options defaults = WEIR_ADS_OPTIONS_INIT;

const weir_correlated_method weir_ads_correlated = {
    .descriptor = {"ads",
                   "f0 or rarity by an all-distances sketch: unbiased, and fastest on most orders",
                   params, sizeof defaults, &defaults},
    .aggregates = "f0 and rarity",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_ads(const weir_correlated_options *options,
                                       const weir_ads_options *ads, weir_correlated **sketch,
                                       weir_error *error)
{
    return weir_correlated_create(&weir_ads_correlated, options, ads, sketch, error);
}
