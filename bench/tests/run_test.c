/* What the runner does for every kind, seen from the command line. */
#include "tests/program.h"
#include "util/files.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

static const char config[] = "kind: shedding\n"
                             "trials: 6\n"
                             "source: {file: data.csv, value: size}\n"
                             "window: {tuples: 50}\n"
                             "query: sum\n"
                             "methods: [raw, law_zaniolo]\n"
                             "sweep:\n"
                             "  rate: [0.1, 0.5]\n"
                             "  epsilon: [0.1, 0.2]\n"
                             "  delta: [0.01, 0.05]\n"
                             "quick: {trials: 2}\n";

#define RUN "weir run test.yaml --no-plots "

static const result *run_with(const char *arguments)
{
    shell_ok("(echo size; seq 1000) > data.csv");
    return run_config(config, arguments);
}

START_TEST(the_summary_is_the_mean_and_t_interval_over_trials)
{
    const result *made = run_with("");
    number_list trials = select_numbers(made, "errors", "mre", "rate=0.1,epsilon=0.1,method=raw");
    ck_assert_uint_eq(trials.count, 6);
    const char *row = "rate=0.1,method=raw,metric=mre";
    double half = gsl_cdf_tdist_Pinv(0.975, 5) * gsl_stats_sd(trials.values, 1, 6) / sqrt(6);
    assert_near(summary_mean(made, "%s", row), trials.sum / 6, 1e-12);
    assert_near(select_numbers(made, "summary", "ci_low", row).sum, trials.sum / 6 - half, 1e-10);
    assert_near(select_numbers(made, "summary", "ci_high", row).sum, trials.sum / 6 + half, 1e-10);
    assert_near(select_numbers(made, "summary", "n_trials", row).sum, 6, 0);
}
END_TEST

START_TEST(rows_are_ordered_and_not_repeated_over_idle_axes)
{
    const result *made = run_with("");
    ck_assert_uint_eq(
        select_numbers(made, "summary", "mean", "metric=mre,epsilon=nan,delta=nan").count, 4);
    ck_assert_uint_eq(select_numbers(made, "summary", "mean", "metric=exceed,delta=nan").count, 8);
    const table *errors = result_table(made, "errors");
    ck_assert_uint_eq(errors->rows, 48);
    for (size_t row = 0; row < errors->rows; row++) {
        ck_assert_double_eq(table_find(errors, "rate")->reals[row], row < 24 ? 0.1 : 0.5);
        ck_assert_str_eq(column_text(table_find(errors, "method"), row),
                         row / 6 % 2 ? "law_zaniolo" : "raw");
        ck_assert_int_eq(table_find(errors, "trial")->integers[row], row % 6);
    }
}
END_TEST

START_TEST(a_range_through_zero_has_zero)
{
    const result *made = run_with("'source={generate: {tuples: 100, values: lognormal}}' "
                                  "'sweep.source.generate.values.mu={from: -1, to: 2, steps: 4}'");
    ck_assert_uint_gt(select_numbers(made, "errors", "mre", "source.generate.values.mu=0").count,
                      0);
}
END_TEST

START_TEST(a_cell_keeps_its_numbers_when_the_grid_grows)
{
    const result *small = run_with("rate=0.5");
    const result *large = run_with("'rate={from: 0.1, to: 0.9, steps: 9}' "
                                   "'sweep.window.tuples=[20, 50]' 'case={a: {seed: 2}, b: {}}'");
    double alone = summary_mean(small, "metric=mre,method=law_zaniolo");
    assert_near(
        summary_mean(large, "metric=mre,method=law_zaniolo,rate=0.5,window.tuples=50,case=b"),
        alone, 0);
    ck_assert_double_ne(
        summary_mean(large, "metric=mre,method=law_zaniolo,rate=0.5,window.tuples=50,case=a"),
        alone);
}
END_TEST

START_TEST(quick_applies_its_overrides_and_says_so)
{
    const result *made = run_with("--quick");
    assert_near(select_numbers(made, "summary", "n_trials", "rate=0.1,method=raw,metric=mre").sum,
                2, 0);
    assert_contains(result_get(made, "notes"), "trials: 2");
}
END_TEST

START_TEST(only_a_change_of_content_recomputes)
{
    run_with("");
    assert_contains(shell("echo '# a comment' >> test.yaml; touch data.csv; " RUN).err,
                    "up to date");
    assert_contains(shell(RUN "title=New").err, "up to date");
    assert_contains(result_get(load_result("results/test.h5"), "config"), "title: New");
    ck_assert(!strstr(shell(RUN "--force").err, "up to date"));
    shell_ok("cp -p data.csv old.csv && sed -i s/^500$/501/ data.csv && touch -r old.csv data.csv "
             "&& " RUN);
    assert_near(
        select_numbers(load_result("results/test.h5"), "answers", "exact", "rate=0.1,method=raw")
            .sum,
        500501, 0);
    ck_assert_str_eq(shell_ok("ls -A results"), "test.h5\ntest.h5.previous\n");
}
END_TEST

