/* Panes fill the ring in laps. The slots that this lap has reached hold their panes, and one more
 * row holds the sum of those; each later slot holds the sum from its pane to the end of the last
 * lap. A window is then one row of each kind. */
#include "internal/ring.h"

#include <string.h>

bool weir_ring_init(weir_ring *ring, size_t panes, size_t width, weir_heap *heap)
{
    *ring = (weir_ring){.panes = panes, .width = width};
    if (panes == 1)
        return true;
    ring->cells = weir_heap_take(heap, weir_ring_rows(ring), width * sizeof(double));
    ring->rates = weir_heap_take(heap, weir_ring_rows(ring), sizeof *ring->rates);
    ring->bases = weir_heap_take(heap, weir_ring_rows(ring), sizeof *ring->bases);
    return ring->cells && ring->rates && ring->bases;
}

void weir_ring_free(weir_ring *ring, weir_heap *heap)
{
    weir_heap_free(heap, ring->cells, weir_ring_rows(ring), ring->width * sizeof(double));
    weir_heap_free(heap, ring->rates, weir_ring_rows(ring), sizeof *ring->rates);
    weir_heap_free(heap, ring->bases, weir_ring_rows(ring), sizeof *ring->bases);
}

typedef struct {
    double *cells;
    weir_rate_range *rates;
    weir_basis *basis;
} row;

static row row_at(const weir_ring *ring, size_t index)
{
    return (row){ring->cells + index * ring->width, ring->rates + index, ring->bases + index};
}

static void copy_row(row to, row from, size_t lanes, size_t width)
{
    memcpy(to.cells, from.cells, weir_sums_in_use(from.basis, lanes, width) * sizeof(double));
    *to.rates = *from.rates;
    *to.basis = *from.basis;
}

static void add_row(row to, row from, size_t lanes, size_t width)
{
    weir_sums_add(to.cells, to.basis, from.cells, from.basis, lanes, width);
    *to.rates = weir_rate_range_join(*to.rates, *from.rates);
}

bool weir_ring_push_sample(weir_ring *ring, double *cells, weir_sample *sample)
{
    if (ring->panes == 1)
        return true;
    size_t slot = ring->pushed++ % ring->panes, lanes = sample->lanes, width = ring->width;
    row given = {cells, &sample->rates, &sample->basis}, lap = row_at(ring, ring->panes);
    copy_row(row_at(ring, slot), given, lanes, width);
    if (slot == 0)
        copy_row(lap, given, lanes, width);
    else
        add_row(lap, given, lanes, width);
    if (ring->pushed < ring->panes)
        return false;

    copy_row(given, lap, lanes, width);
    if (slot + 1 < ring->panes)
        add_row(given, row_at(ring, slot + 1), lanes, width);
    else
        for (; slot > 1; slot--)
            add_row(row_at(ring, slot - 1), row_at(ring, slot), lanes, width);
    return true;
}

bool weir_ring_push(weir_ring *ring, double *cells, weir_rate_range *rates)
{
    weir_sample sample = {.rates = *rates, .basis.complete = true};
    bool whole = weir_ring_push_sample(ring, cells, &sample);
    *rates = sample.rates;
    return whole;
}
