/* What every method of the table must do, for every aggregate that it estimates. */
#include "internal/hash.h"
#include "tests/correlated_support.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static weir_correlated *empty_sketch(const test_recipe *recipe)
{
    weir_correlated *sketch;
    assert_ok(weir_correlated_create(recipe->method, &recipe->options, recipe->method_options,
                                     &sketch, NULL));
    return sketch;
}

static test_stream zipf_stream(size_t count)
{
    return test_stream_make(KEYS_ZIPF_1, ORDER_RANDOM, count, CONTRACT_KEYS, 1);
}

static weir_correlated *reloaded(weir_correlated *sketch)
{
    size_t length;
    unsigned char *saved = test_saved(sketch, &length);
    weir_correlated *copy;
    assert_ok(weir_correlated_load(saved, length, NULL, &copy, NULL));
    free(saved);
    return copy;
}

static void assert_same_bytes(weir_correlated *one, weir_correlated *other)
{
    size_t length, other_length;
    unsigned char *saved = test_saved(one, &length),
                  *other_saved = test_saved(other, &other_length);
    ck_assert(length == other_length && memcmp(saved, other_saved, length) == 0);
    free(saved);
    free(other_saved);
}

static void assert_same_answers(weir_correlated *one, weir_correlated *other)
{
    for (uint64_t threshold = 1; threshold < 2 * TEST_VALUE_LIMIT; threshold *= 3) {
        weir_correlated_answer first = test_answer(one, threshold),
                               second = test_answer(other, threshold);
        ck_assert(first.estimate == second.estimate && first.low == second.low &&
                  first.high == second.high);
    }
}

/* The aggregate of `count` tuples, which share one key unless it is F0. */
static double aggregate_of(const test_recipe *recipe, double count)
{
    if (recipe->options.aggregate == WEIR_CORRELATED_RARITY)
        return count == 1;
    return recipe->options.aggregate == WEIR_CORRELATED_F0 ? count : pow(count, recipe->options.k);
}

START_TEST(nothing_gives_zero_and_one_tuple_gives_one)
{
    test_recipe recipe = test_contract_recipe(_i);
    weir_correlated *sketch = empty_sketch(&recipe), *copy = reloaded(sketch);
    assert_ok(weir_correlated_update_uint(sketch, NULL, NULL, NULL, 0, NULL));
    assert_ok(weir_correlated_merge(sketch, copy, NULL));
    weir_correlated_answer answer = test_answer(sketch, UINT64_MAX);
    ck_assert(answer.estimate == 0 && answer.low == 0);

    uint64_t zero = 0, five = 5;
    assert_ok(weir_correlated_update_uint(sketch, &zero, &zero, NULL, 1, NULL));
    assert_ok(weir_correlated_update_uint(copy, &zero, &five, NULL, 1, NULL));
    ck_assert_double_eq(test_answer(sketch, 0).estimate, 1);
    ck_assert_double_eq(test_answer(copy, 4).estimate, 0);
    ck_assert_double_eq(test_answer(copy, 5).estimate, 1);
    weir_correlated_destroy(sketch);
    weir_correlated_destroy(copy);
}
END_TEST

START_TEST(a_seed_gives_the_same_bytes_on_every_kernel)
{
    test_recipe recipe = test_contract_recipe(_i);
    test_stream stream = zipf_stream(10000);
    weir_correlated *first = test_sketch_of(&recipe, &stream);
    for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
        setenv("WEIR_KERNEL", weir_kernel_name(kernel), true);
        weir_correlated *again = test_sketch_of(&recipe, &stream);
        assert_same_answers(first, again);
        assert_same_bytes(first, again);
        weir_correlated_destroy(again);
    }
    weir_correlated_destroy(first);
    test_stream_free(&stream);
}
END_TEST

