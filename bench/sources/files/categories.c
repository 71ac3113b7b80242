#include "sources/files/categories.h"

#include "internal/hash.h"
#include "util/memory.h"

#include <stdlib.h>

typedef struct category_slot {
    uint64_t identity;
    uint32_t code;
    bool used;
} slot;

static slot *find_slot(const category_set *self, uint64_t identity)
{
    size_t at = weir_mix(identity) & (self->slot_count - 1);
    while (self->slots[at].used && self->slots[at].identity != identity)
        at = (at + 1) & (self->slot_count - 1);
    return &self->slots[at];
}

static void grow(category_set *self)
{
    category_set old = *self;
    self->slot_count = old.slot_count ? 2 * old.slot_count : 16;
    self->slots = memory_new(self->slot_count, sizeof *self->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].used)
            *find_slot(self, old.slots[i].identity) = old.slots[i];
    free(old.slots);
}

bool category_code(category_set *self, uint64_t identity, uint32_t *code)
{
    if (2 * (size_t)self->count >= self->slot_count)
        grow(self);
    slot *found = find_slot(self, identity);
    if (!found->used && self->count == MAX_CATEGORIES)
        return false;
    if (!found->used)
        *found = (slot){identity, self->count++, true};
    *code = found->code;
    return true;
}
