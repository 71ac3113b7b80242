/* The reduction's lowest level: a sketch for each of the smallest distinct values. */
#include "correlated/reduction/reduction.h"

#include "base/records.h"

/* NULL if there is none. */
static weir_singleton *find(const weir_singletons *level, uint64_t value)
{
    size_t end = weir_count_records_to(level->items, level->count, sizeof *level->items, value);
    return end && level->items[end - 1].value == value ? &level->items[end - 1] : NULL;
}

/* Gives an empty item to each of the sorted tuples' values that has none. */
static bool open_items(weir_reduction *self, const weir_located_tuple *tuples, size_t count)
{
    weir_singletons *level = &self->singletons;
    size_t old = level->count, end = old;
    for (size_t i = 0; i < count; i++)
        end += (!i || tuples[i].value != tuples[i - 1].value) && !find(level, tuples[i].value);
    if (end > level->room) {
        size_t room = end + end / 8;
        weir_singleton *items =
            weir_heap_resize(self->family->heap, level->items, level->room, room, sizeof *items);
        if (!items)
            return false;
        level->items = items;
        level->room = room;
    }
    level->count = end;
    while (end > old) {
        uint64_t value = tuples[count - 1].value;
        if (old && level->items[old - 1].value > value) {
            level->items[--end] = level->items[--old];
            continue;
        }
        count--;
        bool is_known = old && level->items[old - 1].value == value;
        if (!is_known && (!count || tuples[count - 1].value != value))
            level->items[--end] = (weir_singleton){.value = value};
    }
    return true;
}

static void trim(weir_reduction *self)
{
    weir_singletons *level = &self->singletons;
    while (level->count > self->capacity) {
        weir_singleton *last = &level->items[--level->count];
        self->family->release(self->family, &last->sketch);
        weir_watermark_lower(&level->watermark, (weir_watermark){true, last->value});
    }
}

bool weir_singletons_update(weir_reduction *self, const weir_located_batch *batch)
{
    weir_singletons *level = &self->singletons;
    weir_located_tuple tuples[WEIR_CORRELATED_BATCH];
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (weir_watermark_admits(level->watermark, batch->values[i]))
            tuples[count++] = weir_located_at(batch, i);
    weir_sort_records(tuples, count, sizeof *tuples);
    if (!open_items(self, tuples, count))
        return false;
    trim(self);
    weir_singleton *item = level->items;
    for (size_t i = 0; i < count && weir_watermark_admits(level->watermark, tuples[i].value); i++) {
        if (item->value != tuples[i].value)
            item = find(level, tuples[i].value);
        if (!self->family->add(self->family, &item->sketch, tuples[i].cell, tuples[i].weight))
            return false;
    }
    return true;
}

bool weir_singletons_merge(weir_reduction *self, const weir_singletons *other)
{
    weir_singletons *level = &self->singletons;
    weir_located_tuple *values = weir_heap_new(self->family->heap, other->count, sizeof *values);
    for (size_t i = 0; values && i < other->count; i++)
        values[i].value = other->items[i].value;
    bool done = values && open_items(self, values, other->count);
    weir_heap_free(self->family->heap, values, other->count, sizeof *values);
    for (size_t i = 0; done && i < other->count; i++)
        done = self->family->merge(self->family, &find(level, other->items[i].value)->sketch,
                                   &other->items[i].sketch);
    weir_watermark_lower(&level->watermark, other->watermark);
    trim(self);
    return done;
}
