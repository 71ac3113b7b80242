/* The module of Law and Zaniolo as a filter: sampled tuples in, a line per window out. */
#include "cli/reading.h"
#include "internal/method.h"
#include "sources/panes.h"
#include "sources/params.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <weir/window.h>

enum {
    MAX_EMPTY_PANES = 1000000 /* in a row */
};

typedef struct {
    const char *query, *method, *rate_column;
    int64_t window, slide;
    double rate, delta;
    source_options source;
} estimate_options;

typedef struct {
    const estimate_options *options;
    window_shape shape;
    file_reader *reader;
    weir_query *query;
    weir_window *window;
    weir_method *raw, *improved;
    double *tuples; /* room for a batch, one tuple after another */
    uint64_t windows, late, late_in_pane;
} estimator;

static void print_seconds(__int128 time)
{
    unsigned __int128 size = (unsigned __int128)(time < 0 ? -time : time);
    int fraction = (int)(size % SECOND), places = 9;
    while (fraction && fraction % 10 == 0) {
        fraction /= 10;
        places--;
    }
    printf("%s%" PRIu64, time < 0 ? "-" : "", (uint64_t)(size / SECOND));
    if (fraction)
        printf(".%0*d", places, fraction);
}

static void print_answer(const weir_answer *answer)
{
    const double cells[] = {answer->estimate, answer->low, answer->high};
    for (size_t i = 0; i < LENGTH(cells); i++)
        printf(",%s", isnan(cells[i]) ? "" : spell_number(cells[i]).text);
}

static weir_status print_window(estimator *self, const weir_summary *summary, weir_error *error)
{
    if (!self->windows++)
        puts("start,end,output,sampled,late,raw,raw_low,raw_high,estimate,low,high,alarm");
    __int128 end = weir_window_position(self->window);
    for (size_t output = 0; output < weir_query_outputs(self->query); output++) {
        weir_answer raw = WEIR_ANSWER_INIT, improved = WEIR_ANSWER_INIT;
        if (weir_method_answer(self->raw, output, self->options->delta, &raw, error) ||
            weir_method_answer(self->improved, output, self->options->delta, &improved, error))
            return error->status;
        print_seconds(end - self->options->window);
        putchar(',');
        print_seconds(end);
        printf(",%s,%" PRIu64 ",%" PRIu64, weir_query_output_name(self->query, output).text,
               weir_summary_sampled(summary), self->late_in_pane);
        print_answer(&raw);
        print_answer(&improved);
        printf(",%" PRId64 "\n", improved.alarm);
    }
    self->late_in_pane = 0;
    return WEIR_OK;
}

static bool close_pane(estimator *self, failure *why)
{
    const weir_summary *summary;
    weir_error error;
    if (weir_window_close(self->window, &summary, &error) ||
        (summary && (weir_method_update(self->raw, summary, &error) ||
                     weir_method_update(self->improved, summary, &error) ||
                     print_window(self, summary, &error))))
        return fail(why, "%s", error.message);
    return true;
}

static bool close_panes_before(estimator *self, const batch *tuples, size_t index, failure *why)
{
    int64_t time = tuples->time[index];
    if (!weir_window_is_due(self->window, time))
        return true;
    uint64_t panes = ((uint64_t)time - (uint64_t)weir_window_position(self->window)) /
                     (uint64_t)self->shape.slide;
    if (panes > MAX_EMPTY_PANES) {
        failure_set(why,
                    "this time is %" PRIu64
                    " windows after the one before it, and the limit is %d; "
                    "if either is a stray, drop it with --where",
                    panes, MAX_EMPTY_PANES);
        return file_reader_blame(self->reader, index, why);
    }
    while (weir_window_is_due(self->window, time))
        if (!close_pane(self, why))
            return false;
    return true;
}

static double rate_of(const estimator *self, const batch *tuples, size_t index)
{
    return self->options->rate_column ? tuples->values[weir_query_columns(self->query)][index]
                                      : self->options->rate;
}

static bool is_late(const estimator *self, int64_t time)
{
    return time < weir_window_position(self->window);
}

/* Adds the tuples from *index on that share the open pane and a rate. */
static bool add_run(estimator *self, const batch *tuples, size_t *index, failure *why)
{
    size_t first = *index, columns = weir_query_columns(self->query);
    double rate = rate_of(self, tuples, first);
    double *cell = self->tuples;
    do {
        for (size_t column = 0; column < columns; column++)
            *cell++ = tuples->values[column][*index];
    } while (++*index < tuples->count && rate_of(self, tuples, *index) == rate &&
             !is_late(self, tuples->time[*index]) &&
             !weir_window_is_due(self->window, tuples->time[*index]));
    weir_error error;
    return succeeded(weir_window_add(self->window, rate, self->tuples, *index - first, &error),
                     &error, why) ||
           file_reader_blame(self->reader, first, why);
}

static bool take_batch(estimator *self, const batch *tuples, failure *why)
{
    for (size_t index = 0; index < tuples->count;) {
        if (!close_panes_before(self, tuples, index, why))
            return false;
        if (is_late(self, tuples->time[index])) {
            self->late++;
            self->late_in_pane++;
            index++;
        } else if (!add_run(self, tuples, &index, why)) {
            return false;
        }
    }
    return fflush(stdout) == 0 || fail(why, "standard output: %s", strerror(errno));
}

