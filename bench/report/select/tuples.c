#include "report/select/tuples.h"

#include <string.h>
#include <xxhash.h>

static uint32_t *find_slot(const tuple_set *self, const uint32_t *tuple)
{
    size_t bytes = self->width * sizeof *tuple, mask = 2 * self->capacity - 1;
    size_t slot = XXH3_64bits(tuple, bytes) & mask;
    while (self->slots[slot] && memcmp(tuples_at(self, self->slots[slot] - 1), tuple, bytes) != 0)
        slot = (slot + 1) & mask;
    return &self->slots[slot];
}

static void grow(tuple_set *self)
{
    self->capacity = self->capacity ? 2 * self->capacity : 16;
    uint32_t *tuples = arena_new(self->memory, self->capacity * self->width + 1, sizeof *tuples);
    if (self->count)
        memcpy(tuples, self->tuples, self->count * self->width * sizeof *tuples);
    self->tuples = tuples;
    self->slots = arena_new(self->memory, 2 * self->capacity, sizeof *self->slots);
    for (size_t i = 0; i < self->count; i++)
        *find_slot(self, tuples_at(self, i)) = (uint32_t)i + 1;
}

size_t tuples_add(tuple_set *self, const uint32_t *tuple)
{
    if (self->count == self->capacity)
        grow(self);
    uint32_t *slot = find_slot(self, tuple);
    if (!*slot) {
        memcpy(self->tuples + self->count * self->width, tuple, self->width * sizeof *tuple);
        *slot = (uint32_t)++self->count;
    }
    return *slot - 1;
}

size_t tuples_find(const tuple_set *self, const uint32_t *tuple)
{
    return self->count ? (size_t)*find_slot(self, tuple) - 1 : SIZE_MAX;
}
