/* Open addressing; a slot holds a word's code plus one. */
#include "util/table.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static uint32_t *find_slot(const dictionary *self, const char *word)
{
    size_t mask = self->slot_count - 1, slot = XXH3_64bits(word, strlen(word)) & mask;
    while (self->slots[slot] && strcmp(self->words[self->slots[slot] - 1], word) != 0)
        slot = (slot + 1) & mask;
    return &self->slots[slot];
}

static void grow(dictionary *self)
{
    free(self->slots);
    self->slot_count = self->slot_count ? 2 * self->slot_count : 8;
    self->slots = memory_new(self->slot_count, sizeof *self->slots);
    for (uint32_t code = 0; code < self->count; code++)
        *find_slot(self, self->words[code]) = code + 1;
}

uint32_t dictionary_code(dictionary *self, const char *word)
{
    if (2 * self->count >= self->slot_count)
        grow(self);
    uint32_t *slot = find_slot(self, word);
    if (!*slot) {
        size_t size = strlen(word) + 1;
        self->words = memory_reserve(self->words, &self->capacity, self->count + 1, sizeof(char *));
        self->words[self->count++] = memcpy(memory_new(size, 1), word, size);
        *slot = (uint32_t)self->count;
    }
    return *slot - 1;
}

void dictionary_free(dictionary *self)
{
    for (size_t code = 0; code < self->count; code++)
        free(self->words[code]);
    free(self->words);
    free(self->slots);
    *self = (dictionary){0};
}
