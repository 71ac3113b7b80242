/* Summaries and windows take what any shedder kept, and `ratio` uses what it dropped. */
#include "internal/aggregate.h"
#include "tests/feeding.h"

#include <gsl/gsl_statistics_double.h>

enum {
    TUPLES = 8,
    SUBSETS = 1 << TUPLES
};

static const double values[TUPLES] = {3, 40, -7, 12, 5, 90, 1, 22};
static const bool passes[TUPLES] = {true, true, false, true, true, true, false, true};
static const double passing_sum = 172, passing_count = 6;

typedef weir_status query_maker(const weir_query_options *, weir_query **, weir_error *);
static query_maker *const makers[] = {weir_query_create_sum, weir_query_create_count,
                                      weir_query_create_avg, weir_query_create_median};

static weir_window *window_of(query_maker *make, int64_t panes)
{
    weir_query *query;
    weir_window *window;
    assert_ok(make(NULL, &query, NULL));
    assert_ok(weir_window_create(
        query, &(weir_window_options){sizeof(weir_window_options), NULL, panes, 1}, &window, NULL));
    weir_query_destroy(query);
    return window;
}

static weir_answer answer_to(const weir_summary *summary, const char *name)
{
    weir_method *method = method_named(name);
    assert_ok(weir_method_update(method, summary, NULL));
    weir_answer answer = answer_of(method, 0);
    weir_method_destroy(method);
    return answer;
}

static const weir_summary *closed(weir_window *window)
{
    const weir_summary *summary;
    assert_ok(weir_window_close(window, &summary, NULL));
    return summary;
}

/* For a window with a pane for each part. */
static weir_answer answer_parts(query_maker *make, const char *method, const weir_kept *parts,
                                size_t count)
{
    weir_window *window = window_of(make, (int64_t)count);
    const weir_summary *summary = NULL;
    for (size_t i = 0; i < count; i++) {
        assert_ok(weir_window_add_kept(window, &parts[i], NULL));
        summary = closed(window);
    }
    weir_answer answer = answer_to(summary, method);
    weir_window_destroy(window);
    return answer;
}

static weir_kept counted(const double *tuples, size_t count, double rate, double dropped)
{
    return (weir_kept){.size = sizeof(weir_kept),
                       .count = count,
                       .columns = 1,
                       .tuples = tuples,
                       .rate = rate,
                       .dropped = dropped,
                       .dropped_sizes = dropped,
                       .dropped_squares = dropped};
}

typedef struct {
    double values[TUPLES], chances[TUPLES];
    bool passes[TUPLES];
} room;

/* The tuples whose bits are set. */
static weir_kept subset(unsigned bits, const double *chances, double rate, room *own)
{
    weir_kept kept = counted(own->values, 0, rate, NAN);
    for (size_t i = 0; i < TUPLES; i++)
        if (bits >> i & 1) {
            own->values[kept.count] = values[i];
            own->chances[kept.count] = chances ? chances[i] : rate;
            own->passes[kept.count++] = passes[i];
        }
    kept.chances = chances ? own->chances : NULL;
    kept.passes = own->passes;
    return kept;
}

/* Over all samples: the mean error, the mean squared error, and the mean claim of that. */
typedef struct {
    double error, squared, claimed;
} expectation;

static void expect(expectation *self, double chance, weir_answer answer, double exact)
{
    self->error += chance * (answer.estimate - exact);
    self->squared += chance * (answer.estimate - exact) * (answer.estimate - exact);
    self->claimed += chance * answer.sd * answer.sd;
}

START_TEST(raw_and_its_variance_are_unbiased_under_unequal_chances_and_a_filter)
{
    static const double chances[TUPLES] = {0.1, 0.6, 0.3, 0.25, 0.25, 1, 0.05, 0.5};
    expectation mean = {0};
    for (unsigned bits = 0; bits < SUBSETS; bits++) {
        double chance = 1;
        for (size_t i = 0; i < TUPLES; i++)
            chance *= bits >> i & 1 ? chances[i] : 1 - chances[i];
        room own;
        weir_kept kept = subset(bits, chances, 0.4, &own);
        expect(&mean, chance, answer_parts(makers[_i], "raw", &kept, 1),
               _i ? passing_count : passing_sum);
    }
    ck_assert_double_eq_tol(mean.error, 0, 1e-10);
    assert_near(mean.claimed, mean.squared, 1e-12);
}
END_TEST

