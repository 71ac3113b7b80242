/* The tallies of a pass: what score.c and bound_score.c add to, and emit.c reads. */
#ifndef BENCH_EXPERIMENTS_SHEDDING_SCORE_H
#define BENCH_EXPERIMENTS_SHEDDING_SCORE_H

#include "experiments/shedding/pass.h"
#include "measure/coverage.h"
#include "measure/detection.h"
#include "measure/errors.h"

typedef struct {
    error_tally errors;
    detection_tally detection;
    coverage_tally *intervals; /* by delta */
    error_tally *recovery;     /* by windows since a change; each is made when it is first needed */
} method_tallies;

/* What a bound keeps between windows, at one delta. */
typedef struct {
    struct known_ends *known; /* of a count, whose ends follow from its estimate alone */
    double *low, *high;       /* the latest window's order statistics, if it gives ranks */
} bound_state;

typedef struct {
    method_tallies *methods;
    coverage_tally *covered; /* by bound, then delta */
    bound_state *bounds;     /* likewise */
} output_tallies;

typedef struct track_scores {
    output_tallies *outputs;
    double rate;                   /* that the bounds are prepared for */
    weir_bound_prepared *prepared; /* by bound, then delta */
    double *factors;               /* theirs */
    /* The ends that are ranks: by output, bound and delta, the low and then the high. A bound's two
     * forms share theirs. */
    size_t ranked_ends;
    uint32_t *ranks;          /* a cache: for a size of sample, that size + 1 and then the ranks */
    double *order_statistics; /* at those ranks in the latest window: by end, then lane */
    double checked, distrusted; /* windows, by the check of the CLT */
} track_scores;

/* What the tracks share. Arrays are by lane, unless they say otherwise. */
typedef struct scoring {
    double *critical; /* the normal quantile, by delta */
    double *spreads[WEIR_BOUND_FORMS], *modelled, *low, *high;
    weir_bound_sample *samples;
    double *chances; /* of all the lanes' samples */
    size_t chance_capacity;
    weir_clt_check check;
    double equivalent_tuples; /* the check's latest answer */
} scoring;

/* bound_score.c */
void score_start_bounds(pass *self, track *scored);
void score_bounds(pass *self, track *scored, size_t window, size_t output);

/* The delta that the bound gets in each window, for the sweep's delta of that index. */
double bound_delta(const pass *self, const bound_use *use, size_t index);

/* Sets the range that the bound is given in a window. */
void bound_range_in(const pass *self, const bound_use *use, const true_window *window, double *min,
                    double *max);

/* Of a window's values, if the query adds them up. Otherwise it has their count alone. */
weir_bound_moments true_moments(const pass *self, const true_window *window, double tuples);

/* emit.c: those of the pass's stream, unless an earlier trial had the same. */
void emit_changes(const pass *self, const track *scored);

/* score.c */
void take_roots(const pass *self, double *roots, const double *squares, double scale);

#endif