START_TEST(queries_saves_and_batch_sizes_change_no_answer)
{
    test_recipe recipe = test_contract_recipe(_i);
    test_stream stream = zipf_stream(10000), half = stream;
    half.count /= 2;
    weir_correlated *first = test_sketch_of_shards(&recipe, &half, 1, 37), *whole;
    if (weir_correlated_engine_for(recipe.method, &recipe.options)->end_call) {
        /* These depend on the calls, so it gets the same ones, but is neither asked nor saved. */
        whole = test_sketch_of_shards(&recipe, &half, 1, 37);
        assert_ok(weir_correlated_update_uint(whole, stream.keys + half.count,
                                              stream.values + half.count, NULL, half.count, NULL));
    } else
        whole = test_sketch_of(&recipe, &stream);
    weir_correlated *second = reloaded(first);
    assert_same_bytes(first, second);
    assert_same_answers(first, second);
    weir_correlated *both[] = {first, second};
    for (size_t i = 0; i < LENGTH(both); i++) {
        assert_ok(weir_correlated_update_uint(both[i], stream.keys + half.count,
                                              stream.values + half.count, NULL, half.count, NULL));
        assert_same_answers(whole, both[i]);
        weir_correlated_destroy(both[i]);
    }
    weir_correlated_destroy(whole);
    test_stream_free(&stream);
}
END_TEST

START_TEST(sixteen_weighted_shards_keep_the_promise)
{
    test_recipe recipe = test_contract_recipe(_i);
    recipe.options.predicate = WEIR_AT_LEAST;
    test_stream stream = zipf_stream(3000);
    test_stream_weigh(&stream, 3);
    test_truth truth = test_truth_for(&stream, &recipe.options, 20);
    test_score score = test_score_of(recipe, &stream, &truth, 4, 16);
    weir_promise promise = weir_correlated_engine_for(recipe.method, &recipe.options)->promise;
    double allowed = promise >= WEIR_PROMISE_CERTAIN ? 0 : recipe.options.delta;
    bool interpolates = recipe.method == &weir_bins_correlated;
    ck_assert_msg((interpolates || score.failed <= allowed) && score.uncovered <= allowed,
                  "%s: %g failed, %g uncovered", test_recipe_name(&recipe), score.failed,
                  score.uncovered);
    ck_assert(promise != WEIR_PROMISE_EXACT || score.worst < 1e-12);
    test_stream_free(&stream);
}
END_TEST