/* Two of the first five tuples and two of the last three, as from a reservoir in each pane. */
START_TEST(so_they_are_for_samples_of_fixed_size)
{
    expectation mean = {0};
    for (unsigned bits = 0; bits < SUBSETS; bits++) {
        room own[2];
        weir_kept panes[2] = {subset(bits & 0x1f, NULL, 2.0 / 5, &own[0]),
                              subset(bits & 0xe0, NULL, 2.0 / 3, &own[1])};
        panes[0].paced = panes[1].paced = 1;
        if (panes[0].count == 2 && panes[1].count == 2)
            expect(&mean, 1.0 / 30, answer_parts(makers[_i], "raw", panes, 2),
                   _i ? passing_count : passing_sum);
    }
    ck_assert_double_eq_tol(mean.error, 0, 1e-10);
    assert_near(mean.claimed, mean.squared, 1e-9);
}
END_TEST

START_TEST(a_count_that_varies_adds_its_variance_once_to_a_window)
{
    weir_kept panes[2] = {counted(values, 3, 0.1, NAN), counted(values + 3, 5, 0.1, NAN)};
    for (size_t i = 0; i < 2; i++) {
        panes[i].paced = 1;
        panes[i].count_variance = 0.25;
    }
    double step = gsl_stats_mean(values, 1, TUPLES) / 0.1;
    double variance =
        0.9 * (TUPLES * gsl_stats_variance(values, 1, TUPLES) / 0.01 + 0.25 * step * step);
    assert_near(answer_parts(makers[0], "raw", panes, 2).sd, sqrt(variance), 1e-12);
    /* With one tuple, or one pane kept by coin flips, the variance is that of coin flips. */
    panes[1].paced = 0;
    assert_near(answer_parts(makers[1], "raw", panes, 2).sd, sqrt(TUPLES * 90), 1e-12);
    panes[0].count = 1;
    assert_near(answer_parts(makers[1], "raw", panes, 1).sd, sqrt(90), 1e-12);
}
END_TEST

START_TEST(a_row_of_several_units_is_so_many_equal_tuples)
{
    weir_kept rows = counted((double[]){12, 5, 40}, 3, 0.25, 30),
              apart = counted((double[]){4, 4, 4, 5, 20, 20}, 6, 0.25, 30);
    rows.units = (double[]){3, 1, 2};
    for (size_t i = 0; i < 3; i++) {
        const char *method = (const char *[]){"raw", "ratio", "adaptive"}[i];
        weir_answer got = answer_parts(makers[_i], method, &rows, 1),
                    wanted = answer_parts(makers[_i], method, &apart, 1);
        assert_near(got.estimate, wanted.estimate, 1e-14);
        ck_assert_double_eq_tol(got.sd, wanted.sd, 1e-12);
    }
}
END_TEST

START_TEST(a_quantile_reads_the_first_column_of_the_tuples_that_pass)
{
    weir_kept kept = counted((double[]){1, 9, NAN, 9, 2, 9, 3, 9}, 4, 0.5, 4);
    kept.columns = 2;
    kept.passes = (bool[]){true, false, true, true};
    ck_assert_double_eq(answer_parts(makers[3], "raw", &kept, 1).estimate, 2);
    kept.chances = (double[]){0.5, 0.5, 0.5, 0.1};
    ck_assert_double_eq(answer_parts(makers[3], "ratio", &kept, 1).estimate, 3);
}
END_TEST

/* Given its size, a Bernoulli sample is a simple random one, whose formulas are in any textbook. */
START_TEST(ratio_is_the_estimate_from_a_simple_random_sample)
{
    const double arrived = 50, unsampled = 1 - TUPLES / arrived;
    double mean = gsl_stats_mean(values, 1, TUPLES),
           sd = sqrt(unsampled * gsl_stats_variance(values, 1, TUPLES) / TUPLES);
    weir_kept kept = counted(values, TUPLES, 0.1, arrived - TUPLES);
    weir_answer answer = answer_parts(makers[_i], "ratio", &kept, 1);
    assert_near(answer.estimate, ((double[]){arrived * mean, arrived, mean}[_i]), 1e-14);
    ck_assert_double_eq_tol(answer.sd, ((double[]){arrived * sd, 0, sd}[_i]), 1e-11);

    kept.dropped_sizes = kept.dropped_squares = NAN; /* with no sizes, the count says it all */
    kept.passes = passes;
    answer = answer_parts(makers[_i], "ratio", &kept, 1);
    assert_near(answer.estimate,
                _i == 2 ? passing_sum / passing_count
                        : arrived / TUPLES * (_i ? passing_count : passing_sum),
                1e-14);
    double own = gsl_stats_variance((double[]){3, 40, 12, 5, 90, 22}, 1, 6), share = 0.75,
           dropped = arrived - TUPLES;
    double of_count = share * (1 - share) * dropped * (dropped / (TUPLES - 1) + 1);
    double of_values =
        own * (dropped * dropped * (share * share + share * (1 - share) / (TUPLES - 1)) / 6 +
               dropped * share);
    double variances[] = {of_values + pow(passing_sum / 6, 2) * of_count, of_count,
                          of_values / pow(arrived * share, 2)};
    assert_near(answer.sd, sqrt(variances[_i]), 1e-12);
}
END_TEST

