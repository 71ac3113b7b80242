/* The kind `deletions`: correlated F2 in several passes, beside three yardsticks.
 *
 * - `multipass` is libweir's summary.
 * - `one_pass` spends the same memory in a single pass, on equal bins, and interpolates.
 * - `one_threshold` is the one sketch that would do if the threshold were known beforehand.
 * - `exact` stores the pairs that survive. */
#include "experiments/correlated/survivors.h"

#include <math.h>
#include <stdlib.h>
#include <weir/deletions.h>

enum {
    PASSES
};

static const knob knobs[] = {[PASSES] = {{.name = "passes",
                                          .type = WEIR_PARAM_INT,
                                          .min = 1,
                                          .max = 64,
                                          .help = "the most passes over the stream"},
                                         "[2, 4, 8]",
                                         false},
                             [EPSILON] = EPSILON_KNOB(false),
                             [DELTA] = DELTA_KNOB(false),
                             {{0}}};

typedef struct {
    question_options question;
    const config_node *query;
    int64_t max_bytes;
} deletions_options;

static const char *const one_sided[] = {"at_most", "at_least", NULL};

static const weir_param params[] = {QUESTION_PARAMS(one_sided, "", ""),
                                    {.name = "query",
                                     .type = WEIR_PARAM_NODE,
                                     .offset = offsetof(deletions_options, query),
                                     .help = "f2, the default and the only one"},
                                    {.name = "max_bytes",
                                     .type = WEIR_PARAM_INT,
                                     .offset = offsetof(deletions_options, max_bytes),
                                     .min = 1,
                                     .max = 1e11,
                                     .help = "the memory at which a sketch gives up"},
                                    {0}};

static const deletions_options defaults = {.max_bytes = 2000000000};

/* One run of the summary, over bins of the values. Bin 0 is where the predicate starts. */
typedef struct {
    const question *asked;
    int64_t trial;
    const threshold_truth *exact;
    weir_deletions_options options;
    int64_t bin_count;
    method_run result;
    double times[COST_REPEATS];
    cost_meter meter;
    int64_t *bins, *weights; /* of one batch */
} binned_run;

static int64_t offset_of(const binned_run *self, double value)
{
    return self->asked->predicate == WEIR_AT_MOST ? (int64_t)value - (int64_t)self->exact->min
                                                  : (int64_t)self->exact->max - (int64_t)value;
}

static int64_t span_of(const threshold_truth *exact)
{
    return (int64_t)exact->max - (int64_t)exact->min;
}

static int64_t bin_of(const binned_run *self, int64_t offset)
{
    if (self->bin_count == 1 || self->bin_count > span_of(self->exact)) /* spares a slow division */
        return self->bin_count == 1 ? 0 : offset;
    return (int64_t)((__int128)offset * self->bin_count / (span_of(self->exact) + 1));
}

static int64_t first_offset_in(const binned_run *self, int64_t bin)
{
    return (int64_t)(((__int128)bin * (span_of(self->exact) + 1) + self->bin_count - 1) /
                     self->bin_count);
}

static bool accepts(const binned_run *self, weir_status status, const weir_error *error,
                    failure *why)
{
    return !status || config_fail(why, self->asked->node, "%s", error->message);
}

static bool make_pass(binned_run *self, weir_deletions *sketch, failure *why)
{
    source_reader *reader = source_read(self->asked->tuples, self->trial, why);
    weir_error error;
    batch next = {.count = 1};
    bool ok = reader;
    while (ok && next.count && (ok = source_next(reader, &next, why))) {
        for (size_t i = 0; i < next.count; i++) {
            self->bins[i] = bin_of(self, offset_of(self, next.values[0][i]));
            self->weights[i] = next.weight ? (int64_t)next.weight[i] : 1;
        }
        cost_meter_resume(&self->meter);
        weir_status status = next.count ? weir_deletions_update(sketch, next.key, self->bins,
                                                                self->weights, next.count, &error)
                                        : weir_deletions_end_pass(sketch, &error);
        cost_meter_pause(&self->meter);
        ok = accepts(self, status, &error, why);
    }
    source_close(reader);
    return ok;
}

