/* From a plan to its result. */
#ifndef BENCH_RUN_PRODUCE_H
#define BENCH_RUN_PRODUCE_H

#include "run/plan.h"

/* With nothing saved or reused. `made` is opened, on a file that has no name. */
bool produce_afresh(const plan *work, size_t threads, result *made, failure *why);

typedef struct {
    const char *path;
    const char *whole_path; /* of a shard: where the whole result goes, if that is known */
    size_t threads;
    bool force;
} production;

/* Brings the file up to date, computing only what no earlier work holds. `described` is from
 * provenance_record. `made` is opened or in memory, and is to free in any case. */
bool produce_file(plan *work, const result *described, const production *order, result *made,
                  failure *why);

/* Leaves the plan with the units that such a run would compute, and sets the share that it would
 * reuse. It changes no file. */
bool produce_foresee(plan *work, const result *described, const char *path, double *reused,
                     failure *why);

/* Whether the file holds what `described` describes, whole and sound. If so it is opened as
 * `found`. */
bool output_is_current(const char *path, const kind *owner, const result *described, result *found);

/* As a whole percentage, which is 0 or 100 only if the share is exactly so. */
int percent_of(double share);

#endif
