#include "measure/normality.h"
#include "tests/program.h"

#include <gsl/gsl_randist.h>

/* Of (i / count)^power for i from 1, by scipy.stats.kstest with its exact p-value. */
static const struct {
    int count, power;
    double distance, p;
} references[] = {
    {20, 1, 0.0765635896446, 0.999133},
    {50, 2, 0.131741229005, 0.321933},
    {400, 1, 0.0581660467169, 0.128339},
    {400, 3, 0.188943372406, 5.61214e-13},
};

START_TEST(kolmogorov_smirnov_agrees_with_scipy)
{
    double values[400];
    int count = references[_i].count;
    for (int i = 0; i < count; i++)
        values[i] = pow((double)(count - i) / count, references[_i].power);
    normality found = normality_test(values, count);
    assert_near(found.distance, references[_i].distance, 1e-9);
    ck_assert_double_eq_tol(found.ks_p, references[_i].p, 0.01);
    assert_near(found.ks_p, references[_i].p, 0.1);
}
END_TEST

/* To five standard errors, and a tenth of the level's odds for the approximation. */
START_TEST(lilliefors_p_values_of_normal_samples_are_uniform)
{
    enum {
        SAMPLES = 4000
    };
    static const double levels[] = {0.01, 0.05, 0.1, 0.25, 0.5, 0.9};
    size_t count = (size_t[]){6, 30, 400}[_i];
    double values[400], below[LENGTH(levels)] = {0};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (size_t i = 0; i < count; i++)
            values[i] = 50 + gsl_ran_gaussian_ziggurat(random, 3);
        double p = normality_test(values, count).lilliefors_p;
        for (size_t i = 0; i < LENGTH(levels); i++)
            below[i] += p < levels[i];
    }
    gsl_rng_free(random);
    for (size_t i = 0; i < LENGTH(levels); i++) {
        double variance = levels[i] * (1 - levels[i]);
        ck_assert_double_eq_tol(below[i] / SAMPLES, levels[i],
                                5 * sqrt(variance / SAMPLES) + variance / 10);
    }
}
END_TEST

START_TEST(few_or_equal_numbers_give_no_verdict)
{
    ck_assert(isnan(normality_test((double[]){1}, 0).ks_p));
    ck_assert(isnan(normality_test((double[]){1, 2, 3, 4}, 4).distance));
    ck_assert(isnan(normality_test((double[]){2, 2, 2, 2, 2}, 5).lilliefors_p));
}
END_TEST

START_TEST(a_run_tests_the_raw_answers_of_each_trial)
{
    const char *config =
        "{kind: shedding, trials: 9, query: sum, methods: raw, answers: all, warmup: 4,"
        " window: {tuples: 200, slide: 100}, sweep: {rate: 0.3},"
        " source: {generate: {tuples: 10500, values: lognormal}}}";
    ck_assert_uint_eq(select_numbers(run_config(config, ""), "normality", "ks_p", "").count, 0);
    for (size_t step = 1; step <= 2; step++) {
        const result *run = run_config(config, step == 1 ? "normality=all" : "normality=disjoint");
        number_list answers = select_numbers(run, "answers", "estimate", "trial=8");
        double tested[100];
        for (size_t i = 0; i < 100 / step; i++)
            tested[i] = answers.values[4 + i * step];
        ck_assert(select_numbers(run, "normality", "ks_distance", "trial=8").sum ==
                  normality_test(tested, 100 / step).distance);
    }
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(kolmogorov_smirnov_agrees_with_scipy, LENGTH(references));
    ADD_LOOP_TEST(lilliefors_p_values_of_normal_samples_are_uniform, 3);
    ADD_TESTS(few_or_equal_numbers_give_no_verdict, a_run_tests_the_raw_answers_of_each_trial);
}
