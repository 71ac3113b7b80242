/* Queries, summaries, windows, methods and detectors refuse what they cannot use. */
#include "tests/feeding.h"

#define assert_refused(call) ck_assert_int_eq(call, WEIR_ERROR_ARGUMENT)

static const double values[] = {1, 0, 1, 1};

START_TEST(constructors_refuse_a_null_handle)
{
    assert_refused(weir_query_create_sum(NULL, NULL, NULL));
    assert_refused(weir_query_create_count(NULL, NULL, NULL));
    assert_refused(weir_query_create_avg(NULL, NULL, NULL));
    assert_refused(weir_query_create_median(NULL, NULL, NULL));
    assert_refused(weir_query_create_quantile(NULL, NULL, NULL));
    assert_refused(weir_query_create_kmeans(NULL, NULL, NULL));
    assert_refused(weir_query_create_naive_bayes(NULL, NULL, NULL));
    assert_refused(weir_naive_bayes_create(NULL, NULL, NULL));
    assert_refused(weir_method_create_raw(NULL, NULL, NULL));
    assert_refused(weir_method_create_running_mean(NULL, NULL, NULL));
    assert_refused(weir_method_create_law_zaniolo(NULL, NULL, NULL));
    assert_refused(weir_method_create_adaptive(NULL, NULL, NULL));
    assert_refused(weir_detector_create(WEIR_DETECTOR_TTEST, NULL, NULL, NULL));
}
END_TEST

START_TEST(summaries_and_windows_refuse_null)
{
    weir_query *query;
    weir_summary *summary;
    weir_window *window;
    const weir_summary *ended;
    assert_ok(weir_query_create_sum(NULL, &query, NULL));
    assert_refused(weir_summary_create(NULL, &summary, NULL));
    ck_assert_ptr_null(summary);
    assert_refused(weir_summary_create(query, NULL, NULL));
    assert_refused(weir_window_create(NULL, NULL, &window, NULL));
    ck_assert_ptr_null(window);
    assert_refused(weir_window_create(query, NULL, NULL, NULL));

    assert_ok(weir_summary_create(query, &summary, NULL));
    assert_ok(weir_window_create(query, NULL, &window, NULL));
    assert_refused(weir_summary_add(NULL, 1, values, 1, NULL));
    assert_refused(weir_summary_add(summary, 1, NULL, 1, NULL));
    assert_ok(weir_summary_add(summary, 1, NULL, 0, NULL));
    assert_refused(weir_summary_merge(summary, NULL, NULL));
    assert_refused(weir_summary_merge(NULL, summary, NULL));
    assert_refused(weir_window_add(NULL, 1, values, 1, NULL));
    assert_refused(weir_window_add(window, 1, NULL, 1, NULL));
    assert_refused(weir_window_close(NULL, &ended, NULL));
    assert_refused(weir_window_close(window, NULL, NULL));

    weir_summary_reset(NULL);
    ck_assert(!weir_query_columns(NULL) && !weir_query_outputs(NULL));
    ck_assert(!weir_summary_sampled(NULL) && !weir_window_is_due(NULL, 1));
    ck_assert(!weir_window_position(NULL));
    weir_window_destroy(window);
    weir_summary_destroy(summary);
    weir_query_destroy(query);
}
END_TEST

START_TEST(methods_refuse_null_and_an_answer_of_no_size)
{
    weir_query *query;
    weir_summary *summary;
    assert_ok(weir_query_create_kmeans(NULL, &query, NULL));
    assert_ok(weir_summary_create(query, &summary, NULL));
    weir_method *method = method_named("raw");
    assert_refused(weir_method_update(NULL, summary, NULL));
    assert_refused(weir_method_update(method, NULL, NULL));
    feed_sample(method, query, 0.5, values, LENGTH(values));

    weir_answer answer = WEIR_ANSWER_INIT;
    assert_refused(weir_method_answer(NULL, 0, 0.05, &answer, NULL));
    assert_refused(weir_method_answer(method, 0, 0.05, NULL, NULL));
    for (answer.size = 0; answer.size < sizeof answer; answer.size += 8)
        assert_refused(weir_method_answer(method, 0, 0.05, &answer, NULL));
    size_t centre;
    assert_refused(weir_kmeans_assign(NULL, values, 1, &centre, NULL));
    assert_refused(weir_kmeans_assign(method, NULL, 1, &centre, NULL));
    assert_refused(weir_kmeans_assign(method, values, 1, NULL, NULL));
    weir_method_reset(NULL);
    weir_method_destroy(method);
    weir_summary_destroy(summary);
    weir_query_destroy(query);
}
END_TEST

