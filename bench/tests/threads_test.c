/* Same config, same numbers: for every kind, however the work is scheduled. */
#include "experiments/kind.h"
#include "internal/kernel.h"
#include "tests/program.h"

#include <stdio.h>

static const char *run_kind(int index)
{
    static char command[256];
    snprintf(command, sizeof command, "weir run \"$PROJECT/bench/tests/kinds/%s.yaml\" --no-plots",
             kind_registry.entries[index]->name);
    return command;
}

START_TEST(threads_shards_and_kernels_give_identical_tables)
{
    const char *run = run_kind(_i);
    shell_ok("%s -j 1 -o one.h5", run);
    shell_ok("%s -j 8 -o many.h5 && weir diff one.h5 many.h5", run);
    shell_ok("for i in 0 1 2 3 4 5 6; do %s -j 2 --shard $i/7 -o shard$i.h5 || exit; done", run);
    shell_ok("weir merge shard6.h5 shard[0-5].h5 -o merged.h5 && weir diff one.h5 merged.h5");
#ifndef __SANITIZE_THREAD__ /* where a run takes long, and another kernel shows no other race */
    for (weir_kernel kernel = WEIR_KERNEL_PORTABLE; kernel < weir_kernel_best(); kernel++)
        shell_ok("WEIR_KERNEL=%s %s --force -o kernel.h5 && weir diff one.h5 kernel.h5",
                 weir_kernel_name(kernel), run);
#endif
    ck_assert_uint_gt(result_table(load_result("one.h5"), "summary")->rows, 0);
}
END_TEST

void add_tests(void)
{
    size_t kinds = 0;
    while (kind_registry.entries[kinds])
        kinds++;
    ADD_LOOP_TEST(threads_shards_and_kernels_give_identical_tables, kinds);
}
