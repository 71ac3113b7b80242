/* Statistical checks allow five standard errors. */
#include "tests/sources.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

/* Value i is the factor at i seconds. */
#define FACTORS                                                                                    \
    "generate: {tuples: 20000, values: constant, arrivals: {type: fixed, per_second: 1}}"

enum {
    TICKS = 20000
};

static double *factors_of(const char *drift)
{
    source *stream = open_source(FACTORS, drift, any_columns);
    double *factors = read_tuples(stream, 0).value;
    ck_assert(gsl_stats_min(factors, 1, TICKS) >= source_describe(stream)->min);
    ck_assert(gsl_stats_max(factors, 1, TICKS) <= source_describe(stream)->max);
    return factors;
}

static double *logarithms(double *factors)
{
    for (size_t i = 0; i < TICKS; i++)
        factors[i] = log(factors[i]);
    return factors;
}

static double mean_between(tuple_list all, double from, double to)
{
    tuple_list part = tuples_between(all, from, to);
    return gsl_stats_mean(part.value, 1, part.count);
}

START_TEST(steps_ramps_and_seasons_multiply)
{
    const double *factors = factors_of("[{type: step, at: 50s, factor: 3},"
                                       " {type: step, at: 120s, duration: 10s, factor: 0.5},"
                                       " {type: ramp, at: 100s, duration: 100s, factor: 2},"
                                       " {type: season, at: 10s, period: 50s}]");
    double worst = 0;
    for (int time = 0; time < TICKS; time++) {
        double expected = (time >= 50 ? 3 : 1) * (time >= 120 && time < 130 ? 0.5 : 1) *
                          (1 + fmin(fmax(time - 100, 0) / 100, 1)) *
                          (1 + 0.5 * sin(2 * M_PI * fmax(time - 10, 0) / 50));
        worst = fmax(worst, fabs(factors[time] - expected));
    }
    ck_assert_double_lt(worst, 1e-9);
}
END_TEST

START_TEST(ar1_has_its_coefficient_and_variance)
{
    const double *logs = logarithms(factors_of("{type: ar1, coefficient: 0.8, sigma: 0.3}"));
    ck_assert_double_eq_tol(gsl_stats_lag1_autocorrelation(logs, 1, TICKS), 0.8,
                            5 * 0.6 / sqrt(TICKS));
    assert_near(gsl_stats_variance(logs, 1, TICKS), 0.25, 5 * sqrt(2 * 1.64 / 0.36 / TICKS));

    source *starts = open_source("generate: {tuples: 1, values: constant, per_trial: true}",
                                 "{type: ar1, coefficient: 0.8, sigma: 0.3}", any_columns);
    double squares = 0;
    for (int trial = 0; trial < 400; trial++)
        squares += pow(log(read_tuples(starts, trial).value[0]), 2);
    assert_near(squares / 400, 0.25, 5 * sqrt(2.0 / 400));
}
END_TEST

START_TEST(jumps_have_their_rate_and_are_the_change_points)
{
    const char *drift = "{type: jumps, probability: 0.2, sigma: 0.5}";
    const double *logs = logarithms(factors_of(drift));
    stream_change *changes;
    size_t count = source_changes(open_source(FACTORS, drift, any_columns), 0, &changes);
    size_t seen = 0, wrong = 0;
    for (int64_t time = 1; time < TICKS; time++)
        if (logs[time] != logs[time - 1])
            wrong += seen == count || changes[seen++].time != time * SECOND;
    free(changes);
    ck_assert(wrong == 0 && seen == count);
    ck_assert_double_eq_tol(count, 0.2 * TICKS, 5 * sqrt(0.16 * TICKS));
    assert_near(gsl_stats_variance(logs, 1, TICKS), 0.25, 5 * sqrt(2 * 9.0 / TICKS));

    logs = logarithms(factors_of("{type: jumps, probability: 1, spread: 4}"));
    assert_near(gsl_stats_variance(logs, 1, TICKS), log(4) * log(4) / 3, 5 * sqrt(0.8 / TICKS));
}
END_TEST

START_TEST(bursts_are_a_markov_chain)
{
    const double *factors = factors_of("{type: bursts, factor: 5, up: 0.03, down: 0.3}");
    double moves[2][2] = {0};
    for (size_t i = 1; i < TICKS; i++)
        moves[factors[i - 1] == 5][factors[i] == 5]++;
    double calm = moves[0][0] + moves[0][1], burst = moves[1][0] + moves[1][1];
    ck_assert(factors[0] == 1);
    ck_assert_double_eq_tol(moves[0][1] / calm, 0.03, 5 * sqrt(0.03 * 0.97 / calm));
    ck_assert_double_eq_tol(moves[1][0] / burst, 0.3, 5 * sqrt(0.21 / burst));
}
END_TEST

