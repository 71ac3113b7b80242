#include "sources/text/table.h"

#include "sources/text/layout.h"

#include <stdlib.h>

struct text_table {
    text_block block;
    const file_scan *scan;
    splitter *cutter;
    table_layout layout;
    bool opens_with_numbers; /* the first column is one of numbers or dates */
    size_t footer_lines;     /* that are still to come */
};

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
        } while (
            scan->rows &&
            !text_column_learn(column, text_block_cells(&again->block, scan, wanted), scan->rows) &&
            !scan->failed);
        text_table_close(again);
    }
    input_close(scan->input);
    free(uses);
    free(scan);
}

static bool find_layout(text_table *self, file_scan *scan, failure *why)
{
    line_window *lines = &self->block.lines;
    do {
        if (!lines_extend(lines, why))
            return fail(why, "%s: %s", self->scan->name, why->message);
    } while (!layout_detect(self->scan, lines->unread,
                            lines->ended || span_length(lines->unread) > MAX_LINE_BYTES,
                            &self->block.memory, &self->layout));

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
    scan->is_blank = true;
    return false;
}

/* Semicolons are there to allow decimal commas. Between tabs, where tshark writes its lists, a
 * column counts even if it is not in use. */
static bool has_decimal_points(const table_layout *layout, const file_scan *scan)
{
    bool found = layout->delimiter == '\t' && memchr(layout->has_points, true, layout->columns);
    for (const column_use *use = scan->uses; use < scan->uses + scan->use_count; use++)
        found |= use->found && use->type != AS_IDENTITY && layout->has_points[use->column];
    return found && layout->delimiter != ';';
}

static void prepare_columns(text_table *self, file_scan *scan)
{
    bool has_points = has_decimal_points(&self->layout, scan);
    self->opens_with_numbers = cell_is_numeric(self->layout.first_row[0]);
    for (size_t i = 0; i < scan->use_count; i++) {
        column_use *wanted = &scan->uses[i];
        self->block.columns[i] =
            (text_column){.comma_likely = self->layout.comma_likely,
                          .points_beside = has_points,
                          .may_group = self->layout.delimiter == '\t',
                          .search = input_is_file(scan->input) ? search_file : NULL,
                          .context = self};
        /* Nobody asked for it, so a column that is called time and holds none is no fault. */
        if (wanted->optional && wanted->found) {
            span first = self->layout.first_row[wanted->column];
            wanted->found = cell_is_numeric(first) || cell_is_missing(first) ||
                            cell_is_marked_missing(first, scan->options.missing);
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
    span head = input_head(scan->input);
    span_take(&head, BYTE_ORDER_MARK);
    if (span_take(&head, "{"))
        failure_set(
            why,
            "%s: it looks like JSON; if each line is an object, set format (--format) to jsonl",
            scan->name);
    else if (layout->distant_header)
        failure_set(why, "%s; line %zu may be the header, but the limit is %d lines above it",
                    why->message, layout->distant_header, MAX_TITLE_LINES);
    return false;
}

text_table *text_table_open(file_scan *scan, const char *const *names, size_t name_count,
                            failure *why)
{
    text_table *self = memory_new(1, sizeof *self);
    self->scan = scan;
    text_block_start(&self->block, scan);
    self->cutter = splitter_create();
    if (!find_layout(self, scan, why) ||
        !find_columns(&self->layout, scan, names, name_count, why)) {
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
    for (size_t i = 0; i < row->count; i++)
        if (!span_is(row->cells[i], layout->names[i]))
            return false;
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
    text_block_add_row(&self->block, scan, fate, row->cells, fate == ROW_KEPT ? row->count : 0);
}

static inline bool holds_only(const record *row, const char *words)
{
    return row->count && span_at_letter(row->cells[0]) && span_is(row->cells[0], words) &&
           record_is_blank(&(record){row->cells + 1, row->count - 1, 1, NULL});
}

/* nfdump ends its CSV with "Summary", the names of its totals, and the totals. */
static bool take_footer(text_table *self, const record *row, span rest)
{
    if (holds_only(row, "Summary") && span_take(&rest, "flows,bytes,packets,"))
        self->footer_lines = 3;
    if (!self->footer_lines)
        return holds_only(row, "No matching flows") || holds_only(row, "No matched flows");
    self->footer_lines--;
    return true;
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
static bool take_row(void *state, file_scan *scan)
{
    text_table *self = state;
    if (!scan->rows)
        splitter_forget(self->cutter);
    line_window *lines = &self->block.lines;
    span rest = lines->unread;
    record row = {.lines = 1};
    span_take(&rest, BYTE_ORDER_MARK); /* of a file that cat has joined on */
    if (take_comment(self, &rest)) {
        add_row(self, scan, &row, ROW_COMMENT);
    } else if (!splitter_take(self->cutter, &rest, lines->ended, &row)) {
        return false;
    } else if (!record_is_blank(&row)) {
        bool totals = is_totals_label(&row) && (self->opens_with_numbers || holds_no_cell(rest));
        bool turns_on_next = (totals && !self->opens_with_numbers) ||
                             (!span_length(rest) && holds_only(&row, "Summary"));
        if (turns_on_next && !lines->ended && span_length(lines->unread) <= MAX_LINE_BYTES)
            return false;
        if (take_footer(self, &row, rest))
            add_row(self, scan, &row, ROW_FOOTER);
        else if (totals || !layout_fits(&self->layout, &row))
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
    text_block_load(state, scan, take_row);
}

void text_table_close(void *state)
{
    text_table *self = state;
    splitter_destroy(self->cutter);
    text_block_end(&self->block);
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
    .convert = text_block_convert,
    .spell = text_block_spell,
    .close = text_table_close,
};
