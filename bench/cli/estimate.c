/* The module of Law and Zaniolo as a filter: sampled tuples in, a line per window out. This file
 * reads the options, and bench/live does the work. */
#include "cli/reading.h"
#include "internal/bound.h"
#include "internal/groups.h"
#include "live/intake.h"
#include "live/lines.h"
#include "plugins/plugins.h"
#include "sources/params.h"

typedef struct {
    const char *query, *method, *bound, *state;
    const char *rate_column, *one_in_column, *units_column, *arrived_column;
    const config_node *group_by, *plugin;
    int64_t window, slide, lateness;
    double rate, one_in, delta;
    source_options source;
} estimate_options;

static bool read_shape(const invocation *call, window_shape *shape, failure *why)
{
    const config_node *window =
        config_with(call->memory, NULL, "time", config_find(call->given, "window"));
    const config_node *slide = config_find(call->given, "slide");
    return window_shape_read(slide ? config_with(call->memory, window, "slide", slide) : window,
                             shape, why);
}

static bool read_sampling(const invocation *call, intake *input, failure *why)
{
    const estimate_options *options = call->options;
    static const char *const keys[SAMPLING_COLUMNS] = {[COLUMN_RATE] = "rate_column",
                                                       [COLUMN_ONE_IN] = "one_in_column",
                                                       [COLUMN_UNITS] = "units_column",
                                                       [COLUMN_ARRIVED] = "arrived_column"};
    for (sampling_column column = 0; column < SAMPLING_COLUMNS; column++)
        input->columns[column] = config_find(call->given, keys[column]);
    input->rate = isnan(options->one_in) ? options->rate : 1 / options->one_in;
    input->group_by = options->group_by ? split_at_commas(call->memory, options->group_by) : NULL;
    input->may_be_empty = options->state != NULL;
    int given = !isnan(options->rate) + !isnan(options->one_in) + !!options->rate_column +
                !!options->one_in_column;
    return given == 1 || fail(why, "estimate needs one of --rate and --rate-column, or of --one-in "
                                   "and --one-in-column, to know how the stream was sampled");
}

/* A count of arrivals turns on a method's `counted`, unless the user has set it. */
static bool read_method(const invocation *call, component *method, failure *why)
{
    const estimate_options *options = call->options;
    if (!component_of_option(call, "--method", options->method, &weir_method_registry, method, why))
        return false;
    const weir_method_type *type = (const weir_method_type *)method->descriptor;
    const config_node *yes = config_scalar(call->memory, "--arrived-column", "true");
    for (const weir_param *param = type->descriptor.params; param && param->name; param++)
        if (options->arrived_column && string_equal(param->name, "counted") &&
            param->type == WEIR_PARAM_BOOL && !config_find(method->node, "counted") &&
            !config_read(yes, param, (char *)method->options + param->offset, why))
            return false;
    return options->arrived_column || !type->needs_counts || !type->needs_counts(method->options) ||
           fail(why, "this --method needs the number of tuples that arrived; name the column that "
                     "counts them with --arrived-column");
}

static bool read_bound(const invocation *call, const weir_aggregate *aggregate, component *bound,
                       failure *why)
{
    const estimate_options *options = call->options;
    if (!options->bound)
        return true;
    if (options->units_column)
        return fail(why, "--bound needs each sampled tuple's own value, and a row of "
                         "--units-column has only their sum");
    weir_error error;
    return component_of_option(call, "--bound", options->bound, &weir_bound_registry, bound, why) &&
           succeeded(weir_bound_check((const weir_bound_descriptor *)bound->descriptor,
                                      bound->options, aggregate, &error),
                     &error, why);
}

static bool read_query(const invocation *call, const component *method, weir_query **made,
                       failure *why)
{
    const estimate_options *options = call->options;
    component query;
    if (!component_of_option(call, "--query", options->query, &weir_aggregate_registry, &query,
                             why))
        return false;
    const weir_aggregate *aggregate = (const weir_aggregate *)query.descriptor;
    if ((options->group_by || options->units_column) && !weir_groups_serve(aggregate->form))
        return fail(why, "%s is for the queries sum, count and avg, and not for '%s'",
                    options->group_by ? "--group-by" : "--units-column",
                    aggregate->descriptor.name);
    if (aggregate->set_columns && options->source.value)
        aggregate->set_columns(query.options, options->source.value->count);
    weir_error error;
    if (!succeeded(weir_query_create(aggregate, query.options, made, &error), &error, why))
        return false;
    if (((const weir_method_type *)method->descriptor)->needs_samples)
        weir_query_keep_tuples(*made);
    return true;
}

/* What gives a saved state its meaning. The rate, the lateness and delta may change between runs.
 */
static const config_node *terms_of(const invocation *call, const live_setting *setting)
{
    static const char *const typed[] = {"zone",     "time",         "value",          "where",
                                        "group-by", "units-column", "arrived-column", "bound"};
    const estimate_options *options = call->options;
    arena *memory = call->memory;
    const char *window = arena_printf(memory, "%ss", spell_seconds(options->window).text);
    const char *slide = arena_printf(memory, "%ss", spell_seconds(setting->shape.slide).text);
    const config_node *terms =
        config_with(memory, NULL, "window", config_scalar(memory, "", window));
    terms = config_with(memory, terms, "slide", config_scalar(memory, "", slide));
    for (size_t i = 0; i < LENGTH(typed); i++) {
        char *key = arena_printf(memory, "%s", typed[i]), *dash = strchr(key, '-');
        if (dash)
            *dash = '_';
        const config_node *given = config_find(call->given, key);
        const char *joined = "";
        for (size_t item = 0; item < config_length(given); item++)
            joined = arena_printf(memory, "%s%s%s", joined, item ? "," : "",
                                  config_item(given, item)->text);
        terms = config_with(memory, terms, typed[i], config_scalar(memory, "", joined));
    }
    return terms;
}

