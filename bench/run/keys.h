/* What determines a setup's rows, as the keys of a ledger. */
#ifndef BENCH_RUN_KEYS_H
#define BENCH_RUN_KEYS_H

#include "run/plan.h"

/* `inputs` is a digest of the files that the setup reads. */
void keys_enter_setup(const planned_setup *prepared, uint64_t inputs, ledger *into);

/* The first of these methods that is the kind's baseline, or NULL. */
const component *listed_baseline(const kind *owner, const component_list *methods);

#endif
