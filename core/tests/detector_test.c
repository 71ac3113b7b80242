#include "internal/detector.h"
#include "internal/distributions.h"
#include "tests/support.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum {
    COUNT = 100000,
    SLOT = 10
};

static double values[COUNT];
static bool alarms[COUNT];

static void draw_normal_values(void)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = gsl_ran_gaussian_ziggurat(random, 1);
    gsl_rng_free(random);
}

static size_t count_alarms(size_t from, size_t to)
{
    size_t count = 0;
    for (size_t i = from; i < to; i++)
        count += alarms[i];
    return count;
}

/* Returns the run length at the end. */
static uint64_t detect(int type, double significance, size_t count)
{
    weir_detector_options options = WEIR_DETECTOR_OPTIONS_INIT;
    options.significance = significance;
    weir_detector *detector;
    assert_ok(weir_detector_create(type, &options, &detector, NULL));
    assert_ok(weir_detector_update(detector, values, count, alarms, NULL));
    uint64_t length = weir_detector_run_length(detector);
    weir_detector_destroy(detector);
    return length;
}

START_TEST(tails_match_gsl)
{
    static const double freedoms[] = {1, 2, 3, 9, 18, 29, 500, 1e5};
    static const double points[] = {0, 1e-3, 0.5, 1, 1.96, 4, 12};
    for (size_t i = 0; i < LENGTH(freedoms); i++)
        for (size_t k = 0; k < LENGTH(points); k++) {
            double x = points[k], top = freedoms[i];
            assert_near(weir_student_tail(x, top), gsl_cdf_tdist_Q(x, top), 1e-8);
            assert_near(weir_student_tail(-x, top), gsl_cdf_tdist_Q(-x, top), 1e-8);
            for (size_t j = 0; j < LENGTH(freedoms) - 1; j++)
                assert_near(weir_fisher_tail(x, top, freedoms[j]),
                            gsl_cdf_fdist_Q(x, top, freedoms[j]), 1e-8);
        }
    assert_near(weir_beta_below(0.3, 4, 7), gsl_cdf_binomial_Q(3, 0.3, 10), 1e-12);
    assert_near(weir_beta_below(0.5, 1e9, 1e9), 0.5, 1e-6);
    ck_assert_double_eq(weir_fisher_tail(INFINITY, 9, 9), 0);
}
END_TEST

