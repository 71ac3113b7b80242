/* The key `shedder`: which queries and rates it can serve, and making one. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_SHEDDER_H
#define BENCH_EXPERIMENTS_SHEDDING_SHEDDER_H

#include "experiments/shedding/plan.h"

enum {
    SHEDDER_STREAM = 0 /* the kind has one shedder */
};

bool shedder_read(shedding_plan *plan, arena *memory, failure *why);

/* Once the source is open and its panes are counted. */
bool shedder_check(const shedding_plan *plan, const setup *self, failure *why);

/* What differs from one of a plan's shedders to the next. */
typedef struct {
    uint64_t seed, first_trial;
    size_t lanes;
    double mean_pane; /* tuples; it sizes a reservoir, unless the config does */
    const weir_allocator *allocator;
} shedder_order;

/* NULL on failure. */
weir_shedder *shedder_make(const shedding_plan *plan, shedder_order order, failure *why);

/* Passes on the error of a call of libweir, and is false if there was one. A plug-in's message
 * comes up this way. */
static inline bool succeeds(weir_status status, const weir_error *error, failure *why)
{
    if (status == WEIR_ERROR_MEMORY)
        memory_exhausted();
    return !status || fail(why, "%s", error->message);
}

#endif
