/* The kind `shedding`, run as a user runs it. */
#include "internal/hash.h"
#include "internal/method.h"
#include "tests/program.h"

#include "tests/feeding.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SECONDS = 40,
    MOST_PER_SECOND = 300
};

/* A stream with empty seconds, as arrays and as the file stream.csv. */
static double values[SECONDS][MOST_PER_SECOND];
static size_t counts[SECONDS];

static void write_stream(void)
{
    text csv = {0};
    text_add(&csv, "time,value\n");
    uint64_t random = 7;
    for (size_t second = 0; second < SECONDS; second++) {
        counts[second] = second % 9 == 4 ? 0 : 1 + weir_random_next(&random) % MOST_PER_SECOND;
        for (size_t i = 0; i < counts[second]; i++) {
            values[second][i] = exp(3 * weir_random_unit(&random)) * (second < 25 ? 1 : 4);
            text_printf(&csv, "%zu.%03zu,%.17g\n", second, i, values[second][i]);
        }
    }
    write_file("stream.csv", csv.bytes);
    free(csv.bytes);
}

static number_list numbers(const result *from, const char *table_name, const char *column_name,
                           const char *format, ...) PRINTF_LIKE(4);
static number_list numbers(const result *from, const char *table_name, const char *column_name,
                           const char *format, ...)
{
    char where[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(where, sizeof where, format, arguments);
    va_end(arguments);
    return select_numbers(from, table_name, column_name, where);
}

static const result *run_formatted(const char *yaml, const char *name, const char *value)
{
    char *arguments = string_printf("'%s=%s'", name, value);
    const result *found = run_config(yaml, arguments);
    free(arguments);
    return found;
}

static bool is_same(double one, double other)
{
    return one == other || (isnan(one) && isnan(other));
}

/* The answers of libweir's public calls. The rate halves at 20 s. */
static size_t stream_answers(const weir_query *query, const char *method_name, int64_t panes,
                             uint64_t trial, double base_rate, weir_answer *answers)
{
    weir_shedder_options shedding = {sizeof shedding, NULL, 99, 0, trial};
    weir_window_options sliding = {sizeof sliding, NULL, panes, 1};
    weir_adaptive_options never_negative = {.size = sizeof never_negative, .min = 0};
    weir_shedder *shedder;
    weir_window *window;
    weir_method *method;
    assert_ok(weir_shedder_create(&shedding, &shedder, NULL));
    assert_ok(weir_window_create(query, &sliding, &window, NULL));
    if (string_equal(method_name, "adaptive"))
        assert_ok(weir_method_create_adaptive(&never_negative, &method, NULL));
    else
        method = method_named(method_name);
    size_t windows = 0, count;
    for (size_t second = 0; second < SECONDS; second++) {
        double kept[MOST_PER_SECOND], rate = second < 20 ? base_rate : base_rate / 2;
        const weir_summary *summary;
        if (weir_shedder_filter(shedder, rate, values[second], counts[second], kept, &count,
                                NULL) ||
            weir_window_add(window, rate, kept, count, NULL) ||
            weir_window_close(window, &summary, NULL) ||
            (summary && weir_method_update(method, summary, NULL)))
            ck_abort();
        if (summary)
            answers[windows++] = answer_of(method, 0);
    }
    weir_shedder_destroy(shedder);
    weir_window_destroy(window);
    weir_method_destroy(method);
    return windows;
}

START_TEST(the_public_calls_give_the_bits_that_a_sweep_reports)
{
    const char *query_name = (const char *[]){"sum", "count", "avg", "median"}[_i / 2];
    int64_t panes = _i % 2 ? 3 : 1;
    write_stream();
    char *yaml =
        string_printf("{kind: shedding, seed: 99, trials: 11, answers: all, source: {file: "
                      "stream.csv, value: value},"
                      " window: {time: %ds, slide: 1s}, query: %s, sweep: {rate: [0.03, 0.4],"
                      " drift: {halved: [{type: step, target: rate, at: 20s, factor: 0.5}]}}}",
                      (int)panes, query_name);
    const result *swept = run_config(yaml, "");
    free(yaml);
    weir_query *query;
    assert_ok(weir_query_create(
        (const weir_aggregate *)weir_registry_find(&weir_aggregate_registry, query_name), NULL,
        &query, NULL));

    const char *const methods[] = {"raw", "running_mean", "law_zaniolo", "adaptive"};
    for (size_t i = 0; i < 2 * LENGTH(methods); i++) {
        double rate = i % 2 ? 0.03 : 0.4;
        int trial = i % 2 ? 2 : 10;
        const char *const where = "method=%s,rate=%g,trial=%d", *method = methods[i / 2];
        number_list estimates = numbers(swept, "answers", "estimate", where, method, rate, trial);
        number_list sds = numbers(swept, "answers", "sd", where, method, rate, trial);
        weir_answer answers[SECONDS];
        size_t windows = stream_answers(query, method, panes, (uint64_t)trial, rate, answers);
        ck_assert_uint_eq(estimates.count, windows);
        for (size_t at = 0; at < windows; at++)
            ck_assert_msg(is_same(estimates.values[at], answers[at].estimate) &&
                              sds.values[at] == answers[at].sd,
                          "%s differs in window %zu", method, at);
    }
    weir_query_destroy(query);
}
END_TEST

START_TEST(metrics_follow_from_the_answers_after_the_warm_up)
{
    write_stream();
    const result *found =
        run_config("{kind: shedding, trials: 3, answers: all, warmup: 6, source: {file: "
                   "stream.csv, value: value},"
                   " window: {time: 1s}, query: sum, methods: [raw, law_zaniolo],"
                   " sweep: {rate: 0.1, epsilon: [0.5, 0.2], delta: [0.01, 0.3]}}",
                   "");
    const char *own = "method=law_zaniolo,trial=2", *raw = "method=raw,trial=2";
    const double *estimates = select_numbers(found, "answers", "estimate", own).values;
    const double *raws = select_numbers(found, "answers", "estimate", raw).values;
    const double *raw_sds = select_numbers(found, "answers", "sd", raw).values;
    const double *exacts = select_numbers(found, "answers", "exact", raw).values;
    const double critical = 1.0364333894937898; /* for delta = 0.3 */
    double relative = 0, absolute = 0, raw_absolute = 0, exceeded = 0, nonzero = 0;
    double too_low = 0, hoeffding = 0, shape = 0;
    for (size_t second = 6; second < SECONDS; second++) {
        double exact = 0, squares = 0;
        for (size_t i = 0; i < counts[second]; i++) {
            exact += values[second][i];
            squares += values[second][i] * values[second][i];
        }
        ck_assert_double_eq(exacts[second], exact);
        absolute += fabs(estimates[second] - exact);
        raw_absolute += fabs(raws[second] - exact);
        too_low += raws[second] + critical * raw_sds[second] < exact;
        if (exact == 0)
            continue;
        nonzero++;
        relative += fabs(estimates[second] - exact) / exact;
        exceeded += fabs(estimates[second] - exact) > 0.2 * exact;
        hoeffding += sqrt(log(2 / 0.3) * squares / 2) / 0.1 / exact;
        shape += squares / exact / exact;
    }
    const struct {
        const char *table, *column, *where;
        double expected;
    } checks[] = {
        {"errors", "mre", "method=law_zaniolo", relative / nonzero},
        {"errors", "error_ratio", "method=law_zaniolo", absolute / raw_absolute},
        {"errors", "exceed", "method=law_zaniolo", exceeded / nonzero},
        {"errors", "n_zero", "method=law_zaniolo", SECONDS - 6 - nonzero},
        {"bounds", "miss_low", "delta=0.3,bound=clt,moments=sample", too_low / (SECONDS - 6)},
        {"bounds", "half_width", "delta=0.3,bound=hoeffding,moments=exact,guarantee=guaranteed",
         hoeffding / nonzero},
        {"bounds", "rate_needed", "delta=0.3,bound=clt,moments=exact",
         1 / (1 + 0.04 / (critical * critical * shape / nonzero))},
    };
    for (size_t i = 0; i < LENGTH(checks); i++) {
        number_list cell = numbers(found, checks[i].table, checks[i].column,
                                   "trial=2,epsilon=0.2,%s", checks[i].where);
        ck_assert_uint_eq(cell.count, 1);
        assert_near(cell.sum, checks[i].expected, 1e-10);
    }
}
END_TEST

/* The figures are those of an independent NumPy program on another stream of the same kind. Streams
 * differ by about 0.5% in error and 0.002 in coverage, and 40 trials add as much again. */
START_TEST(the_reference_sweep_gives_the_known_errors_and_coverages)
{
    const double known[][4] = {{0.01, 0.395, 0.833, 0.998},
                               {0.04, 0.200, 0.903, 1.000},
                               {0.1, 0.124, 0.927, 0.999},
                               {0.5, 0.041, 0.943, 0.988}};
    const result *found =
        run_config(read_file(project_path("configs/examples/reference.yaml")), "trials=40");
    for (size_t i = 0; i < LENGTH(known); i++) {
        const char *const bound = "metric=coverage,rate=%g,delta=0.05,moments=sample,bound=%s";
        assert_near(summary_mean(found, "metric=mre,method=raw,rate=%g", known[i][0]), known[i][1],
                    0.03);
        ck_assert_double_eq_tol(summary_mean(found, bound, known[i][0], "clt"), known[i][2], 0.01);
        ck_assert_double_eq_tol(summary_mean(found, bound, known[i][0], "hoeffding"), known[i][3],
                                0.003);
    }
    ck_assert_double_eq_tol(
        summary_mean(found, "metric=coverage,rate=0.04,delta=0.05,moments=exact,bound=clt"), 0.95,
        0.01);
}
END_TEST

static const char stepping[] =
    "{kind: shedding, trials: 60, window: {time: 1s}, query: sum, methods: [raw, law_zaniolo], "
    "horizon: 40,"
    " source: {generate: {duration: 200s, arrivals: {type: fixed, per_second: 1000}, values: "
    "lognormal}},"
    " sweep: {rate: 0.1, drift: {none: [], step: [{type: step, at: 103s, factor: 3}]}}}";

START_TEST(a_step_is_detected_at_the_end_of_its_slot_and_the_error_recovers)
{
    const result *found = run_formatted(stepping, "window", _i ? "{tuples: 1000}" : "{time: 1s}");
    ck_assert_double_eq(select_numbers(found, "changes", "time", "drift=step").sum, 103);
    const char *const metric = "metric=%s,method=%s,drift=%s";
    ck_assert_double_eq(summary_mean(found, metric, "detection_delay", "law_zaniolo", "step"), 6);
    ck_assert_double_eq(summary_mean(found, metric, "missed_changes", "law_zaniolo", "step"), 0);
    /* 19 tests at 5% in 200 windows; an alarm makes another in the next slot likelier. */
    assert_near(summary_mean(found, metric, "false_alarms", "law_zaniolo", "none"), 0.05 * 19 / 200,
                0.7);
    const char *const recovery = "metric=recovery_mre,drift=step,method=%s,since_change=%d";
    ck_assert_double_gt(summary_mean(found, recovery, "law_zaniolo", 0),
                        3 * summary_mean(found, recovery, "raw", 0));
    ck_assert_double_lt(summary_mean(found, recovery, "law_zaniolo", 39),
                        summary_mean(found, recovery, "raw", 39));
}
END_TEST

#define ON_SIZE "sweep.drift.step.0.column=size "
#define ON_KEYS "sweep.drift.step.0.target=keys "

static const struct {
    const char *overrides;
    bool counts;
} steps[] = {
    {"", false},
    {"'filter=value > 2'", true},
    {"'filter=value > 2' 'window={tuples: 100}'", true},
    {"'source.where=value > 2'", true},
    {"'source.where=value > 2' 'window={tuples: 50}'", false},
    {"'filter=size > 2'", false},
    {"'filter=size > 2' source.value=size", true},
    {ON_SIZE "'filter=size > 2'", true},
    {ON_SIZE "'filter=value > 2'", false},
    {ON_SIZE "query=sum", false},
    {ON_SIZE "query=avg source.value=size", true},
    {ON_KEYS "'filter=key < 5'", true},
    {ON_KEYS "'filter=key < 5' query=sum", true},
    {ON_KEYS "'filter=key < 5' query=avg", false},
    {ON_KEYS "query=avg source.value=key", true},
    {"sweep.drift.step.0.target=arrivals", true},
    {"sweep.drift.step.0.target=arrivals query=avg", false},
    {"'source={file: stream.csv}' 'filter=value > 2'", false},
    {"'source={file: stream.csv}' query=avg", true},
};

START_TEST(a_change_counts_if_it_can_move_the_answer)
{
    write_stream();
    const result *found = run_config(
        "{kind: shedding, trials: 2, window: {time: 1s}, query: count, methods: law_zaniolo,"
        " source: {generate: {duration: 40s, arrivals: {type: fixed, per_second: 100},"
        " values: lognormal, columns: {size: lognormal}, keys: {type: uniform, n: 10}}},"
        " sweep: {rate: 0.5, drift: {step: [{type: step, at: 20s, factor: 3}]}}}",
        steps[_i].overrides);
    double missed = select_numbers(found, "errors", "missed_changes", "trial=0").values[0];
    ck_assert_msg(!isnan(missed) == steps[_i].counts, "%s", steps[_i].overrides);
}
END_TEST

START_TEST(alarms_do_not_depend_on_the_units)
{
    const result *found =
        run_formatted(stepping, "sweep.drift",
                      "{small: [{type: step, factor: 0.001}, {type: step, at: 99s, factor: 1.1}],"
                      " large: [{type: step, factor: 1000}, {type: step, at: 99s, factor: 1.1}]}");
    number_list small =
        select_numbers(found, "errors", "false_alarms", "drift=small,method=law_zaniolo");
    number_list large =
        select_numbers(found, "errors", "false_alarms", "drift=large,method=law_zaniolo");
    ck_assert_double_gt(small.sum, 0);
    ck_assert_mem_eq(small.values, large.values, small.count * sizeof(double));
}
END_TEST

START_TEST(each_trial_may_have_its_own_stream)
{
    const result *found = run_config("{kind: shedding, trials: 2, answers: all, window: {tuples: "
                                     "50}, query: avg, methods: adaptive,"
                                     " source: {generate: {tuples: 1000, values: lognormal, "
                                     "per_trial: true}}, sweep: {rate: [0.2, 1]}}",
                                     "");
    ck_assert_double_ne(select_numbers(found, "answers", "exact", "trial=0").sum,
                        select_numbers(found, "answers", "exact", "trial=1").sum);
    ck_assert_double_eq(summary_mean(found, "metric=mae,rate=1"), 0);
    ck_assert_double_lt(summary_mean(found, "metric=error_ratio,rate=0.2"), 1);
    ck_assert_double_eq(
        summary_mean(found, "metric=n_infinite,rate=0.2,bound=hoeffding,moments=sample"), 0);
}
END_TEST

START_TEST(an_empty_sample_sums_to_zero_and_has_no_mean)
{
    const char *sparse =
        "{kind: shedding, trials: 40, window: {tuples: 100}, methods: raw, sweep: {rate: 0.01},"
        " source: {generate: {tuples: 1e4, values: {type: constant, value: 0.1}}}}";
    ck_assert_double_eq(summary_mean(run_formatted(sparse, "query", "sum"), "metric=n_missing"), 0);
    const result *found = run_formatted(sparse, "query", "avg");
    double empty = pow(0.99, 100);
    ck_assert_double_eq_tol(summary_mean(found, "metric=n_missing"), 100 * empty,
                            4 * sqrt(100 * empty * (1 - empty) / 40));
    ck_assert_double_eq(summary_mean(found, "metric=coverage,bound=clt,moments=sample"), 1);
}
END_TEST

START_TEST(memory_is_the_methods_own_whatever_the_source)
{
    const result *found = run_config(
        "{kind: shedding, trials: 1, window: {tuples: 100}, query: sum, methods: [raw, adaptive],"
        " source: {generate: {tuples: 1000, values: lognormal}}, sweep: {rate: 0.1, case: {small: "
        "{},"
        " large: {source.generate: {tuples: 1e5, values: {type: zipf, n: 1e5}, per_trial: "
        "true}}}}}",
        "");
    number_list bytes = select_numbers(found, "costs", "bytes", "method=adaptive");
    ck_assert(bytes.count == 2 && bytes.values[0] == bytes.values[1]);
    /* Two trackers of 14 filters, each with a weight, a level and its variance. */
    ck_assert_double_gt(bytes.values[0] -
                            select_numbers(found, "costs", "bytes", "method=raw").values[0],
                        2 * 14 * 3 * 8);
}
END_TEST

START_TEST(what_cannot_be_run_is_refused)
{
    write_file("s.csv", "value\n1\n2\n3\n1e200\n5\n");
    write_file(
        "s.yaml",
        "{kind: shedding, source: {file: s.csv, value: value}, window: {tuples: 2}, query: count}");
    assert_contains(shell("weir run s.yaml --no-plots").err, "partial window is dropped: 1 tuple");
    assert_refused("only 2 windows", "weir run s.yaml warmup=2");
    assert_refused("at least one", "weir run s.yaml 'methods=[]'");
    assert_refused("1e+200", "weir run s.yaml query=sum");
    assert_refused("GB", "weir plan s.yaml query=median source='{generate: {tuples: 1e10, values: "
                         "lognormal}}' window.tuples=1e9");
}
END_TEST

START_TEST(exact_answers_on_real_traces_add_up_and_rate_one_has_no_error)
{
    static const struct {
        const char *config, *file;
        double total, tuples;
    } traces[] = {{"wan", "captures/wan-87s.tcp.gz", 6607246, 27537},
                  {"bellcore", "ita/BC-pAug89-head.TL.gz", 46417808, 100001},
                  {"flights", "streams/nycflights13.csv.gz", 350217607, 336776}};
    shell_ok("weir run $PROJECT/configs/examples/%s.yaml source.file=%s trials=2"
             " sweep.rate=[0.1,1] --no-plots -o r.h5",
             traces[_i].config, test_data_path(traces[_i].file));
    const result *found = load_result("r.h5");
    const char *where = _i == 0 ? "method=raw,rate=1,drift=none" : "method=raw,rate=1";
    ck_assert_double_eq(select_numbers(found, "answers", "exact", where).sum, traces[_i].total);
    ck_assert_double_eq(select_numbers(found, "answers", "tuples", where).sum, traces[_i].tuples);
    number_list errors = select_numbers(found, "errors", "mae", "rate=1");
    ck_assert(errors.count >= 8 && errors.sum == 0);
}
END_TEST

START_TEST(the_example_programs_answer_within_their_intervals)
{
    const char *covered = shell_ok("$WEIR_BUILD/core/examples/shed_%s | tr -d '[],;' |"
                                   " awk '$3 <= $6 && $6 <= $4 { n++ } END { print n }'",
                                   _i ? "blocks" : "sum");
    ck_assert_int_ge(strtol(covered, NULL, 10), 16);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(the_public_calls_give_the_bits_that_a_sweep_reports, 8);
    ADD_LOOP_TEST(a_step_is_detected_at_the_end_of_its_slot_and_the_error_recovers, 2);
    ADD_LOOP_TEST(a_change_counts_if_it_can_move_the_answer, LENGTH(steps));
    ADD_TESTS(metrics_follow_from_the_answers_after_the_warm_up,
              the_reference_sweep_gives_the_known_errors_and_coverages,
              alarms_do_not_depend_on_the_units, each_trial_may_have_its_own_stream,
              an_empty_sample_sums_to_zero_and_has_no_mean,
              memory_is_the_methods_own_whatever_the_source, what_cannot_be_run_is_refused);
    ADD_LOOP_TEST(the_example_programs_answer_within_their_intervals, 2);
    add_test(exact_answers_on_real_traces_add_up_and_rate_one_has_no_error, 3, true);
}
