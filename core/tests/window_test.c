/* Queries, summaries and windows, read through the raw method. */
#include "internal/hash.h"
#include "internal/method.h"
#include "tests/support.h"

#include <weir/weir.h>

typedef weir_status query_maker(const weir_query_options *, weir_query **, weir_error *);

static query_maker *const makers[] = {weir_query_create_sum, weir_query_create_count,
                                      weir_query_create_avg, weir_query_create_median};
enum {
    SUM,
    COUNT,
    AVG,
    MEDIAN
};

static weir_query *query_of(int which)
{
    weir_query *query;
    assert_ok(makers[which](NULL, &query, NULL));
    return query;
}

static weir_summary *summary_of(int which, double rate, const double *values, size_t count)
{
    weir_query *query = query_of(which);
    weir_summary *summary;
    assert_ok(weir_summary_create(query, &summary, NULL));
    weir_query_destroy(query);
    assert_ok(weir_summary_add(summary, rate, values, count, NULL));
    return summary;
}

static weir_window *window_of(int which, int64_t panes, int64_t slide)
{
    weir_query *query = query_of(which);
    weir_window_options options = WEIR_WINDOW_OPTIONS_INIT;
    options.panes = panes;
    options.slide = slide;
    weir_window *window;
    assert_ok(weir_window_create(query, &options, &window, NULL));
    weir_query_destroy(query);
    return window;
}

static weir_answer raw_answer(const weir_summary *summary)
{
    weir_method *raw;
    weir_answer answer = WEIR_ANSWER_INIT;
    if (weir_method_create_raw(NULL, &raw, NULL) || weir_method_update(raw, summary, NULL) ||
        weir_method_answer(raw, 0, 0.05, &answer, NULL))
        ck_abort();
    weir_method_destroy(raw);
    return answer;
}

static weir_answer answer_for(int which, double rate, const double *values, size_t count)
{
    weir_summary *summary = summary_of(which, rate, values, count);
    weir_answer answer = raw_answer(summary);
    weir_summary_destroy(summary);
    return answer;
}

START_TEST(answers_match_their_formulas)
{
    const double values[] = {1, 2, 6};
    weir_answer sum = answer_for(SUM, 0.2, values, 3);
    assert_near(sum.estimate, 45, 1e-14);
    assert_near(sum.sd, sqrt(0.8 * 41) / 0.2, 1e-14);
    assert_near(sum.high - sum.estimate, 1.959963984540054 * sum.sd, 1e-12);
    assert_near(sum.estimate - sum.low, 1.959963984540054 * sum.sd, 1e-12);
    weir_answer count = answer_for(COUNT, 0.2, NULL, 3);
    assert_near(count.estimate, 15, 1e-14);
    assert_near(count.sd, sqrt(0.8 * 3) / 0.2, 1e-14);
    weir_answer mean = answer_for(AVG, 0.2, values, 3);
    assert_near(mean.estimate, 3, 1e-14);
    assert_near(mean.sd, sqrt(0.8 * 7 / 3), 1e-13);

    ck_assert_double_eq(answer_for(SUM, 0.2, NULL, 0).estimate, 0);
    ck_assert_double_nan(answer_for(AVG, 0.2, NULL, 0).estimate);
    ck_assert_double_infinite(answer_for(AVG, 0.2, values, 1).sd);
    ck_assert_double_eq(answer_for(AVG, 1, values, 1).sd, 0);
}
END_TEST

/* The two halves differ in their values too, so an answer that ignored the rates would be biased.
 */
START_TEST(answers_and_variances_hold_when_the_rate_changes_within_a_window)
{
    enum {
        TRIALS = 3000,
        HALF = 1000
    };
    const double rates[] = {0.1, 0.9}, means[] = {10, 30}, exact[] = {40 * HALF, 2 * HALF, 20};
    weir_summary *summary = summary_of(_i, 0.5, NULL, 0);
    double errors = 0, squared_errors = 0, variances = 0;
    uint64_t random = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        weir_summary_reset(summary);
        for (int half = 0; half < 2; half++) {
            double kept[HALF];
            size_t count = 0;
            for (int i = 0; i < HALF; i++)
                if (weir_random_unit(&random) < rates[half])
                    kept[count++] = means[half] + (i % 2 ? 8 : -8);
            if (weir_summary_add(summary, rates[half], kept, count, NULL))
                ck_abort();
        }
        weir_answer answer = raw_answer(summary);
        errors += answer.estimate - exact[_i];
        squared_errors += pow(answer.estimate - exact[_i], 2);
        variances += answer.sd * answer.sd;
    }
    ck_assert_double_lt(fabs(errors), 4 * sqrt(squared_errors));
    assert_near(variances, squared_errors, 4 * sqrt(2.0 / TRIALS));
    weir_summary_destroy(summary);
}
END_TEST

