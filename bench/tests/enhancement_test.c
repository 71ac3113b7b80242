/* The adaptive method, quantiles and k-means, from a config. */
#include "tests/program.h"

#include "tests/feeding.h"
#include "tests/studies.h"

#include <stdio.h>

START_TEST(adaptive_meets_its_targets_on_a_few_trials_of_the_studies)
{
    (_i ? check_sliding_windows : check_suite)("trials=2");
}
END_TEST

START_TEST(adaptive_covers_heavy_fast_streams_and_tied_medians)
{
    check_limits("trials=2 sweep.rate=[0.02,0.2]");
}
END_TEST

static const struct {
    const char *file, *columns, *window;
    double target, counted_target;
} real_streams[] = {
    {"streams/nycflights13.csv.gz", "value: distance", "1d", 0.42, 0.17},
    {"captures/wan-87s.tcp.gz", "value: bytes", "1s", 0.71, 0.62},
    {"ita/BC-pAug89-head.TL.gz", "time: 1, value: 2", "1s", 0.87, 0.60},
};

static const result *run_real_stream(size_t which, const char *window, const char *arguments)
{
    arena memory = {0};
    const result *run = run_config(
        arena_printf(
            &memory,
            "{kind: shedding, trials: 200, source: {file: '%s', %s}, window: {time: %s},"
            " methods: [law_zaniolo, adaptive, {type: adaptive, label: counted, counted: true}],"
            " query: sum, costs: false, sweep: {rate: 0.04}}",
            test_data_path(real_streams[which].file), real_streams[which].columns, window),
        arguments);
    arena_free(&memory);
    return run;
}

START_TEST(adaptive_beats_the_papers_method_on_real_streams)
{
    const result *run = run_real_stream(_i, real_streams[_i].window, "");
    double ratio = summary_mean(run, "metric=error_ratio,method=adaptive");
    ck_assert_double_le(ratio, real_streams[_i].target);
    ck_assert_double_lt(ratio, summary_mean(run, "metric=error_ratio,method=law_zaniolo"));
    ck_assert_double_le(summary_mean(run, "metric=error_ratio,method=counted"),
                        real_streams[_i].counted_target);
}
END_TEST

START_TEST(hourly_flights_gain_from_their_season_or_their_count)
{
    const result *run = run_real_stream(0, "1h", "trials=8 methods.adaptive.period=auto");
    ck_assert_double_le(summary_mean(run, "metric=error_ratio,method=adaptive"), 0.35);
    ck_assert_double_le(summary_mean(run, "metric=error_ratio,method=counted"), 0.20);
}
END_TEST

/* The values' mean is 1e9 deviations from 0, or their squares are below the least double. */
START_TEST(intervals_of_a_mean_cover_far_from_zero_and_near_it)
{
    const result *run =
        run_config("{kind: shedding, trials: 16, window: {tuples: 400, slide: 200}, query: avg, "
                   "methods: [raw, ratio, adaptive],"
                   " source: {generate: {tuples: 4e4, values: {type: normal, mean: 1e9, sd: 1}}},"
                   " bounds: clt, costs: false, sweep: {rate: 0.25}}",
                   _i ? "'source.generate.values={type: normal, mean: 1e-170, sd: 1e-170}'" : "");
    number_list coverages = select_numbers(run, "summary", "mean", "metric=coverage");
    ck_assert_uint_ge(coverages.count, 4);
    for (size_t i = 0; i < coverages.count; i++)
        ck_assert_double_ge(coverages.values[i], 0.95 - 4 * sqrt(0.95 * 0.05 / 1600));
    ck_assert_double_le(summary_mean(run, "metric=coverage,method=raw,moments=sample"),
                        0.95 + 4 * sqrt(0.95 * 0.05 / 1600));
}
END_TEST

enum {
    PANE = 101,
    PANES = 30,
    TRIAL = 10 /* in the second group of trials */
};

/* The sweep sorts a window once for all its trials and rates; a running system sorts each sample.
 */
