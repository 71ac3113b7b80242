/* Distributions of keys. To add one, define a key_type and list it in keys.c. */
#ifndef BENCH_SOURCES_GENERATE_KEYS_H
#define BENCH_SOURCES_GENERATE_KEYS_H

#include "sources/generate/values.h"

/* What a key may depend on. */
typedef struct {
    uint64_t index;
    double value;
} key_context;

typedef struct key_law key_law;

typedef struct {
    weir_descriptor descriptor;
    /* Optional: checks and completes the options. `values` is NULL if the stream has none. */
    bool (*prepare)(const component *given, arena *memory, const value_range *values, key_law *law,
                    failure *why);
    uint64_t (*draw)(const void *options, key_context tuple, uint64_t *random);
} key_type;

struct key_law {
    const key_type *type;
    const void *options;
    bool reads_values;
    double most_keys; /* that it can give; infinite if `prepare` does not say */
};

extern const weir_registry key_registry;

bool key_law_read(arena *memory, const config_node *node, const value_range *values, key_law *found,
                  failure *why);

static inline uint64_t key_law_draw(const key_law *self, key_context tuple, uint64_t *random)
{
    return self->type->draw(self->options, tuple, random);
}

#endif
