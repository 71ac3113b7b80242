/* Finished units, saved as the run goes in OUTPUT.parts/. A part never changes. */
#ifndef BENCH_RUN_PARTS_H
#define BENCH_RUN_PARTS_H

#include "run/output.h"

typedef struct {
    output *target;
    ledger held; /* the holdings of the units that wait to be saved */
    row_index waiting;
    size_t units_left;
    double saved_at, added_at;
} parts;

parts parts_start(output *target, size_t units);
void parts_free(parts *self);

/* A unit_receiver. It also adds the rows to the output's. */
bool parts_add(void *context, const planned_unit *done, const row_index *rows, failure *why);

/* Saves what waits. */
bool parts_save(parts *self, failure *why);

#endif
