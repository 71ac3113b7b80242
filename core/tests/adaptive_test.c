#include "base/exponential.h"
#include "methods/adaptive/tracker.h"
#include "tests/feeding.h"

#include <gsl/gsl_randist.h>
#include <string.h>

START_TEST(the_bell_curve_matches_libm)
{
    double worst = 0;
    for (int step = 0; step < 60000; step++)
        worst = fmax(worst, fabs(weir_bell(step / 100.0) / exp(step / -200.0) - 1));
    ck_assert_double_le(worst, 1e-11);
    for (int step = 0; step < 20000; step++)
        worst = fmax(worst, fabs(weir_rough_bell((float)step / 128) - exp(step / -256.0)));
    ck_assert_double_le(worst, 1e-6);
    ck_assert(weir_bell(0) == 1 && weir_bell(1e4) == 0 && weir_bell(INFINITY) == 0);
}
END_TEST

typedef struct {
    double value, exposure, unit_variance, freedom;
} observation;

/* Of `count` series that all see the same. */
static weir_beliefs track(double *state, size_t count, weir_kernel kernel, weir_noise noise,
                          observation next)
{
    weir_observations seen;
    for (size_t i = 0; i < count; i++) {
        seen.value[i] = next.value;
        seen.exposure[i] = next.exposure;
        seen.unit_variance[i] = next.unit_variance;
        seen.freedom[i] = next.freedom;
    }
    weir_beliefs beliefs;
    weir_trackers_update((weir_trackers){state, count, noise, kernel}, &seen, &beliefs);
    return beliefs;
}

/* The expected values come from a separate, scalar implementation. */
static const struct {
    weir_noise noise;
    observation seen[5];
    double mean[5], variance[5];
} vectors[] = {
    {WEIR_NOISE_POISSON,
     {{100, .1, 100, 10},
      {120, .1, 120, 12},
      {80, .1, 80, 8},
      {300, .1, 300, 30},
      {310, .1, 310, 31}},
     {100, 112.912006, 95.4391278, 271.002647, 299.504634},
     {1400, 823.342134, 592.433131, 2841.67733, 2169.92460}},
    {WEIR_NOISE_PROPORTIONAL,
     {{10, 8, 4, 7}, {11, 6, 5, 5}, {0, 0, 0, 0}, {9, 1, 0, 0}, {20, 10, 16, 9}},
     {10, 10.6536619, 10.5948284, 10.2899847, 19.6346715},
     {0.78571429, 0.50246696, 3.11068322, 1.01511561, 1.59706114}},
};

START_TEST(the_tracker_gives_the_reference_values)
{
    double state[WEIR_TRACKER_DOUBLES] = {0};
    for (size_t t = 0; t < 5; t++) {
        weir_beliefs belief =
            track(state, 1, weir_kernel_best(), vectors[_i].noise, vectors[_i].seen[t]);
        assert_near(*belief.mean, vectors[_i].mean[t], 2e-8);
        assert_near(*belief.variance, vectors[_i].variance[t], 2e-8);
    }
}
END_TEST

START_TEST(every_kernel_tracks_with_the_same_bits)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    enum {
        SERIES = 9
    }; /* a whole vector, and one over */
    double states[WEIR_KERNEL_COUNT][SERIES * WEIR_TRACKER_DOUBLES] = {0};
    weir_beliefs beliefs[WEIR_KERNEL_COUNT];
    size_t differences = 0;
    for (int t = 0; t < 2000; t++) {
        double sampled = gsl_ran_poisson(random, 4),
               value = gsl_ran_lognormal(random, floor(t / 100.0), 1);
        observation seen = {value, sampled, sampled > 1 ? value : 0, fmax(sampled - 1, 0)};
        for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
            beliefs[kernel] = track(states[kernel], SERIES, kernel, _i, seen);
            differences += *beliefs[kernel].mean != beliefs->mean[SERIES - 1] ||
                           *beliefs[kernel].variance != beliefs->variance[SERIES - 1];
        }
    }
    ck_assert_uint_eq(differences, 0);
    ck_assert(isfinite(*beliefs->mean));
    gsl_rng_free(random);
}
END_TEST

enum {
    WINDOWS = 1500,
    MOST = 600
};

static weir_query *query_number(int index)
{
    weir_status (*const create[])(const weir_query_options *, weir_query **,
                                  weir_error *) = {weir_query_create_count, weir_query_create_sum,
                                                   weir_query_create_avg, weir_query_create_median};
    weir_query *query;
    assert_ok(create[index](NULL, &query, NULL));
    return query;
}

/* Each query at rates 0.1 and 0.5, on a stream whose values triple half-way. With Poisson arrivals
 * no method can do better than sqrt(rate) times the raw error, as the dropped tuples are fresh
 * noise. Half of that gain is asked for. */
