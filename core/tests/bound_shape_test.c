/* The bounds that read a sample's shape or values. */
#include "internal/bound.h"
#include "internal/hash.h"
#include "tests/sampled_bounds.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <stdlib.h>

/* The ends were computed apart from this code, from the formulas. */
START_TEST(worked_examples)
{
    weir_bound_values sample = sample_of(packets(), PACKETS, 40, 1500);
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, false, &sample, 0.04, 0.05), 680969.497, 1394441.445,
                2e-9);
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, true, &sample, 0.04, 0.05), 364.129974, 640.169736,
                2e-9);
    assert_ends(bound_of(WEIR_BOUND_SKEW, false, &sample, 0.04, 0.05), 698808.213, 1407790.931,
                2e-9);
    assert_ends(bound_of(WEIR_BOUND_SKEW, true, &sample, 0.04, 0.05), 371.403606, 640.476894, 2e-9);
    sample.arrived = 2000;
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, true, &sample, 0.04, 0.05), 367.949231, 639.617233,
                2e-9);
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, false, &sample, 0.04, 0.05), 2000 * 367.949231,
                2000 * 639.617233, 2e-9);
    sample = sample_of(packets(), PACKETS, -1500, 1500);
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, false, &sample, 0.04, 0.05), 616969.302, 1396385.622,
                2e-9);
    sample = sample_of(NULL, 0, 40, 1500);
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, false, &sample, 0.04, 0.05), 0, 137566.929, 5e-9);
    assert_ends(bound_of(WEIR_BOUND_GAFFKE, true, &sample, 0.04, 0.05), 40, 1500, 0);
    ck_assert(bound_of(WEIR_BOUND_SKEW, false, &sample, 0.04, 0.05).high == INFINITY);
}
END_TEST

START_TEST(moments_agree_with_gsl_however_they_are_added)
{
    double values[103];
    uint64_t random = 1;
    for (size_t i = 0; i < LENGTH(values); i++)
        values[i] = 1 / weir_random_unit(&random) - 3;
    size_t count = LENGTH(values);
    double mean = gsl_stats_mean(values, 1, count);
    double sd = gsl_stats_sd_with_fixed_mean(values, 1, count, mean);
    for (size_t step = 1; step <= count; step += 17) {
        weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
        for (size_t done = 0; done < count; done += step)
            assert_ok(weir_bound_values_add(&sample, values + done,
                                            count - done < step ? count - done : step, NULL));
        assert_near(sample.sum / sample.count, mean, 1e-13);
        assert_near(sample.sum_squares, count * (mean * mean + sd * sd), 1e-13);
        assert_near(sample.sd, sd, 1e-13);
        assert_near(sample.skewness, gsl_stats_skew_m_sd(values, 1, count, mean, sd), 1e-12);
        ck_assert(sample.least == gsl_stats_min(values, 1, count));
        ck_assert(sample.greatest == gsl_stats_max(values, 1, count));
    }
}
END_TEST

static const struct {
    weir_bound bound;
    bool mean;
} uses[] = {
    {WEIR_BOUND_CLT, true},        {WEIR_BOUND_HOEFFDING, true},    {WEIR_BOUND_GAFFKE, true},
    {WEIR_BOUND_SKEW, true},       {WEIR_BOUND_BOOTSTRAP, true},    {WEIR_BOUND_CLT, false},
    {WEIR_BOUND_HOEFFDING, false}, {WEIR_BOUND_CHEBYSHEV, false},   {WEIR_BOUND_BERNSTEIN, false},
    {WEIR_BOUND_RANGE, false},     {WEIR_BOUND_KEARNS_SAUL, false}, {WEIR_BOUND_GAFFKE, false},
    {WEIR_BOUND_SKEW, false},      {WEIR_BOUND_BOOTSTRAP, false}};

