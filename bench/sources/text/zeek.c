/* Zeek's logs. Lines that open with # declare the separator, the columns' names and the marker of
 * an unset cell. Nothing is quoted: Zeek escapes a separator within a cell, and a leading #. */
#include "sources/text/block.h"

#include <stdlib.h>

typedef struct {
    text_block block;
    char separator;
    const char *unset;
    const char *header; /* what follows #fields */
    const char **names;
    size_t columns;
    span cells[MAX_COLUMNS];
} zeek_log;

static bool declares_zeek(span head)
{
    span_take(&head, BYTE_ORDER_MARK);
    return span_take(&head, "#separator ");
}

/* Returns how many cells there are, though it keeps no more than MAX_COLUMNS. */
static size_t split(zeek_log *self, span line)
{
    for (size_t count = 0;; count++) {
        const char *end = memchr(line.start, self->separator, span_length(line));
        if (count < MAX_COLUMNS)
            self->cells[count] = span_trim((span){line.start, end ? end : line.end});
        if (!end)
            return count + 1;
        line.start = end + 1;
    }
}

/* Steps over the directive's name and the separator after it. */
static bool take_directive(const zeek_log *self, span *line, const char *name)
{
    span rest = *line;
    if (!span_take(&rest, name) || !span_take(&rest, (char[]){self->separator, '\0'}))
        return false;
    *line = rest;
    return true;
}

/* It is written as \x09, or as itself. */
static bool read_separator(zeek_log *self, const char *spelling)
{
    bool is_escaped = string_starts_with(spelling, "\\x") && strlen(spelling) == 4;
    self->separator = (char)(is_escaped ? strtol(spelling + 2, NULL, 16) : *spelling);
    return self->separator && (is_escaped || strlen(spelling) == 1);
}

static bool read_names(zeek_log *self, span line)
{
    self->header = text_block_keep(&self->block, line);
    self->columns = split(self, line);
    if (self->columns >= MAX_COLUMNS)
        return false;
    self->names = arena_new(&self->block.memory, self->columns, sizeof *self->names);
    for (size_t i = 0; i < self->columns; i++)
        self->names[i] = text_block_keep(&self->block, self->cells[i]);
    return true;
}

static bool read_header(zeek_log *self, file_scan *scan, failure *why)
{
    for (span line; !self->header;) {
        if (!text_block_next_header_line(&self->block, scan, "#fields", &line, why))
            return false;
        const char *fault = NULL;
        if (span_take(&line, "#separator "))
            fault = read_separator(self,
                                   text_block_keep(&self->block,
                                                   span_length(line) > 1 ? span_trim(line) : line))
                        ? NULL
                        : "the separator is not one byte";
        else if (take_directive(self, &line, "#unset_field"))
            self->unset = text_block_keep(&self->block, span_trim(line));
        else if (take_directive(self, &line, "#fields"))
            fault = read_names(self, line) ? NULL : "it reaches the limit of 16384 columns";
        else if (span_length(line) && *line.start != '#')
            fault = "a row comes before the line #fields";
        if (fault)
            return fail(why, "%s:%zu: %s", scan->name, (size_t)self->block.lines.taken, fault);
    }
    return true;
}

static void close_zeek(void *state)
{
    text_block_end(state);
    free(state);
}

static void *open_zeek(file_scan *scan, failure *why)
{
    zeek_log *self = memory_new(1, sizeof *self);
    text_block_start(&self->block, scan);
    self->separator = '\t';
    self->unset = "-";
    if (!read_header(self, scan, why) ||
        !scan_find_columns(scan, self->names, self->columns, why)) {
        close_zeek(self);
        return NULL;
    }
    scan->options.decimal = DECIMAL_POINT;
    for (size_t i = 0; i < scan->use_count; i++)
        self->block.columns[i].missing = self->unset;
    return self;
}

static bool take_row(void *state, file_scan *scan)
{
    zeek_log *self = state;
    line_window *lines = &self->block.lines;
    if (!span_length(lines->unread))
        return false;
    span line = take_line_text(&lines->unread);
    if (span_length(line) && *line.start == '#') {
        text_block_add_row(&self->block, scan, ROW_COMMENT, NULL, 0);
        /* Logs that cat has joined each bring their header. */
        if ((take_directive(self, &line, "#fields") && !span_is(line, self->header)) ||
            (take_directive(self, &line, "#unset_field") && !span_is(span_trim(line), self->unset)))
            scan_stop(scan, scan->rows - 1,
                      "a log with another header starts here; name each log as a file of its own");
    } else if (span_length(span_trim(line))) {
        text_block_add_cells(&self->block, scan, self->cells, split(self, line), self->columns);
    }
    lines->taken++;
    return true;
}

static void load_zeek(void *state, file_scan *scan)
{
    text_block_load(state, scan, take_row);
}

const file_format zeek_format = {
    .descriptor = {.name = "zeek",
                   .help = "a log of Zeek's, which opens with #separator; its columns are those of "
                           "its line #fields"},
    .extensions = (const char *const[]){NULL},
    .declares = declares_zeek,
    .open = open_zeek,
    .load = load_zeek,
    .convert = text_block_convert,
    .spell = text_block_spell,
    .close = close_zeek,
};
