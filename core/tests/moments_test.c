/* The tree and the multi-level reduction: their promises on a selection of streams, and their
 * edges. bench/tests/full/moments_promise_test.c has every stream. */
#include "sketches/moment.h"
#include "tests/correlated_support.h"

#include <stdlib.h>
#include <string.h>
#include <weir/moments.h>

static weir_correlated *sketch_by(moment_variant variant, weir_correlated_options options,
                                  const test_stream *stream)
{
    weir_tree_options tree = WEIR_TREE_OPTIONS_INIT;
    weir_multilevel_options multilevel = WEIR_MULTILEVEL_OPTIONS_INIT;
    tree.profile = variant == BY_STRICT_TREE ? WEIR_TREE_STRICT : WEIR_TREE_LEAN;
    tree.max_keys = multilevel.max_keys = (int64_t)stream->universe;
    multilevel.min = 0;
    multilevel.max = TEST_VALUE_LIMIT;
    weir_correlated *sketch;
    assert_ok(variant == BY_MULTILEVEL
                  ? weir_correlated_create_multilevel(&options, &multilevel, &sketch, NULL)
                  : weir_correlated_create_tree(&options, &tree, &sketch, NULL));
    assert_ok(weir_correlated_update_uint(sketch, stream->keys, stream->values, stream->weights,
                                          stream->count, NULL));
    return sketch;
}

START_TEST(sums_by_the_tree_never_exceed_epsilon)
{
    test_stream stream = test_stream_make(KEYS_NINE, _i, 20000, 9, 1);
    test_stream_weigh(&stream, 1000);
    for (size_t i = 0; i < stream.count; i++)
        stream.weights[i] *= i % 4000 == 1234 ? 1e3 : 1e-6;
    for (int round = 0; round < 8; round++) {
        weir_correlated_options options =
            test_options(round & 1 ? WEIR_CORRELATED_SUM : WEIR_CORRELATED_COUNT, 1);
        options.epsilon = round & 2 ? 0.01 : 0.2;
        options.predicate = round & 4 ? WEIR_AT_LEAST : WEIR_AT_MOST;
        test_score score = test_moment_score(BY_LEAN_TREE, options, &stream, MAX_THRESHOLDS, 2,
                                             round % 3 ? 16 : 1);
        ck_assert_msg(score.worst <= options.epsilon && score.uncovered == 0, "%s, round %d: %g",
                      value_order_names[_i], round, score.worst);
    }
    test_stream_free(&stream);
}
END_TEST

/* Each data set meets one order, and another for each k. Failures are pooled over them all, with
 * new seeds for each. */
START_TEST(moments_keep_the_promise)
{
    moment_variant variant = _i % MOMENT_VARIANTS;
    int k = 1 + _i / MOMENT_VARIANTS;
    size_t count = variant == BY_MULTILEVEL ? 5000 : 20000;
    double failed = 0, uncovered = 0;
    for (key_shape keys = 0; keys < KEY_SHAPES; keys++) {
        test_stream stream = test_stream_make(keys, (keys + k) % VALUE_ORDERS, count, 500, 1);
        weir_correlated_options options =
            test_options(k == 1 ? WEIR_CORRELATED_COUNT : WEIR_CORRELATED_FK, k);
        options.seed = 100 * keys;
        test_score score = test_moment_score(variant, options, &stream, 20, k == 2 ? 6 : 1, 1);
        failed += score.failed / KEY_SHAPES;
        uncovered += score.uncovered / KEY_SHAPES;
        test_stream_free(&stream);
    }
    ck_assert_msg(failed <= 0.1 && uncovered <= 0.1, "F%d by %s: %g failed, %g uncovered", k,
                  moment_variant_names[variant], failed, uncovered);
}
END_TEST

/* With one key there is no noise, so all the error is the structure's. */
/* The streams on which one collision is enough: a few equal keys, or one key that holds most of the
 * moment among many. The rate may pass delta by three standard errors. */
