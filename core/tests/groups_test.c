/* The answers that a table gives for its groups. */
#include "internal/groups.h"
#include "internal/hash.h"
#include "tests/group_pipeline.h"

#include <gsl/gsl_randist.h>

static weir_answer split(const pipeline *self, weir_whole whole, uint64_t key)
{
    weir_group_guess guess =
        weir_groups_guess(self->groups, &whole, weir_groups_find(self->groups, key));
    return weir_group_answer(&guess, 2);
}

/* The longest memory predicts the second sample best, and holds all of it and 99.8% of the
 * first. The dropped total is 60. */
START_TEST(a_worked_example_holds)
{
    pipeline self = start(SUM, 1, NULL);
    const double samples[2][3][2] = {{{'A', 10}, {'B', 20}, {'A', 10}},
                                     {{'A', 10}, {'C', 30}, {'B', 20}}};
    for (size_t window = 0; window < 2; window++) {
        for (size_t i = 0; i < 3; i++)
            add(&self, 0.5, (uint64_t)samples[window][i][0], samples[window][i][1]);
        close_pane(&self);
    }
    weir_whole whole = {WEIR_SPLIT_HISTORY, 120, 9};
    assert_near(split(&self, whole, 'A').estimate, 27.990392, 1e-7);
    assert_near(split(&self, whole, 'B').estimate, 43.995196, 1e-7);
    assert_near(split(&self, whole, 'C').estimate, 48.014412, 1e-7);

    const double keep = 0.998, all = 60 + 40 * keep, squares = 1400 + 600 * keep * keep;
    const double masses[] = {30, 10 + 20 * keep, 0}, typical[] = {30, squares / all, squares / all};
    const double kept[] = {30, 10, 0};
    for (size_t i = 0; i < 3; i++) {
        double dropped = 60 * masses[i] / all;
        double lean = 4 * (typical[i] * (60 / all + 1 + keep) + masses[i] / all * 81 / 60) / 2;
        weir_answer found = split(&self, whole, (uint64_t) "CAZ"[i]);
        double reach = sqrt(2 * lean * dropped + lean * lean);
        assert_near(found.high, found.estimate + lean + reach, 1e-12);
        /* Too few dropped tuples are expected to rule out none. */
        ck_assert_double_eq_tol(found.low, kept[i], 1e-9);
    }
    assert_near(split(&self, (weir_whole){WEIR_SPLIT_SAMPLE, 90, 9}, 'C').estimate, 45, 1e-12);
    stop(&self);
}
END_TEST

/* Of a sliding window, with values of both signs and two rates. */
START_TEST(a_raw_group_is_answered_as_a_stream_of_its_own)
{
    pipeline all = start(_i, 3, NULL), alone[4];
    for (size_t key = 0; key < LENGTH(alone); key++)
        alone[key] = start(_i, 3, NULL);
    uint64_t random = 1;
    for (int pane = 0; pane < 12; pane++) {
        for (int i = 0; i < 40; i++) {
            uint64_t key = weir_random_next(&random) % LENGTH(alone);
            double value = 10 * weir_random_unit(&random) - 3, rate = i % 3 ? 0.2 : 0.5;
            add(&all, rate, key, value);
            add(&alone[key], rate, 0, value);
        }
        bool ended = close_pane(&all);
        for (size_t key = 0; key < LENGTH(alone); key++) {
            weir_answer own = WEIR_ANSWER_INIT;
            close_pane(&alone[key]);
            if (!ended)
                continue;
            assert_ok(weir_method_answer(alone[key].raw, 0, 0.05, &own, NULL));
            assert_near(answer_of(&all, all.raw, key).estimate, own.estimate, 1e-12);
            assert_near(answer_of(&all, all.raw, key).high, own.high, 1e-12);
            ck_assert_uint_eq(weir_groups_sampled(all.groups, key),
                              weir_groups_sampled(alone[key].groups, 0));
        }
    }
    for (size_t key = 0; key < LENGTH(alone); key++)
        stop(&alone[key]);
    stop(&all);
}
END_TEST

START_TEST(at_rate_one_every_group_is_exact_whatever_came_before)
{
    pipeline self = start(_i, 1, NULL);
    for (int window = 0; window < 6; window++) {
        for (uint64_t i = 0; i < 30; i++)
            add(&self, window < 5 ? 0.1 : 1, i % (window < 5 ? 4 : 3), 0.1 * (double)i);
        close_pane(&self);
    }
    for (uint64_t key = 0; key < 3; key++) {
        double sum = 13.5 + (double)key, exact[] = {sum, 10, sum / 10};
        weir_answer found = answer_of(&self, self.adaptive, key);
        assert_near(found.estimate, exact[_i], 1e-12);
        ck_assert(found.low == found.estimate && found.high == found.estimate);
    }
    weir_answer gone = answer_of(&self, self.adaptive, 3);
    ck_assert(_i == AVG ? isnan(gone.estimate) : gone.estimate == 0 && gone.high == 0);
    stop(&self);
}
END_TEST

