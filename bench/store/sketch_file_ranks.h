/* Quantiles with an error in rank, which a sketch file keeps beside its histogram: that is accurate
 * in value, and cannot tell apart large values with a small spread, such as times. */
#ifndef BENCH_STORE_SKETCH_FILE_RANKS_H
#define BENCH_STORE_SKETCH_FILE_RANKS_H

#include "internal/bytes.h"

/* A value of the stream, as a code of internal/order.h, and what is sure of its ranks. */
typedef struct {
    uint64_t code;
    uint64_t most_below;  /* no more values than this are less */
    uint64_t least_up_to; /* at least so many are less or equal */
} ranked_value;

/* Starts as {0}. */
typedef struct {
    ranked_value *values; /* rising, from the least of the stream to the greatest */
    size_t count;
    uint64_t total;
} rank_summary;

void rank_summary_free(rank_summary *self);

/* It overwrites the codes. */
void rank_summary_add(rank_summary *self, uint64_t *codes, size_t count);
void rank_summary_merge(rank_summary *self, const rank_summary *other);

/* Ranks start at 1. The code's rank is always within a 400th of the total of the one asked for, and
 * the first and the last are exact. The summary must not be empty. */
uint64_t rank_summary_code(const rank_summary *self, uint64_t rank);

/* Whether any code is sure to be within a 200th of the total of that rank. */
bool rank_summary_vouches(const rank_summary *self, uint64_t code, uint64_t rank);

void rank_summary_save(const rank_summary *self, weir_writer *writer);
void rank_summary_load(rank_summary *self, weir_reader *reader);

#endif
