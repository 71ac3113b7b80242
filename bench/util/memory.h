/* The program's own memory. Running out ends it with a message and status 2, so none of these
 * returns NULL. Free with free(). */
#ifndef BENCH_UTIL_MEMORY_H
#define BENCH_UTIL_MEMORY_H

#include "util/failure.h"

#include <stddef.h>

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *memory_new(size_t count, size_t item_size); /* zeroed */
NEVER_NULL void *memory_resize(void *block, size_t count, size_t item_size);

/* Makes room for `needed` items by doubling *capacity. New items are not zeroed. */
NEVER_NULL void *memory_reserve(void *block, size_t *capacity, size_t needed, size_t item_size);

_Noreturn void memory_exhausted(void);

/* Many small things that are freed together. Starts as {0}. Not for two threads at once. */
typedef struct {
    struct arena_block *blocks;
} arena;

NEVER_NULL void *arena_new(arena *self, size_t count, size_t item_size); /* zeroed */
NEVER_NULL char *arena_printf(arena *self, const char *format, ...) PRINTF_LIKE(2);
NEVER_NULL char *arena_keep(arena *self, char *owned); /* a copy; frees the original */
void arena_free(arena *self);

#endif
