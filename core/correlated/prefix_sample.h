/* A sample of `size` tuples for every threshold at once: it keeps each tuple whose priority is
 * among the size + 1 lowest of those up to its value. */
#ifndef WEIR_CORRELATED_PREFIX_SAMPLE_H
#define WEIR_CORRELATED_PREFIX_SAMPLE_H

#include "internal/correlated.h"
#include "internal/hash.h"

typedef struct {
    uint64_t value, priority, key;
    double weight; /* whole, and at least 1 */
} weir_sampled;

/* Starts as {0}, with `heap` and `size` set. */
typedef struct {
    weir_heap *heap;
    size_t size;
    weir_sampled *items;
    size_t count, capacity;
    size_t pruned; /* the first so many are sorted, and all belong */
    /* For z under `steps`, no tuple whose priority has z leading zeros belongs from limits[z] on.
     */
    int steps;
    uint64_t limits[64];
} weir_prefix_sample;

/* The sample for one threshold, sorted by key. */
typedef struct {
    weir_weighed_key *items;
    size_t count, capacity;
    double rate; /* it has the tuples whose priority, as a share of 2^64, is under this */
} weir_drawn;

/* Those that return bool return false if memory ran out. */
WEIR_MUST_USE bool weir_prefix_sample_add(weir_prefix_sample *self, weir_sampled item);

static inline bool weir_prefix_sample_offer(weir_prefix_sample *self, weir_sampled item)
{
    int zeros = __builtin_clzll(item.priority | 1);
    return (zeros < self->steps && item.value >= self->limits[zeros]) ||
           weir_prefix_sample_add(self, item);
}

/* Offers a tuple with a random priority over its weight (Duffield, Lund and Thorup, 2007). `random`
 * takes in every tuple, so that shards of one seed draw different priorities. */
static inline bool weir_prefix_sample_offer_at_random(weir_prefix_sample *self, uint64_t *random,
                                                      uint64_t value, uint64_t key, double weight)
{
    *random = weir_mix(*random + WEIR_GOLDEN_GAMMA + (key ^ value));
    uint64_t priority = weight > 1 ? *random / (uint64_t)weight : *random;
    return weir_prefix_sample_offer(self, (weir_sampled){value, priority, key, weight});
}

WEIR_MUST_USE bool weir_prefix_sample_draw(weir_prefix_sample *self, uint64_t threshold,
                                           weir_drawn *drawn);
WEIR_MUST_USE bool weir_prefix_sample_merge(weir_prefix_sample *self,
                                            const weir_prefix_sample *other);
WEIR_MUST_USE bool weir_prefix_sample_save(weir_prefix_sample *self, weir_writer *writer);
WEIR_MUST_USE bool weir_prefix_sample_load(weir_prefix_sample *self, weir_reader *reader);
void weir_prefix_sample_release(weir_prefix_sample *self);
void weir_drawn_release(weir_drawn *drawn, weir_heap *heap);

extern const weir_correlated_engine weir_hitters_engine;

#endif
