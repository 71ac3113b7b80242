/* Values under names, order and colours that the result lacks. */
#include "tests/program.h"

#include <string.h>

static const char config[] =
    "{kind: shedding, trials: 2, query: sum, window: {tuples: 50}, answers: all, costs: false,\n"
    " methods: [raw, adaptive, law_zaniolo], source: {generate: {tuples: 200, values: "
    "lognormal}},\n"
    " bounds: [], sweep: {rate: [0.1, 0.4]}, figures: {},\n"
    " quick: {methods: [raw, adaptive], rate: [0.1]}}";

#define FIGURE(keys) "'figures={f: {x: rate, y: mre, series: method, " keys "}}'"
#define TABLE(keys) "'tables={t: {y: mre, " keys "}}'"

static const struct {
    const char *arguments, *warning; /* NULL for none */
} cases[] = {
    {FIGURE("colours: {adaptve: red}"),
     "figure 'f': 'adaptve' under colours is not in the result; the nearest is 'adaptive'"},
    {TABLE("names: {method: {plain: P}}"), "table 't': 'plain' under names is not in the result"},
    {TABLE("names: {mer: Error}"), "the nearest is 'mre'"},
    {TABLE("order: [raw, lawzaniolo]"), "the nearest is 'law_zaniolo'"},
    {TABLE("order: rwa"), "the nearest is 'raw'"},
    {TABLE("order: {method: rwa}"), "the nearest is 'raw'"},
    {TABLE("order: {rate: [0.4, 0.11]}"), "'0.11' under order"},
    {TABLE("names: {rate: {raw: Plain}}"), "'raw' under names"},
    {TABLE("where: {method: raw, rate: 0.1}, order: {rate: [.40]},"
           " names: {adaptive: A, rate: p, mre: E, sum: S, metric: {mae: M}}"),
     NULL},
    {TABLE("names: {raw: Plain}") " 'tables.t.from=errors' 'tables.t.order={trial: [1]}'", NULL},
    {"'figures={f: {type: quantiles, from: answers, x: start, y: relative_error, facet: method,"
     " where: {rate: 0.1}, names: {90%: High, median: Middle, relative_error: E}}}'",
     NULL},
    {"--quick " TABLE("order: [law_zaniolo, 0.4], names: {rate: {0.4: high}}"), NULL},
    {"--quick " TABLE("order: [adaptve]"), "the nearest is 'adaptive'"},
    {"'style={order: [hoeffding, 0.2], names: {bound: {range: R}, planner: {equal: E}}}'", NULL},
    {"'style={order: [adaptve]}'", "'adaptve' under style.order is not in the result"},
    {"'style={names: {metod: {raw: Plain}}}'", "the nearest is 'method'"},
};

START_TEST(a_lacking_value_gets_one_warning)
{
    write_file("c.yaml", config);
    shell_ok("weir run c.yaml %s 2> said", cases[_i].arguments);
    ck_assert_str_eq(shell("grep -c 'warning: .*not in the result' said").out,
                     cases[_i].warning ? "1\n" : "0\n");
    if (cases[_i].warning)
        assert_contains(read_file("said"), cases[_i].warning);
}
END_TEST

START_TEST(a_shard_may_lack_a_value)
{
    write_file("c.yaml", config);
    shell_ok("weir run c.yaml --shard 1/2 -o part.h5 " TABLE("order: [running_mean, rwa]"));
    const char *said = shell("weir table part.h5 t").err;
    assert_contains(said, "'rwa'");
    ck_assert(!strstr(said, "running_mean"));
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_lacking_value_gets_one_warning, LENGTH(cases));
    ADD_TESTS(a_shard_may_lack_a_value);
}
