/* Plug-ins in sweeps and in other commands, beside the built-ins that they imitate. */
#include "tests/program.h"

#include <string.h>

static const char stream[] =
    "kind: shedding\ntrials: 20\nanswers: all\nwindow: {tuples: 200}\nquery: sum\n"
    "source: {generate: {tuples: 4000, values: {type: uniform, min: 1, max: 9}}}\n"
    "sweep: {rate: [0.1, 0.4]}\n";

static const result *sweep(const char *more, const char *arguments)
{
    static arena memory;
    return run_config(arena_printf(&memory, "%s%s", stream, more), arguments);
}

static void assert_same(const result *from, const char *table_name, const char *column_name,
                        const char *one, const char *other, double relative)
{
    number_list ours = select_numbers(from, table_name, column_name, one);
    number_list theirs = select_numbers(from, table_name, column_name, other);
    ck_assert(ours.count > 0 && ours.count == theirs.count);
    size_t differing = 0;
    for (size_t i = 0; i < ours.count; i++)
        differing +=
            !(fabs(ours.values[i] - theirs.values[i]) <= relative * fabs(theirs.values[i]));
    ck_assert_msg(!differing, "%zu cells of %s differ between %s and %s", differing, column_name,
                  one, other);
}

#define BUILD_HOLT                                                                                 \
    "cc -O1 -shared -fPIC -I\"$PROJECT/core/include\" "                                            \
    "\"$PROJECT/configs/plugins/holt_winters.c\" -o libholt.so"

START_TEST(holt_winters_agrees_in_c_and_in_python)
{
    shell_ok(BUILD_HOLT " && cp \"$PROJECT/configs/plugins/holt_winters.py\" .");
    const result *made = sweep("plugins: [libholt.so, holt_winters.py]\n"
                               "methods: [{type: holt_winters, period: 3, alpha: 0.4},"
                               " {type: holt_winters_py, period: 3, alpha: 0.4}]\n",
                               "");
    assert_same(made, "answers", "estimate", "method=holt_winters", "method=holt_winters_py",
                1e-12);
    assert_same(made, "answers", "sd", "method=holt_winters", "method=holt_winters_py", 1e-12);
    ck_assert(summary_mean(made, "metric=error_ratio,rate=0.1,method=holt_winters") < 1);
    /* A call of Python takes a microsecond at the very least, and only the child spends it. */
    ck_assert(summary_mean(made, "metric=ns_per_tuple,rate=0.1,method=holt_winters_py") >
              1e3 / 200);
    ck_assert(summary_mean(made, "metric=bytes,rate=0.1,method=holt_winters_py") >= 48);
    ck_assert(isnan(select_numbers(made, "costs", "bytes_jemalloc", "method=holt_winters_py").sum));
    assert_contains(shell_ok("weir list holt_winters --plugin libholt.so"), "default 0.3");
    assert_refused("at most 1", "weir plan test.yaml methods.holt_winters.alpha=2");
}
END_TEST

static const char smooth[] =
    "import numpy as np, weir\n"
    "class Smooth(weir.Method):\n"
    "    name = 'smooth'\n"
    "    def __init__(self, weight: float = 0.3):\n"
    "        self.weight, self.level = weight, None\n"
    "    def update(self, window):\n"
    "        self.level = window.raw if self.level is None else self.level + self.weight * "
    "(window.raw - self.level)\n"
    "        return self.level, window.variance\n"
    "class Stored(weir.Sketch):\n"
    "    name = 'stored'\n"
    "    def start(self, setting): self.parts = []\n"
    "    def update(self, keys, values, weights): self.parts.append((keys.copy(), values.copy()))\n"
    "    def query(self, threshold): return len(np.unique(np.concatenate([k[v <= threshold] for k, "
    "v in self.parts])))\n"
    "    def bytes(self): return sum(k.nbytes + v.nbytes for k, v in self.parts)\n";