START_TEST(an_interval_follows_a_change_of_scale_and_origin)
{
    double values[50], moved[50], chances[50];
    uint64_t random = 2;
    for (size_t i = 0; i < LENGTH(values); i++) {
        values[i] = -log(weir_random_unit(&random)) - 0.5;
        chances[i] = i % 2 ? 0.1 : 0.3;
    }
    const double changes[][2] = {{1e-170, 0}, {1e90, 0}, {-1, 0}, {1, 1e9}};
    for (size_t round = 0; round < 2 * (LENGTH(changes) - !uses[_i].mean); round++) {
        double scale = changes[round / 2][0], shift = changes[round / 2][1];
        for (size_t i = 0; i < LENGTH(values); i++)
            moved[i] = scale * values[i] + shift;
        weir_bound_values plain = sample_of(values, LENGTH(values), -1, 9);
        weir_bound_values sample = sample_of(moved, LENGTH(moved), fmin(-scale, 9 * scale) + shift,
                                             fmax(-scale, 9 * scale) + shift);
        plain.chances = sample.chances = round % 2 ? chances : NULL;
        weir_bound_interval expected = bound_of(uses[_i].bound, uses[_i].mean, &plain, 0.1, 0.05);
        weir_bound_interval found = bound_of(uses[_i].bound, uses[_i].mean, &sample, 0.1, 0.05);
        /* 10^9 has steps of 10^-7, and a mean of 50 may be a few of them off. */
        double tolerance = (shift ? 1e-5 : 1e-9) * (expected.high - expected.low);
        ck_assert_double_eq_tol(((scale < 0 ? found.high : found.low) - shift) / scale,
                                expected.low, tolerance);
        ck_assert_double_eq_tol(((scale < 0 ? found.low : found.high) - shift) / scale,
                                expected.high, tolerance);
        if (uses[_i].bound == WEIR_BOUND_BOOTSTRAP || shift)
            continue;
        double rate, expected_rate;
        plain.chances = sample.chances = NULL;
        assert_ok((uses[_i].mean ? weir_bound_avg_rate : weir_bound_sum_rate)(
            uses[_i].bound, &plain, 0.9, 0.3, &expected_rate, NULL));
        assert_ok((uses[_i].mean ? weir_bound_avg_rate : weir_bound_sum_rate)(
            uses[_i].bound, &sample, 0.9, 0.3, &rate, NULL));
        assert_near(rate, expected_rate, 1e-6);
    }
}
END_TEST

START_TEST(chances_next_to_the_rate_change_nothing)
{
    double chances[PACKETS];
    for (size_t i = 0; i < PACKETS; i++)
        chances[i] = 0.3 + 1e-12;
    weir_bound_values sample = sample_of(packets(), PACKETS, 40, 1500);
    weir_bound_interval expected = bound_of(uses[_i].bound, uses[_i].mean, &sample, 0.3, 0.05);
    sample.chances = chances;
    /* gaffke's mean gives up a small term of its limit on the squares. */
    bool gives_up = uses[_i].bound == WEIR_BOUND_GAFFKE && uses[_i].mean;
    assert_ends(bound_of(uses[_i].bound, uses[_i].mean, &sample, 0.3, 0.05), expected.low,
                expected.high, gives_up ? 5e-3 : 1e-9);
}
END_TEST

START_TEST(a_signed_range_weighs_its_count_by_the_chances)
{
    const double chances[] = {0.1, 0.5, 0.5, 1}, values[] = {-2, 3, 1, 0}, shifted[] = {0, 5, 3, 2},
                 ones[] = {1, 1, 1, 1};
    weir_bound_values samples[] = {sample_of(values, 4, -2, 3), sample_of(shifted, 4, 0, 5),
                                   sample_of(ones, 4, 0, 1)};
    weir_bound_interval found[LENGTH(samples)];
    for (size_t i = 0; i < LENGTH(samples); i++) {
        samples[i].chances = chances;
        found[i] = bound_of(WEIR_BOUND_RANGE, false, &samples[i], 0.1, i ? 0.025 : 0.05);
    }
    assert_ends(found[0], found[1].low - 2 * found[2].high, found[1].high - 2 * found[2].low, 1e-9);
}
END_TEST

