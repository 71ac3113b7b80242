/* A radix sort, lowest byte first. qsort would take memory behind the allocator's back. */
#include "internal/sort.h"

#include "internal/order.h"

enum {
    BYTES = sizeof(uint64_t),
    FEW = 64
};

typedef struct {
    uint64_t code;
    size_t index;
} item;

static void sort_few(const double *values, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++) {
        size_t place = i;
        for (; place > 0 && values[order[place - 1]] > values[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
}

static size_t digit(uint64_t code, size_t byte)
{
    return code >> 8 * byte & 255;
}

/* Returns whichever of the two arrays holds the result. */
static item *sort_items(item *items, item *spare, size_t count)
{
    for (size_t byte = 0; byte < BYTES; byte++) {
        size_t places[256] = {0};
        for (size_t i = 0; i < count; i++)
            places[digit(items[i].code, byte)]++;
        if (places[digit(items->code, byte)] == count)
            continue;
        for (size_t value = 0, next = 0; value < 256; value++) {
            next += places[value];
            places[value] = next - places[value];
        }
        for (size_t i = 0; i < count; i++)
            spare[places[digit(items[i].code, byte)]++] = items[i];
        item *emptied = items;
        items = spare;
        spare = emptied;
    }
    return items;
}

bool weir_sort_order(const double *values, size_t count, weir_heap *scratch, size_t *order)
{
    if (count <= FEW) {
        sort_few(values, count, order);
        return true;
    }
    item *items = weir_heap_take(scratch, count, 2 * sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (item){weir_order_real(values[i]), i};
    const item *sorted = sort_items(items, items + count, count);
    for (size_t i = 0; i < count; i++)
        order[i] = sorted[i].index;
    weir_heap_free(scratch, items, count, 2 * sizeof *items);
    return true;
}
