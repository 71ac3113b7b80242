/* What every method in the table must do, and the formulas of the simple ones. */
#include "internal/hash.h"
#include "internal/method.h"
#include "tests/feeding.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

enum {
    WINDOWS = 200,
    MOST = 12 /* tuples in a sample */
};

static const weir_method_type *method_type(int index)
{
    return (const weir_method_type *)weir_method_registry.entries[index];
}

static weir_query *query_of(bool mean)
{
    weir_query *query;
    assert_ok((mean ? weir_query_create_avg : weir_query_create_sum)(NULL, &query, NULL));
    return query;
}

/* Small, at times empty, and with a step in the middle of the stream. */
static size_t make_sample(uint64_t *random, int window, double *values)
{
    size_t count = weir_random_next(random) % MOST;
    for (size_t i = 0; i < count; i++)
        values[i] = (window < WINDOWS / 2 ? 1 : 9) * weir_random_unit(random);
    return count;
}

static bool is_same(double one, double other)
{
    return one == other || (isnan(one) && isnan(other));
}

static void observe_lane(const weir_query *query, double rate, const double *values, size_t count,
                         const weir_evidence *all, size_t lane)
{
    double own[WEIR_EVIDENCE_ARRAYS];
    weir_evidence one = weir_evidence_on(own, all->form, 1, WEIR_KERNEL_PORTABLE);
    weir_summary *summary;
    if (weir_summary_create(query, &summary, NULL) ||
        weir_summary_add(summary, rate, values, count, NULL) ||
        weir_summary_observe(summary, NULL, &one, NULL))
        ck_abort();
    for (size_t array = 0; array < WEIR_EVIDENCE_ARRAYS; array++)
        all->estimate[array * all->count + lane] = own[array];
    weir_summary_destroy(summary);
}

static size_t count_lane_differences(const char *name, const weir_query *query, weir_kernel kernel)
{
    enum {
        LANES = 11
    };
    weir_method *together = method_named(name), *alone[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        alone[lane] = method_named(name);
    double block[WEIR_EVIDENCE_ARRAYS * LANES], values[MOST];
    weir_evidence evidence = weir_evidence_on(block, query->aggregate->form, LANES, kernel);
    uint64_t random = 1;
    size_t differences = 0;
    for (int window = 0; window < WINDOWS; window++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t count = make_sample(&random, window, values);
            double rate = window % 17 == 5 ? 1 : 0.3;
            feed_sample(alone[lane], query, rate, values, count);
            observe_lane(query, rate, values, count, &evidence, lane);
        }
        weir_answers answers;
        assert_ok(weir_method_update_lanes(together, &evidence, 1, &answers, NULL));
        for (size_t lane = 0; lane < LANES; lane++) {
            weir_answer answer = answer_of(alone[lane], 0);
            differences += !is_same(answer.estimate, answers.estimate[lane]) ||
                           answer.sd != sqrt(answers.variance[lane]) ||
                           answer.alarm != (int64_t)answers.alarm[lane];
        }
    }
    for (size_t lane = 0; lane < LANES; lane++)
        weir_method_destroy(alone[lane]);
    weir_method_destroy(together);
    return differences;
}

START_TEST(lanes_give_the_bits_of_separate_handles_on_every_kernel)
{
    for (int mean = 0; mean < 2; mean++) {
        weir_query *query = query_of(mean);
        for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++)
            ck_assert_uint_eq(
                count_lane_differences(method_type(_i)->descriptor.name, query, kernel), 0);
        weir_query_destroy(query);
    }
}
END_TEST

START_TEST(a_reset_method_repeats_itself_and_is_exact_at_rate_one)
{
    weir_query *sum = query_of(false);
    weir_method *method = method_named(method_type(_i)->descriptor.name);
    double values[MOST], last[2];
    for (int round = 0; round < 2; round++) {
        weir_method_reset(method);
        uint64_t random = 2;
        for (int window = 0; window < 25; window++)
            feed_sample(method, sum, 0.2, values, make_sample(&random, window, values));
        last[round] = answer_of(method, 0).estimate;
    }
    ck_assert_double_eq(last[0], last[1]);
    feed_sample(method, sum, 1, (double[]){700, 77}, 2);
    ck_assert_double_eq(answer_of(method, 0).low, 777);
    ck_assert_double_eq(answer_of(method, 0).high, 777);
    weir_method_destroy(method);
    weir_query_destroy(sum);
}
END_TEST

static weir_status update_once(const weir_allocator *allocator, void *context)
{
    weir_method_options options = {sizeof options, allocator};
    weir_query *query = query_of(false);
    weir_summary *summary;
    assert_ok(weir_summary_create(query, &summary, NULL));
    weir_method *method;
    weir_status status = weir_method_create(method_type(*(int *)context), &options, &method, NULL);
    if (!status)
        status = weir_method_update(method, summary, NULL);
    weir_method_destroy(method);
    weir_summary_destroy(summary);
    weir_query_destroy(query);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(update_once, &_i);
}
END_TEST

