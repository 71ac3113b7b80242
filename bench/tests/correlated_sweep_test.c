/* The kinds `correlated` and `deletions`, and the drill-down example, as a user runs them. */
#include "experiments/correlated/question.h"
#include "tests/program.h"

#include <stdlib.h>
#include <weir/distinct.h>

#define SMALL_FILE                                                                                 \
    "who,size,times\n"                                                                             \
    "ann,-2.5,1\nbob,1,2\nann,1,3\nCé d,7,1\nbob,7,0\nann,NA,1\neve,9,4\n"

#define GENERATED                                                                                  \
    "source: {generate: {tuples: 5000, keys: {type: zipf, n: 2000, exponent: 1},"                  \
    " values: {type: uniform, min: 0, max: 1023, integer: true}}}\n"

static void assert_numbers(number_list found, const double *expected, size_t count)
{
    ck_assert_uint_eq(found.count, count);
    for (size_t i = 0; i < count; i++)
        assert_near(found.values[i], expected[i], 1e-14);
}

static const struct {
    const char *arguments;
    double answers[4]; /* at -3, 1, 7 and 10 */
} by_hand[] = {
    {"query=count", {0, 3, 5, 6}},
    {"query=sum", {0, 6, 7, 11}},
    {"query=f0", {0, 2, 3, 4}},
    {"query=f2", {0, 20, 21, 37}},
    {"'query={type: fk, k: 3}'", {0, 72, 73, 137}},
    {"'query={type: fk, k: 0.5}'", {0, 3.414213562373095, 4.414213562373095, 6.414213562373095}},
    {"query=count predicate=at_least", {6, 5, 3, 0}},
    {"query=f0 predicate=at_least", {4, 4, 2, 0}},
    {"query=f2 predicate=at_least source.weight=null", {10, 7, 3, 0}},
};

START_TEST(exact_answers_are_those_worked_out_by_hand)
{
    write_file("small.csv", SMALL_FILE);
    const result *found =
        run_config("{kind: correlated, trials: 2, thresholds: [7, -3, 10, 1, 7],"
                   " source: {file: small.csv, key: who, value: size, weight: times}}",
                   by_hand[_i].arguments);
    assert_numbers(select_numbers(found, "answers", "threshold", "method=exact"),
                   (double[]){-3, 1, 7, 10}, 4);
    assert_numbers(select_numbers(found, "answers", "exact", "method=exact"), by_hand[_i].answers,
                   4);
    assert_numbers(select_numbers(found, "answers", "estimate", "method=exact"),
                   by_hand[_i].answers, 4);
    ck_assert_double_eq(summary_mean(found, "method=exact,metric=coverage"), 1);
}
END_TEST

static void write_ranks(size_t count)
{
    text rows = {0};
    text_add(&rows, "key,value\n");
    for (size_t i = 0; i < count; i++)
        text_printf(&rows, "%zu,%zu\n", i % 3001, i * 7919 % count + 1);
    write_file("ranks.csv", rows.bytes);
    free(rows.bytes);
}

START_TEST(default_thresholds_spread_from_one_tuple_to_all)
{
    write_ranks(10000);
    const result *found = run_config(
        "{kind: correlated, trials: 1, query: count, methods: exact, source: {file: ranks.csv}}",
        _i ? "predicate=at_least" : "");
    number_list selected = select_numbers(found, "answers", "tuples", "method=exact");
    number_list thresholds = select_numbers(found, "answers", "threshold", "method=exact");
    size_t hundreds = 0, small = 0;
    for (size_t i = 0; i < selected.count; i++) {
        ck_assert(selected.values[i] == (_i ? 10001 - thresholds.values[i] : thresholds.values[i]));
        hundreds += fmod(selected.values[i], 100) == 0;
        small += selected.values[i] < 100;
    }
    ck_assert(hundreds == 100 && small >= 30 && selected.count <= 200);
    ck_assert_double_eq(selected.values[_i ? selected.count - 1 : 0], 1);
}
END_TEST

