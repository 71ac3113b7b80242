/* The bounds from binomial tails: on a count, and on a quantile's ranks. */
#include "tests/sampled_bounds.h"

#include <gsl/gsl_randist.h>

START_TEST(a_count_keeps_each_size_whose_tails_allow_it)
{
    const double rates[] = {1e-5, 0.04, 0.5, 0.97}, kept[] = {0, 1, 2, 7, 80, 1000};
    for (size_t i = 0; i < LENGTH(rates) * LENGTH(kept); i++) {
        double rate = rates[i % LENGTH(rates)], n = kept[i / LENGTH(rates)];
        weir_bound_values ones = WEIR_BOUND_VALUES_INIT;
        ones.count = ones.sum = n;
        weir_bound_interval found = bound_of(WEIR_BOUND_BINOMIAL, false, &ones, rate, 0.05);
        ck_assert(found.guaranteed && found.low >= n);
        /* Sums of the terms, whose rounding at 10^8 trials can move an end by a step or two. */
        double step = rate < 1e-3 ? 1e-5 * found.high : 1, at_most[4] = {0};
        const double sizes[] = {found.low, found.low - step, found.high, found.high + step};
        for (size_t end = 0; end < 4; end++)
            for (unsigned k = 0; k < n + (end >= 2) && sizes[end] >= 0; k++)
                at_most[end] +=
                    gsl_ran_binomial_pdf(k, rate,
                                         (unsigned)(sizes[end] + (step > 1) * (end == 0   ? step
                                                                               : end == 2 ? -step
                                                                                          : 0)));
        ck_assert_double_gt(1 - at_most[0], 0.025);
        ck_assert(found.low == n || 1 - at_most[1] <= 0.025);
        ck_assert_double_gt(at_most[2], 0.025);
        ck_assert_double_le(at_most[3], 0.025);
    }
}
END_TEST

/* P(from <= X <= to) for X binomial, term by term. */
static double binomial_between(double from, double to, double trials, double rate)
{
    double log_term = trials * log1p(-rate), sum = 0;
    for (int k = 0; k <= fmin(to, trials); k++) {
        sum += k >= from ? exp(log_term) : 0;
        log_term += log((trials - k) / (k + 1) * rate / (1 - rate));
    }
    return sum;
}

/* An endless stream's windows get such deltas from weir_bound_window_delta. */
START_TEST(a_count_holds_at_tiny_deltas_and_rates)
{
    const double rates[] = {0.5, 0.04, 1e-5, 1e-13, 1e-15, 1e-20}, kept[] = {0, 7, 1000};
    const double deltas[] = {0.05, 1e-17, 1e-40};
    for (size_t i = 0; i < LENGTH(rates) * LENGTH(kept) * LENGTH(deltas); i++) {
        double rate = rates[i % LENGTH(rates)], n = kept[i / LENGTH(rates) % LENGTH(kept)];
        double delta = deltas[i / LENGTH(rates) / LENGTH(kept)], tail = delta / 2;
        weir_bound_values ones = WEIR_BOUND_VALUES_INIT;
        ones.count = ones.sum = n;
        weir_bound_interval found = bound_of(WEIR_BOUND_BINOMIAL, false, &ones, rate, delta);
        double too_many = binomial_between(0, n, floor(found.high) + 1, rate);
        ck_assert_double_le(too_many, 1.0001 * tail);
        ck_assert_double_gt(too_many, 0.01 * tail);
        ck_assert_double_le(binomial_between(n, n + 1000, ceil(found.low) - 1, rate),
                            1.0001 * tail);
    }
}
END_TEST

START_TEST(ranks_hold_at_a_tiny_delta)
{
    double ranks[1000], tail = 1e-30;
    for (size_t i = 0; i < LENGTH(ranks); i++)
        ranks[i] = (double)i + 1;
    weir_bound_interval found;
    weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
    sample.values = ranks;
    sample.count = 1000;
    assert_ok(
        weir_bound_quantile_by(WEIR_BOUND_BINOMIAL, &sample, 0.5, 0.04, 2 * tail, &found, NULL));
    ck_assert_double_le(binomial_between(0, found.low - 1, 1000, 0.5), tail);
    ck_assert_double_gt(binomial_between(0, found.low, 1000, 0.5), tail);
    ck_assert_double_eq(found.low + found.high, 1001);
}
END_TEST

/* Given its size, a sample holds a hypergeometric number of the values below the quantile. */
START_TEST(ranks_hold_for_every_window_and_sample_size)
{
    double ranks[100], worst = 0;
    for (size_t i = 0; i < LENGTH(ranks); i++)
        ranks[i] = (double)i + 1;
    weir_bound_interval found;
    weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
    sample.values = ranks;
    sample.count = 100;
    assert_ok(weir_bound_quantile_by(WEIR_BOUND_BINOMIAL, &sample, 0.5, 0.04, 0.05, &found, NULL));
    assert_ends(found, 40, 61, 0);
    const double levels[] = {0, 0.01, 0.1, 0.37, 0.5, 0.9, 1}, deltas[] = {0.05, 0.9};
    const unsigned windows[] = {40, 41, 47, 90, 1000};
    for (size_t i = 0; i < LENGTH(levels) * LENGTH(deltas) * 41; i++) {
        double q = levels[i % LENGTH(levels)], delta = deltas[i / LENGTH(levels) % 2];
        unsigned n = (unsigned)(i / LENGTH(levels) / 2);
        sample.count = n;
        if (weir_bound_quantile_by(WEIR_BOUND_BINOMIAL, &sample, q, 0.5, delta, &found, NULL))
            ck_abort();
        for (size_t w = 0; w < LENGTH(windows); w++) {
            unsigned size = windows[w], below = (unsigned)fmin(size * q, size - 1);
            double low = 0, high = 0;
            for (unsigned k = 0; k <= n; k++) {
                low += k < found.low ? gsl_ran_hypergeometric_pdf(k, below + 1, size - below - 1, n)
                                     : 0;
                high += k >= found.high ? gsl_ran_hypergeometric_pdf(k, below, size - below, n) : 0;
            }
            worst = fmax(worst, fmax(low, high) / (delta / 2));
        }
    }
    ck_assert_double_le(worst, 1);
    ck_assert_double_gt(worst, 0.9);
}
END_TEST

START_TEST(a_count_has_an_inverse_and_the_bootstrap_none)
{
    weir_bound_values ones = WEIR_BOUND_VALUES_INIT;
    double rate, normal_rate;
    for (ones.count = 1e3; ones.count < 1e10; ones.count *= 1e3) {
        ones.sum = ones.sum_squares = ones.count;
        assert_ok(weir_bound_sum_rate(WEIR_BOUND_BINOMIAL, &ones, 0.1, 0.05, &rate, NULL));
        assert_ok(weir_bound_sum_rate(WEIR_BOUND_CLT, &ones, 0.1, 0.05, &normal_rate, NULL));
        /* The upper end lies about 2 kept tuples beyond the CLT's 38. */
        ck_assert(rate > normal_rate && rate < 1.15 * normal_rate);
    }
    ck_assert(weir_bound_sum_rate(WEIR_BOUND_BOOTSTRAP, &ones, 0.1, 0.05, &rate, NULL));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_count_keeps_each_size_whose_tails_allow_it, a_count_holds_at_tiny_deltas_and_rates,
              ranks_hold_at_a_tiny_delta, ranks_hold_for_every_window_and_sample_size,
              a_count_has_an_inverse_and_the_bootstrap_none);
}
