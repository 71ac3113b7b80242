/* The keys with the lowest least values, up to a limit. Below the value at which it had to close,
 * a level knows every key that it was offered. */
#ifndef WEIR_CORRELATED_DISTINCT_LEVEL_H
#define WEIR_CORRELATED_DISTINCT_LEVEL_H

#include "correlated/distinct/minima.h"

/* Starts as {0}, with `limit` set. */
typedef struct {
    weir_minima minima;
    size_t limit;       /* of the keys kept by a tidying */
    bool closed;        /* it has dropped a key */
    uint64_t watermark; /* if so, the least value dropped */
} weir_level;

static inline bool weir_level_covers(const weir_level *self, uint64_t value)
{
    return !self->closed || value < self->watermark;
}

/* Each of these returns false if memory ran out. */
WEIR_MUST_USE bool weir_level_offer(weir_level *self, weir_heap *heap, weir_minimum offered);
WEIR_MUST_USE bool weir_level_merge(weir_level *self, weir_heap *heap, const weir_level *other);
WEIR_MUST_USE bool weir_level_load(weir_level *self, weir_heap *heap, weir_reader *reader);

/* Applies the limit. After it the level depends only on the set of tuples offered, and can be
 * counted and saved. */
void weir_level_tidy(weir_level *self);

void weir_level_save(const weir_level *self, weir_writer *writer);

#endif