enum {
    KEYS = 40
};

typedef struct {
    double raw, adaptive; /* absolute errors, where both answer */
    double covered, asked;
} score;

/* Key k has about 600 / (k + 2) tuples in a pane, sampled at 0.05. With `turnover` the keys trade
 * places every so many panes. Values are gamma(2) times a factor of the key's, less `offset`. */
static score run_stream(size_t query, int64_t panes, int turnover, double offset)
{
    pipeline self = start(query, panes, NULL);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    double sums[4][KEYS] = {{0}}, counts[4][KEYS] = {{0}};
    score found = {0};
    for (int pane = 0; pane < 150; pane++) {
        for (size_t key = 0; key < KEYS; key++) {
            size_t rank = turnover ? (key + 17 * (size_t)(pane / turnover)) % KEYS : key;
            double *sum = &sums[pane % panes][key], *count = &counts[pane % panes][key];
            *sum = 0;
            *count = gsl_ran_poisson(random, 600.0 / (double)(rank + 2));
            for (int i = 0; i < *count; i++) {
                double value = -log(gsl_rng_uniform_pos(random) * gsl_rng_uniform_pos(random)) *
                                   (double)(1 + key % 3) -
                               offset;
                *sum += value;
                if (gsl_rng_uniform(random) < 0.05)
                    add(&self, 0.05, key, value);
            }
        }
        if (!close_pane(&self))
            continue;
        double total = 0;
        for (size_t key = 0; key < KEYS; key++) {
            double sum = 0, count = 0;
            for (int64_t i = 0; i < panes; i++)
                sum += sums[i][key], count += counts[i][key];
            double exact = (double[]){sum, count, sum / count}[query];
            weir_answer raw = answer_of(&self, self.raw, key);
            weir_answer improved = answer_of(&self, self.adaptive, key);
            total += improved.estimate;
            if (!isnan(raw.estimate)) {
                found.raw += fabs(raw.estimate - exact);
                found.adaptive += fabs(improved.estimate - exact);
            }
            found.covered += improved.low <= exact && exact <= improved.high;
            found.asked++;
        }
        weir_answer whole = WEIR_ANSWER_INIT;
        assert_ok(weir_method_answer(self.adaptive, 0, 0.05, &whole, NULL));
        if (query != AVG)
            ck_assert_double_eq_tol(total, whole.estimate, 1e-6);
    }
    gsl_rng_free(random);
    stop(&self);
    return found;
}

/* If every share were known, the error would be sqrt(0.05) = 0.22 of raw's; learning them from n
 * windows adds about 1 / n to its square, so over 150 windows it comes to about 0.31, and over 37
 * to 0.4. */
START_TEST(steady_groups_gain_from_history_and_add_up)
{
    const struct {
        size_t query;
        int64_t panes;
        double offset;
    } cases[] = {{SUM, 1, 0}, {COUNT, 1, 0}, {AVG, 1, 0}, {SUM, 4, 0}, {AVG, 4, 4}, {SUM, 1, 3}};
    score found = run_stream(cases[_i].query, cases[_i].panes, 0, cases[_i].offset);
    ck_assert_double_lt(found.adaptive / found.raw, 0.5);
    ck_assert_double_gt(found.covered / found.asked, 0.92);
}
END_TEST

START_TEST(a_group_that_is_missing_from_the_sample_may_be_gone)
{
    pipeline self = start(COUNT, 1, NULL);
    for (int window = 0; window <= 20; window++) {
        for (uint64_t i = 0; i < 30; i++)
            add(&self, 0.1, window == 20 && i % 15 == 0 ? 1 : i % 15, 1);
        close_pane(&self);
    }
    weir_answer missing = answer_of(&self, self.adaptive, 0);
    ck_assert(missing.estimate > 10 && missing.low == 0);
    ck_assert_double_gt(answer_of(&self, self.adaptive, 2).low, 4);
    stop(&self);
}
END_TEST

