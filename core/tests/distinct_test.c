/* Correlated F0: the promise, and the streams that break careless sketches. */
#include "tests/correlated_support.h"

#include "internal/hash.h"

#include <stdlib.h>
#include <string.h>
#include <weir/distinct.h>
#include <weir/moments.h>

static const weir_correlated_method *const methods[] = {
    &weir_multilevel_correlated, &weir_ads_correlated, &weir_grid_correlated};

enum {
    METHODS = LENGTH(methods),
    MANY = 200000
};

static test_recipe recipe_for(int method, double epsilon, double delta)
{
    test_recipe recipe = {methods[method], test_options(WEIR_CORRELATED_F0, 0), NULL};
    recipe.options.epsilon = epsilon;
    recipe.options.delta = delta;
    return recipe;
}

static weir_correlated *sketch_of(int method, const test_stream *stream)
{
    test_recipe recipe = recipe_for(method, 0.05, 0.05);
    return test_sketch_of(&recipe, stream);
}

/* Keys 0, 1, 2, ... and random values, for a test to overwrite. */
static test_stream distinct_keys(size_t count)
{
    return test_stream_make(KEYS_DISTINCT, ORDER_RANDOM, count, count + 1, 1);
}

static void finish(weir_correlated *sketch, test_stream *stream)
{
    weir_correlated_destroy(sketch);
    test_stream_free(stream);
}

/* One answer at epsilon = delta = 0.05. Twice epsilon is four standard deviations. */
#define assert_close(sketch, threshold, exact)                                                     \
    assert_near(test_answer(sketch, threshold).estimate, exact, 0.1)

static void assert_exact(weir_correlated *sketch, uint64_t threshold, double exact)
{
    weir_correlated_answer answer = test_answer(sketch, threshold);
    ck_assert_msg(answer.estimate == exact && answer.low == exact && answer.high == exact,
                  "%g (%g to %g) for %g", answer.estimate, answer.low, answer.high, exact);
}

static void assert_same_saved(weir_correlated *one, weir_correlated *other)
{
    size_t length, other_length;
    unsigned char *saved = test_saved(one, &length),
                  *other_saved = test_saved(other, &other_length);
    ck_assert(length == other_length && memcmp(saved, other_saved, length) == 0);
    free(saved);
    free(other_saved);
}

/* The key that a sketch of seed 1 hashes to `hash`. */
static uint64_t key_with_hash(uint64_t hash)
{
    hash = (hash ^ hash >> 31 ^ hash >> 62) * UINT64_C(0x319642b2d24d8ec3);
    hash = (hash ^ hash >> 27 ^ hash >> 54) * UINT64_C(0x96de1b173f119089);
    return hash ^ hash >> 30 ^ hash >> 60 ^ weir_mix(1 + WEIR_GOLDEN_GAMMA);
}

START_TEST(the_promise_holds_in_one_pass_and_over_sixteen_shards)
{
    static const key_shape shapes[] = {KEYS_UNIFORM, KEYS_ZIPF_1, KEYS_CORRELATED, KEYS_DISTINCT};
    for (value_order order = 0; order < COMMON_ORDERS; order++) {
        test_stream stream = test_stream_make(shapes[order], order, 5000, 10000, 1);
        test_recipe recipe = recipe_for(_i, 0.2, 0.1);
        recipe.options.predicate = order % 2 ? WEIR_AT_LEAST : WEIR_AT_MOST;
        test_truth truth = test_truth_for(&stream, &recipe.options, 20);
        test_score score = test_score_of(recipe, &stream, &truth, 200, order < 2 ? 1 : 16);
        ck_assert_double_le(score.failed, 0.1);
        ck_assert_double_le(score.uncovered, 0.1);
        ck_assert_double_gt(score.worst, 0.1); /* so the sketch is not far larger than it need be */
        test_stream_free(&stream);
    }
}
END_TEST