START_TEST(a_sliding_window_equals_the_merge_of_its_panes)
{
    enum {
        PANES = 40
    };
    int which = _i % 4, length = (int[]){1, 2, 7}[_i / 4];
    weir_window *window = window_of(which, length, 1);
    weir_summary *panes[PANES];
    uint64_t random = 3;
    for (int pane = 0; pane < PANES; pane++) {
        double values[30], rate = pane < 20 ? 0.5 : weir_random_unit(&random);
        size_t count = 2 + weir_random_next(&random) % 28;
        for (size_t i = 0; i < count; i++)
            values[i] = weir_random_unit(&random);
        panes[pane] = summary_of(which, rate, values, count);
        assert_ok(weir_window_add(window, rate, values, 1, NULL));
        assert_ok(weir_window_add(window, rate, values + 1, count - 1, NULL));
        const weir_summary *summary;
        assert_ok(weir_window_close(window, &summary, NULL));
        ck_assert((summary != NULL) == (pane + 1 >= length));
        if (!summary)
            continue;
        weir_summary *merged = panes[pane + 1 - length];
        for (int later = pane + 2 - length; later <= pane; later++)
            assert_ok(weir_summary_merge(merged, panes[later], NULL));
        ck_assert_uint_eq(weir_summary_sampled(summary), weir_summary_sampled(merged));
        assert_near(raw_answer(summary).estimate, raw_answer(merged).estimate, 1e-12);
        assert_near(raw_answer(summary).sd, raw_answer(merged).sd, 1e-10);
    }
    for (int pane = 0; pane < PANES; pane++)
        weir_summary_destroy(panes[pane]);
    weir_window_destroy(window);
}
END_TEST

START_TEST(a_huge_pane_leaves_no_trace_once_it_has_slid_out)
{
    weir_window *window = window_of(SUM, 3, 1);
    const weir_summary *summary;
    for (int pane = 0; pane < 12; pane++) {
        assert_ok(weir_window_add(window, 1, &(double){pane == 4 ? 1e30 : pane}, 1, NULL));
        assert_ok(weir_window_close(window, &summary, NULL));
        if (pane > 6)
            ck_assert_double_eq(raw_answer(summary).estimate, 3 * pane - 3);
    }
    weir_window_destroy(window);
}
END_TEST

START_TEST(positions_fall_in_half_open_aligned_panes)
{
    weir_window *window = window_of(AVG, 1, 10);
    ck_assert(!weir_window_is_due(window, -15));
    ck_assert_int_eq(weir_window_position(window), -20);
    ck_assert(!weir_window_is_due(window, -11));
    ck_assert(weir_window_is_due(window, -10));
    assert_ok(weir_window_add(window, 0.5, (double[]){4}, 1, NULL));
    const weir_summary *summary;
    int closed = 0;
    for (; weir_window_is_due(window, 10); closed++)
        assert_ok(weir_window_close(window, &summary, NULL));
    ck_assert_int_eq(closed, 3);
    ck_assert_int_eq(weir_window_position(window), 10);
    /* An idle pane is empty at the last rate, which is no exact answer. */
    ck_assert_double_infinite(raw_answer(summary).sd);
    weir_window_destroy(window);

    window = window_of(SUM, 1, 10);
    ck_assert(!weir_window_is_due(window, INT64_MAX));
    assert_ok(weir_window_close(window, &summary, NULL));
    ck_assert_int_eq(weir_window_position(window), INT64_MAX);
    weir_window_destroy(window);
}
END_TEST

