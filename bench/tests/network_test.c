#include "tests/program.h"

#include <stdio.h>
#include <string.h>

/* Unshed, its operators cost 0.1, 0.32, 0.16, 0.32 and 0.24, and its queries' windows hold 4000,
 * 1000 and 4000 tuples. */
static const char worked_example[] =
    "kind: network\ntrials: 2\nwarmup: 10\nplanners: [hoeffding, clt]\nmethods: raw\n"
    "sources:\n"
    "  in: {generate: {duration: 100s, arrivals: {type: poisson, per_second: 10000},\n"
    "       values: {type: gamma, shape: 2, scale: 50},\n"
    "       columns: {a: {type: uniform, max: 100}, b: {type: uniform, max: 2}}}}\n"
    "operators:\n"
    "  O5: {input: O3, cost: 60us}\n"
    "  O1: {input: in, where: a < 80, cost: 10us}\n"
    "  O2: {input: O1, where: b < 1, cost: 40us}\n"
    "  O3: {input: O1, where: a < 40, cost: 20us}\n"
    "  O4: {input: O3, where: a < 10, cost: 80us}\n"
    "queries:\n"
    "  Q1: {input: O2, query: sum, window: {time: 1s}}\n"
    "  Q2: {input: O4, query: sum, window: {time: 1s}}\n"
    "  Q3: {input: O5, query: sum, window: {time: 1s}}\n"
    "sweep: {capacity: [0.1, 2]}\n";

static double mean_of(const result *from, const char *table_name, const char *column_name,
                      const char *where)
{
    number_list found = select_numbers(from, table_name, column_name, where);
    ck_assert_msg(found.count > 0, "no rows with %s", where);
    return found.sum / (double)found.count;
}

START_TEST(learned_plans_reach_the_worked_example)
{
    const result *made = run_config(worked_example, "");
    const struct {
        const char *where;
        double rate;
    } shedders[] = {{"planner=hoeffding,node=O1", 0.1163},
                    {"planner=hoeffding,node=O2", 0.5},
                    {"planner=hoeffding,node=O5", 0.5},
                    {"planner=clt,node=O1", 0.1359},
                    {"planner=clt,node=O2", 0.2784},
                    {"planner=clt,node=O3", 1},
                    {"planner=clt,node=O4", 1},
                    {"planner=clt,node=O5", 0.2784}};
    for (size_t i = 0; i < LENGTH(shedders); i++) {
        char where[100];
        snprintf(where, sizeof where, "capacity=0.1,%s", shedders[i].where);
        assert_near(mean_of(made, "nodes", "shedder_rate", where), shedders[i].rate, 0.05);
    }
    assert_near(mean_of(made, "nodes", "selectivity", "node=O4"), 0.25, 0.02);
    assert_near(mean_of(made, "networks", "overload", "capacity=0.1"), 11.4, 0.01);
    assert_near(mean_of(made, "networks", "utilisation", "capacity=0.1"), 1, 0.02);
    assert_near(mean_of(made, "bounds", "half_width", "capacity=0.1,planner=clt"), 0.1914, 0.02);
    assert_near(mean_of(made, "bounds", "half_width", "capacity=0.1,planner=hoeffding"), 0.4524,
                0.02);
    /* 540 windows place an RMSE within 3%. */
    assert_near(mean_of(made, "errors", "nrmse", "capacity=0.1,planner=clt"), 0.1914 / 1.96, 0.1);
    ck_assert_double_eq(mean_of(made, "networks", "worst_ratio", "capacity=0.1,planner=hoeffding"),
                        1);
    ck_assert_double_eq(mean_of(made, "errors", "mae", "capacity=2"), 0);
}
END_TEST

START_TEST(plans_follow_the_load_and_never_exceed_the_capacity)
{
    const result *made = run_config(
        worked_example, "trials=1 capacity=0.1 sources.in.generate.duration=40s "
                        "'planners=[hoeffding, posterior, {type: clt, objective: sum}]' "
                        "'drift={up: [{type: step, target: arrivals, at: 20s, factor: 4}]}'");
    number_list planned = select_numbers(made, "plans", "planned_load", "trial=0");
    ck_assert_uint_eq(planned.count, 3 * 40);
    for (size_t i = 0; i < planned.count; i++)
        ck_assert(planned.values[i] <= 0.1 && planned.values[i] > 0.0999);
    /* The step is news to the plan that meets it. */
    assert_near(mean_of(made, "plans", "load", "start=20"), 0.4, 0.1);
    assert_near(mean_of(made, "plans", "load", "start=30"), 0.1, 0.1);
    assert_near(mean_of(made, "plans", "offered_load", "start=30"), 4 * 1.14, 0.03);
}
END_TEST

