/* The tables of the kinds `correlated` and `deletions`, and how one method's answers fill them. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_SCORE_H
#define BENCH_EXPERIMENTS_CORRELATED_SCORE_H

#include "experiments/correlated/truth.h"
#include "measure/cost.h"

extern const table_layout correlated_tables[], deletions_tables[];

/* How lists of heavy hitters compare with the truth, in keys over all thresholds. Starts as {0}. */
typedef struct {
    double due, missed; /* those that hold twice the asked share, and of them those not listed */
    double listed, spurious;    /* and of them those that hold under half of it */
    double error_sum, exceeded; /* of the shares of the others that are listed */
} list_tally;

void list_tally_add(list_tally *self, const heavy_keys *truth, const weir_heavy_hitter *listed,
                    size_t count, double share, double epsilon);

/* One method's run over one stream. */
typedef struct {
    weir_correlated_answer *answers; /* by threshold; to free() */
    weir_promise promise;
    cost_row cost; /* of the updates; its `method` labels every row */
    double ns_per_query;
    list_tally lists;
} method_run;

/* Answers that start from their _INIT macro. */
method_run method_run_make(const char *method, size_t thresholds);

/* How often to time updates that took so many seconds the first time. */
size_t method_run_repeats(int64_t trial, double seconds);

/* Where a method_run belongs. */
typedef struct {
    const unit *work;
    const question *asked;
    int64_t cell, trial;
    double epsilon;
    const threshold_list *thresholds;
    const threshold_truth *exact;
} scoring;

/* The sizes of the tables and of the memory, for a setup with so many methods. */
void score_predict(const question *asked, size_t methods, workload *work);

/* Emits its rows of every table, or of `costs` alone. */
void score_method_run(const scoring *where, const method_run *result);
void score_cost(const scoring *where, const method_run *result);

#endif