START_TEST(values_keep_their_order_at_every_edge)
{
    enum {
        COUNT = 8
    };
    static const double reals[COUNT] = {-INFINITY, -DBL_MAX,     -1,      -DBL_TRUE_MIN,
                                        0,         DBL_TRUE_MIN, DBL_MAX, INFINITY};
    static const int64_t ints[COUNT] = {INT64_MIN, INT64_MIN + 1, -2,       -1, 0,
                                        1,         INT64_MAX - 1, INT64_MAX};
    static const uint64_t uints[COUNT] = {
        0, 1, 2, INT64_MAX, UINT64_C(1) << 63, 3 * (UINT64_C(1) << 62), UINT64_MAX - 1, UINT64_MAX};
    test_recipe recipe = test_contract_recipe(_i);
    uint64_t keys[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        keys[i] = recipe.options.aggregate == WEIR_CORRELATED_F0 ? i : UINT64_MAX;
    for (int round = 0; round < 6; round++) {
        weir_value_type type = recipe.options.value_type = round / 2;
        recipe.options.predicate = round % 2;
        weir_correlated *sketch = empty_sketch(&recipe);
        assert_ok(type == WEIR_VALUE_REAL
                      ? weir_correlated_update_real(sketch, keys, reals, NULL, COUNT, NULL)
                  : type == WEIR_VALUE_INT
                      ? weir_correlated_update_int(sketch, keys, ints, NULL, COUNT, NULL)
                      : weir_correlated_update_uint(sketch, keys, uints, NULL, COUNT, NULL));
        for (int i = 0; i < COUNT; i++) {
            weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
            assert_ok(type == WEIR_VALUE_REAL
                          ? weir_correlated_query_real(sketch, reals[i] == 0 ? -0.0 : reals[i],
                                                       &answer, NULL)
                      : type == WEIR_VALUE_INT
                          ? weir_correlated_query_int(sketch, ints[i], &answer, NULL)
                          : weir_correlated_query_uint(sketch, uints[i], &answer, NULL));
            assert_near(answer.estimate, aggregate_of(&recipe, round % 2 ? COUNT - i : i + 1),
                        1e-9);
        }
        weir_correlated_destroy(sketch);
    }
}
END_TEST

START_TEST(nan_is_skipped_and_a_bad_weight_changes_nothing)
{
    test_recipe recipe = test_contract_recipe(_i);
    recipe.options.value_type = WEIR_VALUE_REAL;
    weir_correlated *sketch = empty_sketch(&recipe);
    uint64_t keys[8] = {0};
    double values[8] = {NAN, -NAN, NAN, 1, NAN, NAN, NAN, NAN};
    assert_ok(weir_correlated_update_real(sketch, keys, values, NULL, 8, NULL));

    weir_error error;
    const double *usable = (double[]){1, 1};
    ck_assert_int_eq(
        weir_correlated_update_real(sketch, keys, usable, (double[]){1, -1}, 2, &error),
        WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "deletions"));
    ck_assert_int_eq(weir_correlated_update_real(sketch, keys, usable, (double[]){1, NAN}, 2, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_update_real(sketch, keys, NULL, NULL, 2, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_update_uint(sketch, keys, keys, NULL, 2, NULL),
                     WEIR_ERROR_ARGUMENT);
    if (recipe.options.k > 1) {
        ck_assert_int_eq(
            weir_correlated_update_real(sketch, keys, usable, (double[]){1, 0.5}, 2, NULL),
            WEIR_ERROR_ARGUMENT);
        ck_assert_int_eq(
            weir_correlated_update_real(sketch, keys, usable, (double[]){0x1p61, 0x1p61}, 2, NULL),
            WEIR_ERROR_ARGUMENT);
    }
    assert_ok(weir_correlated_update_real(sketch, (uint64_t[]){9}, usable, (double[]){0}, 1, NULL));

    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    ck_assert_int_eq(weir_correlated_query_real(sketch, NAN, &answer, NULL), WEIR_ERROR_ARGUMENT);
    assert_ok(weir_correlated_query_real(sketch, INFINITY, &answer, NULL));
    ck_assert_double_eq(answer.estimate, recipe.options.aggregate == WEIR_CORRELATED_COUNT ? 2 : 1);
    weir_correlated *copy = reloaded(sketch);
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    weir_correlated_describe(copy, &options, &info);
    ck_assert(info.tuples == 2 && info.skipped == 7 && info.weight >= 1);
    ck_assert(options.aggregate == recipe.options.aggregate &&
              options.epsilon == recipe.options.epsilon);
    ck_assert_str_eq(info.method, recipe.method->descriptor.name);
    weir_correlated_destroy(copy);
    weir_correlated_destroy(sketch);
}
END_TEST

START_TEST(unlike_sketches_do_not_merge)
{
    test_recipe recipe = test_contract_recipe(_i),
                unlike[5] = {recipe, recipe, recipe, recipe, recipe};
    static const char *const names[] = {"seed", "epsilon", "delta", "predicate", "value_type"};
    unlike[0].options.seed++;
    unlike[1].options.epsilon = 0.25;
    unlike[2].options.delta = 0.05;
    unlike[3].options.predicate = WEIR_AT_LEAST;
    unlike[4].options.value_type = WEIR_VALUE_INT;
    test_stream stream = zipf_stream(100);
    weir_correlated *sketch = test_sketch_of(&recipe, &stream), *before = reloaded(sketch);
    for (size_t i = 0; i < LENGTH(unlike); i++) {
        weir_correlated *other = empty_sketch(&unlike[i]);
        weir_error error;
        ck_assert_int_eq(weir_correlated_merge(sketch, other, &error), WEIR_ERROR_MISMATCH);
        ck_assert_ptr_nonnull(strstr(error.message, names[i]));
        weir_correlated_destroy(other);
    }
    test_recipe next = test_contract_recipe((_i + 1) % test_contract_count());
    weir_correlated *other = empty_sketch(&next);
    ck_assert_int_eq(weir_correlated_merge(sketch, other, NULL), WEIR_ERROR_MISMATCH);
    ck_assert_int_eq(weir_correlated_merge(sketch, sketch, NULL), WEIR_ERROR_ARGUMENT);
    assert_same_bytes(sketch, before);
    weir_correlated_destroy(other);
    weir_correlated_destroy(before);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

START_TEST(absurd_options_are_refused_before_anything_large_is_taken)
{
    test_recipe recipe = test_contract_recipe(_i);
    weir_counting_allocator memory;
    weir_counting_allocator_init(&memory);
    recipe.options.allocator = &memory.allocator;
    static const double epsilons[] = {0, 1, -1, NAN, 1e-12, 1e-300};
    bool is_exact =
        weir_correlated_engine_for(recipe.method, &recipe.options)->promise == WEIR_PROMISE_EXACT;
    bool ignores_epsilon =
        is_exact || (recipe.method == &weir_bins_correlated && recipe.options.k == 1);
    for (size_t i = 0; i < (ignores_epsilon ? 4 : LENGTH(epsilons)); i++) {
        weir_correlated *sketch;
        recipe.options.epsilon = epsilons[i];
        ck_assert_int_eq(weir_correlated_create(recipe.method, &recipe.options,
                                                recipe.method_options, &sketch, NULL),
                         i < 4 ? WEIR_ERROR_ARGUMENT : WEIR_ERROR_LIMIT);
        ck_assert_ptr_null(sketch);
    }
    ck_assert(memory.live == 0 && memory.peak < 1000);
}
END_TEST

/* Small, yet with every part of its structure in use. */
static unsigned char *small_saved(int contract, size_t *length)
{
    test_recipe recipe = test_contract_recipe(contract);
    recipe.options.epsilon = 0.9;
    test_stream stream = zipf_stream(600);
    weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 2, 50);
    unsigned char *saved = test_saved(sketch, length);
    size_t needed;
    unsigned char *short_buffer = malloc(*length - 1);
    ck_assert_int_eq(weir_correlated_save(sketch, short_buffer, *length - 1, &needed, NULL),
                     WEIR_ERROR_LIMIT);
    ck_assert_uint_eq(needed, *length);
    free(short_buffer);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
    return saved;
}

START_TEST(cut_or_damaged_bytes_are_refused_with_nothing_allocated)
{
    size_t length, accepted = 0;
    unsigned char *saved = small_saved(_i, &length);
    weir_counting_allocator memory;
    weir_counting_allocator_init(&memory);
    for (size_t at = 0; at < length; at += at < 64 || at + 64 > length ? 1 : 53) {
        weir_correlated *sketch;
        accepted +=
            weir_correlated_load(saved, at, &memory.allocator, &sketch, NULL) != WEIR_ERROR_CORRUPT;
        saved[at] ^= 1 << at % 8;
        accepted += weir_correlated_load(saved, length, &memory.allocator, &sketch, NULL) !=
                    WEIR_ERROR_CORRUPT;
        saved[at] ^= 1 << at % 8;
    }
    ck_assert(accepted == 0 && memory.peak == 0);
    free(saved);
}
END_TEST

/* Whatever loads must survive every call, and load again once saved. */
static void exercise(weir_correlated *sketch, const test_stream *stream)
{
    weir_correlated *copy = reloaded(sketch);
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    if (!weir_correlated_update_uint(sketch, stream->keys, stream->values, NULL, stream->count,
                                     NULL) &&
        !weir_correlated_merge(sketch, copy, NULL) &&
        !weir_correlated_query_uint(sketch, stream->values[0], &answer, NULL))
        ck_assert(!(answer.estimate < 0));
    weir_correlated_destroy(copy);
}

START_TEST(bad_content_under_a_good_checksum_is_refused_or_harmless)
{
    enum {
        ROUNDS = 150,
        HEAD = 24
    };
    size_t length, refused = 0;
    unsigned char *saved = small_saved(_i, &length), *forged = malloc(length);
    test_stream stream = zipf_stream(20);
    uint64_t random = _i;
    for (int round = 0; round < ROUNDS; round++) {
        size_t reach = round % 2 && length > 300 ? 300 : length - HEAD;
        size_t at = HEAD + weir_random_next(&random) % (reach - HEAD),
               kept = round % 10 ? length : at + 8;
        memcpy(forged, saved, length);
        forged[at] = round % 3 ? forged[at] ^ 1 << round % 8 : 0xff;
        weir_envelope_seal(forged, kept);
        weir_counting_allocator memory;
        weir_counting_allocator_init(&memory);
        weir_correlated *sketch;
        weir_status status = weir_correlated_load(forged, kept, &memory.allocator, &sketch, NULL);
        ck_assert_msg((!status || status == WEIR_ERROR_CORRUPT) && memory.peak < 1e6 + 100 * length,
                      "byte %zu: status %d, %zu bytes", at, status, memory.peak);
        refused += status != WEIR_OK;
        /* The options come first, and may fairly ask for a large sketch. */
        if (!status && at > 200)
            exercise(sketch, &stream);
        weir_correlated_destroy(sketch);
        ck_assert_uint_eq(memory.live, 0);
    }
    ck_assert_uint_ge(refused, ROUNDS / 10);
    test_stream_free(&stream);
    free(saved);
    free(forged);
}
END_TEST

/* What is not read stays zero, which is out of order with values in the upper half. */
START_TEST(a_cut_under_a_good_checksum_is_refused)
{
    test_recipe recipe = test_contract_recipe(_i);
    recipe.options.epsilon = 0.9;
    test_stream stream = zipf_stream(5000);
    for (size_t i = 0; i < stream.count; i++)
        stream.values[i] |= UINT64_C(1) << 63;
    weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 2, 50);
    size_t length, accepted = 0;
    unsigned char *saved = test_saved(sketch, &length);
    weir_correlated_destroy(sketch);
    for (size_t kept = length - 1; kept > 32; kept -= 1 + kept / 32) {
        weir_envelope_seal(saved, kept);
        accepted += weir_correlated_load(saved, kept, NULL, &sketch, NULL) != WEIR_ERROR_CORRUPT;
    }
    ck_assert_uint_eq(accepted, 0);
    test_stream_free(&stream);
    free(saved);
}
END_TEST

static weir_status live_a_life(const weir_allocator *allocator, void *context)
{
    static unsigned char saved[1 << 20];
    test_recipe recipe = *(test_recipe *)context;
    recipe.options.allocator = allocator;
    bool has_many_parts =
        strcmp(recipe.method->descriptor.name, "multilevel") == 0 && recipe.options.k > 1;
    test_stream stream =
        test_stream_make(KEYS_NINE, ORDER_TIED, has_many_parts ? 12 : 2500, CONTRACT_KEYS, 1);
    for (size_t i = 0; recipe.options.aggregate == WEIR_CORRELATED_F0 && i < stream.count; i++)
        stream.keys[i] = i % CONTRACT_KEYS;
    weir_correlated *sketch, *copy = NULL;
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    size_t length;
    weir_status status = weir_correlated_create(recipe.method, &recipe.options,
                                                recipe.method_options, &sketch, NULL);
    if (!status && (status = weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL,
                                                         stream.count, NULL)))
        ck_assert_int_eq(weir_correlated_query_uint(sketch, 0, &answer, NULL), WEIR_ERROR_STATE);
    if (!status)
        status = weir_correlated_save(sketch, saved, sizeof saved, &length, NULL);
    if (!status)
        status = weir_correlated_load(saved, length, allocator, &copy, NULL);
    if (!status)
        status = weir_correlated_merge(copy, sketch, NULL);
    if (!status)
        status = weir_correlated_query_uint(copy, 1000, &answer, NULL);
    weir_correlated_destroy(copy);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
    return status;
}

