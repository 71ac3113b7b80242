/* A file of earlier work that a run can take rows from: a result, a shard or a part. */
#ifndef BENCH_RUN_DONOR_H
#define BENCH_RUN_DONOR_H

#include "run/ledger.h"
#include "run/row_store.h"

typedef struct {
    result file;
    arena memory;
    grid grid;
    ledger held;
    bool is_whole; /* its rows have no `cell`, and each setup is there at every point */
} donor;

/* Whether the opened `file` has a sound ledger, for this kind. */
bool donor_read(donor *self, const kind *owner);
void donor_close(donor *self);

/* Some trials of one strand at one point, in the donor's ledger and in that which wants them. */
typedef struct {
    uint32_t from_setup, from_point, to_setup, to_point;
    uint32_t first_trial, end_trial;
    uint16_t from_strand, to_strand;
} claim;

/* Where each value of each of a donor's knobs stands in the grid that wants rows, or -1. */
typedef struct {
    int64_t *places[MAX_KNOBS];
} knob_map;

/* Copies the claimed rows to the store, under the cells and labels of `wanted`. `*damaged` tells a
 * fault of the donor from one of the store. */
bool donor_give(const donor *self, const claim *claims, size_t count, const knob_map *knobs,
                const ledger *wanted, row_store *store, row_index *into, bool *damaged,
                failure *why);

#endif
