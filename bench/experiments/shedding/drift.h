/* Which changes of a stream can move the exact answer. Only those are for a detector to find. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_DRIFT_H
#define BENCH_EXPERIMENTS_SHEDDING_DRIFT_H

#include "experiments/shedding/plan.h"

/* Sets the plan's `moved_by`, once its source is open. */
bool drift_find_movers(shedding_plan *plan, const setup *self, failure *why);

bool drift_moves_the_answer(const shedding_plan *plan, const stream_change *change);

#endif