/* Interpolates between the answers with and without the threshold's bin. */
static weir_status ask(const binned_run *self, const weir_deletions *sketch, double threshold,
                       weir_correlated_answer *answer, weir_error *error)
{
    double whole = self->asked->predicate == WEIR_AT_MOST ? floor(threshold) : ceil(threshold);
    int64_t span = span_of(self->exact),
            offset = offset_of(self, fmin(fmax(whole, -0x1p54), 0x1p54));
    if (offset < 0)
        return WEIR_OK;
    offset = offset < span ? offset : span;
    int64_t bin = bin_of(self, offset), first = first_offset_in(self, bin);
    int64_t width = first_offset_in(self, bin + 1) - first;
    weir_status status = weir_deletions_query(sketch, bin, answer, error);
    if (status || offset - first + 1 == width)
        return status;
    weir_correlated_answer without = WEIR_CORRELATED_ANSWER_INIT;
    status = weir_deletions_query(sketch, bin - 1, &without, error);
    double share = (double)(offset - first + 1) / (double)width;
    answer->estimate = without.estimate + share * (answer->estimate - without.estimate);
    answer->low = without.low;
    return status;
}

/* Rounds after the first only time the updates again. */
static bool run_binned(binned_run *self, const threshold_list *thresholds, size_t round,
                       failure *why)
{
    cost_meter_init(&self->meter);
    self->options.allocator = &self->meter.memory.allocator;
    self->options.max = self->bin_count - 1;
    weir_deletions *sketch;
    weir_error error;
    cost_meter_resume(&self->meter);
    bool ok = accepts(self, weir_deletions_create(&self->options, &sketch, &error), &error, why);
    cost_meter_pause(&self->meter);
    while (ok && weir_deletions_needs_pass(sketch))
        ok = make_pass(self, sketch, why);
    method_run *result = &self->result;
    result->cost = cost_meter_read(&self->meter, result->cost.method, self->exact->tuples);
    self->times[round] = result->cost.ns_per_tuple;
    cost_row_set_times(&result->cost, self->times, round + 1);

    double start = cpu_seconds();
    for (size_t i = 0; ok && !round && i < thresholds->count; i++)
        ok = accepts(self, ask(self, sketch, thresholds->values[i], &result->answers[i], &error),
                     &error, why);
    if (!round)
        result->ns_per_query = 1e9 * (cpu_seconds() - start) / (double)thresholds->count;
    weir_deletions_destroy(sketch);
    return ok;
}

static binned_run run_like(binned_run model, const char *method, int64_t bin_count,
                           const threshold_list *thresholds)
{
    model.bin_count = bin_count;
    model.result = method_run_make(method, thresholds->count);
    return model;
}

/* The methods take turns, so that a slow spell of the machine falls on all. */
static bool run_methods(binned_run model, const scoring *where, failure *why)
{
    const threshold_list *thresholds = where->thresholds;
    int64_t values = span_of(model.exact) + 1;
    binned_run multipass = run_like(model, "multipass", values, thresholds);
    multipass.result.promise = WEIR_PROMISE_PROBABLE;
    model.options.passes = 1;
    model.options.max_bytes += model.options.max_bytes / 8; /* room for the rounding below */
    binned_run one_threshold = run_like(model, "one_threshold", 1, thresholds),
               one_pass = run_like(model, "one_pass", values, thresholds);

    bool ok = true;
    double start = cpu_seconds();
    for (size_t round = 0, repeats = 1; ok && round < repeats; round++) {
        ok = run_binned(&multipass, thresholds, round, why) &&
             run_binned(&one_threshold, thresholds, round, why);
        double bins = ceil(multipass.result.cost.bytes_peak / one_threshold.result.cost.bytes_peak);
        if (bins < (double)values)
            one_pass.bin_count = (int64_t)bins;
        if (multipass.options.passes > 1)
            ok = ok && run_binned(&one_pass, thresholds, round, why);
        if (!round)
            repeats = method_run_repeats(model.trial, cpu_seconds() - start);
    }
    if (ok) {
        /* With one pass allowed, `one_pass` is `multipass` under another name. */
        method_run single = multipass.options.passes > 1 ? one_pass.result : multipass.result;
        single.cost.method = one_pass.result.cost.method;
        single.promise = one_pass.result.promise;
        score_method_run(where, &multipass.result);
        score_method_run(where, &single);
        score_cost(where, &one_threshold.result);
    }
    free(multipass.result.answers);
    free(one_pass.result.answers);
    free(one_threshold.result.answers);
    return ok;
}

