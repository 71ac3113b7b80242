#ifndef BENCH_RUN_UNITS_H
#define BENCH_RUN_UNITS_H

#include "run/plan.h"

/* Cuts the jobs, which are units of any size, and makes that share of them the plan's units. */
void units_cut(plan *self, const planned_unit *jobs, size_t count, shard share);

#endif