START_TEST(an_interval_reaches_the_kept_sum_only_if_few_are_expected)
{
    weir_group_guess guess = {91,         .expected = 81,   .sd = 9,
                              .grain = 1, .can_rise = true, .kept = 10};
    assert_near(weir_group_answer(&guess, 2).low, 91 + 2 - sqrt(18 * 18 + 2 * 2), 1e-12);
    guess.expected = 3.9;
    ck_assert_double_eq(weir_group_answer(&guess, 2).low, 10);
    guess.expected = guess.sd = guess.grain = 81;
    ck_assert_double_eq(weir_group_answer(&guess, 2).low, 10);
}
END_TEST

/* Each group has one tuple ever, so a kept one is its group's exact answer. */
START_TEST(a_group_of_one_tuple_is_covered_at_any_rate)
{
    pipeline self = start(SUM, 1, NULL);
    double rate = (double[]){0.1, 0.5, 0.9}[_i];
    for (uint64_t key = 0; key < 500; key++) {
        add(&self, rate, key, (double)(1 + key % 7));
        if (key % 50 == 49)
            close_pane(&self);
    }
    for (uint64_t key = 450; key < 500; key++)
        assert_near(answer_of(&self, self.adaptive, key).low, (double)(1 + key % 7), 1e-12);
    stop(&self);
}
END_TEST

START_TEST(a_history_that_misleads_is_not_used)
{
    score found = run_stream(COUNT, 1, 1, 0);
    ck_assert_double_lt(found.adaptive / found.raw, 1.05);
    ck_assert_double_gt(found.covered / found.asked, 0.9);
}
END_TEST

/* Each window's means are unlike the last one's, and tuples lie within 0.01 of them. */
START_TEST(a_mean_follows_its_group_when_that_moves)
{
    pipeline self = start(AVG, 1, NULL);
    uint64_t random = 1;
    for (int window = 0; window < 30; window++) {
        double levels[8];
        for (uint64_t key = 0; key < LENGTH(levels); key++) {
            levels[key] = weir_random_unit(&random);
            for (int i = 0; i < 4; i++)
                add(&self, 0.1, key, levels[key] + 0.01 * weir_random_unit(&random));
        }
        close_pane(&self);
        for (uint64_t key = 0; key < LENGTH(levels); key++)
            ck_assert_double_eq_tol(answer_of(&self, self.adaptive, key).estimate, levels[key],
                                    0.011);
    }
    stop(&self);
}
END_TEST

/* Groups lie 100 apart. Each window moves each of them by up to 4, and its tuples by up to 2 more.
 * A long history tells the groups apart best, but only the window's own sample can tell its move.
 */
START_TEST(a_mean_heeds_its_window_beside_a_long_history)
{
    pipeline self = start(AVG, 1, NULL);
    uint64_t random = 1;
    score found = {0};
    for (int window = 0; window < 200; window++) {
        double exact[10] = {0};
        for (uint64_t key = 0; key < LENGTH(exact); key++) {
            double level = 100 * (double)key + 4 * weir_random_unit(&random);
            for (int i = 0; i < 20; i++) {
                double value = level + 2 * weir_random_unit(&random);
                exact[key] += value / 20;
                if (weir_random_unit(&random) < 0.1)
                    add(&self, 0.1, key, value);
            }
        }
        close_pane(&self);
        for (uint64_t key = 0; window >= 50 && key < LENGTH(exact); key++) {
            weir_answer improved = answer_of(&self, self.adaptive, key);
            found.covered += improved.low <= exact[key] && exact[key] <= improved.high;
            found.asked++;
            if (weir_groups_sampled(self.groups, key)) {
                found.raw += fabs(answer_of(&self, self.raw, key).estimate - exact[key]);
                found.adaptive += fabs(improved.estimate - exact[key]);
            }
        }
    }
    ck_assert_double_lt(found.adaptive, found.raw);
    ck_assert_double_eq_tol(found.covered / found.asked, 0.95, 0.03);
    stop(&self);
}
END_TEST

/* Two groups of two tuples at rate 0.5: the variance within them is 2, and between them 49. */
START_TEST(a_mean_is_drawn_towards_the_whole_by_its_credibility)
{
    pipeline self = start(AVG, 1, NULL);
    const double values[] = {0, 2, 10, 12};
    for (uint64_t i = 0; i < LENGTH(values); i++)
        add(&self, 0.5, i / 2, values[i]);
    close_pane(&self);
    weir_whole whole = {WEIR_SPLIT_HISTORY, 6, 3};
    double pull = 1.0 / 50, variance = (1 - pull) + pull * pull * 9;
    assert_near(split(&self, whole, 0).estimate, 1 + pull * 5 / 2, 1e-12);
    assert_near(split(&self, whole, 0).sd, sqrt(2 * (2 * variance + 2)) / 4, 1e-12);
    assert_near(split(&self, whole, 9).estimate, 6, 1e-12);
    assert_near(split(&self, whole, 9).sd, sqrt(49 + 9 + 2), 1e-12);
    stop(&self);
}
END_TEST

