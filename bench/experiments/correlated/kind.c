/* The kind `correlated`: one-pass sketches that take their threshold at query time. A trial is a
 * new seed for their hashes, and below rate 1 a new sample. */
#include "experiments/correlated/sketching.h"
#include "experiments/correlated/stream.h"

#include <math.h>
#include <stdlib.h>

enum {
    RATE
};

static const knob knobs[] = {
    [RATE] = RATE_KNOB("1"), [EPSILON] = EPSILON_KNOB(false), [DELTA] = DELTA_KNOB(false), {{0}}};

typedef struct {
    question_options question;
    const config_node *query, *methods;
} correlated_options;

static const weir_param params[] = {
    QUESTION_PARAMS(weir_predicate_names, ", or between two", ". For between, a list of LOW..HIGH"),
    {.name = "query",
     .type = WEIR_PARAM_NODE,
     .offset = offsetof(correlated_options, query),
     .required = true,
     .help = "a correlated query: count, sum, f0, f2, {type: fk, k: 3}, rarity or {type: "
             "heavy_hitters, share: 0.01}"},
    {.name = "methods",
     .type = WEIR_PARAM_NODE,
     .offset = offsetof(correlated_options, methods),
     .help = "correlated methods; by default exact storage and the query's main sketches"},
    {0}};

typedef struct {
    question asked;
    component_list methods;
} correlated_state;

static const char *default_methods(const question *asked)
{
    if (asked->predicate == WEIR_BETWEEN && asked->aggregate <= WEIR_CORRELATED_F2)
        return asked->aggregate == WEIR_CORRELATED_F0 ? "[exact, bins]" : "[exact, tree, bins]";
    if (asked->predicate == WEIR_BETWEEN)
        return asked->k == 3 || asked->k == 4 ? "[exact, tree]" : "[exact]";
    if (weir_correlated_is_share(asked->aggregate))
        return asked->aggregate == WEIR_CORRELATED_RARITY ? "[exact, ads]" : "[exact, sampler]";
    if (asked->aggregate == WEIR_CORRELATED_F0)
        return "[exact, multilevel, ads, grid]";
    if (asked->aggregate != WEIR_CORRELATED_FK)
        return "[exact, multilevel, tree]";
    return asked->k == 3 || asked->k == 4 ? "[exact, tree, sampler]" : "[exact, sampler]";
}

static double least_of(const knob_axis *axis)
{
    double least = axis->values[0];
    for (size_t i = 1; i < axis->count; i++)
        least = fmin(least, axis->values[i]);
    return least;
}

static bool check_shedding(const setup *self, const question *asked, failure *why)
{
    const correlated_options *options = self->options;
    if (least_of(&self->knobs[RATE]) == 1)
        return true;
    if (question_has_keys(asked) && asked->aggregate != WEIR_CORRELATED_F2)
        return config_fail(why, options->query,
                           "only count, sum and f2 can be estimated from a shed stream; for this "
                           "query the rate must be 1");
    if (asked->aggregate == WEIR_CORRELATED_F2 && source_describe(asked->tuples)->has_weight)
        return config_fail(why, asked->node,
                           "f2 of a shed stream needs tuples without weights; drop them, or keep "
                           "the rate at 1");
    return true;
}

/* With the least that the stream can demand, as its keys and range may not be known yet. */
static bool check_methods(const setup *self, const correlated_state *state, failure *why)
{
    const source_facts *facts = source_describe(state->asked.tuples);
    bool bounded = isfinite(facts->min) && isfinite(facts->max);
    threshold_truth stream = {.keys = 1,
                              .least_weight = 1,
                              .min = bounded ? facts->min : 0,
                              .max = bounded ? facts->max : 1};
    sketching job = {.config = self,
                     .asked = &state->asked,
                     .rate = 1,
                     .epsilon = least_of(&self->knobs[EPSILON]),
                     .delta = least_of(&self->knobs[DELTA]),
                     .stream = &stream};
    for (size_t i = 0; i < state->methods.count; i++) {
        job.method = &state->methods.items[i];
        if (!sketching_check(&job, why))
            return false;
    }
    return true;
}

/* Rough costs, to cut the work into units. */
static double ns_per_tuple(const question *asked, const component *method)
{
    if (asked->aggregate == WEIR_CORRELATED_F0 ||
        method->descriptor == &weir_exact_correlated.descriptor)
        return 5;
    return method->descriptor == &weir_multilevel_correlated.descriptor ? 800 : 50;
}

static bool prepare(const setup *self, workload *work, failure *why)
{
    const correlated_options *options = self->options;
    correlated_state *state = work->state = arena_new(self->memory, 1, sizeof *state);
    if (!question_read_query(&state->asked, self->memory, options->query, why) ||
        !question_read(&state->asked, self, why) ||
        !setup_components(self, "methods", default_methods(&state->asked), &weir_correlated_methods,
                          &state->methods, why) ||
        !check_shedding(self, &state->asked, why) || !check_methods(self, state, why))
        return false;

    const source_facts *facts = source_describe(state->asked.tuples);
    score_predict(&state->asked, state->methods.count, work);
    work->seconds_per_trial = facts->per_trial ? 100e-9 * (double)facts->tuples : 0;
    for (size_t i = 0; i < state->methods.count; i++) {
        const component *method = &state->methods.items[i];
        work->seconds_per_point +=
            2e-3 + 1e-9 * ns_per_tuple(&state->asked, method) * (double)facts->tuples;
        if (method->descriptor == &weir_exact_correlated.descriptor &&
            state->asked.aggregate != WEIR_CORRELATED_F0)
            work->stream_bytes = 40 * (double)facts->tuples; /* its tuples, and their sorted copy */
        if (sketching_promise(&state->asked, method) == WEIR_PROMISE_NONE)
            work->notice = arena_printf(self->memory, "%s is best effort: it promises no accuracy",
                                        method->descriptor->name);
    }
    return true;
}

