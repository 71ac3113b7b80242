#include "sources/text/table.h"

#include "sources/files/cells.h"
#include "sources/text/layout.h"
#include "sources/text/lines.h"

#include <stdlib.h>

struct text_table {
    const file_scan *scan;
    arena memory;
    line_window lines;
    splitter *cutter;
    table_layout layout;
    bool opens_with_numbers; /* the first column is one of numbers or dates */
    span *cells;             /* BLOCK_ROWS for each use */
    text_column *columns;    /* one for each use */
};

const span *text_table_cells(const text_table *self, const column_use *wanted)
{
    return self->cells + (wanted - self->scan->uses) * BLOCK_ROWS;
}

/* Reads the file a second time, as far as it takes. Its faults are left for the first pass. */
static void search_file(text_column *column, void *context, const column_use *wanted)
{
    const file_scan *first_pass = ((const text_table *)context)->scan;
    file_scan *scan = memory_new(1, sizeof *scan);
    *scan = *first_pass;
    column_use *uses = memory_new(scan->use_count, sizeof *uses);
    scan->uses = memcpy(uses, first_pass->uses, scan->use_count * sizeof *uses);
    wanted = uses + (wanted - first_pass->uses);
    scan->options.skip_malformed = true;
    scan->failed = false;
    scan->input = input_open(scan->path, &scan->why);
    text_table *again = scan->input ? text_table_open(scan, NULL, 0, &scan->why) : NULL;
    if (again) {
        do {
            text_table_load(again, scan);
        } while (scan->rows &&
                 !text_column_learn(column, text_table_cells(again, wanted), scan->rows) &&
                 !scan->failed);
        text_table_close(again);
    }
    input_close(scan->input);
    free(uses);
    free(scan);
}

static bool find_layout(text_table *self, failure *why)
{
    line_window *lines = &self->lines;
    do {
        if (!lines_extend(lines, why))
            return fail(why, "%s: %s", self->scan->name, why->message);
    } while (!layout_detect(self->scan, lines->unread,
                            lines->ended || span_length(lines->unread) > MAX_LINE_BYTES,
                            &self->memory, &self->layout));

    for (; lines->unread.start < self->layout.body; lines->taken++)
        take_line(&lines->unread);
    if (self->layout.row_above_header)
        return fail(why, "%s:%zu: the header has rows of data above it; move it to the top",
                    self->scan->name, (size_t)lines->taken);
    if (self->layout.header_in_doubt)
        return fail(why,
                    "%s:%zu: '%.60s' may be a column's name or a value that is not a number; set "
                    "header (--header) to true or false",
                    self->scan->name, (size_t)lines->taken, self->layout.names[0]);
    splitter_set_delimiter(self->cutter, self->layout.delimiter);
    if (self->layout.columns >= MAX_COLUMNS)
        return fail(why, "%s: it reaches the limit of %d columns", self->scan->name, MAX_COLUMNS);
    if (self->layout.columns)
        return true;

    record row;
    for (; splitter_take(self->cutter, &lines->unread, true, &row); lines->taken += row.lines)
        if (row.fault)
            return fail(why, "%s:%zu: %s", self->scan->name, (size_t)lines->taken + 1, row.fault);
    if (!lines->ended)
        return fail(why,
                    "%s: it opens with more blank lines and comments than the limit of %d bytes",
                    self->scan->name, MAX_LINE_BYTES);
    return fail(why, "%s: it is empty but for blank lines and comments", self->scan->name);
}

static void prepare_columns(text_table *self, file_scan *scan)
{
    self->opens_with_numbers = cell_is_numeric(self->layout.first_row[0]);
    self->cells = memory_resize(NULL, (scan->use_count + 1) * BLOCK_ROWS, sizeof *self->cells);
    self->columns = arena_new(&self->memory, scan->use_count + 1, sizeof *self->columns);
    for (size_t i = 0; i < scan->use_count; i++) {
        column_use *wanted = &scan->uses[i];
        self->columns[i] = (text_column){.comma_likely = self->layout.comma_likely,
                                         .may_group = self->layout.delimiter == '\t',
                                         .search = input_is_file(scan->input) ? search_file : NULL,
                                         .context = self};
        /* Nobody asked for it, so a column that is called time and holds none is no fault. */
        if (wanted->optional && wanted->found) {
            span first = self->layout.first_row[wanted->column];
            wanted->found = cell_is_numeric(first) || cell_is_missing(first);
        }
    }
}

static bool find_columns(const table_layout *layout, file_scan *scan, const char *const *names,
                         size_t name_count, failure *why)
{
    if (scan_find_columns(scan, names ? names : layout->names,
                          names && name_count < layout->columns ? name_count : layout->columns,
                          why))
        return true;
    if (layout->distant_header)
        failure_set(why, "%s; line %zu may be the header, but the limit is %d lines above it",
                    why->message, layout->distant_header, MAX_TITLE_LINES);
    return false;
}

text_table *text_table_open(file_scan *scan, const char *const *names, size_t name_count,
                            failure *why)
{
    text_table *self = memory_new(1, sizeof *self);
    self->scan = scan;
    self->lines.input = scan->input;
    self->cutter = splitter_create();
    if (!find_layout(self, why) || !find_columns(&self->layout, scan, names, name_count, why)) {
        text_table_close(self);
        return NULL;
    }
    prepare_columns(self, scan);
    return self;
}

