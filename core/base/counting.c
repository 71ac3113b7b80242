#include <stdlib.h>
#include <weir/base.h>

static void *allocate(void *context, size_t bytes)
{
    weir_counting_allocator *counter = context;
    void *block = malloc(bytes);
    if (block)
        counter->live += bytes;
    if (counter->live > counter->peak)
        counter->peak = counter->live;
    return block;
}

static void release(void *context, void *block, size_t bytes)
{
    weir_counting_allocator *counter = context;
    counter->live -= bytes;
    free(block);
}

void weir_counting_allocator_init(weir_counting_allocator *counter)
{
    if (!counter)
        return;
    *counter = (weir_counting_allocator){.allocator = {allocate, release, counter}};
}
