/* What the sketches' public calls do with NULL, and with structs of another size. */
#include "tests/support.h"

#include <string.h>
#include <weir/weir.h>

#define REFUSED(call) ck_assert_int_eq(call, WEIR_ERROR_ARGUMENT)

static const uint64_t key = 1;
static const int64_t whole_value = 1;
static const double real_value = 1;

START_TEST(correlated_calls_refuse_null)
{
    weir_correlated *sketch, *loaded;
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    weir_whole_sketch whole = WEIR_WHOLE_SKETCH_INIT;
    weir_error error;
    size_t length;
    REFUSED(weir_correlated_create_exact(NULL, NULL, &error));
    ck_assert_str_eq(error.message, "sketch is NULL");
    REFUSED(weir_correlated_create_tree(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_multilevel(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_ads(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_grid(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_coded_grid(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_block_tree(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_bins(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_sampler(NULL, NULL, NULL, NULL));
    REFUSED(weir_correlated_create_reduction(NULL, NULL, &whole, NULL, NULL));
    REFUSED(weir_correlated_create_reduction(NULL, NULL, NULL, &sketch, NULL));
    REFUSED(weir_correlated_load_reduction("x", 1, &whole, NULL, NULL, NULL));
    REFUSED(weir_correlated_load_reduction("x", 1, NULL, NULL, &sketch, NULL));

    assert_ok(weir_correlated_create_exact(NULL, &sketch, NULL));
    REFUSED(weir_correlated_update_real(NULL, &key, &real_value, NULL, 1, NULL));
    REFUSED(weir_correlated_update_int(NULL, &key, &whole_value, NULL, 1, NULL));
    REFUSED(weir_correlated_update_uint(NULL, &key, &key, NULL, 1, NULL));
    REFUSED(weir_correlated_update_real(sketch, &key, NULL, NULL, 1, NULL));
    assert_ok(weir_correlated_update_real(sketch, NULL, NULL, NULL, 0, NULL));
    REFUSED(weir_correlated_query_real(NULL, 1, &answer, NULL));
    REFUSED(weir_correlated_query_int(NULL, 1, &answer, NULL));
    REFUSED(weir_correlated_query_uint(NULL, 1, &answer, NULL));
    REFUSED(weir_correlated_query_real(sketch, 1, NULL, NULL));
    REFUSED(weir_correlated_merge(NULL, sketch, NULL));
    REFUSED(weir_correlated_merge(sketch, NULL, NULL));
    REFUSED(weir_correlated_save(NULL, NULL, 0, &length, NULL));
    REFUSED(weir_correlated_save(sketch, NULL, 0, NULL, NULL));
    REFUSED(weir_correlated_load("x", 1, NULL, NULL, NULL));
    loaded = sketch;
    REFUSED(weir_correlated_load(NULL, 64, NULL, &loaded, NULL));
    ck_assert_ptr_null(loaded);
    ck_assert_uint_eq(weir_correlated_bytes(NULL), 0);

    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(NULL, NULL, &info);
    ck_assert_ptr_null(info.method);
    weir_correlated_destroy(sketch);
}
END_TEST

START_TEST(deletions_calls_refuse_null)
{
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    REFUSED(weir_deletions_create(NULL, NULL, NULL));
    REFUSED(weir_deletions_update(NULL, &key, &whole_value, NULL, 1, NULL));
    REFUSED(weir_deletions_end_pass(NULL, NULL));
    REFUSED(weir_deletions_query(NULL, 1, &answer, NULL));
    ck_assert(!weir_deletions_needs_pass(NULL));
    ck_assert_uint_eq(weir_deletions_bytes(NULL), 0);

    weir_deletions *sketch;
    assert_ok(weir_deletions_create(NULL, &sketch, NULL));
    while (weir_deletions_needs_pass(sketch))
        assert_ok(weir_deletions_end_pass(sketch, NULL));
    assert_ok(weir_deletions_query(sketch, 1, &answer, NULL));
    REFUSED(weir_deletions_query(sketch, 1, NULL, NULL));
    answer.size = 0;
    REFUSED(weir_deletions_query(sketch, 1, &answer, NULL));
    weir_deletions_destroy(sketch);
}
END_TEST

START_TEST(histogram_calls_refuse_null)
{
    weir_histogram *histogram, *loaded;
    weir_histogram_answer answer = WEIR_HISTOGRAM_ANSWER_INIT;
    size_t length;
    REFUSED(weir_histogram_create(NULL, NULL, NULL));
    assert_ok(weir_histogram_create(NULL, &histogram, NULL));
    assert_ok(weir_histogram_update(histogram, &real_value, 1, NULL));
    REFUSED(weir_histogram_update(NULL, &real_value, 1, NULL));
    REFUSED(weir_histogram_quantile(NULL, 0.5, &answer, NULL));
    REFUSED(weir_histogram_quantile(histogram, 0.5, NULL, NULL));
    answer.size = 0;
    REFUSED(weir_histogram_quantile(histogram, 0.5, &answer, NULL));
    REFUSED(weir_histogram_merge(NULL, histogram, NULL));
    REFUSED(weir_histogram_merge(histogram, NULL, NULL));
    REFUSED(weir_histogram_save(NULL, NULL, 0, &length, NULL));
    REFUSED(weir_histogram_save(histogram, NULL, 0, NULL, NULL));
    REFUSED(weir_histogram_load(NULL, 64, NULL, &loaded, NULL));
    REFUSED(weir_histogram_load("x", 1, NULL, NULL, NULL));
    ck_assert_uint_eq(weir_histogram_count(NULL), 0);
    ck_assert_uint_eq(weir_histogram_bytes(NULL), 0);
    weir_histogram_destroy(histogram);
}
END_TEST

typedef struct {
    weir_correlated_answer known;
    double later;
} later_answer;

START_TEST(an_answer_may_be_longer_but_not_shorter)
{
    _Static_assert(offsetof(weir_correlated_answer, reserved) + 7 == sizeof(weir_correlated_answer),
                   "a later field must start past the size of release 1.0");
    weir_correlated *sketch;
    assert_ok(weir_correlated_create_exact(NULL, &sketch, NULL));
    assert_ok(weir_correlated_update_real(sketch, &key, &real_value, NULL, 1, NULL));
    later_answer answer = {WEIR_CORRELATED_ANSWER_INIT, 7};
    for (answer.known.size = 0; answer.known.size < sizeof answer.known; answer.known.size++)
        REFUSED(weir_correlated_query_real(sketch, 1, &answer.known, NULL));
    answer.known.size = sizeof answer;
    assert_ok(weir_correlated_query_real(sketch, 1, &answer.known, NULL));
    ck_assert(answer.known.estimate == 1 && answer.later == 7);

    weir_correlated_info info = {.size = sizeof info - 1};
    weir_correlated_describe(sketch, NULL, &info);
    ck_assert_ptr_null(info.method);
    weir_correlated_destroy(sketch);
}
END_TEST

START_TEST(shed_moments_check_every_answer)
{
    weir_correlated_answer good = WEIR_CORRELATED_ANSWER_INIT, whole = good, unsized = {0};
    later_answer newer = {good, 1};
    newer.known.size = sizeof newer;
    weir_correlated_answer *bad[] = {NULL, &unsized, &newer.known};
    for (size_t i = 0; i < 3; i++) {
        REFUSED(weir_shed_count(bad[i], 0.5, 0.1, &whole, NULL));
        REFUSED(weir_shed_sum(bad[i], &good, 0.5, 0.1, &whole, NULL));
        REFUSED(weir_shed_sum(&good, bad[i], 0.5, 0.1, &whole, NULL));
        REFUSED(weir_shed_f2(bad[i], &good, NULL, 0.5, 0.1, &whole, NULL));
        REFUSED(weir_shed_f2(&good, bad[i], NULL, 0.5, 0.1, &whole, NULL));
    }
    REFUSED(weir_shed_f2(&good, &good, &unsized, 0.5, 0.1, &whole, NULL));
    REFUSED(weir_shed_count(&good, 0.5, 0.1, NULL, NULL));
    REFUSED(weir_shed_f2(&good, &good, NULL, 0.5, 0.1, &unsized, NULL));
    newer.later = 0;
    memset(newer.known.reserved, 0xff, sizeof newer.known.reserved); /* as 1.0 may leave it */
    assert_ok(weir_shed_count(&newer.known, 0.5, 0.1, &whole, NULL));
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(correlated_calls_refuse_null, deletions_calls_refuse_null,
              histogram_calls_refuse_null, an_answer_may_be_longer_but_not_shorter,
              shed_moments_check_every_answer);
}
