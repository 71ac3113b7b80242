/* Which of a ledger's rows are still missing, as donors are found for them. */
#ifndef BENCH_RUN_REUSE_H
#define BENCH_RUN_REUSE_H

#include "run/donor.h"
#include "run/plan.h"

typedef struct reuse reuse;

/* At first everything is missing. */
reuse *reuse_create(const ledger *wanted);
void reuse_destroy(reuse *self); /* accepts NULL */

/* Takes what is missing and the donor has. With a NULL `store` it only counts that as there.
 * Nothing is taken on failure; `damaged` is as for donor_give. */
bool reuse_take(reuse *self, const donor *from, row_store *store, row_index *into, bool *damaged,
                failure *why);

/* Whether a whole result of the ledger has every row of the donor. */
bool reuse_keeps_all_of(const reuse *self, const donor *from);

/* The share of the trials, of every method at every point, that has been taken. */
double reuse_share(const reuse *self);
bool reuse_is_complete(const reuse *self);

/* Leaves the plan, whose ledger it is, with only the units that are missing. */
bool reuse_limit_plan(const reuse *self, plan *work, failure *why);

#endif
