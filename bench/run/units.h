#ifndef BENCH_RUN_UNITS_H
#define BENCH_RUN_UNITS_H

#include "run/plan.h"

/* Cuts the prepared setups into units, and keeps those of the plan's shard. */
void units_cut(plan *self);

#endif
