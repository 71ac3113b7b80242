/* What the units of a stream share in the kinds `correlated` and `deletions`, and their loop. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_STREAM_H
#define BENCH_EXPERIMENTS_CORRELATED_STREAM_H

#include "experiments/correlated/score.h"

/* Both kinds have a knob of their own, and then these. */
enum {
    EPSILON = 1,
    DELTA
};

extern const char *const threshold_stream_keys[];

/* A kind's `open_stream` and `close_stream`. Its state must begin with its question. */
bool threshold_stream_open(const setup *self, const void *state, void **opened, failure *why);
void threshold_stream_close(void *opened);

/* Calls `run_point` for each of the unit's trials and points. */
bool threshold_stream_run(const unit *work,
                          bool (*run_point)(const scoring *where, const double *knobs,
                                            failure *why),
                          failure *why);

/* Makes a method_run, whose answers are to be freed even if it fails. */
typedef bool method_runner(const scoring *where, const void *job, method_run *result, failure *why);

/* Scores exact storage, which does the same in every cell and trial of a stream, and so is
 * made only once. */
bool make_once_and_score(const scoring *where, const char *label, method_runner *make,
                         const void *job, failure *why);

#endif
