#include "tests/support.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static TCase *tests;
static int skipped;
static char data_folder[PATH_MAX];

void add_test(const TTest *test, int rounds, bool needs_data)
{
    if (needs_data && !data_folder[0])
        skipped += rounds;
    else
        tcase_add_loop_test(tests, test, 0, rounds);
}

void add_test_list(const TTest *const *list, bool needs_data)
{
    for (; *list; list++)
        add_test(*list, 1, needs_data);
}

const char *test_data_path(const char *name)
{
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", data_folder, name);
    return path;
}

void check_near(double actual, double expected, double relative, const char *what, const char *file,
                int line)
{
    if (actual != expected && !(fabs(actual - expected) <= relative * fabs(expected)))
        ck_abort_msg("%s:%d: %s is %.12g, not within %g (relative) of %.12g", file, line, what,
                     actual, relative, expected);
}

int main(void)
{
    const char *data = getenv("WEIR_TEST_DATA");
    if (data && *data && !realpath(data, data_folder)) {
        perror("WEIR_TEST_DATA");
        return EXIT_FAILURE;
    }
    const char *name = program_invocation_short_name;
    Suite *suite = suite_create(name);
    tests = tcase_create("all");
    tcase_set_timeout(tests, 300); /* only to end a hang: no test is about time */
    suite_add_tcase(suite, tests);
    add_tests();

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    if (failed)
        srunner_print(runner, CK_NORMAL);
    srunner_free(runner);
    printf("%s: %d passed, %d failed, %d skipped\n", name, run - failed, failed, skipped);
    return failed || run + skipped == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
