/* The adaptive method with the shedder's counts, and with seasons. */
#include "methods/adaptive/follower.h"
#include "methods/adaptive/season.h"
#include "tests/feeding.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

static weir_method *adaptive_with(weir_adaptive_options options)
{
    weir_method *method;
    options.size = sizeof options;
    assert_ok(weir_method_create_adaptive(&options, &method, NULL));
    return method;
}

static weir_kept kept_of(const double *values, size_t count, double rate, double dropped)
{
    return (weir_kept){.size = sizeof(weir_kept),
                       .count = count,
                       .columns = 1,
                       .tuples = values,
                       .rate = rate,
                       .dropped = dropped,
                       .dropped_sizes = dropped,
                       .dropped_squares = dropped};
}

static weir_answer feed(weir_method *method, const weir_query *query, weir_kept kept)
{
    weir_summary *summary;
    assert_ok(weir_summary_create(query, &summary, NULL));
    assert_ok(weir_summary_add_kept(summary, &kept, NULL));
    assert_ok(weir_method_update(method, summary, NULL));
    weir_summary_destroy(summary);
    return answer_of(method, 0);
}

static weir_query *sum_or_count(bool count)
{
    weir_query *query;
    assert_ok((count ? weir_query_create_count : weir_query_create_sum)(NULL, &query, NULL));
    return query;
}

/* One of four tuples passes. */
START_TEST(a_window_that_lacks_its_count_under_a_filter_keeps_its_raw_answer)
{
    weir_query *query = sum_or_count(_i);
    weir_method *method = adaptive_with((weir_adaptive_options){.counted = true}),
                *raw = method_named("raw");
    weir_kept counted = kept_of((const double[]){8, 12, 10, 9}, 4, 0.1, 36);
    counted.passes = (const bool[]){true, false, false, false};
    weir_kept uncounted = counted;
    uncounted.dropped = uncounted.dropped_sizes = uncounted.dropped_squares = NAN;
    for (int window = 0; window < 50; window++)
        feed(method, query, counted);
    weir_answer own = feed(method, query, uncounted), plain = feed(raw, query, uncounted);
    ck_assert_double_eq(own.estimate, plain.estimate);
    ck_assert_double_eq(own.sd, plain.sd);
    assert_near(feed(method, query, counted).estimate, _i ? 10 : 80, 1e-9);
    weir_method_destroy(raw);
    weir_method_destroy(method);
    weir_query_destroy(query);
}
END_TEST

/* The expected values come from a separate, scalar implementation. */
START_TEST(a_counted_sum_gives_the_reference_values)
{
    static const double samples[][4] = {{8, 12, 10}, {9, 15}, {14}, {6, 8, 7, 11}};
    static const size_t sampled[] = {3, 2, 1, 4}, arrived[] = {30, 25, 12, 41};
    static const double sums[] = {300, 283.88410, 146.79998, 379.72399};
    static const double variances[][4] = {{3024, 3150.5975, 829.24311, 3493.8288},
                                          {3024, 1509.7833, 590.83240, 2789.2238}};
    weir_query *query = sum_or_count(false);
    weir_method *method = adaptive_with((weir_adaptive_options){.counted = true, .unguarded = _i});
    for (size_t t = 0; t < 4; t++) {
        weir_answer answer = feed(
            method, query, kept_of(samples[t], sampled[t], 0.1, (double)(arrived[t] - sampled[t])));
        assert_near(answer.estimate, sums[t], 1e-7);
        assert_near(answer.sd * answer.sd, variances[_i][t], 1e-7);
    }
    weir_method_destroy(method);
    weir_query_destroy(query);
}
END_TEST

/* Two of eight pass, so the usual share that fails is (6 + 1) / (8 + 1). A first belief has its
 * observation's variance times 1 + 4 / freedom. */
