/* Tuples in a temporary file under $TMPDIR. The file has no name, so it goes with the process.
 * Only a little of it is ever mapped, so it adds little to the process's memory. */
#ifndef BENCH_SOURCES_SPOOL_SPOOL_H
#define BENCH_SOURCES_SPOOL_SPOOL_H

#include "sources/spool/frame.h"

typedef struct {
    frame_shape shape;
    uint64_t rows;
    int file;
} spool;

spool *spool_create(const frame_shape *shape, failure *why);
void spool_destroy(spool *self); /* accepts NULL */

/* The frame has at least the spool's columns. */
bool spool_append(spool *self, const frame *rows, failure *why);

/* Copies `count` rows, from `first` on, to row `into_row` on. Safe from any thread. */
bool spool_read(const spool *self, uint64_t first, size_t count, frame *into, size_t into_row,
                failure *why);

/* Fills a frame of FRAME_ROWS with the rows from `first` on, as far as there are any. */
bool spool_read_frame(const spool *self, uint64_t first, frame *into, failure *why);

/* Goes through a spool without copying it. Starts as {.tuples = ...}. */
typedef struct {
    const spool *tuples;
    uint64_t next; /* row */
    char *mapped;
    uint64_t start, length; /* of the bytes that are mapped */
    frame *rows;
} spool_replay;

/* The next rows, as spool_read_frame gives them, and good until the next call. NULL on failure. */
const frame *spool_replay_next(spool_replay *self, failure *why);
void spool_replay_end(spool_replay *self);

/* A new spool with the same rows in time order. Equal times keep their order. */
spool *spool_sort(const spool *self, failure *why);

/* The same, holding `held` rows at once and merging `fan_in` runs at once; at most `held`. */
spool *spool_sort_within(const spool *self, size_t held, size_t fan_in, failure *why);

#endif
