/* The tables of the kinds `correlated` and `deletions`, and how one method's answers fill them. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_SCORE_H
#define BENCH_EXPERIMENTS_CORRELATED_SCORE_H

#include "experiments/correlated/truth.h"
#include "measure/cost.h"

extern const table_layout threshold_tables[];

/* One method's run over one stream. */
typedef struct {
    weir_correlated_answer *answers; /* by threshold; to free() */
    weir_promise promise;
    cost_row cost; /* of the updates; its `method` labels every row */
    double ns_per_query;
} method_run;

/* Answers that start from their _INIT macro. */
method_run method_run_make(const char *method, size_t thresholds);

/* Where a method_run belongs. */
typedef struct {
    const unit *work;
    const question *asked;
    int64_t cell, trial;
    double epsilon;
    const threshold_list *thresholds;
    const threshold_truth *exact;
} scoring;

/* Emits its rows of every table, or of `costs` alone. */
void score_method_run(const scoring *where, const method_run *result);
void score_cost(const scoring *where, const method_run *result);

#endif
