#include "tests/correlated_support.h"

#include "internal/hash.h"

#include <string.h>
#include <weir/deletions.h>

enum {
    INSERTIONS = 3000,
    KEYS = 1000,
    VALUES = 1024,
    LEAST = -500
};

typedef struct {
    size_t count;
    uint64_t keys[2 * INSERTIONS + 1];
    int64_t values[2 * INSERTIONS + 1], weights[2 * INSERTIONS + 1];
} changes;

static changes stream;

static void add(uint64_t key, int64_t value, int64_t weight)
{
    stream.keys[stream.count] = key;
    stream.values[stream.count] = value;
    stream.weights[stream.count++] = weight;
}

/* Inserts, and then deletes a random half and everything below `cleared`. */
static void make_stream(key_shape shape, int64_t cleared)
{
    test_stream drawn = test_stream_make(shape, ORDER_RANDOM, INSERTIONS, KEYS, 1);
    for (size_t i = 0; i < INSERTIONS; i++)
        add(drawn.keys[i], LEAST + (int64_t)(drawn.values[i] * VALUES / TEST_VALUE_LIMIT), 1);
    for (size_t i = 0; i < INSERTIONS; i++)
        if (weir_mix(i) % 2 || stream.values[i] < cleared)
            add(stream.keys[i], stream.values[i], -1);
    test_stream_free(&drawn);
}

static double exact_f2(weir_predicate predicate, int64_t threshold)
{
    double frequencies[KEYS] = {0}, f2 = 0;
    for (size_t i = 0; i < stream.count; i++)
        if (predicate == WEIR_AT_MOST ? stream.values[i] <= threshold
                                      : stream.values[i] >= threshold)
            frequencies[stream.keys[i]] += (double)stream.weights[i];
    for (size_t key = 0; key < KEYS; key++)
        f2 += frequencies[key] * frequencies[key];
    return f2;
}

static weir_deletions_options options_for(int64_t passes)
{
    weir_deletions_options options = WEIR_DELETIONS_OPTIONS_INIT;
    options.epsilon = 0.2;
    options.delta = 0.1;
    options.min = LEAST;
    options.max = LEAST + VALUES - 1;
    options.passes = passes;
    return options;
}

static weir_error error;

static weir_status make_pass(weir_deletions *sketch)
{
    weir_status status = weir_deletions_update(sketch, stream.keys, stream.values, stream.weights,
                                               stream.count, &error);
    return status ? status : weir_deletions_end_pass(sketch, &error);
}

static weir_status build(const weir_deletions_options *options, weir_deletions **sketch)
{
    weir_status status = weir_deletions_create(options, sketch, &error);
    for (int64_t pass = 0; !status && weir_deletions_needs_pass(*sketch); pass++)
        status = pass < options->passes ? make_pass(*sketch) : WEIR_ERROR_INFEASIBLE;
    return status;
}

static double estimate(const weir_deletions *sketch, int64_t threshold)
{
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    if (weir_deletions_query(sketch, threshold, &answer, &error))
        ck_abort_msg("%s", error.message);
    return answer.estimate;
}

static const struct {
    key_shape keys;
    int64_t passes;
} cases[] = {{KEYS_ZIPF_1, 2}, {KEYS_UNIFORM, 3}, {KEYS_NINE, 4}, {KEYS_CORRELATED, 10}};

