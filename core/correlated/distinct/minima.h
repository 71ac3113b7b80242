/* A map from a key's hash to the least value seen with it. Correlated F0 depends on nothing else,
 * so each of its methods keeps such a map, and they differ in what they drop from it. */
#ifndef WEIR_CORRELATED_DISTINCT_MINIMA_H
#define WEIR_CORRELATED_DISTINCT_MINIMA_H

#include "internal/bytes.h"
#include "internal/hash.h"
#include "internal/heap.h"

typedef struct {
    uint64_t value;
    uint64_t hash; /* a bijection of the key, so keys never collide */
} weir_minimum;

/* Starts as {0}, which is full. */
typedef struct {
    weir_minimum *entries;
    size_t count, capacity;
    uint32_t *slots; /* open addressing: positions in `entries`, from 1; 0 is free */
    size_t slot_count;
    bool changed; /* since the entries were last settled */
} weir_minima;

static inline bool weir_minima_is_full(const weir_minima *self)
{
    return self->count == self->capacity;
}

/* Sketches keep hashes with many zeros at one end, so the slot takes in all their bits. */
static inline size_t weir_minima_home(const weir_minima *self, uint64_t hash)
{
    return (size_t)((hash * WEIR_GOLDEN_GAMMA >> 32) * self->slot_count >> 32);
}

/* NULL if the key is not there. */
static inline const weir_minimum *weir_minima_find(const weir_minima *self, uint64_t hash)
{
    for (size_t slot = weir_minima_home(self, hash); self->slots && self->slots[slot];
         slot = slot + 1 < self->slot_count ? slot + 1 : 0)
        if (self->entries[self->slots[slot] - 1].hash == hash)
            return &self->entries[self->slots[slot] - 1];
    return NULL;
}

/* The map must not be full. */
static inline void weir_minima_offer(weir_minima *self, weir_minimum offered)
{
    size_t slot = weir_minima_home(self, offered.hash);
    for (; self->slots[slot]; slot = slot + 1 < self->slot_count ? slot + 1 : 0) {
        weir_minimum *held = &self->entries[self->slots[slot] - 1];
        if (held->hash != offered.hash)
            continue;
        if (offered.value < held->value) {
            held->value = offered.value;
            self->changed = true;
        }
        return;
    }
    self->entries[self->count++] = offered;
    self->slots[slot] = (uint32_t)self->count;
    self->changed = true;
}

/* Tidying takes three steps: sort by value and then hash; drop any entries, by moving the rest up
 * and lowering `count`; and settle, which rebuilds the slots. */
void weir_minima_sort(weir_minima *self);
void weir_minima_settle(weir_minima *self);

/* Makes room in proportion to the entries, unless there is. False if memory ran out. */
WEIR_MUST_USE bool weir_minima_grow(weir_minima *self, weir_heap *heap);

void weir_minima_release(weir_minima *self, weir_heap *heap);

/* These two need a map that has not changed since it was tidied. */
size_t weir_minima_count_to(const weir_minima *self, uint64_t threshold);
void weir_minima_save(const weir_minima *self, weir_writer *writer);

/* Into an empty map, which it leaves tidy. False if memory ran out. */
WEIR_MUST_USE bool weir_minima_load(weir_minima *self, weir_heap *heap, weir_reader *reader);

#endif
