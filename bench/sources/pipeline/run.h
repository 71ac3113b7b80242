/* Follows a plan, a frame at a time:
 *
 *     arrivals or the file -> drawn columns -> order -> drift -> where -> deletions -> checks */
#ifndef BENCH_SOURCES_PIPELINE_RUN_H
#define BENCH_SOURCES_PIPELINE_RUN_H

#include "sources/pipeline/plan.h"

typedef struct stream_run stream_run;

stream_run *stream_run_create(const stream_plan *plan, int64_t trial, failure *why);
void stream_run_destroy(stream_run *self); /* accepts NULL */

/* `rows` has the plan's shape and room for FRAME_ROWS. It is left empty at the end. */
bool stream_run_next(stream_run *self, frame *rows, failure *why);

#endif