START_TEST(answers_follow_a_change_of_units)
{
    const struct {
        size_t query;
        double scale, shift;
    } cases[] = {{SUM, 1e-170, 0},
                 {SUM, 1e90, 0},
                 {SUM, -1, 0},
                 {AVG, 1e-170, 0},
                 {AVG, 1, 1e9},
                 /* These outgrow their magnification halfway. */
                 {SUM, 0x1p-135, 0},
                 {AVG, 0x1p-135, 0}};
    double scale = cases[_i].scale, shift = cases[_i].shift;
    pipeline plain = start(cases[_i].query, 1, NULL), other = start(cases[_i].query, 1, NULL);
    uint64_t random = 1;
    for (int window = 0; window < 10; window++) {
        for (int i = 0; i < 20; i++) {
            uint64_t key = weir_random_next(&random) % 5;
            double value =
                (double)(weir_random_next(&random) % 64 + 16 * key) * (window < 5 ? 1 : 2);
            add(&plain, 0.25, key, value);
            add(&other, 0.25, key, value * scale + shift);
        }
        close_pane(&plain);
        close_pane(&other);
    }
    double all = cases[_i].query == SUM ? 10000 : 130;
    for (uint64_t key = 0; key < 6; key++) {
        weir_answer one = split(&plain, (weir_whole){WEIR_SPLIT_HISTORY, all, all / 10}, key);
        weir_answer two = split(
            &other, (weir_whole){WEIR_SPLIT_HISTORY, all * scale + shift, all / 10 * fabs(scale)},
            key);
        ck_assert_double_eq_tol((two.estimate - shift) / scale, one.estimate, 1e-6);
        assert_near(((scale > 0 ? two.high : two.low) - shift) / scale, one.high, 1e-8);
    }
    stop(&plain);
    stop(&other);
}
END_TEST

START_TEST(a_row_of_several_units_is_as_many_tuples)
{
    pipeline rows = start(_i, 1, NULL), tuples = start(_i, 1, NULL);
    uint64_t random = 1;
    for (int window = 0; window < 8; window++) {
        for (int i = 0; i < 12; i++) {
            uint64_t key = weir_random_next(&random) % 4;
            double units = (double)(1 + weir_random_next(&random) % 3), each = (double)(key + i);
            bool passes = i % 4 != 0;
            weir_kept kept = WEIR_KEPT_INIT;
            kept.count = kept.columns = 1;
            kept.tuples = &(double){each * units};
            kept.chances = &(double){0.25};
            kept.units = &units;
            kept.passes = &passes;
            assert_ok(weir_groups_add_kept(rows.groups, &kept, &key, NULL));
            for (int unit = 0; passes && unit < units; unit++)
                add(&tuples, 0.25, key, each);
        }
        close_pane(&rows);
        close_pane(&tuples);
    }
    for (uint64_t key = 0; key < 4; key++) {
        weir_whole whole = {WEIR_SPLIT_HISTORY, _i == AVG ? 7 : 500, 2};
        assert_near(split(&rows, whole, key).high, split(&tuples, whole, key).high, 1e-12);
    }
    stop(&rows);
    stop(&tuples);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(a_worked_example_holds, a_group_that_is_missing_from_the_sample_may_be_gone,
              an_interval_reaches_the_kept_sum_only_if_few_are_expected,
              a_history_that_misleads_is_not_used, a_mean_follows_its_group_when_that_moves,
              a_mean_heeds_its_window_beside_a_long_history,
              a_mean_is_drawn_towards_the_whole_by_its_credibility);
    ADD_LOOP_TEST(a_raw_group_is_answered_as_a_stream_of_its_own, QUERIES);
    ADD_LOOP_TEST(at_rate_one_every_group_is_exact_whatever_came_before, QUERIES);
    ADD_LOOP_TEST(steady_groups_gain_from_history_and_add_up, 6);
    ADD_LOOP_TEST(a_group_of_one_tuple_is_covered_at_any_rate, 3);
    ADD_LOOP_TEST(answers_follow_a_change_of_units, 7);
    ADD_LOOP_TEST(a_row_of_several_units_is_as_many_tuples, QUERIES);
}
