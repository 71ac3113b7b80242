/* The least rates that keep a shedding config within (epsilon, delta): by each bound's formula, and
 * for each method by simulation. Where a config has several cells or outputs, the worst counts. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_ADVICE_H
#define BENCH_EXPERIMENTS_SHEDDING_ADVICE_H

#include "config/node.h"
#include "store/result.h"

/* The config that is advised on, and the means to run it. */
typedef struct {
    const config_node *root;
    /* Applies a KEY=VALUE to the config, for good. */
    bool (*override)(void *context, char *assignment, failure *why);
    bool (*compute)(void *context, result *made, failure *why);
    void *context;
} advised_sweep;

typedef struct {
    const char *name;
    double rate;          /* three digits, rounded up; above 0.99 it is 1 */
    const char *evidence; /* what was observed at that rate, in words */
} advised_rate;

typedef struct {
    advised_rate *bounds, *methods;
    size_t bound_count, method_count;
} advice;

bool advice_compute(arena *memory, const advised_sweep *sweep, double epsilon, double delta,
                    advice *found, failure *why);

#endif
