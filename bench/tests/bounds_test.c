/* Bounds as a user meets them: in kinds `formula` and `shedding`, and in `weir advise`. */
#include "tests/program.h"

#include <gsl/gsl_cdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir/bound.h>

static const char *const bound_names[] = {"clt",       "hoeffding",   "chebyshev",
                                          "bernstein", "kearns_saul", "range"};

START_TEST(formula_gives_the_papers_factors_and_the_worked_rates)
{
    const result *made =
        run_config("kind: formula\ntuples: 2000\nmean: 100\nsd: 70.710678\n"
                   "bounds: [clt, hoeffding, chebyshev, {type: bernstein, max: 500}, kearns_saul,\n"
                   "         {type: range, max: 500}]\n"
                   "sweep: {rate: [0.2, 1], epsilon: [0.2, 0.1], delta: [0.01, 0.05]}",
                   "");
    const double rates[] = {0.2237, 0.3719, 0.6000, 0.3807, 0.3675, 0.6763};
    for (size_t i = 0; i < LENGTH(rates); i++)
        ck_assert_double_eq_tol(summary_mean(made,
                                             "metric=rate_needed,epsilon=0.1,delta=0.05,bound=%s",
                                             bound_names[i]),
                                rates[i], 0.00005);
    assert_near(summary_mean(made, "metric=factor,delta=0.05,rate=0.2,bound=clt"), 3.92, 1e-4);
    assert_near(summary_mean(made, "metric=half_width,delta=0.01,rate=0.2,bound=hoeffding"),
                sqrt(log(200) * 0.00075 / 2) / 0.2, 1e-6);
    assert_near(summary_mean(made, "metric=factor,delta=0.05,rate=1,bound=hoeffding"),
                sqrt(log(40) / 2), 1e-12);
    assert_refused("cannot have mean 100", "weir run test.yaml bounds.range.max=120");
}
END_TEST

START_TEST(formula_gives_the_librarys_rate_for_a_bound_that_reads_the_shape)
{
    const result *made =
        run_config("{kind: formula, tuples: 2000, mean: 100, sd: 70, skewness: 1.4,\n"
                   " bounds: {type: gaffke, max: 500}, sweep: {rate: [0.1]}}",
                   "");
    weir_bound_values window = {sizeof window, 2000,           2e5,
                                .max = 500,    .has_shape = 1, .greatest = 500,
                                .sd = 70,      .skewness = 1.4};
    double rate;
    assert_ok(weir_bound_sum_rate(WEIR_BOUND_GAFFKE, &window, 0.1, 0.05, &rate, NULL));
    assert_near(summary_mean(made, "metric=rate_needed"), rate, 1e-9);
    made = run_config(
        "{kind: formula, tuples: 2000, sd: 0, bounds: binomial, sweep: {rate: [0.04]}}", "");
    assert_near(summary_mean(made, "metric=half_width"), (2479 - 1594) / 4000.0, 1e-9);
}
END_TEST

static const char *config_for(const char *query, const char *values, const char *bounds)
{
    static char yaml[1000];
    snprintf(yaml, sizeof yaml,
             "kind: shedding\ntrials: 16\ncosts: false\nmethods: [raw]\nwindow: {time: 1s}\n"
             "source: {generate: {duration: 100s, arrivals: {type: poisson, per_second: 500},\n"
             "                    values: %s}}\n"
             "query: %s\nbounds: %s\nsweep: {rate: [0.02, 0.3, 1]}\n",
             values, query, bounds);
    return yaml;
}

#define ALL_BOUNDS "[clt, hoeffding, chebyshev, bernstein, kearns_saul, range]"
#define GAMMA "{type: gamma, shape: 2, scale: 50}"

static const struct {
    const char *query, *values, *bounds;
    size_t guaranteed_forms;
} uses[] = {
    {"sum", GAMMA, ALL_BOUNDS, 5},
    {"sum", "{type: normal, mean: -1, sd: 2}", ALL_BOUNDS, 5},
    {"count", GAMMA, ALL_BOUNDS, 5},
    {"avg", GAMMA, "[clt, hoeffding]", 2},
    {"median", GAMMA, "[clt, hoeffding]", 2},
    {"{type: quantile, q: 0.2}", "{type: normal, mean: 10, sd: 1}", "[clt, hoeffding]", 2},
};

