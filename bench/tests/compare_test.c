/* Joined results, tests between rows, and what is said of winners. */
#include "tests/program.h"
#include "util/files.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char config[] =
    "{kind: shedding, trials: 12, query: sum, window: {tuples: 200}, methods: [raw, adaptive],\n"
    " source: {generate: {tuples: 4000, values: {type: gamma, shape: 2, scale: 50}}},\n"
    " bounds: [], costs: false, answers: none, sweep: {rate: [0.1, 0.4]}}";

static void run_as(const char *name, const char *overrides)
{
    write_file("c.yaml", config);
    shell_ok("weir run c.yaml --no-plots -o %s.h5 %s", name, overrides);
}

static const char *against_scipy(const char *files, const char *baseline)
{
    return shell_ok("weir compare %s --metric mae --baseline %s --format csv > c.csv && "
                    "$WEIR_PYTHON $PROJECT/bench/tests/compare_scipy.py c.csv mae %s %s",
                    files, baseline, baseline, files);
}

START_TEST(compare_agrees_with_scipy)
{
    run_as("a", "");
    run_as("b", "seed=7 trials=9");
    run_as("c", "trials=20 window.tuples=250");
    ck_assert_str_eq(against_scipy("a.h5", "method=raw"), "2 true\n");
    assert_contains(read_file("c.csv"), ",difference,ci_low,ci_high,ratio,p,p_holm,paired\n");
    ck_assert_str_eq(against_scipy("a.h5 b.h5 c.h5", "run=a"), "8 false true\n");
    ck_assert_str_eq(shell_ok("grep -c '^b,.*,false$' c.csv; grep -c '^c,.*,true$' c.csv"),
                     "4\n4\n");

    assert_contains(shell("weir compare a.h5 --baseline method=raw").err, "one generated stream");
    run_as("d", "source.generate.per_trial=true");
    ck_assert_str_eq(shell("weir compare d.h5 --baseline method=raw --baseline rate=0.4").err, "");
    assert_contains(shell_ok("weir compare a.h5 --baseline method=raw --where method=adaptive"),
                    "adaptive");
    assert_contains(shell_ok("weir compare a.h5 --baseline method=raw --format latex"), "p (Holm)");
    assert_refused("method is never rwa", "weir compare a.h5 --baseline method=rwa");
    assert_refused("did you mean 'method'?", "weir compare a.h5 --baseline metod=raw");
    assert_refused("did you mean 'mae'?", "weir compare a.h5 --metric mea --baseline method=raw");
    assert_refused("one value of rate",
                   "weir compare a.h5 --baseline rate=0.1 --baseline rate=0.4");
    assert_refused("give each result once", "weir compare a.h5 a.h5 --baseline run=a");
}
END_TEST

/* 400 pairs of cells that differ in their seed alone, and share none with another pair. At 5%, the
 * false alarms are binomial: 20, with a standard deviation of 4.4. */
START_TEST(false_alarms_come_at_the_stated_level)
{
    enum {
        PAIRS = 400
    };
    text cases[2] = {0};
    for (int i = 0; i < 2 * PAIRS; i++)
        text_printf(&cases[i % 2], "c%d: {seed: %d}, ", i / 2, i + 1);
    for (int side = 0; side < 2; side++) {
        char *overrides =
            string_printf("methods=[raw] source.generate.per_trial=true source.generate.tuples=400 "
                          "window.tuples=50 sweep.rate=0.3 'sweep.case={%s}'",
                          cases[side].bytes);
        run_as(side ? "b" : "a", overrides);
        free(overrides);
        free(cases[side].bytes);
    }
    int rows, alarms, corrected;
    const char *counts = shell_ok(
        "weir compare a.h5 b.h5 --baseline run=a --format csv | awk -F, "
        "'$NF == \"false\" {n++; a += $(NF-2) < 0.05; h += $(NF-1) < 0.05} END {print n, a, h}'");
    ck_assert_int_eq(sscanf(counts, "%d %d %d", &rows, &alarms, &corrected), 3);

    ck_assert_int_eq(rows, PAIRS);
    ck_assert_msg(fabs(alarms - 0.05 * PAIRS) < 3.3 * sqrt(PAIRS * 0.05 * 0.95), "%d alarms",
                  alarms);
    /* The chance of two is about 0.05^2 / 2. */
    ck_assert_int_le(corrected, 1);
}
END_TEST

