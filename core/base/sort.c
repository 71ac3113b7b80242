/* A radix sort on the leading bits in which the values differ. Those part nearly all of them; any
 * that they leave tied are sorted again. qsort would take memory behind the allocator's back. */
#include "internal/sort.h"

#include "internal/order.h"

enum {
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS,
    FEW = 40
};

typedef struct {
    uint64_t code;
    size_t index;
} item;

static void sort_few(item *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        item moved = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].code > moved.code; place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

/* By two digits: the bits of code - least from `shift` up. */
static void sort_leading(item *items, item *spare, size_t count, uint64_t least, int shift)
{
    size_t low[DIGITS] = {0}, high[DIGITS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t leading = (items[i].code - least) >> shift;
        low[leading % DIGITS]++;
        high[leading / DIGITS]++;
    }
    for (size_t digit = 0, low_end = 0, high_end = 0; digit < DIGITS; digit++) {
        low[digit] = (low_end += low[digit]);
        high[digit] = (high_end += high[digit]);
    }
    for (size_t i = count; i-- > 0;)
        spare[--low[((items[i].code - least) >> shift) % DIGITS]] = items[i];
    for (size_t i = count; i-- > 0;)
        items[--high[((spare[i].code - least) >> shift) / DIGITS]] = spare[i];
}

static void sort_items(item *items, item *spare, size_t count)
{
    if (count <= FEW) {
        sort_few(items, count);
        return;
    }
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = items[i].code < least ? items[i].code : least;
        most = items[i].code > most ? items[i].code : most;
    }
    if (least == most)
        return;
    int shift = 64 - __builtin_clzll(most - least) - 2 * DIGIT_BITS;
    sort_leading(items, spare, count, least, shift > 0 ? shift : 0);
    for (size_t first = 0, end; shift > 0 && first < count; first = end) {
        uint64_t leading = (items[first].code - least) >> shift;
        for (end = first + 1; end < count && (items[end].code - least) >> shift == leading;)
            end++;
        if (end - first > 1)
            sort_items(items + first, spare, end - first);
    }
}

bool weir_sort_order(const double *values, size_t count, weir_heap *scratch, size_t *order)
{
    item *items = weir_heap_take(scratch, count, 2 * sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = (item){weir_order_real(values[i]), i};
    sort_items(items, items + count, count);
    for (size_t i = 0; i < count; i++)
        order[i] = items[i].index;
    weir_heap_free(scratch, items, count, 2 * sizeof *items);
    return true;
}