START_TEST(memory_is_counted_and_any_allocation_may_fail)
{
    test_recipe recipe = test_contract_recipe(_i);
    recipe.options.epsilon = 0.9;
    fail_each_allocation(live_a_life, &recipe);

    weir_counting_allocator memory;
    weir_counting_allocator_init(&memory);
    recipe.options.allocator = &memory.allocator;
    test_stream stream = zipf_stream(10000);
    weir_correlated *sketch = test_sketch_of(&recipe, &stream);
    ck_assert_uint_eq(weir_correlated_bytes(sketch), memory.live);
    weir_correlated_destroy(sketch);
    ck_assert_uint_eq(memory.live, 0);
    test_stream_free(&stream);
}
END_TEST

void add_tests(void)
{
    const TTest *const contract[] = {nothing_gives_zero_and_one_tuple_gives_one,
                                     a_seed_gives_the_same_bytes_on_every_kernel,
                                     queries_saves_and_batch_sizes_change_no_answer,
                                     sixteen_weighted_shards_keep_the_promise,
                                     values_keep_their_order_at_every_edge,
                                     nan_is_skipped_and_a_bad_weight_changes_nothing,
                                     unlike_sketches_do_not_merge,
                                     absurd_options_are_refused_before_anything_large_is_taken,
                                     cut_or_damaged_bytes_are_refused_with_nothing_allocated,
                                     bad_content_under_a_good_checksum_is_refused_or_harmless,
                                     a_cut_under_a_good_checksum_is_refused,
                                     memory_is_counted_and_any_allocation_may_fail};
    for (size_t i = 0; i < LENGTH(contract); i++)
        ADD_LOOP_TEST(contract[i], test_contract_count());
}