START_TEST(ads_is_unbiased_with_the_variance_of_its_theory)
{
    enum {
        SEEDS = 2000,
        KEYS = 2000
    };
    test_stream stream = distinct_keys(KEYS);
    weir_ads_options ads = WEIR_ADS_OPTIONS_INIT;
    ads.sample = 11;
    test_recipe recipe = {&weir_ads_correlated, test_options(WEIR_CORRELATED_F0, 0), &ads};
    double sum = 0, squares = 0, variance = 1 / (2.0 * (11 - 1));
    for (recipe.options.seed = 1; recipe.options.seed <= SEEDS; recipe.options.seed++) {
        weir_correlated *sketch = test_sketch_of(&recipe, &stream);
        double error = test_answer(sketch, UINT64_MAX).estimate / KEYS - 1;
        sum += error;
        squares += error * error;
        weir_correlated_destroy(sketch);
    }
    ck_assert_double_lt(fabs(sum / SEEDS), 4 * sqrt(variance / SEEDS));
    assert_near(squares / SEEDS, variance, 0.2);
    test_stream_free(&stream);
}
END_TEST

START_TEST(shards_order_and_queries_leave_no_trace_in_the_state)
{
    for (value_order order = 0; order < COMMON_ORDERS; order++) {
        test_stream stream = test_stream_make(KEYS_UNIFORM, order, 30000, 10000, 1);
        test_recipe recipe = recipe_for(_i, 0.2, 0.1);
        weir_correlated *whole = test_sketch_of(&recipe, &stream), *asked;
        weir_correlated *merged = test_sketch_of_shards(&recipe, &stream, 16, 77);
        assert_same_saved(whole, merged);
        assert_ok(weir_correlated_create(recipe.method, &recipe.options, NULL, &asked, NULL));
        for (size_t end = stream.count; end; end -= 1000) {
            assert_ok(weir_correlated_update_uint(asked, stream.keys + end - 1000,
                                                  stream.values + end - 1000, NULL, 1000, NULL));
            test_answer(asked, stream.values[end / 2]);
        }
        assert_same_saved(whole, asked);
        ck_assert(test_answer(whole, 1500).estimate == test_answer(asked, 1500).estimate);
        weir_correlated_destroy(merged);
        weir_correlated_destroy(asked);
        finish(whole, &stream);
    }
}
END_TEST

START_TEST(every_kernel_makes_the_same_sketch)
{
    for (value_order order = 0; order < COMMON_ORDERS; order++) {
        test_stream stream = test_stream_make(KEYS_DISTINCT, order, 100003, 100003, 1);
        for (size_t i = 0; i < stream.count; i += 3)
            stream.values[i] |= UINT64_C(1) << 63;
        weir_ads_options smallest = {sizeof smallest, 3}; /* it reaches the filter's last steps */
        test_recipe recipe = recipe_for(_i, 0.2, 0.1);
        recipe.method_options = methods[_i] == &weir_ads_correlated && order % 2 ? &smallest : NULL;
        setenv("WEIR_KERNEL", "portable", 1);
        weir_correlated *plain = test_sketch_of(&recipe, &stream);
        size_t bytes = weir_correlated_bytes(plain);
        for (weir_kernel kernel = WEIR_KERNEL_AVX2; kernel <= weir_kernel_best(); kernel++) {
            setenv("WEIR_KERNEL", weir_kernel_name(kernel), 1);
            weir_correlated *vector = test_sketch_of(&recipe, &stream);
            ck_assert_uint_eq(weir_correlated_bytes(vector), bytes);
            assert_same_saved(plain, vector);
            weir_correlated_destroy(vector);
        }
        finish(plain, &stream);
    }
}
END_TEST

START_TEST(nothing_counts_zero_and_one_tuple_one)
{
    test_stream stream = distinct_keys(0);
    weir_correlated *sketch = sketch_of(_i, &stream);
    assert_exact(sketch, UINT64_MAX, 0);
    assert_ok(weir_correlated_update_uint(sketch, &(uint64_t){9}, &(uint64_t){5}, NULL, 1, NULL));
    assert_exact(sketch, 4, 0);
    assert_ok(weir_correlated_update_uint(sketch, &(uint64_t){0}, &(uint64_t){0}, NULL, 1, NULL));
    assert_exact(sketch, 0, 1);
    finish(sketch, &stream);
}
END_TEST

START_TEST(small_counts_are_exact_even_before_a_great_tie)
{
    size_t exact_up_to = methods[_i] == &weir_grid_correlated ? 80 : 770;
    test_stream stream = distinct_keys(MANY);
    for (size_t i = 0; i < MANY; i++)
        stream.values[i] = i < MANY - exact_up_to ? 1000 : MANY - i;
    weir_correlated *sketch = sketch_of(_i, &stream);
    for (size_t count = 0; count <= exact_up_to; count++)
        assert_exact(sketch, count, (double)count);
    assert_close(sketch, 1000, MANY);
    finish(sketch, &stream);
}
END_TEST

