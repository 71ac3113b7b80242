/* `where`: which rows of a table have the wanted values. */
#ifndef BENCH_REPORT_SELECT_FILTER_H
#define BENCH_REPORT_SELECT_FILTER_H

#include "config/node.h"
#include "util/table.h"

typedef struct {
    const column *cells;
    bool *wanted_words; /* of a text column, by code */
    double *numbers;    /* rising */
    size_t number_count;
    bool exact;        /* the program chose the values, so none is rounded */
    bool keeps_blanks; /* the rows to which the column does not apply */
} filter;

/* One for each key of `where` that is a column of the table. A key has one value or a list, whose
 * origin is "" if the program chose it. */
filter *filters_create(arena *memory, const table *rows, const config_node *where, size_t *count);
bool filters_keep(const filter *filters, size_t count, size_t row);

/* Whether `given` names the setting spelled `value`, or is among `values`. A number may be given
 * as it is shown. */
bool filter_matches(const char *given, const char *value);
bool filter_allows(const config_node *values, const char *value);

/* For qsort. */
int compare_numbers(const void *left, const void *right);

#endif
