/* The keys `shedder` and `filter` of the kind `shedding`, run as a user runs them. */
#include "internal/hash.h"
#include "internal/method.h"
#include "internal/shedder.h"
#include "tests/program.h"

#include "tests/feeding.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SECONDS = 24,
    MOST_PER_SECOND = 400,
    COLUMNS = 2 /* a value, and whether it passes */
};

static const char *const shedders[] = {"bernoulli", "skips",    "systematic", "blocks",
                                       "reservoir", "by_value", "varopt"};
static const char all_shedders[] =
    "sweep.shedder='[bernoulli, skips, systematic, blocks, reservoir, by_value, varopt]'";
static const char *const queries[] = {"sum", "count", "avg", "median"};

/* A stream with empty seconds, as arrays and as the file stream.csv. */
static double tuples[SECONDS][MOST_PER_SECOND * COLUMNS], arrived, busy_panes;
static size_t counts[SECONDS];

static void write_stream(double shift, double scale)
{
    text csv = {0};
    text_add(&csv, "time,value,side\n");
    uint64_t random = 7;
    arrived = busy_panes = 0;
    for (size_t second = 0; second < SECONDS; second++) {
        counts[second] = second % 9 == 4 ? 0 : 200 + weir_random_next(&random) % 200;
        arrived += (double)counts[second];
        busy_panes += counts[second] > 0;
        for (double *tuple = tuples[second]; tuple < tuples[second] + counts[second] * COLUMNS;
             tuple += COLUMNS) {
            tuple[0] = (shift + exp(2 * weir_random_unit(&random))) * scale;
            tuple[1] = weir_random_unit(&random) < 0.6;
            text_printf(&csv, "%zu,%.17g,%s\n", second, tuple[0], tuple[1] ? "in" : "out");
        }
    }
    write_file("stream.csv", csv.bytes);
    free(csv.bytes);
}

static number_list numbers(const result *from, const char *table_name, const char *column_name,
                           const char *where_format, const char *first, const char *second)
{
    char *where = string_printf("shedder=%s,query=%s,%s", first, second, where_format);
    number_list found = select_numbers(from, table_name, column_name, where);
    free(where);
    return found;
}

static weir_shedder *shedder_named(const char *name, uint64_t trial)
{
    const weir_shedder_type *type =
        (const weir_shedder_type *)weir_registry_find(&weir_shedder_registry, name);
    union {
        weir_shedder_options common;
        weir_varopt_options longest;
    } options = {.longest = {0}};
    options.common = (weir_shedder_options){type->descriptor.options_size, NULL, 99, 0, trial};
    if (type->pane_tuples)
        *type->pane_tuples(&options) = arrived / busy_panes;
    weir_shedder *shedder;
    assert_ok(weir_shedder_create_lanes(type, &options, 1, &shedder, NULL));
    return shedder;
}

static void add_kept(weir_window *window, weir_kept kept, bool filtered)
{
    bool passes[MOST_PER_SECOND];
    for (size_t i = 0; i < kept.count; i++)
        passes[i] = kept.tuples[i * COLUMNS + 1] != 0;
    kept.passes = filtered ? passes : NULL;
    if (weir_window_add_kept(window, &kept, NULL))
        ck_abort();
}