START_TEST(every_bound_serves_each_query_that_it_applies_to)
{
    const result *made =
        run_config(config_for(uses[_i].query, uses[_i].values, uses[_i].bounds), "");
    number_list guaranteed =
        select_numbers(made, "summary", "mean", "metric=coverage,guarantee=guaranteed");
    ck_assert_uint_eq(guaranteed.count, 3 * uses[_i].guaranteed_forms);
    for (size_t i = 0; i < guaranteed.count; i++)
        ck_assert_double_ge(guaranteed.values[i], 0.95);

    /* 1600 intervals have a standard error of 0.005; a quantile's density adds a little bias. */
    ck_assert_double_eq_tol(summary_mean(made, "metric=coverage,bound=clt,moments=exact,rate=0.3"),
                            0.95, 0.025);
    double narrowest = summary_mean(made, "metric=half_width,bound=clt,moments=sample,rate=0.3");
    number_list widths =
        select_numbers(made, "summary", "mean", "metric=half_width,moments=sample,rate=0.3");
    for (size_t i = 0; i < widths.count; i++)
        ck_assert(widths.values[i] >= narrowest && isfinite(widths.values[i]));
    number_list unshed = select_numbers(made, "summary", "mean", "metric=coverage,rate=1");
    ck_assert_double_eq(unshed.sum, (double)unshed.count);
    ck_assert_double_eq(select_numbers(made, "summary", "mean", "metric=half_width,rate=1").sum, 0);
}
END_TEST

/* At the rate that a bound demands, its half-width is epsilon: to first order, as windows differ.
 */
START_TEST(the_rate_needed_gives_the_tolerated_width)
{
    const result *made = run_config(config_for(uses[_i].query, uses[_i].values, "hoeffding"),
                                    "rate=0.5 epsilon=0.3 window.time=10s");
    double rate = summary_mean(made, "metric=rate_needed,moments=exact");
    char arguments[100];
    snprintf(arguments, sizeof arguments, "rate=%.6f epsilon=0.3 window.time=10s", rate);
    made = run_config(config_for(uses[_i].query, uses[_i].values, "hoeffding"), arguments);
    assert_near(summary_mean(made, "metric=half_width,moments=exact"), 0.3, 0.1);
}
END_TEST

START_TEST(a_bound_that_does_not_apply_is_refused)
{
    for (size_t i = 2; i < LENGTH(bound_names); i++) {
        write_file("avg.yaml", config_for(i % 2 ? "avg" : "median", GAMMA, bound_names[i]));
        assert_refused(bound_names[i], "weir plan avg.yaml");
        assert_refused("avg.yaml:9:", "weir plan avg.yaml");
    }
    write_file("centres.yaml", config_for("{type: kmeans, k: 2}", GAMMA, "hoeffding"));
    assert_refused("hoeffding", "weir plan centres.yaml");
    write_file("range.yaml", config_for("sum", GAMMA, "{type: range, min: 5, max: 1}"));
    assert_refused("range.yaml:9:", "weir plan range.yaml");
}
END_TEST

START_TEST(a_value_outside_the_declared_range_is_named_by_its_row)
{
    write_file("sizes.csv", "size\n40\n1500\n1501\n-1\n");
    write_file("file.yaml", "{kind: shedding, source: {file: sizes.csv, value: size}, query: sum,\n"
                            " window: {tuples: 2}, bounds: [{type: range, max: 1500}]}");
    assert_refused("sizes.csv:4:", "weir run file.yaml --no-plots");
    assert_refused("sizes.csv:5:", "weir run file.yaml 'bounds={type: bernstein, min: 0}'");
    write_file("made.yaml", config_for("sum", GAMMA, "{type: range, max: 200}"));
    assert_refused("of the stream: value is", "weir run made.yaml --no-plots");
}
END_TEST

START_TEST(only_a_bound_that_under_covers_is_warned_of)
{
    write_file("heavy.yaml",
               config_for("sum", "{type: pareto, shape: 1.2, min: 1}", "[clt, range]"));
    shell_result run = shell("weir run heavy.yaml --no-plots");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "warning: clt");
    ck_assert_ptr_null(strstr(run.err, "warning: range"));
    const char *shown[] = {"approximate", "guaranteed", "coverage",
                           "miss_low",    "miss_high",  "half_width"};
    for (size_t i = 0; i < LENGTH(shown); i++)
        assert_contains(run.out, shown[i]);
}
END_TEST

