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

/* `values` is one value or a list. Its origin is "" if the program chose it. */
filter filter_create(arena *memory, const column *cells, const config_node *values);
bool filter_keeps(const filter *self, size_t row);
bool filters_keep(const filter *filters, size_t count, size_t row);

/* Whether the setting spelled `value` is among `values`. A number may be given as it is shown. */
bool filter_allows(const config_node *values, const char *value);

/* For qsort. */
int compare_numbers(const void *left, const void *right);

#endif