START_TEST(a_random_change_does_not_depend_on_the_others)
{
    const double *alone = factors_of("{type: ar1, sigma: 0.1}");
    const double *beside =
        factors_of("[{type: ar1, sigma: 0.1, target: rate}, {type: ar1, sigma: 0.1}]");
    const double *twice = factors_of("[{type: ar1, sigma: 0.1}, {type: ar1, sigma: 0.1}]");
    ck_assert_mem_eq(alone, beside, TICKS * sizeof *alone);
    ck_assert(twice[9] != alone[9] * alone[9]);
}
END_TEST

START_TEST(switches_take_turns_and_factors_follow)
{
    tuple_list all =
        generate_tuples("[{type: step, at: 40s, factor: 2},"
                        " {type: switch, at: 20s, duration: 20s, to: {type: constant, value: 3}},"
                        " {type: switch, at: 10s, to: {type: constant, value: 2}}]",
                        "duration: 50s, values: constant");
    assert_near(mean_between(all, 0, 10), 1, 1e-12);
    assert_near(mean_between(all, 10, 20), 2, 1e-12);
    ck_assert_double_eq_tol(mean_between(all, 20, 30), 2.25, 5 * 0.5 / 100);
    ck_assert_double_eq_tol(mean_between(all, 30, 40), 2.75, 5 * 0.5 / 100);
    assert_near(mean_between(all, 40, 50), 6, 1e-12);
}
END_TEST

START_TEST(a_change_may_name_one_column)
{
    tuple_list all =
        generate_tuples("[{type: step, factor: 2}, {type: step, factor: 3, column: value2}]",
                        "tuples: 1, values: [constant, constant]");
    ck_assert(all.value[0] == 2 && all.second_value[0] == 6);
}
END_TEST

START_TEST(arrivals_follow_the_integral_of_the_rate)
{
    const char *drift = "[{type: step, target: arrivals, at: 2s, duration: 1s, factor: 0},"
                        " {type: ramp, target: arrivals, at: 4s, duration: 4s, factor: 3},"
                        " {type: season, target: arrivals, at: 8s, period: 2s}]";
    const double expected[] = {1, 1, 0, 1, 1.25, 1.75, 2.25, 2.75, 3 + 3 / M_PI, 3 - 3 / M_PI};
    tuple_list even = generate_tuples(drift, "duration: 10s");
    tuple_list random = generate_tuples(drift, "duration: 10s, arrivals: poisson");
    for (int second = 0; second < 10; second++) {
        double count = 1000 * expected[second];
        ck_assert_double_eq_tol(tuples_between(even, second, second + 1).count, count, 1.001);
        ck_assert(fabs(tuples_between(random, second, second + 1).count - count) <=
                  5 * sqrt(count));
    }
}
END_TEST

static void assert_keys_fill(tuple_list part, uint64_t first, uint64_t end)
{
    size_t counts[64] = {0};
    for (size_t i = 0; i < part.count; i++)
        counts[part.key[i] % 64]++;
    double each = (double)part.count / (double)(end - first);
    for (uint64_t key = 0; key < 64; key++)
        ck_assert(key < first || key >= end ? !counts[key]
                                            : fabs(counts[key] - each) < 5 * sqrt(each));
}

START_TEST(keys_stretch_and_switch)
{
    tuple_list all = generate_tuples(
        "[{type: step, target: keys, at: 10s, duration: 10s, factor: 2.5},"
        " {type: switch, target: keys, at: 20s, to: {type: zipf, n: 5, exponent: 0}}]",
        "duration: 30s, keys: {type: uniform, n: 10}");
    assert_keys_fill(tuples_between(all, 0, 10), 0, 10);
    assert_keys_fill(tuples_between(all, 10, 20), 0, 25);
    assert_keys_fill(tuples_between(all, 20, 30), 1, 6);
}
END_TEST

/* 20000 rows, newest first, from 1000 s to 1200 s. */
static void write_trace(void)
{
    shell_ok("awk 'BEGIN { print \"time,value\"; for (i = 19999; i >= 0; i--) "
             "printf \"%%.2f,%%d\\n\", 1000 + i / 100, 7 }' > trace.csv");
}

