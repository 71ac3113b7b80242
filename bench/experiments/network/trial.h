#ifndef BENCH_EXPERIMENTS_NETWORK_TRIAL_H
#define BENCH_EXPERIMENTS_NETWORK_TRIAL_H

#include "experiments/kind.h"

/* Runs every planner at each of the unit's capacities, in one pass over the sources. The unit's
 * state is its network, and its stream the network whose sources are staged. */
bool network_run_trial(const unit *work, int64_t trial, failure *why);

#endif
