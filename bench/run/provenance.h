/* The attributes of a result: what it is, and what made it. */
#ifndef BENCH_RUN_PROVENANCE_H
#define BENCH_RUN_PROVENANCE_H

#include "run/plan.h"

/* Among them is `fingerprint`: a hash of the program, the plug-ins, the inputs and all of the
 * config that can change a number. */
void provenance_record(const plan *work, const char *command, result *into);

/* Takes from `current` the attributes that only present a result. Returns whether any changed. */
bool provenance_refresh(result *saved, const result *current);

/* Whether the two hold the same share of the same work. */
bool provenance_matches(const result *a, const result *b);

/* Whether a user has added to an opened result. The attributes of `current` are weir's own. */
bool provenance_has_additions(const result *saved, const result *current);

#endif
