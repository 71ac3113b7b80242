/* The kind `shedding`: a windowed query on a stream that is sampled at each rate, answered by each
 * method, and compared with the exact answers. */
#include "experiments/costs.h"
#include "experiments/shedding/pass.h"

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

static const column_layout costs_columns[] = {COST_COLUMNS(UNSCORED), {0}};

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

static const table_layout tables[] = {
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

static const char headline[] =
    "- {rows: [rate, method], y: [mre, error_ratio, exceed, ns_per_tuple, bytes]}\n"
    "- {rows: [rate, method, bound], y: coverage, where: {moments: sample}}\n";

static const char figures[] =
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
    "memory: {title: Memory by method, type: bars, x: rate, y: bytes, series: method}\n";

#define OPTION(member, kind)                                                                       \
    .name = #member, .type = (kind), .offset = offsetof(shedding_options, member)

static const weir_param params[] = {
    {OPTION(source, WEIR_PARAM_NODE), .required = true,
     .help = "the stream: a file, or a generator"},
    {OPTION(window, WEIR_PARAM_NODE), .required = true,
     .help = "such as {time: 1s} or {tuples: 1000, slide: 100}"},
    {OPTION(query, WEIR_PARAM_NODE), .required = true, .help = "the aggregate to estimate"},
    {OPTION(methods, WEIR_PARAM_NODE),
     .help = "those to compare; by default raw, running_mean, law_zaniolo and adaptive"},
    {OPTION(bounds, WEIR_PARAM_NODE),
     .help = "intervals around the raw answer; by default clt and hoeffding, where they apply"},
    {OPTION(warmup, WEIR_PARAM_INT), .max = INFINITY,
     .help = "windows at the start that every method sees, but no metric counts"},
    {OPTION(horizon, WEIR_PARAM_INT), .min = 1, .max = 1e4,
     .help = "windows after a change in which an alarm detects it, and `recovery` follows it"},
    {OPTION(costs, WEIR_PARAM_BOOL), .help = "whether to measure each method's time and memory"},
    {OPTION(normality, WEIR_PARAM_CHOICE),
     .choices = (const char *const[]){"none", "all", "disjoint", NULL},
     .help = "the windows whose raw answers are tested for normality"},
    {0},
};

static const shedding_options defaults = {.horizon = 30, .costs = true};

static const knob knobs[] = {
    [KNOB_RATE] = RATE_KNOB("[0.01, 0.04, 0.1, 0.2, 0.5]"),
    [KNOB_EPSILON] = EPSILON_KNOB(true),
    [KNOB_DELTA] = DELTA_KNOB(true),
    {{0}, NULL, false},
};

const kind shedding_kind = {
    .descriptor = {"shedding",
                   "errors, intervals and costs of a windowed query under load shedding", params,
                   sizeof defaults, &defaults},
    .knobs = knobs,
    .stream_keys = (const char *const[]){"source", "window", "query", "bounds", NULL},
    .takes_drift = true,
    .tables = tables,
    .ranked_by = "[mre, bytes, ns_per_tuple]",
    .headline = headline,
    .figures = figures,
    .prepare = shedding_prepare,
    .open_stream = shedding_open_stream,
    .close_stream = shedding_close_stream,
    .run = shedding_run,
};
