#include "internal/hash.h"
#include "internal/sampling.h"
#include "tests/support.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <weir/weir.h>

enum {
    TUPLES = 10000
};

static size_t kept[TUPLES];

static weir_shedder *shedder_for(uint64_t seed, uint64_t stream, uint64_t trial)
{
    weir_shedder_options options = WEIR_SHEDDER_OPTIONS_INIT;
    options.seed = seed;
    options.stream = stream;
    options.trial = trial;
    weir_shedder *shedder;
    if (weir_shedder_create(&options, &shedder, NULL))
        ck_abort();
    return shedder;
}

/* Fills `kept`. */
static size_t sample(uint64_t seed, uint64_t stream, uint64_t trial, double rate, size_t tuples)
{
    weir_shedder *shedder = shedder_for(seed, stream, trial);
    size_t count;
    if (weir_shedder_select(shedder, rate, tuples, kept, &count, NULL))
        ck_abort();
    weir_shedder_destroy(shedder);
    return count;
}

START_TEST(sample_sizes_are_binomial_across_trials)
{
    enum {
        TRIALS = 10000,
        FIRST = 3,
        LAST = 20
    };
    double seen[LAST + 1] = {0}, chi_squared = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++)
        seen[(size_t)fmin(fmax((double)sample(1, 0, trial, 0.01, 1000), FIRST), LAST)]++;
    for (unsigned size = FIRST; size <= LAST; size++) {
        double share = size == FIRST  ? gsl_cdf_binomial_P(size, 0.01, 1000)
                       : size == LAST ? gsl_cdf_binomial_Q(size - 1, 0.01, 1000)
                                      : gsl_ran_binomial_pdf(size, 0.01, 1000);
        chi_squared += pow(seen[size] - TRIALS * share, 2) / (TRIALS * share);
    }
    ck_assert_double_lt(chi_squared, gsl_cdf_chisq_Qinv(1e-4, LAST - FIRST));
}
END_TEST

/* A shedder that kept runs of tuples would have a far larger variance here. */
START_TEST(the_variance_on_a_sorted_stream_is_that_of_independent_tuples)
{
    enum {
        TRIALS = 2000
    };
    double rate = 0.1, exact = 0, squares = 0, squared_errors = 0;
    for (int value = 0; value < TUPLES; value++) {
        exact += value;
        squares += value * value;
    }
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        double sum = 0;
        for (size_t i = sample(2, 0, trial, rate, TUPLES); i-- > 0;)
            sum += (double)kept[i];
        squared_errors += pow(sum / rate - exact, 2);
    }
    assert_near(squared_errors / TRIALS, (1 - rate) / rate * squares, 4 * sqrt(2.0 / TRIALS));
}
END_TEST

static size_t overlap(const bool *marked, size_t count)
{
    size_t shared = 0;
    while (count-- > 0)
        shared += marked[kept[count]];
    return shared;
}

START_TEST(rates_are_nested_and_seeds_streams_and_trials_are_independent)
{
    static bool marked[TUPLES];
    size_t count = sample(5, 6, 7, 0.5, TUPLES);
    for (size_t i = 0; i < count; i++)
        marked[kept[i]] = true;
    size_t fewer = sample(5, 6, 7, 0.2, TUPLES);
    ck_assert_uint_eq(overlap(marked, fewer), fewer);
    ck_assert_uint_eq(sample(5, 6, 7, 1, TUPLES), TUPLES);

    const uint64_t others[][3] = {
        {6, 6, 7}, {5, 7, 7}, {5, 6, 8}, {5, 7, 6}, {5 + (1ULL << 32), 6, 7}};
    for (size_t i = 0; i < LENGTH(others); i++) {
        size_t shared =
            overlap(marked, sample(others[i][0], others[i][1], others[i][2], 0.5, TUPLES));
        ck_assert_double_eq_tol((double)shared, (double)count / 2, 4 * sqrt((double)count / 4));
    }
}
END_TEST

