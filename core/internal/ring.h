/* Sliding windows, as sums over panes. */
#ifndef WEIR_INTERNAL_RING_H
#define WEIR_INTERNAL_RING_H

#include "internal/aggregate.h"

/* The sum of the last `panes` arrays that were pushed, in constant time per push on average and
 * with no subtraction, so that rounding errors do not build up. */
typedef struct {
    size_t panes, width;
    uint64_t pushed;
    double *cells;
    weir_rate_range *rates;
    weir_basis *bases;
} weir_ring;

WEIR_MUST_USE bool weir_ring_init(weir_ring *ring, size_t panes, size_t width, weir_heap *heap);
void weir_ring_free(weir_ring *ring, weir_heap *heap);

/* Replaces a pane's cells and rates with those of the window that it ends. False while there is no
 * whole window. */
bool weir_ring_push(weir_ring *ring, double *cells, weir_rate_range *rates);

/* The same for cells that begin with a sample's sums. The sample becomes that of the window. */
bool weir_ring_push_sample(weir_ring *ring, double *cells, weir_sample *sample);

/* Of `cells`, `rates` and `bases`. */
static inline size_t weir_ring_rows(const weir_ring *ring)
{
    return ring->panes > 1 ? ring->panes + 1 : 0;
}

#endif
