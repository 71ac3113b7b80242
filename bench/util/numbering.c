/* Open addressing with linear probing, at most half full. */
#include "util/numbering.h"

#include "internal/hash.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* One word is the commonest key, and needs no call. */
static uint32_t *slot_of_word(const numbering *self, const void *key)
{
    const uint64_t *words = self->keys;
    uint64_t word;
    memcpy(&word, key, sizeof word);
    size_t mask = 2 * self->capacity - 1, slot = weir_mix(word) & mask;
    while (self->slots[slot] && words[self->slots[slot] - 1] != word)
        slot = (slot + 1) & mask;
    return &self->slots[slot];
}

static bool is_key(const numbering *self, size_t number, const void *key)
{
    const void *held = numbering_key(self, number);
    return (self->key_size ? memcmp(held, key, self->key_size) : strcmp(held, key)) == 0;
}

static uint32_t *slot_of(const numbering *self, const void *key)
{
    if (self->key_size == sizeof(uint64_t))
        return slot_of_word(self, key);
    size_t mask = 2 * self->capacity - 1;
    size_t slot = XXH3_64bits(key, self->key_size ? self->key_size : strlen(key)) & mask;
    while (self->slots[slot] && !is_key(self, self->slots[slot] - 1, key))
        slot = (slot + 1) & mask;
    return &self->slots[slot];
}

static void *take(const numbering *self, size_t count, size_t size)
{
    return self->memory ? arena_new(self->memory, count, size) : memory_new(count, size);
}

static void grow(numbering *self)
{
    if (self->capacity > UINT32_MAX / 2)
        memory_exhausted();
    size_t size = self->key_size ? self->key_size : sizeof(char *);
    self->capacity = self->capacity ? 2 * self->capacity : 4;
    void *keys = take(self, self->capacity, size);
    if (self->count)
        memcpy(keys, self->keys, self->count * size);
    if (!self->memory) {
        free(self->keys);
        free(self->slots);
    }
    self->keys = keys;
    self->slots = take(self, 2 * self->capacity, sizeof *self->slots);
    for (size_t number = 0; number < self->count; number++)
        *slot_of(self, numbering_key(self, number)) = (uint32_t)number + 1;
}

size_t numbering_add(numbering *self, const void *key)
{
    if (self->count == self->capacity)
        grow(self);
    uint32_t *slot = slot_of(self, key);
    if (*slot)
        return *slot - 1;
    if (self->key_size) {
        memcpy((char *)self->keys + self->count * self->key_size, key, self->key_size);
    } else {
        size_t size = strlen(key) + 1;
        self->words[self->count] = memcpy(take(self, size, 1), key, size);
    }
    *slot = (uint32_t)++self->count;
    return self->count - 1;
}

size_t numbering_find(const numbering *self, const void *key)
{
    return self->count ? (size_t)*slot_of(self, key) - 1 : SIZE_MAX;
}

void numbering_free(numbering *self)
{
    if (!self->memory) {
        for (size_t number = 0; !self->key_size && number < self->count; number++)
            free(self->words[number]);
        free(self->keys);
        free(self->slots);
    }
    *self = (numbering){.key_size = self->key_size, .memory = self->memory};
}
