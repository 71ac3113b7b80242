/* The tallies, on cases small enough to work by hand. */
#include "measure/cost.h"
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

START_TEST(repeated_times_have_students_interval_of_their_logarithms)
{
    cost_row row;
    cost_row_set_times(&row, (double[]){1, 2, 4}, 3);
    assert_near(row.ns_per_tuple, 2, 1e-12);
    assert_near(row.ns_per_tuple_high, 2 * pow(2, 4.302653 / sqrt(3)), 1e-6);
    assert_near(row.ns_per_tuple_low * row.ns_per_tuple_high, 4, 1e-12);
    cost_row_set_times(&row, (double[]){3}, 1);
    ck_assert(isnan(row.ns_per_tuple_low) && row.n_repeats == 1);

    double times[200];
    for (size_t i = 0; i < LENGTH(times); i++)
        times[i] = (double)(i * 7 % 200 + 1);
    ck_assert(cost_percentile(times, 200, 0.5) == 100 && cost_percentile(times, 200, 0.99) == 198);
}
END_TEST

static double told_bytes(void *context)
{
    return *(const double *)context;
}

START_TEST(a_meter_takes_in_what_another_process_spent)
{
    cost_meter meter;
    double bytes = 0;
    cost_meter_init(&meter);
    cost_meter_resume(&meter);
    cost_meter_watch(told_bytes, &bytes, false);
    cost_charge(1000);
    cost_meter_pause(&meter);
    bytes = 123;
    cost_row row = cost_meter_read(&meter, "", 1000000000);
    assert_near(row.ns_per_tuple, 1000, 1e-3);
    ck_assert(row.bytes == 123 && isnan(row.bytes_peak) && isnan(row.bytes_jemalloc));
    bytes = NAN;
    ck_assert(isnan(cost_meter_read(&meter, "", 1).bytes));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(repeated_times_have_students_interval_of_their_logarithms,
              a_meter_takes_in_what_another_process_spent);
    ADD_TESTS(errors_leave_out_what_has_no_error_and_count_it,
              an_infinite_interval_covers_but_has_no_width,
              only_the_first_alarm_after_a_change_detects_it);
}
