/* A plug-in as a correlated sketch. It gets the values as they were, not as the front encodes them,
 * and it is neither merged nor saved. */
#include "internal/order.h"
#include "plugins/complain.h"
#include "plugins/instance.h"

#include <math.h>

typedef struct {
    instance running;
    const weir_correlated_options *options;
    bool has_tuples;
} sketch_state;

static void declare_stream(void *options, const weir_stream_outline *stream)
{
    ((adapter_options *)options)->min = stream->min;
    ((adapter_options *)options)->max = stream->max;
}

static double footprint(const weir_correlated_setup *setup)
{
    (void)setup;
    return 0;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    sketch_state *self = state;
    const adapter_options *own = setup->method_options;
    const weir_correlated_options *options = self->options = &setup->options;
    weir_plugin_setting asked =
        instance_setting(weir_correlated_aggregate_names[options->aggregate]);
    asked.predicate = weir_predicate_names[options->predicate];
    uint64_t seed = instance_seed(options->seed);
    asked.seeds = &seed;
    asked.epsilon = options->epsilon;
    asked.delta = options->delta;
    asked.min = own->min;
    asked.max = own->max;
    asked.k = options->aggregate == WEIR_CORRELATED_FK ? options->k : NAN;
    return instance_create(&self->running, own, asked, error);
}

static void release(void *state)
{
    instance_destroy(&((sketch_state *)state)->running);
}

static double decode(const sketch_state *self, uint64_t code)
{
    code = self->options->predicate == WEIR_AT_LEAST ? ~code : code;
    if (self->options->value_type == WEIR_VALUE_REAL)
        return weir_real_of_order(code);
    return self->options->value_type == WEIR_VALUE_INT ? (double)(int64_t)(code ^ WEIR_SIGN_BIT)
                                                       : (double)code;
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    static const uint64_t no_keys[WEIR_CORRELATED_BATCH];
    sketch_state *self = state;
    double values[WEIR_CORRELATED_BATCH], ones[WEIR_CORRELATED_BATCH];
    for (size_t i = 0; i < batch->count; i++) {
        values[i] = decode(self, batch->values[i]);
        ones[i] = 1;
    }
    self->has_tuples = true;
    return INSTANCE_CALL(&self->running, error, update, batch->keys ? batch->keys : no_keys, values,
                         batch->weights ? batch->weights : ones, batch->count);
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    sketch_state *self = state;
    if (!self->has_tuples)
        return WEIR_OK;
    answer->low = answer->high = NAN;
    weir_plugin_answers into = {.size = sizeof into,
                                .estimate = &answer->estimate,
                                .low = &answer->low,
                                .high = &answer->high};
    weir_status status =
        INSTANCE_CALL(&self->running, error, query, decode(self, threshold), &into);
    /* An estimate within epsilon of the truth is itself an interval. */
    bool promises = self->running.owner->table.flags & WEIR_PLUGIN_GUARANTEED;
    double estimate = answer->estimate, epsilon = self->options->epsilon;
    weir_correlated_answer implied = {.low = promises ? estimate / (1 + epsilon) : 0,
                                      .high = promises ? estimate / (1 - epsilon) : INFINITY};
    if (self->options->aggregate == WEIR_CORRELATED_RARITY)
        weir_answer_share(&implied, estimate, promises ? epsilon : 1);
    answer->low = isnan(answer->low) ? implied.low : answer->low;
    answer->high = isnan(answer->high) ? implied.high : answer->high;
    return status;
}

static weir_status refuse(weir_error *error)
{
    return error ? complain(error, "a plug-in's sketch cannot be merged or saved")
                 : WEIR_ERROR_STATE;
}

static weir_status merge(void *state, const void *other, weir_error *error)
{
    (void)state;
    (void)other;
    return refuse(error);
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    (void)state;
    (void)writer;
    return refuse(error);
}

#define ENGINE(its_promise)                                                                        \
    {                                                                                              \
        .promise = (its_promise), .state_size = sizeof(sketch_state), .footprint = footprint,      \
        .init = init, .release = release, .update = update, .query = query, .merge = merge,        \
        .save = save                                                                               \
    }

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    static const weir_correlated_engine promising = ENGINE(WEIR_PROMISE_PROBABLE);
    static const weir_correlated_engine plain = ENGINE(WEIR_PROMISE_NONE);
    const adapter *self = (const adapter *)asked;
    const char *name = weir_correlated_aggregate_names[options->aggregate];
    if (string_equal(name, "heavy_hitters") || !adapter_serves(self, name))
        return NULL;
    return self->table.flags & WEIR_PLUGIN_GUARANTEED ? &promising : &plain;
}

void dress_as_sketch(adapter *self)
{
    self->registry = &weir_correlated_methods;
    self->sketch = (weir_correlated_method){.aggregates = self->table.queries
                                                              ? self->table.queries
                                                              : "count, sum, f0, f2, fk and rarity",
                                            .engine_for = engine_for,
                                            .declare_stream = declare_stream};
}
