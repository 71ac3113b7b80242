/* A flow under one planner and capacity, scored against the flow that sheds nothing. */
#ifndef BENCH_EXPERIMENTS_NETWORK_CONTENDER_H
#define BENCH_EXPERIMENTS_NETWORK_CONTENDER_H

#include "experiments/network/flow.h"

typedef struct {
    flow running;
    const unit *work;
    int64_t cell, trial;
    const char *label; /* NULL for the baseline, which emits no rows */
    const char *planner_name;
    struct node_tally *tallies;
    double seconds, spent, offered, planned_peak;
    arena memory;
} contender;

/* A NULL `planner` makes the baseline: `hoeffding` with raw answers. Stop it whether or not it
 * starts. */
weir_status contender_start(contender *self, const unit *work, const point *at, int64_t trial,
                            const component *planner, weir_error *error);
void contender_stop(contender *self);

/* Accounts for the stretch that the present plan has served. */
void contender_end_plan(contender *self, const flow *exact, double start, double seconds);

/* Closes a query's pane, after `exact` has. `start` is that of the window, if one ends. */
weir_status contender_close_pane(contender *self, const flow *exact, size_t node, double start,
                                 weir_error *error);

void contender_report(const contender *self, const contender *baseline);

#endif
