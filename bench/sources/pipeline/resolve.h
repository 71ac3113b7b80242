/* Checks a source's config, drift and request, and resolves them into a plan. */
#ifndef BENCH_SOURCES_PIPELINE_RESOLVE_H
#define BENCH_SOURCES_PIPELINE_RESOLVE_H

#include "sources/catalog.h"
#include "sources/pipeline/plan.h"

bool stream_plan_resolve(catalog *files, const config_node *config, const config_node *drift,
                         const source_request *request, stream_plan *self, failure *why);

#endif