/* The raw answers of libweir's public calls, and the share kept. The rate halves at 10 s. */
static double stream_answers(const char *shedder_name, const char *query_name, int64_t panes,
                             bool filtered, weir_answer *answers)
{
    weir_shedder *shedder = shedder_named(shedder_name, 9);
    weir_query *query;
    weir_window *window;
    weir_method *method = method_named("raw");
    assert_ok(weir_query_create(
        (const weir_aggregate *)weir_registry_find(&weir_aggregate_registry, query_name), NULL,
        &query, NULL));
    assert_ok(weir_window_create(
        query, &(weir_window_options){sizeof(weir_window_options), NULL, panes, 1}, &window, NULL));
    double kept_count = 0;
    for (size_t second = 0; second < SECONDS; second++) {
        weir_kept kept = WEIR_KEPT_INIT;
        const weir_summary *summary;
        assert_ok(weir_shedder_offer(shedder, second < 10 ? 0.2 : 0.1, tuples[second], COLUMNS,
                                     counts[second], &kept, NULL));
        add_kept(window, kept, filtered);
        kept_count += (double)kept.count;
        assert_ok(weir_shedder_close(shedder, &kept, NULL));
        add_kept(window, kept, filtered);
        kept_count += (double)kept.count;
        if (weir_window_close(window, &summary, NULL) ||
            (summary && weir_method_update(method, summary, NULL)))
            ck_abort();
        if (summary)
            *answers++ = answer_of(method, 0);
    }
    weir_shedder_destroy(shedder);
    weir_window_destroy(window);
    weir_method_destroy(method);
    weir_query_destroy(query);
    return kept_count / arrived;
}

static const char on_the_file[] =
    "{kind: shedding, seed: 99, source: {file: stream.csv, value: value}, methods: raw,"
    " bounds: clt, costs: false, window: {time: 1s, slide: 1s},"
    " sweep: {rate: 0.2, query: [sum, count, avg, median]}}";
static const char halving[] =
    "sweep.drift='{only: [{type: step, target: rate, at: 10s, factor: 0.5}]}'";

static const result *run_on_the_file(int64_t panes, bool filtered, const char *more)
{
    char *arguments = string_printf("%s %s window.time=%ds %s %s", all_shedders, halving,
                                    (int)panes, filtered ? "'filter=side = in'" : "", more);
    const result *found = run_config(on_the_file, arguments);
    free(arguments);
    return found;
}

static bool is_close(double one, double other, double relative)
{
    return one == other || fabs(one - other) <= relative * fabs(other) ||
           (isnan(one) && isnan(other));
}

START_TEST(the_public_calls_give_what_a_sweep_reports)
{
    int64_t panes = _i % 2 ? 3 : 1;
    bool filtered = _i / 2;
    write_stream(0, 1);
    const result *swept = run_on_the_file(panes, filtered, "trials=11 answers=all");
    for (size_t i = 0; i < LENGTH(shedders) * LENGTH(queries); i++) {
        const char *shedder = shedders[i / LENGTH(queries)], *query = queries[i % LENGTH(queries)];
        weir_answer answers[SECONDS];
        double kept = stream_answers(shedder, query, panes, filtered, answers);
        number_list estimates = numbers(swept, "answers", "estimate", "trial=9", shedder, query);
        number_list sds = numbers(swept, "answers", "sd", "trial=9", shedder, query);
        ck_assert_uint_eq(estimates.count, SECONDS + 1 - (size_t)panes);
        for (size_t at = 0; at < estimates.count; at++)
            if (!is_close(estimates.values[at], answers[at].estimate, 0) ||
                !is_close(sds.values[at], answers[at].sd, 0))
                ck_abort_msg("%s under %s differs in window %zu", query, shedder, at);
        assert_near(numbers(swept, "errors", "kept", "trial=9", shedder, query).sum, kept, 1e-12);
    }
}
END_TEST

/* `skew` reads the samples. Far from 0, each engine shifts the sums in its own way. */
START_TEST(asking_for_the_samples_changes_no_bit_of_any_answer)
{
    write_stream(_i / 2 ? 1e9 : 0, 1);
    const result *swept = run_on_the_file(
        _i % 2 ? 3 : 1, false,
        "trials=2 sweep.shedder=[bernoulli,skips] sweep.query=[sum,count,avg]"
        " methods='[raw, ratio, law_zaniolo, adaptive, {type: adaptive, label: c, counted: true}]'"
        " sweep.case='{fast: {}, general: {bounds: skew}}'");
    for (size_t i = 0; i < 2; i++) {
        const char *name = i ? "sd" : "estimate";
        number_list fast = select_numbers(swept, "answers", name, "case=fast");
        number_list general = select_numbers(swept, "answers", name, "case=general");
        ck_assert(fast.count > 0 && general.count == fast.count);
        for (size_t row = 0; row < fast.count; row++)
            if (!is_close(fast.values[row], general.values[row], 0))
                ck_abort_msg("%s is %.17g or %.17g in row %zu", name, fast.values[row],
                             general.values[row], row);
    }
}
END_TEST