START_TEST(calls_out_of_order_or_range_are_refused)
{
    weir_query *sum = query_of(false), *mean = query_of(true);
    weir_method *method;
    weir_answer answer = WEIR_ANSWER_INIT;
    assert_ok(weir_method_create_running_mean(NULL, &method, NULL));
    ck_assert_int_eq(weir_method_answer(method, 0, 0.05, &answer, NULL), WEIR_ERROR_STATE);
    feed_sample(method, sum, 0.5, NULL, 0);
    ck_assert_int_eq(weir_method_answer(method, 1, 0.05, &answer, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_method_answer(method, 0, 1, &answer, NULL), WEIR_ERROR_ARGUMENT);
    weir_summary *other;
    assert_ok(weir_summary_create(mean, &other, NULL));
    ck_assert_int_eq(weir_method_update(method, other, NULL), WEIR_ERROR_MISMATCH);
    weir_summary_destroy(other);
    weir_method_destroy(method);

    weir_law_zaniolo_options options = WEIR_LAW_ZANIOLO_OPTIONS_INIT;
    options.slot = 1;
    weir_error error;
    ck_assert_int_eq(weir_method_create_law_zaniolo(&options, &method, &error),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_null(method);
    ck_assert_ptr_nonnull(strstr(error.message, "law_zaniolo: slot is 1"));
    weir_query_destroy(sum);
    weir_query_destroy(mean);
}
END_TEST

START_TEST(the_running_mean_skips_missing_answers)
{
    weir_query *mean = query_of(true);
    weir_method *method = method_named("running_mean");
    feed_sample(method, mean, 0.5, NULL, 0);
    ck_assert_double_nan(answer_of(method, 0).estimate);
    feed_sample(method, mean, 0.5, (double[]){1, 3}, 2);
    feed_sample(method, mean, 0.5, NULL, 0);
    feed_sample(method, mean, 0.5, (double[]){7, 9}, 2);
    /* The answers 2 and 8 have a variance of 18, of which sampling explains 0.5. */
    assert_near(answer_of(method, 0).estimate, 5, 1e-14);
    assert_near(answer_of(method, 0).sd, sqrt(18.0 / 2 + 17.5), 1e-14);
    weir_method_destroy(method);
    weir_query_destroy(mean);
}
END_TEST

static bool differs_by_t_test(const double *past, size_t count, const double *slot, size_t length)
{
    return count > 0 && fabs(gsl_stats_ttest(past, 1, count, slot, 1, length)) >
                            gsl_cdf_tdist_Qinv(0.025, (double)(count + length - 2));
}

/* The paper's eq. 3 and its t-test, from a list of all the raw answers. */
START_TEST(law_zaniolo_follows_the_paper)
{
    weir_query *query = query_of(_i);
    weir_method *raw = method_named("raw"), *method = method_named("law_zaniolo");
    double history[WINDOWS], values[MOST];
    size_t first = 0, end = 0, alarms = 0;
    uint64_t random = 3;
    for (int window = 0; window < WINDOWS; window++) {
        size_t count = make_sample(&random, window, values), known = end - first;
        feed_sample(raw, query, 0.3, values, count);
        feed_sample(method, query, 0.3, values, count);
        weir_answer seen = answer_of(raw, 0), answer = answer_of(method, 0);
        double noise = seen.sd * seen.sd, mean = gsl_stats_mean(history + first, 1, known);
        double prior = gsl_stats_variance_with_fixed_mean(history + first, 1, known, mean);
        if (known < 2 || (isinf(noise) && !isnan(seen.estimate))) {
            ck_assert(answer.estimate == seen.estimate || isnan(seen.estimate));
        } else if (isnan(seen.estimate)) {
            assert_near(answer.estimate, mean, 1e-12);
            assert_near(answer.sd, sqrt(prior), 1e-12);
        } else {
            assert_near(answer.estimate, (prior * seen.estimate + noise * mean) / (prior + noise),
                        1e-12);
            assert_near(answer.sd, sqrt(prior * noise / (prior + noise)), 1e-12);
        }

        if (!isnan(seen.estimate))
            history[end++] = seen.estimate;
        bool alarm = !isnan(seen.estimate) && end % 10 == 0 &&
                     differs_by_t_test(history + first, end - 10 - first, history + end - 10, 10);
        ck_assert_int_eq(answer.alarm, alarm);
        first = alarm ? end - 10 : first;
        alarms += alarm;
    }
    ck_assert_uint_gt(alarms, 0);
    weir_method_destroy(raw);
    weir_method_destroy(method);
    weir_query_destroy(query);
}
END_TEST

void add_tests(void)
{
    int methods = 0;
    while (method_type(methods))
        methods++;
    ADD_LOOP_TEST(lanes_give_the_bits_of_separate_handles_on_every_kernel, methods);
    ADD_LOOP_TEST(a_reset_method_repeats_itself_and_is_exact_at_rate_one, methods);
    ADD_LOOP_TEST(every_allocation_may_fail, methods);
    ADD_LOOP_TEST(law_zaniolo_follows_the_paper, 2);
    ADD_TESTS(calls_out_of_order_or_range_are_refused, the_running_mean_skips_missing_answers);
}