START_TEST(high_moments_are_sized_for_their_worst_streams)
{
    enum {
        SEEDS = 400,
        MOST_KEYS = 3000
    };
    static const struct {
        int k;
        size_t keys;
        double heavy;
    } cases[] = {{3, 9, 1}, {3, 14, 1}, {3, 29, 1},   {3, 450, 10},
                 {4, 9, 1}, {4, 29, 1}, {4, 3000, 10}};
    static uint64_t keys[MOST_KEYS], values[MOST_KEYS];
    static double weights[MOST_KEYS];
    size_t count = cases[_i].keys;
    for (size_t i = 0; i < count; i++) {
        keys[i] = i;
        weights[i] = i ? 1 : cases[_i].heavy;
    }
    double exact = pow(cases[_i].heavy, cases[_i].k) + (double)count - 1, failed = 0;
    weir_correlated_options options = test_options(WEIR_CORRELATED_FK, cases[_i].k);
    weir_tree_options tree = WEIR_TREE_OPTIONS_INIT;
    tree.max_keys = (int64_t)count;
    for (options.seed = 1; options.seed <= SEEDS; options.seed++) {
        weir_correlated *sketch;
        assert_ok(weir_correlated_create_tree(&options, &tree, &sketch, NULL));
        assert_ok(weir_correlated_update_uint(sketch, keys, values, weights, count, NULL));
        failed += fabs(test_answer(sketch, 0).estimate / exact - 1) > options.epsilon;
        weir_correlated_destroy(sketch);
    }
    ck_assert_double_le(failed / SEEDS, 0.1 + 3 * sqrt(0.1 * 0.9 / SEEDS));
}
END_TEST

START_TEST(one_key_stays_within_half_of_epsilon)
{
    test_stream stream = test_stream_make(KEYS_DISTINCT, _i, 50000, 1, 1);
    for (int k = 2; k <= 4; k++)
        for (moment_variant variant = BY_LEAN_TREE; variant <= BY_STRICT_TREE; variant++) {
            test_score score = test_moment_score(variant, test_options(WEIR_CORRELATED_FK, k),
                                                 &stream, MAX_THRESHOLDS, 1, 1);
            ck_assert_double_le(score.worst, 0.1 + 1e-9);
        }
    test_stream_free(&stream);
}
END_TEST

/* Nine equal keys fail when two collide, as one sketch in 17 has them do at delta 0.1. */
START_TEST(a_small_delta_is_kept_by_medians)
{
    test_stream stream = test_stream_make(KEYS_NINE, ORDER_RANDOM, 900, 9, 1);
    weir_correlated_options options = test_options(WEIR_CORRELATED_F2, 2);
    double alone = test_moment_score(BY_LEAN_TREE, options, &stream, 2, 1000, 1).failed;
    options.delta = 1e-3;
    double by_medians = test_moment_score(BY_LEAN_TREE, options, &stream, 2, 1000, 1).failed;
    ck_assert(alone > 0.01 && alone <= 0.1 && by_medians <= 1e-3);

    size_t length;
    weir_correlated *sketch = sketch_by(BY_LEAN_TREE, options, &stream), *copy;
    unsigned char *saved = test_saved(sketch, &length);
    assert_ok(weir_correlated_load(saved, length, NULL, &copy, NULL));
    assert_ok(weir_correlated_merge(copy, sketch, NULL));
    assert_near(test_answer(copy, UINT64_MAX).estimate,
                4 * test_answer(sketch, UINT64_MAX).estimate, 1e-12);
    free(saved);
    weir_correlated_destroy(copy);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

/* The mean over seeds is within four of its standard errors, and F2 has its stated variance. */
START_TEST(whole_stream_sketches_are_unbiased)
{
    enum {
        SEEDS = 4000,
        KEYS = 60,
        CELLS = 32
    };
    int k = 2 + _i;
    uint64_t keys[KEYS], cells[KEYS];
    double exact = 0, fourth = 0, sum = 0, squares = 0;
    for (int i = 0; i < KEYS; i++) {
        keys[i] = (uint64_t)i << 32;
        exact += pow(i + 1, k);
        fourth += pow(i + 1, 4);
    }
    weir_heap heap = weir_heap_on(NULL);
    weir_correlated_setup setup = {test_options(WEIR_CORRELATED_FK, k), NULL, &heap,
                                   weir_kernel_best()};
    for (setup.options.seed = 0; setup.options.seed < SEEDS; setup.options.seed++) {
        weir_moment_family family = weir_moment_family_for(&setup, KEYS, CELLS);
        weir_sketch sketch = {0};
        family.base.locate(&family.base, keys, KEYS, cells);
        for (int i = 0; i < KEYS; i++)
            family.base.add(&family.base, &sketch, cells[i], i + 1);
        sum += sketch.estimate - exact;
        squares += pow(sketch.estimate - exact, 2);
        family.base.release(&family.base, &sketch);
    }
    ck_assert_double_le(fabs(sum), 4 * sqrt(squares));
    ck_assert_double_le(4 * sqrt(squares) / SEEDS, 0.1 * exact);
    if (k == 2)
        assert_near(squares / SEEDS, 2 * (exact * exact - fourth) / CELLS, 0.15);
}
END_TEST

/* One key's counters pass through every width, by single steps and by leaps. */
START_TEST(counters_widen_and_lose_nothing)
{
    moment_variant variant = _i % MOMENT_VARIANTS;
    int k = 2 + _i / MOMENT_VARIANTS;
    test_stream stream = test_stream_make(KEYS_DISTINCT, ORDER_RANDOM, 40000, 1, 1);
    memset(stream.values, 0, stream.count * sizeof *stream.values);
    for (uint64_t seed = 1; seed <= 2; seed++) {
        weir_correlated_options options = test_options(WEIR_CORRELATED_FK, k);
        options.seed = seed;
        weir_correlated *sketch = sketch_by(variant, options, &stream);
        double total = (double)stream.count;
        for (int leap = 0; leap < 3; leap++) {
            assert_near(test_answer(sketch, 0).estimate, pow(total, k), 1e-9);
            double weight = leap ? 0x1p40 : 0x1p31 - total - 100;
            assert_ok(
                weir_correlated_update_uint(sketch, stream.keys, stream.values, &weight, 1, NULL));
            assert_ok(
                weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, 200, NULL));
            total += weight + 200;
        }
        size_t length;
        unsigned char *saved = test_saved(sketch, &length);
        weir_correlated *copy;
        assert_ok(weir_correlated_load(saved, length, NULL, &copy, NULL));
        assert_ok(weir_correlated_merge(copy, sketch, NULL));
        assert_near(test_answer(copy, 0).estimate, pow(2 * total, k), 1e-9);
        free(saved);
        weir_correlated_destroy(copy);
        weir_correlated_destroy(sketch);
    }
    test_stream_free(&stream);
}
END_TEST

