/* A run computes only what no earlier work holds, and equals a fresh run. Real kills are in
 * full/interruptions.sh, and full/reuse.sh takes many more steps. */
#include "internal/hash.h"
#include "run/execute.h"
#include "run/parts.h"
#include "run/provenance.h"
#include "tests/program.h"

#include <stdlib.h>

enum {
    MOST_DIALS = 9,
    MOST_POSITIONS = 7
};

/* A dial is overrides of which one is in force. */
typedef struct {
    const char *config;
    const char *dials[MOST_DIALS][MOST_POSITIONS];
} changing_sweep;

#define STREAM                                                                                     \
    "source: {generate: {duration: 12s, arrivals: {type: poisson, per_second: 60}, "               \
    "values: {type: gamma, shape: 2, scale: 50}}}, window: {time: 1s}"
#define TRIALS                                                                                     \
    {                                                                                              \
        "trials=3", "trials=4", "trials=1", "trials=19"                                            \
    }
#define ANSWERS                                                                                    \
    {                                                                                              \
        "answers=first", "answers=all", "answers=none"                                             \
    }
#define RATES                                                                                      \
    {                                                                                              \
        "rate=[0.1, 0.4]", "rate=[0.4, 0.1]", "rate=[0.7, 0.1, 0.2, 0.4]", "rate=0.4"              \
    }
#define DELTAS                                                                                     \
    {                                                                                              \
        "delta=[0.05, 0.2]", "delta=[0.2, 0.05]", "delta=0.2"                                      \
    }

static const changing_sweep sweeps[] = {
    {"{kind: shedding, " STREAM ", query: sum, normality: all, horizon: 3}",
     {TRIALS,
      ANSWERS,
      RATES,
      DELTAS,
      {"epsilon=[0.1, 0.3]", "epsilon=0.3"},
      {"methods=[raw, law_zaniolo]", "methods=[adaptive, law_zaniolo, {type: raw, label: plain}]",
       "methods=[{type: law_zaniolo, label: old}, running_mean]",
       "methods=[raw, {type: raw, label: twin}, adaptive]",
       "methods=[{type: adaptive, label: raw}, running_mean]",
       "methods=[{type: law_zaniolo, label: adaptive}, {type: adaptive, label: law_zaniolo}]"},
      {"bounds=[clt]", "bounds=[{type: clt, label: normal}]", "bounds=[hoeffding, clt]"},
      {"drift={up: [{type: step, at: 6s, factor: 3}]}",
       "drift={none: [], jump: [{type: step, at: 6s, factor: 3}]}"},
      {"seed=1", "sweep.seed=[2, 1]", "sweep.query=[median, sum]"}}},
    {"{kind: shedding, " STREAM
     ", query: avg, methods: [raw, law_zaniolo, adaptive], costs: false}",
     {TRIALS,
      RATES,
      {"sweep.methods.law_zaniolo.slot=[3, 4]", "sweep.methods.law_zaniolo.slot=[5, 4, 3]",
       "methods.law_zaniolo.slot=4", "case={a: {}, b: {trials: 6}}"}}},
    {"{kind: shedding, plugins: [holt_winters.py], window: {tuples: 100}, query: sum, source: "
     "{generate: "
     "{tuples: 1200, values: lognormal, keys: {type: uniform, n: 4}}}}",
     {{"trials=2", "trials=3", "trials=1", "trials=18"},
      ANSWERS,
      RATES,
      {"shedder=blocks", "sweep.shedder=[varopt, bernoulli, blocks]",
       "sweep.shedder=[skips, reservoir, blocks]"},
      {"group_by=key", "case={all: {}, each: {group_by: key}}", "filter=key < 3"},
      {"methods=[raw, holt_winters_py]",
       "methods=[{type: holt_winters_py, label: mine}, ratio, raw]",
       "methods=[{type: adaptive, counted: true}, raw, ratio]"}}},
    {"{kind: classifier, source: {dataset: tic_tac_toe}, windows: 3}",
     {{"trials=2", "trials=3", "trials=1"},
      ANSWERS,
      RATES,
      {"methods=[raw, adaptive]", "methods=[adaptive, {type: raw, label: plain}, law_zaniolo]"}}},
    {"{kind: correlated, query: count, thresholds: [100, 900], source: {generate: {tuples: 500, "
     "keys: {type: uniform, n: 50}, values: {type: uniform, min: 0, max: 1000, integer: true}}}}",
     {{"trials=2", "trials=3", "trials=1"},
      ANSWERS,
      {"rate=1", "rate=[0.5, 1]"},
      {"epsilon=0.3", "epsilon=[0.4, 0.3]"},
      {"methods=[exact, tree]", "methods=[{type: tree, label: t}, multilevel, exact]"}}},
    {"{kind: deletions, thresholds: [5, 20], sweep: {epsilon: 0.5, delta: 0.3}, source: {generate: "
     "{tuples: 300, keys: {type: zipf, n: 20}, values: {type: uniform, min: 0, max: 31, integer: "
     "true}, deletions: 0.3}}}",
     {{"trials=2", "trials=3", "trials=1"},
      ANSWERS,
      {"passes=[2, 3]", "passes=[1, 3, 2]", "passes=3"}}},
    {"{kind: formula}",
     {RATES,
      DELTAS,
      {"bounds=[clt, hoeffding]", "bounds=[{type: clt, label: normal}, hoeffding]"},
      {"tuples=100", "sweep.tuples=[50, 100]"}}},
    {"{kind: network, sources: {net: {generate: {duration: 8s, arrivals: {type: poisson, "
     "per_second: 200}, values: {type: gamma, shape: 2, scale: 50}}}}, operators: {all: {input: "
     "net, cost: 2ms}}, queries: {total: {input: all, query: sum, value: value, cost: 2ms, window: "
     "{time: 1s}}}}",
     {{"trials=2", "trials=3", "trials=1"},
      ANSWERS,
      {"capacity=[0.2, 0.5]", "capacity=[0.5, 0.3, 0.2]", "capacity=0.5"},
      {"methods=[raw, adaptive]", "methods=[{type: adaptive, label: a}, running_mean]",
       "methods=[{type: raw, label: adaptive}]"},
      {"planners=[clt, posterior]", "planners=[{type: clt, label: normal}, posterior]"}}},
};