START_TEST(no_value_is_a_sentinel_and_ties_are_counted)
{
    static const uint64_t edges[] = {0, INT64_MAX, UINT64_C(1) << 63, UINT64_MAX};
    test_stream stream = distinct_keys(MANY);
    for (size_t i = 0; i < MANY; i++)
        stream.values[i] = edges[i % 4];
    weir_correlated *sketch = sketch_of(_i, &stream);
    for (int i = 0; i < 4; i++) {
        assert_close(sketch, edges[i], MANY / 4.0 * (i + 1));
        if (i)
            assert_close(sketch, edges[i] - 1, MANY / 4.0 * i);
    }
    weir_correlated_destroy(sketch);
    for (size_t i = 0; i < MANY; i++)
        stream.values[i] = UINT64_MAX;
    sketch = sketch_of(_i, &stream);
    assert_close(sketch, UINT64_MAX, MANY);
    assert_exact(sketch, UINT64_MAX - 1, 0);
    finish(sketch, &stream);
}
END_TEST

START_TEST(doubles_count_in_numeric_order_and_nan_is_skipped)
{
    const double values[] = {-INFINITY, -1e300, -5e-324, -0.0, 0.0, 5e-324, 1, INFINITY, NAN, -NAN};
    const double at_most[] = {1, 2, 3, 5, 5, 6, 7, 8};
    const uint64_t keys[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    test_recipe recipe = recipe_for(_i, 0.05, 0.05);
    recipe.options.value_type = WEIR_VALUE_REAL;
    weir_correlated *sketch;
    assert_ok(weir_correlated_create(recipe.method, &recipe.options, NULL, &sketch, NULL));
    assert_ok(weir_correlated_update_real(sketch, keys, values, NULL, LENGTH(keys), NULL));
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    for (size_t i = 0; i < LENGTH(at_most); i++) {
        assert_ok(weir_correlated_query_real(sketch, values[i], &answer, NULL));
        ck_assert_double_eq(answer.estimate, at_most[i]);
    }
    ck_assert_int_eq(weir_correlated_query_real(sketch, NAN, &answer, NULL), WEIR_ERROR_ARGUMENT);
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(sketch, NULL, &info);
    ck_assert_uint_eq(info.skipped, 2);
    weir_correlated_destroy(sketch);
}
END_TEST

START_TEST(keys_with_the_least_and_greatest_hash_count)
{
    test_stream stream = distinct_keys(16);
    for (size_t i = 0; i < 16; i++)
        stream.keys[i] = key_with_hash(i % 2 ? UINT64_MAX : 0);
    ck_assert_uint_eq(weir_mix(stream.keys[1] ^ weir_mix(1 + WEIR_GOLDEN_GAMMA)), UINT64_MAX);
    weir_correlated *sketch = sketch_of(_i, &stream);
    assert_exact(sketch, UINT64_MAX, 2);
    finish(sketch, &stream);
}
END_TEST

START_TEST(one_key_stays_one_entry)
{
    for (value_order order = ORDER_RANDOM; order <= ORDER_DESCENDING; order++) {
        test_stream stream = test_stream_make(KEYS_UNIFORM, order, MANY, 1, 1);
        test_recipe recipe = recipe_for(_i, 0.05, 0.05);
        weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 1, 100);
        stream.count = 1;
        weir_correlated *single = test_sketch_of(&recipe, &stream);
        ck_assert_uint_eq(weir_correlated_bytes(sketch), weir_correlated_bytes(single));
        assert_exact(sketch, UINT64_MAX, 1);
        weir_correlated_destroy(single);
        finish(sketch, &stream);
    }
}
END_TEST

START_TEST(a_cycle_of_tuples_does_not_grow_the_sketch)
{
    test_stream stream = distinct_keys(5000);
    weir_correlated *sketch = sketch_of(_i, &stream);
    size_t bytes = weir_correlated_bytes(sketch);
    double estimate = test_answer(sketch, UINT64_MAX).estimate;
    for (int round = 0; round < 100; round++)
        assert_ok(
            weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, 5000, NULL));
    ck_assert_uint_le(weir_correlated_bytes(sketch), 2 * bytes);
    ck_assert_double_eq(test_answer(sketch, UINT64_MAX).estimate, estimate);
    finish(sketch, &stream);
}
END_TEST

