#include "sources/generate/values.h"

#include "internal/lanes.h"

typedef struct {
    double value;
} constant_options;

static const weir_param constant_params[] = {
    PARAM(constant_options, value, REAL, "the value"),
    {0},
};

static bool prepare_constant(const component *given, arena *memory, value_range *range,
                             failure *why)
{
    (void)memory, (void)why;
    double value = ((const constant_options *)given->options)->value;
    *range = (value_range){value, value, value == floor(value)};
    return true;
}

static double draw_constant(const void *options, dice *random)
{
    (void)random;
    return ((const constant_options *)options)->value;
}

static const distribution_type constant = {
    DESCRIPTOR(constant, "constant", "always the same value", .value = 1),
    .prepare = prepare_constant,
    .draw = draw_constant,
};

typedef struct {
    double min, max;
    bool integer;
} uniform_options;

static const weir_param uniform_params[] = {
    PARAM(uniform_options, min, REAL, "the least value", .min = -1e15, .max = 1e15),
    PARAM(uniform_options, max, REAL, "the greatest value", .min = -1e15, .max = 1e15),
    PARAM(uniform_options, integer, BOOL, "whole numbers only, both ends included"),
    {0},
};

static bool prepare_uniform(const component *given, arena *memory, value_range *range, failure *why)
{
    (void)memory;
    const uniform_options *self = given->options;
    if (self->min > self->max)
        return config_fail(why, given->node, "uniform: min is %s, which is above max, %s",
                           spell_number(self->min).text, spell_number(self->max).text);
    if (self->integer && (self->min != floor(self->min) || self->max != floor(self->max)))
        return config_fail(why, given->node, "uniform: with integer, min and max must be whole");
    *range = (value_range){self->min, self->max, self->integer};
    return true;
}

static inline double draw_uniform(const void *options, dice *random)
{
    const uniform_options *self = options;
    double width = self->max - self->min;
    if (self->integer)
        return self->min + (double)(int64_t)variate_below(&random->own, (uint64_t)width + 1);
    return self->min + width * weir_random_unit(&random->own);
}

/* With its own copies, the loop need not expect each value to overwrite them. */
static void fill_uniform(const void *options, dice *random, double *values, size_t count)
{
    uniform_options self = *(const uniform_options *)options;
    if (!self.integer) {
        variates_unit(&random->own, values, count);
        WEIR_EACH_LANE(i, count)
            values[i] = self.min + (self.max - self.min) * values[i];
        return;
    }
    dice state = *random;
    for (size_t i = 0; i < count; i++)
        values[i] = draw_uniform(&self, &state);
    *random = state;
}

static const distribution_type uniform = {
    DESCRIPTOR(uniform, "uniform", "equally likely between two ends", .max = 1),
    .prepare = prepare_uniform,
    .draw = draw_uniform,
    .fill = fill_uniform,
};

typedef struct {
    double mean, sd;
} normal_options;

static const weir_param normal_params[] = {
    PARAM(normal_options, mean, REAL, "the mean"),
    PARAM(normal_options, sd, REAL, "the standard deviation", NOT_NEGATIVE),
    {0},
};

static double draw_normal(const void *options, dice *random)
{
    const normal_options *self = options;
    return self->mean + self->sd * variate_normal(&random->own);
}

static void fill_normal(const void *options, dice *random, double *values, size_t count)
{
    const normal_options *self = options;
    variates_normal(&random->own, self->mean, self->sd, values, count);
}

static const distribution_type normal = {
    DESCRIPTOR(normal, "normal", "Gaussian", .sd = 1),
    .range = {-INFINITY, INFINITY},
    .draw = draw_normal,
    .fill = fill_normal,
};

typedef struct {
    double mu, sigma;
} lognormal_options;

static const weir_param lognormal_params[] = {
    PARAM(lognormal_options, mu, REAL, "the mean of the logarithm"),
    PARAM(lognormal_options, sigma, REAL, "the standard deviation of the logarithm", NOT_NEGATIVE),
    {0},
};

static double draw_lognormal(const void *options, dice *random)
{
    const lognormal_options *self = options;
    return exp(self->mu + self->sigma * variate_normal(&random->own));
}

