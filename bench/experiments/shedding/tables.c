#include "experiments/shedding/tables.h"

#include "experiments/costs.h"
#include "experiments/shedding/rows.h"

enum {
    ANY_RATE = 1U << KNOB_RATE,
    ANY_EPSILON = 1U << KNOB_EPSILON,
    ANY_DELTA = 1U << KNOB_DELTA,
    UNSCORED = ANY_EPSILON | ANY_DELTA,
    ANY_KNOB = ANY_RATE | UNSCORED
};

#define SERIES_COLUMNS(row) SHARED_COLUMN(row, output, 0), SHARED_COLUMN(row, method, 0)

static const column_layout errors_columns[] = {
    SERIES_COLUMNS(errors_row),
    SHARED_COLUMN(errors_row, trial, 0),
    SHARED_COLUMN(errors_row, mre, UNSCORED),
    SHARED_COLUMN(errors_row, mae, UNSCORED),
    SHARED_COLUMN(errors_row, rmse, UNSCORED),
    SHARED_COLUMN(errors_row, bias, UNSCORED),
    METRIC_COLUMN(errors_row, error_ratio, "error over that of raw", LOWER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(errors_row, improvement, "improvement over raw", HIGHER_IS_BETTER, UNSCORED),
    SHARED_COLUMN(errors_row, exceed, ANY_DELTA),
    METRIC_COLUMN(errors_row, detection_delay, "detection delay (windows)", LOWER_IS_BETTER,
                  UNSCORED),
    METRIC_COLUMN(errors_row, missed_changes, "share of changes missed", LOWER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(errors_row, false_alarms, "false alarms per window", LOWER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(errors_row, n_windows, "windows after the warm-up", NEITHER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(errors_row, n_undefined, "windows with no exact answer", NEITHER_IS_BETTER,
                  UNSCORED),
    SHARED_COLUMN(errors_row, n_zero, UNSCORED),
    SHARED_COLUMN(errors_row, n_missing, UNSCORED),
    METRIC_COLUMN(errors_row, kept, "share of the tuples kept", NEITHER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(errors_row, missed_groups, "share of groups missed", LOWER_IS_BETTER, UNSCORED),
    {0},
};

static const column_layout bounds_columns[] = {
    SERIES_COLUMNS(bounds_row),
    SHARED_COLUMN(bounds_row, bound, 0),
    SHARED_COLUMN(bounds_row, moments, 0),
    SHARED_COLUMN(bounds_row, guarantee, 0),
    SHARED_COLUMN(bounds_row, trial, 0),
    SHARED_COLUMN(bounds_row, coverage, ANY_EPSILON),
    SHARED_COLUMN(bounds_row, miss_low, ANY_EPSILON),
    SHARED_COLUMN(bounds_row, miss_high, ANY_EPSILON),
    SHARED_COLUMN(bounds_row, half_width, ANY_EPSILON),
    SHARED_COLUMN(bounds_row, rate_needed, ANY_RATE),
    SHARED_COLUMN(bounds_row, n_infinite, ANY_EPSILON),
    METRIC_COLUMN(bounds_row, coverage_nonempty, "coverage of non-empty windows", HIGHER_IS_BETTER,
                  ANY_EPSILON),
    METRIC_COLUMN(bounds_row, coverage_all_windows, "share of trials with no miss",
                  HIGHER_IS_BETTER, ANY_EPSILON),
    METRIC_COLUMN(bounds_row, distrusted, "share of windows too skewed for the CLT",
                  LOWER_IS_BETTER, UNSCORED),
    {0},
};

static const column_layout recovery_columns[] = {
    SERIES_COLUMNS(recovery_row),
    KEY_COLUMN(recovery_row, since_change, "windows since the change"),
    SHARED_COLUMN(recovery_row, trial, 0),
    METRIC_COLUMN(recovery_row, recovery_mre, "mean relative error", LOWER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(recovery_row, recovery_mae, "mean absolute error", LOWER_IS_BETTER, UNSCORED),
    {0},
};

static const column_layout costs_columns[] = {WINDOW_COST_COLUMNS(UNSCORED), {0}};

static const column_layout answers_columns[] = {
    SERIES_COLUMNS(answers_row),
    SHARED_COLUMN(answers_row, trial, 0),
    SHARED_COLUMN(answers_row, window_index, UNSCORED),
    SHARED_COLUMN(answers_row, start, UNSCORED),
    SHARED_COLUMN(answers_row, tuples, UNSCORED),
    SHARED_COLUMN(answers_row, sampled, UNSCORED),
    SHARED_COLUMN(answers_row, exact, UNSCORED),
    SHARED_COLUMN(answers_row, estimate, UNSCORED),
    SHARED_COLUMN(answers_row, sd, UNSCORED),
    DATA_COLUMN(answers_row, alarm, "alarm", UNSCORED),
    {0},
};

static const column_layout changes_columns[] = {
    SHARED_COLUMN(changes_row, trial, 0),
    SHARED_COLUMN(changes_row, time, ANY_KNOB),
    SHARED_COLUMN(changes_row, type, ANY_KNOB),
    SHARED_COLUMN(changes_row, target, ANY_KNOB),
    {0},
};

static const column_layout normality_columns[] = {
    SHARED_COLUMN(normality_row, output, 0),
    SHARED_COLUMN(normality_row, trial, 0),
    METRIC_COLUMN(normality_row, ks_distance, "distance from a normal law", LOWER_IS_BETTER,
                  UNSCORED),
    METRIC_COLUMN(normality_row, ks_p, "Kolmogorov-Smirnov p-value", NEITHER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(normality_row, lilliefors_p, "Lilliefors p-value", NEITHER_IS_BETTER, UNSCORED),
    METRIC_COLUMN(normality_row, n_tested, "answers tested for normality", NEITHER_IS_BETTER,
                  UNSCORED),
    {0},
};

const table_layout shedding_tables[] = {
    [TABLE_ERRORS] = {"errors", "cell, method and trial", errors_columns, false},
    [TABLE_BOUNDS] = {"bounds", "cell, method, bound, moments and trial", bounds_columns, false},
    [TABLE_RECOVERY] = {"recovery", "cell, method, trial and number of windows since a change",
                        recovery_columns, false},
    [TABLE_COSTS] = {"costs", "cell and method", costs_columns, true},
    [TABLE_ANSWERS] = {"answers", "cell, method and window, of the trials that `answers` keeps",
                       answers_columns, false},
    [TABLE_CHANGES] = {"changes", "true change of a stream; of trial 0, unless each has its own",
                       changes_columns, false},
    [TABLE_NORMALITY] = {"normality", "cell and trial, if the config sets `normality`",
                         normality_columns, false},
    {0},
};

void shedding_count_rows(const shedding_plan *plan, const setup *self, double windows,
                         workload *work)
{
    double outputs = (double)plan->outputs, series = outputs * (double)plan->listed_methods;
    work->rows[TABLE_ERRORS] = series;
    work->rows[TABLE_BOUNDS] = outputs * (double)(plan->bound_count + plan->method_count - 1);
    work->rows[TABLE_RECOVERY] =
        config_length(self->drift) ? series * (double)plan->options.horizon : 0;
    work->rows[TABLE_COSTS] = plan->options.costs ? (double)plan->listed_methods : 0;
    work->rows[TABLE_NORMALITY] = plan->options.normality ? outputs : 0;
    work->kept_rows[TABLE_ANSWERS] = series * windows;
}

const char shedding_ranked_by[] = "[mre, bytes, ns_per_tuple]";

const char shedding_headline[] =
    "- {rows: [rate, method], y: [mre, error_ratio, exceed, ns_per_tuple, bytes]}\n"
    "- {rows: [rate, method, bound], y: coverage, where: {moments: sample}}\n";

const char shedding_figures[] =
    "error: {title: Error under shedding, x: rate, y: mre, series: method, facet: [drift, "
    "output],\n"
    "        logx: true, logy: true}\n"
    "error_by_drift: {title: Error by drift schedule, type: bars, x: drift, y: error_ratio,\n"
    "        series: method, facet: rate, reference: 1}\n"
    "exceed: {title: Answers that miss by more than epsilon, x: epsilon, y: exceed,\n"
    "        series: method, facet: rate}\n"
    "answers: {title: Answers over time, from: answers, x: start, y: estimate, series: method,\n"
    "        facet: drift, reference: exact, marks: alarm}\n"
    "recovery: {title: Error after a change, x: since_change, y: recovery_mre, series: method,\n"
    "        facet: drift}\n"
    "bound_width: {title: Width of each bound, x: rate, y: half_width, series: bound,\n"
    "        facet: moments, where: {method: raw}, logx: true, logy: true}\n"
    "coverage: {title: Coverage by rate, x: rate, y: coverage, series: bound, facet: moments,\n"
    "        where: {method: raw}, reference: 1 - delta, logx: true}\n"
    "coverage_by_delta: {title: Coverage against delta, x: delta, y: coverage, series: bound,\n"
    "        facet: rate, where: {method: raw, moments: sample}, reference: 1 - delta}\n"
    "time: {title: Time by method, type: bars, x: rate, y: ns_per_tuple, series: method}\n"
    "memory: {title: Memory by method, type: bars, x: rate, y: bytes, series: method}\n"
    "error_by_time: {title: Error against time, x: ns_per_tuple, y: mre, along: rate,\n"
    "        series: method, facet: shedder, pareto: true, logx: true, logy: true}\n"
    "error_by_space: {title: Error against space, x: bytes, y: mre, along: rate, series: method,\n"
    "        facet: shedder, pareto: true, logx: true, logy: true}\n";
