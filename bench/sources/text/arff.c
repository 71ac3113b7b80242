/* ARFF, as Weka and MOA write it. @attribute lines declare the columns, and rows follow @data. As
 * in Weka's reader, commas and blanks both part words, either quote encloses one, % opens a
 * comment, and ? is a missing cell. A sparse row, {INDEX VALUE, ...}, leaves out its zeros. */
#include "sources/text/block.h"

#include <stdlib.h>

typedef struct {
    text_block block;
    size_t columns;
    const char *names[MAX_COLUMNS];
    span zeros[MAX_COLUMNS]; /* 0, or a nominal attribute's first value */
    span cells[MAX_COLUMNS];
} arff_table;

typedef enum {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_UNCLOSED_QUOTE
} token;

static bool parts_words(char byte)
{
    return byte == ',' || byte == ' ' || byte == '\t';
}

static char unescaped(char byte)
{
    return (char)(byte == 'n' ? '\n' : byte == 'r' ? '\r' : byte == 't' ? '\t' : byte);
}

/* Undoes the escapes in place, which only shortens the word. */
static token take_quoted(span *rest, span *word)
{
    char quote = *rest->start++, *to = (char *)rest->start;
    word->start = to;
    while (span_length(*rest) && *rest->start != quote) {
        bool is_escape = *rest->start == '\\' && span_length(*rest) > 1;
        rest->start += 1 + is_escape;
        *to++ = (char)(is_escape ? unescaped(rest->start[-1]) : rest->start[-1]);
    }
    *word = span_trim((span){word->start, to});
    return span_take(rest, (char[]){quote, '\0'}) ? TOKEN_WORD : TOKEN_UNCLOSED_QUOTE;
}

/* A bare ? comes as an empty word. */
static token take_token(span *rest, span *word)
{
    while (span_length(*rest) && parts_words(*rest->start))
        rest->start++;
    *word = (span){rest->start, rest->start};
    if (!span_length(*rest) || *rest->start == '%')
        return TOKEN_END;
    if (*rest->start == '{' || *rest->start == '}')
        return *rest->start++ == '{' ? TOKEN_OPEN : TOKEN_CLOSE;
    if (*rest->start == '\'' || *rest->start == '"')
        return take_quoted(rest, word);
    while (span_length(*rest) && !parts_words(*rest->start) && *rest->start != '{' &&
           *rest->start != '}' && *rest->start != '%')
        rest->start++;
    word->end = span_is((span){word->start, rest->start}, "?") ? word->start : rest->start;
    return TOKEN_WORD;
}

static bool declares_arff(span head)
{
    span_take(&head, BYTE_ORDER_MARK);
    while (span_length(head) && strchr("%\r\n ", *head.start)) {
        const char *end =
            *head.start == '%' ? memchr(head.start, '\n', span_length(head)) : head.start;
        head.start = end ? end + 1 : head.end;
    }
    size_t length = strlen("@relation");
    return span_length(head) >= length && strncasecmp(head.start, "@relation", length) == 0;
}

/* These return what is wrong with the line, or NULL. */
static const char *add_attribute(arff_table *self, span rest)
{
    span name, type, zero = span_of("0");
    if (self->columns + 1 == MAX_COLUMNS)
        return "it reaches the limit of 16384 columns";
    token after = take_token(&rest, &name) == TOKEN_WORD ? take_token(&rest, &type) : TOKEN_END;
    if (after != TOKEN_WORD && after != TOKEN_OPEN)
        return "@attribute needs a name and a type";
    if (span_is_any_case(type, "relational"))
        return "a relational attribute holds a table in each cell, which weir does not read";
    if (after == TOKEN_OPEN)
        take_token(&rest, &zero);
    else if (span_is_any_case(type, "string") || span_is_any_case(type, "date"))
        zero = span_of("");
    self->zeros[self->columns] = span_of(text_block_keep(&self->block, zero));
    self->names[self->columns++] = text_block_keep(&self->block, name);
    return NULL;
}

