/* The first half of resolving a plan: which columns it needs, and where each comes from. */
#ifndef BENCH_SOURCES_PIPELINE_COLUMNS_H
#define BENCH_SOURCES_PIPELINE_COLUMNS_H

#include "sources/catalog.h"
#include "sources/options.h"
#include "sources/pipeline/plan.h"

/* Sets the plan's file, shape, columns, outputs, keys, tests and drift, and the file's facts. */
bool plan_columns_resolve(catalog *files, const source_options *options, const config_node *drift,
                          const source_request *request, stream_plan *into, failure *why);

#endif
