/* The inside of a summary, for windows and methods. */
#ifndef WEIR_AGGREGATES_SUMMARY_H
#define WEIR_AGGREGATES_SUMMARY_H

#include "internal/aggregate.h"

/* The weights follow the room for `capacity` tuples, in one block. They are never magnified. */
typedef struct {
    double *values;
    size_t count, capacity;
} kept_tuples;

/* Tuples added at one rate are summed as they are, and scaled once when the rate changes. */
typedef struct {
    double rate; /* 0 before the first */
    double sampled, values, squares, shifted_squares;
    double failed; /* tuples that did not pass the filter */
} weir_run;

struct weir_summary {
    weir_query query; /* a copy, whose heap serves the summary too */
    size_t panes;     /* of the window that made it; else 1 */
    weir_run run;
    weir_rate_range rates; /* of what is in `cells` */
    weir_basis basis;      /* of the cells and the run */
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

static inline double *weir_summary_weights(const weir_summary *summary, kept_tuples kept)
{
    return kept.values + kept.capacity * summary->query.shape.columns;
}

/* Moves the run into the cells, and begins one at this rate, which may be 0. */
void weir_summary_begin_run(weir_summary *summary, double rate);

/* Makes room for so many tuples in all. */
WEIR_MUST_USE bool weir_summary_reserve(weir_summary *summary, size_t needed);

/* Drops its `dropped` oldest tuples and appends those of `other`. On failure nothing changes. */
WEIR_MUST_USE bool weir_summary_slide_tuples(weir_summary *summary, size_t dropped,
                                             const weir_summary *other);

/* weir_summary_observe for the values times a power of two. */
WEIR_MUST_USE weir_status weir_summary_observe_at(const weir_summary *summary, double magnification,
                                                  weir_heap *scratch, const weir_evidence *evidence,
                                                  weir_error *error);

#endif
