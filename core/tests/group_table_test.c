/* The inside of a table of groups, on cases small enough to work out by hand. */
#include "groups/table.h"
#include "internal/hash.h"
#include "tests/support.h"

static void add(weir_groups *table, uint64_t key, double value)
{
    if (weir_groups_add(table, 0.5, &key, &value, 1, NULL))
        ck_abort_msg("cannot add %g", value);
}

/* One window at rate 0.5, whose first `half` values are of group 0 and the rest of group 1. */
static weir_groups *table_of(weir_form form, const double *values, size_t half)
{
    weir_groups *table = weir_groups_new(form, 1, NULL);
    for (size_t i = 0; i < 2 * half; i++)
        add(table, i / half, values[i]);
    weir_groups_close(table);
    return table;
}

static weir_group_guess guess_of(const weir_groups *table, double whole, double sd, size_t index)
{
    return weir_groups_guess(table, &(weir_whole){WEIR_SPLIT_HISTORY, whole, sd}, index);
}

/* The variance has 200 from the lumps, 1 from the whole, and 50 from the size of the dropped mass.
 */
START_TEST(groups_of_opposite_signs_keep_them)
{
    weir_groups *table = table_of(WEIR_FORM_TOTAL, (double[]){10, -10}, 1);
    assert_near(guess_of(table, 4, 2, 0).estimate, 22, 1e-12);
    assert_near(guess_of(table, 4, 2, 1).estimate, -18, 1e-12);
    assert_near(guess_of(table, 4, 2, 0).sd, sqrt(251), 1e-12);
    weir_groups_destroy(table);
}
END_TEST

START_TEST(no_group_gets_less_than_was_kept_of_it)
{
    weir_groups *table = table_of(WEIR_FORM_TOTAL, (double[]){10, 30}, 1);
    ck_assert_double_eq(guess_of(table, 25, 2, 0).estimate, 10);
    weir_groups_destroy(table);
}
END_TEST

/* The variance within is 2, and the estimate of that between, 0, has the standard error sqrt(2). */
START_TEST(groups_that_look_alike_may_still_differ)
{
    weir_groups *table = table_of(WEIR_FORM_MEAN, (double[]){0, 2, 0, 2}, 2);
    assert_near(guess_of(table, 1, 0, 2).sd, sqrt(sqrt(2) + 2), 1e-12);
    weir_groups_destroy(table);
}
END_TEST

START_TEST(history_fades_by_windows_and_not_by_panes)
{
    weir_groups *table = weir_groups_new(WEIR_FORM_TOTAL, 3, NULL);
    add(table, 0, 8);
    for (int pane = 0; pane < 7; pane++)
        weir_groups_close(table);
    assert_near(remembered(table->groups, 1, SUM_MASS), 8 * 0.5 * 0.5, 1e-12);
    weir_groups_destroy(table);
}
END_TEST

START_TEST(a_long_history_returns_when_the_groups_settle)
{
    weir_groups *table = weir_groups_new(WEIR_FORM_COUNT, 1, NULL);
    uint64_t random = 1;
    for (uint64_t window = 0; window < 300; window++) {
        for (int i = 0; i < 20; i++)
            add(table, weir_random_next(&random) % 4 + (window < 150 ? 4 * window : 0), 1);
        weir_groups_close(table);
        if (window == 149)
            ck_assert_uint_eq(table->best, 0);
    }
    ck_assert_uint_ge(table->best, 2);
    weir_groups_destroy(table);
}
END_TEST

START_TEST(the_probes_of_a_long_pane_are_spread_evenly)
{
    weir_groups *table = weir_groups_new(WEIR_FORM_TOTAL, 1, NULL);
    for (int i = 0; i < 3 * MOST_PROBES; i++)
        add(table, 0, i + 1);
    ck_assert_uint_eq(table->probe_count, 3 * MOST_PROBES / 4);
    for (size_t i = 0; i < table->probe_count; i += 1000)
        ck_assert_double_eq(table->probes[i].value, 4 * i + 1);
    weir_groups_destroy(table);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(groups_of_opposite_signs_keep_them, no_group_gets_less_than_was_kept_of_it,
              groups_that_look_alike_may_still_differ, history_fades_by_windows_and_not_by_panes,
              a_long_history_returns_when_the_groups_settle,
              the_probes_of_a_long_pane_are_spread_evenly);
}
