/* Results from other people: nothing in one is taken on trust. full/bit_flips.sh damages many. */
#include "tests/program.h"

#include <stdlib.h>

static const char config[] =
    "{kind: shedding, trials: 3, source: {generate: {tuples: 500, values: lognormal}}, "
    "window: {tuples: 50}, query: sum, methods: [raw, running_mean], sweep: {rate: 0.5}}";

/* Each is Python that changes the file f, and has a file of its own. */
static const struct {
    const char *code, *complaint;
    bool numbers_differ;
} forgeries[] = {
    {"[f.pop(name) for name in list(f)]", "errors: only in the second", true},
    {"del f['costs']", "costs: only in the second", true},
    {"del f['errors/kept']", "column kept is only in the second", true},
    {"f['errors/mre'][0] = 0; edit('measured: [', 'measured: [errors, ')", "differs in mre", true},
    {"f['errors/mre'][0] = 0; edit(' mre: {', ' other: {')", "differs in mre", true},
    {"f['summary/mean'][0] = 0; edit(' mre: {role: metric', ' mre: {role: data')",
     "differs in mean", true},
    {"del f.attrs['work'], f['errors/mre']", "column mre is only in the second", true},
    {"del f.attrs['work']; f['summary/mean'][list(f['summary/metric']).index(b'kept')] = 0",
     "differs in mean", true},
    {"edit('ranked_by: [mre', 'ranked_by: [bias')", "schema: it does not describe", false},
    {"edit('better: lower', 'better: higher')", "schema: it does not describe", false},
};

static void forge(const char *const *codes, size_t count)
{
    run_config(config, "");
    text script = {0};
    text_add(&script, "import h5py, shutil\n"
                      "def edit(old, new):\n"
                      "    assert old in f.attrs['schema']\n"
                      "    f.attrs['schema'] = f.attrs['schema'].replace(old, new)\n");
    for (size_t i = 0; i < count; i++)
        text_printf(
            &script,
            "with h5py.File(shutil.copy('results/test.h5', '%zu.h5'), 'r+') as f:\n    %s\n", i,
            codes[i]);
    write_file("forge.py", script.bytes);
    free(script.bytes);
    shell_ok("$WEIR_PYTHON forge.py");
}

START_TEST(no_forgery_verifies_and_diff_agrees_both_ways)
{
    const char *codes[LENGTH(forgeries)];
    for (size_t i = 0; i < LENGTH(forgeries); i++)
        codes[i] = forgeries[i].code;
    forge(codes, LENGTH(codes));
    for (size_t i = 0; i < LENGTH(forgeries); i++) {
        shell_result ran = shell("weir verify %zu.h5", i);
        ck_assert_msg(ran.status == 1, "%s: %s%s", codes[i], ran.out, ran.err);
        assert_contains(ran.out, forgeries[i].complaint);
        ck_assert_int_eq(shell("weir diff %zu.h5 results/test.h5", i).status,
                         forgeries[i].numbers_differ);
        ck_assert_int_eq(shell("weir diff results/test.h5 %zu.h5", i).status,
                         forgeries[i].numbers_differ);
    }
}
END_TEST

START_TEST(a_changed_label_is_pointed_out)
{
    forge((const char *[]){"edit('label: mean relative error', 'label: coverage')"}, 1);
    assert_contains(shell_ok("weir verify 0.h5"), "labels are not this weir's for errors/mre ");
}
END_TEST

START_TEST(a_column_cannot_reach_into_another_file)
{
    static const char *const codes[] = {
        "del f['errors/method']; f.create_dataset('errors/method', (6,), 'S4', "
        "external=[('secret', 0, 24)])",
        "del f['errors/mre']; layout = h5py.VirtualLayout((6,), 'f8'); layout[:] = "
        "h5py.VirtualSource('results/test.h5', 'errors/mae', (6,)); "
        "f.create_virtual_dataset('errors/mre', layout)",
        "del f['errors/mre']; f['errors/mre'] = h5py.ExternalLink('results/test.h5', 'errors/mae')",
    };
    write_file("secret", "a password of some length");
    forge(codes, LENGTH(codes));
    assert_refused("errors/method keeps its cells in another file", "weir table 0.h5 errors");
    assert_refused("keeps its cells in another file", "weir report 0.h5 -o report");
    assert_refused("errors/mre keeps its cells in another file", "weir table 1.h5 errors");
    assert_refused("damaged: errors/mre is no column", "weir table 2.h5 errors");
}
END_TEST

