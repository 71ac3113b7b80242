/* Every method that makes a promise, on real streams and in both directions. It prints the rates.
 */
#include "tests/program.h"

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

void add_tests(void)
{
    add_test(failures_stay_under_delta, LENGTH(streams) * LENGTH(queries), true);
}
