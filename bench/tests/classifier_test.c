#include "tests/program.h"

#define BOARDS "kind: classifier\nsource: {dataset: tic_tac_toe}\n"

static double mean_of(const result *run, const char *metric, const char *method, double rate)
{
    return summary_mean(run, "metric=%s,method=%s,rate=%g", metric, method, rate);
}

START_TEST(there_are_958_boards_and_x_wins_626)
{
    ck_assert_str_eq(shell_ok("weir generate law-zaniolo/classifier -o boards.csv && "
                              "sort -u boards.csv | grep -c tive && grep -c positive boards.csv"),
                     "958\n626\n");
}
END_TEST

START_TEST(without_shedding_every_method_is_exact)
{
    const result *run = run_config(BOARDS "trials: 200\nwindows: 2\nsweep: {rate: 1}", "");
    double unshed = summary_mean(run, "metric=accuracy_unshed,method=raw");
    const char *methods[] = {"raw", "law_zaniolo", "adaptive", "bagging"};
    for (size_t i = 0; i < LENGTH(methods); i++)
        assert_near(mean_of(run, "accuracy", methods[i], 1), unshed, 1e-12);

    /* Five standard errors of 200 draws of 96 boards. Naive Bayes is right on 70% of them. */
    double tolerance = 5 * sqrt(0.25 / 96 / 200);
    ck_assert_double_eq_tol(summary_mean(run, "metric=accuracy_majority,method=raw"), 626.0 / 958,
                            tolerance);
    ck_assert_double_eq_tol(unshed, 0.7, tolerance);
    ck_assert(select_numbers(run, "answers", "tuples", "method=raw").values[0] == 862);
}
END_TEST

START_TEST(history_helps_at_a_low_rate)
{
    const result *run = run_config(
        BOARDS
        "trials: 20\nwindows: 30\nwarmup: 10\nanswers: all\nsweep: {rate: 0.04}\n"
        "methods: [raw, law_zaniolo, adaptive, bagging, {type: bagging, label: one, members: 1},"
        " {type: bagging, label: resampled, members: 1, samples: bootstrap}]",
        "");
    const char *methods[] = {"law_zaniolo", "adaptive", "bagging"};
    for (size_t i = 0; i < LENGTH(methods); i++)
        ck_assert_double_gt(mean_of(run, "accuracy_gain", methods[i], 0.04), 0.01);
    ck_assert(mean_of(run, "accuracy_gain", "one", 0.04) == 0);
    ck_assert_double_lt(mean_of(run, "accuracy_gain", "resampled", 0.04), 0);

    number_list sampled = select_numbers(run, "answers", "sampled", "method=raw");
    ck_assert_uint_eq(sampled.count, 20 * 20);
    ck_assert_double_eq_tol(sampled.sum, 400 * 862 * 0.04, 5 * sqrt(400 * 862 * 0.04));
    number_list shares = select_numbers(run, "answers", "estimate", "method=adaptive");
    assert_near(shares.sum / 400, mean_of(run, "accuracy", "adaptive", 0.04), 1e-12);
}
END_TEST

START_TEST(times_are_repeated_at_every_rate)
{
    const result *run = run_config(BOARDS "trials: 2\nwindows: 5\nsweep: {rate: [0.1, 0.5]}", "");
    const char *names[] = {"ns_per_tuple_low", "ns_per_tuple_high", "latency_median_ns",
                           "latency_p99_ns"};
    for (size_t i = 0; i < LENGTH(names); i += 2) {
        number_list less = select_numbers(run, "costs", names[i], "method=adaptive");
        number_list more = select_numbers(run, "costs", names[i + 1], "method=adaptive");
        ck_assert_uint_eq(less.count, 2);
        for (size_t row = 0; row < less.count; row++)
            ck_assert(0 < less.values[row] && less.values[row] <= more.values[row]);
    }
}
END_TEST

/* `colour` gives the class away. `id` does too, but only for rows that training has seen. */
START_TEST(any_table_works_and_test_rows_stay_unseen)
{
    shell_ok("awk 'BEGIN { print \"id,colour,kind\"; for (i = 0; i < 300; i++) "
             "print \"row\" i \",c\" i %% 3 \",k\" i %% 3 }' > a.csv");
    const char *config = "{kind: classifier, source: {file: a.csv, features: colour, label: kind},"
                         " methods: raw, windows: 1, sweep: {rate: 1}}";
    ck_assert(mean_of(run_config(config, ""), "accuracy", "raw", 1) == 1);
    ck_assert_double_lt(mean_of(run_config(config, "source.features=id"), "accuracy", "raw", 1),
                        0.45);
}
END_TEST

START_TEST(mistakes_are_named)
{
    write_file("a.yaml", BOARDS);
    assert_refused("none of the 958 rows for testing", "weir plan a.yaml holdout=0.0001");
    assert_refused("none of the windows", "weir plan a.yaml warmup=50");
    assert_refused("did you mean 'bagging'", "weir plan a.yaml methods=baging");
    assert_refused("did you mean 'tic_tac_toe'", "weir plan a.yaml source.dataset=tictactoe");
    assert_refused("no other key", "weir plan a.yaml 'source.where=a < 1'");
    assert_refused("a file or a dataset", "weir plan a.yaml 'source={generate: {tuples: 9}}'");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(times_are_repeated_at_every_rate);
    ADD_TESTS(there_are_958_boards_and_x_wins_626, without_shedding_every_method_is_exact,
              history_helps_at_a_low_rate, any_table_works_and_test_rows_stay_unseen,
              mistakes_are_named);
}