START_TEST(a_third_language_speaks_the_protocol)
{
    write_file("smooth.py", smooth);
    shell_ok("cp \"$PROJECT/configs/plugins/smooth.pl\" .");
    const result *made =
        sweep("plugins: [smooth.py, smooth.pl]\nmethods: [raw, smooth, smooth_pl]\n",
              "'sweep.methods.smooth.weight=[0.3, 1]'");
    assert_same(made, "answers", "estimate", "method=smooth_pl,methods.smooth.weight=0.3",
                "method=smooth,methods.smooth.weight=0.3", 0);
    assert_same(made, "answers", "estimate", "method=raw,methods.smooth.weight=1",
                "method=smooth,methods.smooth.weight=1", 1e-15);
    ck_assert(isnan(select_numbers(made, "costs", "bytes", "method=smooth").sum));
}
END_TEST

START_TEST(a_stored_stream_is_an_exact_sketch)
{
    write_file("smooth.py", smooth);
    const result *made = run_config(
        "kind: correlated\ntrials: 2\nplugins: smooth.py\nquery: f0\nmethods: [stored, grid]\n"
        "thresholds: [-5, 3, 70]\nsource: {generate: {tuples: 3000, keys: {type: uniform, n: 900},"
        " values: {type: uniform, min: -20, max: 100}}}\n",
        "");
    ck_assert(summary_mean(made, "metric=max_error,method=stored") == 0);
    ck_assert(summary_mean(made, "metric=bytes,method=stored") >= 16 * 3000);
    assert_contains(shell_ok("weir check-plugin smooth.py"), "0 of 7 checks failed");
}
END_TEST

START_TEST(the_epsilon_of_rarity_is_additive)
{
    write_file("half.py",
               "import weir\nclass Half(weir.Sketch):\n    name, guaranteed = 'half', True\n"
               "    def start(self, setting): assert setting.seed < 2**53\n"
               "    def update(self, keys, values, weights): pass\n"
               "    def query(self, threshold): return 0.5\n");
    const result *made = run_config(
        "kind: correlated\ntrials: 1\nplugins: half.py\nquery: rarity\nmethods: [half]\n"
        "thresholds: [1]\nsweep: {epsilon: 0.25}\n"
        "source: {generate: {tuples: 100, keys: {type: uniform, n: 90}, values: uniform}}\n",
        "");
    ck_assert(select_numbers(made, "answers", "low", "").sum == 0.25);
    ck_assert(select_numbers(made, "answers", "high", "").sum == 0.75);
}
END_TEST

static const char imitations[] =
    "import numpy as np, statistics, weir\n"
    "class Resummed(weir.Method):\n"
    "    name, needs_samples = 'resummed', True\n"
    "    def update(self, window):\n"
    "        assert (window.arrived == 200).all() and window.index >= 0\n"
    "        return [np.sum(values / chances) for values, chances in window.samples], None\n"
    "class Normal(weir.Bound):\n"
    "    name, needs_samples = 'normal', True\n"
    "    def start(self, setting):\n"
    "        assert (setting.min, setting.max) == (0, 10)\n"
    "        self.z = statistics.NormalDist().inv_cdf(1 - setting.delta / 2)\n"
    "    def interval(self, window):\n"
    "        own = [np.sum(v * v * (1 - p) / p**2) for v, p in window.samples]\n"
    "        assert np.allclose(own, window.variance)\n"
    "        return window.raw - self.z * np.sqrt(own), window.raw + self.z * np.sqrt(own)\n"
    "class Weighted(weir.Shedder):\n"
    "    name = 'weighted'\n"
    "    def __init__(self, claim: float = 1): self.claim = claim\n"
    "    def start(self, setting): self.random = np.random.default_rng(setting.seed)\n"
    "    def shed(self, pane):\n"
    "        chances = 1 - (1 - pane.rate) ** (pane.values / 5)\n"
    "        return self.random.random(len(chances)) < chances, chances * self.claim\n";

