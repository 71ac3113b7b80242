#include "internal/heap.h"

#include <stdlib.h>
#include <string.h>

/* Empty blocks take one byte, so that NULL always means failure. */
static size_t block_bytes(size_t count, size_t item_size)
{
    return count && item_size ? count * item_size : 1;
}

void *weir_heap_take(weir_heap *heap, size_t count, size_t item_size)
{
    if (item_size && count > PTRDIFF_MAX / item_size)
        return NULL;
    size_t bytes = block_bytes(count, item_size);
    const weir_allocator *allocator = heap->allocator;
    void *block = allocator ? allocator->allocate(allocator->context, bytes) : malloc(bytes);
    if (block)
        heap->live += bytes;
    return block;
}

void *weir_heap_new(weir_heap *heap, size_t count, size_t item_size)
{
    void *block = weir_heap_take(heap, count, item_size);
    return block ? memset(block, 0, count * item_size) : NULL;
}

void *weir_heap_resize(weir_heap *heap, void *block, size_t old_count, size_t count,
                       size_t item_size)
{
    void *moved = weir_heap_take(heap, count, item_size);
    if (moved && block) {
        memcpy(moved, block, (old_count < count ? old_count : count) * item_size);
        weir_heap_free(heap, block, old_count, item_size);
    }
    return moved;
}

void weir_heap_free(weir_heap *heap, void *block, size_t count, size_t item_size)
{
    if (!block)
        return;
    size_t bytes = block_bytes(count, item_size);
    const weir_allocator *allocator = heap->allocator;
    heap->live -= bytes;
    if (allocator)
        allocator->release(allocator->context, block, bytes);
    else
        free(block);
}
