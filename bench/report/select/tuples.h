/* Distinct tuples of integers, numbered in order of first appearance. */
#ifndef BENCH_REPORT_SELECT_TUPLES_H
#define BENCH_REPORT_SELECT_TUPLES_H

#include "util/memory.h"

#include <stdint.h>

/* Starts as {.memory = ..., .width = ...}. */
typedef struct {
    arena *memory;
    size_t width, count, capacity;
    uint32_t *tuples;
    uint32_t *slots; /* twice `capacity`; a tuple's number plus one, or 0 */
} tuple_set;

size_t tuples_add(tuple_set *self, const uint32_t *tuple);

/* SIZE_MAX if it is not there. */
size_t tuples_find(const tuple_set *self, const uint32_t *tuple);

static inline const uint32_t *tuples_at(const tuple_set *self, size_t number)
{
    return self->tuples + number * self->width;
}

#endif
