/* The key `bounds`: which of them a setup can have, and which are guarantees under its shedder. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_BOUND_PLAN_H
#define BENCH_EXPERIMENTS_SHEDDING_BOUND_PLAN_H

#include "experiments/shedding/plan.h"

/* Before the source is opened. Narrows the request to the values that every bound declares
 * possible. */
bool bounds_read(const shedding_plan *plan, const setup *self, component_list *bounds,
                 source_request *request, failure *why);

/* Once it is open. Sets the plan's bounds, and what they need. */
bool bounds_plan(shedding_plan *plan, arena *memory, const component_list *bounds, failure *why);

/* Whether `range` goes by the shedder's threshold, in place of a least chance. */
bool bounds_go_by_threshold(const shedding_plan *plan);

/* Refuses a delta that a bound cannot resolve. `windows` are those that are scored. */
bool bounds_check_deltas(const shedding_plan *plan, const setup *self, double windows,
                         failure *why);

#endif