/* One method at one point and trial. */
typedef struct {
    sketching job;
    method_run result;
    size_t repeats; /* of the timing; until the first is done, 1 if it is to run at all */
    double times[COST_REPEATS];
} contender;

static bool run_first(const scoring *where, contender *self, failure *why)
{
    double start = cpu_seconds();
    if (!sketching_run(&self->job, where->thresholds, &self->result, why))
        return false;
    double asking = 1e-9 * self->result.ns_per_query * (double)where->thresholds->count;
    self->repeats = method_run_repeats(self->job.trial, cpu_seconds() - start - asking);
    self->times[0] = self->result.cost.ns_per_tuple;
    return true;
}

/* The methods take turns, so that a slow spell of the machine falls on all. */
static bool run_contenders(const scoring *where, contender *all, size_t count, failure *why)
{
    for (size_t round = 0; round < COST_REPEATS; round++)
        for (contender *next = all; next < all + count; next++) {
            if (round >= next->repeats)
                continue;
            if (!(round ? sketching_time(&next->job, &next->times[round], why)
                        : run_first(where, next, why)))
                return false;
            if (round + 1 == next->repeats)
                cost_row_set_times(&next->result.cost, next->times, next->repeats);
        }
    return true;
}

/* It is made once for a stream, in any trial, and so always times itself. */
static bool run_exact(const scoring *where, const void *job, method_run *result, failure *why)
{
    contender exact = {.job = *(const sketching *)job, .repeats = 1};
    if (!source_copy_facts(where->asked->tuples).per_trial)
        exact.job.trial = 0;
    bool ok = run_contenders(where, &exact, 1, why);
    *result = exact.result;
    return ok;
}

static bool run_point(const scoring *where, const double *at, failure *why)
{
    if (where->exact->least_weight < 0)
        return config_fail(
            why, where->asked->node,
            "a weight is %g; one-pass sketches take no deletions, since with them no "
            "small summary can answer every threshold. Use `kind: deletions`",
            where->exact->least_weight);
    const component_list *methods = &((const correlated_state *)where->work->state)->methods;
    sketching job = {.config = where->work->setup,
                     .asked = where->asked,
                     .rate = at[RATE],
                     .epsilon = at[EPSILON],
                     .delta = at[DELTA],
                     .trial = where->trial,
                     .stream = where->exact};
    contender *all = memory_new(methods->count, sizeof *all);
    for (size_t i = 0; i < methods->count; i++) {
        job.method = &methods->items[i];
        bool is_shared =
            job.method->descriptor == &weir_exact_correlated.descriptor && job.rate == 1;
        all[i] = (contender){.job = job, .repeats = is_shared ? 0 : 1};
    }
    bool ok = run_contenders(where, all, methods->count, why);
    for (contender *next = all; next < all + methods->count; next++) {
        if (ok && next->repeats)
            score_method_run(where, &next->result);
        else if (ok)
            ok = make_once_and_score(where, next->job.method->label, run_exact, &next->job, why);
        free(next->result.answers);
    }
    free(all);
    return ok;
}

static bool run(const unit *work, failure *why)
{
    return threshold_stream_run(work, run_point, why);
}

const kind correlated_kind = {
    .descriptor = {.name = "correlated",
                   .help = "sketches of an aggregate whose threshold is named only at query time",
                   .params = params,
                   .options_size = sizeof(correlated_options)},
    .knobs = knobs,
    .stream_keys = threshold_stream_keys,
    .takes_drift = true,
    .tables = correlated_tables,
    .ranked_by = "[mre, bytes, ns_per_tuple]",
    .headline = "{rows: [method], y: [mre, exceed, bytes, bytes_peak, ns_per_tuple, ns_per_query]}",
    .figures =
        "answers: {from: answers, x: threshold, y: estimate, series: method, reference: exact,\n"
        "          title: Answers in the first trial}\n"
        "error_by_selection: {from: answers, x: tuples, y: relative_error, series: method,\n"
        "          reference: epsilon, logx: true, title: Error in the first trial}\n"
        "tradeoff: {x: bytes, y: mre, along: epsilon, series: method, logx: true,\n"
        "          pareto: true, title: Error against memory}\n"
        "error_by_time: {x: ns_per_tuple, y: mre, along: epsilon, series: method, logx: true,\n"
        "          pareto: true, title: Error against time}\n"
        "space: {x: epsilon, y: bytes, series: method, logy: true, title: Memory}\n"
        "space_by_tuples: {x: source.generate.tuples, y: bytes, series: method, logx: true,\n"
        "          logy: true, xlabel: tuples, title: Memory as the stream grows}\n"
        "time: {type: bars, x: method, y: ns_per_tuple, title: Update time}\n"
        "failures: {x: delta, y: exceed, series: method, reference: delta,\n"
        "          title: Failures against the promise}\n"
        "shedding: {x: rate, y: mre, series: method, logx: true, title: Error under shedding}\n",
    .prepare = prepare,
    .open_stream = threshold_stream_open,
    .close_stream = threshold_stream_close,
    .run = run,
};
