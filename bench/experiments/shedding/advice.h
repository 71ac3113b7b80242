/* The least rates that keep a shedding config within (epsilon, delta): by each bound's formula, and
 * for each method by simulation. Where a config has several cells or outputs, the worst counts.
 * The verdict alone picks the best of several shedders. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_ADVICE_H
#define BENCH_EXPERIMENTS_SHEDDING_ADVICE_H

#include "config/node.h"
#include "store/result.h"

/* The config that is advised on, and the means to run it. */
typedef struct {
    const config_node *root;
    /* `root` with a KEY=VALUE applied; NULL on failure. */
    const config_node *(*override)(void *context, const config_node *root, char *assignment,
                                   failure *why);
    bool (*compute)(void *context, const config_node *root, result *made, failure *why);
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
    /* The one shedder, method, bound and rate to use, in words; NULL if only rate 1 will do. */
    const char *verdict, *verdict_evidence;
    size_t shedder_count; /* of those that were compared */
} advice;

bool advice_compute(arena *memory, const advised_sweep *sweep, double epsilon, double delta,
                    advice *found, failure *why);

#endif
