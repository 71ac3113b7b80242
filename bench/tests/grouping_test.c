/* The key `group_by` of a shedding sweep. */
#include "internal/hash.h"
#include "tests/estimating.h"

#include <stdio.h>

static const char from_table[] = "kind: shedding\ntrials: 3\nsource: {file: a.csv}\n"
                                 "window: {time: 2s}\nquery: sum\ngroup_by: host\n"
                                 "methods: [raw, ratio, adaptive]\nsweep: {rate: [0.2, 1]}\n";

/* Hosts come and go, and some cells are missing. */
static void write_table(void)
{
    text rows = {0};
    uint64_t state = 1;
    text_add(&rows, "time,value,host,port\n");
    for (int i = 0; i < 600; i++) {
        int host = i / 100 + (int)(8 * pow(weir_random_unit(&state), 3));
        text_printf(&rows, "%d,%.2f,", i / 30, 50 * weir_random_unit(&state) - 5);
        if (i % 41)
            text_printf(&rows, "h%d", host);
        text_printf(&rows, ",%d\n", i % 3 ? 80 : 443);
    }
    write_text("a.csv", &rows);
}

/* Works out every window's groups with pandas, and then the metrics from the answers. */
static const char by_pandas[] =
    "import pandas as pd\n"
    "rows = pd.read_csv('a.csv').dropna()\n"
    "answers, errors = pd.read_csv('answers.csv'), pd.read_csv('errors.csv')\n"
    "for query, keys, slide, rows in [('sum', ['host'], 2, rows), ('mean', ['host'], 1, rows),\n"
    "        ('count', ['host', 'port'], 2, rows[rows.value > 10])][CASE:CASE + 1]:\n"
    "    names = rows[keys].astype(str).agg('|'.join, axis=1)\n"
    "    exact = pd.concat({start: rows[rows.time.between(start, start + 1)].groupby(names).value\n"
    "                       .agg(query) for start in range(0, 19, slide)})\n"
    "for (rate, method), got in answers.groupby(['rate', 'method']):\n"
    "    asked = got[got.tuples > 0].set_index(['start', 'output']).sort_index()\n"
    "    assert list(asked.index) == list(exact.index)\n"
    "    assert abs(asked.exact.values - exact.values).max() < 1e-9\n"
    "    assert (got[got.tuples == 0].exact == 0).all()\n"
    "    row = errors.query('rate == @rate and method == @method and trial == 0').iloc[0]\n"
    "    mae = (got.estimate - got.exact).abs().sum() / asked.estimate.count()\n"
    "    assert abs(row.mae - mae) < 1e-9 and (mae < 1e-9) == (rate == 1)\n"
    "    assert abs(row.missed_groups - (asked.estimate.fillna(0) == 0).mean()) < 1e-12\n"
    "    assert row.n_windows == len(range(0, 19, slide))\n"
    "assert len(errors) == 2 * 3 * 3 and answers.method.nunique() == 3\n";

START_TEST(exact_answers_and_metrics_are_those_of_pandas)
{
    const char *cases[] = {
        "", "query=avg window.slide=1s shedder=reservoir",
        "query=count 'group_by=[host, port]' 'filter=value > 10' shedder=blocks"};
    write_table();
    write_file("check.py", by_pandas);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        run_config(from_table, cases[i]);
        shell_ok(
            "mkdir %zu && cd %zu && cp ../a.csv . && for name in answers errors; do weir table "
            "../results/test.h5 $name --format csv > $name.csv || exit; done",
            i, i);
    }
    shell_ok("$WEIR_PYTHON -c \"import os\nfor CASE in range(3):\n os.chdir(str(CASE)); "
             "exec(open('../check.py').read()); os.chdir('..')\"");
}
END_TEST

static const char generated[] =
    "kind: shedding\ntrials: 4\nwindow: {time: 1s}\nquery: sum\ngroup_by: key\ncosts: false\n"
    "source: {generate: {duration: 60s, arrivals: {type: poisson, per_second: 500},\n"
    "         values: {type: gamma, shape: 2, scale: 50}, keys: {type: zipf, n: 20}}}\n"
    "methods: [raw, ratio, {type: adaptive, counted: true}]\nsweep: {rate: [0.05]}\n";

static const char *const shedders[] = {"bernoulli", "skips",    "systematic", "blocks",
                                       "reservoir", "by_value", "varopt"};

