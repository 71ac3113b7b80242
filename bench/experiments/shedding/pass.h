/* A pass reads the stream once, for all the rates of a unit and as many of its trials as fit side
 * by side. Each rate has a track, which answers every window and scores the answers. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_PASS_H
#define BENCH_EXPERIMENTS_SHEDDING_PASS_H

#include "experiments/shedding/engine.h"
#include "experiments/shedding/rows.h"
#include "experiments/shedding/truth.h"
#include "measure/errors.h"

typedef struct {
    const point *at;
    weir_method **methods;
    double *previous; /* for weir_evidence_follow */
    const shed_tally *shed;
    weir_ring chances; /* its range runs from the least chance to the highest threshold */
    /* Of the latest window. Under a shedder with chances of its own the first is only the rate. */
    double least_chance, threshold;
    struct track_scores *scores;
    double *history; /* raw answers, by window and then series, if their normality is tested */
    size_t history_count, history_capacity;
} track;

typedef struct {
    const unit *work;
    const shedding_plan *plan;
    const weir_query *query;
    const truth *known;
    knob_axis epsilons, deltas;
    int64_t first_trial;
    size_t lanes;
    weir_kernel kernel;
    arena memory;
    weir_heap heap;
    failure *why;
    bool failed; /* and `why` is set */
    track *tracks;
    shed_tally *shed; /* by track */
    double arrived;   /* tuples since the warm-up */
    struct scoring *scoring;
    struct group_pass *groups; /* NULL without group_by */
    /* The track at work leaves these for scoring. */
    weir_evidence evidence;
    weir_answers *answers; /* by method */
} pass;

/* The share of the tuples since the warm-up that the shedder kept. */
static inline double kept_share(const pass *self, const track *counted, size_t lane)
{
    return self->arrived > 0 ? counted->shed->kept[lane] / self->arrived : NAN;
}

bool shedding_run(const unit *work, failure *why);

/* score.c and bound_score.c */
void score_start(pass *self, track *scored);
void score_sorted_sample(void *context, size_t rate_index, size_t lane, const double *sorted,
                         size_t count);
void score_window(pass *self, track *scored, size_t window);

/* emit.c */
void emit_answers(const pass *self, const track *scored, size_t window);
void emit_scores(pass *self);

/* normality.c */
void normality_record(const pass *self, track *recorded, size_t window);
void emit_normality(const pass *self, const track *recorded);

/* timing.c */
bool emit_costs(const unit *work, failure *why);

#endif
