/* American flag sort (McIlroy, Bostic and McIlroy, 1993): distribute in place by the leading digit,
 * then sort each pile. The digit is cut from the range that the words really span, so shared
 * leading bits cost nothing and no input takes more than linear time.
 *
 * A few thousand records are ordered by a much longer digit, through a list on the stack. That
 * parts nearly all of them at once, even reals, whose exponents use up a short digit. */
#include "base/records.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    MAX_WORDS = 4,
    MAX_DIGIT_BITS = 8,
    MAX_PILES = 1 << MAX_DIGIT_BITS,
    FEW_RECORDS = 16,
    /* An entry of the list is two digits and then a record's index, in 32 bits. */
    LISTED_DIGIT_BITS = 10,
    INDEX_BITS = 32 - 2 * LISTED_DIGIT_BITS,
    MAX_LISTED = 1 << INDEX_BITS
};

typedef struct {
    uint64_t words[MAX_WORDS];
} record;

/* (word - least) >> shift, of the word with this index. */
typedef struct {
    size_t word;
    uint64_t least;
    int shift;
    size_t piles;
} digit;

INLINE record record_at(const char *records, size_t index, size_t size)
{
    record copy;
    memcpy(&copy, records + index * size, size);
    return copy;
}

INLINE uint64_t word_at(const char *records, size_t index, size_t size, size_t word)
{
    uint64_t value;
    memcpy(&value, records + index * size + word * sizeof value, sizeof value);
    return value;
}

INLINE bool precedes(const record *one, const record *other)
{
    return one->words[0] != other->words[0] ? one->words[0] < other->words[0]
                                            : one->words[1] < other->words[1];
}

INLINE void insertion_sort(char *records, size_t count, size_t size)
{
    for (size_t next = 1; next < count; next++) {
        record held = record_at(records, next, size);
        size_t hole = next;
        for (; hole; hole--) {
            record before = record_at(records, hole - 1, size);
            if (!precedes(&held, &before))
                break;
            memcpy(records + hole * size, &before, size);
        }
        memcpy(records + hole * size, &held, size);
    }
}

