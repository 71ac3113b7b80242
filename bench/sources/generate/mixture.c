#include "sources/generate/values.h"

typedef struct {
    const config_node *components, *weights;
    bool joint;
    size_t count;
    distribution *parts;
    double *running_weights;
} mixture_options;

static const weir_param mixture_params[] = {
    PARAM(mixture_options, components, NODE, "a list of distributions", REQUIRED),
    PARAM(mixture_options, weights, NODE, "how often each is chosen; by default, equally"),
    PARAM(mixture_options, joint, BOOL,
          "choose as the tuple's other joint mixtures do, to make clusters in several columns"),
    {0},
};

static bool prepare(const component *given, arena *memory, value_range *range, failure *why)
{
    static const weir_param weight_param = {.name = "a weight", .type = WEIR_PARAM_REAL, POSITIVE};
    mixture_options *self = given->options;
    self->count = config_length(self->components);
    if (!self->count)
        return config_fail(why, self->components, "a mixture needs at least one component");
    if (self->weights && config_length(self->weights) != self->count)
        return config_fail(why, self->weights, "the mixture has %zu components but %zu weights",
                           self->count, config_length(self->weights));

    self->parts = arena_new(memory, self->count, sizeof *self->parts);
    self->running_weights = arena_new(memory, self->count, sizeof *self->running_weights);
    *range = (value_range){INFINITY, -INFINITY, true};
    double total = 0;
    for (size_t i = 0; i < self->count; i++) {
        double weight = 1;
        if (!distribution_read(memory, config_item(self->components, i), &self->parts[i], why) ||
            (self->weights &&
             !config_read(config_item(self->weights, i), &weight_param, &weight, why)))
            return false;
        self->running_weights[i] = total += weight;
        *range = value_range_join(*range, self->parts[i].range);
    }
    return true;
}

static double draw(const void *options, dice *random)
{
    const mixture_options *self = options;
    double mark = weir_random_unit(self->joint ? &random->joint : &random->own) *
                  self->running_weights[self->count - 1];
    size_t chosen = 0;
    for (size_t i = 0; i + 1 < self->count; i++)
        chosen += mark >= self->running_weights[i];

    /* The part must not advance the joint state, or columns would fall out of step. */
    dice inner = {random->own, weir_mix(~(self->joint ? random->joint : random->own))};
    double value = distribution_draw(&self->parts[chosen], &inner);
    random->own = inner.own;
    return value;
}

const distribution_type mixture_distribution = {
    DESCRIPTOR(mixture, "mixture", "each value from one of several distributions", 0),
    .prepare = prepare,
    .draw = draw,
};