static bool opens_with_spreadsheet_error(span line)
{
    return span_take(&line, "#N/A") || span_take(&line, "#DIV/0!") || span_take(&line, "#VALUE!") ||
           span_take(&line, "#REF!") || span_take(&line, "#NUM!") || span_take(&line, "#NAME?");
}

/* Takes the next line if it is a comment. A # may also open a cell, as in #N/A or a hashtag. */
static bool take_comment(text_table *self, span *unread)
{
    if (!span_length(*unread) || *unread->start != '#')
        return false;
    span rest = *unread;
    span line = take_line(&rest);
    bool may_be_cell = self->opens_with_numbers ? opens_with_spreadsheet_error(line)
                                                : line.start[1] != ' ' && line.start[1] != '#';
    if (may_be_cell && splitter_count_cells(self->cutter, line) == self->layout.max_cells)
        return false;
    *unread = rest;
    return true;
}

static bool is_totals_label(const record *row)
{
    if (row->count < 2 || !span_at_letter(row->cells[0]))
        return false;
    span label = row->cells[0];
    return span_is(label, "Total") || span_is(label, "TOTAL") || span_is(label, "Totals") ||
           span_is(label, "Sum") || span_is_any_case(label, "grand total");
}

/* As where files were joined by cat. */
static bool repeats_header(const table_layout *layout, const record *row)
{
    if (!layout->names || layout->columns < 2 || row->count != layout->columns ||
        span_at_digit(row->cells[0]))
        return false;
    for (size_t i = 0; i < row->count; i++) {
        span cell = row->cells[i];
        span_take(&cell, BYTE_ORDER_MARK);
        if (!span_is(cell, layout->names[i]))
            return false;
    }
    return true;
}

static bool holds_no_cell(span unread)
{
    while (span_length(unread) && *unread.start && strchr(" \t\r\n,;|", *unread.start))
        unread.start++;
    return !span_length(unread);
}

static void add_row(text_table *self, file_scan *scan, const record *row, row_fate fate)
{
    static const char nothing[] = "";
    size_t at = scan->rows++;
    size_t usable = fate == ROW_KEPT ? row->count : 0;
    scan->fates[at] = (uint8_t)fate;
    scan->lines[at] = self->lines.taken + 1;
    for (size_t i = 0; i < scan->use_count; i++) {
        size_t column = scan->uses[i].column;
        self->cells[i * BLOCK_ROWS + at] =
            column < usable ? row->cells[column] : (span){nothing, nothing};
    }
}

static void reject_row(text_table *self, file_scan *scan, const record *row)
{
    add_row(self, scan, row, ROW_MALFORMED);
    size_t at = scan->rows - 1;
    if (row->fault)
        scan_reject(scan, at, "%s", row->fault);
    else if (layout_fits(&self->layout, row))
        scan_reject(scan, at, "the row seems to hold totals");
    else
        scan_reject(
            scan, at, "the row has %zu cell%s, but %s %zu", row->count, row->count == 1 ? "" : "s",
            self->layout.names ? "the header has" : "the others have", self->layout.columns);
}

/* False if it takes more text to deal with the next record. */
static bool take_row(text_table *self, file_scan *scan)
{
    line_window *lines = &self->lines;
    span rest = lines->unread;
    record row = {.lines = 1};
    if (take_comment(self, &rest)) {
        add_row(self, scan, &row, ROW_COMMENT);
    } else if (!splitter_take(self->cutter, &rest, lines->ended, &row)) {
        return false;
    } else if (!record_is_blank(&row)) {
        bool totals = is_totals_label(&row) && (self->opens_with_numbers || holds_no_cell(rest));
        if (totals && !self->opens_with_numbers && !lines->ended &&
            span_length(lines->unread) <= MAX_LINE_BYTES)
            return false;
        if (totals || !layout_fits(&self->layout, &row))
            reject_row(self, scan, &row);
        else
            add_row(self, scan, &row, repeats_header(&self->layout, &row) ? ROW_HEADER : ROW_KEPT);
    }
    lines->unread = rest;
    lines->taken += row.lines;
    return true;
}

void text_table_load(void *state, file_scan *scan)
{
    text_table *self = state;
    scan->rows = 0;
    for (;;) {
        splitter_forget(self->cutter);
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

void text_table_convert(void *state, file_scan *scan, const column_use *wanted)
{
    text_table *self = state;
    text_column_convert(&self->columns[wanted - scan->uses], text_table_cells(self, wanted), scan,
                        wanted);
}

void text_table_close(void *state)
{
    text_table *self = state;
    splitter_destroy(self->cutter);
    arena_free(&self->memory);
    free(self->lines.bytes);
    free(self->cells);
    free(self);
}

static void *open_table(file_scan *scan, failure *why)
{
    return text_table_open(scan, NULL, 0, why);
}

const file_format table_format = {
    .descriptor =
        {.name = "table",
         .help = "UTF-8 text with commas, semicolons, tabs, pipes or spaces between its columns, "
                 "which go by their names in the header or by numbers from 1"},
    .extensions = (const char *const[]){NULL},
    .open = open_table,
    .load = text_table_load,
    .convert = text_table_convert,
    .close = text_table_close,
};
