/* Bounds in sweeps: those that read the sample, under each shedder, and the metrics that guard
 * them. */
#include "tests/program.h"
#include "tests/sampled_bounds.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir/shedder.h>

#define GAMMA "{type: gamma, shape: 2, scale: 50}"

static const char *config_for(const char *query, const char *values, const char *bounds)
{
    static char yaml[1000];
    snprintf(yaml, sizeof yaml,
             "kind: shedding\ntrials: 8\ncosts: false\nmethods: [raw]\nwindow: {time: 1s}\n"
             "source: {generate: {duration: 50s, arrivals: {type: poisson, per_second: 400},\n"
             "                    values: %s}}\n"
             "query: %s\nbounds: %s\nsweep: {rate: [0.1]}\n",
             values, query, bounds);
    return yaml;
}

static size_t rows_of(const result *made, const char *where)
{
    return select_numbers(made, "bounds", "coverage", where).count;
}

static double from_sample(const result *made, const char *metric, const char *bound)
{
    return summary_mean(made, "metric=%s,moments=sample,rate=0.1,bound=%s", metric, bound);
}

START_TEST(a_sweep_gives_the_librarys_intervals)
{
    double values[300], kept[LENGTH(values)], exact = 0;
    text csv = {0};
    text_printf(&csv, "size\n");
    for (size_t i = 0; i < LENGTH(values); i++) {
        exact += values[i] = (double)(i * i % 97);
        text_printf(&csv, "%g\n", values[i]);
    }
    write_file("sizes.csv", text_string(&csv));
    free(csv.bytes);
    const result *made =
        run_config("{kind: shedding, trials: 3, source: {file: sizes.csv, value: size}, window: "
                   "{tuples: 300},\n"
                   " query: sum, methods: [raw], costs: false, sweep: {rate: [0.2]},\n"
                   " bounds: [{type: gaffke, max: 120}, {type: gaffke, max: 120, counted: true, "
                   "label: counted}, skew]}",
                   _i ? "query=avg" : "");
    weir_shedder_options options = WEIR_SHEDDER_OPTIONS_INIT;
    options.trial = 2;
    weir_shedder *shedder;
    size_t count;
    assert_ok(weir_shedder_create(&options, &shedder, NULL));
    assert_ok(weir_shedder_filter(shedder, 0.2, values, LENGTH(values), kept, &count, NULL));
    weir_shedder_destroy(shedder);
    const char *wheres[] = {"trial=2,bound=gaffke", "trial=2,bound=counted", "trial=2,bound=skew"};
    for (size_t i = 0; i < LENGTH(wheres); i++) {
        weir_bound_values sample = sample_of(kept, count, 0, 120);
        sample.arrived = i == 1 ? 300 : 0;
        weir_bound_interval found =
            bound_of(i == 2 ? WEIR_BOUND_SKEW : WEIR_BOUND_GAFFKE, _i, &sample, 0.2, 0.05);
        assert_near(select_numbers(made, "bounds", "half_width", wheres[i]).sum,
                    (found.high - found.low) / 2 / (_i ? exact / 300 : exact), 1e-12);
    }
    assert_near(select_numbers(made, "errors", "kept", "trial=2").sum, (double)count / 300, 1e-12);
}
END_TEST