static double mean_square(number_list list)
{
    double sum = 0;
    for (size_t i = 0; i < list.count; i++)
        sum += list.values[i] * list.values[i];
    return sum / (double)list.count;
}

/* Each trial has a stream of its own, as `systematic` has few samples of any one. There are n =
 * 2400 windows, or 800 that do not overlap, and a mean squared error is good to sqrt(2 / n) of
 * itself. */
START_TEST(raw_is_unbiased_and_its_error_model_holds_under_every_shedder)
{
    enum {
        TRIALS = 100
    };
    char *arguments = string_printf("%s %s window.time=%ds", all_shedders, halving, _i ? 3 : 1);
    const result *swept = run_config(
        "{kind: shedding, trials: 100, methods: raw, bounds: clt, costs: false, answers: all,"
        " source: {generate: {duration: 24s, arrivals: {type: poisson, per_second: 150},"
        " values: {type: uniform, min: 1, max: 9}, keys: {type: uniform, n: 100}, per_trial: "
        "true}},"
        " filter: key < 70, window: {slide: 1s}, sweep: {rate: 0.4, query: [sum, count, avg]}}",
        arguments);
    free(arguments);
    for (size_t i = 0; i < LENGTH(shedders) * 3; i++) {
        const char *shedder = shedders[i / 3], *query = queries[i % 3];
        number_list biases = numbers(swept, "errors", "bias", "method=raw", shedder, query);
        ck_assert_msg(i % 3 == 2 || fabs(biases.sum) < 4 * sqrt(TRIALS * mean_square(biases)),
                      "%s under %s is biased", query, shedder);
        number_list sds = numbers(swept, "answers", "sd", "method=raw", shedder, query);
        number_list errors = numbers(swept, "errors", "rmse", "method=raw", shedder, query);
        double ratio = mean_square(sds) / mean_square(errors);
        /* A weighted mean's variance is linearised, which is off by about 2 over the effective
         * sample: here 14 of the 21 tuples that pass in a pane at the lower rate. */
        bool weighted_mean = i % 3 == 2 && i / 3 >= LENGTH(shedders) - 2;
        ck_assert_msg(fabs(ratio - 1) <
                          4 * sqrt(2.0 / (_i ? 800 : 2400)) + weighted_mean * 2.0 / 14,
                      "%s under %s claims %g times its variance", query, shedder, ratio);
    }
}
END_TEST

START_TEST(a_filter_gives_the_exact_answers_of_where_and_rate_one_has_no_error)
{
    write_stream(0, 1);
    const char *common = "trials=1 sweep.rate=1 sweep.drift.only=[]";
    const result *filtered = run_on_the_file(2, true, common);
    number_list after = select_numbers(filtered, "answers", "exact", "shedder=varopt");
    ck_assert_double_eq(select_numbers(filtered, "errors", "mae", "method=raw").sum, 0);
    char *arguments = string_printf("%s 'source.where=side = in'", common);
    number_list before =
        select_numbers(run_on_the_file(2, false, arguments), "answers", "exact", "shedder=skips");
    free(arguments);
    ck_assert(after.count == LENGTH(queries) * (SECONDS - 1) && before.count == after.count);
    ck_assert_mem_eq(after.values, before.values, after.count * sizeof(double));
}
END_TEST