/* Chances are sizes over 20. The 90 was certain, so it says nothing about the dropped tuples. */
START_TEST(ratio_uses_the_sizes_of_a_shedder_that_reads_values)
{
    weir_kept kept = counted((double[]){10, -10, 90, 10}, 4, 0.3, 7);
    kept.sizes = (double[]){10, 10, 90, 10};
    kept.chances = (double[]){0.5, 0.5, 1, 0.5};
    kept.dropped_sizes = 36;
    kept.dropped_squares = 250;
    double sum = 100 + 36.0 / 3, sd = sqrt(4.0 / 3 * (36 * 36 / 3.0 + 250));
    weir_answer answer = answer_parts(makers[_i], "ratio", &kept, 1);
    assert_near(answer.estimate, ((double[]){sum, 11, sum / 11}[_i]), 1e-14);
    ck_assert_double_eq_tol(answer.sd, ((double[]){sd, 0, sd / 11}[_i]), 1e-11);

    /* The last stands for a size of 16, and the other two for 10 each. */
    kept.tuples = kept.sizes = (double[]){10, 10, 90, 4};
    kept.chances = (double[]){0.5, 0.5, 1, 0.2};
    kept.passes = (bool[]){true, false, true, true};
    answer = answer_parts(makers[_i], "ratio", &kept, 1);
    double tuples = 3 + 7 * 5.0 / 6, mean = (104 + 7 * 26.0 / 6) / tuples;
    assert_near(answer.estimate, ((double[]){104 + 26, tuples, mean}[_i]), 1e-14);

    /* By size, 26 of 36 pass. By count it is 5 of 6, as if from 2 tuples; those that pass have the
     * mean 5.2, as if from 25 / 17. */
    double by_size = 26.0 * 10 / (36 * 36), by_count = 5.0 / 36, of_count = by_count * (49 + 7);
    double spread = (2 * 4.8 * 4.8 + 20 * 1.2 * 1.2) / 22 * 25 / 8;
    double of_values = spread * (49 * (25.0 / 36 + by_count) * 17 / 25 + 7 * 5.0 / 6);
    double variances[] = {by_size * (36 * 36 / (36.0 * 36 / 456 - 1) + 250), of_count,
                          (of_values + pow(5.2 - mean, 2) * of_count) / (tuples * tuples)};
    assert_near(answer.sd, sqrt(variances[_i]), 1e-12);
}
END_TEST

/* Rows of a category and a class. Output 0 counts class 0, and output 2 its category 1. */
START_TEST(ratio_scales_the_counts_of_a_classifier)
{
    weir_query *query;
    weir_summary *summary;
    assert_ok(weir_query_create_naive_bayes(NULL, &query, NULL));
    assert_ok(weir_summary_create(query, &summary, NULL));
    weir_kept kept = counted((double[]){0, 0, 1, 0, 0, 0, 1, 1}, 4, 0.5, 16);
    kept.columns = 2;
    assert_ok(weir_summary_add_kept(summary, &kept, NULL));
    weir_method *ratio = method_named("ratio");
    assert_ok(weir_method_update(ratio, summary, NULL));
    assert_near(answer_of(ratio, 0).estimate, 15, 1e-14);
    assert_near(answer_of(ratio, 2).estimate, 5, 1e-14);
    weir_method_destroy(ratio);
    weir_summary_destroy(summary);
    weir_query_destroy(query);
}
END_TEST

START_TEST(ratio_admits_what_it_cannot_know)
{
    weir_kept none = counted(NULL, 0, 0.1, 9), one = counted(values, 1, 0.1, 9),
              all = counted(values, 2, 0.9, 0);
    ck_assert(isinf(answer_parts(makers[0], "ratio", &none, 1).sd));
    ck_assert(answer_parts(makers[1], "ratio", &none, 1).estimate == 9);
    ck_assert(isnan(answer_parts(makers[2], "ratio", &none, 1).estimate));
    ck_assert(isinf(answer_parts(makers[0], "ratio", &one, 1).sd));
    weir_answer exact = answer_parts(makers[0], "ratio", &all, 1);
    ck_assert(exact.estimate == 43 && exact.sd == 0);
}
END_TEST