START_TEST(the_promise_holds_at_every_threshold)
{
    enum {
        SEEDS = 50
    };
    make_stream(cases[_i].keys, LEAST);
    weir_deletions_options options = options_for(cases[_i].passes);
    options.predicate = _i % 2 ? WEIR_AT_LEAST : WEIR_AT_MOST;
    double exact[VALUES];
    int failures[VALUES] = {0}, total = 0;
    for (int i = 0; i < VALUES; i++)
        exact[i] = exact_f2(options.predicate, LEAST + i);
    for (options.seed = 1; options.seed <= SEEDS; options.seed++) {
        weir_deletions *sketch;
        assert_ok(build(&options, &sketch));
        for (int i = 0; i < VALUES; i++)
            failures[i] += fabs(estimate(sketch, LEAST + i) - exact[i]) > 0.2 * exact[i];
        weir_deletions_destroy(sketch);
    }
    for (int i = 0; i < VALUES; i++) {
        total += failures[i];
        ck_assert_int_le(failures[i], 0.1 * SEEDS + 3 * sqrt(0.1 * 0.9 * SEEDS));
    }
    ck_assert_int_le(total, 0.1 * SEEDS * VALUES);
}
END_TEST

START_TEST(what_is_all_deleted_is_zero_and_a_great_weight_fits)
{
    make_stream(KEYS_ZIPF_1, 101);
    add(7, 300, INT64_C(1) << 40);
    weir_deletions_options options = options_for(1 << _i);
    weir_deletions *sketch;
    assert_ok(build(&options, &sketch));
    for (int64_t threshold = LEAST - 1; threshold <= 100; threshold++)
        ck_assert_double_eq(estimate(sketch, threshold), 0);
    ck_assert_double_lt(estimate(sketch, 299), 2 * exact_f2(WEIR_AT_MOST, 299));
    assert_near(estimate(sketch, 300), 0x1p80, 1e-6);
    assert_near(estimate(sketch, INT64_MAX), 0x1p80, 1e-6);
    weir_deletions_destroy(sketch);
}
END_TEST

START_TEST(more_passes_take_less_memory)
{
    make_stream(KEYS_ZIPF_1, LEAST);
    size_t last = SIZE_MAX;
    for (int64_t passes = 1; passes <= 9; passes *= 3) {
        weir_counting_allocator memory;
        weir_counting_allocator_init(&memory);
        weir_deletions_options options = options_for(passes);
        options.allocator = &memory.allocator;
        weir_deletions *sketch;
        assert_ok(build(&options, &sketch));
        ck_assert_uint_eq(weir_deletions_bytes(sketch), memory.live);
        ck_assert_uint_lt(memory.live, 17 * VALUES);
        ck_assert_uint_lt(memory.peak, last / 2);
        last = memory.peak;
        weir_deletions_destroy(sketch);
    }
}
END_TEST

START_TEST(the_whole_range_of_values_can_be_resolved)
{
    const int64_t edges[] = {INT64_MIN, -1, 0, INT64_MAX};
    for (int i = 0; i < 4; i++)
        add(1, edges[i], 1);
    weir_deletions_options options = options_for(_i % 2 ? 64 : 8);
    options.min = INT64_MIN;
    options.max = INT64_MAX;
    options.predicate = _i < 2 ? WEIR_AT_MOST : WEIR_AT_LEAST;
    weir_deletions *sketch;
    assert_ok(build(&options, &sketch));
    const int64_t thresholds[] = {INT64_MIN, INT64_MIN + 1, -2, -1, 0, 1, INT64_MAX - 1, INT64_MAX};
    for (size_t i = 0; i < LENGTH(thresholds); i++)
        ck_assert_double_eq(estimate(sketch, thresholds[i]),
                            exact_f2(options.predicate, thresholds[i]));
    weir_deletions_destroy(sketch);
}
END_TEST

static void assert_refusal(weir_status status, weir_status expected, const char *cause)
{
    ck_assert_int_eq(status, expected);
    ck_assert_msg(strstr(error.message, cause), "%s", error.message);
}