START_TEST(default_thresholds_of_tied_values_are_those_values)
{
    shell_ok("seq 7000 | awk 'BEGIN { print \"value\" } { print $1 * 3 %% 7 - 2 }' > tied.csv");
    const result *found = run_config(
        "{kind: correlated, trials: 1, query: count, methods: exact, source: {file: tied.csv}}",
        "");
    assert_numbers(select_numbers(found, "answers", "threshold", ""),
                   (double[]){-2, -1, 0, 1, 2, 3, 4}, 7);
    assert_numbers(select_numbers(found, "answers", "exact", ""),
                   (double[]){1000, 2000, 3000, 4000, 5000, 6000, 7000}, 7);
}
END_TEST

START_TEST(the_library_gives_the_bits_and_bytes_that_the_harness_reports)
{
    enum {
        COUNT = 10000
    };
    write_ranks(COUNT);
    const result *found =
        run_config("{kind: correlated, seed: 7, trials: 1, query: f0, methods: ads,"
                   " thresholds: 5000, source: {file: ranks.csv, key: key}}",
                   "");
    static uint64_t keys[COUNT];
    static double values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        keys[i] = i % 3001;
        values[i] = (double)(i * 7919 % COUNT + 1);
    }
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.aggregate = WEIR_CORRELATED_F0;
    options.seed = sketch_seed(&(setup){.seed = 7}, 0);
    weir_correlated *sketch;
    assert_ok(weir_correlated_create_ads(&options, NULL, &sketch, NULL));
    assert_ok(weir_correlated_update_real(sketch, keys, values, NULL, COUNT, NULL));
    ck_assert(select_numbers(found, "costs", "bytes", "method=ads").sum ==
              weir_correlated_bytes(sketch));
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    assert_ok(weir_correlated_query_real(sketch, 5000, &answer, NULL));
    ck_assert(select_numbers(found, "answers", "estimate", "method=ads").sum == answer.estimate);
    weir_correlated_destroy(sketch);
}
END_TEST

START_TEST(metrics_follow_from_the_answers)
{
    const result *found = run_config("kind: correlated\ntrials: 1\nquery: f0\n" GENERATED
                                     "methods: [{type: ads, sample: 8}]",
                                     "");
    number_list exact = select_numbers(found, "answers", "exact", "method=ads");
    number_list estimates = select_numbers(found, "answers", "estimate", "method=ads");
    double sum = 0, above = 0, greatest = 0;
    for (size_t i = 0; i < exact.count; i++) {
        double error = fabs(estimates.values[i] - exact.values[i]) / exact.values[i];
        sum += error;
        above += error > 0.1;
        greatest = fmax(greatest, error);
    }
    ck_assert_double_gt(above, 0);
    assert_near(summary_mean(found, "metric=mre"), sum / exact.count, 1e-12);
    assert_near(summary_mean(found, "metric=exceed"), above / exact.count, 1e-12);
    assert_near(summary_mean(found, "metric=max_error"), greatest, 1e-12);
}
END_TEST

static const char *const varied[] = {
    "query=f0 source.generate.per_trial=true",
    "query=f2 methods=[exact,tree,sampler] sweep.rate=[0.5,1]",
    "kind=deletions source.generate.deletions=0.3 sweep.passes=[3,5]",
    "query=f0 'sweep.drift={moved: [{type: switch, target: keys, at: 2s, to: distinct}]}'"};

START_TEST(threads_and_kernels_change_no_number)
{
    write_file("x.yaml", "kind: correlated\ntrials: 3\nanswers: all\nthresholds: [9, 500, 900]\n"
                         "sweep: {epsilon: [0.2, 0.3]}\n" GENERATED);
    shell_ok(
        "weir run x.yaml %s --no-plots -j 3 -o a.h5 &&"
        " WEIR_KERNEL=portable weir run x.yaml %s --no-plots -j 1 -o b.h5 && weir diff a.h5 b.h5",
        varied[_i], varied[_i]);
    const result *found = load_result("a.h5");
    number_list errors =
        select_numbers(found, "errors", "mre", _i == 1 ? "method=exact,rate=1" : "method=exact");
    ck_assert(errors.count >= 6 && errors.sum == 0);
    number_list exact = select_numbers(found, "answers", "exact", "method=exact,threshold=900");
    ck_assert((exact.values[0] != exact.values[1]) == (_i == 0));
}
END_TEST

