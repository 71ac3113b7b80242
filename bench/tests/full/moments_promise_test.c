/* The promise of the tree and the multi-level reduction on every data set and order, each pooled
 * over 50 seeds, at epsilon 0.2 and delta 0.1. It prints the worst failure rate of each. */
#include "tests/correlated_support.h"

#include <stdio.h>

enum {
    SEEDS = 50,
    SHARDS = 16
};

typedef struct {
    int k;
    moment_variant variant;
    size_t tuples, universe, thresholds;
    value_order orders; /* those before this one */
    size_t shards;
} trial;

/* The sketches of F3 and F4 are large, and so get fewer keys and thresholds. */
static const trial trials[] = {
    {2, BY_LEAN_TREE, 100000, 500000, 200, VALUE_ORDERS, 1},
    {2, BY_STRICT_TREE, 100000, 500000, 100, VALUE_ORDERS, 1},
    {2, BY_MULTILEVEL, 50000, 500000, 50, COMMON_ORDERS, 1},
    {3, BY_LEAN_TREE, 100000, 100000, 20, COMMON_ORDERS, 1},
    {3, BY_STRICT_TREE, 50000, 10000, 20, COMMON_ORDERS, 1},
    {3, BY_MULTILEVEL, 20000, 10000, 20, COMMON_ORDERS, 1},
    {4, BY_LEAN_TREE, 100000, 10000, 20, COMMON_ORDERS, 1},
    {4, BY_STRICT_TREE, 50000, 10000, 20, COMMON_ORDERS, 1},
    {4, BY_MULTILEVEL, 20000, 10000, 20, COMMON_ORDERS, 1},
    {2, BY_LEAN_TREE, 100000, 500000, 50, COMMON_ORDERS, SHARDS},
    {2, BY_STRICT_TREE, 100000, 500000, 50, COMMON_ORDERS, SHARDS},
    {2, BY_MULTILEVEL, 50000, 500000, 20, ORDER_DESCENDING, SHARDS},
    {3, BY_LEAN_TREE, 50000, 10000, 20, ORDER_DESCENDING, SHARDS},
    {4, BY_LEAN_TREE, 50000, 10000, 20, ORDER_DESCENDING, SHARDS},
};

START_TEST(moments_fail_at_most_delta)
{
    trial run = trials[_i];
    weir_correlated_options options = test_options(WEIR_CORRELATED_FK, run.k);
    double worst = 0, pooled = 0, uncovered = 0;
    const char *worst_keys = "", *worst_order = "";
    for (key_shape keys = 0; keys < KEY_SHAPES; keys++)
        for (value_order order = 0; order < run.orders; order++) {
            test_stream stream = test_stream_make(keys, order, run.tuples, run.universe, 1);
            test_score score =
                test_moment_score(run.variant, options, &stream, run.thresholds, SEEDS, run.shards);
            if (score.failed > worst) {
                worst = score.failed;
                worst_keys = key_shape_names[keys];
                worst_order = value_order_names[order];
            }
            pooled += score.failed / (KEY_SHAPES * run.orders);
            uncovered = fmax(uncovered, score.uncovered);
            test_stream_free(&stream);
        }
    printf("F%d by %s, %zu shards: %.4f fail; at worst %.3f (%s, %s) fail and %.3f are uncovered\n",
           run.k, moment_variant_names[run.variant], run.shards, pooled, worst, worst_keys,
           worst_order, uncovered);
    fflush(stdout);
    ck_assert(worst <= options.delta && uncovered <= options.delta);
}
END_TEST

/* Sums use no hash and no keys, so it is the stream that changes with the seed. Only `multilevel`,
 * once merged, may use its delta. */
START_TEST(sums_keep_their_promise)
{
    moment_variant variant = _i % 2 ? BY_MULTILEVEL : BY_LEAN_TREE;
    size_t shards = _i / 2 ? SHARDS : 1;
    double worst_error = 0, worst_rate = 0;
    for (value_order order = 0; order < VALUE_ORDERS; order++) {
        double failed = 0;
        for (int seed = 1; seed <= SEEDS; seed++) {
            weir_correlated_options options =
                test_options(seed % 2 ? WEIR_CORRELATED_SUM : WEIR_CORRELATED_COUNT, 1);
            options.epsilon = variant == BY_LEAN_TREE && seed % 3 ? 0.01 : 0.2;
            test_stream stream = test_stream_make(
                KEYS_NINE, order, variant == BY_LEAN_TREE ? 100000 : 20000, 9, seed);
            test_stream_weigh(&stream, 1000);
            test_score score = test_moment_score(variant, options, &stream, MAX_THRESHOLDS,
                                                 shards > 1 ? 2 : 1, shards);
            worst_error = fmax(worst_error, score.worst / options.epsilon);
            failed += score.failed / SEEDS;
            ck_assert_double_eq(score.uncovered, 0);
            test_stream_free(&stream);
        }
        worst_rate = fmax(worst_rate, failed);
    }
    printf("COUNT and SUM by %s, %zu shards: at worst %.4f fail, and the error is %.3f epsilon\n",
           moment_variant_names[variant], shards, worst_rate, worst_error);
    fflush(stdout);
    ck_assert_double_le(worst_rate, variant == BY_MULTILEVEL && shards > 1 ? 0.1 : 0);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(sums_keep_their_promise, 4);
    ADD_LOOP_TEST(moments_fail_at_most_delta, LENGTH(trials));
}