START_TEST(methods_and_bounds_see_the_built_ins_samples)
{
    write_file("own.py", imitations);
    const result *made = sweep("plugins: own.py\nmethods: [raw, resummed]\ncosts: false\n"
                               "bounds: [clt, {type: normal, min: 0, max: 10}]\n",
                               "");
    assert_same(made, "answers", "estimate", "method=resummed", "method=raw", 1e-12);
    assert_same(made, "bounds", "half_width", "bound=normal", "bound=clt,moments=sample,method=raw",
                1e-9);
}
END_TEST

START_TEST(a_classifiers_counts_have_samples_of_their_own)
{
    write_file("own.py", "import weir\n"
                         "class Resummed(weir.Method):\n"
                         "    name, needs_samples = 'resummed', True\n"
                         "    def update(self, window):\n"
                         "        return [sum(v / p) for v, p in window.samples], None\n");
    const result *made = run_config("kind: classifier\ntrials: 2\nwindows: 3\nwarmup: 0\n"
                                    "source: {dataset: tic_tac_toe}\nplugins: own.py\n"
                                    "methods: [raw, resummed]\nsweep: {rate: 0.25}\n",
                                    "");
    assert_same(made, "errors", "accuracy", "method=resummed", "method=raw", 0);
}
END_TEST

START_TEST(a_bound_can_hold_for_all_windows)
{
    write_file("own.py", imitations);
    const result *made = sweep(
        "plugins: own.py\nmethods: raw\ncosts: false\nbounds: [{type: clt, all_windows: true},"
        " {type: normal, min: 0, max: 10, all_windows: true}]\n",
        "");
    assert_same(made, "bounds", "half_width", "bound=normal", "bound=clt,moments=sample,method=raw",
                1e-9);
}
END_TEST

START_TEST(a_shedder_is_unbiased_whatever_the_threads_and_shards)
{
    write_file("own.py", imitations);
    const result *made =
        sweep("plugins: own.py\nshedder: weighted\nmethods: [raw, resummed, ratio]\n", "-j 2");
    assert_same(made, "answers", "estimate", "method=resummed", "method=raw", 1e-12);
    /* 400 windows, at four standard errors. */
    ck_assert(fabs(summary_mean(made, "metric=bias,method=raw,rate=0.1")) <
              4 * summary_mean(made, "metric=rmse,method=raw,rate=0.1") / 20);
    shell_ok("weir run test.yaml -j 1 --no-plots -o one.h5 && for i in 0 1; do"
             " weir run test.yaml --shard $i/2 -o $i.h5; done &&"
             " weir merge 0.h5 1.h5 -o joined.h5 && weir diff one.h5 joined.h5");
}
END_TEST

START_TEST(an_edit_recomputes_and_a_result_loads_no_code)
{
    write_file("factor.py", "FACTOR = 2\n");
    write_file("scaled.py",
               "import weir, factor\nopen('loaded', 'w')\n"
               "class Scaled(weir.Method):\n    name = 'scaled'\n"
               "    def update(self, window): return window.raw * factor.FACTOR, None\n");
    const char *config =
        "plugins: [{file: scaled.py, depends: factor.py}]\nmethods: [scaled]\ncosts: false\n";
    double twice = select_numbers(sweep(config, ""), "answers", "estimate", "").sum;
    shell_ok("weir run test.yaml --no-plots -o r.h5 && rm loaded && weir table r.h5 && weir diff "
             "r.h5 r.h5");
    assert_refused("--plugin", "weir verify r.h5");
    shell_ok("test ! -e loaded && weir verify r.h5 --plugin scaled.py");
    write_file("factor.py", "FACTOR = 4.0\n");
    shell_ok("weir run test.yaml --no-plots -o r.h5");
    ck_assert(select_numbers(load_result("r.h5"), "answers", "estimate", "").sum == 2 * twice);
    shell_ok("sed -i 's/raw [*]/raw * 2 */' scaled.py && weir run test.yaml --no-plots -o r.h5");
    ck_assert(select_numbers(load_result("r.h5"), "answers", "estimate", "").sum == 4 * twice);
}
END_TEST