START_TEST(the_first_share_has_a_binomial_variance)
{
    weir_query *query = sum_or_count(true);
    weir_method *method = adaptive_with((weir_adaptive_options){.counted = true});
    weir_kept kept = kept_of(NULL, 8, 0.1, 100);
    kept.passes = (bool[8]){true, true};
    weir_answer answer = feed(method, query, kept);
    assert_near(answer.estimate, 27, 1e-12);
    assert_near(answer.sd, sqrt(100 * 100 * 0.25 * 7 / 9 / 8 * 3 + 100 * 0.25 * 0.75), 1e-12);
    weir_method_destroy(method);
    weir_query_destroy(query);
}
END_TEST

START_TEST(a_paced_sample_stands_in_for_the_count)
{
    static const double values[] = {8, 12, 10, 14};
    weir_query *query = sum_or_count(false);
    weir_method *uncounted = adaptive_with((weir_adaptive_options){0}),
                *counted = adaptive_with((weir_adaptive_options){.counted = true});
    for (size_t count = 5; count-- > 0;) {
        weir_kept kept = kept_of(values, count, 0.1, 9.0 * (double)count);
        kept.paced = 1;
        kept.count_variance = 0.25;
        kept.dropped +=
            count == 0; /* so that the sample is empty at this rate, and not the window */
        weir_answer got = feed(uncounted, query, kept);
        if (count == 0) {
            ck_assert(got.estimate == 0 && got.sd > 0.5 * 9 * 8 && got.sd < 0.5 * 9 * 14);
            break;
        }
        weir_answer wanted = feed(counted, query, kept);
        double kept_sum = 0;
        for (size_t i = 0; i < count; i++)
            kept_sum += values[i];
        double one_more = (wanted.estimate - kept_sum) / (double)count;
        assert_near(got.estimate, wanted.estimate, 1e-12);
        assert_near(got.sd * got.sd, wanted.sd * wanted.sd + 0.25 * one_more * one_more, 1e-12);
    }
    weir_method_destroy(uncounted);
    weir_method_destroy(counted);
    weir_query_destroy(query);
}
END_TEST

START_TEST(without_counts_it_answers_as_if_it_were_not_counted)
{
    weir_query *query = sum_or_count(_i);
    weir_method *plain = adaptive_with((weir_adaptive_options){0}),
                *counted = adaptive_with((weir_adaptive_options){.counted = true});
    for (size_t t = 0; t < 20; t++) {
        weir_kept kept = kept_of((double[]){3, 9, 4, 1, 7}, 2 + t % 4, 0.2, NAN);
        weir_answer got = feed(counted, query, kept), wanted = feed(plain, query, kept);
        assert_near(got.estimate, wanted.estimate, 1e-12);
        assert_near(got.sd, wanted.sd, 1e-12);
    }
    weir_method_destroy(plain);
    weir_method_destroy(counted);
    weir_query_destroy(query);
}
END_TEST

enum {
    WINDOWS = 1500
};

/* The filter passes a steady stream of 300 tuples, or a fifth of a load that is never the same. In
 * both cases the past knows the answer but for about sqrt(300); the sample's error is
 * sqrt(300 / 0.04), and at least half of that gain is asked for. */
START_TEST(a_filtered_count_learns_whether_its_share_or_its_amount_is_steady)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    weir_query *query = sum_or_count(true);
    weir_method *counted = adaptive_with((weir_adaptive_options){.counted = true});
    double error = 0, raw_error = 0, covered = 0;
    static bool passes[4000];
    for (int window = 0; window < WINDOWS; window++) {
        double load = 1200 * gsl_ran_lognormal(random, 0, 0.7);
        unsigned passing = gsl_ran_poisson(random, _i ? 300 : load / 4),
                 failing = gsl_ran_poisson(random, load);
        size_t hits = gsl_ran_binomial(random, 0.04, passing),
               count = hits + gsl_ran_binomial(random, 0.04, failing);
        for (size_t i = 0; i < count; i++)
            passes[i] = i < hits;
        weir_kept kept = kept_of(NULL, count, 0.04, (double)(passing + failing - count));
        kept.passes = passes;
        weir_answer answer = feed(counted, query, kept);
        error += fabs(answer.estimate - passing);
        raw_error += fabs((double)hits / 0.04 - passing);
        covered += answer.low <= passing && passing <= answer.high;
    }
    ck_assert_double_le(error / raw_error, 2 * sqrt(0.04));
    ck_assert_double_ge(covered / WINDOWS, 0.95 - 4 * sqrt(0.95 * 0.05 / WINDOWS));
    weir_method_destroy(counted);
    weir_query_destroy(query);
    gsl_rng_free(random);
}
END_TEST