static bool read_header(arff_table *self, file_scan *scan, failure *why)
{
    for (span line, word; text_block_next_header_line(&self->block, scan, "@data", &line, why);) {
        const char *fault = NULL;
        if (take_token(&line, &word) == TOKEN_END || span_is_any_case(word, "@relation"))
            continue;
        if (span_is_any_case(word, "@data"))
            return true;
        if (span_is_any_case(word, "@attribute"))
            fault = add_attribute(self, line);
        else
            fault = "ARFF has only @relation, @attribute and comments before @data";
        if (fault)
            return fail(why, "%s:%zu: %s", scan->name, (size_t)self->block.lines.taken, fault);
    }
    return false;
}

static void close_arff(void *state)
{
    text_block_end(state);
    free(state);
}

static void *open_arff(file_scan *scan, failure *why)
{
    arff_table *self = memory_new(1, sizeof *self);
    text_block_start(&self->block, scan);
    if (!read_header(self, scan, why) ||
        !scan_find_columns(scan, self->names, self->columns, why)) {
        close_arff(self);
        return NULL;
    }
    scan->options.decimal = DECIMAL_POINT;
    for (size_t i = 0; i < scan->use_count; i++)
        self->block.columns[i].missing = "";
    return self;
}

static const char *fault_of(token last)
{
    return last == TOKEN_END              ? NULL
           : last == TOKEN_UNCLOSED_QUOTE ? "a quote is never closed"
           : last == TOKEN_OPEN           ? "the row has a weight in braces; make it a column"
                                          : "the row goes on past a closing brace";
}

static const char *read_sparse(arff_table *self, const file_scan *scan, span rest)
{
    for (size_t i = 0; i < scan->use_count; i++)
        self->cells[scan->uses[i].column] = self->zeros[scan->uses[i].column];
    span word;
    for (token next; (next = take_token(&rest, &word)) != TOKEN_CLOSE;) {
        size_t index = 0;
        bool has_digits = span_at_digit(word);
        while (span_at_digit(word) && index < self->columns)
            index = 10 * index + (size_t)(*word.start++ - '0');
        if (next != TOKEN_WORD || !has_digits || span_length(word) || index >= self->columns ||
            take_token(&rest, &self->cells[index]) != TOKEN_WORD)
            return "a sparse row must be {INDEX VALUE, ...}, with attributes counted from 0";
    }
    return fault_of(take_token(&rest, &word));
}

static bool take_row(void *state, file_scan *scan)
{
    arff_table *self = state;
    line_window *lines = &self->block.lines;
    if (!span_length(lines->unread))
        return false;
    span rest = take_line_text(&lines->unread), word;
    token next = take_token(&rest, &word);
    size_t count = next == TOKEN_OPEN ? self->columns : 0;
    const char *fault = next == TOKEN_OPEN ? read_sparse(self, scan, rest) : NULL;
    if (next != TOKEN_OPEN) {
        for (; next == TOKEN_WORD; next = take_token(&rest, &word), count++)
            self->cells[count < self->columns ? count : self->columns] = word;
        fault = fault_of(next);
    }
    if (fault) {
        text_block_add_row(&self->block, scan, ROW_MALFORMED, NULL, 0);
        scan_reject(scan, scan->rows - 1, "%s", fault);
    } else if (count) {
        text_block_add_cells(&self->block, scan, self->cells, count, self->columns);
    } else if (span_length(rest)) {
        text_block_add_row(&self->block, scan, ROW_COMMENT, NULL, 0);
    }
    lines->taken++;
    return true;
}

static void load_arff(void *state, file_scan *scan)
{
    text_block_load(state, scan, take_row);
}

const file_format arff_format = {
    .descriptor = {.name = "arff",
                   .help =
                       "a data set of Weka's or MOA's (.arff), dense or sparse; its columns are "
                       "its attributes"},
    .extensions = (const char *const[]){".arff", NULL},
    .declares = declares_arff,
    .open = open_arff,
    .load = load_arff,
    .convert = text_block_convert,
    .spell = text_block_spell,
    .close = close_arff,
};