START_TEST(a_pass_must_repeat_the_first_in_any_order)
{
    add(1, 5, 1);
    add(2, 90, 3);
    weir_deletions_options options = options_for(5);
    weir_deletions *sketch;
    assert_ok(weir_deletions_create(&options, &sketch, NULL));
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    assert_refusal(weir_deletions_query(sketch, 0, &answer, &error), WEIR_ERROR_STATE, "another");
    assert_ok(make_pass(sketch));
    stream.count = 0;
    add(2, 90, 3);
    add(1, 5, 1);
    assert_ok(make_pass(sketch));
    stream.values[1]++;
    assert_refusal(make_pass(sketch), WEIR_ERROR_MISMATCH, "pass 3");
    assert_refusal(make_pass(sketch), WEIR_ERROR_STATE, "failed");
    ck_assert(!weir_deletions_needs_pass(sketch));
    weir_deletions_destroy(sketch);
}
END_TEST

START_TEST(a_deletion_at_another_value_is_refused_when_it_shows)
{
    add(1, 5, 1);
    add(1, 400, -1);
    weir_deletions_options options = options_for(2);
    weir_deletions *sketch;
    assert_refusal(build(&options, &sketch), WEIR_ERROR_ARGUMENT, "more is deleted than inserted");
    weir_deletions_destroy(sketch);
}
END_TEST

START_TEST(a_refused_batch_changes_nothing)
{
    weir_deletions_options options = options_for(1);
    weir_deletions *sketch;
    assert_ok(weir_deletions_create(&options, &sketch, NULL));
    add(1, 0, INT64_MAX);
    add(2, 0, INT64_MIN);
    assert_refusal(make_pass(sketch), WEIR_ERROR_LIMIT, "2^63");
    stream.values[1] = LEAST - 1;
    assert_refusal(make_pass(sketch), WEIR_ERROR_ARGUMENT, "-501");
    assert_refusal(weir_deletions_update(sketch, NULL, stream.values, NULL, 1, &error),
                   WEIR_ERROR_ARGUMENT, "keys");
    assert_ok(weir_deletions_update(sketch, stream.keys, stream.values, NULL, 1, NULL));
    assert_ok(weir_deletions_end_pass(sketch, NULL));
    ck_assert_double_eq(estimate(sketch, 0), 1);
    assert_refusal(make_pass(sketch), WEIR_ERROR_STATE, "complete");
    weir_deletions_destroy(sketch);
}
END_TEST

START_TEST(options_past_the_limits_are_refused)
{
    make_stream(KEYS_UNIFORM, LEAST);
    weir_deletions_options options = options_for(1);
    weir_deletions *sketch;
    options.max_bytes = 100000;
    assert_refusal(build(&options, &sketch), WEIR_ERROR_LIMIT, "more passes");
    weir_deletions_destroy(sketch);
    options.max = INT64_MAX;
    assert_refusal(build(&options, &sketch), WEIR_ERROR_LIMIT, "more passes");
    options.max = options.min - 1;
    assert_refusal(build(&options, &sketch), WEIR_ERROR_ARGUMENT, "min");
    options = options_for(0);
    assert_refusal(build(&options, &sketch), WEIR_ERROR_ARGUMENT, "passes");
    ck_assert_ptr_null(sketch);
}
END_TEST

static weir_status build_with(const weir_allocator *allocator, void *context)
{
    weir_deletions_options *options = context;
    options->allocator = allocator;
    weir_deletions *sketch;
    weir_status status = build(options, &sketch);
    weir_deletions_destroy(sketch);
    return status;
}

START_TEST(a_failed_allocation_leaks_nothing)
{
    add(1, 5, 2);
    add(2, 300, 1);
    weir_deletions_options options = options_for(3);
    fail_each_allocation(build_with, &options);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(the_promise_holds_at_every_threshold, LENGTH(cases));
    ADD_LOOP_TEST(what_is_all_deleted_is_zero_and_a_great_weight_fits, 5);
    ADD_LOOP_TEST(the_whole_range_of_values_can_be_resolved, 4);
    ADD_TESTS(more_passes_take_less_memory, a_pass_must_repeat_the_first_in_any_order,
              a_deletion_at_another_value_is_refused_when_it_shows, a_refused_batch_changes_nothing,
              options_past_the_limits_are_refused, a_failed_allocation_leaks_nothing);
}
