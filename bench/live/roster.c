#include "live/roster.h"

#include "internal/groups.h"
#include "util/blocks.h"

#include <stdlib.h>

bool roster_touch(group_roster *self, uint64_t key, int64_t pane)
{
    size_t number = numbering_find(&self->known.keys, &key);
    if (number != SIZE_MAX && self->panes[number] < pane)
        self->panes[number] = pane;
    return number != SIZE_MAX;
}

void roster_add(group_roster *self, uint64_t key, int64_t pane, const char *name)
{
    size_t number = key_names_add(&self->known, key, name);
    self->panes = memory_reserve(self->panes, &self->capacity, number + 1, sizeof *self->panes);
    self->panes[number] = pane;
}

const char *roster_find(const group_roster *self, uint64_t key)
{
    const char *name = key_names_find(&self->known, key);
    return name ? name : "";
}

/* Only when their number has doubled, so that a name costs constant time. */
void roster_sweep(group_roster *self, const weir_groups *table, int64_t closed)
{
    if (self->known.keys.count <= 2 * self->after_sweep)
        return;
    group_roster alive = {0};
    for (size_t i = 0; i < self->known.keys.count; i++) {
        uint64_t key = key_names_key(&self->known, i);
        if (self->panes[i] > closed || weir_groups_find(table, key) < weir_groups_count(table))
            roster_add(&alive, key, self->panes[i], self->known.names[i]);
    }
    roster_free(self);
    alive.after_sweep = alive.known.keys.count;
    *self = alive;
}

void roster_save(const group_roster *self, weir_writer *writer)
{
    weir_write_varint(writer, self->known.keys.count);
    weir_write_varint(writer, self->after_sweep);
    for (size_t i = 0; i < self->known.keys.count; i++) {
        weir_write_u64(writer, key_names_key(&self->known, i));
        weir_write_u64(writer, (uint64_t)self->panes[i]);
        block_write_text(writer, self->known.names[i]);
    }
}

void roster_load(group_roster *self, weir_reader *reader)
{
    size_t count = weir_read_count(reader, 2 * sizeof(uint64_t));
    self->after_sweep = weir_read_count(reader, 1);
    for (size_t i = 0; i < count && !reader->failed; i++) {
        uint64_t key = weir_read_u64(reader);
        int64_t pane = (int64_t)weir_read_u64(reader);
        char *name = block_read_text(reader);
        if (weir_read_require(reader, !key_names_find(&self->known, key)))
            roster_add(self, key, pane, name);
        free(name);
    }
}

void roster_free(group_roster *self)
{
    key_names_free(&self->known);
    free(self->panes);
}
