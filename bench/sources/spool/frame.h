/* Some tuples in memory, column by column: the writable form of a batch. */
#ifndef BENCH_SOURCES_SPOOL_FRAME_H
#define BENCH_SOURCES_SPOOL_FRAME_H

#include "util/memory.h"

#include <stdint.h>

/* Few enough that a frame stays in the cache from one step to the next. */
enum {
    FRAME_ROWS = 1 << 13
};

typedef struct {
    bool time, key, group, remainder;
    size_t categories; /* the features, then the label */
    size_t flags;      /* the conditions, then the filter */
    size_t numbers;    /* values and weights */
} frame_shape;

typedef struct {
    char *cells;
    size_t width; /* 0 if the frame lacks it */
} frame_column;

typedef struct {
    size_t count;
    int64_t *time;
    uint64_t *key, *group;
    double *remainder;
    uint32_t **categories;
    uint8_t **flags;
    double **numbers;
    /* The same, in that order. A frame can so take the rows of one with fewer numbers or no key. */
    frame_column *columns;
    size_t column_count;
    bool owns_cells;
} frame;

size_t frame_column_count(const frame_shape *shape);
size_t frame_column_width(const frame_shape *shape, size_t column);

/* With a capacity of 0 it has no cells: point its `columns` at some, and then make it follow. */
NEVER_NULL frame *frame_create(const frame_shape *shape, size_t capacity);
void frame_destroy(frame *self); /* accepts NULL */
void frame_follow_columns(frame *self, const frame_shape *shape);

/* Copies these rows of `from` to row `first` on, in the columns that both have. The two may be one
 * frame, if no row moves to a later place. */
void frame_gather(frame *to, size_t first, const frame *from, const uint32_t *rows, size_t count);

/* How many numbers come before the first that is NaN, or outside [min, max]. */
size_t count_leading_within(const double *numbers, size_t count, double min, double max);

void widen_to_times(int64_t *first, int64_t *last, const int64_t *times, size_t count);

#endif
