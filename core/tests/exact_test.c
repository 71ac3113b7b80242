/* Exact storage, the sampler, and the sort beneath both. */
#include "tests/correlated_support.h"

#include "base/records.h"
#include "internal/hash.h"

#include <stdlib.h>
#include <string.h>
#include <weir/exact.h>
#include <weir/sampler.h>

static int compare_records(const void *left, const void *right)
{
    const uint64_t *one = left, *other = right;
    int word = one[0] == other[0];
    return (one[word] > other[word]) - (one[word] < other[word]);
}

START_TEST(records_sort_as_qsort_sorts_them)
{
    size_t words = 2 + (size_t)_i, size = words * sizeof(uint64_t);
    uint64_t random = 1;
    /* The sort changes its way above 16 records, and above 4,096. */
    static const size_t counts[] = {0,   1,   4,    13,   16,   17,   40,
                                    121, 364, 1093, 3280, 4096, 4097, 9841};
    for (size_t size_index = 0; size_index < LENGTH(counts); size_index++)
        for (int shape = 0; shape < 4; shape++) {
            size_t count = counts[size_index];
            uint64_t *ours = calloc(count + 1, size), *theirs = calloc(count + 1, size);
            for (uint64_t *record = ours; record < ours + count * words; record += words) {
                uint64_t any = weir_random_next(&random);
                record[0] = (uint64_t[]){any, any >> any % 64, any % 3, UINT64_MAX}[shape];
                record[1] = weir_random_next(&random) >> (shape == 2 ? 62 : 0);
                for (size_t word = 2; word < words; word++)
                    record[word] = weir_mix(record[0] + word * record[1]);
            }
            memcpy(theirs, ours, count * size);
            weir_sort_records(ours, count, size);
            qsort(theirs, count, size, compare_records);
            ck_assert_int_eq(memcmp(ours, theirs, count * size), 0);
            free(ours);
            free(theirs);
        }
}
END_TEST

static const struct {
    weir_correlated_aggregate aggregate;
    double k;
} aggregates[] = {{WEIR_CORRELATED_COUNT, 1}, {WEIR_CORRELATED_SUM, 1},  {WEIR_CORRELATED_F0, 0},
                  {WEIR_CORRELATED_F2, 2},    {WEIR_CORRELATED_FK, 0.5}, {WEIR_CORRELATED_FK, 1},
                  {WEIR_CORRELATED_FK, 3}};

START_TEST(exact_storage_matches_brute_force)
{
    test_recipe recipe = {&weir_exact_correlated,
                          test_options(aggregates[_i].aggregate, aggregates[_i].k), NULL};
    for (value_order order = 0; order < COMMON_ORDERS; order++) {
        test_stream stream = test_stream_make(KEYS_ZIPF_1, order, 5000, 3000, 1);
        if (order % 2)
            test_stream_weigh(&stream, 9);
        recipe.options.predicate = order < 2 ? WEIR_AT_MOST : WEIR_AT_LEAST;
        test_truth truth = test_truth_for(&stream, &recipe.options, 50);
        for (size_t i = 0; order == ORDER_TIED && i < stream.count; i++)
            stream.keys[i] <<= 32;
        test_score score = test_score_of(recipe, &stream, &truth, 2, 3);
        ck_assert_double_lt(score.worst, 1e-12);
        ck_assert_double_eq(score.uncovered, 0);
        test_stream_free(&stream);
    }
}
END_TEST

START_TEST(exact_storage_takes_twelve_bytes_a_tuple)
{
    test_stream stream = test_stream_make(KEYS_UNIFORM, ORDER_RANDOM, 100000, 500000, 1);
    weir_correlated_options options = test_options(WEIR_CORRELATED_F2, 2);
    weir_correlated *sketch;
    assert_ok(weir_correlated_create_exact(&options, &sketch, NULL));
    assert_ok(weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, 100000, NULL));
    assert_near(weir_correlated_bytes(sketch), 1200000, 0.005);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

