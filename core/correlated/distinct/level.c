#include "correlated/distinct/level.h"

static void close_at(weir_level *self, uint64_t value)
{
    if (!weir_level_covers(self, value))
        return;
    self->closed = true;
    self->watermark = value;
    self->minima.changed = true;
}

void weir_level_tidy(weir_level *self)
{
    weir_minima *minima = &self->minima;
    if (!minima->changed)
        return;
    weir_minima_sort(minima);
    if (minima->count > self->limit)
        close_at(self, minima->entries[self->limit].value);
    while (minima->count && !weir_level_covers(self, minima->entries[minima->count - 1].value))
        minima->count--;
    weir_minima_settle(minima);
}

static bool make_room(weir_level *self, weir_heap *heap)
{
    if (self->minima.count > self->limit)
        weir_level_tidy(self);
    return weir_minima_grow(&self->minima, heap);
}

bool weir_level_offer(weir_level *self, weir_heap *heap, weir_minimum offered)
{
    if (weir_minima_is_full(&self->minima) && !make_room(self, heap))
        return false;
    if (weir_level_covers(self, offered.value))
        weir_minima_offer(&self->minima, offered);
    return true;
}

bool weir_level_merge(weir_level *self, weir_heap *heap, const weir_level *other)
{
    if (other->closed)
        close_at(self, other->watermark);
    for (size_t i = 0; i < other->minima.count; i++)
        if (!weir_level_offer(self, heap, other->minima.entries[i]))
            return false;
    return true;
}

void weir_level_save(const weir_level *self, weir_writer *writer)
{
    weir_write_varint(writer, self->closed);
    if (self->closed)
        weir_write_u64(writer, self->watermark);
    weir_minima_save(&self->minima, writer);
}

bool weir_level_load(weir_level *self, weir_heap *heap, weir_reader *reader)
{
    uint64_t closed = weir_read_varint(reader);
    self->closed = closed != 0;
    self->watermark = closed ? weir_read_u64(reader) : 0;
    if (!weir_minima_load(&self->minima, heap, reader))
        return false;
    size_t count = self->minima.count;
    weir_read_require(
        reader, closed <= 1 && count <= self->limit &&
                    (!count || weir_level_covers(self, self->minima.entries[count - 1].value)));
    return true;
}
