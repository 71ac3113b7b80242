#include "correlated/prefix_sample.h"

#include "base/records.h"
#include "correlated/lowest.h"

enum {
    LEAST_ROOM = 256,
    SAVED_ITEM_BYTES = 18 /* at least */
};

void weir_prefix_sample_release(weir_prefix_sample *self)
{
    weir_heap_free(self->heap, self->items, self->capacity, sizeof *self->items);
}

void weir_drawn_release(weir_drawn *drawn, weir_heap *heap)
{
    weir_heap_free(heap, drawn->items, drawn->capacity, sizeof *drawn->items);
}

static size_t lowest_room(const weir_prefix_sample *self)
{
    return (self->count <= self->size ? self->count : self->size + 1) + 1;
}

static weir_lowest take_lowest(const weir_prefix_sample *self)
{
    return (weir_lowest){weir_heap_take(self->heap, lowest_room(self), sizeof(uint64_t)), 0,
                         self->size + 1};
}

static void free_lowest(const weir_prefix_sample *self, weir_lowest *lowest)
{
    weir_heap_free(self->heap, lowest->ranks, lowest_room(self), sizeof(uint64_t));
}

static bool prune(weir_prefix_sample *self)
{
    if (self->pruned == self->count)
        return true;
    weir_lowest lowest = take_lowest(self);
    if (!lowest.ranks)
        return false;
    weir_sort_records(self->items, self->count, sizeof *self->items);
    size_t kept = 0;
    self->steps = 0;
    for (size_t i = 0; i < self->count; i++) {
        weir_sampled item = self->items[i];
        if (!weir_lowest_offer(&lowest, item.priority))
            continue;
        self->items[kept++] = item;
        while (weir_lowest_is_full(&lowest) && self->steps < __builtin_clzll(lowest.ranks[0] | 1))
            self->limits[self->steps++] = item.value;
    }
    free_lowest(self, &lowest);
    self->pruned = self->count = kept;
    return true;
}

static bool make_room(weir_prefix_sample *self)
{
    if (self->count > self->size && !prune(self))
        return false;
    if (self->capacity > self->count + self->count / 4)
        return true;
    size_t capacity = self->count + self->count / 2 + LEAST_ROOM;
    weir_sampled *items =
        weir_heap_resize(self->heap, self->items, self->capacity, capacity, sizeof *items);
    if (!items)
        return false;
    self->items = items;
    self->capacity = capacity;
    return true;
}

bool weir_prefix_sample_add(weir_prefix_sample *self, weir_sampled item)
{
    if (self->count == self->capacity && !make_room(self))
        return false;
    self->items[self->count++] = item;
    return true;
}

bool weir_prefix_sample_draw(weir_prefix_sample *self, uint64_t threshold, weir_drawn *drawn)
{
    if (!prune(self))
        return false;
    size_t selected =
        weir_count_records_to(self->items, self->count, sizeof *self->items, threshold);
    weir_lowest lowest = take_lowest(self);
    if (!lowest.ranks)
        return false;
    /* From the end, where priorities are lowest, few of them enter the heap. */
    for (size_t i = selected; i--;)
        weir_lowest_offer(&lowest, self->items[i].priority);
    bool all = !weir_lowest_is_full(&lowest);
    uint64_t bar = all ? UINT64_MAX : lowest.ranks[0];
    free_lowest(self, &lowest);

    *drawn = (weir_drawn){.capacity = lowest.count, .rate = (double)bar * 0x1p-64};
    if (!(drawn->items = weir_heap_take(self->heap, drawn->capacity, sizeof *drawn->items)))
        return false;
    for (size_t i = 0; i < selected; i++)
        if (all || self->items[i].priority < bar)
            drawn->items[drawn->count++] =
                (weir_weighed_key){self->items[i].key, self->items[i].weight};
    weir_sort_records(drawn->items, drawn->count, sizeof *drawn->items);
    return true;
}

bool weir_prefix_sample_merge(weir_prefix_sample *self, const weir_prefix_sample *other)
{
    for (size_t i = 0; i < other->count; i++)
        if (!weir_prefix_sample_offer(self, other->items[i]))
            return false;
    return true;
}

bool weir_prefix_sample_save(weir_prefix_sample *self, weir_writer *writer)
{
    if (!prune(self))
        return false;
    weir_write_varint(writer, self->count);
    for (size_t i = 0; i < self->count; i++) {
        const weir_sampled *item = &self->items[i];
        weir_write_varint(writer, item->value - (i ? item[-1].value : 0));
        weir_write_u64(writer, item->priority);
        weir_write_u64(writer, item->key);
        weir_write_varint(writer, (uint64_t)item->weight);
    }
    return true;
}

/* Any items will do: those that do not belong are pruned like new ones. */
bool weir_prefix_sample_load(weir_prefix_sample *self, weir_reader *reader)
{
    weir_sampled item = {0};
    for (size_t left = weir_read_count(reader, SAVED_ITEM_BYTES); left; left--) {
        item.value += weir_read_varint(reader);
        item.priority = weir_read_u64(reader);
        item.key = weir_read_u64(reader);
        item.weight = (double)weir_read_varint(reader);
        if (!weir_read_require(reader, item.weight >= 1 && item.weight < 0x1p62))
            break;
        if (!weir_prefix_sample_add(self, item))
            return false;
    }
    return true;
}
