/* Panes fill the ring in laps. The slots that this lap has reached hold their panes, and one more
 * row holds the sum of those; each later slot holds the sum from its pane to the end of the last
 * lap. A window is then one row of each kind. */
#include "internal/lanes.h"
#include "internal/sampling.h"

#include <string.h>

static size_t rows_for(size_t panes)
{
    return panes > 1 ? panes + 1 : 0;
}

bool weir_ring_init(weir_ring *ring, size_t panes, size_t width, weir_heap *heap)
{
    *ring = (weir_ring){.panes = panes, .width = width};
    if (panes == 1)
        return true;
    ring->cells = weir_heap_take(heap, rows_for(panes), width * sizeof(double));
    ring->rates = weir_heap_take(heap, rows_for(panes), sizeof *ring->rates);
    return ring->cells && ring->rates;
}

void weir_ring_free(weir_ring *ring, weir_heap *heap)
{
    weir_heap_free(heap, ring->cells, rows_for(ring->panes), ring->width * sizeof(double));
    weir_heap_free(heap, ring->rates, rows_for(ring->panes), sizeof *ring->rates);
}

typedef struct {
    double *cells;
    weir_rate_range *rates;
} row;

static row row_at(const weir_ring *ring, size_t index)
{
    return (row){ring->cells + index * ring->width, ring->rates + index};
}

static void copy_row(row to, row from, size_t width)
{
    memcpy(to.cells, from.cells, width * sizeof(double));
    *to.rates = *from.rates;
}

static void add_row(row to, row from, size_t width)
{
    WEIR_EACH_LANE(cell, width)
        to.cells[cell] += from.cells[cell];
    *to.rates = weir_rate_range_join(*to.rates, *from.rates);
}

bool weir_ring_push(weir_ring *ring, double *cells, weir_rate_range *rates)
{
    if (ring->panes == 1)
        return true;
    size_t slot = ring->pushed++ % ring->panes, width = ring->width;
    row given = {cells, rates}, lap = row_at(ring, ring->panes);
    copy_row(row_at(ring, slot), given, width);
    if (slot == 0)
        copy_row(lap, given, width);
    else
        add_row(lap, given, width);
    if (ring->pushed < ring->panes)
        return false;

    copy_row(given, lap, width);
    if (slot + 1 < ring->panes)
        add_row(given, row_at(ring, slot + 1), width);
    else
        for (; slot > 1; slot--)
            add_row(row_at(ring, slot - 1), row_at(ring, slot), width);
    return true;
}