static size_t count_of(const char *const *positions)
{
    size_t count = 1; /* a dial has at least one */
    while (count < MOST_POSITIONS && positions[count])
        count++;
    return count;
}

/* Leaves what a killed run would: some of its units, saved as parts. */
static void save_some_units(char *const *overrides, size_t count, shard some)
{
    arena memory = {0};
    failure why;
    sweep_config config;
    ck_assert(sweep_config_load(&memory, "test.yaml", overrides, count, false, &config, &why) &&
              sweep_config_load_plugins(&config, &why));
    plan *work = plan_create(&config, some, &why);
    ck_assert_msg(work, "%s", why.message);
    result described = {0};
    provenance_record(work, "", &described);
    result_set(&described, "shard", "");
    output target = output_at("out.h5", &work->wanted, &described);
    ck_assert(output_lock(&target, &why));
    parts saved = parts_start(&target, work->unit_count);
    ck_assert_msg(execute_units(work, target.store, 2, parts_add, &saved, &why) &&
                      parts_save(&saved, &why),
                  "%s", why.message);
    parts_free(&saved);
    output_close(&target);
    result_free(&described);
    plan_destroy(work);
    arena_free(&memory);
}

#define RUN "weir run test.yaml --no-plots "

START_TEST(a_sweep_that_grows_shrinks_and_is_killed_equals_a_fresh_one)
{
    const changing_sweep *sweep = &sweeps[_i];
    const char *asked = getenv("WEIR_REUSE_STEPS");
    long steps = asked ? strtol(asked, NULL, 10) : 3, reuses = 0;
    write_file("test.yaml", sweep->config);
    shell_ok("cp \"$PROJECT/configs/plugins/holt_winters.py\" .");
    uint64_t random = (uint64_t)_i + 1;
    char *overrides[MOST_DIALS];
    size_t dials = 0;
    for (; dials < MOST_DIALS && sweep->dials[dials][0]; dials++)
        overrides[dials] = (char *)sweep->dials[dials][0];
    ck_assert(dials > 0);
    for (long step = 0; step <= steps; step++) {
        for (size_t turn = 0; step && turn < 3; turn++) {
            size_t dial = weir_random_next(&random) % dials;
            const char *const *positions = sweep->dials[dial];
            overrides[dial] = (char *)positions[weir_random_next(&random) % count_of(positions)];
            if (weir_random_next(&random) % 4 == 0)
                save_some_units(overrides, dials, (shard){weir_random_next(&random) % 3, 3});
        }
        text line = {0};
        for (size_t i = 0; i < dials; i++)
            text_printf(&line, " '%s'", overrides[i]);
        shell_result ran = shell(RUN "-o out.h5 %s", line.bytes);
        ck_assert_msg(ran.status == 0, "%s: %.1000s", line.bytes, ran.err);
        reuses += strstr(ran.err, "reused") != NULL;
        ran = step ? shell("rm -f fresh.h5 && " RUN "-o fresh.h5 %s >/dev/null 2>&1 && "
                           "weir diff out.h5 fresh.h5 && test ! -e out.h5.parts",
                           line.bytes)
                   : ran;
        ck_assert_msg(ran.status == 0, "step %ld,%s: %.1000s", step, line.bytes, ran.out);
        free(line.bytes);
    }
    ck_assert_int_ge(reuses, (steps + 1) / 2);
}
END_TEST

static const char config[] =
    "{kind: shedding, trials: 4, source: {file: a.csv, value: size}, window: {tuples: 50}, "
    "query: sum, methods: [raw, adaptive], sweep: {rate: [0.1, 0.5]}}";

