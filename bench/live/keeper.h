/* Keeps a stream's state in a file: at the end of the input, when a signal stops the run, and at
 * intervals in between. The file is always whole, and never ahead of the lines printed. */
#ifndef BENCH_LIVE_KEEPER_H
#define BENCH_LIVE_KEEPER_H

#include "live/stream.h"

typedef struct state_keeper state_keeper;

/* Waits while another run has the file. Then loads it, unless it is missing or empty, and checks
 * that it could be written. One keeper at a time, and before any other thread has started. */
state_keeper *keeper_open(const char *path, live_stream *stream, failure *why);

/* The rest take NULL for a run without a state. The stream is the caller's, but from keeper_rest
 * until keeper_resume, when it must not be touched. */

/* Flushes the lines printed, and saves if that is due. Call it before waiting for input. */
bool keeper_rest(state_keeper *self, live_stream *stream, failure *why);
void keeper_resume(state_keeper *self);

/* Finishes the stream. What is saved is the stream before that, with its last windows still open.
 */
bool keeper_finish(state_keeper *self, live_stream *stream, failure *why);

void keeper_close(state_keeper *self);

#endif