START_TEST(a_season_gives_the_offsets_worked_out_by_hand)
{
    static const double values[] = {10, 20, 12, 22, 11, 21, 0},
                        means[] = {0, 0, 15, 16, 17, 16.5, 16};
    static const double offsets[] = {
        0, 0, 0, 0, -3 / 1.95, 6 / 1.95, (0.95 * -3 - 6) / (0.95 * 1.95 + 1)};
    double *state = calloc(weir_season_doubles(2), sizeof(double));
    for (size_t t = 0; t < LENGTH(values); t++) {
        weir_phase phase = weir_season_update(state, 2, values[t], 1);
        ck_assert_double_eq_tol(phase.mean, means[t], 1e-12);
        ck_assert_double_eq_tol(phase.offset, offsets[t], 1e-12);
    }
    free(state);
}
END_TEST

/* Its multiples fit too, but each of their phases has seen less. */
START_TEST(the_period_that_is_found_is_the_true_one)
{
    int64_t period = (int64_t[]){2, 7, 24, 200}[_i];
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    double *given = calloc(weir_season_doubles(period), sizeof(double)), pattern[200] = {0};
    double *found = calloc(weir_season_doubles(WEIR_PERIOD_AUTO), sizeof(double));
    for (int64_t phase = 0; phase < period; phase++)
        pattern[phase] = phase == 0 ? 30 : gsl_ran_flat(random, 5, 15);
    for (int64_t t = 0; t < 12 * period; t++) {
        double value = pattern[t % period] + gsl_ran_gaussian(random, 0.3),
               exposure = 1 + (double)(t % 3);
        weir_phase wanted = weir_season_update(given, period, value, exposure);
        weir_phase got = weir_season_update(found, WEIR_PERIOD_AUTO, value, exposure);
        ck_assert(t < 8 * period || (got.offset == wanted.offset && got.mean == wanted.mean));
    }
    free(given);
    free(found);
    gsl_rng_free(random);
}
END_TEST

/* On noise the choice is close, and changes often. */
START_TEST(the_period_in_use_has_removed_the_most_squared_error)
{
    enum {
        LONGEST = 60
    };
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    double *found = calloc(weir_season_doubles(WEIR_PERIOD_AUTO), sizeof(double));
    double *given[LONGEST], removed[LONGEST] = {0};
    for (int period = 2; period < LONGEST; period++)
        given[period] = calloc(weir_season_doubles(period), sizeof(double));
    int best = 0, changes = 0;
    for (int t = 0; t < LONGEST; t++) {
        double value = gsl_ran_flat(random, 5, 15), exposure = 1 + t % 3, wanted = 0;
        int next = 0;
        for (int period = 2; period < LONGEST; period++) {
            weir_phase own = weir_season_update(given[period], period, value, exposure);
            double gap = value - own.mean;
            wanted = period == best ? own.offset : wanted;
            removed[period] =
                removed[period] * 255 / 256 + exposure * (gap * gap - pow(gap - own.offset, 2));
            next = removed[period] > removed[next] ? period : next;
        }
        ck_assert_double_eq(weir_season_update(found, WEIR_PERIOD_AUTO, value, exposure).offset,
                            wanted);
        changes += next != best;
        best = next;
    }
    ck_assert_int_ge(changes, 3);
    for (int period = 2; period < LONGEST; period++)
        free(given[period]);
    free(found);
    gsl_rng_free(random);
}
END_TEST

/* The load doubles and the share falls by a quarter, so neither tracker is quite right. They began
 * with equal weights, and Bayes's rule gives the new ones. */