START_TEST(values_that_zigzag_outward_are_counted)
{
    test_stream stream = test_stream_make(KEYS_DISTINCT, ORDER_DIVERGING, MANY, MANY, 1);
    weir_correlated *sketch = sketch_of(_i, &stream);
    for (int eighths = 1; eighths <= 8; eighths++)
        assert_close(sketch, TEST_VALUE_LIMIT / 8 * eighths, MANY / 8.0 * eighths);
    finish(sketch, &stream);
}
END_TEST

/* Each key outranks all those of lower value, so an all-distances sketch would keep every one. */
START_TEST(values_that_follow_the_hash_stop_ads_and_not_another_seed)
{
    test_stream stream = distinct_keys(MANY);
    for (size_t i = 0; i < MANY; i++)
        stream.values[i] = ~weir_mix(stream.keys[i] ^ weir_mix(1 + WEIR_GOLDEN_GAMMA));
    test_recipe recipe = recipe_for(_i, 0.05, 0.05);
    weir_correlated *sketch;
    weir_error error;
    assert_ok(weir_correlated_create(recipe.method, &recipe.options, NULL, &sketch, NULL));
    weir_status status =
        weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, MANY, &error);
    if (recipe.method == &weir_ads_correlated)
        ck_assert(status == WEIR_ERROR_LIMIT && strstr(error.message, "seed"));
    else
        assert_ok(status);
    weir_correlated_destroy(sketch);
    recipe.options.seed = 2;
    sketch = test_sketch_of(&recipe, &stream);
    assert_close(sketch, UINT64_MAX, MANY);
    finish(sketch, &stream);
}
END_TEST

/* Regular keys defeat multiplicative hashes, and a small seed XORed in only permutes a block. */
START_TEST(regular_keys_and_small_seeds_give_independent_trials)
{
    enum {
        KEYS = 1 << 12,
        SEEDS = 400
    };
    test_stream stream = distinct_keys(KEYS);
    test_recipe recipe = recipe_for(_i, 0.2, 0.1);
    for (int stride_bits = 0; stride_bits <= 32; stride_bits += 32) {
        for (uint64_t i = 0; i < KEYS; i++)
            stream.keys[i] = i << stride_bits;
        int failures = 0, repeats = 0;
        double last = 0;
        for (recipe.options.seed = 0; recipe.options.seed < SEEDS; recipe.options.seed++) {
            weir_correlated *sketch = test_sketch_of(&recipe, &stream);
            double estimate = test_answer(sketch, UINT64_MAX).estimate;
            failures += fabs(estimate / KEYS - 1) > 0.2;
            repeats += estimate == last;
            last = estimate;
            weir_correlated_destroy(sketch);
        }
        ck_assert_int_le(failures, 0.1 * SEEDS + 3 * sqrt(0.1 * 0.9 * SEEDS));
        ck_assert_int_le(repeats, SEEDS / 10);
    }
    test_stream_free(&stream);
}
END_TEST

START_TEST(unlike_sketches_do_not_merge_and_stay_as_they_were)
{
    test_stream stream = distinct_keys(3000);
    test_recipe recipe = recipe_for(_i, 0.2, 0.1), unlike[] = {recipe, recipe, recipe, recipe};
    unlike[0].options.seed = 2;
    unlike[1].options.epsilon = 0.21;
    unlike[2].options.predicate = WEIR_AT_LEAST;
    unlike[3].options.value_type = WEIR_VALUE_INT;
    weir_correlated *sketch = test_sketch_of(&recipe, &stream);
    weir_correlated *copy = test_sketch_of(&recipe, &stream), *other;
    for (size_t i = 0; i < LENGTH(unlike); i++) {
        assert_ok(weir_correlated_create(recipe.method, &unlike[i].options, NULL, &other, NULL));
        ck_assert_int_eq(weir_correlated_merge(sketch, other, NULL), WEIR_ERROR_MISMATCH);
        ck_assert_int_eq(weir_correlated_merge(other, sketch, NULL), WEIR_ERROR_MISMATCH);
        weir_correlated_destroy(other);
    }
    assert_same_saved(sketch, copy);
    weir_correlated_destroy(copy);
    finish(sketch, &stream);
}
END_TEST

