/* A plug-in's fault is named as its own, keeps finished work, and leaves no process behind. */
#include "tests/program.h"

#include <string.h>

static void write_config(const char *plugin)
{
    write_file("test.yaml",
               "kind: shedding\ntrials: 4\nwindow: {tuples: 100}\nquery: sum\ncosts: false\n"
               "source: {generate: {tuples: 1000, values: uniform}}\nmethods: [mine]\n"
               "sweep: {rate: 0.5}\n");
    shell_ok("echo 'plugins: %s' >> test.yaml", plugin);
}

/* The scratch folder's name is in the arguments of every child. A dying one gets two seconds. */
static void assert_no_child(void)
{
    shell_ok("for try in $(seq 200); do echo \"$PWD/mine\" | grep -qsFf - /proc/[0-9]*/cmdline || "
             "exit 0;"
             " sleep 0.01; done; exit 1");
}

static void assert_fault(const char *plugin, const char *message, const char *trace)
{
    write_config(plugin);
    shell_result run = shell("weir run test.yaml --no-plots");
    ck_assert_msg(run.status == 2, "status %d: %s", run.status, run.err);
    const char *line = strstr(run.err, "weir: ");
    ck_assert_msg(line && strstr(line, message) && strstr(line, plugin), "%s", run.err);
    assert_contains(run.err, trace);
    ck_assert_str_eq(run.out, "");
    assert_no_child();
}

#define METHOD(body)                                                                               \
    "import os, weir\nclass Mine(weir.Method):\n  name = 'mine'\n  def update(self, window):\n   " \
    " " body "\n"

static const struct {
    const char *source, *message, *trace;
} python_faults[] = {
    {METHOD("return 1 / 0"), "mine (mine.py): ZeroDivisionError", "line 5, in update"},
    {METHOD("print('here')"), "printed to standard output", "print('here')"},
    {METHOD("import ctypes; ctypes.string_at(0)"), "crashed: Segmentation fault",
     "line 5 in update"},
    {METHOD("os._exit(3)"), "ended, with status 3", ""},
    {METHOD("return window.raw[1:], None"), "mine.py:4 returned the shape (3,) for its estimates",
     ""},
    {METHOD("return window.raw"), "returned ndarray, and not (estimates, variances)", ""},
    {METHOD("return None, None"), "returned None for its estimates", ""},
    {METHOD("return window.raw, -1"), "a variance is negative", ""},
    {METHOD("return window.samples"), "needs_samples = True", "line 5"},
    {METHOD("return ("), "SyntaxError", "line 5"},
    {"import weir\nclass Mine(weir.Method): pass", "needs a line such as name", ""},
    {"import weir\nclass Mine(weir.Method): name = 'raw'", "taken by a built-in method", ""},
    {"import weir\nclass Mine(weir.Method):\n name = 'mine'\n def __init__(self, a=[1]): pass",
     "parameter a must be a float", ""},
    {"", "defines no method", ""},
};

START_TEST(a_fault_in_python)
{
    write_file("mine.py", python_faults[_i].source);
    assert_fault("mine.py", python_faults[_i].message, python_faults[_i].trace);
}
END_TEST

START_TEST(a_bound_with_its_ends_swapped_is_not_scored)
{
    write_file("mine.py", "import weir\nclass Mine(weir.Bound):\n  name = 'mine'\n"
                          "  def interval(self, window): return 60, 40\n");
    write_config("mine.py");
    assert_refused("mine (mine.py): an interval's low end, 60, is above its high end, 40",
                   "weir run test.yaml --no-plots methods=raw bounds=mine");
}
END_TEST

#define HEAD(verb, number, length) verb "\\" number "\\0\\0\\0\\" length "\\0\\0\\0\\0\\0\\0\\0"
#define GREETING "printf '" HEAD("weir", "1", "34") "{family: method, name: mine}'; "
#define AWAIT "dd bs=65536 count=1 of=/dev/null 2>/dev/null; "