START_TEST(results_join_on_all_their_axes)
{
    run_as("a", "");
    run_as("b", "'sweep.window.tuples=[100, 400]' 'sweep.rate={low: 0.1}' note=Second");
    const char *out =
        shell_ok("weir table a.h5 b.h5 --where metric=n_windows --where method=raw --rows run");
    assert_contains(out, "b: Second");
    out = shell_ok("weir table a.h5 b.h5 --where metric=n_windows --where method=raw --format csv "
                   "| cut -d, -f1-3");
    ck_assert_str_eq(out, "run,rate,window.tuples\na,0.1,200\na,0.4,200\nb,low,100\nb,low,400\n");

    /* A default figure is narrowed to a rate that both have. */
    run_as("c", "'sweep.rate=[0.05, 0.4]' answers=first");
    run_as("d", "'sweep.shedder=[bernoulli, blocks]' answers=first");
    shell_ok("weir plot c.h5 d.h5 answers error_by_shedder -o .");
    assert_contains(read_file("answers.gp"), "rate = 0.4");
    assert_contains(read_file("error_by_shedder.gp"), "c does not sweep shedder");

    shell_ok("cp $PROJECT/bench/tests/fixtures/result-v1.h5 old.h5 && weir plot a.h5 old.h5 error");
    assert_contains(read_file("plots/a+old/error.gp"), "\"raw, a\"");
    assert_contains(shell_ok("weir table old.h5 a.h5 --where metric=mre --rows run --format csv"),
                    ",old,");
}
END_TEST

START_TEST(relative_to_divides_by_the_baseline_even_if_where_hides_it)
{
    run_as("a", "'tables={t: {y: mae, where: {method: adaptive, rate: 0.1}, relative_to: {method: "
                "raw, rate: 0.4}}}'");
    const result *data = load_result("a.h5");
    double mean, low, high;
    const char *line = shell_ok("weir table a.h5 t --format csv | tail -1");
    ck_assert_int_eq(sscanf(line, "%lf,%lf,%lf", &mean, &low, &high), 3);
    number_list own = select_numbers(data, "errors", "mae", "method=adaptive,rate=0.1");
    number_list base = select_numbers(data, "errors", "mae", "method=raw,rate=0.4");
    ck_assert_double_eq_tol(mean, own.sum / base.sum, 1e-12);
    double squares = 0, t_of_11 = 2.200985;
    for (size_t i = 0; i < own.count; i++)
        squares += pow(own.values[i] - mean * base.values[i], 2);
    ck_assert_double_eq_tol(high - mean, t_of_11 * sqrt(squares / 11 / 12) / (base.sum / 12), 1e-6);
    assert_contains(shell_ok("weir table a.h5 t"), "relative to raw with rate = 0.4");
    assert_refused("relative_to keeps no value of rate",
                   "weir run c.yaml 'tables={t: {y: mae, relative_to: {rate: 0.3}}}'");
}
END_TEST

START_TEST(rows_without_a_baseline_are_named_with_the_cause)
{
    run_as("a", "");
    run_as("b", "methods=[adaptive]");
    write_file("f.yaml",
               "{figures: {f: {x: rate, y: mae, series: method, relative_to: {method: raw}}},\n"
               " tables: {t: {y: mae, relative_to: {method: raw}}}}");
    const char *cause = "2 of 6 rows, with all of run b, for lack of a baseline: no row with "
                        "method = raw has run = b";
    shell_result drawn = shell("weir plot a.h5 b.h5 --figures f.yaml --bare -o . 2> said");
    ck_assert_int_eq(drawn.status, 0);
    ck_assert_str_eq(shell_ok("grep -F '%s' said | cut -d: -f2,5", cause),
                     " warning: figure 'f'\n warning: table 't'\n");
    assert_contains(read_file("f.caption.txt"), cause);
    assert_contains(read_file("t.md"), cause);
    assert_contains(shell("weir compare a.h5 b.h5 --baseline method=raw").err, cause);
    ck_assert(!strstr(shell("weir plot a.h5 --figures f.yaml -o one").err, "warning"));

    run_as("c", "'sweep.rate=[0.1, 0.2]'");
    assert_contains(shell_ok("weir compare a.h5 c.h5 --baseline run=a --format markdown"),
                    "2 of 8 rows, for lack of a baseline: no row with run = a has rate = 0.2");
    /* Both the run and the case have baselines, but not together. */
    run_as("d", "sweep.rate=0.1 'sweep.case={x: {}, y: {methods: [adaptive]}}'");
    run_as("e", "sweep.rate=0.1 'sweep.case={x: {}, y: {}}'");
    assert_contains(shell("weir compare d.h5 e.h5 --baseline method=raw").err,
                    "no row with method = raw has run = d, case = y\n");
}
END_TEST