/* A block that holds a group's links has this signature, and a checksum. */
START_TEST(a_damaged_list_of_columns_is_an_error_in_every_command)
{
    run_config(config, "");
    shell_ok(
        "cp results/test.h5 bad.h5 && at=$(grep -abo FHDB bad.h5 | tail -n 1 | cut -d: -f1) && "
        "printf x | dd of=bad.h5 bs=1 seek=$((at + 40)) conv=notrunc");
    static const char *const commands[] = {"table bad.h5", "plot bad.h5", "report bad.h5 -o report",
                                           "verify bad.h5", "diff results/test.h5 bad.h5"};
    for (size_t i = 0; i < LENGTH(commands); i++)
        assert_refused("bad.h5: damaged", "weir %s", commands[i]);
    shell_ok("weir run test.yaml --no-plots -o bad.h5 && weir diff bad.h5 results/test.h5");
}
END_TEST

#define RELEASED "\"$PROJECT/bench/tests/release/1.0/results/"

START_TEST(verify_names_a_method_that_was_corrected)
{
    const char *kind = _i ? "network" : "classifier";
    shell_result ran = shell("weir verify " RELEASED "%s.h5\"", kind);
    ck_assert_int_eq(ran.status, 1);
    assert_contains(ran.out, _i ? "rows differ: raw, adaptive\n" : "rows differ: adaptive\n");
    assert_contains(ran.out, "adaptive has been corrected since release 1.0");
    const char *override = strstr(ran.out, ", so add ") + strlen(", so add ");
    shell_ok("weir verify " RELEASED "%s.h5\" %.*s", kind, (int)strcspn(override, "\n"), override);
    shell_ok("weir verify " RELEASED "correlated.h5\" && weir verify " RELEASED "formula.h5\"");
}
END_TEST

START_TEST(what_this_release_adds_is_no_difference_from_the_first)
{
    shell_ok("cp \"$PROJECT/bench/tests/fixtures/result-v1.h5\" old.h5");
    const result *today = run_config(result_get(load_result("old.h5"), "config"), "");
    ck_assert_uint_gt(result_table(today, "summary")->rows,
                      result_table(load_result("old.h5"), "summary")->rows);
    shell_ok("weir diff old.h5 results/test.h5 && weir diff results/test.h5 old.h5");
}
END_TEST

START_TEST(a_plug_in_is_part_of_what_made_a_result)
{
    shell_ok("cp \"$PROJECT/configs/plugins/holt_winters.py\" . && echo 1 > constants.txt");
    run_config(config, "'plugins=[{file: holt_winters.py, depends: [constants.txt]}]' "
                       "'methods=[raw, holt_winters_py]'");
    assert_refused("--plugin", "weir verify results/test.h5");
    shell_ok("weir verify results/test.h5 --plugin holt_winters.py");
    shell_result ran =
        shell("echo 2 > constants.txt; weir verify results/test.h5 --plugin holt_winters.py");
    assert_contains(ran.out, "its plug-ins have changed");
    write_file("stored.yaml", result_get(load_result("results/test.h5"), "config"));
    assert_contains(shell_ok("weir plan stored.yaml -o results/test.h5"),
                    "methods: holt_winters_py\n");
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(verify_names_a_method_that_was_corrected, 2);
    ADD_TESTS(no_forgery_verifies_and_diff_agrees_both_ways, a_changed_label_is_pointed_out,
              a_column_cannot_reach_into_another_file,
              a_damaged_list_of_columns_is_an_error_in_every_command,
              what_this_release_adds_is_no_difference_from_the_first,
              a_plug_in_is_part_of_what_made_a_result);
}
