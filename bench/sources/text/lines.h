/* A window of whole lines over an input. */
#ifndef BENCH_SOURCES_TEXT_LINES_H
#define BENCH_SOURCES_TEXT_LINES_H

#include "sources/files/input.h"
#include "sources/text/splitter.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Starts as {.input = input}; free `bytes` with free(). */
typedef struct {
    byte_input *input;
    char *bytes;
    span unread;       /* the lines that have not been taken; take them from its start */
    size_t unfinished; /* bytes after those */
    uint64_t taken;    /* lines before `unread`; the taker keeps this up to date */
    bool ended;
    bool after_return; /* the last byte was a CR, so a LF that comes next ends no line */
} line_window;

/* Adds at least one line, or sets `ended`. It moves `unread`, which must not be over
 * MAX_LINE_BYTES. Refuses binary data and an overlong line, with the cause alone. */
bool lines_extend(line_window *self, failure *why);

#endif
