/* Puts rows into their panes, and decides when a pane closes.
 *
 * The *clock* is the latest time that the stream has reached. A pane closes when the clock is past
 * its end by the lateness, and a row of a closed pane is *late*. A *stray* is a row far ahead of
 * both the clock and the rows after it. It waits for its own pane, and does not move the clock. */
#ifndef BENCH_LIVE_ORDER_H
#define BENCH_LIVE_ORDER_H

#include "live/estimator.h"

enum {
    MAX_EMPTY_PANES = 1000000, /* in a row */
    MAX_HELD_ROWS = 20000000
};

typedef struct {
    int64_t pane;
    text rows;
} held_pane;

/* Starts as {.setting = ..., .to = ...}. */
typedef struct {
    const live_setting *setting;
    estimator *to;
    text waiting; /* a row that may be a stray, and those that have come since */
    bool has_clock;
    bool has_begun; /* a row has gone to the estimator; panes before that one are not answered */
    int64_t clock;
    int64_t open;    /* the earliest pane that is open. Its rows go straight to the estimator. */
    held_pane *held; /* later panes, in order */
    size_t held_count, held_capacity, held_rows;

    /* In this run. */
    uint64_t late, strays;
    uint64_t lateness_needed;
    bool has_leapt;
} row_order;

/* Refuses a time so far ahead that the empty windows before it would be past the limit. */
bool order_check_time(const row_order *self, int64_t time, failure *why);

bool order_add(row_order *self, const live_row *row, failure *why);

/* Closes every pane up to the clock's and, `with_strays`, up to the last stray's. */
bool order_finish(row_order *self, bool with_strays, failure *why);

void order_say_losses(const row_order *self);

void order_save(const row_order *self, weir_writer *writer);
void order_load(row_order *self, weir_reader *reader);
void order_free(row_order *self);

#endif