/* 1e9 leaves 7 of a value's 16 digits, and a variance loses a few more. */
START_TEST(intervals_do_not_depend_on_shift_or_scale)
{
    const char *arguments =
        _i ? "trials=3 sweep.shedder=[bernoulli,skips,blocks] sweep.query=[avg,median]"
           : "trials=3";
    const char *sliding = "sweep.drift.only=[]";
    char *all = string_printf("%s %s", arguments, sliding);
    double scale = _i ? 1 : 0x1p-565; /* about 1e-170 */
    write_stream(0, 1);
    const result *plain = run_on_the_file(2, false, all);
    write_stream(_i ? 1e9 : 0, scale);
    const result *moved = run_on_the_file(2, false, all);
    free(all);
    const struct {
        const char *table, *column, *where;
        double scale;
    } checks[] = {{"answers", "sd", "query=avg", scale},
                  {"answers", "sd", "query=median", scale},
                  {"answers", "sd", "query=sum", scale},
                  {"errors", "rmse", "query=avg", scale},
                  {"bounds", "coverage", "method=raw", 1}};
    for (size_t i = 0; i < LENGTH(checks); i++) {
        if (_i && string_equal(checks[i].where, "query=sum"))
            continue;
        number_list expected =
            select_numbers(plain, checks[i].table, checks[i].column, checks[i].where);
        number_list found =
            select_numbers(moved, checks[i].table, checks[i].column, checks[i].where);
        ck_assert(expected.count > 0 && found.count == expected.count);
        for (size_t row = 0; row < found.count; row++)
            if (!is_close(found.values[row] / checks[i].scale, expected.values[row],
                          _i ? 1e-3 : 1e-9))
                ck_abort_msg("%s with %s is %g in row %zu, not %g", checks[i].column,
                             checks[i].where, found.values[row] / checks[i].scale, row,
                             expected.values[row]);
    }
}
END_TEST

START_TEST(systematic_fails_on_periodic_values_and_promises_nothing)
{
    const result *found = run_config(read_file(project_path("configs/studies/periodic.yaml")),
                                     "--quick sweep.rate=0.04");
    const char *const error = "metric=mae,method=raw,shedder=%s";
    double bernoulli = summary_mean(found, error, "bernoulli");
    ck_assert_double_gt(summary_mean(found, error, "systematic"), 3 * bernoulli);
    ck_assert_double_lt(summary_mean(found, error, "blocks"), bernoulli);
    const char *const range = "metric=coverage,bound=range,moments=sample,shedder=%s,guarantee=%s";
    ck_assert_double_lt(summary_mean(found, range, "systematic", "approximate"), 0.95);
    ck_assert_double_ge(summary_mean(found, range, "blocks", "guaranteed"), 0.95);
}
END_TEST

/* The mean pane has 1500 tuples, and those after the warm-up 2000. */
START_TEST(a_fixed_size_goes_by_each_trials_own_stream_and_kept_by_the_windows_that_count)
{
    const result *found = run_config(
        "{kind: shedding, trials: 2, warmup: 5, window: {time: 1s}, query: count, methods: raw,"
        " source: {generate: {duration: 10s, arrivals: {type: fixed, per_second: 1000},"
        " per_trial: true}}, sweep: {drift: {up: [{type: step, target: arrivals, at: 5s, factor: "
        "2}]},"
        " rate: 0.1, shedder: {own: reservoir, given: {type: reservoir, pane_tuples: "
        "400}}}}",
        "");
    assert_near(summary_mean(found, "metric=kept,shedder=own"), 150.0 / 2000, 0.01);
    assert_near(summary_mean(found, "metric=kept,shedder=given"), 40.0 / 2000, 0.01);
    ck_assert_double_lt(summary_mean(found, "metric=mre,shedder=own"), 1e-12);
}
END_TEST

