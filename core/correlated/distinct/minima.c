#include "correlated/distinct/minima.h"

#include "base/records.h"

#include <string.h>

enum {
    LEAST_ROOM = 32,
    SAVED_ENTRY_BYTES = 9 /* at least */
};

void weir_minima_release(weir_minima *self, weir_heap *heap)
{
    weir_heap_free(heap, self->entries, self->capacity, sizeof *self->entries);
    weir_heap_free(heap, self->slots, self->slot_count, sizeof *self->slots);
}

static void rebuild_slots(weir_minima *self)
{
    if (!self->slots)
        return;
    memset(self->slots, 0, self->slot_count * sizeof *self->slots);
    for (size_t i = 0; i < self->count; i++) {
        size_t slot = weir_minima_home(self, self->entries[i].hash);
        while (self->slots[slot])
            slot = slot + 1 < self->slot_count ? slot + 1 : 0;
        self->slots[slot] = (uint32_t)(i + 1);
    }
}

/* Room in proportion to what is kept spreads the cost of tidying over the entries that caused it.
 */
static size_t capacity_for(size_t count)
{
    return count + count / 4 * 3 + LEAST_ROOM;
}

static bool reallocate(weir_minima *self, weir_heap *heap, size_t capacity)
{
    weir_minima moved = {.count = self->count,
                         .capacity = capacity,
                         .slot_count = capacity + capacity / 2,
                         .changed = self->changed};
    if (moved.slot_count > UINT32_MAX)
        return false;
    moved.entries = weir_heap_take(heap, moved.capacity, sizeof *moved.entries);
    moved.slots = weir_heap_take(heap, moved.slot_count, sizeof *moved.slots);
    if (!moved.entries || !moved.slots) {
        weir_minima_release(&moved, heap);
        return false;
    }
    if (self->count)
        memcpy(moved.entries, self->entries, self->count * sizeof *self->entries);
    weir_minima_release(self, heap);
    *self = moved;
    rebuild_slots(self);
    return true;
}

bool weir_minima_grow(weir_minima *self, weir_heap *heap)
{
    size_t wanted = capacity_for(self->count);
    return self->capacity >= wanted - wanted / 8 || reallocate(self, heap, wanted);
}

void weir_minima_sort(weir_minima *self)
{
    weir_sort_records(self->entries, self->count, sizeof *self->entries);
}

void weir_minima_settle(weir_minima *self)
{
    self->changed = false;
    rebuild_slots(self);
}

size_t weir_minima_count_to(const weir_minima *self, uint64_t threshold)
{
    return weir_count_records_to(self->entries, self->count, sizeof *self->entries, threshold);
}

void weir_minima_save(const weir_minima *self, weir_writer *writer)
{
    weir_write_varint(writer, self->count);
    for (size_t i = 0; i < self->count; i++) {
        weir_write_varint(writer, self->entries[i].value - (i ? self->entries[i - 1].value : 0));
        weir_write_u64(writer, self->entries[i].hash);
    }
}

bool weir_minima_load(weir_minima *self, weir_heap *heap, weir_reader *reader)
{
    size_t count = weir_read_count(reader, SAVED_ENTRY_BYTES);
    if (!count)
        return true;
    if (!reallocate(self, heap, capacity_for(count)))
        return false;
    weir_minimum last = {0};
    for (size_t i = 0; i < count && !reader->failed; i++) {
        weir_minimum next = {.value = last.value + weir_read_varint(reader)};
        next.hash = weir_read_u64(reader);
        bool rises = next.value != last.value ? next.value > last.value : next.hash >= last.hash;
        weir_minima_offer(self, next);
        weir_read_require(reader, rises && self->count == i + 1);
        last = next;
    }
    self->changed = false;
    return true;
}
