/* The kind `shedding`: a windowed query on a stream that is sampled at each rate, answered by each
 * method, and compared with the exact answers. */
#include "experiments/shedding/pass.h"
#include "experiments/shedding/tables.h"

#define OPTION(member, kind)                                                                       \
    .name = #member, .type = (kind), .offset = offsetof(shedding_options, member)

static const weir_param params[] = {
    {OPTION(source, WEIR_PARAM_NODE), .required = true,
     .help = "the stream: a file, or a generator"},
    {OPTION(window, WEIR_PARAM_NODE), .required = true,
     .help = "such as {time: 1s} or {tuples: 1000, slide: 100}"},
    {OPTION(query, WEIR_PARAM_NODE), .required = true, .help = "the aggregate to estimate"},
    {OPTION(shedder, WEIR_PARAM_NODE),
     .help = "how the kept tuples are chosen; by default bernoulli"},
    {OPTION(filter, WEIR_PARAM_NODE),
     .help = "a condition, written as the source's `where` is, that acts after the shedder"},
    {OPTION(group_by, WEIR_PARAM_NODE),
     .help = "a column or a list of them: each group gets its own sum, count or avg"},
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
    .stream_keys = (const char *const[]){"source", "window", "query", "bounds", "shedder", "filter",
                                         "group_by", NULL},
    .takes_drift = true,
    .tables = shedding_tables,
    .baseline = "raw",
    .ranked_by = shedding_ranked_by,
    .headline = shedding_headline,
    .figures = shedding_figures,
    .prepare = shedding_prepare,
    .open_stream = shedding_open_stream,
    .close_stream = shedding_close_stream,
    .run = shedding_run,
};
