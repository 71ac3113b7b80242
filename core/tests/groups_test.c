#include "internal/bytes.h"
#include "internal/groups.h"
#include "internal/hash.h"
#include "tests/support.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir/adaptive.h>
#include <weir/quantile.h>
#include <weir/window.h>

enum {
    SUM,
    COUNT,
    AVG,
    QUERIES
};

static weir_status (*const query_makers[])(const weir_query_options *, weir_query **,
                                           weir_error *) = {
    weir_query_create_sum, weir_query_create_count, weir_query_create_avg};

/* A table, with the window and the methods that it needs beside it. */
typedef struct {
    weir_query *query;
    weir_window *window;
    weir_groups *groups;
    weir_method *raw, *adaptive;
} pipeline;

static pipeline start(size_t query, int64_t panes, const weir_allocator *allocator)
{
    pipeline made;
    weir_window_options window = {sizeof window, NULL, panes, 1};
    weir_groups_options groups = {sizeof groups, allocator, panes};
    assert_ok(query_makers[query](NULL, &made.query, NULL));
    assert_ok(weir_window_create(made.query, &window, &made.window, NULL));
    assert_ok(weir_groups_create(made.query, &groups, &made.groups, NULL));
    assert_ok(weir_method_create_raw(NULL, &made.raw, NULL));
    assert_ok(weir_method_create_adaptive(NULL, &made.adaptive, NULL));
    return made;
}

static void stop(pipeline *self)
{
    weir_method_destroy(self->raw);
    weir_method_destroy(self->adaptive);
    weir_groups_destroy(self->groups);
    weir_window_destroy(self->window);
    weir_query_destroy(self->query);
}

/* Check's assertions write to a pipe even when they hold, which is too slow for each tuple. */
static void add(pipeline *self, double rate, uint64_t key, double value)
{
    if (weir_window_add(self->window, rate, &value, 1, NULL) ||
        weir_groups_add(self->groups, rate, &key, &value, 1, NULL))
        ck_abort_msg("cannot add %g", value);
}

static bool close_pane(pipeline *self)
{
    const weir_summary *summary;
    assert_ok(weir_window_close(self->window, &summary, NULL));
    weir_groups_close(self->groups);
    if (summary) {
        assert_ok(weir_method_update(self->raw, summary, NULL));
        assert_ok(weir_method_update(self->adaptive, summary, NULL));
    }
    return summary != NULL;
}

static weir_answer answer_of(const pipeline *self, const weir_method *method, uint64_t key)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    if (weir_groups_answer(self->groups, method, key, 0.05, &answer, NULL))
        ck_abort_msg("no answer");
    return answer;
}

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

/* 50 keys pass through each window and never come back. Key 0 comes every 20th window. */
START_TEST(memory_follows_the_groups_that_are_alive)
{
    weir_counting_allocator counter;
    weir_counting_allocator_init(&counter);
    pipeline self = start(SUM, 1, &counter.allocator);
    uint64_t next = 1;
    for (int window = 0; window < 400; window++) {
        for (int i = 0; i < 50; i++)
            add(&self, 0.1, next++, 1);
        if (window % 20 == 0)
            add(&self, 0.1, 0, 1);
        close_pane(&self);
    }
    ck_assert_uint_eq(weir_groups_count(self.groups), 50 * WEIR_GROUP_LEASE + 1);
    ck_assert_uint_lt(counter.live, 2 * WEIR_GROUP_BYTES * weir_groups_count(self.groups));
    for (int window = 0; window < 100; window++)
        close_pane(&self);
    ck_assert_uint_eq(weir_groups_count(self.groups), 1);
    ck_assert_uint_eq(weir_groups_key(self.groups, 0), 0);
    ck_assert_uint_lt(counter.live, 16384);
    stop(&self);
}
END_TEST

START_TEST(a_long_pane_takes_no_more_memory_than_a_short_one)
{
    weir_counting_allocator counter;
    weir_counting_allocator_init(&counter);
    pipeline self = start(COUNT, 1, &counter.allocator);
    for (uint64_t i = 0; i < 200000; i++)
        add(&self, 0.5, i % 3, 1);
    close_pane(&self);
    ck_assert_uint_lt(counter.peak, 1 << 20);
    ck_assert_double_eq(answer_of(&self, self.raw, 0).estimate, 2 * 66667);
    stop(&self);
}
END_TEST

static void feed(pipeline *self, uint64_t *random, int panes)
{
    for (int i = 1; i <= 10 * panes + 5; i++) {
        uint64_t key = weir_random_next(random) % 7;
        add(self, 0.2, key, weir_random_unit(random) - 0.2);
        if (i % 10 == 0)
            close_pane(self);
    }
}

