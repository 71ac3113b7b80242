/* How two means over trials differ.
 *
 * Trials with the same seed and number share their stream and their draws. Their differences are
 * then tested by a paired t-test, which cancels the luck that both had. Trials under different
 * seeds are independent, and get Welch's test (Biometrika 34, 1947). The interval of a ratio is by
 * the delta method. Holm's correction (Scand. J. Statistics 6, 1979) holds the chance of any false
 * alarm among many tests to the level of one. */
#ifndef BENCH_REPORT_ANALYSIS_CONTRAST_H
#define BENCH_REPORT_ANALYSIS_CONTRAST_H

#include "report/select/view.h"
#include "util/statistics.h"

/* Intervals are for 95%. They and p are NaN if there are too few trials. */
typedef struct {
    double difference, low, high; /* the point's less the baseline's */
    double ratio, ratio_margin;
    double p; /* two-sided */
    bool paired;
} contrast;

/* It is paired only if view_read_trials has given both points their trials. */
contrast contrast_of(const view_point *point, const view_point *baseline);

/* Replaces each p by Holm's, in place. NaN stays, and is not counted. */
void holm_adjust(double *p, size_t count);

/* For each point, the one that has the values of `relative_to` and is otherwise the same; or NULL.
 * `where` does not hide a baseline. The trials of both are read. Points that have none get a
 * warning, and a note in `left_out`. */
const view_point **baselines_find(view *points, failure *why);

/* Divides the values by their baselines, and drops the points that have none. */
bool view_make_relative(view *points, failure *why);

#endif
