/* The tallies, on cases small enough to work by hand. */
#include "measure/coverage.h"
#include "measure/detection.h"
#include "measure/errors.h"
#include "tests/support.h"

static arena memory;

START_TEST(errors_leave_out_what_has_no_error_and_count_it)
{
    const double exact[] = {10, -20, 0, 5, 4, NAN}, epsilons[] = {0.15, 0.3};
    const double own[] = {11, -25, 3, NAN, 6, 1}, raw[] = {14, -22, 6, 7, NAN, 1};
    error_tally tally = error_tally_make(&memory, 1, epsilons, 2, weir_kernel_best());
    error_tally baseline = error_tally_make(&memory, 1, NULL, 0, weir_kernel_best());
    for (size_t i = 0; i < LENGTH(exact); i++) {
        error_tally_add(&tally, exact[i], &own[i], &raw[i]);
        error_tally_add(&baseline, exact[i], &raw[i], NULL);
    }
    error_metrics found = error_tally_read(&tally, &baseline, 0);
    assert_near(found.mre, (0.1 + 0.25 + 0.5) / 3, 1e-14);
    assert_near(found.mae, 11.0 / 4, 1e-14);
    assert_near(found.rmse, sqrt(39.0 / 4), 1e-14);
    assert_near(found.bias, 1.0 / 4, 1e-14);
    assert_near(found.error_ratio, 9.0 / 12, 1e-14);
    assert_near(found.improvement, 1 - 0.85 / 0.9, 1e-12);
    ck_assert(found.missing == 1 && tally.zeros == 1 && tally.undefined == 1);
    ck_assert_double_eq(error_tally_exceed(&tally, 0, 0), 0.75);
    ck_assert_double_eq(error_tally_exceed(&tally, 1, 0), 0.5);
    arena_free(&memory);
}
END_TEST

START_TEST(an_infinite_interval_covers_but_has_no_width)
{
    const double cases[][3] = {{10, 8, 10}, {10, 4, 8},        {10, 5, 9},     {-10, -9, -3},
                               {0, -1, 1},  {10, 0, INFINITY}, {10, NAN, NAN}, {NAN, 0, 1}};
    coverage_tally tally = coverage_tally_make(&memory, 1, weir_kernel_best());
    for (size_t i = 0; i < LENGTH(cases); i++)
        coverage_tally_add(&tally, cases[i][0], &cases[i][1], &cases[i][2]);
    coverage_tally_add_around(&tally, 10, &(double){12}, 2, &(double){1.5});
    coverage_metrics found = coverage_tally_read(&tally, 0);
    ck_assert(found.coverage == 5.0 / 8 && found.miss_low == 2.0 / 8 && found.miss_high == 1.0 / 8);
    assert_near(found.half_width, (0.1 + 0.2 + 0.2 + 0.3 + 0.3) / 5, 1e-14);
    ck_assert_int_eq(found.infinite, 2);
    arena_free(&memory);
}
END_TEST

START_TEST(only_the_first_alarm_after_a_change_detects_it)
{
    const int64_t since[] = {-1, -1, 0, 1, 2, 3, -1, 0, 1, 0, -1};
    const double alarms[] = {0, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0};
    detection_tally tally = detection_tally_make(&memory, 1, weir_kernel_best());
    for (size_t i = 0; i < LENGTH(since); i++)
        detection_tally_add(&tally, since[i], &alarms[i]);
    detection_metrics found = detection_tally_read(&tally, 0);
    ck_assert(found.delay == 1 && found.missed == 1.0 / 3 && found.false_alarms == 0.25);
    arena_free(&memory);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(errors_leave_out_what_has_no_error_and_count_it,
              an_infinite_interval_covers_but_has_no_width,
              only_the_first_alarm_after_a_change_detects_it);
}
