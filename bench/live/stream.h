/* All that `weir estimate` knows of a stream. */
#ifndef BENCH_LIVE_STREAM_H
#define BENCH_LIVE_STREAM_H

#include "live/order.h"

/* Enough of one run's input to know it again. */
typedef struct {
    uint64_t rows;
    uint64_t first_hash, hash; /* of its first row, and of all */
    int64_t first_time;
    bool spans_time; /* else a row like its first may well be another row */
} input_mark;

/* It must not move once it has started. */
typedef struct {
    const live_setting *setting;
    estimator answers;
    row_order order;
    bool has_state;
    input_mark read, earlier; /* this run's input so far, and that of the run before */
} live_stream;

/* Free it whether or not it starts. */
bool stream_start(live_stream *self, const live_setting *setting, failure *why);
void stream_free(live_stream *self);

/* If the input begins with all of the earlier run's, those rows are passed over. */
bool stream_add(live_stream *self, const live_row *row, failure *why);

/* Whether the rows so far are only some of those that the earlier run read. */
bool stream_is_rereading(const live_stream *self);

/* Prints the windows that are still open. The stream can then only be freed. */
bool stream_finish(live_stream *self, failure *why);

#endif