START_TEST(a_grid_doubts_and_then_refuses_too_many_keys)
{
    test_stream stream = distinct_keys(MANY);
    weir_correlated_options options = test_options(WEIR_CORRELATED_F0, 0);
    weir_grid_options grid = {sizeof grid, 1000};
    weir_correlated *sketch;
    assert_ok(weir_correlated_create_grid(&options, &grid, &sketch, NULL));
    assert_ok(weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, MANY, NULL));
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    weir_error error;
    ck_assert_int_eq(weir_correlated_query_uint(sketch, UINT64_MAX, &answer, &error),
                     WEIR_ERROR_LIMIT);
    ck_assert_ptr_nonnull(strstr(error.message, "max_keys"));
    ck_assert(test_answer(sketch, TEST_VALUE_LIMIT / 50).doubtful);
    ck_assert(!test_answer(sketch, TEST_VALUE_LIMIT / 400).doubtful);
    finish(sketch, &stream);
}
END_TEST

START_TEST(bad_options_and_bad_bytes_are_refused_before_much_is_allocated)
{
    static const double bad[] = {0, 1, -0.1, NAN};
    weir_counting_allocator memory;
    weir_counting_allocator_init(&memory);
    weir_correlated *sketch;
    for (size_t i = 0; i < 2 * LENGTH(bad); i++) {
        test_recipe recipe = recipe_for(_i, i % 2 ? bad[i / 2] : 0.1, i % 2 ? 0.1 : bad[i / 2]);
        recipe.options.allocator = &memory.allocator;
        ck_assert_int_eq(
            weir_correlated_create(recipe.method, &recipe.options, NULL, &sketch, NULL),
            WEIR_ERROR_ARGUMENT);
    }
    test_stream stream = distinct_keys(3000);
    weir_correlated *good = sketch_of(_i, &stream);
    size_t length;
    unsigned char *saved = test_saved(good, &length);
    ck_assert_int_eq(weir_correlated_load(saved, length - 1, &memory.allocator, &sketch, NULL),
                     WEIR_ERROR_CORRUPT);
    saved[length / 2] ^= 1;
    ck_assert_int_eq(weir_correlated_load(saved, length, &memory.allocator, &sketch, NULL),
                     WEIR_ERROR_CORRUPT);
    ck_assert_uint_eq(memory.peak, 0);
    free(saved);
    finish(good, &stream);
}
END_TEST

START_TEST(ads_holds_half_a_million_keys_in_350_kilobytes)
{
    test_stream stream = test_stream_make(KEYS_UNIFORM, ORDER_RANDOM, 2000000, 500000, 1);
    test_recipe recipe = recipe_for(1, 0.05, 0.05);
    weir_correlated *sketch;
    assert_ok(weir_correlated_create_ads(&recipe.options, NULL, &sketch, NULL));
    assert_ok(
        weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, stream.count, NULL));
    assert_close(sketch, UINT64_MAX, 500000 * (1 - exp(-4)));
    ck_assert_uint_le(weir_correlated_bytes(sketch), 350000);
    finish(sketch, &stream);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(ads_is_unbiased_with_the_variance_of_its_theory,
              a_grid_doubts_and_then_refuses_too_many_keys,
              ads_holds_half_a_million_keys_in_350_kilobytes);
    const TTest *const for_each_method[] = {
        the_promise_holds_in_one_pass_and_over_sixteen_shards,
        shards_order_and_queries_leave_no_trace_in_the_state,
        every_kernel_makes_the_same_sketch,
        nothing_counts_zero_and_one_tuple_one,
        small_counts_are_exact_even_before_a_great_tie,
        no_value_is_a_sentinel_and_ties_are_counted,
        doubles_count_in_numeric_order_and_nan_is_skipped,
        keys_with_the_least_and_greatest_hash_count,
        one_key_stays_one_entry,
        a_cycle_of_tuples_does_not_grow_the_sketch,
        values_that_zigzag_outward_are_counted,
        values_that_follow_the_hash_stop_ads_and_not_another_seed,
        regular_keys_and_small_seeds_give_independent_trials,
        unlike_sketches_do_not_merge_and_stay_as_they_were,
        bad_options_and_bad_bytes_are_refused_before_much_is_allocated,
    };
    for (size_t i = 0; i < LENGTH(for_each_method); i++)
        ADD_LOOP_TEST(for_each_method[i], METHODS);
}