/* One tuple of 500 is certain, and six stand for one threshold each. */
START_TEST(a_threshold_gives_poisson_limits)
{
    const double values[] = {500, 5, 5, 5, 2, 2, 1}, chances[] = {1, 0.5, 0.5, 0.5, 0.2, 0.2, 0.1};
    const weir_bound_descriptor *range =
        (const weir_bound_descriptor *)weir_registry_find(&weir_bound_registry, "range");
    weir_bound_prepared prepared =
        weir_bound_prepare(&range->on[WEIR_BOUND_ON_TOTAL], NULL, 0.1, 0.05);
    weir_bound_sample sample = {weir_bound_moments_of(values, 7), values, chances, 0};
    weir_bound_answers answer = {
        1, .min = 0, .max = INFINITY, .samples = &sample, .by_threshold = true, .threshold = 10};
    double ends[2];
    assert_ok(weir_bound_apply(&prepared, &answer, &ends[0], &ends[1], NULL));
    for (int side = 0; side < 2; side++) {
        double mean = (ends[side] - 500) / 10;
        ck_assert((mean > 6) == side);
        assert_near(mean - 6 + 6 * log(6 / mean), log(40), 1e-9);
    }
    answer.min = -INFINITY;
    sample.moments.count = 1;
    assert_ok(weir_bound_apply(&prepared, &answer, &ends[0], &ends[1], NULL));
    assert_ends((weir_bound_interval){ends[0], ends[1], true}, 500 - 10 * log(80),
                500 + 10 * log(80), 1e-9);
}
END_TEST

START_TEST(skew_goes_no_further_than_an_exponential_law)
{
    weir_bound_values sample = sample_of((double[]){1}, 1, 0, 1);
    double high = bound_of(WEIR_BOUND_SKEW, false, &sample, 0.99, 0.05).high;
    double deviations = (0.99 * high - 1 - 0.01 * 1.5) / sqrt(0.01 * (1 + 1.5 * 1.5));
    assert_near(deviations, -log(0.025) - 1, 0.01);
}
END_TEST

START_TEST(sums_that_have_lost_the_spread_give_a_wide_interval)
{
    const double scales[][2] = {{1, 1e9}, {1e-170, 0}};
    for (size_t i = 0; i < LENGTH(scales); i++) {
        weir_bound_values sums = WEIR_BOUND_VALUES_INIT;
        for (int k = 0; k < 100; k++) {
            double value = scales[i][1] + scales[i][0] * (k % 3);
            sums.count++;
            sums.sum += value;
            sums.sum_squares += value * value;
        }
        weir_bound_interval found = bound_of(WEIR_BOUND_CLT, true, &sums, 0.01, 0.05);
        ck_assert_double_gt(found.high - found.low, scales[i][0] * 2 * 1.96 * 0.8 / 10);
    }
}
END_TEST