static void start(void)
{
    write_file("test.yaml", config);
    shell_ok("(echo size; seq 500) > a.csv; (echo size; seq 2 501) > b.csv");
}

static const char *what_is_new(const char *arguments)
{
    return strstr(shell_ok("weir plan test.yaml %s", arguments), "new: ");
}

START_TEST(plan_says_what_is_new)
{
    start();
    assert_contains(what_is_new(""), "new: all of it");
    shell_ok(RUN);
    assert_contains(what_is_new("methods.adaptive.label=mine 'rate=[0.5, 0.1]'"), "new: nothing");
    assert_contains(what_is_new("trials=5"), "new: 20% of it");
    assert_contains(what_is_new("trials=5"), "trials 4 to 4\n");
    assert_contains(what_is_new("'rate=[0.1, 0.2, 0.5]'"), "  rate (1): 0.2\n");
    assert_contains(what_is_new("'methods=[law_zaniolo, raw, adaptive]'"),
                    "methods: law_zaniolo\n");
    assert_contains(what_is_new("'sweep.source.file=[b.csv, a.csv]'"), "source.file (1): b.csv\n");
    assert_contains(what_is_new("methods.adaptive.guard=false"), "methods: adaptive\n");
    shell_ok("cp b.csv a.csv");
    assert_contains(what_is_new(""), "new: all of it");
    ck_assert_str_eq(shell_ok("ls -A results"), "test.h5\n");
}
END_TEST

/* Times never repeat, so equal ones were not measured again. */
START_TEST(a_reused_method_is_not_run_again)
{
    start();
    double before =
        summary_mean(run_config(config, ""), "rate=0.1,metric=ns_per_tuple,method=adaptive");
    const result *grown =
        run_config(config, "'methods=[{type: adaptive, label: a}, running_mean]'");
    assert_near(summary_mean(grown, "rate=0.1,metric=ns_per_tuple,method=a"), before, 0);
    ck_assert_double_ne(
        summary_mean(run_config(config, "--force"), "rate=0.1,metric=ns_per_tuple,method=adaptive"),
        before);
}
END_TEST

START_TEST(only_sound_parts_are_reused)
{
    start();
    save_some_units(NULL, 0, (shard){0, 2});
    save_some_units(NULL, 0, (shard){1, 2});
    shell_result ran = shell("truncate -s 3000 out.h5.parts/*1.h5 && " RUN "-o out.h5");
    assert_contains(ran.err, "does not read back");
    assert_contains(ran.err, "resuming: reused 50% of the work");
    /* The fault may be one that passes, such as a lack of permission, so the part is kept. */
    shell_ok("weir verify out.h5 && test ! -e out.h5.parts && ls out.h5.previous/1.parts/*1.h5");
}
END_TEST

START_TEST(the_parts_of_other_work_are_set_aside_and_found_again)
{
    start();
    save_some_units(NULL, 0, (shard){0, 2});
    assert_contains(shell(RUN "-o out.h5 seed=2").err, "moved it to out.h5.previous/1.parts");
    assert_contains(shell(RUN "-o out.h5").err, "resuming: reused 50% of the work");
}
END_TEST

START_TEST(the_stored_config_has_the_default_methods_and_bounds)
{
    start();
    const char *stored = result_get(run_config(config, "methods=null"), "config");
    assert_contains(stored, "methods: [raw, running_mean, law_zaniolo, adaptive]\n");
    assert_contains(stored, "bounds: [clt, hoeffding]\n");
    write_file("test.yaml", stored);
    assert_contains(shell(RUN).err, "up to date");
}
END_TEST

/* More rows than memory holds, with the trials of each window emitted side by side. */
START_TEST(rows_that_pass_through_the_disk_keep_their_order)
{
    const result *made =
        run_config("{kind: shedding, trials: 5, answers: all, methods: [raw, running_mean], "
                   "source: {generate: {tuples: 4e4, values: lognormal}}, window: {tuples: 2}, "
                   "query: sum, sweep: {rate: 1}, costs: false}",
                   "");
    const table *answers = result_table(made, "answers");
    ck_assert_uint_eq(answers->rows, 200000);
    const int64_t *trials = table_find(answers, "trial")->integers,
                  *windows = table_find(answers, "window_index")->integers;
    const double *exact = table_find(answers, "exact")->reals;
    size_t wrong = 0;
    for (int64_t row = 0; row < 200000; row++)
        wrong += trials[row] != row / 20000 % 5 || windows[row] != row % 20000 ||
                 exact[row] != exact[row % 20000] ||
                 column_code(table_find(answers, "method"), (size_t)row) != 1 + row / 100000;
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_sweep_that_grows_shrinks_and_is_killed_equals_a_fresh_one, LENGTH(sweeps));
    ADD_TESTS(plan_says_what_is_new, a_reused_method_is_not_run_again, only_sound_parts_are_reused,
              the_parts_of_other_work_are_set_aside_and_found_again,
              the_stored_config_has_the_default_methods_and_bounds,
              rows_that_pass_through_the_disk_keep_their_order);
}