START_TEST(swept_quantiles_have_the_bits_of_streamed_ones)
{
    static double values[PANES][PANE];
    enter_scratch_folder();
    FILE *file = fopen("values.csv", "w");
    fputs("value\n", file);
    for (int i = 0; i < PANES * PANE; i++)
        fprintf(file, "%.17g\n", values[i / PANE][i % PANE] = round(tan(i) * 16) / 16 + 0.0);
    fclose(file);
    weir_window_options shape = {sizeof shape, NULL, _i ? 3 : 1, 1};
    const result *run = run_config(
        "{kind: shedding, trials: 11, source: {file: values.csv, value: value}, answers: all,"
        " window: {tuples: 101, slide: 101}, query: {type: quantile, q: [0.9, 0.25]},"
        " methods: adaptive, costs: false, sweep: {rate: [0.3, 0.02, 0.6]}}",
        _i ? "window.tuples=303" : "");
    const char *where = "rate=0.3,trial=10,output=q0.25";
    number_list estimates = select_numbers(run, "answers", "estimate", where);
    number_list sds = select_numbers(run, "answers", "sd", where);

    weir_query *query;
    weir_window *window;
    weir_shedder *shedder;
    weir_method *adaptive = method_named("adaptive");
    weir_quantile_options levels = {sizeof levels, NULL, 1, {0.25}};
    weir_shedder_options draws = WEIR_SHEDDER_OPTIONS_INIT;
    draws.trial = TRIAL;
    assert_ok(weir_query_create_quantile(&levels, &query, NULL));
    assert_ok(weir_window_create(query, &shape, &window, NULL));
    assert_ok(weir_shedder_create(&draws, &shedder, NULL));
    size_t answered = 0, kept;
    for (size_t pane = 0; pane < PANES; pane++) {
        const weir_summary *summary;
        assert_ok(weir_shedder_filter(shedder, 0.3, values[pane], PANE, values[pane], &kept, NULL));
        assert_ok(weir_window_add(window, 0.3, values[pane], kept, NULL));
        assert_ok(weir_window_close(window, &summary, NULL));
        if (!summary)
            continue;
        assert_ok(weir_method_update(adaptive, summary, NULL));
        ck_assert_double_eq(answer_of(adaptive, 0).estimate, estimates.values[answered]);
        ck_assert_double_eq(answer_of(adaptive, 0).sd, sds.values[answered++]);
    }
    ck_assert_uint_eq(answered, estimates.count);
    weir_shedder_destroy(shedder);
    weir_window_destroy(window);
    weir_method_destroy(adaptive);
    weir_query_destroy(query);
}
END_TEST

START_TEST(distribution_free_intervals_keep_their_guarantee)
{
    const result *run = run_config(
        "{kind: shedding, trials: 16, window: {tuples: 100}, query: avg, methods: raw,"
        " source: {generate: {tuples: 2e4, values: {type: lognormal, mu: 0, sigma: 2}}},"
        " bounds: hoeffding, costs: false, sweep: {rate: [0.03, 0.5, 1], delta: [0.05, 0.5]}}",
        _i ? "'query={type: quantile, q: [0.29, 0.9]}'" : "");
    for (int half = 0; half < 2; half++) {
        number_list coverages =
            select_numbers(run, "summary", "mean",
                           half ? "metric=coverage,delta=0.5" : "metric=coverage,delta=0.05");
        ck_assert_uint_ge(coverages.count, 3);
        for (size_t i = 0; i < coverages.count; i++)
            ck_assert_double_ge(coverages.values[i], half ? 0.5 : 0.95);
    }
    ck_assert_double_eq(select_numbers(run, "summary", "mean", "metric=half_width,rate=1").sum, 0);
}
END_TEST

