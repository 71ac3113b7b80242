#include "internal/bound.h"
#include "internal/hash.h"
#include "tests/support.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

enum {
    BOUND_COUNT = WEIR_BOUND_RANGE + 1 /* those that need only the sums */
};

static weir_bound_values no_values(double min, double max)
{
    return (weir_bound_values){sizeof(weir_bound_values), 0, 0, 0, min, .max = max};
}

static void add_value(weir_bound_values *values, double value)
{
    values->count += 1;
    values->sum += value;
    values->sum_squares += value * value;
}

static weir_bound_values values_of(const double *population, size_t count)
{
    weir_bound_values window = no_values(INFINITY, -INFINITY);
    for (size_t i = 0; i < count; i++) {
        add_value(&window, population[i]);
        window.min = fmin(window.min, population[i]);
        window.max = fmax(window.max, population[i]);
    }
    return window;
}

static weir_bound_interval sum_interval(weir_bound bound, const weir_bound_values *sample,
                                        const weir_bound_values *window, double rate, double delta)
{
    weir_bound_interval interval;
    if (weir_bound_sum(bound, sample, window, rate, delta, &interval, NULL))
        ck_abort_msg("bound %d failed", bound);
    return interval;
}

static bool holds(weir_bound_interval interval, double exact)
{
    return interval.low <= exact && exact <= interval.high;
}

/* Its squares are 0.00075 of its sum's, and its largest value 0.0025 of its sum. */
static const weir_bound_values example = {sizeof example, 2000, 2e5, 3e7, 0, .max = 500};

static weir_bound_values typical_sample(const weir_bound_values *window, double rate)
{
    weir_bound_values sample = *window;
    sample.count *= rate;
    sample.sum *= rate;
    sample.sum_squares *= rate;
    return sample;
}

static double reach(weir_bound bound, const weir_bound_values *window, double rate, double delta)
{
    weir_bound_values sample = typical_sample(window, rate);
    weir_bound_interval interval = sum_interval(bound, &sample, window, rate, delta);
    return fmax(interval.high - window->sum, window->sum - interval.low) / fabs(window->sum);
}

START_TEST(inverses_match_the_worked_example)
{
    const double expected[BOUND_COUNT] = {0.2237, 0.3719, 0.6000, 0.3807, 0.3675, 0.6763};
    double rate;
    assert_ok(weir_bound_sum_rate(_i, &example, 0.1, 0.05, &rate, NULL));
    ck_assert_double_eq_tol(rate, expected[_i], 0.00005);
}
END_TEST

START_TEST(widths_stand_to_the_clt_as_theory_says)
{
    const double rates[] = {0.01, 0.04, 0.2, 0.5};
    const double hoeffding[] = {6.96, 3.54, 1.73, 1.39}, kearns_saul[] = {4.55, 2.69, 1.61, 1.39};
    for (size_t i = 0; i < LENGTH(rates); i++) {
        double rate = rates[i], clt = reach(WEIR_BOUND_CLT, &example, rate, 0.05);
        assert_near(clt, 1.959964 * sqrt(0.00075 * (1 - rate) / rate), 1e-6);
        ck_assert_double_eq_tol(reach(WEIR_BOUND_HOEFFDING, &example, rate, 0.05) / clt,
                                hoeffding[i], 0.005);
        ck_assert_double_eq_tol(reach(WEIR_BOUND_KEARNS_SAUL, &example, rate, 0.05) / clt,
                                kearns_saul[i], 0.005);
        ck_assert_double_eq_tol(reach(WEIR_BOUND_CHEBYSHEV, &example, rate, 0.05) / clt, 2.28,
                                0.005);
    }
    weir_bound_values ones = {sizeof ones, 2000, 2000, 2000, 1, .max = 1};
    ck_assert_double_eq_tol(reach(WEIR_BOUND_BERNSTEIN, &ones, 0.01, 0.05) /
                                reach(WEIR_BOUND_CLT, &ones, 0.01, 0.05),
                            1.53, 0.005);
}
END_TEST

