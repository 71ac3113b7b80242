/* The first half of reading a recipe: which columns it needs, and where each comes from. */
#ifndef BENCH_SOURCES_PIPELINE_COLUMNS_H
#define BENCH_SOURCES_PIPELINE_COLUMNS_H

#include "sources/options.h"
#include "sources/pipeline/plan.h"

/* Sets the recipe's file, shape, slots, outputs, keys, tests and drift, and the file's facts. */
bool slots_resolve(catalog *files, const source_options *options, const config_node *drift,
                   const source_request *request, recipe *into, failure *why);

/* Before drift. */
value_range slot_range(const recipe *owner, size_t index);

#endif