/* It has no piles if all records tie. */
INLINE digit leading_digit(const char *records, size_t count, size_t size, int bits)
{
    for (size_t word = 0; word < 2; word++) {
        uint64_t least = UINT64_MAX, greatest = 0;
        for (size_t i = 0; i < count; i++) {
            uint64_t value = word_at(records, i, size, word);
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
        if (least < greatest) {
            int span_bits = 64 - __builtin_clzll(greatest - least);
            int shift = span_bits > bits ? span_bits - bits : 0;
            return (digit){word, least, shift, (size_t)((greatest - least) >> shift) + 1};
        }
    }
    return (digit){0};
}

INLINE size_t pile_of(const char *records, size_t index, size_t size, digit by)
{
    return (size_t)((word_at(records, index, size, by.word) - by.least) >> by.shift);
}

/* Each swap puts one record in its pile and leaves the other for a later round, so that swaps do
 * not wait for each other. */
INLINE void distribute(char *records, size_t count, size_t size, digit by, size_t *ends)
{
    size_t next[MAX_PILES];
    memset(ends, 0, by.piles * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[pile_of(records, i, size, by)]++;
    for (size_t pile = 0, start = 0; pile < by.piles; start = ends[pile++]) {
        next[pile] = start;
        ends[pile] += start;
    }
    for (size_t placed = 0; placed < count;)
        for (size_t pile = 0; pile < by.piles; pile++)
            for (size_t from = next[pile], end = ends[pile]; from < end; from++, placed++) {
                size_t to = next[pile_of(records, from, size, by)]++;
                record moved = record_at(records, from, size), other = record_at(records, to, size);
                memcpy(records + from * size, &other, size);
                memcpy(records + to * size, &moved, size);
            }
}

/* Sorts the entries by their two digits of so many bits, the lower first. */
static void sort_entries(uint32_t *entries, size_t count, int bits)
{
    uint32_t spare[MAX_LISTED], digits = 1U << bits;
    uint16_t low[1 << LISTED_DIGIT_BITS], high[1 << LISTED_DIGIT_BITS];
    memset(low, 0, digits * sizeof *low);
    memset(high, 0, digits * sizeof *high);
    for (size_t i = 0; i < count; i++) {
        low[entries[i] >> INDEX_BITS & (digits - 1)]++;
        high[entries[i] >> (INDEX_BITS + bits)]++;
    }
    for (uint32_t at = 0, low_end = 0, high_end = 0; at < digits; at++) {
        low[at] = (uint16_t)(low_end += low[at]);
        high[at] = (uint16_t)(high_end += high[at]);
    }
    for (size_t i = count; i-- > 0;)
        spare[--low[entries[i] >> INDEX_BITS & (digits - 1)]] = entries[i];
    for (size_t i = count; i-- > 0;)
        /* NOLINTNEXTLINE(clang-analyzer-core.*): the pass before has filled `spare`. */
        entries[--high[spare[i] >> (INDEX_BITS + bits)]] = spare[i];
}

INLINE void order_listed(char *records, size_t count, size_t size, digit by, int bits)
{
    uint32_t entries[MAX_LISTED];
    for (size_t i = 0; i < count; i++)
        entries[i] = (uint32_t)(pile_of(records, i, size, by) << INDEX_BITS | i);
    sort_entries(entries, count, bits);
    for (size_t first = 0; first < count; first++) {
        size_t hole = first, from = entries[first] % MAX_LISTED;
        if (from == first)
            continue;
        record held = record_at(records, first, size);
        for (; from != first; hole = from, from = entries[hole] % MAX_LISTED) {
            memcpy(records + hole * size, records + from * size, size);
            entries[hole] = (uint32_t)hole;
        }
        memcpy(records + hole * size, &held, size);
        entries[hole] = (uint32_t)hole;
    }
}

/* Not inlined, so that the list is off the stack before the sort goes deeper. */
static __attribute__((noinline)) void order_by_list(char *records, size_t count, size_t size,
                                                    digit by, int bits)
{
    if (size == 16)
        order_listed(records, count, 16, by, bits);
    else if (size == 24)
        order_listed(records, count, 24, by, bits);
    else
        order_listed(records, count, 32, by, bits);
}

INLINE void sort_pile(char *records, size_t count, size_t size)
{
    if (count > FEW_RECORDS)
        weir_sort_records(records, count, size);
    else
        insertion_sort(records, count, size);
}

INLINE void sort_thousands(char *records, size_t count, size_t size)
{
    int count_bits = 64 - __builtin_clzll(count);
    int bits = count_bits < LISTED_DIGIT_BITS ? count_bits : LISTED_DIGIT_BITS;
    digit by = leading_digit(records, count, size, 2 * bits);
    if (!by.piles)
        return;
    order_by_list(records, count, size, by, bits);
    for (size_t start = 0, end; start < count; start = end) {
        size_t pile = pile_of(records, start, size, by);
        for (end = start + 1; end < count && pile_of(records, end, size, by) == pile;)
            end++;
        if (end - start > 1)
            sort_pile(records + start * size, end - start, size);
    }
}

INLINE void sort_many(char *records, size_t count, size_t size)
{
    digit by = leading_digit(records, count, size, MAX_DIGIT_BITS);
    if (!by.piles)
        return;
    size_t ends[MAX_PILES];
    distribute(records, count, size, by, ends);
    for (size_t pile = 0, start = 0; pile < by.piles; start = ends[pile++])
        sort_pile(records + start * size, ends[pile] - start, size);
}

INLINE void sort(char *records, size_t count, size_t size)
{
    if (count <= FEW_RECORDS)
        insertion_sort(records, count, size);
    else if (count <= MAX_LISTED)
        sort_thousands(records, count, size);
    else
        sort_many(records, count, size);
}

/* A constant size turns each memcpy into a few moves. */
void weir_sort_records(void *records, size_t count, size_t size)
{
    if (size == 16)
        sort(records, count, 16);
    else if (size == 24)
        sort(records, count, 24);
    else
        sort(records, count, 32);
}

size_t weir_count_records_to(const void *records, size_t count, size_t size, uint64_t bound)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (word_at(records, middle, size, 0) <= bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