START_TEST(the_bracketed_t_test_decides_as_the_textbook_one)
{
    double significance = (double[]){0.5, 0.05, 0.001}[_i];
    draw_normal_values();
    for (size_t i = 0; i < COUNT; i++)
        values[i] += 0.01 * (double)i; /* keeps the runs short, where the bracket is widest */
    detect(WEIR_DETECTOR_TTEST, significance, COUNT);
    size_t start = 0, wrong = 0;
    for (size_t cut = SLOT; cut < COUNT; cut += SLOT) {
        double t = gsl_stats_ttest(values + start, 1, cut - start, values + cut, 1, SLOT);
        bool differ = 2 * gsl_cdf_tdist_Q(fabs(t), (double)(cut - start + SLOT - 2)) < significance;
        wrong += differ != alarms[cut + SLOT - 1];
        start = differ ? cut : start;
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

/* A run that an alarm starts was chosen for being odd, which raises the false alarms by half or
 * so. From a fresh start the two exact tests must meet their level. */
START_TEST(a_first_test_has_the_stated_significance)
{
    draw_normal_values();
    weir_watch watch = weir_watch_make(_i, 3, 0.05);
    double tests = 0, raised = 0;
    for (size_t start = 0; start + 6 <= COUNT; start += 6, tests++) {
        weir_history history = {0};
        for (size_t i = 0; i < 6; i++)
            raised += weir_history_add(&watch, &history, values[start + i]);
    }
    ck_assert_double_eq_tol(raised / tests, 0.05, 4 * sqrt(0.05 * 0.95 / tests));
}
END_TEST

START_TEST(false_alarms_are_near_the_significance_or_below)
{
    draw_normal_values();
    detect(_i, 0.05, COUNT);
    double per_slot = (double)count_alarms(0, COUNT) * SLOT / COUNT;
    ck_assert_double_le(per_slot, _i == WEIR_DETECTOR_ADWIN ? 0.05 : 0.075);
}
END_TEST

START_TEST(page_hinkley_first_alarms_after_the_run_length_it_was_set_for)
{
    draw_normal_values();
    weir_watch watch = weir_watch_make(WEIR_DETECTOR_PAGE_HINKLEY, SLOT, 0.05);
    weir_history *history = calloc(1, watch.history_size);
    double runs = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (weir_history_add(&watch, history, values[i])) {
            runs++;
            memset(history, 0, watch.history_size);
        }
    free(history);
    assert_near(COUNT / runs, SLOT / 0.05, 4 / sqrt(runs));
}
END_TEST

START_TEST(units_and_origin_change_no_alarm)
{
    static bool first[COUNT];
    draw_normal_values();
    detect(_i, 0.2, COUNT / 10);
    memcpy(first, alarms, sizeof first);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 1000 * values[i] - 5e4;
    detect(_i, 0.2, COUNT / 10);
    ck_assert_mem_eq(first, alarms, sizeof first);
}
END_TEST

START_TEST(a_step_is_found_and_then_the_detector_falls_quiet)
{
    draw_normal_values();
    for (size_t i = 500; i < 1000; i++)
        values[i] = 5 * values[i] + 50;
    uint64_t length = detect(_i, 1e-4, 1000);
    bool is_none = _i == WEIR_DETECTOR_NONE;
    ck_assert_uint_eq(count_alarms(0, 500), 0);
    ck_assert_int_eq(count_alarms(500, 500 + SLOT) > 0, !is_none);
    ck_assert_uint_eq(count_alarms(600, 1000), 0);
    ck_assert_double_eq_tol((double)length, is_none ? 1000 : 500, 2 * SLOT);
}
END_TEST

START_TEST(a_constant_series_is_quiet_until_it_moves)
{
    for (size_t i = 0; i < 200; i++)
        values[i] = i < 105 ? 0.1 : 0.3;
    detect(_i, 0.05, 200);
    ck_assert_uint_eq(count_alarms(0, 105), 0);
    ck_assert_int_eq(count_alarms(105, 120) > 0, _i != WEIR_DETECTOR_NONE);
}
END_TEST

START_TEST(adwin_forgets_what_its_buckets_cannot_hold)
{
    weir_detector_options options = WEIR_DETECTOR_OPTIONS_INIT;
    options.slot = 2;
    weir_detector *detector;
    assert_ok(weir_detector_create(WEIR_DETECTOR_ADWIN, &options, &detector, NULL));
    memset(values, 0, sizeof values);
    for (int round = 1; round <= 6; round++) {
        assert_ok(weir_detector_update(detector, values, COUNT, alarms, NULL));
        if (round <= 4)
            ck_assert_uint_eq(weir_detector_run_length(detector), round * COUNT);
    }
    ck_assert_uint_lt(weir_detector_run_length(detector), 6 * COUNT);
    weir_detector_destroy(detector);
}
END_TEST

static weir_status create_one(const weir_allocator *allocator, void *type)
{
    weir_detector_options options = WEIR_DETECTOR_OPTIONS_INIT;
    options.allocator = allocator;
    weir_detector *detector;
    weir_status status = weir_detector_create(*(int *)type, &options, &detector, NULL);
    weir_detector_destroy(detector);
    return status;
}

START_TEST(each_is_listed_by_its_name_and_survives_a_failed_allocation)
{
    ck_assert_str_eq(weir_detector_registry.entries[_i]->name, weir_detector_names[_i]);
    fail_each_allocation(create_one, &_i);
}
END_TEST

START_TEST(bad_arguments_are_named)
{
    weir_detector *detector;
    weir_error error;
    weir_detector_options options = WEIR_DETECTOR_OPTIONS_INIT;
    options.slot = 1;
    ck_assert(weir_detector_create(WEIR_DETECTOR_TTEST, &options, &detector, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "slot is 1"));
    ck_assert(weir_detector_create(99, NULL, &detector, &error));
    assert_ok(weir_detector_create(WEIR_DETECTOR_TTEST, NULL, &detector, &error));
    ck_assert(weir_detector_update(detector, (double[]){1, NAN}, 2, alarms, &error));
    ck_assert_uint_eq(weir_detector_run_length(detector), 0);
    weir_detector_destroy(detector);
}
END_TEST

void add_tests(void)
{
    int detectors = 0;
    while (weir_detector_names[detectors])
        detectors++;
    ADD_TESTS(tails_match_gsl, page_hinkley_first_alarms_after_the_run_length_it_was_set_for,
              adwin_forgets_what_its_buckets_cannot_hold, bad_arguments_are_named);
    ADD_LOOP_TEST(the_bracketed_t_test_decides_as_the_textbook_one, 3);
    ADD_LOOP_TEST(a_first_test_has_the_stated_significance, WEIR_DETECTOR_FTEST + 1);
    ADD_LOOP_TEST(false_alarms_are_near_the_significance_or_below, detectors);
    ADD_LOOP_TEST(units_and_origin_change_no_alarm, detectors);
    ADD_LOOP_TEST(a_step_is_found_and_then_the_detector_falls_quiet, detectors);
    ADD_LOOP_TEST(a_constant_series_is_quiet_until_it_moves, detectors);
    ADD_LOOP_TEST(each_is_listed_by_its_name_and_survives_a_failed_allocation, detectors);
}
