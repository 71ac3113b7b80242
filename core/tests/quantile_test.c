#include "internal/parzen.h"
#include "internal/sampling.h"
#include "internal/sort.h"
#include "tests/feeding.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <string.h>

enum {
    COUNT = 2000
};

static double values[COUNT + WEIR_PARZEN_SLACK];

static weir_query *quantile_query(double q)
{
    weir_quantile_options options = WEIR_QUANTILE_OPTIONS_INIT;
    options.q[0] = q;
    weir_query *query;
    assert_ok(weir_query_create_quantile(&options, &query, NULL));
    return query;
}

static weir_answer raw_quantile(double q, double rate, const double *sample, size_t count)
{
    weir_query *query = quantile_query(q);
    weir_method *raw = method_named("raw");
    feed_sample(raw, query, rate, sample, count);
    weir_answer answer = answer_of(raw, 0);
    weir_method_destroy(raw);
    weir_query_destroy(query);
    return answer;
}

static void draw_values(void)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = gsl_ran_lognormal(random, 0, 1) - 1;
    gsl_rng_free(random);
}

START_TEST(the_sort_is_stable_at_every_size)
{
    size_t count = (size_t[]){0, 1, 40, 41, COUNT}[_i], order[COUNT], faults = 0;
    draw_values();
    for (size_t i = 0; i < count; i += 2)
        values[i] = round(values[i]); /* ties, and zeros of both signs */
    weir_heap heap = {0};
    ck_assert(weir_sort_order(values, count, &heap, order));
    for (size_t rank = 1; rank < count; rank++) {
        double before = values[order[rank - 1]], after = values[order[rank]];
        faults += !(before < after || (before == after && order[rank - 1] < order[rank]));
    }
    ck_assert_uint_eq(faults, 0);
}
END_TEST

START_TEST(the_rank_is_the_floor_of_nq_plus_one)
{
    const double four[] = {200, 1, 100, 2};
    ck_assert_double_eq(raw_quantile(0.5, 1, four, 4).estimate, 100);
    ck_assert_double_eq(raw_quantile(0.5, 1, four, 4).sd, 0);
    ck_assert_double_eq(raw_quantile(0, 1, four, 4).estimate, 1);
    ck_assert_double_eq(raw_quantile(1, 1, four, 4).estimate, 200);
    ck_assert_double_gt(raw_quantile(1, 0.5, four, 4).sd, 0);
    for (size_t rank = 1; rank <= 100; rank++)
        values[100 - rank] = (double)rank;
    for (int percent = 0; percent < 100; percent++)
        ck_assert_double_eq(raw_quantile(percent / 100.0, 1, values, 100).estimate, percent + 1);
}
END_TEST

START_TEST(the_variance_is_eq_4_with_a_parzen_density)
{
    size_t count = (size_t[]){2, 15, 16, 17, 1501}[_i];
    draw_values();
    weir_answer answer = raw_quantile(0.8, 0.25, values, count);
    gsl_sort(values, 1, count);
    double spread =
        fmin(gsl_stats_sd(values, 1, count), (values[3 * count / 4] - values[count / 4]) / 1.34);
    double width = 0.9 * spread * pow((double)count, -0.2), density = 0;
    for (size_t i = 0; i < count; i++)
        density += gsl_ran_gaussian_pdf(values[i] - values[8 * count / 10], width) / (double)count;
    ck_assert_double_eq(answer.estimate, values[8 * count / 10]);
    assert_near(answer.sd, sqrt(0.75 * 0.8 * 0.2 / count) / density, 1e-5); /* it sums floats */
}
END_TEST

/* Half of the window has larger values, and in the second round a lower rate. */
START_TEST(errors_have_the_stated_size_even_if_rates_differ)
{
    enum {
        TRIALS = 600
    };
    double rates[] = {0.5, _i ? 0.1 : 0.5}, squares = 0, errors = 0, kept[COUNT];
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    weir_query *query = quantile_query(0.5);
    weir_method *raw = method_named("raw");
    weir_summary *summary;
    assert_ok(weir_summary_create(query, &summary, NULL));
    for (int trial = 0; trial < TRIALS; trial++) {
        weir_summary_reset(summary);
        for (size_t half = 0; half < 2; half++) {
            size_t count = 0;
            for (size_t i = half * COUNT / 2; i < (half + 1) * COUNT / 2; i++) {
                kept[count] = values[i] = (double)half + gsl_ran_gaussian_ziggurat(random, 1);
                count += gsl_rng_uniform(random) < rates[half];
            }
            assert_ok(weir_summary_add(summary, rates[half], kept, count, NULL));
        }
        assert_ok(weir_method_update(raw, summary, NULL));
        weir_answer answer = answer_of(raw, 0);
        double error =
            (answer.estimate - gsl_stats_select(values, 1, COUNT, COUNT / 2)) / answer.sd;
        errors += error;
        squares += error * error;
    }
    ck_assert_double_eq_tol(errors / TRIALS, 0, 4 / sqrt(TRIALS));
    assert_near(squares / TRIALS, 1, 4 * sqrt(2.0 / TRIALS));
    weir_summary_destroy(summary);
    weir_method_destroy(raw);
    weir_query_destroy(query);
    gsl_rng_free(random);
}
END_TEST