/* Each trial has a stream of its own, of very uneven error, and a history that helps a little in
 * each: the intervals overlap, and yet the pairs leave no doubt. */
START_TEST(a_paired_test_finds_what_overlapping_intervals_hide)
{
    run_as("a", "trials=30 source.generate.per_trial=true sweep.rate=0.5 figures={} "
                "'source.generate.values={type: lognormal, sigma: 2}' "
                "'methods=[raw, {type: raw, label: twin}, {type: law_zaniolo, label: lz}]' "
                "'tables={t: {rows: method, y: mre, best: true, digits: 2}}'");
    const result *data = load_result("a.h5");
    ck_assert_double_gt(select_numbers(data, "summary", "ci_high", "metric=mre,method=lz").sum,
                        select_numbers(data, "summary", "ci_low", "metric=mre,method=raw").sum);
    shell_ok("weir report a.h5 -o .");
    assert_contains(read_file("index.html"), "lz in 1 of 1 cell (clear of the runner-up in 1)");
    const char *out = shell_ok("weir table a.h5 t --format markdown");
    ck_assert(strstr(out, "| lz | **") && !strstr(out, "| raw | **"));
    out = shell_ok("weir table a.h5 t --format latex --where method=raw --where method=twin");
    ck_assert(strstr(out, "raw & \\textbf") && strstr(out, "twin & \\textbf"));
}
END_TEST

static double variance_of_mean(number_list all)
{
    double count = (double)all.count, squares = 0;
    for (size_t i = 0; i < all.count; i++)
        squares += pow(all.values[i] - all.sum / count, 2);
    return squares / (count - 1) / count;
}

START_TEST(a_ratio_between_seeds_has_the_interval_of_the_delta_method)
{
    write_file("t.yaml",
               "{figures: {}, tables: {t: {y: mae, where: {run: b, method: raw, rate: 0.1}, "
               "relative_to: {run: a, rate: 0.4}}}}");
    run_as("a", "");
    run_as("b", "seed=7");
    double ratio, low, high;
    const char *line =
        shell_ok("weir plot a.h5 b.h5 --figures t.yaml -o . && tail -1 t.csv | grep -o '[0-9].*'");
    ck_assert_int_eq(sscanf(line, "%lf,%lf,%lf", &ratio, &low, &high), 3);
    number_list own = select_numbers(load_result("b.h5"), "errors", "mae", "method=raw,rate=0.1");
    number_list base = select_numbers(load_result("a.h5"), "errors", "mae", "method=raw,rate=0.4");
    double a = variance_of_mean(own), b = ratio * ratio * variance_of_mean(base);
    double t = gsl_cdf_tdist_Qinv(0.025, 11 * (a + b) * (a + b) / (a * a + b * b));
    ck_assert_double_eq_tol(ratio, own.sum / base.sum, 1e-12);
    ck_assert_double_eq_tol(high - ratio, t * sqrt(a + b) / (base.sum / 12), 1e-6);
}
END_TEST

/* bernoulli and skips have one law, so every win in these 200 cells is chance. A table tests each
 * cell at 5%, so about 10 losers are not bold, with a standard deviation of 3.1. The report
 * corrects for all the cells, and calls two wins clear with a chance of about 0.05^2 / 2. */
