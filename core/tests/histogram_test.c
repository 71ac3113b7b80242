#include "tests/support.h"

#include "internal/bytes.h"
#include "internal/hash.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>
#include <weir/histogram.h>

enum {
    COUNT = 10000,
    SAVED_ROOM = 1 << 18
};

static weir_histogram *histogram_of(const double *values, size_t count)
{
    weir_histogram *histogram;
    assert_ok(weir_histogram_create(NULL, &histogram, NULL));
    assert_ok(weir_histogram_update(histogram, values, count, NULL));
    return histogram;
}

static weir_histogram_answer quantile(const weir_histogram *histogram, double q)
{
    weir_histogram_answer answer = WEIR_HISTOGRAM_ANSWER_INIT;
    assert_ok(weir_histogram_quantile(histogram, q, &answer, NULL));
    return answer;
}

enum {
    HEAVY_TAILED,
    BOTH_SIGNS,
    ANY_SIZE,
    SMALL_AND_WHOLE,
    PACKET_SIZES,
    SHAPES
};

static void draw(int shape, double *values)
{
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; i++) {
        double unit = weir_random_unit(&random);
        values[i] = (double[]){1 / unit, tan(3.14 * (unit - 0.5)),
                               ldexp(unit - 0.5, (int)(i % 2000) - 990), floor(257 * unit) - 128,
                               unit < 0.501 ? 40
                               : unit < 0.6 ? 576
                                            : 1500}[shape];
    }
}

START_TEST(every_percentile_is_within_the_stated_accuracy)
{
    static double values[COUNT];
    draw(_i, values);
    weir_histogram *histogram = histogram_of(values, COUNT);
    gsl_sort(values, 1, COUNT);
    for (int percent = 0; percent <= 100; percent++) {
        double exact = values[percent < 100 ? percent * (COUNT / 100) : COUNT - 1];
        weir_histogram_answer answer = quantile(histogram, percent / 100.0);
        bool is_exact = _i >= SMALL_AND_WHOLE || percent % 100 == 0;
        assert_near(answer.estimate, exact, is_exact ? 0 : 1.0 / 128);
        ck_assert(answer.low <= exact && exact <= answer.high);
    }
    weir_histogram_destroy(histogram);
}
END_TEST

START_TEST(edge_values_keep_their_order_and_nan_is_skipped)
{
    const double values[] = {NAN, INFINITY, 1.7e308, 0.0, -0.0, -1e-300, -1.7e308, -INFINITY, -NAN};
    const double sorted[] = {-INFINITY, -1.7e308, -1e-300, 0, 0, 1.7e308, INFINITY};
    weir_histogram *histogram = histogram_of(values, LENGTH(values));
    ck_assert_uint_eq(weir_histogram_count(histogram), 7);
    for (int rank = 0; rank < 7; rank++)
        ck_assert(quantile(histogram, rank / 7.0).estimate == sorted[rank]);
    weir_histogram_destroy(histogram);
}
END_TEST

START_TEST(the_median_of_four_is_the_third)
{
    weir_histogram *histogram = histogram_of((double[]){1, 2, 100, 200}, 4);
    ck_assert_double_eq(quantile(histogram, 0.5).estimate, 100);
    ck_assert_uint_lt(weir_histogram_bytes(histogram), 8300 + 4 * 1536);
    weir_histogram_destroy(histogram);
}
END_TEST