static unsigned char *saved_form(const weir_groups *groups, size_t *length)
{
    assert_ok(weir_groups_save(groups, NULL, 0, length, NULL));
    unsigned char *bytes = malloc(*length);
    ck_assert_int_eq(weir_groups_save(groups, bytes, *length - 1, length, NULL), WEIR_ERROR_LIMIT);
    assert_ok(weir_groups_save(groups, bytes, *length, length, NULL));
    return bytes;
}

START_TEST(a_loaded_table_goes_on_as_the_saved_one_does)
{
    pipeline first = start(_i, 2, NULL), second = start(_i, 2, NULL);
    uint64_t one = 1, other = 1;
    feed(&first, &one, 6);
    feed(&second, &other, 6);
    size_t length;
    unsigned char *bytes = saved_form(first.groups, &length);
    weir_groups_destroy(second.groups);
    assert_ok(weir_groups_load(bytes, length, NULL, &second.groups, NULL));
    for (int round = 0; round < 3; round++) {
        for (uint64_t key = 0; key < 8; key++) {
            weir_answer kept = answer_of(&first, first.adaptive, key);
            weir_answer loaded = answer_of(&second, second.adaptive, key);
            ck_assert_mem_eq(&kept, &loaded, sizeof kept);
        }
        feed(&first, &one, 1);
        feed(&second, &other, 1);
    }
    free(bytes);
    stop(&first);
    stop(&second);
}
END_TEST