START_TEST(a_win_by_chance_is_not_called_clear)
{
    text cases = {0};
    for (int i = 0; i < 200; i++)
        text_printf(&cases, "c%d: {seed: %d}, ", i, i + 1);
    char *overrides = string_printf(
        "methods=[raw] source.generate.tuples=400 window.tuples=50 sweep.rate=0.3 figures={} "
        "'sweep.shedder=[bernoulli, skips]' 'sweep.case={%s}' "
        "'tables={t: {rows: case, columns: shedder, y: mre, best: true}}'",
        cases.bytes);
    run_as("a", overrides);
    free(overrides);
    free(cases.bytes);
    int both_bold, clear[2];
    const char *counts =
        shell_ok("weir table a.h5 t --format csv | grep -c 'true.*true'; weir report a.h5 -o . && "
                 "grep -o 'runner-up in [0-9]*' index.html | cut -d' ' -f3");
    ck_assert_int_eq(sscanf(counts, "%d %d %d", &both_bold, &clear[0], &clear[1]), 3);
    ck_assert_msg(fabs(both_bold - 190.) < 3.1 * 3.1, "%d ties", both_bold);
    ck_assert_int_le(clear[0] + clear[1], 1);
}
END_TEST

/* History drags the answers of the few tiny windows far off, and helps in all the large ones. */
START_TEST(the_run_says_why_two_errors_disagree)
{
    write_file("c.yaml",
               "{kind: shedding, trials: 8, query: sum, window: {tuples: 100}, source: {file: "
               "v.csv, value: v},\n"
               " methods: [raw, running_mean], bounds: [], costs: false, sweep: {rate: 0.05}}");
    shell_ok("awk 'BEGIN {print \"v\"; for (i = 0; i < 10000; i++) print (i >= 9900 ? 0.001 : 1)}' "
             "> v.csv");
    assert_contains(shell("weir run c.yaml --no-plots").err,
                    "mre and error_ratio disagree about the winner in 1 of 1 cells (raw by the "
                    "first, running_mean by the second)");
    shell_ok("sed -i s/0.001/1/ v.csv");
    ck_assert(!strstr(shell("weir run c.yaml --no-plots").err, "disagree"));
}
END_TEST

/* One early row adds thousands of empty windows, which any interval covers. */
START_TEST(empty_windows_do_not_silence_the_warning)
{
    write_file("c.yaml",
               "{kind: shedding, trials: 16, query: sum, window: {time: 1s}, source: {file: v.csv, "
               "value: v},\n"
               " methods: [raw], bounds: [clt], costs: false, answers: none, sweep: {rate: 0.05}}");
    shell_ok("awk 'BEGIN {print \"time,v\\n0,1\"; for (i = 0; i < 10000; i++) print 3000 + i / 100 "
             "\",\" (i %% 50 ? 1 : 100)}' > v.csv");
    const char *said = shell("weir run c.yaml --no-plots").err;
    ck_assert_double_gt(summary_mean(load_result("results/c.h5"), "metric=coverage,moments=sample"),
                        0.95);
    assert_contains(said, "covers less than 1 - delta");
    assert_contains(said, "in windows that are not empty");
}
END_TEST

START_TEST(a_value_off_the_grid_is_named)
{
    run_as("a", "");
    assert_contains(shell("weir table a.h5 --where rate=0.3").err,
                    "rate is never 0.3; choose from 0.1, 0.4");
    assert_contains(
        shell(
            "weir table a.h5 --where metric=mre --rows rate --where method=raw --where method=rav")
            .err,
        "method is never rav");
    ck_assert_str_eq(shell("weir table a.h5 errors --where rate=.10 --where method=raw").err, "");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(compare_agrees_with_scipy, false_alarms_come_at_the_stated_level,
              results_join_on_all_their_axes,
              relative_to_divides_by_the_baseline_even_if_where_hides_it,
              rows_without_a_baseline_are_named_with_the_cause,
              a_paired_test_finds_what_overlapping_intervals_hide,
              a_ratio_between_seeds_has_the_interval_of_the_delta_method,
              a_win_by_chance_is_not_called_clear, the_run_says_why_two_errors_disagree,
              empty_windows_do_not_silence_the_warning, a_value_off_the_grid_is_named);
}
