/* What is true of one stream: each window's exact answers, and where its changes fall. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_TRUTH_H
#define BENCH_EXPERIMENTS_SHEDDING_TRUTH_H

#include "experiments/shedding/reader.h"

typedef struct {
    double start;              /* seconds; NaN if the source has no time */
    double tuples;             /* those that pass the filter */
    double min, max;           /* of their values, if the plan needs them */
    double mean, sd, skewness; /* likewise; of the last window that overlaps no earlier such one */
    int64_t since_change; /* windows since the first that the last change touched; -1 before any */
} true_window;

typedef struct {
    double answer;  /* NaN if there is none */
    double tuples;  /* those behind it */
    double squares; /* of a total, the sum of v^2; otherwise the unit variance */
} true_output;

typedef struct {
    size_t window_count;
    true_window *windows;
    true_output *outputs; /* by window, then output */
    double min, max;      /* over all the windows */
    double mean_pane;     /* tuples before the filter, in the panes that have any */
    /* See reader.h. Whatever is in the values' units must be divided by it before it is written. */
    double magnification;
    stream_change *changes;
    size_t change_count;
    struct truth_builder *builder; /* NULL once it is complete */
} truth;

/* What all the units of a stream share. */
typedef struct {
    source *source;
    weir_query *query;
    double magnification;
    truth *known; /* NULL if each trial has a stream of its own */
} shedding_stream;

/* One that grows as it is given the pieces of that trial's stream. */
truth *truth_create(const shedding_plan *plan, const shedding_stream *shared, int64_t trial);
bool truth_add(truth *self, const pane_piece *piece, failure *why);

/* Reads the whole stream into a new one. */
bool truth_complete(truth *self, source *stream, int64_t trial, failure *why);

void truth_destroy(truth *self); /* accepts NULL */

bool shedding_open_stream(const setup *self, const void *state, void **stream, failure *why);
void shedding_close_stream(void *stream);

#endif
