/* The bounds as a running system uses them, window after window. */
#include "internal/bound.h"
#include "tests/sampled_bounds.h"

START_TEST(a_running_systems_clt_is_its_standard_deviations)
{
    const weir_bound_descriptor *clt =
        (const weir_bound_descriptor *)weir_registry_find(&weir_bound_registry, "clt");
    weir_sampled_window window = {
        (const weir_aggregate *)weir_registry_find(&weir_aggregate_registry, _i ? "avg" : "sum"),
        .estimate = 100,
        .sd = 10,
        .values = packets(),
        .count = 5,
        .least_chance = 0.3,
        .number = 1};
    weir_bound_interval found;
    assert_ok(weir_bound_window(clt, clt->descriptor.defaults, &window, 0.05, &found, NULL));
    assert_ends(found, 100 - 19.59964, 100 + 19.59964, 1e-7);
}
END_TEST

START_TEST(the_deltas_of_all_windows_add_up)
{
    double endless = 0;
    for (uint64_t number = 1; number <= 999; number++)
        endless += weir_bound_window_delta(0.05, number, 0);
    assert_near(endless, 0.05 * 0.999, 1e-12);
    assert_near(weir_bound_window_delta(0.05, 7, 10), 0.005, 1e-15);
    ck_assert(isnan(weir_bound_window_delta(0.05, 0, 0)) &&
              isnan(weir_bound_window_delta(0.05, 2, 1)));
}
END_TEST

START_TEST(the_clt_check_counts_equal_values_of_as_little_skew)
{
    weir_bound_moments window = weir_bound_moments_of(packets(), PACKETS);
    double squares = 0, cubes = 0;
    for (size_t i = 0; i < PACKETS; i++) {
        squares += pow(packets()[i], 2);
        cubes += pow(packets()[i], 3);
    }
    weir_clt_check check = {0};
    double expected = pow(squares, 3) / pow(cubes, 2);
    assert_near(weir_clt_check_push(&check, &window), expected, 1e-12);
    assert_near(weir_clt_check_push(&check, &(weir_bound_moments){0}), expected / 2, 1e-12);
    for (int i = 1; i < WEIR_CLT_WINDOWS; i++)
        weir_clt_check_push(&check, &window);
    assert_near(weir_clt_check_push(&check, &window), expected, 1e-12);

    const struct {
        double rate;
        size_t count;
        bool centred, distrusted;
    } cases[] = {{0.1, 19, false, true}, {0.1, 21, false, false}, {1, 3, false, false},
                 {0.1, 0, false, true},  {0.1, 19, true, true},   {0.1, 21, true, false}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        check = (weir_clt_check){.centred = cases[i].centred};
        weir_clt_check_add(&check, cases[i].rate, NULL, cases[i].count);
        ck_assert_int_eq(weir_clt_check_close(&check), cases[i].distrusted);
    }
    /* Two tuples at a low rate outweigh many at a high one. */
    check = (weir_clt_check){0};
    weir_clt_check_add(&check, 0.5, NULL, 100);
    weir_clt_check_add(&check, 0.001, NULL, 2);
    ck_assert(weir_clt_check_close(&check));
}
END_TEST

START_TEST(a_running_system_gets_the_public_calls_intervals)
{
    const char *queries[] = {"sum", "avg", "median", "count"};
    const weir_bound_descriptor *bound = (const weir_bound_descriptor *)weir_registry_find(
        &weir_bound_registry, _i < 2 ? "gaffke" : "binomial");
    weir_bound_options options = *(const weir_bound_options *)bound->descriptor.defaults;
    double reversed[PACKETS];
    for (size_t i = 0; i < PACKETS; i++)
        reversed[i] = packets()[PACKETS - 1 - i];
    weir_sampled_window window = {
        (const weir_aggregate *)weir_registry_find(&weir_aggregate_registry, queries[_i]),
        .q = 0.5,
        .estimate = PACKETS / 0.04,
        .values = _i == 3 ? NULL : reversed,
        .count = PACKETS,
        .least_chance = 0.04,
        .number = 1};
    weir_bound_interval found;
    ck_assert_int_eq(weir_bound_check(bound, &options, window.aggregate, NULL) != WEIR_OK, _i < 2);
    options.min = 40;
    options.max = 1500;
    options.all_windows = true;
    assert_ok(weir_bound_window(bound, &options, &window, 0.1, &found, NULL));
    const double ends[][2] = {
        {680969.497, 1394441.445}, {364.129974, 640.169736}, {40, 576}, {1594, 2479}};
    assert_ends(found, ends[_i][0], ends[_i][1], 2e-9);
    ck_assert(found.guaranteed);
    options.max = 1000;
    ck_assert_int_eq(weir_bound_window(bound, &options, &window, 0.1, &found, NULL) != WEIR_OK,
                     _i < 3);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(the_deltas_of_all_windows_add_up,
              the_clt_check_counts_equal_values_of_as_little_skew);
    ADD_LOOP_TEST(a_running_systems_clt_is_its_standard_deviations, 2);
    ADD_LOOP_TEST(a_running_system_gets_the_public_calls_intervals, 4);
}
