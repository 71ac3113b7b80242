/* A curve of more points than print can show becomes one of a few runs: each has the mean of its
 * points for a value, and their range for an interval. Memory does not grow with the points. */
#ifndef BENCH_REPORT_SELECT_CONDENSE_H
#define BENCH_REPORT_SELECT_CONDENSE_H

#include "report/select/view.h"

enum {
    LONGEST_CURVE = 600, /* three points to each printer's point of a column's width */
    RUNS = 150
};

typedef struct condenser condenser;

/* For the curves of a view along dimension `across`. It lives in the view's arena. */
condenser *condenser_create(view *points, size_t across);

/* The points come twice, without a level in `across`: first to be counted, and again if
 * condenser_is_needed then says so. */
void condenser_add(condenser *self, double x, const view_point *point);
bool condenser_is_needed(condenser *self);

/* Gives each run in turn. The point is good until the next call. */
bool condenser_next(condenser *self, view_point *point);

#endif