/* A fixture is never rewritten. Its table was fed as this one is, by release 1.1. */
START_TEST(a_released_table_opens)
{
    static const char *const paths[] = {"core/tests/fixtures/sum.groups",
                                        "core/tests/fixtures/count.groups",
                                        "core/tests/fixtures/avg.groups"};
    pipeline self = start(_i, 2, NULL);
    feed(&self, &(uint64_t){1}, 6);
    unsigned char bytes[1 << 14];
    FILE *file = fopen(paths[_i], "rb");
    ck_assert_ptr_nonnull(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    pipeline old = self;
    assert_ok(weir_groups_load(bytes, length, NULL, &old.groups, NULL));
    ck_assert_uint_eq(weir_groups_count(old.groups), 7);
    for (uint64_t key = 0; key < 7; key++)
        assert_near(answer_of(&old, self.adaptive, key).estimate,
                    answer_of(&self, self.adaptive, key).estimate, 1e-9);
    weir_groups_destroy(old.groups);
    stop(&self);
}
END_TEST

/* With the checksum mended, a changed byte gives an error or a table that can be used. */
START_TEST(damaged_bytes_are_refused_or_harmless)
{
    pipeline self = start(AVG, 2, NULL);
    uint64_t random = 1;
    feed(&self, &random, 3);
    size_t length, refused = 0;
    unsigned char *bytes = saved_form(self.groups, &length);
    weir_groups *loaded;
    ck_assert_int_eq(weir_groups_load(bytes, length - 1, NULL, &loaded, NULL), WEIR_ERROR_CORRUPT);
    for (size_t at = 0; at < length - 8; at++) {
        bytes[at] ^= 0x41;
        weir_envelope_seal(bytes, length);
        refused += weir_groups_load(bytes, length, NULL, &loaded, NULL) == WEIR_ERROR_CORRUPT;
        for (int pane = 0; pane < 4; pane++)
            weir_groups_close(loaded);
        weir_groups_destroy(loaded);
        bytes[at] ^= 0x41;
    }
    ck_assert_uint_gt(refused, 100);
    free(bytes);
    stop(&self);
}
END_TEST

START_TEST(mistakes_are_refused)
{
    pipeline self = start(SUM, 1, NULL), other = start(COUNT, 1, NULL);
    weir_query *median;
    weir_groups *made;
    assert_ok(weir_query_create_quantile(NULL, &median, NULL));
    ck_assert_int_eq(weir_groups_create(median, NULL, &made, NULL), WEIR_ERROR_MISMATCH);
    weir_query_destroy(median);

    uint64_t keys[] = {1, 2};
    double values[] = {1, NAN};
    weir_answer answer = WEIR_ANSWER_INIT;
    size_t length;
    close_pane(&other);
    ck_assert_int_eq(weir_groups_answer(self.groups, other.raw, 1, 0.05, &answer, NULL),
                     WEIR_ERROR_STATE);
    close_pane(&self);
    ck_assert_int_eq(weir_groups_answer(self.groups, other.raw, 1, 0.05, &answer, NULL),
                     WEIR_ERROR_MISMATCH);
    const weir_status statuses[] = {
        weir_groups_create(NULL, NULL, &made, NULL),
        weir_groups_create(self.query, NULL, NULL, NULL),
        weir_groups_create(self.query, &(weir_groups_options){sizeof(weir_groups_options), NULL, 0},
                           &made, NULL),
        weir_groups_add(NULL, 1, keys, values, 1, NULL),
        weir_groups_add(self.groups, 0, keys, values, 1, NULL),
        weir_groups_add(self.groups, 1, NULL, values, 1, NULL),
        weir_groups_add(self.groups, 1, keys, NULL, 1, NULL),
        weir_groups_add(self.groups, 1, keys, values, 2, NULL),
        weir_groups_add_kept(self.groups, NULL, keys, NULL),
        weir_groups_add_kept(self.groups, &(weir_kept){.rate = 1}, keys, NULL),
        weir_groups_answer(NULL, self.raw, 1, 0.05, &answer, NULL),
        weir_groups_answer(self.groups, NULL, 1, 0.05, &answer, NULL),
        weir_groups_answer(self.groups, self.raw, 1, 1, &answer, NULL),
        weir_groups_answer(self.groups, self.raw, 1, 0.05, NULL, NULL),
        weir_groups_answer(self.groups, self.raw, 1, 0.05, &(weir_answer){0}, NULL),
        weir_groups_save(NULL, NULL, 0, &length, NULL),
        weir_groups_save(self.groups, NULL, 0, NULL, NULL),
        weir_groups_load(NULL, 8, NULL, &made, NULL),
        weir_groups_load(keys, 8, NULL, NULL, NULL),
    };
    for (size_t i = 0; i < LENGTH(statuses); i++)
        ck_assert_msg(statuses[i] == WEIR_ERROR_ARGUMENT, "call %zu gave %d", i, statuses[i]);
    close_pane(&self);
    ck_assert_uint_eq(weir_groups_count(self.groups), 0);
    ck_assert(!weir_groups_count(NULL) && !weir_groups_key(NULL, 0) &&
              !weir_groups_sampled(NULL, 0));
    stop(&self);
    stop(&other);
}
END_TEST

static weir_status fill_and_copy(const weir_allocator *allocator, void *query)
{
    weir_groups_options options = {sizeof options, allocator, 2};
    weir_groups *groups, *copy = NULL;
    weir_status status = weir_groups_create(query, &options, &groups, NULL);
    for (uint64_t key = 0; key < 50 && !status; key++) {
        status = weir_groups_add(groups, 0.5, &key, NULL, 1, NULL);
        if (key == 30)
            weir_groups_close(groups);
    }
    if (!status) {
        size_t length;
        unsigned char *bytes = saved_form(groups, &length);
        status = weir_groups_load(bytes, length, allocator, &copy, NULL);
        free(bytes);
    }
    weir_groups_destroy(copy);
    weir_groups_destroy(groups);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    weir_query *count;
    assert_ok(weir_query_create_count(NULL, &count, NULL));
    fail_each_allocation(fill_and_copy, count);
    weir_query_destroy(count);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(an_interval_reaches_the_kept_sum_only_if_few_are_expected);
    ADD_LOOP_TEST(a_group_of_one_tuple_is_covered_at_any_rate, 3);
    ADD_LOOP_TEST(a_released_table_opens, QUERIES);
    ADD_TESTS(
        a_worked_example_holds, a_group_that_is_missing_from_the_sample_may_be_gone,
        a_history_that_misleads_is_not_used, a_mean_follows_its_group_when_that_moves,
        a_mean_heeds_its_window_beside_a_long_history,
        a_mean_is_drawn_towards_the_whole_by_its_credibility,
        memory_follows_the_groups_that_are_alive, a_long_pane_takes_no_more_memory_than_a_short_one,
        damaged_bytes_are_refused_or_harmless, mistakes_are_refused, every_allocation_may_fail);
    ADD_LOOP_TEST(a_raw_group_is_answered_as_a_stream_of_its_own, QUERIES);
    ADD_LOOP_TEST(at_rate_one_every_group_is_exact_whatever_came_before, QUERIES);
    ADD_LOOP_TEST(steady_groups_gain_from_history_and_add_up, 6);
    ADD_LOOP_TEST(answers_follow_a_change_of_units, 7);
    ADD_LOOP_TEST(a_row_of_several_units_is_as_many_tuples, QUERIES);
    ADD_LOOP_TEST(a_loaded_table_goes_on_as_the_saved_one_does, QUERIES);
}
