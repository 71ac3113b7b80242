/* Rows as units emit them: a table per layout of the kind, with a column `cell` and no axes. */
#ifndef BENCH_RUN_ROWS_H
#define BENCH_RUN_ROWS_H

#include "run/grid.h"
#include "store/result.h"

struct row_sink {
    const grid *grid;
    result tables;
    unsigned ignores[MAX_TABLES];
    bool per_trial[MAX_TABLES];
};

void row_sink_init(struct row_sink *self, const grid *cells);

/* Adds the kind's tables, with no rows. */
void rows_create(const kind *owner, result *rows);

/* Whether `other` has every table and column of `rows`, and only cells of this grid. */
bool rows_fit(const result *rows, const result *other, const grid *cells);
void rows_append(result *rows, const result *other);

/* By cell, method and trial, whatever order the units ended in. */
void rows_sort(table *rows);

/* The knobs that change nothing in the table. */
unsigned layout_ignores(const table_layout *layout);

/* Whether any table of the kind's results has such a column, axes aside. */
bool rows_have_column(const kind *owner, const char *name);

#endif
