/* Every method that makes a promise, on real streams and in both directions. It prints the rates.
 */
#include "tests/program.h"

#include <gsl/gsl_cdf.h>
#include <stdio.h>

static const struct {
    const char *name, *source;
} streams[] = {
    {"wan-87s", "captures/wan-87s.pcap.gz, key: src, value: length"},
    {"wan-87s pairs", "captures/wan-87s.pcap.gz, key: [src, dst], value: time"},
    {"flights", "streams/nycflights13.csv.gz, key: tailnum, value: dep_delay"},
};

#define TREES "tree, {type: tree, label: strict, profile: strict}"

static const struct {
    const char *query, *methods, *weights;
    int trials; /* more for F0, whose sketches are sized closer to delta */
} queries[] = {
    {"count", "multilevel, tree", "", 1},
    {"sum", "multilevel, tree", "weight", 1},
    {"f0", "multilevel, ads, grid", "", 400},
    {"f2", "multilevel, " TREES, "", 50},
    {"{type: fk, k: 3}", "multilevel, " TREES, "", 50},
    {"{type: fk, k: 4}", "multilevel, " TREES, "", 50},
};

START_TEST(failures_stay_under_delta)
{
    size_t stream = _i / LENGTH(queries), query = _i % LENGTH(queries);
    const char *weight = !*queries[query].weights ? ""
                         : stream < 2             ? ", weight: length"
                                                  : ", weight: distance";
    const result *found = run_config(
        string_printf("{kind: correlated, trials: %d, query: %s, methods: [%s], answers: none,"
                      " source: {file: %s%s}, sweep: {epsilon: 0.2, delta: 0.1, predicate: "
                      "[at_most, at_least]}}",
                      queries[query].trials, queries[query].query, queries[query].methods,
                      test_data_path(streams[stream].source), weight),
        "");
    number_list failures = select_numbers(found, "summary", "mean", "metric=exceed");
    printf("%-13s %-16s", streams[stream].name, queries[query].query);
    for (size_t i = 0; i < failures.count; i++)
        printf(" %4.1f%%", 100 * failures.values[i]);
    printf("  (%s; at most, then at least)\n", queries[query].methods);
    fflush(stdout);
    ck_assert_uint_ge(failures.count, 4);
    for (size_t i = 0; i < failures.count; i++)
        ck_assert_double_le(failures.values[i], 0.1);
    if (queries[query].trials == 1)
        ck_assert_double_eq(select_numbers(found, "errors", "exceed", "method=tree").sum, 0);
}
END_TEST

static const struct {
    const char *query, *method;
    double epsilon, delta;
} smallest[] = {{"f0", "coded_grid", 0.05, 0.05}, {"f2", "block_tree", 0.2, 0.1}};

START_TEST(no_threshold_of_the_smallest_sketches_fails_more_than_delta)
{
    enum {
        SEEDS = 400
    };
    size_t stream = _i / LENGTH(smallest), which = _i % LENGTH(smallest);
    double epsilon = smallest[which].epsilon, delta = smallest[which].delta;
    const result *found = run_config(
        string_printf("{kind: correlated, trials: %d, query: %s, methods: [%s], answers: all, "
                      "predicate: at_least, source: {file: %s}, sweep: {epsilon: %g, delta: %g}}",
                      SEEDS, smallest[which].query, smallest[which].method,
                      test_data_path(streams[stream].source), epsilon, delta),
        "");
    number_list exact = select_numbers(found, "answers", "exact", ""),
                estimates = select_numbers(found, "answers", "estimate", "");
    size_t thresholds = exact.count / SEEDS;
    unsigned worst = 0;
    for (size_t threshold = 0; threshold < thresholds; threshold++) {
        unsigned failures = 0;
        for (size_t row = threshold; row < exact.count; row += thresholds)
            failures +=
                fabs(estimates.values[row] - exact.values[row]) > epsilon * exact.values[row];
        worst = failures > worst ? failures : worst;
    }
    double pooled = summary_mean(found, "metric=exceed"),
           doubtful = summary_mean(found, "metric=doubtful");
    printf("%-13s %-10s delta %-4g failed %.1f%%, worst threshold %.1f%%, doubtful %.1f%%\n",
           streams[stream].name, smallest[which].method, delta, 100 * pooled, 100.0 * worst / SEEDS,
           100 * doubtful);
    fflush(stdout);
    ck_assert(thresholds > 20 && pooled <= 0.6 * delta && doubtful <= delta / 2);
    /* One false alarm in a hundred, over all the thresholds. */
    ck_assert(!worst || gsl_cdf_binomial_Q(worst - 1, delta, SEEDS) > 0.01 / (double)thresholds);
}
END_TEST

void add_tests(void)
{
    add_test(no_threshold_of_the_smallest_sketches_fails_more_than_delta,
             LENGTH(streams) * LENGTH(smallest), true);
    add_test(failures_stay_under_delta, LENGTH(streams) * LENGTH(queries), true);
}
