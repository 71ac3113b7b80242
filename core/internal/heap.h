/* A handle's memory: its allocator and an exact count of what it holds.
 *
 * A handle is allocated from a heap on the stack, which it then keeps as a field:
 *     weir_heap heap = weir_heap_on(options.allocator);
 *     thing *self = weir_heap_new(&heap, 1, sizeof *self);
 *     self->heap = heap;
 * and ends with weir_heap_free(&self->heap, self, 1, sizeof *self). */
#ifndef WEIR_INTERNAL_HEAP_H
#define WEIR_INTERNAL_HEAP_H

#include <weir/base.h>

typedef struct weir_heap {
    const weir_allocator *allocator; /* NULL for malloc */
    size_t live;
} weir_heap;

static inline weir_heap weir_heap_on(const weir_allocator *allocator)
{
    return (weir_heap){.allocator = allocator};
}

/* Zeroed room for `count` items, which may be 0. NULL when memory or size_t runs out. */
void *weir_heap_new(weir_heap *heap, size_t count, size_t item_size);

/* The same, not zeroed. */
void *weir_heap_take(weir_heap *heap, size_t count, size_t item_size);

/* Moves `block`, which may be NULL, to room for `count` items; new items are not zeroed.
 * On failure returns NULL and leaves `block` as it was. */
void *weir_heap_resize(weir_heap *heap, void *block, size_t old_count, size_t count,
                       size_t item_size);

/* Accepts NULL, and a block that holds `heap` itself. */
void weir_heap_free(weir_heap *heap, void *block, size_t count, size_t item_size);

#endif