START_TEST(a_bound_narrows_with_the_rate_and_meets_its_inverse)
{
    const weir_bound_values windows[] = {example,
                                         {sizeof example, 2000, -2e5, 3e7, -500, .max = -1},
                                         {sizeof example, 2e4, 2e6, 9e8, -300, .max = 800}};
    for (size_t i = 0; i < LENGTH(windows); i++) {
        double last = INFINITY, rate;
        for (int step = 1; step < 100; step++) {
            double width = reach(_i, &windows[i], step / 100.0, 0.05);
            ck_assert(width > 0 && width < last);
            ck_assert(width < reach(_i, &windows[i], step / 100.0, 0.01));
            last = width;
        }
        ck_assert_double_eq(reach(_i, &windows[i], 1, 0.05), 0);
        assert_ok(weir_bound_sum_rate(_i, &windows[i], 0.2, 0.01, &rate, NULL));
        assert_near(reach(_i, &windows[i], rate, 0.01), 0.2, 1e-9);
        assert_ok(weir_bound_sum_rate(_i, &windows[i], 1e-4, 0.01, &rate, NULL));
        ck_assert(rate > 0.999 && rate <= 1);
    }
}
END_TEST

START_TEST(the_range_bound_sits_on_the_chernoff_limit)
{
    weir_bound_values sample = no_values(0, 10);
    weir_bound_interval interval = sum_interval(WEIR_BOUND_RANGE, &sample, NULL, 0.1, 0.05);
    ck_assert(interval.guaranteed && interval.low == 0);
    assert_near(interval.high, 10 * log(40) / -log(0.9), 1e-12);

    const double rates[] = {1e-6, 0.01, 0.5, 0.999}, sums[] = {1e-3, 1, 37, 1e4, 1e9};
    for (size_t i = 0; i < LENGTH(rates) * LENGTH(sums); i++) {
        double rate = rates[i % LENGTH(rates)], kept = sums[i / LENGTH(rates)];
        sample = (weir_bound_values){sizeof sample, ceil(kept), kept, kept, 0, .max = 1};
        interval = sum_interval(WEIR_BOUND_RANGE, &sample, NULL, rate, 0.05);
        ck_assert(interval.low >= kept && interval.low < kept / rate &&
                  interval.high > kept / rate);
        for (int side = -kept * log(rate) <= log(40); side < 2; side++) {
            long double trials = side ? interval.high : interval.low, dropped = trials - kept;
            assert_near(kept * logl(kept / (trials * rate)) +
                            dropped * logl(dropped / (trials * (1 - (long double)rate))),
                        log(40), 1e-4);
        }
    }
}
END_TEST

START_TEST(signed_values_split_delta_between_a_shifted_sum_and_a_count)
{
    weir_bound_values sample = {sizeof sample, 50, 30, 200, -2, .max = 3};
    weir_bound_values shifted = {sizeof sample, 50, 130, 520, 0, .max = 5};
    weir_bound_values ones = {sizeof sample, 50, 50, 50, 0, .max = 1};
    weir_bound_interval whole = sum_interval(WEIR_BOUND_RANGE, &sample, NULL, 0.1, 0.05);
    weir_bound_interval sum = sum_interval(WEIR_BOUND_RANGE, &shifted, NULL, 0.1, 0.025);
    weir_bound_interval count = sum_interval(WEIR_BOUND_RANGE, &ones, NULL, 0.1, 0.025);
    assert_near(whole.low, sum.low - 2 * count.high, 1e-9);
    assert_near(whole.high, sum.high - 2 * count.low, 1e-9);
}
END_TEST