static const struct {
    const char *arguments, *cause;
} refusals[] = {
    {"trails=5", "trails=5: unknown key 'trails' in config; did you mean 'trials'?"},
    {"rate=0", "rate is 0; it must be above 0 and at most 1"},
    {"rate=1.5", "rate is 1.5"},
    {"'rate=[0.1, 0.10]'", "twice"},
    {"'rate=[]'", "no values"},
    {"sweep.rates=0.1", "did you mean 'rate'?"},
    {"'trials=[1, 2]'", "only keys under sweep multiply"},
    {"kind=sheding", "did you mean 'shedding'?"},
    {"methods=[raw,raw]", "listed twice"},
    {"methods.law_zaniolo.slot=1", "slot is 1"},
    {"source.file=none.csv", "none.csv"},
    {"source.value=sise", "sise"},
    {"'rate={from: 0.1, to: 1, steps: 1e6}'", "limit"},
    {"'case={a: {rate: 0.3}}'", "a case cannot set rate"},
    {"'sweep.kind=[formula]'", "cannot change"},
    {"'figures={f: {x: rate, y: exceed, series: method}}'", "epsilon"},
    {"-o data.csv", "input"},
    {"-o test.yaml", "not a weir result"},
    {"-o data.csv/x.h5", "not a folder"},
    {"-o results", "not a file"},
    {"--shard 2/2", "I from 0"},
    {"--forse", "did you mean '--force'?"},
};

START_TEST(a_mistake_gets_one_line_and_harms_nothing)
{
    run_with("");
    shell_ok("cksum results/test.h5 data.csv test.yaml > before");
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        shell_result ran = shell(RUN "%s", refusals[i].arguments);
        assert_contains(ran.err, refusals[i].cause);
        ck_assert_msg(ran.status == 2 && !strchr(ran.err, '\n')[1], "%s: %s", refusals[i].arguments,
                      ran.err);
    }
    assert_refused("test.yaml:12: rate is an axis",
                   "cp test.yaml kept; echo 'rate: 0.1' >> test.yaml; " RUN);
    shell_ok("mv kept test.yaml; cksum results/test.h5 data.csv test.yaml | cmp - before");
}
END_TEST

START_TEST(results_are_kept_when_only_drawing_fails)
{
    run_with("");
    assert_refused("gnuplot", "PATH=\"$WEIR_BUILD\" weir run test.yaml -o new.h5");
    shell_ok("weir diff new.h5 results/test.h5");
}
END_TEST

START_TEST(a_failed_write_leaves_the_earlier_result)
{
    run_with("");
    assert_refused("cannot write", "cp results/test.h5 kept; ulimit -f 64; " RUN "seed=2");
    ck_assert_str_eq(shell_ok("cmp kept results/test.h5 && ls -A results"), "test.h5\n");
}
END_TEST

START_TEST(two_runs_at_one_output_leave_one_of_their_results)
{
    run_with("");
    shell_ok(RUN "seed=2 -o two.h5 && " RUN "seed=3 -o three.h5");
    shell_ok(RUN "seed=2 & first=$!; " RUN "seed=3 && wait $first");
    shell_ok("weir diff results/test.h5 two.h5 || weir diff results/test.h5 three.h5");
}
END_TEST

START_TEST(merge_names_what_is_wrong_with_the_shards)
{
    run_with("");
    shell_ok("for i in 0 1 2; do " RUN "rate=0.1 --shard $i/3 -o $i.h5; done; " RUN
             "rate=0.1 seed=2 --shard 1/3 -o other.h5");
    ck_assert_uint_eq(
        select_numbers(load_result("1.h5"), "errors", "trial", "epsilon=0.1,method=raw").count, 2);
    assert_refused("missing shard: 1/3", "weir merge 0.h5 2.h5 -o all.h5");
    assert_refused("1/3 is given twice", "weir merge 0.h5 1.h5 1.h5 2.h5 -o all.h5");
    assert_refused("other.h5: shard 1/3 is from another experiment",
                   "weir merge 0.h5 other.h5 2.h5 -o all.h5");
    assert_refused("not a shard", "weir merge results/test.h5 -o all.h5");
    ck_assert(!file_exists("all.h5"));
    shell_ok("weir verify 1.h5 && mv data.csv away && weir merge 0.h5 1.h5 2.h5 -o all.h5 && mv "
             "away data.csv");
    assert_contains(shell(RUN "rate=0.1 -o all.h5").err, "up to date");
}
END_TEST

START_TEST(diff_and_verify_tell_what_changed)
{
    run_with("");
    shell_result ran = shell(RUN "seed=2 -o two.h5 >/dev/null && weir diff results/test.h5 two.h5");
    ck_assert_int_eq(ran.status, 1);
    assert_contains(ran.out, "config: seed: 1 against 2");
    assert_contains(ran.out, "rate=0.1 ");
    shell_ok("cd results && weir verify test.h5");

    result forged = *load_result("results/test.h5");
    table_find(result_table(&forged, "answers"), "estimate")->integers[3] ^= 1;
    failure why;
    ck_assert(result_save(&forged, "forged.h5", &why));
    ran = shell("weir verify forged.h5");
    ck_assert_int_eq(ran.status, 1);
    assert_contains(ran.out, "answers: differs in estimate");

    ran = shell("cp data.csv moved.csv && echo 7 >> data.csv && weir verify two.h5");
    ck_assert_int_eq(ran.status, 1);
    assert_contains(ran.out, "input: data.csv");
    shell_ok("weir verify two.h5 source.file=moved.csv");
}
END_TEST