static const struct {
    const char *script, *message;
} program_faults[] = {
    {"printf '" HEAD("weir", "2", "0") "'; sleep 60", "speaks version 2 of the protocol"},
    {"echo hi; sleep 60", "printed 'hi\\n' to standard output"},
    {"printf '" HEAD("weir", "1", "14") "{family: no}'", "description of plug-in mine"},
    {"printf '" HEAD("weir", "1", "77") "{'", "ended, with status 0"},
    {GREETING AWAIT "printf '" HEAD("okay", "1", "0") "'; " AWAIT "printf '" HEAD(
         "okay", "1", "3") "abc'; cat >/dev/null",
     "has 3 bytes"},
};

START_TEST(a_fault_in_the_protocol)
{
    write_file("script", program_faults[_i].script);
    shell_ok("echo '#!/bin/sh' | cat - script > mine && chmod +x mine");
    assert_fault("mine", program_faults[_i].message, "");
}
END_TEST

static const struct {
    const char *body, *size, *message, *trace;
} c_faults[] = {
    {"*(volatile int *)state = 1", "sizeof mine", "crashed: Segmentation fault", "mine.so("},
    {"estimate(state, window, answers, error)", "sizeof mine", "crashed: Segmentation fault",
     "mine.so("},
    {"exit(0)", "sizeof mine", "called exit", ""},
    {"puts(\"here\")", "sizeof mine", "printed to standard output", ""},
    {"return sprintf(error->message, \"no luck\"), WEIR_ERROR_MEMORY", "sizeof mine", "no luck",
     ""},
    {"return WEIR_ERROR_LIMIT", "sizeof mine", "gave no message", ""},
    {"", "0", "size is 0", ""},
};

START_TEST(a_fault_in_c)
{
    write_file(
        "mine.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include <weir/plugin.h>\n"
        "static weir_status create(const weir_plugin_setting *s, void **state, weir_error *e)"
        " { *state = NULL; return WEIR_OK; }\n"
        "static weir_status estimate(void *state, const weir_plugin_window *window,"
        " const weir_plugin_answers *answers, weir_error *error) { BODY; return WEIR_OK; }\n"
        "static const weir_plugin mine = {SIZE, \"mine\", .create = create, .destroy = free,"
        " .estimate = estimate};\nWEIR_PLUGINS(&mine);\n");
    shell_ok(
        "cc -w -shared -fPIC -I\"$PROJECT/core/include\" '-DBODY=%s' '-DSIZE=%s' mine.c -o mine.so",
        c_faults[_i].body, c_faults[_i].size);
    assert_fault("mine.so", c_faults[_i].message, c_faults[_i].trace);
}
END_TEST

START_TEST(a_missing_file_or_interpreter)
{
    assert_fault("mine.py", "No such file", "");
    write_file("mine.py", METHOD("pass"));
    assert_refused("set WEIR_PYTHON", "WEIR_PYTHON=/no/python weir plan test.yaml");
    assert_refused("has no NumPy",
                   "echo 'raise ImportError' > numpy.py && PYTHONPATH=. weir plan test.yaml");
}
END_TEST

START_TEST(a_kill_takes_a_busy_child_along)
{
    write_file("mine.py", METHOD("open('busy', 'w')\n    while True: pass"));
    write_config("mine.py");
    shell_ok("weir run test.yaml --no-plots & until [ -e busy ]; do sleep 0.01; done; kill -9 $!");
    assert_no_child();
}
END_TEST

START_TEST(work_before_a_failure_is_kept)
{
    write_file("mine.py", METHOD("assert not os.path.exists(f'bad{window.arrived[0]:g}')\n"
                                 "    return window.raw, None"));
    write_config("mine.py");
    const char *run = "weir run test.yaml --no-plots -j 1 -o r.h5 'sweep.window.tuples=[100, 200]'";
    assert_refused("AssertionError", "touch bad200 && %s", run);
    shell_ok("mv bad200 bad100 && %s", run);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_fault_in_python, LENGTH(python_faults));
    ADD_LOOP_TEST(a_fault_in_the_protocol, LENGTH(program_faults));
    ADD_LOOP_TEST(a_fault_in_c, LENGTH(c_faults));
    ADD_TESTS(a_missing_file_or_interpreter, a_kill_takes_a_busy_child_along,
              work_before_a_failure_is_kept, a_bound_with_its_ends_swapped_is_not_scored);
}