START_TEST(the_posterior_planner_gains_where_dynamics_differ)
{
    shell_ok("weir run examples/network trials=1 capacity=1 sweep.drift.bursty=null --no-plots");
    const result *made = load_result("results/network.h5");
    double posterior = summary_mean(made, "metric=worst_ratio,planner=posterior,method=adaptive");
    ck_assert_double_lt(posterior, 0.72);
    ck_assert_double_lt(posterior,
                        summary_mean(made, "metric=worst_ratio,planner=clt,method=adaptive"));
    ck_assert_double_gt(summary_mean(made, "metric=worst_ratio,planner=posterior,method=raw"), 1);
}
END_TEST

static void assert_column(const result *from, const char *column_name, const char *where,
                          const double *expected, size_t count)
{
    number_list found = select_numbers(from, "answers", column_name, where);
    ck_assert_uint_eq(found.count, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq(found.values[i], expected[i]);
}

START_TEST(each_query_keeps_its_own_source_and_windows)
{
    write_file("a.csv", "time,port,size\n-0.5,1,1\n1.5,2000,2\n2,80,4\n5.9,25,8\n6,1,16\n");
    write_file("b.csv", "time,size\n3.5,5\n4,7\n4.5,9\n8,1\n");
    const result *made = run_config(
        "kind: network\ntrials: 1\nplanners: posterior\nmethods: adaptive\n"
        "sources: {a: {file: a.csv}, b: {file: b.csv, value: size}}\n"
        "operators: {low: {input: a, where: port < 1024, cost: 1us}}\n"
        "queries:\n"
        "  sliding: {input: low, query: sum, value: size, window: {time: 4s, slide: 2s}}\n"
        "  all: {input: a, query: count, window: {time: 3s}}\n"
        "  mean: {input: b, query: avg, window: {time: 3s}}\n"
        "  port: {input: a, query: median, value: port, window: {time: 6s}}\n",
        "");
    assert_column(made, "exact", "output=sliding", (double[]){1, 4, 12, 24}, 4);
    assert_column(made, "start", "output=sliding", (double[]){-2, 0, 2, 4}, 4);
    assert_column(made, "estimate", "output=all", (double[]){1, 2, 1, 1}, 4);
    assert_column(made, "estimate", "output=mean", (double[]){7, 1}, 2);
    assert_column(made, "start", "output=mean", (double[]){3, 6}, 2);
    assert_column(made, "exact", "output=port", (double[]){1, 80, 1}, 3);
}
END_TEST

START_TEST(a_cell_keeps_its_numbers_whatever_else_runs)
{
    const char *where = "metric=worst_ratio,capacity=0.1,planner=posterior,method=raw";
    double alone = summary_mean(
        run_config(worked_example,
                   "sources.in.generate.duration=20s capacity=0.1 planners=posterior -j1"),
        "%s", where);
    const result *among =
        run_config(worked_example, "sources.in.generate.duration=20s "
                                   "'capacity=[0.3, 0.1]' 'methods=[adaptive, raw]' "
                                   "'planners=[clt, posterior]' 'delta=[0.1, 0.2]' -j3");
    ck_assert_double_eq(summary_mean(among, "%s", where), alone);
}
END_TEST

static const struct {
    const char *overrides, *cause;
} mistakes[] = {
    {"operators.O1.input=O5", "the operators form a cycle, O5 -> O1 -> O3 -> O5"},
    {"operators.O2.input=O2", "cycle, O2 -> O2"},
    {"operators.O1.input=inn", "unknown input 'inn' of 'O1'; did you mean 'in'?"},
    {"queries.Q1.input=Q2", "is the query 'Q2'"},
    {"'queries.Q1.input=[O1, O2]'", "no joins"},
    {"queries.Q1=null", "operator 'O2' feeds no query"},
    {"'sources.spare={file: a.csv}'", "source 'spare' feeds no query"},
    {"'queries.O1={input: in}'", "'O1' is in both operators and queries"},
    {"'queries={}'", "queries must be a map"},
    {"'queries.Q1.window={tuples: 10}'", "must be by time"},
    {"'queries.Q1.query={type: quantile, q: [0.1, 0.9]}'", "one answer"},
    {"queries.Q1.value=c", "no column 'c'"},
    {"operators.O1.cots=1ms", "did you mean 'cost'?"},
    {"capacity=0", "capacity"},
    {"shedder=reservoir", "holds a pane before it decides"},
    {"shedder=by_value queries.Q1.value=a", "read several columns"},
    {"shedder=by_value queries.Q1.query=count", "plus_mean"},
    {"capacity=1e-6", "no feasible plan"},
    {"queries.Q2.min_rate=0.5", "at 0 s: no feasible plan"},
    {"replan=1ns", "the network advances by"},
    {"'drift={x: [{type: step, target: rate, at: 1s, factor: 2}]}'", "the planner sets it"},
    {"'sources.late={file: a.csv}' 'queries.Q4={input: late, query: count, window: {time: 1s}}'",
     "do not overlap in time"},
};

START_TEST(a_mistake_gets_a_clear_error)
{
    write_file("a.csv", "time\n1e9\n");
    write_file("net.yaml", worked_example);
    assert_refused(mistakes[_i].cause, "weir run net.yaml --no-plots %s", mistakes[_i].overrides);
}
END_TEST

/* Its load is 10, half of it for each query. */
static const char sum_and_mean[] =
    "kind: network\ntrials: 1\nwarmup: 5\nplanners: clt\nmethods: raw\n"
    "sources:\n"
    "  in: {generate: {duration: 30s, arrivals: {type: poisson, per_second: 1000},\n"
    "       values: {type: uniform, min: 100, max: 100.001}}}\n"
    "queries:\n"
    "  total: {input: in, query: sum, window: {time: 1s}, cost: 5ms}\n"
    "  mean: {input: in, query: avg, window: {time: 1s}, cost: 5ms, min_rate: 1e-9}\n";

/* So little spread earns the mean a rate near 1e-9. */
START_TEST(a_query_with_no_answers_leaves_the_worst_error_unknown)
{
    const result *made = run_config(sum_and_mean, "");
    ck_assert_double_eq(mean_of(made, "errors", "n_missing", "output=mean"),
                        mean_of(made, "answers", "window_index", "output=mean") * 2 + 1 - 5);
    ck_assert_double_gt(mean_of(made, "errors", "nrmse", "output=total"), 0);
    ck_assert_double_nan(mean_of(made, "networks", "worst_nrmse", "method=raw"));
    ck_assert_double_nan(mean_of(made, "networks", "worst_mre", "method=raw"));
}
END_TEST

START_TEST(notices_tell_of_unscored_queries_and_of_true_idleness)
{
    write_file("net.yaml", sum_and_mean);
    assert_contains(shell("weir run net.yaml --no-plots warmup=100").err,
                    "windows of 'total' is scored");
    assert_contains(shell("weir run net.yaml --no-plots capacity=11").err, "only bursts");
    shell_result busy = shell("weir run net.yaml --no-plots capacity=9 replan=30s");
    ck_assert_int_eq(busy.status, 0);
    ck_assert_ptr_null(strstr(busy.err, "only bursts"));
    ck_assert_ptr_null(strstr(busy.err, "is scored"));
}
END_TEST

/* `all` is shed once, and `part` twice, with a selection after its second shedder. */
static const char counted_example[] =
    "kind: network\ntrials: 2\nwarmup: 10\nplanners: [clt]\n"
    "methods: [raw, ratio, adaptive, {type: adaptive, label: counted, counted: true}]\n"
    "sources:\n"
    "  in: {generate: {duration: 110s, arrivals: {type: poisson, per_second: 2000},\n"
    "       values: {type: gamma, shape: 8, scale: 10}, columns: {a: {type: uniform, max: 1}}}}\n"
    "operators:\n"
    "  read: {input: in, cost: 100us}\n"
    "  most: {input: read, where: a < 0.9, cost: 100us}\n"
    "queries:\n"
    "  all: {input: read, query: count, window: {time: 1s}, cost: 100us, min_rate: 0.1}\n"
    "  part: {input: most, query: sum, window: {time: 2s, slide: 1s}, cost: 1ms}\n"
    "sweep: {capacity: [0.2], drift: {wild: [{type: jumps, target: arrivals, probability: 1, "
    "sigma: 0.2}]}}\n";

static double error_of(const result *made, const char *method, const char *query)
{
    return summary_mean(made, "metric=nrmse,method=%s,output=%s", method, query);
}

/* Of the 1 + 1/8 of raw's variance that `part` has for each tuple, the count removes 0.9. */
START_TEST(counts_pass_down_the_network)
{
    const result *made = run_config(counted_example, "answers=all");
    ck_assert_double_lt(error_of(made, "ratio", "all"), 1e-12);
    ck_assert_double_lt(error_of(made, "counted", "all"), 1e-12);
    ck_assert_double_lt(error_of(made, "ratio", "part"), 0.6 * error_of(made, "raw", "part"));
    ck_assert_double_lt(error_of(made, "counted", "part"),
                        0.6 * error_of(made, "adaptive", "part"));
    const result *plain = run_config(counted_example, "'methods=[raw, adaptive]' --force");
    ck_assert_double_eq(error_of(plain, "adaptive", "part"), error_of(made, "adaptive", "part"));
}
END_TEST

START_TEST(a_posterior_planner_that_is_shown_raw_answers_plans_as_clt_does)
{
    const result *made =
        run_config(counted_example, "'planners=[clt, posterior]' methods=raw planned_for=raw "
                                    "queries.all.min_rate=0.001");
    assert_near(mean_of(made, "nodes", "rate", "planner=posterior,node=part"),
                mean_of(made, "nodes", "rate", "planner=clt,node=part"), 0.01);
    ck_assert_uint_gt(
        select_numbers(made, "bounds", "coverage", "planner=posterior,method=raw").count, 0);
}
END_TEST

static const char *const shedders[] = {
    "bernoulli", "skips", "systematic", "blocks", "by_value", "{type: by_value, plus_mean: true}"};

/* 200 windows, half of them independent, place the bias within a tenth of the RMSE. */
START_TEST(every_shedder_that_decides_at_once_is_unbiased_in_a_network)
{
    char arguments[200];
    snprintf(arguments, sizeof arguments, "'shedder=%s' queries.all.query=sum", shedders[_i]);
    const result *made = run_config(counted_example, arguments);
    const char *methods[] = {"raw", "ratio"};
    for (size_t i = 0; i < LENGTH(methods); i++) {
        double bias = summary_mean(made, "metric=bias,method=%s,output=part", methods[i]);
        double rmse = summary_mean(made, "metric=rmse,method=%s,output=part", methods[i]);
        ck_assert_double_lt(fabs(bias), 0.4 * rmse);
        ck_assert_double_lt(error_of(made, methods[i], "part"), 0.1);
    }
    assert_near(summary_mean(made, "metric=utilisation,method=raw"), 1, 0.1);
    if (string_equal(shedders[_i], "by_value"))
        ck_assert_double_lt(error_of(made, "ratio", "all"), 1e-12);
}
END_TEST

START_TEST(a_real_trace_adds_up)
{
    shell_ok("weir run studies/network-trace trials=2 capacity=0.1 --no-plots "
             "sources.trace.file=$WEIR_TEST_DATA/captures/wan-87s.tcp.gz");
    const result *made = load_result("results/network-trace.h5");
    ck_assert_double_eq(
        select_numbers(made, "answers", "exact", "planner=clt,method=raw,output=packets").sum,
        27537);
    char served[40];
    snprintf(served, sizeof served, "%.0f\n",
             select_numbers(made, "answers", "exact", "planner=clt,method=raw,output=served").sum);
    ck_assert_str_eq(served, shell_ok("gzip -dc $WEIR_TEST_DATA/captures/wan-87s.tcp.gz | "
                                      "awk '$4 < 1024 { sum += $6 } END { print sum }'"));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(
        learned_plans_reach_the_worked_example, plans_follow_the_load_and_never_exceed_the_capacity,
        the_posterior_planner_gains_where_dynamics_differ,
        each_query_keeps_its_own_source_and_windows, a_cell_keeps_its_numbers_whatever_else_runs);
    ADD_LOOP_TEST(a_mistake_gets_a_clear_error, LENGTH(mistakes));
    ADD_TESTS(a_query_with_no_answers_leaves_the_worst_error_unknown,
              notices_tell_of_unscored_queries_and_of_true_idleness, counts_pass_down_the_network,
              a_posterior_planner_that_is_shown_raw_answers_plans_as_clt_does);
    ADD_LOOP_TEST(every_shedder_that_decides_at_once_is_unbiased_in_a_network, LENGTH(shedders));
    ADD_DATA_TESTS(a_real_trace_adds_up);
}
