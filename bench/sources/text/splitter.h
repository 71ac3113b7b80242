/* Cuts text into records and cells. */
#ifndef BENCH_SOURCES_TEXT_SPLITTER_H
#define BENCH_SOURCES_TEXT_SPLITTER_H

#include "util/span.h"

#include <stddef.h>

enum {
    MAX_LINE_BYTES = 1 << 20,
    MAX_TEXT_BYTES = 2 * MAX_LINE_BYTES /* given to a splitter at once */
};

typedef struct {
    const span *cells; /* trimmed and unquoted; the array is good until the next split */
    size_t count;
    size_t lines;      /* more than one if a quoted cell holds line ends */
    const char *fault; /* why it is malformed, or NULL */
} record;

typedef struct splitter splitter;

splitter *splitter_create(void);
void splitter_destroy(splitter *self); /* accepts NULL */

/* A space stands for runs of spaces and tabs. */
void splitter_set_delimiter(splitter *self, char delimiter);

/* Takes a record from `unread`, which must be empty or end with a line end. False if it holds no
 * whole record; `final` says that no more text will come. */
bool splitter_take(splitter *self, span *unread, bool final, record *row);

/* Only counts, and so uses no room. 0 if the line is malformed. */
size_t splitter_count_cells(splitter *self, span line);

/* Frees the room of all the cells so far. Due before the same text is split again. */
void splitter_forget(splitter *self);

bool record_is_blank(const record *row);

/* Takes a line with its end, whatever quotes it holds. */
span take_line(span *unread);
span take_line_text(span *unread); /* returns it without its end */

#endif
