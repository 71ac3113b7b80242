/* The summary of Greenwald and Khanna (SIGMOD 2001), fed a sorted batch at a time.
 *
 * Between two neighbours lie at most total / GAPS values of the stream. Merging adds the gaps of
 * two summaries as it adds their totals, so that holds after any merges, in any order. A value is
 * dropped whenever that allows it. Nothing is random, and in practice some hundreds of values
 * remain. */
#include "store/sketch_file_ranks.h"

#include "util/memory.h"

#include <stdlib.h>

enum {
    GAPS = 200,
    LEAST_SAVED_BYTES = 3
};

void rank_summary_free(rank_summary *self)
{
    free(self->values);
    *self = (rank_summary){0};
}

static void thin_out(rank_summary *self, uint64_t gap)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        if (!kept || i + 1 == self->count ||
            self->values[i + 1].most_below > self->values[kept - 1].least_up_to + gap)
            self->values[kept++] = self->values[i];
    self->count = kept;
}

/* What is sure of any code, given the first of the summary's values that is not less. */
static ranked_value bound_ranks(const rank_summary *self, size_t next, uint64_t code)
{
    size_t up_to = next + (next < self->count && self->values[next].code == code);
    return (ranked_value){code, next < self->count ? self->values[next].most_below : self->total,
                          up_to ? self->values[up_to - 1].least_up_to : 0};
}

static void join(rank_summary *self, const rank_summary *other, uint64_t gaps)
{
    rank_summary both = {memory_new(self->count + other->count, sizeof *both.values), 0,
                         self->total + other->total};
    for (size_t mine = 0, theirs = 0; mine < self->count || theirs < other->count;) {
        bool is_mine =
            theirs == other->count ||
            (mine < self->count && self->values[mine].code <= other->values[theirs].code);
        uint64_t code = is_mine ? self->values[mine].code : other->values[theirs].code;
        ranked_value one = bound_ranks(self, mine, code), two = bound_ranks(other, theirs, code);
        both.values[both.count++] = (ranked_value){code, one.most_below + two.most_below,
                                                   one.least_up_to + two.least_up_to};
        mine += is_mine;
        theirs += theirs < other->count && other->values[theirs].code == code;
    }
    thin_out(&both, both.total / gaps);
    free(self->values);
    *self = both;
}

void rank_summary_merge(rank_summary *self, const rank_summary *other)
{
    join(self, other, GAPS);
}

/* By one byte at a time from the lowest, skipping those that all share. Returns the array that ends
 * up sorted. */
static uint64_t *sort_codes(uint64_t *codes, uint64_t *spare, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= codes[i] ^ codes[0];
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & 255))
            continue;
        size_t next[257] = {0};
        for (size_t i = 0; i < count; i++)
            next[(codes[i] >> shift & 255) + 1]++;
        for (size_t pile = 1; pile < 256; pile++)
            next[pile] += next[pile - 1];
        for (size_t i = 0; i < count; i++)
            spare[next[codes[i] >> shift & 255]++] = codes[i];
        uint64_t *sorted = spare;
        spare = codes;
        codes = sorted;
    }
    return codes;
}

void rank_summary_add(rank_summary *self, uint64_t *codes, size_t count)
{
    uint64_t *spare = memory_new(count, sizeof *spare);
    const uint64_t *sorted = sort_codes(codes, spare, count);
    rank_summary exact = {memory_new(count, sizeof *exact.values), 0, count};
    for (size_t i = 0; i < count; i++) {
        if (!i || sorted[i] != sorted[i - 1])
            exact.values[exact.count++] = (ranked_value){sorted[i], i, 0};
        exact.values[exact.count - 1].least_up_to = i + 1;
    }
    join(self, &exact, 2 * GAPS); /* summaries with no slack left would not shrink when merged */
    free(exact.values);
    free(spare);
}

/* The most by which the rank can lie outside the value's own. */
static uint64_t rank_error(ranked_value value, uint64_t rank)
{
    uint64_t too_high = value.most_below >= rank ? value.most_below + 1 - rank : 0;
    uint64_t too_low = rank > value.least_up_to ? rank - value.least_up_to : 0;
    return too_high > too_low ? too_high : too_low;
}

uint64_t rank_summary_code(const rank_summary *self, uint64_t rank)
{
    size_t best = 0;
    for (size_t i = 1; i < self->count; i++)
        if (rank_error(self->values[i], rank) < rank_error(self->values[best], rank))
            best = i;
    return self->values[best].code;
}

bool rank_summary_vouches(const rank_summary *self, uint64_t code, uint64_t rank)
{
    size_t next = 0;
    while (next < self->count && self->values[next].code < code)
        next++;
    return rank_error(bound_ranks(self, next, code), rank) <= self->total / GAPS;
}

void rank_summary_save(const rank_summary *self, weir_writer *writer)
{
    weir_write_varint(writer, self->count);
    for (size_t i = 0; i < self->count; i++) {
        ranked_value before = i ? self->values[i - 1] : (ranked_value){0};
        weir_write_varint(writer, self->values[i].code - before.code);
        weir_write_varint(writer, self->values[i].most_below - before.most_below);
        weir_write_varint(writer, self->values[i].least_up_to - before.least_up_to);
    }
}

void rank_summary_load(rank_summary *self, weir_reader *reader)
{
    self->count = weir_read_count(reader, LEAST_SAVED_BYTES);
    self->values = memory_new(self->count, sizeof *self->values);
    ranked_value before = {0};
    for (size_t i = 0; i < self->count; before = self->values[i++]) {
        ranked_value *next = &self->values[i];
        next->code = before.code + weir_read_varint(reader);
        next->most_below = before.most_below + weir_read_varint(reader);
        next->least_up_to = before.least_up_to + weir_read_varint(reader);
        weir_read_require(reader, (!i || next->code > before.code) &&
                                      next->most_below >= before.most_below &&
                                      next->least_up_to > before.least_up_to);
    }
    self->total = before.least_up_to;
}