START_TEST(small_terms_outlive_a_great_one)
{
    test_stream stream = test_stream_make(KEYS_DISTINCT, ORDER_ASCENDING, 1025, 1025, 1);
    test_stream_weigh(&stream, 1);
    stream.weights[0] = 0x1p30;
    test_recipe recipe = {&weir_exact_correlated, test_options(WEIR_CORRELATED_F2, 2), NULL};
    weir_correlated *sketch = test_sketch_of(&recipe, &stream);
    ck_assert(test_answer(sketch, UINT64_MAX).estimate == 0x1p60 + 1024);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

static const double powers[] = {0.5, 1.5, 2, 2.5};

START_TEST(the_sampler_is_exact_while_it_holds_everything)
{
    test_stream stream = test_stream_make(KEYS_ZIPF_1, ORDER_RANDOM, 3000, 1000, 1);
    test_stream_weigh(&stream, 5);
    test_recipe recipe = {&weir_sampler_correlated, test_options(WEIR_CORRELATED_FK, powers[_i]),
                          NULL};
    test_truth truth = test_truth_for(&stream, &recipe.options, 20);
    ck_assert_double_lt(test_score_of(recipe, &stream, &truth, 1, 1).worst, 1e-12);
    test_stream_free(&stream);
}
END_TEST

/* Whatever the guesses are, the sample of keys mends their bias. The tolerance is four standard
 * errors of the mean over the seeds. */
START_TEST(the_sampler_is_close_and_unbiased_over_shards_and_weights)
{
    enum {
        SEEDS = 30
    };
    test_stream stream =
        test_stream_make(_i % 2 ? KEYS_ZIPF_1 : KEYS_UNIFORM, ORDER_RANDOM, 20000, 20000, 1);
    if (_i >= 2)
        test_stream_weigh(&stream, 3);
    weir_sampler_options sampler = {sizeof sampler, 2000};
    test_recipe recipe = {&weir_sampler_correlated, test_options(WEIR_CORRELATED_FK, powers[_i]),
                          &sampler};
    test_truth truth = test_truth_for(&stream, &recipe.options, 2);
    double sum = 0, squares = 0;
    int covered = 0;
    for (recipe.options.seed = 1; recipe.options.seed <= SEEDS; recipe.options.seed++) {
        weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 4, 1000);
        weir_correlated_answer answer = test_answer(sketch, truth.thresholds[1]);
        double exact = truth.answers[1], error = answer.estimate / exact - 1;
        sum += error;
        squares += error * error;
        covered += answer.low <= exact && exact <= answer.high;
        ck_assert(answer.sample_size > 0 && answer.sample_size <= 2000);
        weir_correlated_destroy(sketch);
    }
    /* No worse than a guess at the top Zipf key, a share of 1 / 10.5, or than 1000 whole keys whose
     * powers vary by twice their mean. */
    ck_assert_double_lt(sqrt(squares / SEEDS),
                        _i % 2 ? powers[_i] / sqrt(2000 / 10.5) : 2 / sqrt(1000));
    ck_assert_double_lt(fabs(sum), 4 * sqrt(squares));
    ck_assert_int_ge(covered, 0.9 * SEEDS - 3 * sqrt(0.9 * 0.1 * SEEDS));
    test_stream_free(&stream);
}
END_TEST

START_TEST(the_sampler_promises_nothing_and_doubts_few_keys)
{
    test_stream stream = test_stream_make(KEYS_NINE, ORDER_TIED, 50000, 9, 1);
    weir_correlated_options options = test_options(WEIR_CORRELATED_FK, 1.5);
    weir_sampler_options sampler = {sizeof sampler, 1000};
    weir_correlated *sketch;
    assert_ok(weir_correlated_create_sampler(&options, &sampler, &sketch, NULL));
    assert_ok(weir_correlated_update_uint(sketch, stream.keys, stream.values, NULL, 50000, NULL));
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(sketch, NULL, &info);
    ck_assert_int_eq(info.promise, WEIR_PROMISE_NONE);
    ck_assert(test_answer(sketch, UINT64_MAX).doubtful);
    ck_assert_uint_lt(weir_correlated_bytes(sketch), 12 * 50000);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(records_sort_as_qsort_sorts_them, 3);
    ADD_LOOP_TEST(exact_storage_matches_brute_force, LENGTH(aggregates));
    ADD_LOOP_TEST(the_sampler_is_exact_while_it_holds_everything, LENGTH(powers));
    ADD_LOOP_TEST(the_sampler_is_close_and_unbiased_over_shards_and_weights, LENGTH(powers));
    ADD_TESTS(exact_storage_takes_twelve_bytes_a_tuple, small_terms_outlive_a_great_one,
              the_sampler_promises_nothing_and_doubts_few_keys);
}
