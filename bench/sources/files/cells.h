/* Turns a column of text into times, numbers or identities. What one cell leaves open (03/04/2020,
 * or 1,234) is settled by the options or by the rest of its column, and is never guessed. */
#ifndef BENCH_SOURCES_FILES_CELLS_H
#define BENCH_SOURCES_FILES_CELLS_H

#include "sources/files/format.h"
#include "util/span.h"

bool cell_is_missing(span cell); /* in a column of numbers or times */
bool cell_is_numeric(span cell); /* a number or a date, in some reading */
bool cell_is_infinite(span cell);
/* Such as 0,5 or 15.03.2020: written where a point groups digits. */
bool cell_hints_at_decimal_comma(span cell);
bool cell_has_decimal_point(span cell); /* one that cannot group digits */
bool cell_is_marked_missing(span cell, const config_node *markers);

typedef struct text_column text_column;

/* What is known of how one use's column is written. Starts as {0}, but for the second half. */
struct text_column {
    unsigned ruled_out; /* decimal marks and date orders */
    bool has_dates, has_numbers;
    unsigned question; /* those that a search is to choose among */

    /* The marker of a missing cell that the format declares, or NULL. With one, NA is a key. */
    const char *missing;
    bool points_beside; /* so that 96,68 is in doubt */
    bool comma_likely;  /* so that 1.234 is in doubt as well */
    bool may_group;     /* so that it is in doubt beside a bare 987 */
    /* Shows text_column_learn the file's other blocks until it returns true. May be NULL. */
    void (*search)(text_column *self, void *context, const column_use *wanted);
    void *context;
};

bool text_column_learn(text_column *self, const span *cells, size_t count);

/* A format's `convert`, given the block's cells. Those of skipped rows may be empty. */
void text_column_convert(text_column *self, const span *cells, file_scan *scan, column_use *wanted);

#endif