static bool estimate(const invocation *call, live_setting *setting, intake *input, failure *why)
{
    const estimate_options *options = call->options;
    live_stream stream;
    state_keeper *keeper = NULL;
    setting->terms = terms_of(call, setting);
    bool done = stream_start(&stream, setting, why) &&
                (input->source = source_of_call(call, why)) &&
                intake_open(input, setting, call->memory, why);
    if (done)
        setting->zone = file_reader_facts(input->reader)->zone;
    done = done && (!options->state || (keeper = keeper_open(options->state, &stream, why))) &&
           intake_read(input, &stream, keeper, why) && keeper_finish(keeper, &stream, why);
    keeper_close(keeper);
    if (done) {
        say_rows_read(input->reader);
        counter_say_breaks(&stream.answers.counter);
        order_say_losses(&stream.order);
    }
    file_reader_close(input->reader);
    stream_free(&stream);
    return done;
}

static outcome run_estimate(const invocation *call, failure *why)
{
    const estimate_options *options = call->options;
    live_setting setting = {.lateness = options->lateness,
                            .delta = options->delta,
                            .has_groups = options->group_by != NULL,
                            .has_units = options->units_column != NULL,
                            .has_counter = options->arrived_column != NULL,
                            .out = stdout};
    intake input = {0};
    weir_query *query = NULL;
    bool done = read_sampling(call, &input, why) && read_shape(call, &setting.shape, why) &&
                plugins_load(options->plugin, ".", why) &&
                read_method(call, &setting.method, why) &&
                read_query(call, &setting.method, &query, why) &&
                read_bound(call, query->aggregate, &setting.bound, why);
    setting.query = query;
    done = done && estimate(call, &setting, &input, why);
    weir_query_destroy(query);
    return outcome_of(done);
}

#define SOURCE offsetof(estimate_options, source)

static const weir_param estimate_params[] = {
    PARAM(estimate_options, query, TEXT, "a query's name, or {type: NAME, ...} as in a config",
          REQUIRED),
    SOURCE_NODE(SOURCE, value, "the column of values; by default the one called value"),
    SOURCE_NODE(SOURCE, time, "the column of times or dates; by default the one called time"),
    PARAM(estimate_options, group_by, NODE, "give an answer for each value of these columns"),
    PARAM(estimate_options, window, DURATION, "the length of a window", SOME_TIME, REQUIRED),
    PARAM(estimate_options, slide, DURATION,
          "the step between two windows; by default their length", SOME_TIME),
    PARAM(estimate_options, lateness, DURATION, "keep a window open for this long after its end",
          .max = INFINITY),
    PARAM(estimate_options, rate, REAL, "the probability with which each tuple was kept",
          PROBABILITY, .above_min = true),
    PARAM(estimate_options, rate_column, TEXT, "or the column that gives it for each tuple"),
    PARAM(estimate_options, one_in, REAL, "or the rate as 1 in N", .min = 1, .max = INFINITY),
    PARAM(estimate_options, one_in_column, TEXT, "or the column that gives N for each tuple"),
    PARAM(estimate_options, units_column, TEXT,
          "the sampled tuples that a row adds up, such as a flow record's packets"),
    PARAM(estimate_options, arrived_column, TEXT,
          "a running count of arrivals, kept or not, such as sFlow's sample pool"),
    PARAM(estimate_options, method, TEXT,
          "the method that improves the answers, written as the query is"),
    PARAM(estimate_options, bound, TEXT,
          "the bound behind raw_low and raw_high, written likewise; by default the CLT"),
    PARAM(estimate_options, delta, REAL, "intervals are at level 1 - delta", PROBABILITY,
          .above_min = true, .below_max = true),
    PARAM(estimate_options, state, TEXT, "a file in which the history lasts from run to run"),
    PLUGIN_OPTION(estimate_options),
    SOURCE_READING_PARAMS(SOURCE),
    {0},
};

const command estimate_command = {
    .descriptor = DESCRIPTOR(estimate, "estimate",
                             "answer a query for each window of a stream that is already sampled",
                             .method = "adaptive", .rate = NAN, .one_in = NAN, .delta = 0.05),
    .usage = "[FILE]... --query QUERY --window TIME (--rate X | --one-in N) [OPTION]...",
    .details = "Reads the files, or standard input, and prints CSV: each window's raw and improved "
               "answer with their intervals, as soon as a later tuple closes the window. A tuple "
               "that comes after that is late, and is counted and left out; --lateness keeps "
               "windows open for it.",
    .example = "weir estimate sample.csv --query sum --value bytes --window 10s --rate 0.01\n"
               "weir estimate flows.csv --query sum --value bytes --window 1m --one-in 100 "
               "--units-column packets --group-by port",
    .max_operands = SIZE_MAX,
    .run = run_estimate,
};
