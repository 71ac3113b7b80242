/* A radix sort on the leading bits in which the values differ. Those part nearly all of them; any
 * that they leave tied are sorted again. qsort would take memory behind the allocator's back. */
#include "internal/sort.h"

#include "internal/order.h"

enum {
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS,
    INDEX_BITS = 64 - 2 * DIGIT_BITS, /* of an item, below the two digits that it is sorted by */
    FEW = 40
};

#define INDEX_MASK ((UINT64_C(1) << INDEX_BITS) - 1)

static void sort_few(uint64_t *items, uint64_t *codes, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t item = items[i], code = codes[i];
        size_t place = i;
        for (; place > 0 && codes[place - 1] > code; place--) {
            items[place] = items[place - 1];
            codes[place] = codes[place - 1];
        }
        items[place] = item;
        codes[place] = code;
    }
}

/* By two digits: the bits of code - least from `shift` up. It overwrites the codes. */
static void sort_leading(uint64_t *items, uint64_t *codes, size_t count, uint64_t least, int shift)
{
    size_t low[DIGITS] = {0}, high[DIGITS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t leading = (codes[i] - least) >> shift;
        low[leading % DIGITS]++;
        high[leading / DIGITS]++;
        items[i] = leading << INDEX_BITS | (items[i] & INDEX_MASK);
    }
    for (size_t digit = 0, low_end = 0, high_end = 0; digit < DIGITS; digit++) {
        low[digit] = (low_end += low[digit]);
        high[digit] = (high_end += high[digit]);
    }
    for (size_t i = count; i-- > 0;) {
        uint64_t item = items[i];
        codes[--low[(item >> INDEX_BITS) % DIGITS]] = item;
    }
    for (size_t i = count; i-- > 0;) {
        uint64_t item = codes[i];
        items[--high[item >> (INDEX_BITS + DIGIT_BITS)]] = item;
    }
}

static void sort_items(const double *values, uint64_t *items, uint64_t *codes, size_t count)
{
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t code = codes[i] = weir_order_real(values[items[i] & INDEX_MASK]);
        least = code < least ? code : least;
        most = code > most ? code : most;
    }
    if (count <= FEW || least == most) {
        sort_few(items, codes, count);
        return;
    }
    int shift = 64 - __builtin_clzll(most - least) - 2 * DIGIT_BITS;
    sort_leading(items, codes, count, least, shift > 0 ? shift : 0);
    for (size_t end = 1; shift > 0 && end < count; end++) {
        size_t first = end - 1;
        while (end < count && (items[end] ^ items[first]) <= INDEX_MASK)
            end++;
        if (end - first > 1)
            sort_items(values, items + first, codes, end - first);
    }
}

bool weir_sort_order(const double *values, size_t count, weir_heap *scratch, size_t *order)
{
    uint64_t *items = weir_heap_take(scratch, count, 2 * sizeof *items);
    if (!items)
        return false;
    for (size_t i = 0; i < count; i++)
        items[i] = i;
    sort_items(values, items, items + count, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (size_t)(items[i] & INDEX_MASK);
    weir_heap_free(scratch, items, count, 2 * sizeof *items);
    return true;
}
