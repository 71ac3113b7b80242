#include "sources/text/block.h"

#include "sources/files/identity.h"

#include <stdlib.h>

enum {
    MAX_HEADER_BYTES = 1 << 24
};

void text_block_start(text_block *self, const file_scan *scan)
{
    *self = (text_block){.lines.input = scan->input};
    self->cells = memory_resize(NULL, (scan->use_count + 1) * BLOCK_ROWS, sizeof *self->cells);
    self->columns = arena_new(&self->memory, scan->use_count + 1, sizeof *self->columns);
}

void text_block_end(text_block *self)
{
    arena_free(&self->memory);
    free(self->lines.bytes);
    free(self->cells);
}

void text_block_add_cells(text_block *self, file_scan *scan, const span *cells, size_t count,
                          size_t columns)
{
    text_block_add_row(self, scan, ROW_KEPT, cells, count == columns ? count : 0);
    if (count != columns)
        scan_reject(scan, scan->rows - 1, "the row has %zu cell%s, but the header has %zu", count,
                    count == 1 ? "" : "s", columns);
}

bool text_block_next_header_line(text_block *self, const file_scan *scan, const char *last,
                                 span *line, failure *why)
{
    line_window *lines = &self->lines;
    if (!span_length(lines->unread) && !lines_extend(lines, why))
        return fail(why, "%s: %s", scan->name, why->message);
    if (!span_length(lines->unread))
        return fail(why, "%s: it ends before its line %s", scan->name, last);
    *line = take_line_text(&lines->unread);
    lines->taken++;
    self->header_bytes += span_length(*line) + 1;
    return self->header_bytes <= MAX_HEADER_BYTES ||
           fail(why, "%s: its header is longer than the limit of %d bytes", scan->name,
                MAX_HEADER_BYTES);
}

const char *text_block_keep(text_block *self, span words)
{
    return arena_printf(&self->memory, "%.*s", (int)span_length(words), words.start);
}

void text_block_load(text_block *self, file_scan *scan,
                     bool (*take_row)(void *state, file_scan *scan))
{
    scan->rows = 0;
    for (;;) {
        while (scan->rows < BLOCK_ROWS && !scan->failed && take_row(self, scan))
            continue;
        if (scan->rows || scan->failed || self->lines.ended)
            return;
        if (!lines_extend(&self->lines, &scan->why)) {
            scan_fail(scan, scan->why.message);
            return;
        }
    }
}

const span *text_block_cells(const text_block *self, const file_scan *scan,
                             const column_use *wanted)
{
    return self->cells + (wanted - scan->uses) * BLOCK_ROWS;
}

void text_block_convert(void *state, file_scan *scan, column_use *wanted)
{
    text_block *self = state;
    text_column_convert(&self->columns[wanted - scan->uses], text_block_cells(self, scan, wanted),
                        scan, wanted);
}

void text_block_spell(void *state, const file_scan *scan, const column_use *wanted, size_t row,
                      text *name)
{
    cell_spell(text_block_cells(state, scan, wanted)[row], name);
}
