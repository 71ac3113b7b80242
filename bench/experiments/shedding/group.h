/* The key `group_by`. The pass answers each window for all groups together, as it always does. A
 * table of libweir then divides those answers among the groups, which are scored in its place. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_GROUP_H
#define BENCH_EXPERIMENTS_SHEDDING_GROUP_H

#include "experiments/shedding/pass.h"

#include <weir/groups.h>

/* group_plan.c */

/* Refuses what cannot be grouped. Call it once the query is read, and before the bounds are. */
bool group_check(const shedding_plan *plan, const setup *self, failure *why);

/* For these two, `rate` is the sweep's highest. */

/* Adds the tables of one rate and trial to the plan's `lane_bytes`, and refuses too many groups. */
bool group_size(shedding_plan *plan, double rate, double window_tuples, failure *why);

/* Adds to the kind's estimates of its work. */
void group_estimate_work(const shedding_plan *plan, double rate, double panes, workload *work);

/* group_pass.c */

typedef struct group_pass group_pass;

group_pass *group_pass_create(pass *whole);
void group_pass_destroy(group_pass *self); /* accepts NULL */

/* Gives a table what a shedder kept of tuples in the plan's layout. */
weir_status group_add_kept(weir_groups *groups, const weir_kept *kept, weir_error *error);

/* The next three set the pass's `failed` if a table passes its limit. */

/* Every piece of the stream, before the shedder. */
void group_pass_offer(group_pass *self, const pane_piece *piece);

/* A kept_visitor, whose context is the group_pass. */
void group_pass_keep(void *context, size_t rate_index, const weir_kept *by_lane);

/* Once the shedders have decided on all of the pane. */
void group_pass_close_pane(group_pass *self);

/* Scores, and emits if they are kept, the groups' shares of the pass's latest answers. */
void group_pass_score(group_pass *self, size_t rate_index, size_t window);

/* The rows of `errors`, `bounds` and `changes`. */
void group_pass_emit(const group_pass *self);

#endif
