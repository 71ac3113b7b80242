/* Questions about the layouts of a kind's tables. */
#ifndef BENCH_RUN_ROWS_H
#define BENCH_RUN_ROWS_H

#include "experiments/kind.h"

enum {
    NO_COLUMN = -1,
    MAX_COLUMNS = 64
};

size_t layout_width(const table_layout *layout);
size_t layout_metric_count(const table_layout *layout);
int layout_find(const table_layout *layout, const char *name); /* its index, or NO_COLUMN */

/* The knobs that change nothing in the table. */
unsigned layout_ignores(const table_layout *layout);

/* Whether any table of the kind's results has such a column, axes aside. */
bool rows_have_column(const kind *owner, const char *name);

#endif