START_TEST(a_moved_folder_still_verifies)
{
    run_with("");
    shell_ok("mkdir old && mv test.yaml data.csv old && cd old && cp data.csv more.csv && " RUN
             "'sweep.source.file=[data.csv, more.csv]' && cd .. && mv old new");
    ck_assert_uint_gt(
        select_numbers(load_result("new/results/test.h5"), "errors", "mre", "source.file=more.csv")
            .count,
        0);
    assert_refused("data.csv", "weir verify new/results/test.h5");
    shell_ok("weir verify new/results/test.h5 --folder new");
}
END_TEST

START_TEST(labels_name_outputs_and_the_values_of_an_axis)
{
    const result *made = run_with("'sweep.query=[{type: sum, label: total}, "
                                  "{type: quantile, q: [0.2, 0.8], label: ends}]'");
    ck_assert_uint_eq(select_numbers(made, "errors", "mre", "query=total,output=total").count, 48);
    ck_assert_uint_eq(select_numbers(made, "errors", "mre", "query=ends,output=ends q0.8").count,
                      48);
}
END_TEST

START_TEST(a_named_delta_is_still_held_to_its_promise)
{
    run_with("");
    assert_contains(shell(RUN "trials=200 'rate=[0.01, 0.02]' 'delta={usual: 0.05}'").err,
                    "promised 95%");
    shell_ok("weir plot results/test.h5 coverage && grep -q '1 − δ' plots/test/coverage.gp");
}
END_TEST

START_TEST(what_would_be_ignored_is_named)
{
    run_with("");
    assert_refused("reads no weights", RUN "source.weight=size");
    assert_contains(shell(RUN "source.key=size").err, "ignores the source's key");
    assert_refused("kept for a method's own", RUN "'bounds=[{type: clt, label: posterior}]'");
    assert_refused("as --epsilon=0.4", "weir advise test.yaml epsilon=0.4");
    shell_ok("(echo time,size; seq 1000 -1 1 | sed 's/.*/&,&/') > data.csv");
    const char *said = shell(RUN "'drift={none: [], late: [{type: step, at: 1h, factor: 2}]}'").err;
    assert_contains(said, "out of time order. Drift");
    assert_contains(said, "after the stream's end");
}
END_TEST

START_TEST(tables_state_a_reduced_or_partial_result)
{
    ck_assert_str_eq(result_get(run_with("--quick trials=3"), "notes"),
                     "Reduced size (--quick): trials: 3");
    assert_contains(shell_ok(RUN "--shard 0/2 -o 0.h5 && weir table 0.h5 headline"), "shard 0/2");
}
END_TEST

START_TEST(a_report_replaces_only_a_report)
{
    run_with("");
    write_file("index.html", "mine\n");
    assert_refused("not a weir report", "weir report results/test.h5 -o .");
    ck_assert_str_eq(read_file("index.html"), "mine\n");
    shell_ok("weir report results/test.h5 -o out && weir report results/test.h5 -o out");
}
END_TEST

START_TEST(a_version_1_result_opens_whole)
{
    const char *path = project_path("bench/tests/fixtures/result-v1.h5");
    shell_ok("weir table '%s' errors && weir plot '%s' -o figures && weir report '%s' -o report",
             path, path, path);
    const result *old = load_result(path);
    ck_assert_uint_eq(result_table(old, "errors")->rows, 12);
    /* Its stream is 200 tuples of value 3. */
    assert_near(select_numbers(old, "answers", "exact", "rate=0.5,method=raw").sum, 600, 0);
    assert_near(summary_mean(old, "rate=1,method=raw,metric=mre"), 0, 0);
    shell_ok("weir verify '%s'", path);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_summary_is_the_mean_and_t_interval_over_trials,
              rows_are_ordered_and_not_repeated_over_idle_axes, a_range_through_zero_has_zero,
              a_cell_keeps_its_numbers_when_the_grid_grows, quick_applies_its_overrides_and_says_so,
              only_a_change_of_content_recomputes, a_mistake_gets_one_line_and_harms_nothing,
              results_are_kept_when_only_drawing_fails, a_failed_write_leaves_the_earlier_result,
              two_runs_at_one_output_leave_one_of_their_results,
              merge_names_what_is_wrong_with_the_shards, diff_and_verify_tell_what_changed,
              a_moved_folder_still_verifies, labels_name_outputs_and_the_values_of_an_axis,
              a_named_delta_is_still_held_to_its_promise, what_would_be_ignored_is_named,
              tables_state_a_reduced_or_partial_result, a_report_replaces_only_a_report,
              a_version_1_result_opens_whole);
}
