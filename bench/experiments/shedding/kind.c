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

#define SERIES_FIELDS(row)                                                                         \
    FIELD(row, output, FIELD_KEY, "output", 0), FIELD(row, method, FIELD_KEY, "method", 0)

static const field errors_fields[] = {
    SERIES_FIELDS(errors_row),
    FIELD(errors_row, trial, FIELD_TRIAL, "trial", 0),
    FIELD(errors_row, mre, FIELD_METRIC, "mean relative error", UNSCORED),
    FIELD(errors_row, mae, FIELD_METRIC, "mean absolute error", UNSCORED),
    FIELD(errors_row, rmse, FIELD_METRIC, "root mean squared error", UNSCORED),
    FIELD(errors_row, bias, FIELD_METRIC, "mean error", UNSCORED),
    FIELD(errors_row, error_ratio, FIELD_METRIC, "error over that of raw", UNSCORED),
    FIELD(errors_row, improvement, FIELD_METRIC, "improvement over raw", UNSCORED),
    FIELD(errors_row, exceed, FIELD_METRIC, "share of errors above epsilon", ANY_DELTA),
    FIELD(errors_row, detection_delay, FIELD_METRIC, "detection delay (windows)", UNSCORED),
    FIELD(errors_row, missed_changes, FIELD_METRIC, "share of changes missed", UNSCORED),
    FIELD(errors_row, false_alarms, FIELD_METRIC, "false alarms per window", UNSCORED),
    FIELD(errors_row, n_windows, FIELD_METRIC, "windows after the warm-up", UNSCORED),
    FIELD(errors_row, n_undefined, FIELD_METRIC, "windows with no exact answer", UNSCORED),
    FIELD(errors_row, n_zero, FIELD_METRIC, "windows whose exact answer is 0", UNSCORED),
    FIELD(errors_row, n_missing, FIELD_METRIC, "windows with no estimate", UNSCORED),
    {0},
};

static const field bounds_fields[] = {
    SERIES_FIELDS(bounds_row),
    FIELD(bounds_row, bound, FIELD_KEY, "bound", 0),
    FIELD(bounds_row, moments, FIELD_KEY, "moments", 0),
    FIELD(bounds_row, guarantee, FIELD_KEY, "guarantee", 0),
    FIELD(bounds_row, trial, FIELD_TRIAL, "trial", 0),
    FIELD(bounds_row, coverage, FIELD_METRIC, "coverage", ANY_EPSILON),
    FIELD(bounds_row, miss_low, FIELD_METRIC, "share of intervals too low", ANY_EPSILON),
    FIELD(bounds_row, miss_high, FIELD_METRIC, "share of intervals too high", ANY_EPSILON),
    FIELD(bounds_row, half_width, FIELD_METRIC, "relative half-width", ANY_EPSILON),
    FIELD(bounds_row, rate_needed, FIELD_METRIC, "rate that the bound demands", ANY_RATE),
    FIELD(bounds_row, n_infinite, FIELD_METRIC, "infinite intervals", ANY_EPSILON),
    {0},
};

static const field recovery_fields[] = {
    SERIES_FIELDS(recovery_row),
    FIELD(recovery_row, since_change, FIELD_KEY, "windows since the change", 0),
    FIELD(recovery_row, trial, FIELD_TRIAL, "trial", 0),
    FIELD(recovery_row, recovery_mre, FIELD_METRIC, "mean relative error", UNSCORED),
    FIELD(recovery_row, recovery_mae, FIELD_METRIC, "mean absolute error", UNSCORED),
    {0},
};

static const field costs_fields[] = {COST_FIELDS(UNSCORED), {0}};

static const field answers_fields[] = {
    SERIES_FIELDS(answers_row),
    FIELD(answers_row, trial, FIELD_TRIAL, "trial", 0),
    FIELD(answers_row, window_index, FIELD_DATA, "window", UNSCORED),
    FIELD(answers_row, start, FIELD_DATA, "start of the window (s)", UNSCORED),
    FIELD(answers_row, tuples, FIELD_DATA, "tuples in the window", UNSCORED),
    FIELD(answers_row, sampled, FIELD_DATA, "tuples sampled", UNSCORED),
    FIELD(answers_row, exact, FIELD_DATA, "exact answer", UNSCORED),
    FIELD(answers_row, estimate, FIELD_DATA, "answer", UNSCORED),
    FIELD(answers_row, sd, FIELD_DATA, "standard deviation", UNSCORED),
    FIELD(answers_row, alarm, FIELD_DATA, "alarm", UNSCORED),
    {0},
};

static const field changes_fields[] = {
    FIELD(changes_row, trial, FIELD_TRIAL, "trial", 0),
    FIELD(changes_row, time, FIELD_DATA, "time of the change (s)", ANY_KNOB),
    FIELD(changes_row, type, FIELD_DATA, "type of change", ANY_KNOB),
    FIELD(changes_row, target, FIELD_DATA, "what changed", ANY_KNOB),
    {0},
};

static const field normality_fields[] = {
    FIELD(normality_row, output, FIELD_KEY, "output", 0),
    FIELD(normality_row, trial, FIELD_TRIAL, "trial", 0),
    FIELD(normality_row, ks_distance, FIELD_METRIC, "distance from a normal law", UNSCORED),
    FIELD(normality_row, ks_p, FIELD_METRIC, "Kolmogorov-Smirnov p-value", UNSCORED),
    FIELD(normality_row, lilliefors_p, FIELD_METRIC, "Lilliefors p-value", UNSCORED),
    FIELD(normality_row, n_tested, FIELD_METRIC, "answers tested for normality", UNSCORED),
    {0},
};

static const table_layout tables[] = {
    [TABLE_ERRORS] = {"errors", "cell, method and trial", errors_fields, false},
    [TABLE_BOUNDS] = {"bounds", "cell, method, bound, moments and trial", bounds_fields, false},
    [TABLE_RECOVERY] = {"recovery", "cell, method, trial and number of windows since a change",
                        recovery_fields, false},
    [TABLE_COSTS] = {"costs", "cell and method", costs_fields, true},
    [TABLE_ANSWERS] = {"answers", "cell, method and window, of the trials that `answers` keeps",
                       answers_fields, false},
    [TABLE_CHANGES] = {"changes", "true change of a stream; of trial 0, unless each has its own",
                       changes_fields, false},
    [TABLE_NORMALITY] = {"normality", "cell and trial, if the config sets `normality`",
                         normality_fields, false},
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
    .headline = headline,
    .figures = figures,
    .prepare = shedding_prepare,
    .open_stream = shedding_open_stream,
    .close_stream = shedding_close_stream,
    .run = shedding_run,
};