START_TEST(a_weight_of_two_to_the_forty_hides_nothing_below_it)
{
    test_stream stream = test_stream_make(KEYS_ZIPF_2, ORDER_RANDOM, 20000, 1000, 1);
    test_stream_weigh(&stream, 1);
    stream.weights[7] = stream.weights[12345] = 0x1p40;
    stream.values[7] = TEST_VALUE_LIMIT / 3;
    for (int k = 1; k <= 2; k++) {
        weir_correlated_options options =
            test_options(k == 1 ? WEIR_CORRELATED_SUM : WEIR_CORRELATED_F2, k);
        ck_assert_double_le(test_moment_score(_i, options, &stream, 100, 2, 1).failed, 0.1);
    }
    test_stream_free(&stream);
}
END_TEST

/* The same stream as reals of both signs; for multilevel with a range, with none, and a wrong one.
 */
START_TEST(real_values_are_as_accurate)
{
    test_stream stream = test_stream_make(KEYS_DISTINCT, ORDER_RANDOM, 30000, 1, 1);
    double *reals = calloc(stream.count, sizeof *reals);
    for (size_t i = 0; i < stream.count; i++)
        reals[i] = (double)stream.values[i] * 1e-3 - 300;
    weir_correlated_options options = test_options(WEIR_CORRELATED_F2, 2);
    options.value_type = WEIR_VALUE_REAL;
    options.predicate = WEIR_AT_LEAST;
    weir_multilevel_options multilevel = WEIR_MULTILEVEL_OPTIONS_INIT;
    multilevel.min = _i == 2 ? NAN : -300;
    multilevel.max = _i == 3 ? 0 : 800;
    weir_correlated *sketch;
    assert_ok(_i ? weir_correlated_create_multilevel(&options, &multilevel, &sketch, NULL)
                 : weir_correlated_create_tree(&options, NULL, &sketch, NULL));
    assert_ok(weir_correlated_update_real(sketch, stream.keys, reals, NULL, stream.count, NULL));
    test_truth truth = test_truth_for(&stream, &options, 50);
    for (size_t i = 0; i < truth.count; i++) {
        weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
        assert_ok(
            weir_correlated_query_real(sketch, truth.thresholds[i] * 1e-3 - 300, &answer, NULL));
        ck_assert(answer.low <= truth.answers[i] && truth.answers[i] <= answer.high);
        if (!(_i == 3 && answer.doubtful))
            assert_near(answer.estimate, truth.answers[i], 0.2);
    }
    weir_correlated_destroy(sketch);
    free(reals);
    test_stream_free(&stream);
}
END_TEST

