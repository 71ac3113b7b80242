/* What a result of the kind `shedding` holds, and how it is shown by default. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_TABLES_H
#define BENCH_EXPERIMENTS_SHEDDING_TABLES_H

#include "experiments/shedding/plan.h"

/* The members of the same names in a `kind`. */
extern const table_layout shedding_tables[];
extern const char shedding_ranked_by[], shedding_headline[], shedding_figures[];

/* Sets the workload's rows. `windows` includes those of the warm-up. */
void shedding_count_rows(const shedding_plan *plan, const setup *self, double windows,
                         workload *work);

#endif