static double advised(const char *output, const char *name)
{
    const char *line = strstr(output, name);
    ck_assert_msg(line, "no %s in: %s", name, output);
    return strtod(line + strlen(name), NULL);
}

#define COUNTS                                                                                     \
    "{kind: shedding, source: {generate: {tuples: 1e5}}, window: {tuples: 1000}, query: count,\n"  \
    " methods: [raw, running_mean], costs: false}"

static double count_misses(double rate, double epsilon)
{
    double expected = 1000 * rate;
    return gsl_cdf_binomial_Q((unsigned)floor(expected * (1 + epsilon)), rate, 1000) +
           gsl_cdf_binomial_P((unsigned)ceil(expected * (1 - epsilon)) - 1, rate, 1000);
}

START_TEST(advice_for_a_count_agrees_with_the_binomial)
{
    write_file("counts.yaml", COUNTS);
    shell_result run = shell("weir advise counts.yaml --epsilon 0.1 --delta 0.05");
    ck_assert_int_eq(run.status, 0);
    ck_assert_double_eq(advised(run.out, "clt"), 0.278);
    ck_assert_double_eq(advised(run.out, "hoeffding"), 0.43);
    /* 4000 fresh answers place a share of 0.05 within 0.01. */
    double rate = advised(run.out, "raw");
    ck_assert_double_lt(count_misses(rate, 0.1), 0.055);
    ck_assert_double_gt(count_misses(0.8 * rate, 0.1), 0.055);
    ck_assert_double_lt(advised(run.out, "running_mean"), rate / 4);
    assert_contains(run.err, "(guaranteed) coverage");
    assert_contains(run.err, "fresh trials");

    /* Of several cells, the hardest counts. */
    const char *both = shell_ok("weir advise counts.yaml 'sweep={window.tuples: [4000, 1000]}'");
    ck_assert_double_eq(advised(both, "clt"), 0.278);
    assert_near(advised(both, "raw"), rate, 0.1);
}
END_TEST

START_TEST(advice_on_the_reference_stream)
{
    const char *output =
        shell_ok("weir advise examples/reference trials=8 methods=raw --epsilon 0.2 --delta 0.05");
    ck_assert_double_eq_tol(advised(output, "clt"), 0.21, 0.01);
    ck_assert_double_eq_tol(advised(output, "hoeffding"), 0.35, 0.01);
}
END_TEST

START_TEST(advice_may_be_no)
{
    write_file("counts.yaml", COUNTS);
    shell_result run = shell("weir advise counts.yaml methods=raw --epsilon 0.001");
    ck_assert_int_eq(run.status, 1);
    ck_assert_double_eq(advised(run.out, "raw"), 1);
    assert_contains(run.err, "only rate 1 will do");
    assert_refused("epsilon", "weir advise counts.yaml --epsilon 0");
    assert_refused("can confirm no less than", "weir advise counts.yaml --delta 1e-9");
    assert_refused("save it to a file", "weir advise counts.yaml source.file=-");
    assert_refused("kind shedding", "weir advise law-zaniolo/figure-2");
    assert_refused("relative error", "weir advise counts.yaml query=sum "
                                     "'source.generate.values={type: constant, value: 0}'");
}
END_TEST

START_TEST(the_observed_rate_is_where_the_misses_fall_to_delta)
{
    run_config(COUNTS, "trials=200 'rate={from: 0.05, to: 1, steps: 20}'");
    const char *row = shell_ok("weir table results/test.h5 --format csv --where metric=rate_needed "
                               "--where bound=observed --where method=raw --rows bound");
    assert_near(advised(row, "observed,"), 0.278, 0.05);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(formula_gives_the_papers_factors_and_the_worked_rates,
              formula_gives_the_librarys_rate_for_a_bound_that_reads_the_shape,
              a_bound_that_does_not_apply_is_refused,
              a_value_outside_the_declared_range_is_named_by_its_row,
              only_a_bound_that_under_covers_is_warned_of,
              advice_for_a_count_agrees_with_the_binomial, advice_on_the_reference_stream,
              advice_may_be_no, the_observed_rate_is_where_the_misses_fall_to_delta);
    ADD_LOOP_TEST(every_bound_serves_each_query_that_it_applies_to, LENGTH(uses));
    ADD_LOOP_TEST(the_rate_needed_gives_the_tolerated_width, LENGTH(uses) - 1);
}