START_TEST(too_few_buckets_make_answers_doubtful_and_intervals_wide)
{
    test_stream stream = test_stream_make(KEYS_NINE, ORDER_RANDOM, 5000, 9, 1);
    weir_multilevel_options multilevel = WEIR_MULTILEVEL_OPTIONS_INIT;
    multilevel.buckets = _i ? 100 : 1;
    test_recipe recipe = {&weir_multilevel_correlated, test_options(WEIR_CORRELATED_COUNT, 1),
                          &multilevel};
    test_truth truth = test_truth_for(&stream, &recipe.options, 100);
    weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 2, 100);
    int doubts = 0;
    for (size_t i = 0; i < truth.count; i++) {
        weir_correlated_answer answer = test_answer(sketch, truth.thresholds[i]);
        ck_assert(answer.low <= truth.answers[i] && truth.answers[i] <= answer.high);
        ck_assert(answer.doubtful || answer.estimate >= 0.8 * truth.answers[i]);
        doubts += answer.doubtful;
    }
    ck_assert_int_gt(doubts, 0);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

START_TEST(the_tree_stays_small_on_every_order)
{
    test_stream stream = test_stream_make(KEYS_UNIFORM, _i, 500000, 500000, 1);
    weir_correlated *sketch = sketch_by(BY_LEAN_TREE, test_options(WEIR_CORRELATED_F2, 2), &stream);
    ck_assert_uint_le(weir_correlated_bytes(sketch), _i == ORDER_ZOOMING ? 1e6 : 250e3);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

START_TEST(what_cannot_be_estimated_is_named)
{
    weir_correlated *sketch;
    weir_error error;
    weir_correlated_options options = test_options(WEIR_CORRELATED_FK, 0.5);
    ck_assert_int_eq(weir_correlated_create_multilevel(&options, NULL, &sketch, &error),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "k = 0.5"));
    options.k = 0;
    ck_assert_int_eq(weir_correlated_create_tree(&options, NULL, &sketch, NULL),
                     WEIR_ERROR_ARGUMENT);
    options.aggregate = WEIR_CORRELATED_F0;
    ck_assert_int_eq(weir_correlated_create_tree(&options, NULL, &sketch, &error),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "not f0"));
    weir_multilevel_options backwards = WEIR_MULTILEVEL_OPTIONS_INIT;
    backwards.min = 1;
    backwards.max = 0;
    ck_assert_int_eq(weir_correlated_create_multilevel(NULL, &backwards, &sketch, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_null(sketch);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(high_moments_are_sized_for_their_worst_streams, 7);
    ADD_LOOP_TEST(sums_by_the_tree_never_exceed_epsilon, VALUE_ORDERS);
    ADD_LOOP_TEST(moments_keep_the_promise, 4 * MOMENT_VARIANTS);
    ADD_LOOP_TEST(one_key_stays_within_half_of_epsilon, VALUE_ORDERS);
    ADD_LOOP_TEST(whole_stream_sketches_are_unbiased, 3);
    ADD_LOOP_TEST(counters_widen_and_lose_nothing, 3 * MOMENT_VARIANTS);
    ADD_LOOP_TEST(a_weight_of_two_to_the_forty_hides_nothing_below_it, MOMENT_VARIANTS);
    ADD_LOOP_TEST(real_values_are_as_accurate, 4);
    ADD_LOOP_TEST(too_few_buckets_make_answers_doubtful_and_intervals_wide, 2);
    ADD_LOOP_TEST(the_tree_stays_small_on_every_order, VALUE_ORDERS);
    ADD_TESTS(a_small_delta_is_kept_by_medians, what_cannot_be_estimated_is_named);
}
