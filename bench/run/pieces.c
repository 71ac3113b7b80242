#include "run/pieces.h"

#include "store/result.h"

#include <string.h>

static void add_words(column *to, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dictionary_code(&to->words, words[i]);
}

static void add_axes(const grid *cells, const table_layout *layout, table *piece)
{
    static const char *const in_every_table[] = {"rate", "epsilon", "delta"};
    for (const axis *each = cells->axes; each < cells->axes + cells->axis_count; each++) {
        if (each->numeric)
            table_add_levels(piece, each->name, each->numbers, each->count);
        else
            add_words(table_add_column(piece, each->name, COLUMN_TEXT), each->labels, each->count);
    }
    for (size_t i = 0; i < LENGTH(in_every_table); i++)
        if (!table_find(piece, in_every_table[i]) &&
            layout_find(layout, in_every_table[i]) == NO_COLUMN)
            table_add_levels(piece, in_every_table[i], NULL, 0);
    if (layout_find(layout, "output") == NO_COLUMN)
        table_add_column(piece, "output", COLUMN_TEXT);
}

piece_maker pieces_start(piece_order *order, const table_layout *layout, size_t rows)
{
    table *piece = table_create(layout->name);
    if (order->with_cell)
        table_add_column(piece, "cell", COLUMN_INTEGER);
    if (order->with_axes)
        add_axes(order->grid, layout, piece);
    for (const column_layout *each = layout->columns; each->name; each++) {
        column *added = table_add_column(piece, each->name, each->type);
        if (each->type == COLUMN_TEXT) {
            const dictionary *words = row_store_words(order->store, each->name);
            add_words(added, (const char *const *)words->words, words->count);
        }
    }
    size_t width = layout_width(layout), most_rows = rows ? equal_piece_rows(rows) : PIECE_ROWS;
    table_reserve(piece, most_rows);
    return (piece_maker){order, piece, width, most_rows,
                         piece->columns + piece->column_count - width};
}

static void hand_on(piece_maker *self, bool is_last)
{
    piece_order *order = self->order;
    order->refused = order->refused || !order->receive(order->context, self->piece, is_last);
    self->piece->rows = 0;
}

static void fill_place(const piece_maker *self, int64_t cell, unsigned ignores, size_t count)
{
    const grid *cells = self->order->grid;
    size_t at = self->piece->rows;
    column **next = self->piece->columns;
    for (size_t i = 0; self->order->with_cell && i < count; i++)
        (*next)->integers[at + i] = cell;
    next += self->order->with_cell;
    for (const axis *each = cells->axes; next < self->own; next++, each++) {
        bool applies = each < cells->axes + cells->axis_count &&
                       (each->knob == NO_KNOB || !(ignores >> each->knob & 1));
        column_fill_code(*next, at, count, applies ? (uint32_t)axis_index(each, cell) + 1 : 0);
    }
}

void pieces_add(piece_maker *self, int64_t cell, unsigned ignores, const uint64_t *rows,
                size_t count)
{
    table *piece = self->piece;
    while (count) {
        if (piece->rows == self->most_rows)
            hand_on(self, false);
        size_t at = piece->rows, width = self->width;
        size_t taken = self->most_rows - at < count ? self->most_rows - at : count;
        fill_place(self, cell, ignores, taken);
        for (size_t place = 0; place < width; place++) {
            column *to = self->own[place];
            const uint64_t *from = rows + place;
            if (to->code_size)
                for (size_t i = 0; i < taken; i++)
                    column_set_code(to, at + i, (uint32_t)from[i * width]);
            else
                for (size_t i = 0; i < taken; i++)
                    memcpy(&to->integers[at + i], &from[i * width], sizeof *from);
        }
        piece->rows += taken;
        rows += taken * width;
        count -= taken;
    }
}

void pieces_end(piece_maker *self)
{
    hand_on(self, true);
    table_destroy(self->piece);
}
