/* One window of up to WEIR_BLOCK series, on its way from evidence to answers. */
#ifndef WEIR_METHODS_ADAPTIVE_BLOCK_H
#define WEIR_METHODS_ADAPTIVE_BLOCK_H

#include "internal/method.h"
#include "methods/adaptive/follower.h"

#include <weir/adaptive.h>

/* The arrays of state that a count, total or mean has besides its followers'. */
enum {
    WEIR_UNREST,      /* a fading mean of the squared moves from the raw answer, over their noise */
    WEIR_FAILING,     /* a fading count of the sampled tuples that failed the filter */
    WEIR_FILTERED,    /* and of all the sampled tuples */
    WEIR_LAST_WEIGHT, /* the dropped size that a kept tuple last stood for */
    WEIR_BLOCK_ARRAYS
};

typedef struct {
    /* The sample at one rate that stands for the evidence, and the part of the answer that it
     * fixes. */
    _Alignas(64) double rate[WEIR_BLOCK];
    double known[WEIR_BLOCK];
    /* The size of all that was dropped, counted or implied by the shedder's pace; else NaN. */
    double dropped_sizes[WEIR_BLOCK];
    /* The flow is the arrivals or, where the dropped size is known, the share that passes. */
    weir_sightings flow_seen, value_seen;
    weir_beliefs flow, value;

    const weir_adaptive_options *options;
    weir_evidence evidence;
    weir_answers answers;
    double *state;
    size_t totalled; /* series whose dropped size is known */
    bool filtered;   /* whether any of those has a filter */
} weir_block;

static inline double *weir_block_array(const weir_block *block, size_t which)
{
    return block->state + which * block->evidence.count;
}

/* A window with no count, where the flow's follower has learned a share and not the arrivals. It
 * teaches nothing, and keeps its raw answer. */
static inline bool weir_block_lacks_count(const weir_block *block, size_t i)
{
    return block->options->counted && isnan(block->dropped_sizes[i]) &&
           weir_block_array(block, WEIR_FILTERED)[i] > 0;
}

/* Fills all that comes before the beliefs. */
void weir_block_observe(weir_block *block);

/* Fills the answers, from the beliefs. */
void weir_block_answer(weir_block *block);

#endif
