/* The configs that follow Law and Zaniolo. */
#include "tests/program.h"

START_TEST(example_1_has_the_published_daily_means)
{
    shell_ok("weir run law-zaniolo/example-1 trials=1 warmup=0 --no-plots -o a.h5");
    number_list days = select_numbers(load_result("a.h5"), "answers", "exact", "method=raw");
    const double published[] = {11.83, 11.13, 12.13, 12.67, 13.38, 13.79, 12.88};
    ck_assert_uint_eq(days.count, LENGTH(published));
    for (size_t day = 0; day < days.count; day++)
        assert_near(days.values[day], published[day], 1e-6);
}
END_TEST

START_TEST(a_stand_in_is_declared_until_a_trace_is_given)
{
    shell_ok("weir run law-zaniolo/sum trials=1 source.stand_in.duration=60s --no-plots -o a.h5");
    assert_contains(result_get(load_result("a.h5"), "notes"), "stand-in");

    write_file("a.tcp", "759794400.5 1 2 23 1025 100\n1.5 1 2 1025 23 7\n40.5 1 2 80 1025 20\n");
    shell_ok("weir run law-zaniolo/sum trials=1 source.file=a.tcp window.time=1s rate=1 --no-plots "
             "answers=all -o b.h5");
    const result *real = load_result("b.h5");
    ck_assert_str_eq(result_get(real, "notes"), "");
    ck_assert(select_numbers(real, "answers", "exact", "method=raw").sum == 120);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(example_1_has_the_published_daily_means,
              a_stand_in_is_declared_until_a_trace_is_given);
}