START_TEST(a_shed_stream_gives_unbiased_answers_and_honest_intervals)
{
    static const char *const queries[] = {
        "query=count", "query=f2",
        "query=sum 'source.generate.weights={type: uniform, min: 1, max: 9}'"};
    enum {
        TRIALS = 400
    };
    const result *found =
        run_config("kind: correlated\ntrials: 400\nmethods: exact\nthresholds: 700\n"
                   "sweep: {rate: 0.2, delta: 0.1}\n" GENERATED,
                   queries[_i]);
    double rmse = summary_mean(found, "metric=mae") * sqrt(M_PI / 2);
    ck_assert_double_gt(rmse, 0);
    ck_assert_double_lt(fabs(summary_mean(found, "metric=bias")), 4 * rmse / sqrt(TRIALS));
    ck_assert_double_gt(summary_mean(found, "metric=coverage"), 0.9 - 3 * sqrt(0.09 / TRIALS));
    ck_assert_double_lt(summary_mean(found, "metric=coverage"), 1);
}
END_TEST

START_TEST(passes_buy_memory_and_keep_the_promise)
{
    const result *found =
        run_config("kind: deletions\ntrials: 20\nthresholds: all\nanswers: none\n"
                   "sweep: {passes: [1, 10], epsilon: 0.2, delta: 0.1}\n" GENERATED,
                   "source.generate.deletions=0.3");
    ck_assert_double_eq(summary_mean(found, "passes=1,method=exact,metric=max_error"), 0);
    ck_assert_double_le(summary_mean(found, "passes=1,method=multipass,metric=exceed"), 0.1);
    ck_assert_double_le(summary_mean(found, "passes=10,method=multipass,metric=exceed"), 0.1);
    double peak = summary_mean(found, "passes=10,method=multipass,metric=bytes_peak");
    ck_assert_double_lt(peak,
                        summary_mean(found, "passes=1,method=multipass,metric=bytes_peak") / 10);
    assert_near(summary_mean(found, "passes=10,method=one_pass,metric=bytes_peak"), peak, 0.1);
    ck_assert_double_gt(summary_mean(found, "passes=10,method=one_pass,metric=max_error"),
                        2 * summary_mean(found, "passes=10,method=multipass,metric=max_error"));
}
END_TEST

START_TEST(deletions_from_a_file_cancel_exactly)
{
    write_file("f.csv", "id,size,change\na,-5,2\nb,10,1\na,-5,-2\nb,90000,3\nc,10,1\nc,10,-1\n");
    const result *found = run_config(
        "{kind: deletions, source: {file: f.csv, key: id, value: size, weight: change}, trials: 1,"
        " thresholds: [-1e300, 9.5, 10, 10.5, 1e300], sweep: {passes: [1, 2, 4]}}",
        _i ? "predicate=at_least" : "");
    const double expected[][5] = {{0, 0, 1, 1, 16}, {16, 16, 16, 9, 0}};
    assert_numbers(select_numbers(found, "answers", "exact", "method=multipass,passes=1"),
                   expected[_i], 5);
    assert_numbers(select_numbers(found, "answers", "estimate", "method=multipass,passes=4"),
                   expected[_i], 5);
    assert_numbers(select_numbers(found, "costs", "n_repeats", "method=one_pass"),
                   (double[]){5, 5, 5}, 3);
}
END_TEST

