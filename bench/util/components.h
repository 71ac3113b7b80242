/* Every component that a config can name: those of a registry, then those that plug-ins added. */
#ifndef BENCH_UTIL_COMPONENTS_H
#define BENCH_UTIL_COMPONENTS_H

#include "internal/descriptor.h"

/* Ends with NULL. Good until the next components_add. */
const weir_descriptor *const *components_of(const weir_registry *registry);

/* NULL if there is none. */
const weir_descriptor *components_find(const weir_registry *registry, const char *name);

/* Only before any thread starts. `added` must last as long as the program. */
void components_add(const weir_registry *registry, const weir_descriptor *added);

#endif