START_TEST(questions_without_an_answer_are_refused)
{
    weir_histogram *histogram = histogram_of(NULL, 0);
    weir_histogram_answer answer = WEIR_HISTOGRAM_ANSWER_INIT;
    ck_assert_int_eq(weir_histogram_quantile(histogram, 0.5, &answer, NULL), WEIR_ERROR_INFEASIBLE);
    ck_assert_int_eq(weir_histogram_quantile(histogram, 1.5, &answer, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_histogram_quantile(histogram, NAN, &answer, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_histogram_update(histogram, NULL, 1, NULL), WEIR_ERROR_ARGUMENT);
    assert_ok(weir_histogram_update(histogram, &(double){1}, 1, NULL));
    for (int doubling = 0; doubling < 63; doubling++)
        assert_ok(weir_histogram_merge(histogram, histogram, NULL));
    ck_assert_int_eq(weir_histogram_merge(histogram, histogram, NULL), WEIR_ERROR_LIMIT);
    weir_histogram_destroy(histogram);
}
END_TEST

START_TEST(saved_shards_merge_into_the_whole)
{
    static double values[COUNT];
    static unsigned char saved[SAVED_ROOM], expected[SAVED_ROOM];
    draw(_i, values);
    weir_histogram *whole = histogram_of(values, COUNT), *merged = histogram_of(NULL, 0), *loaded;
    size_t length, expected_length;
    for (size_t shard = 16; shard--;) {
        weir_histogram *part = histogram_of(values + shard * (COUNT / 16), COUNT / 16);
        assert_ok(weir_histogram_save(part, saved, sizeof saved, &length, NULL));
        assert_ok(weir_histogram_load(saved, length, NULL, &loaded, NULL));
        assert_ok(weir_histogram_merge(merged, loaded, NULL));
        weir_histogram_destroy(part);
        weir_histogram_destroy(loaded);
    }
    assert_ok(weir_histogram_save(whole, expected, sizeof expected, &expected_length, NULL));
    ck_assert_int_eq(weir_histogram_save(merged, saved, 40, &length, NULL), WEIR_ERROR_LIMIT);
    assert_ok(weir_histogram_save(merged, saved, length, &length, NULL));
    ck_assert(length == expected_length && memcmp(saved, expected, length) == 0);
    weir_histogram_destroy(whole);
    weir_histogram_destroy(merged);
}
END_TEST

START_TEST(the_saved_form_is_fixed)
{
    static const char head[] = "WEIRHIST\1\0\0\0\0\0\0\0\x2a\0\0\0\0\0\0\0"
                               "\2\0\0\0\0\0\0\xf0\xbf\0"; /* twice the code of 1 */
    weir_histogram *histogram = histogram_of((double[]){1, 1}, 2);
    unsigned char saved[64];
    size_t length;
    assert_ok(weir_histogram_save(histogram, saved, sizeof saved, &length, NULL));
    ck_assert_uint_eq(length, 42);
    ck_assert_mem_eq(saved, head, sizeof head - 1);
    weir_histogram_destroy(histogram);
}
END_TEST

START_TEST(damaged_bytes_are_refused_or_make_a_sound_histogram)
{
    weir_histogram *histogram = histogram_of((double[]){-3, 0, 1000, 1001, 1002, 5e9}, 6), *loaded;
    unsigned char saved[256], damaged[256];
    size_t length, refused = 0;
    assert_ok(weir_histogram_save(histogram, saved, sizeof saved, &length, NULL));
    for (size_t bit = 0; bit < 8 * length; bit++) {
        memcpy(damaged, saved, length);
        damaged[bit / 8] ^= 1 << bit % 8;
        ck_assert_int_eq(weir_histogram_load(saved, bit / 8, NULL, &loaded, NULL),
                         WEIR_ERROR_CORRUPT);
        ck_assert_int_eq(weir_histogram_load(damaged, length, NULL, &loaded, NULL),
                         WEIR_ERROR_CORRUPT);
        weir_envelope_seal(damaged, length);
        if (weir_histogram_load(damaged, length, NULL, &loaded, NULL))
            refused += bit / 8 >= 24;
        else
            ck_assert(quantile(loaded, 0).estimate <= quantile(loaded, 0.7).estimate);
        weir_histogram_destroy(loaded);
    }
    ck_assert_uint_gt(refused, 0);
    weir_histogram_destroy(histogram);
}
END_TEST

static weir_status use_everything(const weir_allocator *allocator, void *context)
{
    (void)context;
    weir_histogram_options options = {sizeof options, allocator};
    weir_histogram *first = NULL, *second = NULL, *loaded = NULL;
    unsigned char saved[256];
    size_t length;
    weir_status status;
    if (!(status = weir_histogram_create(&options, &first, NULL)) &&
        !(status = weir_histogram_create(&options, &second, NULL)) &&
        !(status = weir_histogram_update(first, (double[]){-1, 5, 70}, 3, NULL)) &&
        !(status = weir_histogram_merge(second, first, NULL)) &&
        !(status = weir_histogram_save(second, saved, sizeof saved, &length, NULL)))
        status = weir_histogram_load(saved, length, allocator, &loaded, NULL);
    ck_assert(!first || weir_histogram_count(first) % 3 == 0);
    ck_assert(!second || weir_histogram_count(second) % 3 == 0);
    weir_histogram_destroy(first);
    weir_histogram_destroy(second);
    weir_histogram_destroy(loaded);
    return status;
}

START_TEST(a_failed_allocation_counts_and_leaks_nothing)
{
    fail_each_allocation(use_everything, NULL);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(every_percentile_is_within_the_stated_accuracy, SHAPES);
    ADD_LOOP_TEST(saved_shards_merge_into_the_whole, SHAPES);
    ADD_TESTS(edge_values_keep_their_order_and_nan_is_skipped, the_median_of_four_is_the_third,
              questions_without_an_answer_are_refused, the_saved_form_is_fixed,
              damaged_bytes_are_refused_or_make_a_sound_histogram,
              a_failed_allocation_counts_and_leaks_nothing);
}
