/* The CSV that `weir estimate` prints. */
#ifndef BENCH_LIVE_LINES_H
#define BENCH_LIVE_LINES_H

#include "live/estimator.h"

/* Nanoseconds as seconds, exactly. */
number_text spell_seconds(__int128 time);

/* Unless it has been printed. */
void print_header(estimator *self);

/* A line for each output of the query, or for each group that is likely to have a tuple. */
bool print_window(estimator *self, const ended_window *ended, failure *why);

#endif