START_TEST(estimate_and_advise_take_a_plug_in)
{
    shell_ok(BUILD_HOLT " && printf 'time,value\\n0,10\\n1,20\\n' > a.csv");
    assert_contains(
        shell_ok("weir estimate a.csv --plugin libholt.so --query sum --window 1s --rate 0.5"
                 " --method '{type: holt_winters, alpha: 0.5, gamma: 0}' | cut -d, -f9"),
        "estimate\n20\n30\n");
    write_file("a.yaml", stream);
    assert_contains(
        shell_ok("weir advise a.yaml plugins=libholt.so methods=holt_winters --epsilon 0.3"),
        "holt_winters");
}
END_TEST

static const struct {
    const char *source, *component, *finding;
} breaches[] = {
    {"class A(weir.Method):\n name = 'a'\n def update(self, w): return w.raw + np.random.rand(), "
     "None",
     "", "FAILED  repeatable: the same windows"},
    {"class A(weir.Method):\n name = 'a'\n def update(self, w): return w.raw.mean(), None", "",
     "FAILED  repeatable: a series' answers depend"},
    {"class A(weir.Method):\n name = 'a'\n def update(self, w): return 1 / int(w.sampled[0]), -1",
     "", "FAILED  empty input"},
    {"class A(weir.Bound):\n name, guaranteed = 'a', True\n"
     " def interval(self, w): return w.raw - 2 * w.variance**.5, w.raw + 2 * w.variance**.5",
     "", "FAILED  stated bound"},
    {"class A(weir.Bound):\n name = 'a'\n def interval(self, w): return w.raw + 1, w.raw + 2", "",
     "FAILED  exact at rate 1"},
    {"class A(weir.Sketch):\n name, guaranteed = 'a', True\n def update(self, *_): pass\n"
     " def query(self, t): return int(t)",
     "", "FAILED  stated bound"},
    {imitations, "'{type: weighted, claim: 0.7}'", "FAILED  stated bound"},
};

START_TEST(check_plugin_finds_a_breach)
{
    write_file("body", breaches[_i].source);
    shell_result found =
        shell("echo 'import numpy as np, weir' | cat - body > a.py && weir check-plugin a.py %s",
              breaches[_i].component);
    ck_assert_msg(found.status == 1, "%s%s", found.out, found.err);
    assert_contains(found.out, breaches[_i].finding);
}
END_TEST

START_TEST(check_plugin_passes_a_sound_shedder)
{
    write_file("own.py", imitations);
    assert_contains(shell_ok("weir check-plugin own.py weighted"), "its chances are true");
}
END_TEST

START_TEST(a_bound_may_serve_counts_alone)
{
    write_file("own.py",
               "import statistics, weir\n"
               "class Counting(weir.Bound):\n"
               "    name, queries = 'counting', ['count']\n"
               "    def interval(self, window):\n"
               "        reach = statistics.NormalDist().inv_cdf(0.975) * window.variance ** 0.5\n"
               "        return window.raw - reach, window.raw + reach\n");
    const result *made = sweep(
        "plugins: own.py\nmethods: raw\ncosts: false\nbounds: [clt, counting]\n", "query=count");
    assert_same(made, "bounds", "half_width", "bound=counting",
                "bound=clt,moments=sample,method=raw", 1e-9);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_bound_may_serve_counts_alone, holt_winters_agrees_in_c_and_in_python,
              a_third_language_speaks_the_protocol, a_stored_stream_is_an_exact_sketch,
              methods_and_bounds_see_the_built_ins_samples,
              a_shedder_is_unbiased_whatever_the_threads_and_shards,
              a_bound_can_hold_for_all_windows, the_epsilon_of_rarity_is_additive,
              an_edit_recomputes_and_a_result_loads_no_code, estimate_and_advise_take_a_plug_in,
              check_plugin_passes_a_sound_shedder, a_classifiers_counts_have_samples_of_their_own);
    ADD_LOOP_TEST(check_plugin_finds_a_breach, LENGTH(breaches));
}