static void fill_lognormal(const void *options, dice *random, double *values, size_t count)
{
    const lognormal_options *self = options;
    variates_normal(&random->own, self->mu, self->sigma, values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = exp(values[i]);
}

static const distribution_type lognormal = {
    DESCRIPTOR(lognormal, "lognormal", "with a normal logarithm", .sigma = 1),
    .range = {0, INFINITY},
    .draw = draw_lognormal,
    .fill = fill_lognormal,
};

typedef struct {
    double shape, scale;
} gamma_options;

static const weir_param gamma_params[] = {
    PARAM(gamma_options, shape, REAL, "the shape: the smaller, the more skewed", POSITIVE),
    PARAM(gamma_options, scale, REAL, "the mean over the shape", POSITIVE),
    {0},
};

static double draw_gamma(const void *options, dice *random)
{
    const gamma_options *self = options;
    return self->scale * variate_gamma(&random->own, self->shape);
}

static void fill_gamma(const void *options, dice *random, double *values, size_t count)
{
    const gamma_options *self = options;
    variates_gamma(&random->own, self->shape, self->scale, values, count);
}

static const distribution_type gamma_law = {
    DESCRIPTOR(gamma, "gamma", "positive and skewed, with a light tail", .shape = 1, .scale = 1),
    .range = {0, INFINITY},
    .draw = draw_gamma,
    .fill = fill_gamma,
};

typedef struct {
    double mean;
} exponential_options;

static const weir_param exponential_params[] = {
    PARAM(exponential_options, mean, REAL, "the mean", POSITIVE),
    {0},
};

static double draw_exponential(const void *options, dice *random)
{
    return ((const exponential_options *)options)->mean * variate_exponential(&random->own);
}

static const distribution_type exponential = {
    DESCRIPTOR(exponential, "exponential", "gamma with shape 1", .mean = 1),
    .range = {0, INFINITY},
    .draw = draw_exponential,
};

typedef struct {
    double shape, min;
} pareto_options;

static const weir_param pareto_params[] = {
    PARAM(pareto_options, shape, REAL, "the tail's exponent; up to 2 the variance is infinite",
          POSITIVE, REQUIRED),
    PARAM(pareto_options, min, REAL, "the least value", POSITIVE),
    {0},
};

static bool prepare_pareto(const component *given, arena *memory, value_range *range, failure *why)
{
    (void)memory, (void)why;
    *range = (value_range){((const pareto_options *)given->options)->min, INFINITY, false};
    return true;
}

static double draw_pareto(const void *options, dice *random)
{
    const pareto_options *self = options;
    return self->min * exp(variate_exponential(&random->own) / self->shape);
}

static const distribution_type pareto = {
    DESCRIPTOR(pareto, "pareto", "a power-law tail", .min = 1),
    .prepare = prepare_pareto,
    .draw = draw_pareto,
};

const weir_param zipf_params[] = {
    PARAM(zipf_options, n, INT, "the number of ranks", .min = 1, .max = 1e12, REQUIRED),
    PARAM(zipf_options, exponent, REAL, "rank k has weight k to the minus this", .max = 20),
    {0},
};

static bool prepare_zipf(const component *given, arena *memory, value_range *range, failure *why)
{
    (void)memory, (void)why;
    zipf_options *self = given->options;
    self->law = zipf_law_of(self->n, self->exponent);
    *range = (value_range){1, (double)self->n, true};
    return true;
}

static double draw_zipf(const void *options, dice *random)
{
    return variate_zipf(&random->own, &((const zipf_options *)options)->law);
}

static const distribution_type zipf = {
    DESCRIPTOR(zipf, "zipf", "ranks from 1 to n, by Zipf's law", .exponent = 1),
    .prepare = prepare_zipf,
    .draw = draw_zipf,
};

const weir_registry distribution_registry = {
    "distribution",
    "the values of a generated column",
    (const weir_descriptor *const[]){
        &constant.descriptor,
        &uniform.descriptor,
        &normal.descriptor,
        &lognormal.descriptor,
        &gamma_law.descriptor,
        &exponential.descriptor,
        &pareto.descriptor,
        &zipf.descriptor,
        &mixture_distribution.descriptor,
        NULL,
    },
};

void distribution_fill(const distribution *self, dice *random, double *values, size_t count)
{
    if (self->type->fill)
        self->type->fill(self->options, random, values, count);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = distribution_draw(self, random);
}

bool distribution_read(arena *memory, const config_node *node, distribution *found, failure *why)
{
    component given;
    if (!config_component(memory, node, &distribution_registry, &given, why))
        return false;
    const distribution_type *type = (const distribution_type *)given.descriptor;
    *found = (distribution){type, given.options, type->range};
    return !type->prepare || type->prepare(&given, memory, &found->range, why);
}

value_range value_range_join(value_range a, value_range b)
{
    return (value_range){fmin(a.min, b.min), fmax(a.max, b.max), a.integer && b.integer};
}
