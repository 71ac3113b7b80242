/* The failure rate of each method for F0, on every data set and order. It prints the worst. */
#include "tests/correlated_support.h"

#include <stdio.h>

static const weir_correlated_method *const methods[] = {
    &weir_multilevel_correlated, &weir_ads_correlated, &weir_grid_correlated};

/* One seed's answers fail together, so it takes hundreds of seeds to tell 7% from 10%. */
static const struct {
    double epsilon, delta;
    size_t tuples, shards;
    int seeds;
} settings[] = {
    {0.2, 0.1, 100000, 1, 400}, {0.2, 0.1, 100000, 16, 400}, {0.05, 0.05, 50000, 1, 400}};

START_TEST(failures_stay_under_delta)
{
    const weir_correlated_method *method = methods[_i % LENGTH(methods)];
    size_t setting = _i / LENGTH(methods);
    test_recipe recipe = {method, test_options(WEIR_CORRELATED_F0, 0), NULL};
    recipe.options.epsilon = settings[setting].epsilon;
    recipe.options.delta = settings[setting].delta;
    double pooled = 0, worst = 0;
    for (key_shape keys = 0; keys < KEY_SHAPES; keys++)
        for (value_order order = 0; order < COMMON_ORDERS; order++) {
            test_stream stream = test_stream_make(keys, order, settings[setting].tuples, 500000, 1);
            test_truth truth = test_truth_for(&stream, &recipe.options, 40);
            test_score score = test_score_of(recipe, &stream, &truth, settings[setting].seeds,
                                             settings[setting].shards);
            ck_assert_msg(fmax(score.failed, score.uncovered) <= recipe.options.delta,
                          "%s on %s keys, %s: %g failed, %g uncovered", method->descriptor.name,
                          key_shape_names[keys], value_order_names[order], score.failed,
                          score.uncovered);
            pooled += score.failed / (KEY_SHAPES * COMMON_ORDERS);
            worst = fmax(worst, score.failed);
            test_stream_free(&stream);
        }
    printf("f0 by %-10s epsilon %-4g delta %-4g %2zu shards: %.1f%% failed, %.1f%% at worst\n",
           method->descriptor.name, recipe.options.epsilon, recipe.options.delta,
           settings[setting].shards, 100 * pooled, 100 * worst);
    fflush(stdout);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(failures_stay_under_delta, LENGTH(methods) * LENGTH(settings));
}