START_TEST(bad_input_is_refused_and_changes_nothing)
{
    weir_summary *sum = summary_of(SUM, 0.5, (double[]){3}, 1), *mean = summary_of(AVG, 1, NULL, 0);
    weir_error error;
    const double bad[] = {NAN, INFINITY, -1e101};
    for (size_t i = 0; i < LENGTH(bad); i++)
        ck_assert_int_eq(weir_summary_add(sum, 0.1, (double[]){1, bad[i]}, 2, &error),
                         WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "-1e+101"));
    ck_assert_int_eq(weir_summary_add(sum, 0, NULL, 0, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_summary_merge(sum, mean, NULL), WEIR_ERROR_MISMATCH);
    ck_assert_int_eq(weir_summary_merge(sum, sum, NULL), WEIR_ERROR_MISMATCH);
    ck_assert_double_eq(raw_answer(sum).estimate, 6);
    weir_summary_destroy(sum);
    weir_summary_destroy(mean);

    weir_query *query = query_of(COUNT);
    ck_assert_uint_eq(weir_query_columns(query), 0);
    weir_window_options options = WEIR_WINDOW_OPTIONS_INIT;
    options.panes = 0;
    weir_window *window;
    ck_assert_int_eq(weir_window_create(query, &options, &window, &error), WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "panes is 0"));
    weir_query_destroy(query);
}
END_TEST

START_TEST(summaries_of_different_quantiles_do_not_merge)
{
    weir_summary *summaries[2];
    for (int i = 0; i < 2; i++) {
        weir_quantile_options options = WEIR_QUANTILE_OPTIONS_INIT;
        options.q[0] = i ? 0.2 : 0.8;
        weir_query *query;
        assert_ok(weir_query_create_quantile(&options, &query, NULL));
        assert_ok(weir_summary_create(query, &summaries[i], NULL));
        weir_query_destroy(query);
    }
    ck_assert_int_eq(weir_summary_merge(summaries[0], summaries[1], NULL), WEIR_ERROR_MISMATCH);
    weir_summary_destroy(summaries[0]);
    weir_summary_destroy(summaries[1]);
}
END_TEST

static weir_status run_pipeline(const weir_allocator *allocator, void *context)
{
    weir_query_options query_options = WEIR_QUERY_OPTIONS_INIT;
    weir_shedder_options shedder_options = WEIR_SHEDDER_OPTIONS_INIT;
    weir_window_options window_options = WEIR_WINDOW_OPTIONS_INIT;
    query_options.allocator = shedder_options.allocator = window_options.allocator = allocator;
    window_options.panes = 3;
    weir_query *query = NULL;
    weir_shedder *shedder = NULL;
    weir_window *window = NULL;
    weir_summary *total = NULL;
    weir_status status;
    if ((status = makers[*(int *)context](&query_options, &query, NULL)) ||
        (status = weir_shedder_create(&shedder_options, &shedder, NULL)) ||
        (status = weir_window_create(query, &window_options, &window, NULL)) ||
        (status = weir_summary_create(query, &total, NULL)))
        goto out;
    for (size_t pane = 0; pane < 5 && !status; pane++) {
        const weir_summary *summary = NULL;
        status = weir_window_add(window, 0.5, (double[]){1, 2, 3, 4, 5}, pane + 1, NULL);
        if (!status)
            status = weir_window_close(window, &summary, NULL);
        if (summary)
            status = weir_summary_merge(total, summary, NULL);
    }
out:
    weir_summary_destroy(total);
    weir_window_destroy(window);
    weir_shedder_destroy(shedder);
    weir_query_destroy(query);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(run_pipeline, &_i);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(answers_match_their_formulas, a_huge_pane_leaves_no_trace_once_it_has_slid_out,
              positions_fall_in_half_open_aligned_panes, bad_input_is_refused_and_changes_nothing,
              summaries_of_different_quantiles_do_not_merge);
    ADD_LOOP_TEST(answers_and_variances_hold_when_the_rate_changes_within_a_window, MEDIAN);
    ADD_LOOP_TEST(a_sliding_window_equals_the_merge_of_its_panes, 3 * LENGTH(makers));
    ADD_LOOP_TEST(every_allocation_may_fail, LENGTH(makers));
}
