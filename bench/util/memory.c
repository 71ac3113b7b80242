#include "util/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void memory_exhausted(void)
{
    fputs("weir: out of memory; fewer threads (-j) need less, and `weir plan` predicts a run's "
          "need\n",
          stderr);
    _Exit(2);
}

void *memory_new(size_t count, size_t item_size)
{
    void *block = calloc(count ? count : 1, item_size ? item_size : 1);
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_resize(void *block, size_t count, size_t item_size)
{
    block = reallocarray(block, count ? count : 1, item_size ? item_size : 1);
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_reserve(void *block, size_t *capacity, size_t needed, size_t item_size)
{
    if (block && needed <= *capacity)
        return block;
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return memory_resize(block, *capacity, item_size);
}

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

enum {
    ARENA_BLOCK_BYTES = 8000
};

void *arena_new(arena *self, size_t count, size_t item_size)
{
    if (item_size && count > PTRDIFF_MAX / item_size)
        memory_exhausted();
    size_t bytes = (count * item_size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct arena_block *block = self->blocks;
    if (!block || bytes > block->size - block->used) {
        size_t size = bytes > ARENA_BLOCK_BYTES ? bytes : ARENA_BLOCK_BYTES;
        block = memory_new(1, sizeof *block + size);
        block->older = self->blocks;
        block->size = size;
        self->blocks = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

char *arena_printf(arena *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *printed;
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    return arena_keep(self, length < 0 ? NULL : printed);
}

char *arena_keep(arena *self, char *owned)
{
    if (!owned)
        memory_exhausted();
    size_t size = strlen(owned) + 1;
    char *kept = memcpy(arena_new(self, size, 1), owned, size);
    free(owned);
    return kept;
}

void arena_free(arena *self)
{
    while (self->blocks) {
        struct arena_block *older = self->blocks->older;
        free(self->blocks);
        self->blocks = older;
    }
}