static int compare_values(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Every sample of a small population, with its probability. A large delta makes misses possible. */
START_TEST(guarantees_hold_by_enumeration)
{
    enum {
        SIZE = 11
    };
    uint64_t random = (uint64_t)_i;
    double worst_miss = 0;
    for (int round = 0; round < 12; round++) {
        double population[SIZE], rate = 0.03 + 0.94 * weir_random_unit(&random);
        double delta = round % 2 ? 0.05 : 0.5, q = weir_random_unit(&random);
        for (size_t i = 0; i < SIZE; i++) {
            double unit = weir_random_unit(&random);
            const double shapes[] = {1, unit, pow(unit, -1 / 1.2), unit < 0.8, unit - 0.4, -unit};
            population[i] = shapes[_i];
        }
        qsort(population, SIZE, sizeof *population, compare_values);
        weir_bound_values window = values_of(population, SIZE);
        double missed[BOUND_COUNT + 2] = {0};
        for (unsigned members = 0; members < 1u << SIZE; members++) {
            weir_bound_values sample = no_values(window.min, window.max);
            double kept[SIZE];
            for (size_t i = 0; i < SIZE; i++) {
                if (members >> i & 1) {
                    kept[(size_t)sample.count] = population[i];
                    add_value(&sample, population[i]);
                }
            }
            double chance = pow(rate, sample.count) * pow(1 - rate, SIZE - sample.count);
            weir_bound_interval found[BOUND_COUNT + 2];
            for (int bound = 0; bound < BOUND_COUNT; bound++)
                found[bound] = sum_interval(bound, &sample, &window, rate, delta);
            if (weir_bound_avg(WEIR_BOUND_HOEFFDING, &sample, NULL, rate, delta,
                               &found[BOUND_COUNT], NULL) ||
                weir_bound_quantile(kept, (size_t)sample.count, q, rate, delta,
                                    &found[BOUND_COUNT + 1], NULL))
                ck_abort();
            for (int i = 0; i < BOUND_COUNT + 2; i++) {
                double exact = i < BOUND_COUNT    ? window.sum
                               : i == BOUND_COUNT ? window.sum / SIZE
                                                  : population[(size_t)(SIZE * q)];
                if (found[i].guaranteed != (i != WEIR_BOUND_CLT))
                    ck_abort_msg("interval %d has the wrong promise", i);
                missed[i] += holds(found[i], exact) ? 0 : chance;
            }
        }
        for (int i = WEIR_BOUND_CLT + 1; i < BOUND_COUNT + 2; i++) {
            ck_assert_msg(missed[i] <= delta, "interval %d misses %g", i, missed[i]);
            worst_miss = fmax(worst_miss, missed[i]);
        }
    }
    ck_assert_double_gt(worst_miss, 0.02);
}
END_TEST

static const struct {
    enum {
        ONES,
        GAMMA,
        PACKETS,
        LOGNORMAL,
        PARETO
    } shape;
    double declared_max, rate;
} populations[] = {{ONES, 1, 0.01},        {GAMMA, 1000, 0.01},   {GAMMA, 1000, 0.2},
                   {PACKETS, 1500, 0.002}, {PACKETS, 1500, 0.01}, {LOGNORMAL, 1000, 0.01},
                   {LOGNORMAL, 1000, 0.2}, {PARETO, 10000, 0.04}, {PARETO, 10000, 0.2}};

START_TEST(guarantees_hold_on_light_and_heavy_tails)
{
    enum {
        SIZE = 2000,
        SAMPLES = 2000
    };
    double population[SIZE], rate = populations[_i].rate, max = populations[_i].declared_max;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    for (size_t i = 0; i < SIZE; i++) {
        const double shapes[] = {1, gsl_ran_gamma(random, 2, 50), i % 10 ? 40 : 1500,
                                 gsl_ran_lognormal(random, 0, 1.5), gsl_ran_pareto(random, 1.2, 1)};
        population[i] = fmin(shapes[populations[_i].shape], max);
    }
    weir_bound_values window = values_of(population, SIZE);
    double covered[BOUND_COUNT] = {0}, sample_clt = 0;
    for (int round = 0; round < SAMPLES; round++) {
        weir_bound_values sample = no_values(0, max);
        for (size_t i = gsl_ran_geometric(random, rate) - 1; i < SIZE;
             i += gsl_ran_geometric(random, rate))
            add_value(&sample, population[i]);
        for (int bound = 0; bound < BOUND_COUNT; bound++)
            covered[bound] += holds(sum_interval(bound, &sample, &window, rate, 0.05), window.sum);
        sample_clt += holds(sum_interval(WEIR_BOUND_CLT, &sample, NULL, rate, 0.05), window.sum);
    }
    gsl_rng_free(random);
    for (int bound = WEIR_BOUND_CLT + 1; bound < BOUND_COUNT; bound++)
        ck_assert_double_ge(covered[bound] / SAMPLES, 0.95);
    /* With none of its 200 large values, as in 0.998^200 of the samples, the CLT must miss. */
    if (rate == 0.002)
        ck_assert_double_eq_tol(sample_clt / SAMPLES, 1 - pow(0.998, 200), 0.04);
}
END_TEST

START_TEST(a_mean_has_the_textbook_intervals)
{
    const double kept[] = {2, 4, 4, 4, 5, 5, 7, 9};
    weir_bound_values sample = values_of(kept, LENGTH(kept));
    weir_bound_values window = {sizeof window, 1e4, 5e4, 34e4, 0, .max = 10};
    weir_bound_interval interval;
    assert_ok(weir_bound_avg(WEIR_BOUND_CLT, &sample, NULL, 0.19, 0.05, &interval, NULL));
    assert_near(interval.high - 5, 1.959964 * 0.9 * sqrt(32.0 / 7 / 8), 1e-6);
    assert_ok(weir_bound_avg(WEIR_BOUND_CLT, &sample, &window, 0.19, 0.05, &interval, NULL));
    assert_near(5 - interval.low, 1.959964 * 0.9 * sqrt(9.0 / 8), 1e-6);
    assert_ok(weir_bound_avg(WEIR_BOUND_HOEFFDING, &sample, NULL, 0.19, 0.05, &interval, NULL));
    assert_near(interval.high - 5, 7 * sqrt(log(40) / 16), 1e-12);

    for (int bound = WEIR_BOUND_CLT; bound <= WEIR_BOUND_HOEFFDING; bound++) {
        double rate;
        assert_ok(weir_bound_avg_rate(bound, &window, 0.1, 0.05, &rate, NULL));
        sample = typical_sample(&window, rate);
        assert_ok(weir_bound_avg(bound, &sample, &window, rate, 0.05, &interval, NULL));
        assert_near(interval.high, 5.5, 1e-9);
    }
}
END_TEST

START_TEST(a_quantile_is_bounded_by_ranks)
{
    double sorted[200];
    for (size_t i = 0; i < LENGTH(sorted); i++)
        sorted[i] = (double)i + 1;
    weir_bound_interval interval;
    /* 200 sqrt(ln(40) / 400) is 19.2 ranks. */
    assert_ok(weir_bound_quantile(sorted, 200, 0.5, 0.1, 0.05, &interval, NULL));
    ck_assert(interval.low == 81 && interval.high == 120 && interval.guaranteed);
    assert_ok(weir_bound_quantile(sorted, 200, 0.95, 0.1, 0.05, &interval, NULL));
    ck_assert(interval.low == 171 && interval.high == INFINITY);
    assert_ok(weir_bound_quantile(sorted, 200, 0.5, 1, 0.05, &interval, NULL));
    ck_assert(interval.low == 101 && interval.high == 101);

    /* Values uniform on (0, 2): 10% of the median is 5% of the ranks. */
    weir_bound_profile profile = {.q = 0.5};
    weir_bound_profile_add(&profile, 1, 1 / 1e4, &(weir_bound_moments){.count = 1e4}, 0, 2);
    const weir_bound_descriptor *hoeffding =
        (const weir_bound_descriptor *)weir_registry_find(&weir_bound_registry, "hoeffding");
    assert_near(
        weir_bound_least_rate(&hoeffding->on[WEIR_BOUND_ON_QUANTILE], NULL, &profile, 0.1, 0.05),
        log(40) / (2 * 0.05 * 0.05) / 1e4, 1e-12);
}
END_TEST

START_TEST(what_is_unknown_gives_an_infinite_interval)
{
    weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
    weir_bound_interval interval;
    for (int added = 0; added < 2; added++) {
        assert_ok(weir_bound_avg(WEIR_BOUND_CLT, &sample, NULL, 0.5, 0.05, &interval, NULL));
        ck_assert(interval.low == -INFINITY && interval.high == INFINITY);
        add_value(&sample, 3);
    }
    ck_assert(sum_interval(WEIR_BOUND_RANGE, &sample, NULL, 0.5, 0.05).high == INFINITY);
    ck_assert(sum_interval(WEIR_BOUND_BERNSTEIN, &sample, NULL, 0.5, 0.05).high == INFINITY);
    ck_assert(!sum_interval(WEIR_BOUND_HOEFFDING, &sample, NULL, 0.5, 0.05).guaranteed);
}
END_TEST

#define assert_rejected(call, cause)                                                               \
    ck_assert_int_eq(call, WEIR_ERROR_ARGUMENT);                                                   \
    ck_assert_msg(strstr(error.message, cause), "%s", error.message)

START_TEST(bad_arguments_are_named)
{
    weir_bound_values values = example;
    weir_bound_interval found;
    weir_error error;
    double rate;
    assert_rejected(weir_bound_sum(99, &values, NULL, 0.5, 0.05, &found, &error), "99");
    assert_rejected(weir_bound_sum(0, &values, NULL, 0, 0.05, &found, &error), "rate is 0");
    assert_rejected(weir_bound_sum(0, &values, NULL, 0.5, 1, &found, &error), "delta is 1");
    assert_rejected(weir_bound_avg(WEIR_BOUND_RANGE, &values, NULL, 0.5, 0.05, &found, &error),
                    "range: it bounds only");
    assert_rejected(weir_bound_sum_rate(0, &values, NAN, 0.05, &rate, &error), "epsilon");
    assert_rejected(weir_bound_quantile((double[]){2, 1}, 2, 0.5, 0.5, 0.05, &found, &error),
                    "must ascend");
    assert_rejected(weir_bound_quantile(NULL, 0, 2, 0.5, 0.05, &found, &error), "q is 2");
    values.max = 50;
    assert_rejected(weir_bound_sum(0, &values, NULL, 0.5, 0.05, &found, &error), "declared range");
    values.max = -1;
    assert_rejected(weir_bound_sum(0, &values, NULL, 0.5, 0.05, &found, &error), "min is 0");
    values = no_values(0, 1);
    assert_rejected(weir_bound_sum_rate(0, &values, 0.1, 0.05, &rate, &error), "no relative error");
    values.sum_squares = -1;
    assert_rejected(weir_bound_sum(0, &values, NULL, 0.5, 0.05, &found, &error), "sum_squares");
}
END_TEST

START_TEST(null_and_unsized_arguments_are_refused)
{
    weir_bound_interval found;
    weir_error error;
    double rate;
    assert_rejected(weir_bound_sum(0, NULL, NULL, 0.5, 0.05, &found, &error), "sample is NULL");
    assert_rejected(weir_bound_avg(0, &example, NULL, 0.5, 0.05, NULL, &error), "interval is NULL");
    assert_rejected(weir_bound_quantile(NULL, 1, 0.5, 0.5, 0.05, &found, &error), "sorted is NULL");
    assert_rejected(weir_bound_quantile(NULL, 0, 0.5, 0.5, 0.05, NULL, &error), "interval is NULL");
    assert_rejected(weir_bound_sum_rate(0, NULL, 0.1, 0.05, &rate, &error), "window is NULL");
    assert_rejected(weir_bound_avg_rate(0, &example, 0.1, 0.05, NULL, &error), "rate is NULL");

    struct {
        weir_bound_values known;
        double later;
    } newer = {example, 0};
    newer.known.size = sizeof newer;
    assert_ok(weir_bound_sum(0, &newer.known, NULL, 0.5, 0.05, &found, NULL));
    newer.later = 1;
    assert_rejected(weir_bound_sum(0, &newer.known, NULL, 0.5, 0.05, &found, &error),
                    "later release");
    newer.known.size = offsetof(weir_bound_values, max);
    assert_rejected(weir_bound_sum(0, &example, &newer.known, 0.5, 0.05, &found, &error),
                    "window: its size");
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(null_and_unsized_arguments_are_refused, widths_stand_to_the_clt_as_theory_says,
              the_range_bound_sits_on_the_chernoff_limit,
              signed_values_split_delta_between_a_shifted_sum_and_a_count,
              a_mean_has_the_textbook_intervals, a_quantile_is_bounded_by_ranks,
              what_is_unknown_gives_an_infinite_interval, bad_arguments_are_named);
    ADD_LOOP_TEST(inverses_match_the_worked_example, BOUND_COUNT);
    ADD_LOOP_TEST(a_bound_narrows_with_the_rate_and_meets_its_inverse, BOUND_COUNT);
    ADD_LOOP_TEST(guarantees_hold_by_enumeration, 6);
    ADD_LOOP_TEST(guarantees_hold_on_light_and_heavy_tails, LENGTH(populations));
}