START_TEST(values_outside_the_range_are_refused)
{
    const double values[] = {100, 1900};
    weir_bound_interval found;
    weir_error error;
    weir_bound_values given = sample_of(values, 2, 0, 1500), sums = sample_of(NULL, 2, 0, 1500);
    sums.sum = 2000;
    sums.sum_squares = 100 * 100 + 1900 * 1900;
    for (int open = 0; open < 2; open++) {
        sums.min = open ? -INFINITY : 0;
        ck_assert(weir_bound_sum(WEIR_BOUND_RANGE, &sums, NULL, 0.1, 0.05, &found, &error));
        ck_assert_ptr_nonnull(strstr(error.message, "declared range"));
    }
    ck_assert(weir_bound_sum(WEIR_BOUND_RANGE, &given, NULL, 0.1, 0.05, &found, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "a value is 1900"));
    weir_bound_values added = sample_of(NULL, 0, 0, 1500);
    ck_assert_int_eq(weir_bound_values_add(&added, values, 2, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert(added.count == 0);
    sums.min = 100;
    sums.max = 1900;
    assert_ok(weir_bound_sum(WEIR_BOUND_RANGE, &sums, NULL, 0.1, 0.05, &found, NULL));

    ck_assert_int_eq(weir_bound_values_add(&sums, values, 2, NULL), WEIR_ERROR_STATE);
    ck_assert_int_eq(weir_bound_values_add(NULL, values, 2, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_bound_values_add(&added, NULL, 2, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_bound_values_add(&added, (double[]){NAN}, 1, NULL), WEIR_ERROR_ARGUMENT);
    for (weir_bound bound = WEIR_BOUND_GAFFKE; bound <= WEIR_BOUND_BOOTSTRAP; bound++)
        ck_assert(weir_bound_sum(bound, &sums, NULL, 0.1, 0.05, &found, NULL));
    given.max = 2000;
    given.arrived = 1;
    ck_assert(weir_bound_sum(WEIR_BOUND_GAFFKE, &given, NULL, 0.1, 0.05, &found, NULL));
    given.arrived = 0;
    given.chances = (double[]){0.5, 0.05};
    ck_assert(weir_bound_sum(WEIR_BOUND_GAFFKE, &given, NULL, 0.1, 0.05, &found, NULL));
}
END_TEST

START_TEST(the_bootstrap_places_no_end_beyond_its_replicates)
{
    weir_bound_values sample = sample_of((const double[]){1, 2, 3}, 3, 0, 10);
    ck_assert(isfinite(bound_of(WEIR_BOUND_BOOTSTRAP, false, &sample, 0.5, 0.002).high));
    ck_assert(isinf(bound_of(WEIR_BOUND_BOOTSTRAP, false, &sample, 0.5, 0.0019).high));
}
END_TEST

START_TEST(a_guarantee_goes_by_how_the_sample_was_drawn)
{
    const double values[] = {1, 2, 3}, chances[] = {0.5, 0.5, 0.5};
    weir_bound_values sample = sample_of(values, 3, 0, 10);
    weir_bound_interval found;
    assert_ok(weir_bound_quantile_by(WEIR_BOUND_BINOMIAL, &sample, 0.5, 0.5, 0.05, &found, NULL));
    assert_ends(found, 0, 10, 0);
    ck_assert(found.guaranteed &&
              bound_of(WEIR_BOUND_HOEFFDING, true, &sample, 0.5, 0.05).guaranteed);

    sample.paced = 1;
    assert_ok(weir_bound_quantile_by(WEIR_BOUND_BINOMIAL, &sample, 0.5, 0.5, 0.05, &found, NULL));
    ck_assert(!found.guaranteed &&
              !bound_of(WEIR_BOUND_GAFFKE, false, &sample, 0.5, 0.05).guaranteed);

    /* Tuples of greater chances may have been dropped. */
    sample.paced = 0;
    sample.chances = chances;
    ck_assert(!bound_of(WEIR_BOUND_HOEFFDING, true, &sample, 0.5, 0.05).guaranteed);
    ck_assert(bound_of(WEIR_BOUND_GAFFKE, true, &sample, 0.5, 0.05).guaranteed);
    ck_assert_int_eq(
        weir_bound_quantile_by(WEIR_BOUND_BINOMIAL, &sample, 0.5, 0.5, 0.05, &found, NULL),
        WEIR_ERROR_ARGUMENT);
}
END_TEST

/* BCa by its definition, with GSL's Poisson weights and a full sort. */
START_TEST(the_bootstrap_agrees_with_a_plain_one)
{
    enum {
        COUNT = 30,
        REPLICATES = 20000,
        SEEDS = 40
    };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    double values[COUNT], terms[COUNT], squares = 0, cubes = 0, below = 0, rate = 0.2;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = gsl_ran_lognormal(random, 0, 1);
    double mean = gsl_stats_mean(values, 1, COUNT), estimate = _i ? mean : mean * COUNT / rate;
    for (size_t i = 0; i < COUNT; i++) {
        terms[i] = sqrt(1 - rate) * (_i ? (values[i] - mean) / COUNT : values[i] / rate);
        squares += pow(terms[i], 2);
        cubes += pow(terms[i], 3);
    }
    double *errors = calloc(REPLICATES, sizeof *errors);
    for (size_t r = 0; r < REPLICATES; r++) {
        for (size_t i = 0; i < COUNT; i++)
            errors[r] += (gsl_ran_poisson(random, 1) - 1.0) * terms[i];
        below += errors[r] < 0;
    }
    gsl_sort(errors, 1, REPLICATES);
    double bias = gsl_cdf_ugaussian_Pinv(below / REPLICATES), ends[2] = {0};
    weir_bound_values sample = sample_of(values, COUNT, 0, INFINITY);
    for (sample.seed = 0; sample.seed < SEEDS; sample.seed++) {
        weir_bound_interval found = bound_of(WEIR_BOUND_BOOTSTRAP, _i, &sample, rate, 0.2);
        ends[0] += found.low / SEEDS;
        ends[1] += found.high / SEEDS;
    }
    for (int side = 0; side < 2; side++) {
        double z = bias + gsl_cdf_ugaussian_Pinv(side ? 0.9 : 0.1);
        double level = gsl_cdf_ugaussian_P(bias + z / (1 - z * cubes / (6 * pow(squares, 1.5))));
        /* Either's standard error is below 0.03 sd. Plain percentiles are over 0.15 sd off. */
        ck_assert_double_eq_tol(ends[side], estimate + errors[(size_t)(level * REPLICATES)],
                                0.1 * sqrt(squares));
    }
    free(errors);
    gsl_rng_free(random);
}
END_TEST

static weir_bound_values packet_window(double count)
{
    weir_bound_values window = sample_of(NULL, 0, 40, 1500);
    assert_ok(weir_bound_values_add(&window, packets(), PACKETS, NULL));
    window.sum *= count / window.count;
    window.count = count;
    return window;
}

START_TEST(the_expected_sample_just_meets_an_inverse)
{
    weir_bound bound = _i % 3 == 2 ? WEIR_BOUND_SKEW : WEIR_BOUND_GAFFKE;
    bool mean = _i >= 3;
    weir_bound_values window = packet_window(2500);
    window.arrived = _i % 3 == 1 ? 2500 : 0;
    double rate, answer = mean ? window.sum / 2500 : window.sum;
    assert_ok(
        (mean ? weir_bound_avg_rate : weir_bound_sum_rate)(bound, &window, 0.2, 0.05, &rate, NULL));
    weir_bound_values sample = packet_window(2500 * rate);
    sample.arrived = window.arrived;
    weir_bound_interval found = bound_of(bound, mean, &sample, rate, 0.05);
    assert_near(fmax(found.high - answer, answer - found.low), 0.2 * answer, 1e-6);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(worked_examples, moments_agree_with_gsl_however_they_are_added,
              a_signed_range_weighs_its_count_by_the_chances, a_threshold_gives_poisson_limits,
              skew_goes_no_further_than_an_exponential_law,
              sums_that_have_lost_the_spread_give_a_wide_interval,
              values_outside_the_range_are_refused,
              the_bootstrap_places_no_end_beyond_its_replicates,
              a_guarantee_goes_by_how_the_sample_was_drawn);
    ADD_LOOP_TEST(an_interval_follows_a_change_of_scale_and_origin, LENGTH(uses));
    ADD_LOOP_TEST(chances_next_to_the_rate_change_nothing, LENGTH(uses));
    ADD_LOOP_TEST(the_bootstrap_agrees_with_a_plain_one, 2);
    ADD_LOOP_TEST(the_expected_sample_just_meets_an_inverse, 6);
}