static const struct {
    const char *shedder, *query, *arguments, *bounds;
    const char *guaranteed; /* the others are not */
} promises[] = {
    {"skips", "sum", "", "[clt, hoeffding, range, gaffke, skew, bootstrap]",
     "hoeffding range gaffke"},
    {"systematic", "sum", "", "[hoeffding, bernstein, range, gaffke]", ""},
    {"systematic", "median", "", "[hoeffding, binomial]", ""},
    {"blocks", "sum", "", "[hoeffding, chebyshev, range, gaffke]", "hoeffding chebyshev range"},
    {"blocks", "sum", "'source.generate.values={type: normal, mean: 1, sd: 1}'",
     "[hoeffding, range]", "range"},
    {"blocks", "avg", "", "[hoeffding, gaffke]", ""},
    {"blocks", "count", "", "[binomial, range]", "range"},
    {"reservoir", "avg", "", "[hoeffding, gaffke]", "hoeffding"},
    {"reservoir", "median", "", "[hoeffding, binomial]", "hoeffding binomial"},
    {"reservoir", "median", "'window={time: 2s, slide: 1s}'", "[binomial]", ""},
    {"by_value", "sum", "", "[clt, hoeffding, range, skew]", "range"},
    {"varopt", "sum", "'source.generate.values={type: normal, mean: 1, sd: 1}'", "[range]",
     "range"},
    {"bernoulli", "count", "", "[binomial, gaffke, skew, bootstrap]", "binomial gaffke"},
    {"bernoulli", "avg",
     "'window={time: 2s, slide: 1s}' 'sweep.drift={on: [{type: season, target: rate, period: 5s, "
     "amplitude: 0.5}]}'",
     "[hoeffding, gaffke, skew, bootstrap]", "gaffke"},
};

START_TEST(a_guarantee_is_claimed_only_where_its_proof_holds)
{
    char arguments[300], where[100];
    snprintf(arguments, sizeof arguments, "shedder=%s 'rate=[0.1, 1]' %s", promises[_i].shedder,
             promises[_i].arguments);
    const result *made =
        run_config(config_for(promises[_i].query, GAMMA, promises[_i].bounds), arguments);
    const char *names[] = {"clt",    "hoeffding", "chebyshev", "bernstein", "range",
                           "gaffke", "binomial",  "skew",      "bootstrap"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (!strstr(promises[_i].bounds, names[i]))
            continue;
        snprintf(where, sizeof where, "bound=%s,guarantee=guaranteed", names[i]);
        bool guaranteed = strstr(promises[_i].guaranteed, names[i]);
        ck_assert_msg((rows_of(made, where) > 0) == guaranteed, "%s", names[i]);
        /* 400 intervals have a standard error of 0.015, and 40 kept tuples cost the CLT 0.02. */
        double coverage = from_sample(made, "coverage", names[i]);
        ck_assert_msg(coverage >= (guaranteed ? 0.92 : 0.87), "%s covers %g", names[i], coverage);
        ck_assert_double_lt(from_sample(made, "half_width", names[i]), 5);
    }
    number_list unshed = select_numbers(made, "bounds", "coverage", "rate=1,guarantee=guaranteed");
    ck_assert_double_ge(unshed.sum, 0.99 * (double)unshed.count);
}
END_TEST

START_TEST(a_threshold_needs_no_largest_value)
{
    const char *config = config_for("sum", "{type: pareto, shape: 1.2, min: 1}", "range");
    const result *made = run_config(config, "'sweep.shedder=[bernoulli, by_value]'");
    ck_assert_double_ge(summary_mean(made, "metric=coverage,shedder=by_value"), 0.95);
    ck_assert_double_lt(summary_mean(made, "metric=half_width,shedder=by_value"),
                        summary_mean(made, "metric=half_width,shedder=bernoulli") / 5);
}
END_TEST

START_TEST(pairings_that_make_no_sense_are_refused)
{
    write_file("sum.yaml", config_for("sum", GAMMA, "gaffke"));
    assert_refused("gives each its own", "weir plan sum.yaml shedder=by_value");
    assert_refused("cannot be counted",
                   "weir plan sum.yaml bounds.counted=true 'filter=value > 9'");
    assert_refused("does not apply", "weir plan sum.yaml bounds=binomial");
    assert_refused("does not apply", "weir plan sum.yaml query=median");
    assert_refused("at least 0.002", "weir plan sum.yaml bounds=bootstrap sweep.delta=0.001");
    assert_refused("at least 0.002",
                   "weir plan sum.yaml 'bounds={type: bootstrap, all_windows: true}' "
                   "sweep.delta=0.005");
    shell_ok("weir plan sum.yaml bounds=bootstrap sweep.delta=0.002");
    assert_refused("has no formula",
                   "echo '{kind: formula, bounds: bootstrap}' >f.yaml; weir plan f.yaml");
    shell_ok(
        "weir plan sum.yaml query=median 'shedder={type: varopt, plus_mean: true}' bounds=null");
}
END_TEST

