/* The rules of the tree that no compiler checks. */
#include "tests/program.h"

#include <stdio.h>

/* grep finds nothing, in folders that exist. */
static void assert_none(const char *arguments)
{
    shell_result found =
        shell("cd \"$PROJECT\" && grep -rnE --include='*.[ch]' --exclude-dir=tests %s", arguments);
    ck_assert_msg(found.status == 1, "%.1000s%.1000s", found.out, found.err);
}

static const struct {
    const char *folders, *may_not_include;
} layers[] = {
    {"core", "util|config|store|sources|plugins|measure|report|experiments|run|live|cli"},
    {"bench/util", "config|store|sources|plugins|measure|report|experiments|run|live|cli"},
    {"bench/config", "store|sources|plugins|measure|report|experiments|run|live|cli"},
    {"bench/store", "sources|plugins|measure|report|experiments|run|live|cli"},
    {"bench/sources", "plugins|measure|report|experiments|run|live|cli"},
    {"bench/measure", "sources|plugins|report|experiments|run|live|cli"},
    {"bench/report", "sources|plugins|measure|experiments|run|live|cli"},
    {"bench/plugins", "store|sources|report|experiments|run|live|cli"},
    {"bench/live", "report|experiments|run|cli"},
    {"bench/experiments", "run|live|cli"},
    {"bench/run", "live|cli"},
    {"bench", "base|shedders|sampling|aggregates|bounds|detectors|methods|planning|groups|sketches|"
              "correlated"},
    {"core/include core/examples", "[a-z]+"},
    {"core bench", "[.][.]"},
};

START_TEST(includes_run_one_way)
{
    char arguments[256];
    snprintf(arguments, sizeof arguments, "'#include \"(%s)/' %s", layers[_i].may_not_include,
             layers[_i].folders);
    assert_none(arguments);
}
END_TEST

START_TEST(each_library_has_one_user)
{
    assert_none("'<hdf5.h>' core bench --exclude-dir=store");
    assert_none("'<yaml.h>' core bench --exclude-dir=config");
    assert_none("'<jemalloc/' core bench --exclude-dir=measure");
    assert_none("'<(gsl/|pthread|threads|time.h|unistd)' core --exclude-dir=examples");
}
END_TEST

START_TEST(the_runner_knows_no_kind)
{
    ck_assert_str_eq(
        shell_ok("grep -rh '#include \"experiments/' \"$PROJECT/bench/run\" | sort -u"),
        "#include \"experiments/kind.h\"\n");
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(includes_run_one_way, LENGTH(layers));
    ADD_TESTS(each_library_has_one_user, the_runner_knows_no_kind);
}