/* Shares learned from n windows leave sqrt(0.05 + 1 / n) of raw's error: 0.34 over these 60. */
START_TEST(every_shedder_serves_groups)
{
    char arguments[100];
    snprintf(arguments, sizeof arguments, "shedder=%s answers=all", shedders[_i]);
    const result *made = run_config(generated, arguments);
    ck_assert_double_lt(summary_mean(made, "metric=error_ratio,method=adaptive"), 0.45);
    ck_assert_double_gt(summary_mean(made, "metric=coverage,method=adaptive"), 0.93);
    ck_assert_double_lt(summary_mean(made, "metric=coverage,method=raw"), 0.8);
    ck_assert_double_eq(summary_mean(made, "metric=missed_groups,method=ratio"),
                        summary_mean(made, "metric=missed_groups,method=raw"));

    /* The group has 3.5 sampled tuples in each of 240 answers, each off by at most 65%. */
    number_list raw = select_numbers(made, "answers", "estimate", "method=raw,output=2");
    number_list exact = select_numbers(made, "answers", "exact", "method=raw,output=2");
    assert_near(raw.sum, exact.sum, 4 * 0.65 / sqrt(240));
}
END_TEST

START_TEST(one_group_is_answered_as_no_groups_are)
{
    const result *grouped = run_config(generated, "source.generate.keys.n=1 warmup=5 epsilon=0.2");
    const result *plain = run_config(generated, "group_by=null warmup=5 epsilon=0.2 bounds=clt");
    const char *metrics[] = {"mae",         "mre",    "rmse", "bias",
                             "error_ratio", "exceed", "kept", "n_windows"};
    for (size_t i = 0; i < LENGTH(metrics); i++)
        assert_near(summary_mean(grouped, "metric=%s,method=adaptive", metrics[i]),
                    summary_mean(plain, "metric=%s,method=adaptive", metrics[i]), 1e-9);
    const char *of_intervals[] = {"coverage", "miss_low", "half_width"};
    for (size_t i = 0; i < LENGTH(of_intervals); i++)
        assert_near(summary_mean(grouped, "metric=%s,method=raw", of_intervals[i]),
                    summary_mean(plain, "metric=%s,method=raw,moments=sample", of_intervals[i]),
                    1e-9);
}
END_TEST

START_TEST(a_cell_keeps_its_numbers_whatever_else_runs)
{
    const result *alone =
        run_config(generated, "trials=2 'methods=[{type: adaptive, counted: true}]' -j 1");
    const result *among = run_config(generated, "trials=9 'rate=[0.2, 0.05]' -j 3 --force");
    const char *where = "method=adaptive,rate=0.05,trial=1";
    ck_assert_double_eq(select_numbers(alone, "errors", "error_ratio", where).sum,
                        select_numbers(among, "errors", "error_ratio", where).sum);
}
END_TEST

START_TEST(changes_and_costs_are_recorded)
{
    const char *few = "trials=1 costs=true 'drift={step: [{type: step, at: 30s, factor: 2}]}'";
    const result *made = run_config(generated, few);
    ck_assert_double_eq(select_numbers(made, "changes", "time", "trial=0").sum, 30);
    ck_assert_double_gt(summary_mean(made, "metric=bytes,method=raw"), 20 * 200);
    ck_assert_double_gt(summary_mean(made, "metric=latency_p99_ns,method=adaptive"), 0);
}
END_TEST

START_TEST(what_cannot_be_grouped_is_refused_before_any_work)
{
    write_table();
    write_file("a.yaml", from_table);
    assert_refused("not for 'median'", "weir plan a.yaml query=median");
    assert_refused("the only bound is clt", "weir plan a.yaml 'bounds=[clt, hoeffding]'");
    assert_refused("all_windows", "weir plan a.yaml 'bounds={type: clt, all_windows: true}'");
    assert_refused("normality", "weir plan a.yaml normality=all");
    assert_refused("no column 'hots'", "weir plan a.yaml group_by=hots");
    write_file("b.yaml", generated);
    assert_refused(
        "groups may be alive at once, and the limit is 5000000",
        "weir plan b.yaml source.generate.keys=distinct source.generate.arrivals.per_second=1e7");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(exact_answers_and_metrics_are_those_of_pandas, one_group_is_answered_as_no_groups_are,
              a_cell_keeps_its_numbers_whatever_else_runs, changes_and_costs_are_recorded,
              what_cannot_be_grouped_is_refused_before_any_work);
    ADD_LOOP_TEST(every_shedder_serves_groups, LENGTH(shedders));
}