/* The number that pass is the exact answer of a count. */
START_TEST(a_bound_is_not_told_how_many_tuples_pass_a_filter)
{
    write_file("told.py", "import numpy as np, weir\n"
                          "class Told(weir.Bound):\n"
                          "    name = 'told'\n"
                          "    def interval(self, window):\n"
                          "        return [np.nan_to_num(window.arrived, nan=-1)] * 2\n");
    const char *config = config_for("count", GAMMA, "told");
    ck_assert_double_eq(from_sample(run_config(config, "plugins=told.py"), "coverage", "told"), 1);
    const result *filtered = run_config(config, "plugins=told.py 'filter=value > 50'");
    ck_assert_double_eq(from_sample(filtered, "coverage", "told"), 0);
}
END_TEST

START_TEST(a_bound_can_hold_in_all_windows_at_once)
{
    const result *made = run_config(
        config_for("count", GAMMA, "[binomial, {type: binomial, label: all, all_windows: true}]"),
        "trials=200 warmup=10 'delta=[0.2, 0.005]'");
    ck_assert_double_lt(summary_mean(made, "metric=coverage_all_windows,bound=binomial,delta=0.2"),
                        0.02);
    /* 1 - 0.995^40 is 0.18, and 200 trials have a standard error of 0.03. */
    ck_assert_double_eq_tol(summary_mean(made, "metric=coverage_all_windows,bound=all,delta=0.2"),
                            0.82, 0.09);
    assert_near(summary_mean(made, "metric=half_width,bound=all,delta=0.2"),
                summary_mean(made, "metric=half_width,bound=binomial,delta=0.005"), 1e-9);
}
END_TEST

START_TEST(empty_windows_do_not_lift_the_strict_coverage)
{
    shell_ok("awk 'BEGIN { print \"time,size\"; print \"0,40\"; for (i = 0; i < 2000; i++) "
             "print 900 + i / 20 \",\" (i %% 10 ? 40 : 1500) }' >stray.csv");
    const result *made = run_config(
        "{kind: shedding, trials: 8, source: {file: stray.csv, value: size}, query: sum,\n"
        " window: {time: 1s}, methods: [raw], bounds: [clt], costs: false, sweep: {rate: [0.2]}}",
        "");
    double all = summary_mean(made, "metric=coverage,moments=sample");
    double strict = summary_mean(made, "metric=coverage_nonempty,moments=sample");
    ck_assert_double_lt(strict, 0.5);
    assert_near(1000 * (1 - all), 101 * (1 - strict), 1e-9);
    const char *warnings = shell("weir run test.yaml --no-plots --force delta=0.1").err;
    ck_assert_double_gt(all, 0.9);
    assert_contains(warnings, "covers less than 1 - delta");
    assert_contains(warnings, "do not trust");
}
END_TEST

START_TEST(widths_and_coverage_survive_a_shift_and_a_scale)
{
    const char *bounds = "[clt, hoeffding, gaffke, skew]",
               *names[] = {"clt", "hoeffding", "gaffke", "skew"};
    const result *plain =
        run_config(config_for("avg", "{type: normal, mean: 10, sd: 1}", bounds), "");
    const result *moved = run_config(config_for("avg",
                                                _i ? "{type: normal, mean: 1e9, sd: 1}"
                                                   : "{type: normal, mean: 1e-169, sd: 1e-170}",
                                                bounds),
                                     "");
    for (size_t i = 0; i < LENGTH(names); i++) {
        assert_near(from_sample(moved, "half_width", names[i]) * (_i ? 1e8 : 1),
                    from_sample(plain, "half_width", names[i]), 1e-3);
        ck_assert_double_eq_tol(from_sample(moved, "coverage", names[i]),
                                from_sample(plain, "coverage", names[i]), 0.01);
    }
    assert_near(summary_mean(moved, "metric=half_width,bound=clt,moments=exact") * (_i ? 1e8 : 1),
                summary_mean(plain, "metric=half_width,bound=clt,moments=exact"), 1e-3);
    assert_near(summary_mean(moved, "metric=mae"),
                summary_mean(plain, "metric=mae") * (_i ? 1 : 1e-170), 1e-4);
}
END_TEST