START_TEST(a_sample_does_not_depend_on_batches_or_seeking)
{
    static double values[TUPLES];
    size_t count = sample(3, 0, 0, 0.3, TUPLES), found = 0, wrong = 0, added;
    weir_shedder *shedder = shedder_for(3, 0, 0);
    for (size_t first = 0, batch = 1; first < TUPLES; first += batch, batch = batch * 7 % 1500) {
        batch = first + batch > TUPLES ? TUPLES - first : batch;
        for (size_t i = 0; i < batch; i++)
            values[i] = (double)(first + i);
        if (batch % 3 == 1) {
            weir_shedder_seek(shedder, 1ULL << 40);
            weir_shedder_seek(shedder, first);
        }
        assert_ok(weir_shedder_filter(shedder, 0.3, values, batch, values, &added, NULL));
        for (size_t i = 0; i < added; i++)
            wrong += values[i] != (double)kept[found++];
    }
    ck_assert_uint_eq(found, count);
    ck_assert_uint_eq(wrong, 0);
    weir_shedder_destroy(shedder);
}
END_TEST

/* Tuples at rate 1 take no draw, and neither do those that a seek passes over. */
START_TEST(a_sample_goes_on_after_rate_1_or_a_seek_as_if_there_had_been_none)
{
    static size_t later[TUPLES];
    const size_t gaps[][2] = {{0, 1}, {5, 100}, {100, 4096}, {4096, 4100}, {4000, 9000}};
    size_t count = sample(3, 0, 0, 0.3, TUPLES), added;
    for (size_t i = 0; i < 2 * LENGTH(gaps); i++) {
        size_t from = gaps[i / 2][0], to = gaps[i / 2][1], before = 0, wrong = 0;
        weir_shedder *shedder = shedder_for(3, 0, 0);
        assert_ok(weir_shedder_select(shedder, 0.3, i % 2 ? TUPLES : from, later, &added, NULL));
        if (i % 2)
            weir_shedder_seek(shedder, to);
        else
            assert_ok(weir_shedder_select(shedder, 1, to - from, later, &added, NULL));
        assert_ok(weir_shedder_select(shedder, 0.3, TUPLES - to, later, &added, NULL));
        while (kept[before] < to)
            before++;
        ck_assert_uint_eq(before + added, count);
        for (size_t k = 0; k < added; k++)
            wrong += to + later[k] != kept[before + k];
        ck_assert_uint_eq(wrong, 0);
        weir_shedder_destroy(shedder);
    }
}
END_TEST

/* Published results depend on these bits: this number must never change. */
START_TEST(a_seed_gives_the_recorded_sample_on_every_kernel)
{
    const uint64_t recorded = UINT64_C(7878127127663978631);
    uint64_t hash = 0;
    for (size_t i = 0, count = sample(2008, 1, 3, 0.1, TUPLES); i < count; i++)
        hash = weir_mix(hash + kept[i] + 1);
    ck_assert_uint_eq(hash, recorded);

    static uint32_t draws[TUPLES][WEIR_TRIAL_GROUP];
    for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
        weir_trials trials;
        weir_trials_init(&trials, 2008, 1, 1, kernel);
        weir_trials_draw(&trials, TUPLES, (uint32_t *)draws);
        hash = 0;
        for (size_t tuple = 0; tuple < TUPLES; tuple++)
            if (draws[tuple][2] <= weir_draw_limit(0.1))
                hash = weir_mix(hash + tuple + 1);
        ck_assert_uint_eq(hash, recorded);
    }
}
END_TEST

/* Each round has another number of rates, so every specialised loop runs, for low rates and high.
 */
