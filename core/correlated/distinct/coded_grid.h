/* Correlated F0 by the grid of grid.c, in a fifth of its memory.
 *
 * A cell's least value matters only by which side of a threshold it lies on, and a few cells in
 * doubt move the estimate little. So a cell holds a 16-bit code, which names an interval that holds
 * that value. A value below its cell's interval gets a fresh code of its own. Now and then a sweep
 * joins neighbouring intervals, as long as the cells that straddle any one threshold could move the
 * estimate by no more than epsilon / 2. An interval's ends are values of the stream, so a heavy
 * tie stays exact.
 *
 * The bitmap of the plain grid always lies between the cells that are surely occupied and those
 * that may be. Updates only take straddlers away, so the bound on them holds for any order of
 * arrival. A merge can break it, and the answer is then doubtful. The promise itself is measured,
 * not proved.
 *
 * Rows are stored only once keys reach them, so memory grows with the logarithm of the keys. An
 * update is one hash and one comparison. */
#ifndef WEIR_CORRELATED_DISTINCT_CODED_GRID_H
#define WEIR_CORRELATED_DISTINCT_CODED_GRID_H

#include "correlated/distinct/cells.h"

enum {
    /* Measured: a sweep costs about as much as handing out this many codes. */
    WEIR_CODED_MOST_FRESH = 2048,
    /* So that the codes of two grids fit in 16 bits while they merge. */
    WEIR_CODED_MOST_SWEPT = 30000
};

typedef struct {
    uint64_t least, largest;
} weir_coded_interval;

typedef struct {
    const weir_correlated_setup *setup;
    weir_grid_shape shape;
    weir_level head;

    /* By code. Code 0 marks an empty cell; those from `swept` on are fresh. */
    weir_coded_interval *intervals;
    size_t code_count, code_capacity, swept;

    /* The code of each cell of the first rows, and then of each other cell that is occupied. */
    uint16_t *codes;
    uint32_t *sparse_cells; /* the numbers of the latter, rising */
    size_t dense_count, sparse_count, sparse_capacity;
} weir_coded_grid;

/* Each of these returns false if memory ran out. */
bool weir_coded_resize_codes(weir_coded_grid *self, size_t capacity);
bool weir_coded_sweep(weir_coded_grid *self);
/* Into a grid that is just as `init` leaves it. */
bool weir_coded_load(weir_coded_grid *self, weir_reader *reader);

weir_status weir_coded_save(void *state, weir_writer *writer, weir_error *error);

/* How many cells may straddle a threshold that has `below` cells at or under it. */
double weir_coded_allowance(const weir_coded_grid *self, size_t below);

static inline size_t weir_coded_cell_count(const weir_coded_grid *self)
{
    return self->dense_count + self->sparse_count;
}

/* The number of the cell whose code is codes[place]. */
static inline size_t weir_coded_cell_at(const weir_coded_grid *self, size_t place)
{
    return place < self->dense_count ? place : self->sparse_cells[place - self->dense_count];
}

/* Half of the sparse cells lie in the first sparse row, which by then is worth making dense. */
static inline size_t weir_coded_most_sparse(const weir_coded_grid *self)
{
    return self->shape.columns / 2;
}

#endif
