/* Finished units, saved as the run goes in OUTPUT.parts/. A part never changes, and its name starts
 * with the run's fingerprint and shard. The folder also holds the lock on the output. */
#ifndef BENCH_RUN_PARTS_H
#define BENCH_RUN_PARTS_H

#include "run/plan.h"

typedef struct parts parts;

/* Waits while another run has this output. `described` has the attributes of the coming result. */
parts *parts_open(const char *output, const plan *work, const result *described, failure *why);

/* Takes up the saved parts that read back. Returns a flag per unit: whether it is done. */
const bool *parts_resume(parts *self);

/* A unit_receiver. */
bool parts_add(void *context, size_t unit_index, const result *rows, failure *why);

/* Saves what waits, unless the whole run is too short to be worth it. */
bool parts_flush(parts *self, failure *why);

/* Moves the rows of every finished unit into `rows`. */
void parts_take_rows(parts *self, result *rows);

/* Removes this run's parts, and with `others_too` those of any other config or program. */
void parts_remove(parts *self, bool others_too);

void parts_close(parts *self); /* accepts NULL */

#endif
