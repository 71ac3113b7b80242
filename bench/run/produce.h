/* From a plan to its result. */
#ifndef BENCH_RUN_PRODUCE_H
#define BENCH_RUN_PRODUCE_H

#include "run/plan.h"

/* In memory, with nothing saved or reused. */
bool produce_in_memory(const plan *work, size_t threads, result *made, failure *why);

typedef struct {
    const char *path;
    size_t threads;
    bool force;
} production;

/* Brings the file up to date, reusing what it can. `described` is from provenance_record. */
bool produce_file(const plan *work, const result *described, const production *order, result *made,
                  failure *why);

/* Whether the file holds what `described` describes, and reads back. If so it is in `found`. */
bool output_is_current(const char *path, const result *described, result *found);

/* That a result can be written there, over nothing but an earlier result. */
bool output_check(const char *path, failure *why);

#endif
