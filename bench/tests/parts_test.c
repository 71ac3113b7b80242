/* Resuming, with the interruption made exact. Real kills are in full/interruptions.sh. */
#include "run/parts.h"

#include "run/execute.h"
#include "run/provenance.h"
#include "tests/program.h"

#include <unistd.h>

static const char config[] =
    "{kind: shedding, trials: 3, source: {generate: {tuples: 1000, values: lognormal}},"
    " window: {tuples: 100}, query: sum, sweep: {rate: 0.1, seed: [1, 2, 3, 4]}}";

#define RUN "weir run test.yaml --no-plots -o out.h5 "

static bool stop_after_two(void *saved, size_t unit_index, const result *rows, failure *why)
{
    if (unit_index == 0)
        sleep(1); /* long enough to be worth saving */
    return unit_index < 2 && parts_add(saved, unit_index, rows, why) && parts_flush(saved, why);
}

/* Leaves two parts, of one unit each. */
static void interrupt_a_run(void)
{
    run_config(config, "");
    arena memory = {0};
    failure why;
    sweep_config loaded;
    ck_assert(sweep_config_load(&memory, "test.yaml", NULL, 0, false, &loaded, &why));
    plan *work = plan_create(&loaded, (shard){0}, &why);
    result described = {0};
    provenance_record(work, "", &described);
    parts *saved = parts_open("out.h5", work, &described, &why);
    ck_assert(!execute_units(work, NULL, 1, stop_after_two, saved, &why));
    parts_close(saved);
    result_free(&described);
    plan_destroy(work);
    arena_free(&memory);
    shell_ok("cp -r out.h5.parts interrupted");
}

static const char *resume(const char *before, const char *arguments)
{
    shell_result ran =
        shell("rm -f out.h5; mkdir -p out.h5.parts; cp interrupted/* out.h5.parts; %s && " RUN "%s",
              before, arguments);
    ck_assert_msg(ran.status == 0, "%s", ran.err);
    shell_ok("test ! -e out.h5.parts");
    return ran.err;
}

START_TEST(only_sound_parts_of_the_same_work_are_reused)
{
    interrupt_a_run();
    assert_contains(resume("true", "title=Other"), "reused 2 of 4 units");
    shell_ok("weir diff out.h5 results/test.h5");
    assert_contains(resume("truncate -s 3000 out.h5.parts/*-0.h5", ""), "reused 1 of 4 units");
    shell_ok("weir diff out.h5 results/test.h5");
    ck_assert(!strstr(resume("true", "--force"), "reused"));
    ck_assert(!strstr(resume("true", "window.tuples=50"), "reused"));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(only_sound_parts_of_the_same_work_are_reused);
}