static const struct {
    const char *arguments, *cause;
} refusals[] = {
    {"query=f0 methods=tree", "not f0"},
    {"query=f1", "unknown correlated query"},
    {"'query={type: fk, k: 1.5}' methods=multilevel", "k = 1.5"},
    {"query=f0 sweep.rate=0.5", "rate must be 1"},
    {"query=f2 sweep.rate=0.5 source.generate.deletions=0.1", "without weights"},
    {"query=f2 source.generate.deletions=0.1", "kind: deletions"},
    {"query=f0 sweep.epsilon=1e-7", "less accuracy"},
    {"query=f0 thresholds=[]", "thresholds is empty"},
    {"query=f0 thresholds=[1,x]", "threshold"},
    {"query=f0 'source.where=value < -1'", "no tuples"},
    {"query=count 'sweep.drift={a: [{type: step, target: rate, at: 1s, factor: 0.5}]}'",
     "cannot drift"},
    {"kind=deletions query=f0", "only query is f2"},
    {"kind=deletions source.generate.values.integer=false", "whole number"},
    {"kind=deletions max_bytes=1e5", "more passes"},
    {"kind=deletions 'source={file: f.csv, key: id, value: size, weight: change}'",
     "(8) of tuple 2 end with weight -1"},
};

START_TEST(what_cannot_be_answered_is_refused_with_its_cause)
{
    write_file("x.yaml", "kind: correlated\ntrials: 1\n" GENERATED);
    write_file("f.csv", "id,size,change\na,5,1\na,8,-1\n");
    assert_refused(refusals[_i].cause, "weir run x.yaml %s --no-plots", refusals[_i].arguments);
}
END_TEST

START_TEST(the_drill_down_answers_the_three_questions)
{
    /* Sizes 1 to 99 from sources 1 to 99; and three flows of 600 from two sources. */
    const char *out =
        shell_ok("{ seq 99 | awk '{print $1, $1}'; echo 7 600; echo 7 600; echo 200 600; } |"
                 " \"$WEIR_BUILD\"/core/examples/drill_down");
    assert_contains(out, "median flow size: 52\n");
    assert_contains(out, "above 52: 49 (49 to 49)\n");
    assert_contains(out, "above 520: 2 (2 to 2)\n");
}
END_TEST

/* One seed's answers for F0 fail together, so it takes hundreds of seeds to tell 7% from 10%. */
START_TEST(real_traces_have_their_known_moments_and_keep_the_promise)
{
    static const struct {
        const char *file, *arguments;
        double whole;
    } known[] = {
        {"captures/wan-87s.pcap.gz", "query=f0 source.key=dst source.value=length trials=400", 817},
        {"captures/wan-87s.pcap.gz",
         "query=f2 source.key=src source.value=length trials=50 methods=tree", 52549791},
        {"streams/nycflights13.csv.gz",
         "query=f0 source.key=tailnum source.value=distance trials=2 methods=exact", 4043},
    };
    write_file("x.yaml",
               "{kind: correlated, predicate: at_least, sweep: {epsilon: 0.2, delta: 0.1}}");
    shell_ok("weir run x.yaml source.file=\"$WEIR_TEST_DATA/%s\" %s --no-plots -o x.h5",
             known[_i].file, known[_i].arguments);
    const result *found = load_result("x.h5");
    ck_assert_double_eq(select_numbers(found, "answers", "exact", "trial=0").values[0],
                        known[_i].whole);
    number_list failures = select_numbers(found, "summary", "mean", "metric=exceed");
    for (size_t i = 0; i < failures.count; i++)
        ck_assert_double_le(failures.values[i], 0.1);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(exact_answers_are_those_worked_out_by_hand, LENGTH(by_hand));
    ADD_LOOP_TEST(default_thresholds_spread_from_one_tuple_to_all, 2);
    ADD_TESTS(default_thresholds_of_tied_values_are_those_values);
    ADD_LOOP_TEST(threads_and_kernels_change_no_number, LENGTH(varied));
    ADD_LOOP_TEST(a_shed_stream_gives_unbiased_answers_and_honest_intervals, 3);
    ADD_LOOP_TEST(deletions_from_a_file_cancel_exactly, 2);
    ADD_LOOP_TEST(what_cannot_be_answered_is_refused_with_its_cause, LENGTH(refusals));
    ADD_TESTS(the_library_gives_the_bits_and_bytes_that_the_harness_reports,
              metrics_follow_from_the_answers, passes_buy_memory_and_keep_the_promise,
              the_drill_down_answers_the_three_questions);
    add_test(real_traces_have_their_known_moments_and_keep_the_promise, 3, true);
}
