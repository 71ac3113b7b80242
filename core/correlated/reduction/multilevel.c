/* The method of Tirthapura and Woodruff: their reduction over the sketches of F1 to F4, and their
 * sampling by levels for F0. */
#include "correlated/distinct/common.h"
#include "correlated/reduction/reduction.h"
#include "sketches/moment.h"

typedef struct {
    weir_reduction reduction;
    weir_moment_family family;
} moment_reduction;

static double footprint(const weir_correlated_setup *setup)
{
    const weir_multilevel_options *options = setup->method_options;
    return weir_reduction_footprint(
        setup, setup->options.k,
        weir_moment_counters(&setup->options, options->max_keys, options->width));
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    moment_reduction *self = state;
    const weir_multilevel_options *options = setup->method_options;
    self->family = weir_moment_family_for(setup, options->max_keys, options->width);
    return weir_reduction_start(&self->reduction, &self->family.base, setup, reader, error);
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    return load(state, setup, NULL, error);
}

#define OPERATIONS                                                                                 \
    WEIR_REDUCTION_OPERATIONS, .state_size = sizeof(moment_reduction), .footprint = footprint,     \
                               .init = init, .load = load

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    static const weir_correlated_engine sums = {OPERATIONS};
    static const weir_correlated_engine moments = {.takes_medians = true, OPERATIONS};
    if (options->aggregate == WEIR_CORRELATED_F0)
        return &weir_levels_engine;
    if (!weir_moment_serves(options))
        return NULL;
    return options->k == 1 ? &sums : &moments;
}

static void declare_stream(void *method_options, const weir_stream_outline *stream)
{
    weir_multilevel_options *options = method_options;
    options->min = stream->min;
    options->max = stream->max;
    options->min_weight = stream->least_weight;
    if (stream->keys)
        options->max_keys = stream->keys;
}

static const weir_param params[] = {
    WEIR_REDUCTION_PARAMS, WEIR_MOMENT_PARAMS(weir_multilevel_options), {0}};

static const weir_multilevel_options defaults = WEIR_MULTILEVEL_OPTIONS_INIT;

const weir_correlated_method weir_multilevel_correlated = {
    {"multilevel",
     "the published method of Tirthapura and Woodruff: levels of sketches, or of samples for F0",
     params, sizeof defaults, &defaults},
    "count, sum, f0, f2, and fk with k = 3 or 4",
    engine_for,
    declare_stream};

weir_status weir_correlated_create_multilevel(const weir_correlated_options *options,
                                              const weir_multilevel_options *multilevel,
                                              weir_correlated **sketch, weir_error *error)
{
    return weir_correlated_create(&weir_multilevel_correlated, options, multilevel, sketch, error);
}
