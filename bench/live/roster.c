#include "live/roster.h"

#include "internal/groups.h"
#include "util/blocks.h"

#include <stdlib.h>

bool roster_touch(group_roster *self, uint64_t key, int64_t pane)
{
    size_t number = numbering_find(&self->keys, &key);
    if (number != SIZE_MAX && self->groups[number].pane < pane)
        self->groups[number].pane = pane;
    return number != SIZE_MAX;
}

static void adopt(group_roster *self, uint64_t key, named_group named)
{
    size_t number = numbering_add(&self->keys, &key);
    self->groups = memory_reserve(self->groups, &self->capacity, number + 1, sizeof *self->groups);
    self->groups[number] = named;
}

void roster_add(group_roster *self, uint64_t key, int64_t pane, const char *name)
{
    adopt(self, key, (named_group){string_printf("%s", name), pane});
}

const char *roster_find(const group_roster *self, uint64_t key)
{
    size_t number = numbering_find(&self->keys, &key);
    return number == SIZE_MAX ? "" : self->groups[number].name;
}

static uint64_t key_of(const group_roster *self, size_t number)
{
    return *(const uint64_t *)numbering_key(&self->keys, number);
}

/* Only when their number has doubled, so that a name costs constant time. */
void roster_sweep(group_roster *self, const weir_groups *table, int64_t closed)
{
    if (self->keys.count <= 2 * self->after_sweep)
        return;
    group_roster alive = roster_start();
    for (size_t i = 0; i < self->keys.count; i++) {
        if (self->groups[i].pane > closed ||
            weir_groups_find(table, key_of(self, i)) < weir_groups_count(table)) {
            adopt(&alive, key_of(self, i), self->groups[i]);
            self->groups[i].name = NULL;
        }
    }
    roster_free(self);
    alive.after_sweep = alive.keys.count;
    *self = alive;
}

void roster_save(const group_roster *self, weir_writer *writer)
{
    weir_write_varint(writer, self->keys.count);
    weir_write_varint(writer, self->after_sweep);
    for (size_t i = 0; i < self->keys.count; i++) {
        weir_write_u64(writer, key_of(self, i));
        weir_write_u64(writer, (uint64_t)self->groups[i].pane);
        block_write_text(writer, self->groups[i].name);
    }
}

void roster_load(group_roster *self, weir_reader *reader)
{
    size_t count = weir_read_count(reader, 2 * sizeof(uint64_t));
    self->after_sweep = weir_read_count(reader, 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = weir_read_u64(reader);
        int64_t pane = (int64_t)weir_read_u64(reader);
        if (!weir_read_require(reader, !roster_touch(self, key, pane)))
            return;
        adopt(self, key, (named_group){block_read_text(reader), pane});
    }
}

void roster_free(group_roster *self)
{
    for (size_t i = 0; i < self->keys.count; i++)
        free(self->groups[i].name);
    free(self->groups);
    numbering_free(&self->keys);
}