START_TEST(pairings_that_make_no_sense_are_refused_before_any_work)
{
    write_file("s.csv", "a,b\n1,1\n0,2\n3,3\n4,4\n");
    write_file("s.yaml", "{kind: shedding, source: {file: s.csv, value: a}, window: {tuples: 2},"
                         " query: sum, methods: raw, bounds: clt, sweep: {rate: 0.5}}");
    assert_refused("plus_mean: true", "weir plan s.yaml shedder=by_value query=count");
    assert_refused("plus_mean: true", "weir plan s.yaml shedder=varopt query=median");
    shell_ok("weir plan s.yaml shedder='{type: varopt, plus_mean: true}' query=median");
    shell_ok("weir plan s.yaml shedder=varopt query=median source.value=b");
    assert_refused(
        "goes by one value",
        "weir plan s.yaml shedder=by_value source.value=[a,b] query='{type: kmeans, k: 2}'");
    assert_refused("at least one tuple", "weir plan s.yaml shedder=reservoir sweep.rate=0.4");
    assert_refused("blocks", "weir plan s.yaml shedder=block");
    assert_refused("colour", "weir plan s.yaml 'filter=colour = red'");
    assert_refused("no tuple passes", "weir run s.yaml 'filter=b > 4'");
}
END_TEST

/* Ten panes of 100 tuples, and one tuple 5000 panes before them. */
START_TEST(empty_panes_neither_size_a_reservoir_nor_make_up_its_cost)
{
    shell_ok(
        "(echo time,value; echo 0,1; seq 0 999 | awk '{print 5000 + $1 / 100 \",1\"}') >s.csv");
    const char *config =
        "{kind: shedding, trials: 1, source: {file: s.csv}, window: {time: 1s},"
        " query: sum, methods: raw, shedder: reservoir, sweep: {rate: [0.1, 0.9]}}";
    const result *found = run_config(config, "");
    assert_near(summary_mean(found, "metric=kept,rate=0.1"), 92.0 / 1001, 0.02);
    double more_places =
        summary_mean(found, "metric=bytes,rate=0.9") - summary_mean(found, "metric=bytes,rate=0.1");
    ck_assert_double_gt(more_places, 70 * sizeof(double));
}
END_TEST

START_TEST(by_value_cuts_the_error_of_one_ports_bytes_to_a_third)
{
    char *arguments = string_printf("source.file=%s", test_data_path("captures/wan-87s.tcp.gz"));
    const result *found = run_config(
        "{kind: shedding, trials: 200, source: {value: bytes}, filter: src_port = 80, query: sum,"
        " window: {time: 1s}, methods: [raw, {type: adaptive, counted: true}], costs: false,"
        " sweep: {rate: 0.04, shedder: [bernoulli, by_value]}}",
        arguments);
    free(arguments);
    ck_assert_double_le(summary_mean(found, "metric=mae,shedder=by_value,method=adaptive"),
                        0.32 * summary_mean(found, "metric=mae,shedder=bernoulli,method=raw"));
    assert_near(summary_mean(found, "metric=kept,shedder=by_value,method=raw"), 0.04, 0.03);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(empty_panes_neither_size_a_reservoir_nor_make_up_its_cost);
    ADD_LOOP_TEST(the_public_calls_give_what_a_sweep_reports, 4);
    ADD_LOOP_TEST(asking_for_the_samples_changes_no_bit_of_any_answer, 4);
    ADD_LOOP_TEST(raw_is_unbiased_and_its_error_model_holds_under_every_shedder, 2);
    ADD_LOOP_TEST(intervals_do_not_depend_on_shift_or_scale, 2);
    ADD_TESTS(a_filter_gives_the_exact_answers_of_where_and_rate_one_has_no_error,
              systematic_fails_on_periodic_values_and_promises_nothing,
              a_fixed_size_goes_by_each_trials_own_stream_and_kept_by_the_windows_that_count,
              pairings_that_make_no_sense_are_refused_before_any_work);
    ADD_DATA_TESTS(by_value_cuts_the_error_of_one_ports_bytes_to_a_third);
}
