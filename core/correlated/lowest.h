/* The lowest few of a sequence of ranks, in a heap with the greatest of them on top. */
#ifndef WEIR_CORRELATED_LOWEST_H
#define WEIR_CORRELATED_LOWEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `ranks` needs room for one more than `limit` or than the length of the sequence. */
typedef struct {
    uint64_t *ranks;
    size_t count, limit;
} weir_lowest;

static inline bool weir_lowest_is_full(const weir_lowest *self)
{
    return self->count == self->limit;
}

static inline void weir_lowest_sink(weir_lowest *self, size_t hole, uint64_t rank)
{
    for (size_t child; (child = 2 * hole + 1) < self->count; hole = child) {
        child += self->ranks[child + 1] > self->ranks[child];
        if (self->ranks[child] <= rank)
            break;
        self->ranks[hole] = self->ranks[child];
    }
    self->ranks[hole] = rank;
}

/* Returns whether `rank` is now among the lowest. Once full, ranks[0] is the one to beat. */
static inline bool weir_lowest_offer(weir_lowest *self, uint64_t rank)
{
    if (weir_lowest_is_full(self)) {
        if (rank >= self->ranks[0])
            return false;
        weir_lowest_sink(self, 0, rank);
        return true;
    }
    self->ranks[self->count++] = rank;
    if (weir_lowest_is_full(self)) {
        self->ranks[self->count] = 0; /* a missing child never wins */
        for (size_t parent = self->count / 2; parent--;)
            weir_lowest_sink(self, parent, self->ranks[parent]);
    }
    return true;
}

#endif