START_TEST(every_kernel_gives_the_bits_of_the_plain_loop)
{
    enum {
        MOST = 21
    };
    static double values[TUPLES];
    uint64_t random = 9;
    for (size_t i = 0; i < TUPLES; i++)
        values[i] = (weir_random_unit(&random) - 0.3) * exp(20 * weir_random_unit(&random));
    size_t rate_count = (size_t)_i + 1;
    uint32_t limits[MOST];
    weir_trial_sums expected[MOST] = {0};
    for (size_t i = 0; i < rate_count; i++) {
        double rate =
            i == 18 ? 1e-30 : (i % 2 ? 1 : 0.06) * (i == 1 ? 1 : weir_random_unit(&random));
        limits[i] = weir_draw_limit(rate);
        for (size_t lane = 0; lane < WEIR_TRIAL_GROUP; lane++) {
            size_t count = sample(4, 2, 11 + lane, rate, TUPLES);
            expected[i].sampled[lane] = (double)count;
            for (size_t at = 0; at < count; at++) {
                expected[i].values[lane] += values[kept[at]];
                expected[i].squares[lane] += values[kept[at]] * values[kept[at]];
            }
        }
    }
    for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
        weir_trial_sums sums[MOST] = {0};
        weir_trials trials;
        weir_trials_init(&trials, 4, 2, 11, kernel);
        const size_t cuts[] = {0, 1, 1, 700, 4096, 9001, TUPLES};
        for (size_t i = 1; i < LENGTH(cuts); i++)
            weir_trials_add(&trials, values + cuts[i - 1], cuts[i] - cuts[i - 1], limits,
                            rate_count, sums);
        ck_assert_mem_eq(sums, expected, sizeof sums);
    }
}
END_TEST

START_TEST(a_bad_rate_is_refused_and_takes_no_draw)
{
    const double rates[] = {0, -1, 1.5, NAN};
    weir_shedder *shedder = shedder_for(1, 0, 0);
    size_t count;
    weir_error error;
    for (size_t i = 0; i < LENGTH(rates); i++) {
        ck_assert_int_eq(weir_shedder_select(shedder, rates[i], 5, kept, &count, &error),
                         WEIR_ERROR_ARGUMENT);
        ck_assert_ptr_nonnull(strstr(error.message, "above 0 and at most 1"));
    }
    assert_ok(weir_shedder_select(shedder, 0.5, TUPLES, kept, &count, NULL));
    ck_assert_uint_eq(count, sample(1, 0, 0, 0.5, TUPLES));
    weir_shedder_destroy(shedder);
}
END_TEST

START_TEST(null_is_refused)
{
    weir_shedder *shedder = shedder_for(1, 0, 0);
    double values[1] = {0};
    size_t count;
    const weir_status refused[] = {
        weir_shedder_create(NULL, NULL, NULL),
        weir_shedder_select(NULL, 0.5, 1, kept, &count, NULL),
        weir_shedder_select(shedder, 0.5, 1, NULL, &count, NULL),
        weir_shedder_select(shedder, 0.5, 1, kept, NULL, NULL),
        weir_shedder_filter(NULL, 0.5, values, 1, values, &count, NULL),
        weir_shedder_filter(shedder, 0.5, NULL, 1, values, &count, NULL),
        weir_shedder_filter(shedder, 0.5, values, 1, NULL, &count, NULL),
        weir_shedder_filter(shedder, 0.5, values, 1, values, NULL, NULL),
    };
    for (size_t i = 0; i < LENGTH(refused); i++)
        ck_assert_int_eq(refused[i], WEIR_ERROR_ARGUMENT);
    weir_shedder_seek(NULL, 1);
    assert_ok(weir_shedder_filter(shedder, 0.5, NULL, 0, NULL, &count, NULL));
    weir_shedder_destroy(shedder);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(sample_sizes_are_binomial_across_trials,
              the_variance_on_a_sorted_stream_is_that_of_independent_tuples,
              rates_are_nested_and_seeds_streams_and_trials_are_independent,
              a_sample_does_not_depend_on_batches_or_seeking,
              a_sample_goes_on_after_rate_1_or_a_seek_as_if_there_had_been_none,
              a_seed_gives_the_recorded_sample_on_every_kernel,
              a_bad_rate_is_refused_and_takes_no_draw, null_is_refused);
    ADD_LOOP_TEST(every_kernel_gives_the_bits_of_the_plain_loop, 21);
}