/* The clusters share their first coordinate, so sorting would pair them at random. */
START_TEST(centres_in_the_plane_are_paired_with_the_exact_ones)
{
    const result *run =
        run_config("kind: shedding\ntrials: 4\nwindow: {tuples: 200}\nquery: {type: kmeans, k: 2}\n"
                   "source: {generate: {tuples: 2e4, values: [{type: normal, mean: 50, sd: 1},\n"
                   "  {type: mixture, components: [{type: normal, mean: 10, sd: 1},\n"
                   "                               {type: normal, mean: 90, sd: 1}]}]}}\n"
                   "costs: false\nsweep: {rate: [0.25, 1]}\n",
                   "");
    /* The mean error of a mean of 25 of 100 standard normal values. */
    double expected = sqrt(2 / M_PI * 0.75 / 25);
    for (int output = 0; output < 4; output++) {
        static const char cell[] = "output=centre%d.%d,rate=0.25,metric=%s,method=%s";
        assert_near(summary_mean(run, cell, output / 2, output % 2, "mae", "raw"), expected,
                    4 * 0.76 / sqrt(400));
        ck_assert_double_lt(
            summary_mean(run, cell, output / 2, output % 2, "error_ratio", "adaptive"), 1);
    }
    ck_assert_double_eq(select_numbers(run, "errors", "mae", "rate=1").sum, 0);
}
END_TEST

/* Windows of no, one, tied, zero and signed values, and then an ordinary one. */
START_TEST(gaps_are_counted_and_do_not_spread)
{
    write_file("gaps.csv", "time,value\n0,5\n2,7\n2,7\n2,7\n3,0\n3,0\n5,-4\n5,4\n"
                           "6,1\n6,2\n6,3\n6,4\n6,5\n6,6\n6,7\n6,8\n6,9\n6,10\n6,11\n6,12\n");
    const result *run =
        run_config("{kind: shedding, trials: 9, source: {file: gaps.csv, value: value}, query: sum,"
                   " window: {time: 1s}, answers: all, costs: false, sweep: {rate: [0.1, 0.9]}}",
                   (const char *[]){"", "query=count", "query=avg", "query=median",
                                    "'query={type: kmeans, k: 3}'"}[_i]);
    ck_assert(isfinite(select_numbers(run, "answers", "estimate", "rate=0.9,window_index=6").sum));
    ck_assert(isfinite(select_numbers(run, "errors", "mae", "rate=0.9").sum));
    number_list undefined = select_numbers(run, "errors", "n_undefined", "method=raw,rate=0.1");
    /* Two empty windows; and the five others have 1, 1, 1, 2 and 3 of three centres. */
    ck_assert_double_eq(undefined.sum / 9, ((double[]){0, 0, 2, 2, 2 * 3 + 7}[_i]));
    ck_assert_int_eq(select_numbers(run, "errors", "n_missing", "method=raw").sum > 0, _i >= 2);
}
END_TEST

START_TEST(bad_parameters_are_named)
{
    write_file("test.yaml", "{kind: shedding, window: {tuples: 10}, query: median,"
                            " source: {generate: {tuples: 100, values: {type: normal}}}}");
    static const char *const cases[][2] = {
        {"query=quantile", "needs 'q'"},
        {"query={type: quantile, q: [0.5, 50]}", "q is 50"},
        {"query={type: quantile, q: []}", "q has 0 numbers"},
        {"query={type: quantile, q: [0.5, 0.5]}", "q has 0.5 twice"},
        {"query={type: kmeans, k: 0}", "k is 0"},
        {"methods={type: adaptive, period: 1}", "period is 1"},
        {"methods={type: adaptive, period: daily}", "auto"},
        {"methods={type: adaptive, loss: squared}", "absolute"},
        {"methods={type: law_zaniolo, detector: t_test}", "ttest"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_refused(cases[i][1], "weir plan test.yaml '%s'", cases[i][0]);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(centres_in_the_plane_are_paired_with_the_exact_ones, bad_parameters_are_named,
              adaptive_covers_heavy_fast_streams_and_tied_medians);
    ADD_DATA_TESTS(hourly_flights_gain_from_their_season_or_their_count);
    ADD_LOOP_TEST(intervals_of_a_mean_cover_far_from_zero_and_near_it, 2);
    ADD_LOOP_TEST(adaptive_meets_its_targets_on_a_few_trials_of_the_studies, 2);
    add_test(adaptive_beats_the_papers_method_on_real_streams, LENGTH(real_streams), true);
    ADD_LOOP_TEST(swept_quantiles_have_the_bits_of_streamed_ones, 2);
    ADD_LOOP_TEST(distribution_free_intervals_keep_their_guarantee, 2);
    ADD_LOOP_TEST(gaps_are_counted_and_do_not_spread, 5);
}