START_TEST(detectors_and_classifiers_refuse_null)
{
    weir_detector *detector;
    bool alarm;
    assert_ok(weir_detector_create(WEIR_DETECTOR_TTEST, NULL, &detector, NULL));
    assert_refused(weir_detector_update(NULL, values, 1, &alarm, NULL));
    assert_refused(weir_detector_update(detector, NULL, 1, &alarm, NULL));
    assert_refused(weir_detector_update(detector, values, 1, NULL, NULL));
    assert_ok(weir_detector_update(detector, NULL, 0, NULL, NULL));
    ck_assert(!weir_detector_run_length(NULL));
    weir_detector_destroy(detector);

    weir_naive_bayes *model;
    size_t label;
    weir_method *method = method_named("raw");
    assert_ok(weir_naive_bayes_create(NULL, &model, NULL));
    assert_refused(weir_naive_bayes_learn(NULL, method, NULL));
    assert_refused(weir_naive_bayes_learn(model, NULL, NULL));
    assert_refused(weir_naive_bayes_classify(NULL, values, 1, &label, NULL));
    assert_refused(weir_naive_bayes_classify(model, NULL, 1, &label, NULL));
    assert_refused(weir_naive_bayes_classify(model, values, 1, NULL, NULL));
    weir_naive_bayes_destroy(model);
    weir_method_destroy(method);
}
END_TEST

/* Destroys both queries. */
static weir_status update_with_both(weir_query *first, weir_query *second)
{
    weir_method *method = method_named("adaptive");
    feed_sample(method, first, 0.5, NULL, 0);
    weir_query_destroy(first);
    weir_summary *summary;
    assert_ok(weir_summary_create(second, &summary, NULL));
    weir_status status = weir_method_update(method, summary, NULL);
    weir_summary_destroy(summary);
    weir_query_destroy(second);
    weir_method_destroy(method);
    return status;
}

static weir_query *quantile_at(double level, double unused_level)
{
    weir_quantile_options options = WEIR_QUANTILE_OPTIONS_INIT;
    options.q[0] = level;
    options.q[1] = unused_level;
    weir_query *query;
    assert_ok(weir_query_create_quantile(&options, &query, NULL));
    return query;
}

static weir_query *counts_of(int64_t categories, int64_t classes)
{
    weir_naive_bayes_options options = WEIR_NAIVE_BAYES_OPTIONS_INIT;
    options.categories = categories;
    options.classes = classes;
    weir_query *query;
    assert_ok(weir_query_create_naive_bayes(&options, &query, NULL));
    return query;
}

START_TEST(a_method_refuses_a_summary_of_another_query)
{
    ck_assert_int_eq(update_with_both(quantile_at(0.1, 0), quantile_at(0.9, 0)),
                     WEIR_ERROR_MISMATCH);
    assert_ok(update_with_both(quantile_at(0.1, 0), quantile_at(0.1, 0.7)));
    /* Both have 12 outputs. */
    ck_assert_int_eq(update_with_both(counts_of(2, 4), counts_of(3, 3)), WEIR_ERROR_MISMATCH);
    assert_ok(update_with_both(counts_of(2, 4), counts_of(2, 4)));
}
END_TEST

START_TEST(the_median_refuses_options_that_it_does_not_know)
{
    struct {
        weir_query_options known;
        int64_t later;
    } options = {{sizeof options, NULL}, 1};
    weir_query *query;
    assert_refused(weir_query_create_median(&options.known, &query, NULL));
    options.later = 0;
    assert_ok(weir_query_create_median(&options.known, &query, NULL));
    weir_query_destroy(query);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(constructors_refuse_a_null_handle, summaries_and_windows_refuse_null,
              methods_refuse_null_and_an_answer_of_no_size, detectors_and_classifiers_refuse_null,
              a_method_refuses_a_summary_of_another_query,
              the_median_refuses_options_that_it_does_not_know);
}
