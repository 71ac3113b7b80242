/* Takes the rows of one pane after another, and answers each window that they complete. */
#ifndef BENCH_LIVE_ESTIMATOR_H
#define BENCH_LIVE_ESTIMATOR_H

#include "live/bounding.h"
#include "live/cautions.h"
#include "live/counter.h"
#include "live/roster.h"

#include <weir/window.h>

/* The open pane's latest rows, which share a rate, as libweir takes them. */
typedef struct {
    double rate;
    size_t count;
    double *tuples, *units;
    uint64_t *groups;
} row_run;

typedef struct {
    const live_setting *setting;
    weir_window *window;
    weir_method *raw, *improved;
    weir_groups *groups; /* NULL without groups */
    group_roster names;
    row_run run;
    double pane_units; /* the open pane's sampled tuples */
    uint64_t panes_closed;
    uint64_t late; /* since the last window */

    arrival_counter counter;
    arrival_count *pane_starts; /* of the window's panes, in a ring; NULL without a counter */
    window_sample sample;       /* only for a bound */
    cautions watch;

    /* An earlier run printed the windows that end with this pane or before, as they still are. */
    int64_t printed_through;
    uint64_t windows; /* in this run */
    bool has_header;
} estimator;

/* A window that has just ended, and that the methods have answered. */
typedef struct {
    int64_t last_pane;
    const weir_summary *summary;
    double arrived, arrived_variance; /* by the counter; NaN without one */
} ended_window;

/* Free it whether or not it starts. */
bool estimator_start(estimator *self, const live_setting *setting, failure *why);
void estimator_free(estimator *self);

/* A row of the open pane. */
bool estimator_take(estimator *self, const live_row *row, failure *why);

/* A row that has moved the clock, before the panes that it closes are closed. */
bool estimator_follow_clock(estimator *self, const live_row *row, failure *why);

static inline void estimator_count_late(estimator *self)
{
    self->late++;
}

/* Gives libweir the rows of `run`. */
bool estimator_flush(estimator *self, failure *why);

bool estimator_close_pane(estimator *self, int64_t pane, failure *why);

#endif
