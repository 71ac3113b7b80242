#include "internal/descriptor.h"
#include "internal/hash.h"
#include "internal/heap.h"
#include "internal/normal.h"
#include "tests/support.h"

#include <string.h>

#include <gsl/gsl_cdf.h>

typedef struct {
    size_t size;
    int64_t slot;
    double level;
} options;

static const weir_param params[] = {
    {.name = "slot",
     .type = WEIR_PARAM_INT,
     .offset = offsetof(options, slot),
     .min = 2,
     .max = INFINITY},
    {.name = "level",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(options, level),
     .max = 1,
     .above_min = true},
    {0},
};
static const options defaults = {sizeof(options), 10, 0.05};
static const weir_descriptor descriptor = {"thing", "", params, sizeof(options), &defaults};

START_TEST(options_from_an_older_header_get_the_newer_defaults)
{
    options old = {offsetof(options, level), 5, -1}, loaded;
    assert_ok(weir_options_load(&descriptor, &old, &loaded, NULL));
    ck_assert_int_eq(loaded.slot, 5);
    ck_assert_double_eq(loaded.level, 0.05);
}
END_TEST

START_TEST(a_bad_option_is_named_with_its_range)
{
    options loaded;
    weir_error error;
    ck_assert(weir_options_load(&descriptor, &(options){sizeof(options), 1, 0.5}, &loaded, &error));
    ck_assert_str_eq(error.message, "thing: slot is 1; it must be at least 2");
    ck_assert(weir_options_load(&descriptor, &(options){sizeof(options), 2, 0}, &loaded, &error));
    ck_assert_str_eq(error.message, "thing: level is 0; it must be above 0 and at most 1");
    ck_assert(weir_options_load(&descriptor, &(options){sizeof(options), 2, NAN}, &loaded, NULL));
    ck_assert(weir_options_load(&descriptor, &(options){0}, &loaded, NULL));
}
END_TEST

START_TEST(newer_options_pass_only_while_their_tail_is_zero)
{
    struct {
        options known;
        int64_t later;
    } newer = {{sizeof newer, 3, 0.5}, 0};
    options loaded;
    weir_error error;
    assert_ok(weir_options_load(&descriptor, &newer, &loaded, NULL));
    ck_assert(loaded.size == sizeof loaded && loaded.slot == 3);
    newer.later = INT64_C(1) << 40;
    ck_assert_int_eq(weir_options_load(&descriptor, &newer, &loaded, &error), WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "needs a later release"));
    newer.known.size = SIZE_MAX;
    ck_assert_int_eq(weir_options_load(&descriptor, &newer, &loaded, NULL), WEIR_ERROR_ARGUMENT);
}
END_TEST

START_TEST(a_result_stops_at_the_callers_size)
{
    options old = {offsetof(options, level), 0, -1};
    weir_result_store(&defaults, sizeof defaults, &old);
    ck_assert(old.size == offsetof(options, level) && old.slot == 10 && old.level == -1);
}
END_TEST

START_TEST(the_counter_sees_live_and_peak_bytes)
{
    weir_counting_allocator counter;
    weir_counting_allocator_init(&counter);
    weir_heap heap = weir_heap_on(&counter.allocator);
    double *block = weir_heap_resize(&heap, weir_heap_new(&heap, 10, 8), 10, 30, 8);
    ck_assert(block[9] == 0 && heap.live == 240 && counter.live == 240 && counter.peak == 320);
    ck_assert_ptr_null(weir_heap_new(&heap, SIZE_MAX / 4, 8));
    weir_heap_free(&heap, block, 30, 8);
    ck_assert_uint_eq(counter.live, 0);
}
END_TEST

START_TEST(the_generator_is_splitmix64)
{
    uint64_t state = 0;
    ck_assert_uint_eq(weir_random_next(&state), 0xe220a8397b1dcdafu);
}
END_TEST

START_TEST(normal_points_match_gsl)
{
    static const double tails[] = {1e-300, 1e-20, 1e-6, 0.005, 0.025, 0.3, 0.4999, 0.5, 0.9, 0.999};
    for (size_t i = 0; i < LENGTH(tails); i++)
        assert_near(weir_normal_upper(tails[i]), gsl_cdf_ugaussian_Qinv(tails[i]), 1e-11);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(newer_options_pass_only_while_their_tail_is_zero,
              options_from_an_older_header_get_the_newer_defaults,
              a_bad_option_is_named_with_its_range, a_result_stops_at_the_callers_size,
              the_counter_sees_live_and_peak_bytes, the_generator_is_splitmix64,
              normal_points_match_gsl);
}
