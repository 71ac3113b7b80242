/* American flag sort (McIlroy, Bostic and McIlroy, 1993): distribute in place by the leading digit,
 * then sort each pile. The digit is cut from the range that the words really span, so shared
 * leading bits cost nothing and no input takes more than linear time. */
#include "base/records.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    MAX_WORDS = 4,
    MAX_DIGIT_BITS = 8,
    MAX_PILES = 1 << MAX_DIGIT_BITS,
    FEW_RECORDS = 16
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
INLINE digit leading_digit(const char *records, size_t count, size_t size)
{
    int count_bits = 64 - __builtin_clzll(count);
    int bits = count_bits < MAX_DIGIT_BITS ? count_bits : MAX_DIGIT_BITS;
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

INLINE void sort(char *records, size_t count, size_t size)
{
    if (count <= FEW_RECORDS) {
        insertion_sort(records, count, size);
        return;
    }
    digit by = leading_digit(records, count, size);
    if (!by.piles)
        return;
    size_t ends[MAX_PILES];
    distribute(records, count, size, by, ends);
    for (size_t pile = 0, start = 0; pile < by.piles; start = ends[pile++])
        if (ends[pile] - start > FEW_RECORDS)
            weir_sort_records(records + start * size, ends[pile] - start, size);
        else
            insertion_sort(records + start * size, ends[pile] - start, size);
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