/* Gamma(2) values are as skewed as 3/8 as many equal ones: 6^3 / 24^2. */
START_TEST(the_clt_is_distrusted_below_twenty_equal_values)
{
    const result *made =
        run_config(config_for("sum", GAMMA, "[clt, range]"), "'rate=[0.08, 0.25, 1]'");
    ck_assert_double_eq(summary_mean(made, "metric=distrusted,moments=sample,bound=clt,rate=0.08"),
                        1);
    ck_assert_double_eq(summary_mean(made, "metric=distrusted,moments=sample,bound=clt,rate=0.25"),
                        0);
    ck_assert_double_eq(summary_mean(made, "metric=distrusted,moments=sample,bound=clt,rate=1"), 0);
}
END_TEST

START_TEST(an_inverse_gives_the_tolerated_width)
{
    const char *uses[][2] = {{"sum", "gaffke"},
                             {"avg", "gaffke"},
                             {"sum", "skew"},
                             {"count", "binomial"},
                             {"median", "binomial"}};
    const char *config = config_for(uses[_i][0], "{type: uniform, min: 0, max: 1}", uses[_i][1]);
    char arguments[100];
    snprintf(arguments, sizeof arguments, "window.time=10s rate=%.6f",
             summary_mean(run_config(config, "window.time=10s"), "metric=rate_needed"));
    /* The farther end is at epsilon, and the other a little nearer. */
    ck_assert_double_eq_tol(summary_mean(run_config(config, arguments), "metric=half_width"), 0.097,
                            0.008);
}
END_TEST

START_TEST(each_quantile_has_its_own_ranks)
{
    const char *bounds = "[binomial, clt, hoeffding]",
               *arguments = "'delta=[0.05, 0.3]' 'rate=[0.1, 0.5]'";
    const result *alone =
        run_config(config_for("{type: quantile, q: 0.8}", GAMMA, bounds), arguments);
    const result *both =
        run_config(config_for("{type: quantile, q: [0.3, 0.8]}", GAMMA, bounds), arguments);
    number_list expected = select_numbers(alone, "bounds", "half_width", "output=q0.8");
    ck_assert_uint_eq(expected.count, 5 * 2 * 2 * 8);
    assert_near(select_numbers(both, "bounds", "half_width", "output=q0.8").sum, expected.sum,
                1e-12);
}
END_TEST

START_TEST(times_are_repeated)
{
    const result *made =
        run_config(config_for("sum", GAMMA, "[]"),
                   "costs=true 'methods=[raw, adaptive]' 'sweep.shedder=[bernoulli, reservoir]'");
    const char *names[] = {"ns_per_tuple_low",  "ns_per_tuple", "ns_per_tuple_high",
                           "tuples_per_second", "n_repeats",    "latency_median_ns",
                           "latency_p99_ns"};
    const double *columns[LENGTH(names)];
    for (size_t i = 0; i < LENGTH(names); i++)
        columns[i] = select_numbers(made, "costs", names[i], "rate=0.1").values;
    for (size_t row = 0; row < 4; row++) {
        ck_assert(0 < columns[0][row] && columns[0][row] <= columns[1][row] &&
                  columns[1][row] <= columns[2][row]);
        assert_near(columns[1][row] * columns[3][row], 1e9, 1e-12);
        ck_assert(columns[4][row] >= 3 && 0 <= columns[5][row] &&
                  columns[5][row] <= columns[6][row]);
    }
}
END_TEST

