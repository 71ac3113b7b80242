#include "sources/generate/keys.h"

/* Above every other key, and still exact as a double. */
#define HEAVY_KEY UINT64_C(1000000000000000)

typedef struct {
    int64_t n;
} uniform_options;

static const weir_param uniform_params[] = {
    PARAM(uniform_options, n, INT, "the number of keys", .min = 1, .max = 1e15, REQUIRED),
    {0},
};

static uint64_t draw_uniform(const void *options, key_context tuple, uint64_t *random)
{
    (void)tuple;
    return variate_below(random, (uint64_t)((const uniform_options *)options)->n);
}

static bool prepare_uniform(const component *given, arena *memory, const value_range *values,
                            key_law *law, failure *why)
{
    (void)memory, (void)values, (void)why;
    law->most_keys = (double)((const uniform_options *)given->options)->n;
    return true;
}

static const key_type uniform = {
    DESCRIPTOR(uniform, "uniform", "keys from 0 to n - 1, equally likely", 0),
    .prepare = prepare_uniform,
    .draw = draw_uniform,
};

static bool prepare_zipf(const component *given, arena *memory, const value_range *values,
                         key_law *law, failure *why)
{
    (void)memory, (void)values, (void)why;
    zipf_options *self = given->options;
    self->law = zipf_law_of(self->n, self->exponent);
    law->most_keys = (double)self->n;
    return true;
}

static uint64_t draw_zipf(const void *options, key_context tuple, uint64_t *random)
{
    (void)tuple;
    return (uint64_t)variate_zipf(random, &((const zipf_options *)options)->law);
}

static const key_type zipf = {
    DESCRIPTOR(zipf, "zipf", "keys from 1 to n, by Zipf's law", .exponent = 1),
    .prepare = prepare_zipf,
    .draw = draw_zipf,
};

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is key_type's. */
static uint64_t draw_distinct(const void *options, key_context tuple, uint64_t *random)
{
    (void)options, (void)random;
    return tuple.index;
}

static const key_type distinct = {
    {.name = "distinct", .help = "a new key for every tuple"},
    .draw = draw_distinct,
};

/* Equal bands of value. It begins the options of the keys that follow the value. */
typedef struct {
    int64_t bands;
    double min, max;
} banding;

#define BAND_ENDS                                                                                  \
    PARAM(banding, min, REAL, "where the bands begin; by default at the least value"),             \
        PARAM(banding, max, REAL, "where the bands end; by default at the greatest value")

static bool prepare_bands(const component *given, arena *memory, const value_range *values,
                          key_law *law, failure *why)
{
    (void)memory;
    banding *self = given->options;
    if (!values)
        return config_fail(why, given->node, "these keys follow the values, and there are none");
    law->reads_values = true;
    self->min = isnan(self->min) ? values->min : self->min;
    self->max = isnan(self->max) ? values->max : self->max;
    return (isfinite(self->max - self->min) && self->min < self->max) ||
           config_fail(
               why, given->node,
               "cannot cut the values from %g to %g into bands; give the keys a min and max",
               self->min, self->max);
}

/* The whole part is the band. Values past the ends join the outer bands. */
static double band_position(const banding *self, double value)
{
    double bands = (double)self->bands;
    double position = (value - self->min) / (self->max - self->min) * bands;
    return position >= bands ? bands - 1 : position > 0 ? position : 0;
}

typedef struct {
    banding cut;
    int64_t per_band;
} correlated_options;

static const weir_param correlated_params[] = {
    PARAM(banding, bands, INT, "the number of equal bands of value", .min = 1, .max = 1e7),
    PARAM(correlated_options, per_band, INT, "the keys of each band", .min = 1, .max = 1e7),
    BAND_ENDS,
    {0},
};

static uint64_t draw_correlated(const void *options, key_context tuple, uint64_t *random)
{
    const correlated_options *self = options;
    uint64_t band = (uint64_t)band_position(&self->cut, tuple.value);
    return band * (uint64_t)self->per_band + variate_below(random, (uint64_t)self->per_band);
}

static const key_type correlated = {
    DESCRIPTOR(correlated, "correlated", "each band of values has keys of its own",
               .cut = {500, NAN, NAN}, .per_band = 8),
    .prepare = prepare_bands,
    .draw = draw_correlated,
};

typedef struct {
    banding cut;
    const config_node *others;
    double share;
    key_law rest;
} heavy_options;

static const weir_param heavy_params[] = {
    PARAM(heavy_options, others, NODE, "the keys of the other tuples", REQUIRED),
    PARAM(heavy_options, share, REAL, "its share of the tuples, or of each band", PROBABILITY,
          REQUIRED),
    PARAM(banding, bands, INT,
          "if above 0, it takes the middle of each of so many bands of value, not random tuples",
          .max = 1e7),
    BAND_ENDS,
    {0},
};

static bool prepare_heavy(const component *given, arena *memory, const value_range *values,
                          key_law *law, failure *why)
{
    heavy_options *self = given->options;
    if (!key_law_read(memory, self->others, values, &self->rest, why))
        return false;
    law->reads_values = self->rest.reads_values;
    return !self->cut.bands || prepare_bands(given, memory, values, law, why);
}

static uint64_t draw_heavy(const void *options, key_context tuple, uint64_t *random)
{
    const heavy_options *self = options;
    double place =
        self->cut.bands ? band_position(&self->cut, tuple.value) : weir_random_unit(random);
    bool is_heavy = fabs(place - (double)(int64_t)place - 0.5) < self->share / 2;
    return is_heavy ? HEAVY_KEY : key_law_draw(&self->rest, tuple, random);
}

static const key_type heavy = {
    DESCRIPTOR(heavy, "heavy", "one frequent key, 10^15, among others", .cut = {0, NAN, NAN}),
    .prepare = prepare_heavy,
    .draw = draw_heavy,
};

const weir_registry key_registry = {
    "key distribution",
    "the keys of a generated stream",
    (const weir_descriptor *const[]){
        &uniform.descriptor,
        &zipf.descriptor,
        &distinct.descriptor,
        &correlated.descriptor,
        &heavy.descriptor,
        NULL,
    },
};

bool key_law_read(arena *memory, const config_node *node, const value_range *values, key_law *found,
                  failure *why)
{
    component given;
    if (!config_component(memory, node, &key_registry, &given, why))
        return false;
    *found = (key_law){.type = (const key_type *)given.descriptor,
                       .options = given.options,
                       .most_keys = INFINITY};
    return !found->type->prepare || found->type->prepare(&given, memory, values, found, why);
}
