#include "internal/normal.h"
#include "tests/support.h"

#include <weir/shed_moments.h>

static weir_correlated_answer exactly(double value)
{
    return (weir_correlated_answer){
        sizeof(weir_correlated_answer), value, value, value, -1, false, ""};
}

/* Over every sample of twelve tuples: the estimates are unbiased, and so are the variances behind
 * their intervals. */
START_TEST(estimates_and_variances_are_unbiased)
{
    enum {
        TUPLES = 12,
        KEYS = 3,
        COUNT = 0,
        SUM = 1,
        F2 = 2
    };
    static const int keys[TUPLES] = {0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2};
    const double truths[] = {TUPLES, 78, 49 + 16 + 1}, rate = 0.15 + 0.35 * _i, delta = 0.1;
    double means[3] = {0}, variances[3] = {0}, claimed[3] = {0};
    for (unsigned sample = 0; sample < 1 << TUPLES; sample++) {
        double frequencies[KEYS] = {0}, moments[4] = {0}, sum = 0, squares = 0;
        for (int i = 0; i < TUPLES; i++)
            if (sample >> i & 1) {
                frequencies[keys[i]]++;
                sum += i + 1;
                squares += (i + 1) * (i + 1);
            }
        for (int k = 1; k <= 3; k++)
            for (int key = 0; key < KEYS; key++)
                moments[k] += pow(frequencies[key], k);
        weir_correlated_answer count = exactly(moments[1]), third = exactly(moments[3]),
                               squared = exactly(squares);
        weir_correlated_answer whole[] = {count, exactly(sum), exactly(moments[2])},
                               wider = whole[F2];
        if (weir_shed_count(&whole[COUNT], rate, delta, &whole[COUNT], NULL) ||
            weir_shed_sum(&whole[SUM], &squared, rate, delta, &whole[SUM], NULL) ||
            weir_shed_f2(&whole[F2], &count, &third, rate, delta, &whole[F2], NULL) ||
            weir_shed_f2(&wider, &count, NULL, rate, delta, &wider, NULL) ||
            wider.high < whole[F2].high * (1 - 1e-12) || wider.doubtful)
            ck_abort_msg("sample %u", sample);
        double chance = pow(rate, moments[1]) * pow(1 - rate, TUPLES - moments[1]);
        for (int i = 0; i < 3; i++) {
            means[i] += chance * whole[i].estimate;
            variances[i] += chance * pow(whole[i].estimate - truths[i], 2);
            claimed[i] +=
                chance * pow((whole[i].high - whole[i].estimate) / weir_normal_upper(delta / 2), 2);
        }
    }
    for (int i = 0; i < 3; i++) {
        assert_near(means[i], truths[i], 1e-9);
        assert_near(claimed[i], variances[i], 1e-9);
    }
}
END_TEST

START_TEST(a_sketchs_error_is_carried_and_magnified)
{
    weir_correlated_answer f2 = exactly(1100), count = exactly(1000),
                           whole = WEIR_CORRELATED_ANSWER_INIT;
    f2.low = 1000;
    f2.high = 1300;
    assert_ok(weir_shed_f2(&f2, &count, NULL, 1, 0.1, &whole, NULL));
    ck_assert(whole.estimate == 1100 && whole.low == 1000 && whole.high == 1300 && !whole.doubtful);
    assert_ok(weir_shed_f2(&f2, &count, NULL, 0.1, 0.1, &whole, NULL));
    assert_near(whole.estimate, 20000, 1e-12);
    ck_assert(whole.low < 10000 && whole.high > 40000 && whole.doubtful);
    f2.estimate = 800;
    assert_ok(weir_shed_f2(&f2, &count, NULL, 0.1, 0.1, &whole, NULL));
    ck_assert_double_eq(whole.estimate, 0);

    ck_assert_int_eq(weir_shed_count(&count, 0, 0.1, &whole, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_shed_count(&count, 0.5, NAN, &whole, NULL), WEIR_ERROR_ARGUMENT);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(estimates_and_variances_are_unbiased, 3);
    ADD_TESTS(a_sketchs_error_is_carried_and_magnified);
}
