/* What reaches sbatch, by a stand-in that notes its arguments. full/slurm.sh has the real one. */
#include "tests/program.h"

#define SUBMIT "rm -f calls; PATH=\"$PWD:$PATH\" weir run test.yaml --slurm 4 "

static void start(const char *job)
{
    write_file("test.yaml", "kind: formula");
    shell_ok("printf '%%s\\n' '#!/bin/sh' 'shift 3; echo \"$SBATCH_ARRAY_INX$*\" >> calls' "
             "'echo \"%s\"' > sbatch && chmod +x sbatch",
             job);
}

static const struct {
    const char *arguments, *calls;
} submissions[] = {
    {"-- --array=0-3%2 -Q --time 5", "--time 5 --array=0-3%2\n--time 5 --dependency=afterany:7\n"},
    {"--throttle 3 -- -vQa 0-3 --qui", "-v --array=0-3%3\n-v --dependency=afterany:7\n"},
    {"-- -HW -d afterok:1 --wait-all-nodes=1 -pQ --qos q",
     "-H -d afterok:1 --wait-all-nodes=1 -pQ --qos q --array=0-3\n"
     "-W --wait-all-nodes=1 -pQ --qos q --dependency=afterany:7\n"},
};

START_TEST(each_option_goes_to_the_jobs_that_it_suits)
{
    start("7");
    for (size_t i = 0; i < LENGTH(submissions); i++)
        ck_assert_str_eq(shell_ok("export SBATCH_ARRAY_INX=1; " SUBMIT "%s >/dev/null && cat calls",
                                  submissions[i].arguments),
                         submissions[i].calls);
}
END_TEST

START_TEST(the_merge_follows_the_array_to_its_cluster)
{
    start("7;west");
    assert_contains(shell_ok(SUBMIT "-- -M east,west && cat calls"),
                    "afterany:7 --clusters=west\n");
}
END_TEST

START_TEST(options_that_would_break_it_are_refused_before_any_job)
{
    start("7");
    assert_refused("--throttle N", SUBMIT "-- --array=0-1");
    assert_refused("--wrap=true: with it sbatch would not submit", SUBMIT "-- --wrap=true");
    assert_refused("--test-only", SUBMIT "-- --test-only");
    assert_refused("trials=3: sbatch would take it for a script", SUBMIT "-- --requeue trials=3");
    assert_refused("needs --slurm", "test ! -e calls && weir run test.yaml --throttle 2");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(each_option_goes_to_the_jobs_that_it_suits,
              the_merge_follows_the_array_to_its_cluster,
              options_that_would_break_it_are_refused_before_any_job);
}