static bool estimate_stream(estimator *self, failure *why)
{
    batch tuples;
    do {
        if (!file_reader_next(self->reader, &tuples, why) || !take_batch(self, &tuples, why))
            return false;
    } while (tuples.count);
    if (!close_pane(self, why))
        return false;
    if (!self->windows)
        return fail(why, "the stream is shorter than one window");
    fflush(stdout);
    say_rows_read(self->reader);
    if (self->late)
        say_warning("%" PRIu64 " late tuple%s left out: each came after its window had closed",
                    self->late, self->late == 1 ? " was" : "s were");
    return true;
}

static bool read_shape(const invocation *call, window_shape *shape, failure *why)
{
    const config_node *window =
        config_with(call->memory, NULL, "time", config_find(call->given, "window"));
    const config_node *slide = config_find(call->given, "slide");
    return window_shape_read(slide ? config_with(call->memory, window, "slide", slide) : window,
                             shape, why);
}

static bool create_parts(estimator *self, const invocation *call, failure *why)
{
    const estimate_options *options = self->options;
    component query, method;
    if (!read_shape(call, &self->shape, why) ||
        !component_of_option(call, "--query", options->query, &weir_aggregate_registry, &query,
                             why) ||
        !component_of_option(call, "--method", options->method, &weir_method_registry, &method,
                             why))
        return false;
    const weir_aggregate *aggregate = (const weir_aggregate *)query.descriptor;
    if (aggregate->set_columns && options->source.value)
        aggregate->set_columns(query.options, options->source.value->count);

    weir_window_options window = WEIR_WINDOW_OPTIONS_INIT;
    window.panes = self->shape.panes_per_window;
    window.slide = self->shape.slide;
    weir_error error;
    if (weir_query_create(aggregate, query.options, &self->query, &error) ||
        weir_window_create(self->query, &window, &self->window, &error) ||
        weir_method_create_raw(NULL, &self->raw, &error) ||
        weir_method_create((const weir_method_type *)method.descriptor, method.options,
                           &self->improved, &error))
        return fail(why, "%s", error.message);
    self->tuples = arena_new(call->memory, (weir_query_columns(self->query) + 1) * BATCH_TUPLES,
                             sizeof *self->tuples);
    return true;
}

static bool open_stream(estimator *self, const invocation *call, failure *why)
{
    size_t columns = weir_query_columns(self->query);
    const config_node *rates = config_find(call->given, "rate_column");
    source_request request = {
        .time = ROLE_REQUIRED,
        .value = columns ? ROLE_REQUIRED : ROLE_UNUSED,
        .many_values = columns > 1,
        .columns = &rates,
        .column_count = rates != NULL,
        .has_range = true,
        .min = -WEIR_VALUE_MAX,
        .max = WEIR_VALUE_MAX,
    };
    const config_node *config = source_of_call(call, why);
    if (!config || !(self->reader = file_reader_open(config, NULL, &request, why)))
        return false;
    return file_reader_facts(self->reader)->value_count == columns ||
           fail(why, "this query needs --value %zu times", columns);
}

static outcome run_estimate(const invocation *call, failure *why)
{
    estimator self = {.options = call->options};
    if (isnan(self.options->rate) == !self.options->rate_column)
        return outcome_of(fail(
            why,
            "estimate needs one of --rate and --rate-column, to know how the stream was sampled"));
    bool done = create_parts(&self, call, why) && open_stream(&self, call, why) &&
                estimate_stream(&self, why);
    file_reader_close(self.reader);
    weir_method_destroy(self.improved);
    weir_method_destroy(self.raw);
    weir_window_destroy(self.window);
    weir_query_destroy(self.query);
    return outcome_of(done);
}

#define SOURCE offsetof(estimate_options, source)

static const weir_param estimate_params[] = {
    PARAM(estimate_options, query, TEXT, "a query's name, or {type: NAME, ...} as in a config",
          REQUIRED),
    SOURCE_NODE(SOURCE, value, "the column of values; by default the one called value"),
    SOURCE_NODE(SOURCE, time, "the column of times or dates; by default the one called time"),
    PARAM(estimate_options, window, DURATION, "the length of a window", SOME_TIME, REQUIRED),
    PARAM(estimate_options, slide, DURATION,
          "the step between two windows; by default their length", SOME_TIME),
    PARAM(estimate_options, rate, REAL, "the probability with which each tuple was kept",
          PROBABILITY, .above_min = true),
    PARAM(estimate_options, rate_column, TEXT, "or the column that gives it for each tuple"),
    PARAM(estimate_options, method, TEXT,
          "the method that improves the answers, written as the query is"),
    PARAM(estimate_options, delta, REAL, "intervals are at level 1 - delta", PROBABILITY,
          .above_min = true, .below_max = true),
    SOURCE_READING_PARAMS(SOURCE),
    {0},
};

const command estimate_command = {
    .descriptor = DESCRIPTOR(estimate, "estimate",
                             "answer a query for each window of a stream that is already sampled",
                             .method = "adaptive", .rate = NAN, .delta = 0.05),
    .usage = "[FILE]... --query QUERY --window TIME (--rate X | --rate-column NAME) [OPTION]...",
    .details = "Reads the files, or standard input, and prints CSV: each window's raw and improved "
               "answer with their "
               "intervals, as soon as a later tuple closes the window. A tuple that comes after "
               "that is late, "
               "and is counted and left out.",
    .example = "weir estimate sample.csv --query sum --value bytes --window 10s --rate 0.01",
    .max_operands = SIZE_MAX,
    .run = run_estimate,
};
