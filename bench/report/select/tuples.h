/* Distinct tuples of integers, numbered in order of first appearance. */
#ifndef BENCH_REPORT_SELECT_TUPLES_H
#define BENCH_REPORT_SELECT_TUPLES_H

#include "util/numbering.h"

typedef struct {
    size_t width;
    numbering known;
} tuple_set;

/* Tuples of no integers are all equal, and stand as the empty string. */
static inline tuple_set tuples_make(arena *memory, size_t width)
{
    return (tuple_set){width, {.key_size = width * sizeof(uint32_t), .memory = memory}};
}

static inline size_t tuples_add(tuple_set *self, const uint32_t *tuple)
{
    return numbering_add(&self->known, self->width ? (const void *)tuple : "");
}

/* SIZE_MAX if it is not there. */
static inline size_t tuples_find(const tuple_set *self, const uint32_t *tuple)
{
    return numbering_find(&self->known, self->width ? (const void *)tuple : "");
}

static inline const uint32_t *tuples_at(const tuple_set *self, size_t number)
{
    return numbering_key(&self->known, number);
}

#endif
