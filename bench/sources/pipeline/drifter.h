/* Applies a plan's drift of values and keys to its tuples. */
#ifndef BENCH_SOURCES_PIPELINE_DRIFTER_H
#define BENCH_SOURCES_PIPELINE_DRIFTER_H

#include "sources/pipeline/plan.h"

typedef struct drifter drifter;

NEVER_NULL drifter *drifter_create(const stream_plan *plan, drift_walk *walk, uint64_t seed);
void drifter_destroy(drifter *self); /* accepts NULL */

void drifter_apply(drifter *self, frame *rows); /* to each frame in turn */

#endif
