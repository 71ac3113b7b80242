/* What the formats of text share: a window of lines, and a block of cells that were cut from them.
 * A format's state starts with one, and so can use the last two functions as its own. */
#ifndef BENCH_SOURCES_TEXT_BLOCK_H
#define BENCH_SOURCES_TEXT_BLOCK_H

#include "sources/files/cells.h"
#include "sources/text/lines.h"

typedef struct {
    arena memory;
    line_window lines;
    size_t header_bytes;
    span *cells;          /* BLOCK_ROWS for each use */
    text_column *columns; /* one for each use */
} text_block;

void text_block_start(text_block *self, const file_scan *scan);
void text_block_end(text_block *self);

/* Adds a row at the line that is being taken. A use whose column is not among the `count` cells
 * gets an empty one. */
static inline void text_block_add_row(text_block *self, file_scan *scan, row_fate fate,
                                      const span *cells, size_t count)
{
    static const char nothing[] = "";
    size_t at = scan->rows++;
    scan->fates[at] = (uint8_t)fate;
    scan->lines[at] = self->lines.taken + 1;
    for (size_t i = 0; i < scan->use_count; i++) {
        size_t column = scan->uses[i].column;
        self->cells[i * BLOCK_ROWS + at] =
            column < count ? cells[column] : (span){nothing, nothing};
    }
}

/* The same for a row that must have `columns` cells, and is malformed otherwise. */
void text_block_add_cells(text_block *self, file_scan *scan, const span *cells, size_t count,
                          size_t columns);

/* Takes a line of a header that must go on as far as the line `last`. Fails if it ends before, or
 * grows past its limit. */
bool text_block_next_header_line(text_block *self, const file_scan *scan, const char *last,
                                 span *line, failure *why);

/* A copy that lasts as long as the block. */
const char *text_block_keep(text_block *self, span words);

/* A format's `load`. `take_row` deals with the next record, or returns false for more text. */
void text_block_load(text_block *self, file_scan *scan,
                     bool (*take_row)(void *state, file_scan *scan));

/* A use's cells in the block, as they are written. */
const span *text_block_cells(const text_block *self, const file_scan *scan,
                             const column_use *wanted);

void text_block_convert(void *state, file_scan *scan, column_use *wanted);
void text_block_spell(void *state, const file_scan *scan, const column_use *wanted, size_t row,
                      text *name);

#endif