START_TEST(rivals_are_mixed_by_their_likelihoods)
{
    static const double shares[] = {0.4, 0.3}, loads[] = {1000, 2000}, sampled = 50;
    weir_follower_kind kind = {.noise = WEIR_NOISE_POISSON, .has_load_rival = true};
    double *state = calloc(weir_follower_doubles(&kind), sizeof(double));
    double bare[2][WEIR_TRACKER_DOUBLES] = {0};
    weir_beliefs mixed, alone[2];
    for (size_t t = 0; t < 2; t++) {
        weir_sightings shown = {.seen = {{shares[t]}, {sampled}, {shares[t]}, {15}},
                                .load = {loads[t]}};
        weir_followers_update((weir_followers){&kind, state, 1, weir_kernel_best()}, &shown,
                              &mixed);
        for (size_t rival = 0; rival < 2; rival++) {
            double scale = rival ? loads[t] : 1, amount = shares[t] * scale;
            weir_observations seen = {{amount}, {sampled / scale}, {amount}, {15}};
            weir_trackers_update((weir_trackers){bare[rival], 1, kind.noise, weir_kernel_best()},
                                 &seen, &alone[rival]);
        }
    }
    double load = loads[1], gap = *alone[1].mean / load - *alone[0].mean;
    double weight = 1 / (1 + *alone[0].likelihood / (*alone[1].likelihood * load));
    assert_near(*mixed.mean, *alone[0].mean + weight * gap, 1e-9);
    assert_near(*mixed.variance,
                (1 - weight) * *alone[0].variance + weight * *alone[1].variance / (load * load) +
                    weight * (1 - weight) * gap * gap,
                1e-9);
    free(state);
}
END_TEST

/* A level that follows a ragged pattern of 7, under each kind of noise. No smooth filter can use
 * that, so without the period the error is about the observation's; with it, less than half. */
START_TEST(a_follower_gains_from_a_season_and_loses_little_by_a_wrong_one)
{
    static const double pattern[] = {100, 40, 160, 70, 200, 50, 130};
    static const int64_t periods[] = {0, 7, WEIR_PERIOD_AUTO, 5};
    double errors[LENGTH(periods)] = {0};
    for (size_t which = 0; which < LENGTH(periods); which++) {
        gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
        weir_follower_kind kind = {
            .noise = _i, .period = periods[which], .audits = true, .limits = true};
        double *state = calloc(weir_follower_doubles(&kind), sizeof(double)), covered = 0;
        for (int t = 0; t < WINDOWS; t++) {
            double level = pattern[t % 7], variance = 2000 * pow(level / 100, _i);
            weir_sightings seen = {.seen = {{level + gsl_ran_gaussian(random, sqrt(variance / 20))},
                                            {20},
                                            {variance},
                                            {19}},
                                   .step = {10}};
            weir_beliefs belief;
            weir_followers_update((weir_followers){&kind, state, 1, weir_kernel_best()}, &seen,
                                  &belief);
            errors[which] += t >= WINDOWS / 3 ? fabs(*belief.mean - level) : 0;
            covered += fabs(*belief.mean - level) <= 1.96 * sqrt(*belief.variance);
        }
        ck_assert_double_ge(covered / WINDOWS, 0.95 - 4 * sqrt(0.95 * 0.05 / WINDOWS));
        free(state);
        gsl_rng_free(random);
    }
    ck_assert_double_le(fmax(errors[1], errors[2]), 0.5 * errors[0]);
    ck_assert_double_le(errors[3], 1.02 * errors[0]);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_counted_sum_gives_the_reference_values, 2);
    ADD_LOOP_TEST(without_counts_it_answers_as_if_it_were_not_counted, 2);
    ADD_LOOP_TEST(a_filtered_count_learns_whether_its_share_or_its_amount_is_steady, 2);
    ADD_LOOP_TEST(a_window_that_lacks_its_count_under_a_filter_keeps_its_raw_answer, 2);
    ADD_LOOP_TEST(the_period_that_is_found_is_the_true_one, 4);
    ADD_LOOP_TEST(a_follower_gains_from_a_season_and_loses_little_by_a_wrong_one, 3);
    ADD_TESTS(the_first_share_has_a_binomial_variance, a_paced_sample_stands_in_for_the_count,
              a_season_gives_the_offsets_worked_out_by_hand,
              the_period_in_use_has_removed_the_most_squared_error,
              rivals_are_mixed_by_their_likelihoods);
}
