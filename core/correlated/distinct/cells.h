/* What `grid` and `coded_grid` share: where a key falls, and how many keys a bitmap of cells
 * implies. */
#ifndef WEIR_CORRELATED_DISTINCT_CELLS_H
#define WEIR_CORRELATED_DISTINCT_CELLS_H

#include "correlated/distinct/common.h"
#include "correlated/distinct/level.h"

/* The relative variance of the likeliest count, times the columns: 6 ln 2 / pi^2. */
#define WEIR_GRID_VARIANCE 0.4215

enum {
    WEIR_GRID_LEAST_COLUMNS = 8,
    WEIR_GRID_SPARE_ROWS = 3,
    WEIR_GRID_MAX_ROWS =
        31 /* the row comes from the low half of the hash, the column from the high */
};

typedef struct {
    uint32_t rows, columns;
} weir_grid_shape;

/* Cells are numbered row by row. Row r has the chance 2^-(r+1), and the last takes what is left. */
static inline size_t weir_grid_cell(weir_grid_shape shape, uint64_t hash)
{
    size_t row = (size_t)__builtin_ctzll(hash | UINT64_C(1) << (shape.rows - 1));
    return row * shape.columns + (size_t)((hash >> 32) * shape.columns >> 32);
}

void weir_grid_hash_keys(const weir_correlated_setup *setup, const weir_correlated_batch *batch,
                         uint64_t *hashes);

/* One collision among a few keys would break the promise, so so many are counted exactly. */
static inline weir_level weir_grid_head(const weir_correlated_setup *setup)
{
    return (weir_level){.limit = (size_t)fmin(ceil(4 / setup->options.epsilon), 1e9)};
}

/* Whether the head covers the threshold. If so it gives the exact answer. */
bool weir_grid_head_answers(weir_level *head, uint64_t threshold, weir_correlated_answer *answer);

/* The cells of each row that the selected keys occupy, and those that they may. */
typedef struct {
    size_t occupied[WEIR_GRID_MAX_ROWS], unsure[WEIR_GRID_MAX_ROWS];
} weir_grid_tally;

/* The count that makes them most likely, given that it is past the head. */
double weir_grid_likeliest_keys(weir_grid_shape shape, const weir_level *head,
                                const weir_grid_tally *tally);

/* With more keys the last rows fill up, and the estimate loses its accuracy. */
static inline double weir_grid_most_keys(weir_grid_shape shape)
{
    return ldexp(shape.columns, WEIR_GRID_MAX_ROWS - WEIR_GRID_SPARE_ROWS);
}

#endif
