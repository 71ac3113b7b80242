/* How much memory and disk a plan will take, roughly, from what its kind says of each setup. */
#ifndef BENCH_RUN_FOOTPRINT_H
#define BENCH_RUN_FOOTPRINT_H

#include "run/plan.h"

typedef struct {
    double memory, file; /* bytes */
    double scratch;      /* on disk beside the file, while the run lasts */
    double rows, kept_rows;
} footprint;

footprint footprint_of(const plan *work, size_t threads);

/* Refuses a plan that cannot fit in memory, or in the disk of `folder`, and says what would. */
bool footprint_check(const plan *work, size_t threads, const char *folder, failure *why);

/* Such as "1.4 GB". */
number_text spell_bytes(double bytes);

#endif