START_TEST(a_large_grid_is_timed_once)
{
    const result *made = run_config(
        "{kind: shedding, trials: 1, source: {generate: {tuples: 20, values: uniform}}, bounds: [],"
        " window: {tuples: 10}, query: sum, methods: [raw], answers: none,"
        " sweep: {rate: {from: 0.1, to: 1, steps: 2001}}}",
        "");
    ck_assert(select_numbers(made, "costs", "n_repeats", "").sum == 2001);
    ck_assert(select_numbers(made, "costs", "ns_per_tuple", "").sum > 0);
}
END_TEST

START_TEST(advice_ends_with_a_verdict)
{
    write_file("counts.yaml",
               "{kind: shedding, source: {generate: {tuples: 2e4, values: " GAMMA "}},\n"
               " window: {tuples: 200}, query: sum, methods: [raw], bounds: [clt],\n"
               " sweep: {shedder: [bernoulli, blocks]}}");
    shell_result run = shell("weir advise counts.yaml --epsilon 0.3 --delta 0.2");
    ck_assert_int_eq(run.status, 0);
    double by_clt, by_raw, recommended;
    ck_assert_int_eq(sscanf(run.out, "clt %lf raw %lf", &by_clt, &by_raw), 2);
    assert_near(by_raw, by_clt, 0.15);
    assert_contains(run.err, "% of the raw answers miss at its rate");
    assert_contains(run.err, "recommended: shedder blocks, method raw, bound ");
    recommended = strtod(strstr(strstr(run.err, "recommended"), "rate ") + 5, NULL);
    /* Without the count's variance, a third is left. */
    assert_near(recommended, by_raw / 2.7, 0.2);
    run = shell(
        "weir advise counts.yaml methods=running_mean shedder=bernoulli --epsilon 0.3 --delta 0.2");
    ck_assert_ptr_null(strstr(run.err, "nan"));
    ck_assert_ptr_null(strstr(run.out, "raw"));
}
END_TEST

/* The running mean is within 30% from four tuples a window. An interval round the raw answer is
 * then wide, and its own misses the step. */
START_TEST(advice_passes_over_a_rate_that_has_no_useful_interval)
{
    write_file("steps.yaml",
               "{kind: shedding, source: {generate: {tuples: 2e4, values: " GAMMA ",\n"
               " arrivals: {type: fixed, per_second: 200}}},\n"
               " window: {tuples: 200}, query: sum, methods: [running_mean, raw], bounds: [clt],\n"
               " sweep: {drift: {up: [{type: step, at: 50s, factor: 1.2}]}}}");
    shell_result run = shell("weir advise steps.yaml --epsilon 0.3 --delta 0.1");
    double by_clt, by_mean, by_raw;
    ck_assert_int_eq(
        sscanf(run.out, "clt %lf running_mean %lf raw %lf", &by_clt, &by_mean, &by_raw), 3);
    ck_assert_double_lt(by_mean, by_raw / 3);
    assert_contains(run.err, "recommended: shedder bernoulli, method raw");
    assert_contains(run.err, "Lower rates have no interval");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(advice_passes_over_a_rate_that_has_no_useful_interval);
    ADD_TESTS(a_bound_is_not_told_how_many_tuples_pass_a_filter);
    ADD_TESTS(a_threshold_needs_no_largest_value, pairings_that_make_no_sense_are_refused,
              a_bound_can_hold_in_all_windows_at_once,
              empty_windows_do_not_lift_the_strict_coverage,
              the_clt_is_distrusted_below_twenty_equal_values, each_quantile_has_its_own_ranks,
              a_large_grid_is_timed_once, times_are_repeated, advice_ends_with_a_verdict);
    ADD_LOOP_TEST(a_sweep_gives_the_librarys_intervals, 2);
    ADD_LOOP_TEST(a_guarantee_is_claimed_only_where_its_proof_holds, LENGTH(promises));
    ADD_LOOP_TEST(widths_and_coverage_survive_a_shift_and_a_scale, 2);
    ADD_LOOP_TEST(an_inverse_gives_the_tolerated_width, 5);
}
