/* Gathers one thread's rows, and hands them to the store in sorted blocks. */
#ifndef BENCH_RUN_ROW_SINK_H
#define BENCH_RUN_ROW_SINK_H

#include "run/ledger.h"
#include "run/row_store.h"

enum {
    SINK_BLOCK_BYTES = 2 << 20 /* for each table */
};

struct row_sink *row_sink_create(row_store *store, const grid *cells);
void row_sink_destroy(struct row_sink *self);

/* unit_emit keeps only the rows of these strands. */
void row_sink_want(struct row_sink *self, const roster *labels, uint64_t strands);

/* A row to fill before the next call. */
uint64_t *row_sink_add(struct row_sink *self, size_t table_index, int64_t cell, size_t strand);

/* Adds all its rows to `into`. Fails if any could not be stored. */
bool row_sink_take(struct row_sink *self, row_index *into, failure *why);

#endif
