/* The general reduction over a sketch of the test's own: exact F2 of nine keys. */
#include "tests/correlated_support.h"

#include <stdlib.h>
#include <string.h>
#include <weir/reduction.h>

enum {
    KEYS = 9
};

static void add(void *context, void *state, uint64_t key, double weight)
{
    ++*(size_t *)context;
    ((double *)state)[key] += weight;
}

static void merge(void *context, void *into, const void *from)
{
    for (int key = 0; key < KEYS; key++)
        add(context, into, key, ((const double *)from)[key]);
}

static double estimate(void *context, const void *state)
{
    (void)context;
    double sum = 0;
    for (int key = 0; key < KEYS; key++)
        sum += pow(((const double *)state)[key], 2);
    return sum;
}

static size_t calls;
static const weir_whole_sketch exact_f2 = {sizeof exact_f2, "f2", KEYS,  2,       0,
                                           &calls,          add,  merge, estimate};

/* Two halves, one of which goes through its saved form, are merged. */
static weir_status build(const test_stream *stream, const weir_allocator *allocator,
                         weir_correlated **sketch)
{
    static unsigned char saved[1 << 22];
    weir_correlated_options options = test_options(WEIR_CORRELATED_F2, 2);
    options.allocator = allocator;
    weir_multilevel_options multilevel = WEIR_MULTILEVEL_OPTIONS_INIT;
    multilevel.min = 0;
    multilevel.max = TEST_VALUE_LIMIT;
    weir_correlated *halves[2] = {NULL, NULL};
    size_t half = stream->count / 2, length;
    weir_status status = WEIR_OK;
    *sketch = NULL;
    for (size_t i = 0, at = 0; i < 2 && !status; i++, at += half) {
        status =
            weir_correlated_create_reduction(&options, &multilevel, &exact_f2, &halves[i], NULL);
        if (!status)
            status = weir_correlated_update_uint(halves[i], stream->keys + at, stream->values + at,
                                                 stream->weights + at, half, NULL);
    }
    if (!status)
        status = weir_correlated_save(halves[0], saved, sizeof saved, &length, NULL);
    if (!status)
        status = weir_correlated_load_reduction(saved, length, &exact_f2, allocator, sketch, NULL);
    if (!status)
        status = weir_correlated_merge(*sketch, halves[1], NULL);
    weir_correlated_destroy(halves[0]);
    weir_correlated_destroy(halves[1]);
    return status;
}

START_TEST(an_exact_sketch_is_within_epsilon_and_always_covered)
{
    test_stream stream = test_stream_make(KEYS_NINE, _i, 10000, KEYS, 1);
    test_stream_weigh(&stream, 5);
    weir_correlated_options options = test_options(WEIR_CORRELATED_F2, 2);
    test_truth truth = test_truth_for(&stream, &options, 50);
    weir_correlated *sketch;
    assert_ok(build(&stream, NULL, &sketch));
    for (size_t i = 0; i < truth.count; i++) {
        weir_correlated_answer answer = test_answer(sketch, truth.thresholds[i]);
        assert_near(answer.estimate, truth.answers[i], 0.2);
        ck_assert(answer.low <= truth.answers[i] && truth.answers[i] <= answer.high);
    }
    ck_assert_double_eq(test_answer(sketch, UINT64_MAX).estimate, truth.answers[truth.count - 1]);
    ck_assert_uint_gt(calls, stream.count);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

static weir_status build_and_query(const weir_allocator *allocator, void *stream)
{
    weir_correlated *sketch;
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    weir_status status = build(stream, allocator, &sketch);
    if (!status)
        status = weir_correlated_query_uint(sketch, 1000, &answer, NULL);
    weir_correlated_destroy(sketch);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    test_stream stream = test_stream_make(KEYS_NINE, ORDER_RANDOM, 10, KEYS, 1);
    test_stream_weigh(&stream, 2);
    fail_each_allocation(build_and_query, &stream);
    test_stream_free(&stream);
}
END_TEST

START_TEST(another_sketch_or_half_of_one_is_refused)
{
    weir_correlated *sketch, *other;
    weir_whole_sketch renamed = exact_f2, partial = exact_f2;
    renamed.name = "f3";
    partial.merge = NULL;
    ck_assert_int_eq(weir_correlated_create_reduction(NULL, NULL, &partial, &sketch, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_create_reduction(NULL, NULL, NULL, &sketch, NULL),
                     WEIR_ERROR_ARGUMENT);
    assert_ok(weir_correlated_create_reduction(NULL, NULL, &exact_f2, &sketch, NULL));
    assert_ok(weir_correlated_create_reduction(NULL, NULL, &renamed, &other, NULL));
    ck_assert_int_eq(weir_correlated_merge(sketch, other, NULL), WEIR_ERROR_MISMATCH);
    weir_correlated_destroy(other);

    size_t length;
    weir_error error;
    unsigned char *saved = test_saved(sketch, &length);
    ck_assert_int_eq(weir_correlated_load_reduction(saved, length, &renamed, NULL, &other, NULL),
                     WEIR_ERROR_MISMATCH);
    ck_assert_int_eq(weir_correlated_load(saved, length, NULL, &other, &error), WEIR_ERROR_CORRUPT);
    ck_assert_ptr_nonnull(strstr(error.message, "'reduction'"));
    free(saved);

    assert_ok(weir_correlated_create_tree(NULL, NULL, &other, NULL));
    saved = test_saved(other, &length);
    weir_correlated_destroy(other);
    ck_assert_int_eq(weir_correlated_load_reduction(saved, length, &exact_f2, NULL, &other, NULL),
                     WEIR_ERROR_MISMATCH);
    free(saved);
    weir_correlated_destroy(sketch);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(an_exact_sketch_is_within_epsilon_and_always_covered, COMMON_ORDERS);
    ADD_TESTS(any_allocation_may_fail, another_sketch_or_half_of_one_is_refused);
}