START_TEST(ties_and_lone_values_have_a_defined_error)
{
    ck_assert_double_eq(raw_quantile(0.5, 0.1, (double[]){7, 7, 7}, 3).sd, 0);
    ck_assert_double_eq(raw_quantile(0.5, 0.1, (double[]){7}, 1).sd, INFINITY);
    ck_assert_double_nan(raw_quantile(0.5, 0.1, NULL, 0).estimate);
    double sd = raw_quantile(0.9, 0.1, (double[]){7, 7, 7, 7, 7, 7, 7, 9}, 8).sd;
    ck_assert(sd > 0 && isfinite(sd));
}
END_TEST

START_TEST(every_kernel_thins_and_estimates_with_the_same_bits)
{
    static uint32_t draws[COUNT], kept_draws[COUNT];
    static double kept[COUNT + WEIR_PARZEN_SLACK];
    draw_values();
    for (size_t i = 0; i < COUNT; i++)
        draws[i] = (uint32_t)(fmod(fabs(values[i]) * 1e4, 1) * 0x1p32);
    gsl_sort(values, 1, COUNT);
    double blocks[WEIR_KERNEL_COUNT][2 * WEIR_EVIDENCE_ARRAYS] = {0};
    for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
        weir_drawn sample = {kept, kept_draws, 0};
        weir_thin(kernel, &(weir_drawn){values, draws, COUNT - 3}, UINT32_MAX - 1000000000,
                  &sample);
        weir_thin(kernel, &sample, 1U << 31, &sample);
        size_t count = sample.count, found = 0;
        for (size_t i = 0; i < COUNT - 3; i++)
            if (draws[i] <= 1U << 31 && kept[found++] != values[i])
                ck_abort_msg("value %zu is not where it belongs", i);
        ck_assert_uint_eq(count, found);
        weir_evidence evidence = weir_evidence_on(blocks[kernel], WEIR_FORM_QUANTILE, 2, kernel);
        weir_sorted_sample sorted = {count,    kept, NULL, {0.5, 0.5}, weir_parzen_shrink(count),
                                     &evidence};
        weir_parzen_observe(&sorted, 1, (double[]){0.2, 0.9}, 2, 0);
        ck_assert_mem_eq(blocks[kernel], blocks[0], sizeof *blocks);
    }
}
END_TEST

START_TEST(bad_levels_are_named)
{
    weir_quantile_options options = {sizeof options, NULL, 2, {0.2, 0.2}};
    weir_query *query;
    weir_error error;
    ck_assert(weir_query_create_quantile(&options, &query, &error));
    ck_assert_str_eq(error.message, "quantile: q has 0.2 twice");
    options.q[1] = 50;
    ck_assert(weir_query_create_quantile(&options, &query, &error));
    ck_assert_str_eq(error.message, "quantile: q has 50; each must be at least 0 and at most 1");
    options.count = WEIR_QUANTILES_MAX + 1;
    ck_assert(weir_query_create_quantile(&options, &query, &error));
    ck_assert(weir_query_create_median(&(weir_query_options){0}, &query, &error));
}
END_TEST

static weir_status find_median(const weir_allocator *allocator, void *context)
{
    (void)context;
    weir_query_options options = {sizeof options, allocator};
    weir_query *query;
    weir_status status = weir_query_create_median(&options, &query, NULL);
    return status ? status : try_sample(allocator, query, values, COUNT);
}

START_TEST(any_allocation_may_fail)
{
    draw_values();
    fail_each_allocation(find_median, NULL);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_rank_is_the_floor_of_nq_plus_one, ties_and_lone_values_have_a_defined_error,
              every_kernel_thins_and_estimates_with_the_same_bits, bad_levels_are_named,
              any_allocation_may_fail);
    ADD_LOOP_TEST(the_sort_is_stable_at_every_size, 5);
    ADD_LOOP_TEST(the_variance_is_eq_4_with_a_parzen_density, 5);
    ADD_LOOP_TEST(errors_have_the_stated_size_even_if_rates_differ, 2);
}