static bool run_point(const scoring *where, const double *at, failure *why)
{
    if (!make_once_and_score(where, "exact", survivors_store, NULL, why))
        return false;
    const setup *config = where->work->setup;
    binned_run self = {.asked = where->asked,
                       .trial = where->trial,
                       .exact = where->exact,
                       .options = WEIR_DELETIONS_OPTIONS_INIT,
                       .bins = memory_new(BATCH_TUPLES, sizeof(int64_t)),
                       .weights = memory_new(BATCH_TUPLES, sizeof(int64_t))};
    self.options.seed = sketch_seed(config, where->trial);
    self.options.epsilon = at[EPSILON];
    self.options.delta = at[DELTA];
    self.options.passes = (int64_t)at[PASSES];
    self.options.max_bytes = ((const deletions_options *)config->options)->max_bytes;
    bool ok = run_methods(self, where, why);
    free(self.bins);
    free(self.weights);
    return ok;
}

static bool run(const unit *work, failure *why)
{
    return threshold_stream_run(work, run_point, why);
}

static bool prepare(const setup *self, workload *work, failure *why)
{
    const config_node *query = ((const deletions_options *)self->options)->query;
    question *asked = work->state = arena_new(self->memory, 1, sizeof *asked);
    asked->aggregate = WEIR_CORRELATED_F2;
    if (query && !question_read_query(asked, self->memory, query, why))
        return false;
    if (asked->aggregate != WEIR_CORRELATED_F2)
        return config_fail(why, query, "with deletions the only query is f2");
    if (!question_read(asked, self, why))
        return false;
    score_predict(asked, 4, work);
    work->stream_bytes = 64 * (double)source_describe(asked->tuples)->tuples; /* to net them out */
    work->seconds_per_point = 0.05 + 200e-9 * (double)source_describe(asked->tuples)->tuples;
    return true;
}

const kind deletions_kind = {
    .descriptor = {.name = "deletions",
                   .help = "correlated F2 on a stream with deletions: memory against passes",
                   .params = params,
                   .options_size = sizeof defaults,
                   .defaults = &defaults},
    .knobs = knobs,
    .stream_keys = threshold_stream_keys,
    .takes_drift = true,
    .tables = deletions_tables,
    .ranked_by = "[mre, bytes, ns_per_tuple]",
    .headline = "{rows: [passes, method], y: [mre, max_error, exceed, bytes_peak, ns_per_tuple]}",
    .figures =
        "space: {x: passes, y: bytes_peak, series: method, logx: true, logy: true,\n"
        "        where: {method: [exact, multipass, one_threshold]},\n"
        "        title: Memory against passes}\n"
        "failures: {x: passes, y: exceed, series: method, logx: true, reference: delta,\n"
        "        where: {method: [multipass, one_pass]}, title: Failures at equal memory}\n"
        "error_by_space: {x: bytes_peak, y: mre, along: passes, series: method, logx: true,\n"
        "        where: {method: [multipass, one_pass]}, pareto: true, title: Error against "
        "memory}\n"
        "error_by_time: {x: ns_per_tuple, y: mre, along: passes, series: method, logx: true,\n"
        "        where: {method: [multipass, one_pass]}, pareto: true, title: Error against time}\n"
        "answers: {from: answers, x: threshold, y: estimate, series: method,\n"
        "        reference: exact, where: {method: [multipass, one_pass]},\n"
        "        title: Answers in the first trial}\n",
    .prepare = prepare,
    .open_stream = threshold_stream_open,
    .close_stream = threshold_stream_close,
    .run = run,
};
