/* The inside of a summary, for windows and methods. */
#ifndef WEIR_AGGREGATES_SUMMARY_H
#define WEIR_AGGREGATES_SUMMARY_H

#include "internal/aggregate.h"

/* The weights follow the room for `capacity` tuples, in one block. */
typedef struct {
    double *values;
    size_t count, capacity;
} kept_tuples;

struct weir_summary {
    weir_query query; /* a copy, whose heap serves the summary too */
    size_t panes;     /* of the window that made it; else 1 */
    /* Tuples added at one rate are summed as they are, and scaled once when the rate changes. */
    double run_rate; /* 0 before the first */
    double run[WEIR_SUM_SQUARES + 1];
    weir_rate_range rates; /* of what is in `cells` */
    kept_tuples kept;
    double cells[]; /* the sums, then the aggregate's own */
};

WEIR_MUST_USE weir_status weir_rate_check(double rate, weir_error *error);

/* NULL when memory runs out. */
weir_summary *weir_summary_new(const weir_query *query, const weir_allocator *allocator,
                               size_t panes);

static inline size_t weir_summary_width(const weir_summary *summary)
{
    return WEIR_SUM_COUNT + summary->query.shape.cells;
}

/* Writes all its cells with the run included, and returns their rates: `idle_rate` if it has none.
 */
weir_rate_range weir_summary_total(const weir_summary *summary, double idle_rate, double *cells);

/* Drops its `dropped` oldest tuples and appends those of `other`. On failure nothing changes. */
WEIR_MUST_USE bool weir_summary_slide_tuples(weir_summary *summary, size_t dropped,
                                             const weir_summary *other);

#endif