START_TEST(only_the_windows_that_hold_an_uncounted_pane_are_uncounted)
{
    /* Panes of 2 kept tuples at rate 1/2; -1 is a pane with no call. */
    static const double dropped[] = {5, 3, NAN, 1, 1, -1, 4, NAN, -1, 2, 6};
    static const double wanted[] = {0, 12, 8, 8, 6, 3, 6, 8, 4, 4, 12};
    weir_window *window = window_of(makers[1], 2);
    for (size_t pane = 0; pane < LENGTH(dropped); pane++) {
        weir_kept kept = counted(NULL, 2, 0.5, dropped[pane]);
        if (dropped[pane] != -1)
            assert_ok(weir_window_add_kept(window, &kept, NULL));
        const weir_summary *summary = closed(window);
        if (summary)
            ck_assert_double_eq(answer_to(summary, "ratio").estimate, wanted[pane]);
    }
    weir_window_destroy(window);
}
END_TEST

START_TEST(merged_summaries_answer_as_one_does)
{
    weir_window *whole = window_of(makers[_i], 1), *joined = window_of(makers[_i], 1);
    weir_summary *part;
    assert_ok(weir_summary_create(weir_window_query(whole), &part, NULL));
    for (size_t half = 0; half < 2; half++) {
        weir_kept kept = counted(values + 4 * half, 4, half ? 0.2 : 0.5, 11);
        kept.passes = passes + 4 * half;
        kept.paced = 1;
        weir_summary_reset(part);
        assert_ok(weir_window_add_kept(whole, &kept, NULL));
        assert_ok(weir_summary_add_kept(part, &kept, NULL));
        assert_ok(weir_window_add_summary(joined, part, NULL));
    }
    const weir_summary *one = closed(whole), *other = closed(joined);
    for (size_t i = 0; i < 2; i++) {
        const char *method = i ? "ratio" : "raw";
        assert_near(answer_to(other, method).estimate, answer_to(one, method).estimate, 1e-14);
        assert_near(answer_to(other, method).sd, answer_to(one, method).sd, 1e-13);
    }
    weir_summary_destroy(part);
    weir_window_destroy(whole);
    weir_window_destroy(joined);
}
END_TEST

START_TEST(what_makes_no_sense_is_refused_and_changes_nothing)
{
    weir_kept good = counted(values, 2, 0.5, 2), bad[12];
    for (size_t i = 0; i < LENGTH(bad); i++)
        bad[i] = good;
    bad[0].size = 0;
    bad[1].rate = 0;
    bad[2].tuples = NULL;
    bad[3].tuples = (double[]){1, NAN};
    bad[4].chances = (double[]){0.5, 0};
    bad[5].sizes = (double[]){1, -1};
    bad[6].units = (double[]){1, 0.5};
    bad[7].dropped = -1;
    bad[8].dropped_sizes = NAN;
    bad[9].dropped_squares = INFINITY;
    bad[10].paced = 2;
    bad[11].count_variance = -1;
    weir_window *window = window_of(makers[0], 1), *medians = window_of(makers[3], 1);
    assert_ok(weir_window_add_kept(window, &good, NULL));
    for (size_t i = 0; i < LENGTH(bad); i++)
        ck_assert_int_eq(weir_window_add_kept(window, &bad[i], NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_window_add_kept(window, NULL, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_window_add_kept(NULL, &good, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_window_add_summary(window, NULL, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_window_add_summary(window, closed(medians), NULL), WEIR_ERROR_MISMATCH);
    good.units = (double[]){2, 2};
    ck_assert_int_eq(weir_window_add_kept(medians, &good, NULL), WEIR_ERROR_MISMATCH);
    good.columns = 0;
    ck_assert_int_eq(weir_window_add_kept(window, &good, NULL), WEIR_ERROR_MISMATCH);
    ck_assert_double_eq(answer_to(closed(window), "ratio").estimate, 86);
    weir_window_destroy(window);
    weir_window_destroy(medians);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(raw_and_its_variance_are_unbiased_under_unequal_chances_and_a_filter, 2);
    ADD_LOOP_TEST(so_they_are_for_samples_of_fixed_size, 2);
    ADD_LOOP_TEST(a_row_of_several_units_is_so_many_equal_tuples, 3);
    ADD_LOOP_TEST(ratio_is_the_estimate_from_a_simple_random_sample, 3);
    ADD_LOOP_TEST(ratio_uses_the_sizes_of_a_shedder_that_reads_values, 3);
    ADD_LOOP_TEST(merged_summaries_answer_as_one_does, 4);
    ADD_TESTS(ratio_scales_the_counts_of_a_classifier,
              a_count_that_varies_adds_its_variance_once_to_a_window,
              a_quantile_reads_the_first_column_of_the_tuples_that_pass,
              ratio_admits_what_it_cannot_know,
              only_the_windows_that_hold_an_uncounted_pane_are_uncounted,
              what_makes_no_sense_is_refused_and_changes_nothing);
}
