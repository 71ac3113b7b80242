/* Builds a table of a result from stored rows, and hands it on a piece at a time. */
#ifndef BENCH_RUN_PIECES_H
#define BENCH_RUN_PIECES_H

#include "run/grid.h"
#include "run/row_store.h"

/* Every piece has all the table's words. Returning false ends the work. */
typedef bool (*piece_receiver)(void *context, const table *piece, bool is_last);

typedef struct {
    const grid *grid;
    row_store *store;
    bool with_cell, with_axes; /* what stands before a layout's own columns */
    piece_receiver receive;
    void *context;
    bool refused; /* by the receiver */
} piece_order;

typedef struct {
    piece_order *order;
    table *piece;
    size_t width, most_rows;
    column **own; /* the layout's, which end the piece's */
} piece_maker;

/* `rows` is how many the table will have, or 0 if that is not known. */
piece_maker pieces_start(piece_order *order, const table_layout *layout, size_t rows);

/* The knobs in `ignores` do not apply to these rows. */
void pieces_add(piece_maker *self, int64_t cell, unsigned ignores, const uint64_t *rows,
                size_t count);
void pieces_end(piece_maker *self);

#endif
