/* What law_zaniolo does beyond sums with a normal prior. */
#include "methods/kernel_prior.h"
#include "tests/feeding.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics_double.h>

START_TEST(the_answer_is_the_mode_of_the_posterior)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    weir_kernel_prior prior = {0};
    double past[200];
    for (size_t seen = 1; seen <= LENGTH(past); seen++) {
        past[seen - 1] = (gsl_rng_uniform(random) < 0.3) * 10 + gsl_ran_gaussian(random, 1);
        weir_kernel_prior_add(&prior, past[seen - 1]);
        if (seen % 7)
            continue;
        size_t run = seen / 2, count = run < WEIR_PRIOR_ANSWERS ? run : WEIR_PRIOR_ANSWERS;
        const double *recent = past + seen - count;
        double raw = seen % 5 ? gsl_ran_flat(random, -5, 15) : NAN, estimate, variance;
        weir_kernel_prior_answer(&prior, run, raw, 9, weir_kernel_select(), &estimate, &variance);

        double width = 0.9 * gsl_stats_sd(recent, 1, count) * pow((double)count, -0.2);
        double mode = 0, highest = 0, total = 0, squares = 0;
        for (int step = -3000; step < 4000; step++) {
            double point = step / 100.0, height = 0;
            for (size_t i = 0; i < count; i++)
                height += gsl_ran_gaussian_pdf(point - recent[i], width);
            height *= isnan(raw) ? 1 : gsl_ran_gaussian_pdf(raw - point, 3);
            mode = height > highest ? point : mode;
            highest = fmax(highest, height);
            total += height;
            squares += height * (point - estimate) * (point - estimate);
        }
        ck_assert_double_eq_tol(estimate, mode, 0.01);
        assert_near(variance, squares / total, 1e-6);
    }
    gsl_rng_free(random);
}
END_TEST

static weir_method *with_prior(weir_prior prior, weir_detector_type detector)
{
    weir_law_zaniolo_options options = WEIR_LAW_ZANIOLO_OPTIONS_INIT;
    options.prior = prior;
    options.detector = detector;
    weir_method *method;
    assert_ok(weir_method_create_law_zaniolo(&options, &method, NULL));
    return method;
}

START_TEST(a_kernel_prior_is_the_better_for_a_stream_with_two_levels)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    weir_query *query;
    assert_ok(weir_query_create_count(NULL, &query, NULL));
    weir_method *methods[] = {with_prior(WEIR_PRIOR_NORMAL, WEIR_DETECTOR_NONE),
                              with_prior(WEIR_PRIOR_KERNEL, WEIR_DETECTOR_NONE)};
    double errors[2] = {0};
    for (int window = 0; window < 2000; window++) {
        unsigned tuples = gsl_rng_uniform(random) < 0.5 ? 1000 : 3000;
        size_t sampled = gsl_ran_binomial(random, 0.02, tuples);
        for (size_t i = 0; i < 2; i++) {
            feed_sample(methods[i], query, 0.02, NULL, sampled);
            errors[i] += fabs(answer_of(methods[i], 0).estimate - tuples);
        }
    }
    ck_assert_double_lt(errors[1], errors[0]);
    weir_method_destroy(methods[0]);
    weir_method_destroy(methods[1]);
    weir_query_destroy(query);
    gsl_rng_free(random);
}
END_TEST

START_TEST(a_kernel_prior_forgets_what_came_before_an_alarm)
{
    weir_query *query;
    assert_ok(weir_query_create_count(NULL, &query, NULL));
    weir_method *method =
        with_prior(WEIR_PRIOR_KERNEL, _i ? WEIR_DETECTOR_TTEST : WEIR_DETECTOR_NONE);
    for (size_t window = 0; window < 70; window++)
        feed_sample(method, query, 0.5, NULL, (window < 50 ? 100 : 140) + window % 2);
    feed_sample(method, query, 0.5, NULL, 110);
    ck_assert_int_eq(answer_of(method, 0).estimate > 270, _i);
    weir_method_destroy(method);
    weir_query_destroy(query);
}
END_TEST

START_TEST(a_quantile_has_the_papers_variance_with_no_finite_population_factor)
{
    weir_query *query;
    assert_ok(weir_query_create_median(NULL, &query, NULL));
    weir_method *raw = method_named("raw"), *paper = method_named("law_zaniolo");
    const double sample[] = {3, 5, 9, 10, 14};
    feed_sample(paper, query, 0.75, (double[]){4}, 1);
    feed_sample(paper, query, 0.75, (double[]){8}, 1);
    feed_sample(paper, query, 0.75, sample, 5);
    feed_sample(raw, query, 0.75, sample, 5);
    double noise = pow(answer_of(raw, 0).sd, 2) / 0.25, gain = 4 / (4 + noise);
    assert_near(answer_of(paper, 0).estimate, 6 + gain * 3, 1e-12);
    assert_near(answer_of(paper, 0).sd, sqrt(gain * noise), 1e-12);
    weir_method_destroy(raw);
    weir_method_destroy(paper);
    weir_query_destroy(query);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_answer_is_the_mode_of_the_posterior,
              a_kernel_prior_is_the_better_for_a_stream_with_two_levels,
              a_quantile_has_the_papers_variance_with_no_finite_population_factor);
    ADD_LOOP_TEST(a_kernel_prior_forgets_what_came_before_an_alarm, 2);
}
