/* Distributions of values. To add one, define a distribution_type and list it in values.c. */
#ifndef BENCH_SOURCES_GENERATE_VALUES_H
#define BENCH_SOURCES_GENERATE_VALUES_H

#include "sources/generate/variates.h"
#include "sources/params.h"

typedef struct {
    double min, max; /* may be infinite */
    bool integer;
} value_range;

value_range value_range_join(value_range a, value_range b);

/* Two random states: a column's own, and one that starts alike in all columns. */
typedef struct {
    uint64_t own, joint;
} dice;

typedef struct {
    weir_descriptor descriptor;
    value_range range;
    /* Optional: checks and completes the options, and narrows the range. */
    bool (*prepare)(const component *given, arena *memory, value_range *range, failure *why);
    double (*draw)(const void *options, dice *random);
    /* Optional: as `count` calls of `draw`, but faster. */
    void (*fill)(const void *options, dice *random, double *values, size_t count);
} distribution_type;

typedef struct {
    const distribution_type *type;
    const void *options;
    value_range range;
} distribution;

extern const weir_registry distribution_registry;
extern const distribution_type mixture_distribution;

bool distribution_read(arena *memory, const config_node *node, distribution *found, failure *why);

static inline double distribution_draw(const distribution *self, dice *random)
{
    return self->type->draw(self->options, random);
}

void distribution_fill(const distribution *self, dice *random, double *values, size_t count);

/* Zipf's law serves for keys too. */
typedef struct {
    int64_t n;
    double exponent;
    zipf_law law;
} zipf_options;

extern const weir_param zipf_params[];

#endif