START_TEST(a_file_drifts_from_its_earliest_tuple)
{
    write_trace();
    source *stream = open_source("{file: trace.csv, value: value}",
                                 "[{type: step, at: 50s, factor: 3},"
                                 " {type: step, target: arrivals, at: 100s, factor: 2.5},"
                                 " {type: step, target: arrivals, at: 150s, factor: 0.1},"
                                 " {type: ramp, target: rate, at: 20s, duration: 10s, factor: 3},"
                                 " {type: step, at: 300s, factor: 2}]",
                                 any_columns);
    tuple_list all = read_tuples(stream, 0);
    assert_near(mean_between(all, 1000, 1050), 7, 1e-12);
    assert_near(mean_between(all, 1050, 1200), 21, 1e-12);
    ck_assert_uint_eq(tuples_between(all, 1000, 1100).count, 10000);
    ck_assert_double_eq_tol(tuples_between(all, 1100, 1150).count, 12500, 5 * sqrt(1250));
    ck_assert_double_eq_tol(tuples_between(all, 1150, 1200).count, 1250, 5 * sqrt(1250));

    failure why;
    source_reader *reader = source_read(stream, 0, &why);
    ck_assert(source_rate_factor(reader, 999 * SECOND) == 1);
    ck_assert(source_rate_factor(reader, 1025 * SECOND) == 2);
    source_close(reader);

    stream_change *changes;
    ck_assert_uint_eq(source_changes(stream, 0, &changes), 4);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(changes[i].time, ((int[]){1020, 1050, 1100, 1150})[i] * SECOND);
    ck_assert(string_equal(changes[0].type, "ramp") && string_equal(changes[0].target, "rate"));
    free(changes);
}
END_TEST

START_TEST(generated_values_keep_a_files_arrivals)
{
    write_trace();
    source *stream = open_source("{file: trace.csv, where: time >= 1010, generate: {duration: 90s, "
                                 "values: uniform, per_trial: true}}",
                                 NULL, any_columns);
    tuple_list first = read_tuples(stream, 0), second = read_tuples(stream, 1);
    ck_assert(first.count == 9000 && first.time[0] == 1010 * SECOND);
    ck_assert_mem_eq(first.time, second.time, 9000 * sizeof *first.time);
    ck_assert(first.value[0] != second.value[0]);
    ck_assert_double_eq_tol(mean_between(first, 0, 1e4), 0.5, 5 / sqrt(12 * 9000));
    ck_assert(source_describe(stream)->min == 0 && source_describe(stream)->max == 1);
}
END_TEST

START_TEST(conditions_see_the_drift_of_values_that_no_one_asks_for)
{
    const char *step = "{type: step, at: 15000s, factor: 3}";
    source_request counting = {.time = ROLE_REQUIRED};
    source *stream = open_source("{" FACTORS ", where: value < 2}", step, counting);
    ck_assert_uint_eq(read_tuples(stream, 0).count, 15000);

    stream = open_source("{generate: {tuples: 20000, values: constant, columns: {size: constant},"
                         " arrivals: {type: fixed, per_second: 1}},"
                         " value: size, where: size > 2 and value < 2}",
                         step, counting);
    ck_assert_uint_eq(read_tuples(stream, 0).count, 5000);
}
END_TEST

START_TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"{type: stepp, factor: 2}", "did you mean 'step'"},
        {"{type: ramp, factor: 2}", "needs 'duration'"},
        {"{type: switch, target: rate, to: normal}", "only values and keys"},
        {"{type: step, target: rate, factor: 0}", "rate to 0"},
        {"{type: step, target: keys, factor: 2, column: value}", "takes a column"},
        {"{type: step, factor: 2, column: valu}", "did you mean 'value'"},
        {"{type: jumps, probability: 0.1}", "one of sigma and spread"},
        {"{type: ar1, sigma: 0.1, every: 1us}", "raise 'every'"},
        {"{type: step, target: arrivals, at: 5s, factor: 0}", "stops the arrivals after 5 of"},
        {"{type: step, target: arrivals, factor: 1e10}", "the limit is 1e+09"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_source_refused(cases[i][1], FACTORS, cases[i][0], any_columns);
    write_file("timeless.csv", "value\n1\n");
    assert_source_refused("time", "file: timeless.csv", "{type: step, factor: 2}", any_columns);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(steps_ramps_and_seasons_multiply, ar1_has_its_coefficient_and_variance,
              jumps_have_their_rate_and_are_the_change_points, bursts_are_a_markov_chain,
              a_random_change_does_not_depend_on_the_others, switches_take_turns_and_factors_follow,
              a_change_may_name_one_column, arrivals_follow_the_integral_of_the_rate,
              keys_stretch_and_switch, a_file_drifts_from_its_earliest_tuple,
              generated_values_keep_a_files_arrivals,
              conditions_see_the_drift_of_values_that_no_one_asks_for, mistakes_are_named);
}