START_TEST(it_gains_and_covers_on_every_query)
{
    double rate = _i % 2 ? 0.5 : 0.1, error = 0, raw_error = 0, covered = 0;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    weir_query *query = query_number(_i / 2);
    weir_method *adaptive = method_named("adaptive"), *raw = method_named("raw");
    for (int window = 0; window < WINDOWS; window++) {
        double values[MOST];
        size_t count = gsl_ran_poisson(random, 300),
               sampled = gsl_ran_binomial(random, rate, count);
        for (size_t i = 0; i < count; i++)
            values[i] = (window < WINDOWS / 2 ? 1 : 3) * gsl_ran_flat(random, -1, 4);
        feed_sample(raw, query, 1, values, count);
        double exact = answer_of(raw, 0).estimate;
        feed_sample(raw, query, rate, values, sampled);
        feed_sample(adaptive, query, rate, values, sampled);
        weir_answer answer = answer_of(adaptive, 0);
        error += fabs(answer.estimate - exact);
        raw_error += fabs(answer_of(raw, 0).estimate - exact);
        covered += answer.low <= exact && exact <= answer.high;
    }
    ck_assert_double_le(error / raw_error, (1 + sqrt(rate)) / 2);
    double allowance = 4 * sqrt(0.95 * 0.05 / WINDOWS);
    ck_assert_double_ge(covered / WINDOWS, 0.95 - allowance);
    /* At a low rate its allowance for movement that never comes makes it over-cover. */
    if (rate == 0.5)
        ck_assert_double_le(covered / WINDOWS, 0.95 + allowance);
    weir_method_destroy(adaptive);
    weir_method_destroy(raw);
    weir_query_destroy(query);
    gsl_rng_free(random);
}
END_TEST

/* Four tuples at rate 1/4, with mean 5 and variance 20/3. */
START_TEST(the_first_answer_is_the_raw_one_with_a_wider_interval)
{
    double arrivals = 16 / 0.25 * 2, unit = 20.0 / 3, value = unit / 4 * (1 + 4.0 / 3);
    double variances[] = {0.5625 * arrivals + 12,
                          0.5625 * (256 * value + 25 * arrivals + value * arrivals) +
                              12 * (unit + 25),
                          0.5625 * value + 0.75 * unit / 16};
    weir_query *query = query_number(_i);
    weir_method *adaptive = method_named("adaptive");
    feed_sample(adaptive, query, 0.25, (double[]){2, 4, 6, 8}, 4);
    assert_near(answer_of(adaptive, 0).estimate, ((double[]){16, 80, 5}[_i]), 1e-12);
    assert_near(answer_of(adaptive, 0).sd, sqrt(variances[_i]), 1e-12);
    weir_method_destroy(adaptive);
    weir_query_destroy(query);
}
END_TEST

START_TEST(answers_scale_with_the_units)
{
    weir_query *query = query_number(1 + _i / 2);
    weir_adaptive_options options = {.size = sizeof options, .min = _i % 2 ? 0 : NAN};
    weir_answer answers[2];
    for (int pass = 0; pass < 2; pass++) {
        gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
        weir_method *adaptive;
        assert_ok(weir_method_create_adaptive(&options, &adaptive, NULL));
        for (int window = 0; window < 100; window++) {
            double values[MOST];
            size_t count = gsl_ran_poisson(random, 3);
            for (size_t i = 0; i < count; i++)
                values[i] =
                    gsl_ran_exponential(random, 1 + floor(window / 30.0)) * (pass ? 0x1p-30 : 1);
            feed_sample(adaptive, query, 0.1, values, count);
        }
        answers[pass] = answer_of(adaptive, 0);
        weir_method_destroy(adaptive);
        gsl_rng_free(random);
    }
    assert_near(answers[1].estimate, 0x1p-30 * answers[0].estimate, 1e-9);
    assert_near(answers[1].sd, 0x1p-30 * answers[0].sd, 1e-9);
    weir_query_destroy(query);
}
END_TEST

START_TEST(a_sliding_window_is_answered_from_the_disjoint_ones_before_it)
{
    enum {
        PANES = 4
    };
    weir_query *query = query_number(0);
    weir_method *sliding = method_named("adaptive"), *tumbling = method_named("adaptive");
    weir_window_options options = {sizeof options, NULL, PANES, 1};
    weir_window *window;
    assert_ok(weir_window_create(query, &options, &window, NULL));
    for (size_t pane = 0; pane < 60; pane++) {
        const weir_summary *summary;
        assert_ok(weir_window_add(window, 0.25, NULL, pane * pane % 11, NULL));
        assert_ok(weir_window_close(window, &summary, NULL));
        if (summary)
            assert_ok(weir_method_update(sliding, summary, NULL));
        if (summary && pane % PANES == 1) {
            feed_sample(tumbling, query, 0.25, NULL, weir_summary_sampled(summary));
            ck_assert_double_eq(answer_of(sliding, 0).estimate, answer_of(tumbling, 0).estimate);
        }
    }
    weir_window_destroy(window);
    weir_method_destroy(sliding);
    weir_method_destroy(tumbling);
    weir_query_destroy(query);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_bell_curve_matches_libm,
              a_sliding_window_is_answered_from_the_disjoint_ones_before_it);
    ADD_LOOP_TEST(the_tracker_gives_the_reference_values, LENGTH(vectors));
    ADD_LOOP_TEST(every_kernel_tracks_with_the_same_bits, 3);
    ADD_LOOP_TEST(it_gains_and_covers_on_every_query, 8);
    ADD_LOOP_TEST(the_first_answer_is_the_raw_one_with_a_wider_interval, 3);
    ADD_LOOP_TEST(answers_scale_with_the_units, 6);
}
