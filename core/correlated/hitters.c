/* Correlated heavy hitters, from a sample of K tuples of every prefix of the values: `sampler` for
 * that aggregate. A key's estimated share is its share of the sample.
 *
 * Without weights the sample is uniform, and three bounds hold for each key, at level 1 - delta:
 * - its share is right within epsilon, if K >= ln(2 / delta) / (2 epsilon^2) (Hoeffding, 1963);
 * - with twice the asked share s it is listed, if K >= 4 ln(1 / delta) / s (Chernoff's lower tail);
 * - with half of s it is not, if K >= ln(1 / delta) / ((ln 2 - 1/2) s) (his upper tail).
 * With weights it is a priority sample, whose variance is no larger; there the promise is measured.
 *
 * Of n tuples it keeps about K (1 + ln(n / K)). Most updates end at one comparison. */
#include "correlated/prefix_sample.h"

#include "base/error.h"

#include <math.h>
#include <weir/sampler.h>

typedef struct {
    uint64_t random;
    double margin;
    weir_prefix_sample sample;
} hitters_state;

static double sample_for(const weir_correlated_setup *setup)
{
    const weir_correlated_options *asked = &setup->options;
    int64_t stated = ((const weir_sampler_options *)setup->method_options)->sample;
    double for_epsilon = log(2 / asked->delta) / (2 * asked->epsilon * asked->epsilon);
    double for_list = log(1 / asked->delta) / ((log(2) - 0.5) * asked->share);
    return stated ? (double)stated : ceil(fmax(for_epsilon, for_list));
}

static double footprint(const weir_correlated_setup *setup)
{
    return 8 * sample_for(setup) * (double)sizeof(weir_sampled);
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    (void)error;
    double size = sample_for(setup);
    *(hitters_state *)state = (hitters_state){weir_seed_branch(setup->options.seed, 0),
                                              sqrt(log(2 / setup->options.delta) / (2 * size)),
                                              {.heap = setup->heap, .size = (size_t)size}};
    return WEIR_OK;
}

static void release(void *state)
{
    weir_prefix_sample_release(&((hitters_state *)state)->sample);
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    hitters_state *self = state;
    for (size_t i = 0; i < batch->count; i++)
        if (!weir_prefix_sample_offer_at_random(&self->sample, &self->random, batch->values[i],
                                                batch->keys[i],
                                                batch->weights ? batch->weights[i] : 1))
            return WEIR_FAIL_MEMORY(error);
    return WEIR_OK;
}

/* A sampled tuple stands for its weight over its chance of being sampled. */
static weir_status weigh_keys(void *state, uint64_t threshold, weir_key_weights *found,
                              weir_error *error)
{
    hitters_state *self = state;
    weir_drawn drawn = {0};
    if (!weir_prefix_sample_draw(&self->sample, threshold, &drawn))
        return WEIR_FAIL_MEMORY(error);
    *found = (weir_key_weights){drawn.items, 0, drawn.capacity, drawn.rate < 1 ? self->margin : 0};
    for (size_t i = 0; i < drawn.count; i++) {
        weir_weighed_key tuple = drawn.items[i];
        if (!found->count || found->items[found->count - 1].key != tuple.key)
            found->items[found->count++] = (weir_weighed_key){tuple.key, 0};
        found->items[found->count - 1].weight += fmax(tuple.weight * drawn.rate, 1);
    }
    return WEIR_OK;
}

static void visit_keys(const void *state, weir_key_visitor *visit, void *context)
{
    const weir_prefix_sample *sample = &((const hitters_state *)state)->sample;
    for (size_t i = 0; i < sample->count; i++)
        visit(context, sample->items[i].key);
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    hitters_state *self = state;
    const hitters_state *other = other_state;
    self->random = weir_seed_branch(self->random, other->random);
    return weir_prefix_sample_merge(&self->sample, &other->sample) ? WEIR_OK
                                                                   : WEIR_FAIL_MEMORY(error);
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    hitters_state *self = state;
    weir_write_u64(writer, self->random);
    return weir_prefix_sample_save(&self->sample, writer) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    hitters_state *self = state;
    weir_status status = init(self, setup, error);
    self->random = weir_read_u64(reader);
    if (!weir_prefix_sample_load(&self->sample, reader))
        return WEIR_FAIL_MEMORY(error);
    return status;
}

const weir_correlated_engine weir_hitters_engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(hitters_state),
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .weigh_keys = weigh_keys,
    .visit_keys = visit_keys,
    .merge = merge,
    .save = save,
    .load = load,
};
