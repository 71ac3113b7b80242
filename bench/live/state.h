/* The saved form of a stream: its history, its open panes, and the options that they are tied to.
 */
#ifndef BENCH_LIVE_STATE_H
#define BENCH_LIVE_STATE_H

#include "live/stream.h"

enum {
    MAX_STATE_BYTES = 2000000000
};

/* Sets `saved` to the stream as it stands. */
bool state_save(live_stream *stream, text *saved, failure *why);

/* Records in `saved` which windows the stream has printed since. */
void state_mark_printed(const live_stream *stream, text *saved);

/* Into a stream that has just started. Fails if the bytes are damaged, or are of other options. */
bool state_load(live_stream *stream, const void *saved, size_t length, failure *why);

#endif
