/* libcsv reads every record that has a quoted cell. The others need no copy, and are cut in place
 * at several times its speed. */
#include "sources/text/splitter.h"

#include "sources/files/format.h"

#include <csv.h>
#include <stdlib.h>

struct splitter {
    char delimiter;
    bool ends_cell[256];
    struct csv_parser parser;
    bool record_ended;
    size_t count, unquoted_length;
    span cells[MAX_COLUMNS];
    char unquoted[MAX_TEXT_BYTES];
};

static void start_parser(splitter *self)
{
    csv_init(&self->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    csv_set_delim(&self->parser, (unsigned char)self->delimiter);
    csv_set_blk_size(&self->parser, 1 << 14);
}

splitter *splitter_create(void)
{
    splitter *self = memory_resize(NULL, 1, sizeof *self);
    self->delimiter = ',';
    self->unquoted_length = 0;
    start_parser(self);
    splitter_set_delimiter(self, ',');
    return self;
}

void splitter_destroy(splitter *self)
{
    if (self)
        csv_free(&self->parser);
    free(self);
}

void splitter_set_delimiter(splitter *self, char delimiter)
{
    self->delimiter = delimiter;
    csv_set_delim(&self->parser, (unsigned char)delimiter);
    memset(self->ends_cell, 0, sizeof self->ends_cell);
    self->ends_cell['\t'] = delimiter == ' ';
    self->ends_cell['\0'] = self->ends_cell['\n'] = self->ends_cell['\r'] = true;
    self->ends_cell[(unsigned char)delimiter] = true;
}

void splitter_forget(splitter *self)
{
    self->unquoted_length = 0;
}

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline const char *after_line_end(const char *at, const char *end)
{
    return at + 1 + (*at == '\r' && at + 1 < end && at[1] == '\n');
}

span take_line_text(span *unread)
{
    /* Searching a stretch at a time keeps a file with only one kind of line end linear. */
    enum {
        STRETCH = 256
    };
    span line = {unread->start, NULL};
    for (const char *at = line.start; !line.end; at += line.end ? 0 : STRETCH) {
        size_t length = unread->end - at < STRETCH ? (size_t)(unread->end - at) : STRETCH;
        const char *feed = memchr(at, '\n', length);
        line.end = memchr(at, '\r', feed ? (size_t)(feed - at) : length);
        line.end = line.end ? line.end : feed;
    }
    unread->start = after_line_end(line.end, unread->end);
    return line;
}

span take_line(span *unread)
{
    const char *start = take_line_text(unread).start;
    return (span){start, unread->start};
}

static inline void add_cell(splitter *self, span cell)
{
    if (self->count < MAX_COLUMNS)
        self->cells[self->count] = cell;
    self->count++;
}

static void on_cell(void *bytes, size_t length, void *context)
{
    splitter *self = context;
    if (!bytes && self->delimiter == ' ')
        return;
    char *copy = self->unquoted + self->unquoted_length;
    if (bytes)
        memcpy(copy, bytes, length);
    self->unquoted_length += length;
    add_cell(self, span_trim((span){copy, copy + length}));
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    ((splitter *)context)->record_ended = true;
}

static const char nul_fault[] = "the line holds a NUL byte, as binary data do";

/* A malformed record is taken to be one line long. */
static bool take_malformed(splitter *self, span *unread, const char *fault, record *row)
{
    self->count = 0;
    take_line(unread);
    *row = (record){.lines = 1, .fault = fault};
    return true;
}

/* A quote within a cell that did not open with one is an ordinary character, as in 5" disk. */
static bool parse_line(splitter *self, span line)
{
    for (;;) {
        line.start +=
            csv_parse(&self->parser, line.start, span_length(line), on_cell, on_record, self);
        if (!span_length(line) || self->parser.quoted || *line.start != '"')
            return !span_length(line);
        csv_set_opts(&self->parser, CSV_EMPTY_IS_NULL);
        csv_parse(&self->parser, line.start++, 1, on_cell, on_record, self);
        csv_set_opts(&self->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
    }
}

static bool take_quoted(splitter *self, span *unread, bool final, record *row)
{
    size_t unquoted_before = self->unquoted_length;
    const char *fault = NULL;
    span rest = *unread;
    self->count = 0;
    self->record_ended = false;
    for (row->lines = 0; span_length(rest) && !fault && !self->record_ended; row->lines++) {
        span line = take_line(&rest);
        if (memchr(line.start, '\0', span_length(line)))
            fault = nul_fault;
        else if (!parse_line(self, line))
            fault = "a quote is out of place; inside a quoted cell it must be doubled";
    }
    if (self->record_ended && !fault) {
        *unread = rest;
        return true;
    }
    if (csv_error(&self->parser) == CSV_ENOMEM)
        memory_exhausted();
    csv_free(&self->parser);
    start_parser(self);
    self->unquoted_length = unquoted_before;
    if (!fault && (final || span_length(*unread) > MAX_LINE_BYTES))
        fault = "a quote is never closed";
    return fault && take_malformed(self, unread, fault, row);
}

static inline bool take_record(splitter *self, span *unread, bool final, record *row)
{
    const char delimiter = self->delimiter;
    const bool runs = delimiter == ' ';
    self->count = 0;
    for (const char *at = unread->start;; at++) {
        while (*at == ' ' || (*at == '\t' && delimiter != '\t'))
            at++;
        if (*at == '"')
            return take_quoted(self, unread, final, row);
        span cell = {at, at};
        while (!self->ends_cell[(unsigned char)*at])
            at++;
        for (cell.end = at; cell.end > cell.start && (cell.end[-1] == ' ' || cell.end[-1] == '\t');)
            cell.end--;
        if (!runs || span_length(cell))
            add_cell(self, cell);
        if (is_line_end(*at)) {
            unread->start = after_line_end(at, unread->end);
            return true;
        }
        if (!*at)
            return take_malformed(self, unread, nul_fault, row);
    }
}

bool splitter_take(splitter *self, span *unread, bool final, record *row)
{
    *row = (record){.lines = 1};
    if (!span_length(*unread) || !take_record(self, unread, final, row))
        return false;
    if (self->count >= MAX_COLUMNS)
        row->fault = "the row reaches the limit of 16384 columns";
    row->cells = self->cells;
    row->count = self->count < MAX_COLUMNS ? self->count : MAX_COLUMNS;
    return true;
}

size_t splitter_count_cells(splitter *self, span line)
{
    size_t unquoted_before = self->unquoted_length;
    record row;
    splitter_take(self, &line, true, &row);
    self->unquoted_length = unquoted_before;
    return row.count;
}

bool record_is_blank(const record *row)
{
    for (size_t i = 0; i < row->count; i++)
        if (span_length(row->cells[i]))
            return false;
    return !row->fault;
}
