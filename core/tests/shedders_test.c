/* What every shedder promises, and what each promises alone. chances_test.c has their chances. */
#include "shedders/dice.h"
#include "tests/support.h"

#include <gsl/gsl_cdf.h>
#include <stdlib.h>
#include <string.h>
#include <weir/window.h>

enum {
    PANE = 1500,
    PANES = 4,
    TUPLES = PANE * PANES,
    COLUMNS = 2, /* a value, and the tuple's number */
    VARIANTS = 9
};

static const char *const variants[VARIANTS] = {"bernoulli", "skips",     "systematic",
                                               "blocks",    "reservoir", "by_value",
                                               "varopt",    "by_value",  "varopt"};

/* The last two variants have `plus_mean`. */
static weir_status create(int variant, const weir_allocator *allocator, uint64_t trial,
                          size_t lanes, weir_shedder **shedder)
{
    const weir_shedder_type *type =
        (const weir_shedder_type *)weir_registry_find(&weir_shedder_registry, variants[variant]);
    union {
        weir_shedder_options common;
        weir_by_value_options by_value;
        weir_varopt_options varopt;
    } options;
    memcpy(&options, type->descriptor.defaults, type->descriptor.options_size);
    options.common.allocator = allocator;
    options.common.trial = trial;
    if (type->pane_tuples)
        *type->pane_tuples(&options) = PANE;
    if (variant == VARIANTS - 2)
        options.by_value.plus_mean = true;
    if (variant == VARIANTS - 1)
        options.varopt.plus_mean = true;
    return weir_shedder_create_lanes(type, &options, lanes, shedder, NULL);
}

static double tuples[TUPLES * COLUMNS];
static const double pane_rates[PANES] = {0.05, 0.3, 1, 0.011};

/* A heavy tail, both signs, and zeros, some of them at the start. */
static void make_tuples(double scale)
{
    uint64_t state = 1;
    for (size_t i = 0; i < TUPLES; i++) {
        double size = i < 3 || i % 7 == 0 ? 0 : pow(weir_random_unit(&state), -0.8);
        tuples[i * COLUMNS] = scale * (i % 5 ? size : -size);
        tuples[i * COLUMNS + 1] = (double)i;
    }
}

typedef struct {
    double chances[TUPLES]; /* 0 for a dropped tuple */
    double sizes, dropped, dropped_sizes, dropped_squares;
} outcome;

static void record(const weir_kept *kept, outcome *found)
{
    for (size_t i = 0; i < kept->count; i++) {
        uint64_t number = kept->numbers[i];
        double chance = kept->chances ? kept->chances[i] : kept->rate;
        double size = kept->sizes ? kept->sizes[i] : 1;
        if (kept->tuples[i * COLUMNS] != tuples[number * COLUMNS] ||
            kept->tuples[i * COLUMNS + 1] != (double)number || found->chances[number] > 0 ||
            (i > 0 && number <= kept->numbers[i - 1]) || !(chance > 0 && chance <= 1) ||
            (chance < 1 && size / chance > kept->threshold * (1 + 1e-12)))
            ck_abort_msg("tuple %d is wrong", (int)number);
        found->chances[number] = chance;
        found->sizes += size;
    }
    found->dropped += kept->dropped;
    found->dropped_sizes += kept->dropped_sizes;
    found->dropped_squares += kept->dropped_squares;
}

/* Through the public calls, `step` tuples at a time. */
static weir_status shed_stream(weir_shedder *shedder, size_t step, outcome *found)
{
    memset(found, 0, sizeof *found);
    weir_kept kept = WEIR_KEPT_INIT;
    for (size_t first = 0; first < TUPLES;) {
        size_t left = PANE - first % PANE, count = left < step ? left : step;
        weir_status status =
            weir_shedder_offer(shedder, pane_rates[first / PANE], tuples + first * COLUMNS, COLUMNS,
                               count, &kept, NULL);
        if (!status && count == left) {
            record(&kept, found);
            status = weir_shedder_close(shedder, &kept, NULL);
        }
        if (status)
            return status;
        record(&kept, found);
        first += count;
    }
    return WEIR_OK;
}

static void shed_trial(int variant, uint64_t trial, size_t step, outcome *found)
{
    weir_shedder *shedder;
    assert_ok(create(variant, NULL, trial, 1, &shedder));
    assert_ok(shed_stream(shedder, step, found));
    weir_shedder_destroy(shedder);
}

static outcome one, other;

START_TEST(a_sample_depends_on_the_trial_but_not_on_calls_lanes_or_scale)
{
    make_tuples(1);
    shed_trial(_i, 2, PANE, &one);
    for (size_t step = 1; step < PANE; step *= 33) {
        shed_trial(_i, 2, step, &other);
        ck_assert_mem_eq(one.chances, other.chances, sizeof one.chances);
        assert_near(other.dropped_sizes, one.dropped_sizes, 1e-12);
    }
    shed_trial(_i, 3, PANE, &other);
    ck_assert_mem_ne(one.chances, other.chances, sizeof one.chances);

    weir_shedder *shedder;
    assert_ok(create(_i, NULL, 0, 3, &shedder));
    memset(&other, 0, sizeof other);
    for (size_t pane = 0; pane < PANES; pane++) {
        const weir_kept *kept;
        assert_ok(weir_shedder_offer_lanes(shedder, pane_rates[pane],
                                           tuples + pane * PANE * COLUMNS, COLUMNS, PANE, true,
                                           &kept, NULL));
        record(&kept[2], &other);
    }
    weir_shedder_destroy(shedder);
    ck_assert_mem_eq(&one, &other, sizeof one);

    /* With plus_mean, the zeros at the start have a size that does not scale. */
    make_tuples(0x1p-500);
    shed_trial(_i, 2, PANE, &other);
    size_t from = _i == VARIANTS - 1 ? 2 * PANE : 0;
    ck_assert_mem_eq(one.chances + from, other.chances + from, (TUPLES - from) * sizeof(double));
}
END_TEST

START_TEST(the_dropped_totals_are_those_of_the_tuples_not_kept)
{
    make_tuples(1);
    shed_trial(_i, 0, 100, &one);
    bool by_value = _i == 5 || _i == 6;
    double dropped = 0, sizes = 0, squares = 0;
    for (size_t i = 0; i < TUPLES; i++) {
        double size = by_value ? fabs(tuples[i * COLUMNS]) : 1, is_dropped = one.chances[i] == 0;
        dropped += is_dropped;
        sizes += is_dropped * size;
        squares += is_dropped * size * size;
        if (i / PANE == 2 && size > 0 && one.chances[i] != 1)
            ck_abort_msg("tuple %zu is not certain at rate 1", i);
    }
    ck_assert_double_eq(one.dropped, dropped);
    if (_i < VARIANTS - 2) {
        assert_near(one.dropped_sizes, sizes, 1e-12);
        assert_near(one.dropped_squares, squares, 1e-12);
    } else {
        shed_trial(_i, 1, 100, &other);
        assert_near(one.sizes + one.dropped_sizes, other.sizes + other.dropped_sizes, 1e-12);
    }
}
END_TEST

/* With the real dice. Each tuple's count over the trials is binomial, so the standardised squares
 * add up to their number on average; the terms are nearly independent, but for those of
 * `systematic`, which has only as many freedoms as there are tuples in a stride. */
START_TEST(each_tuple_is_kept_as_often_as_its_chance_says)
{
    enum {
        TRIALS = 400
    };
    make_tuples(1);
    static double chances[PANE], counts[PANE];
    memset(counts, 0, sizeof counts);
    weir_shedder *shedder;
    const weir_kept *kept;
    assert_ok(create(_i, NULL, 0, TRIALS, &shedder));
    assert_ok(weir_shedder_offer_lanes(shedder, 0.2137, tuples, COLUMNS, PANE, true, &kept, NULL));
    for (const weir_kept *lane = kept; lane < kept + TRIALS; lane++) {
        for (size_t i = 0; i < lane->count; i++) {
            chances[lane->numbers[i]] = lane->chances ? lane->chances[i] : lane->rate;
            counts[lane->numbers[i]]++;
        }
    }
    weir_shedder_destroy(shedder);
    double squares = 0, terms = 0, total = 0;
    for (size_t i = 0; i < PANE; i++) {
        total += counts[i];
        if (counts[i] > 0 && chances[i] < 1) {
            double mean = TRIALS * chances[i];
            squares += pow(counts[i] - mean, 2) / (mean * (1 - chances[i]));
            terms++;
        }
    }
    double freedom = _i == 2 ? 1 / 0.2137 : terms;
    ck_assert_double_lt(squares / terms, gsl_cdf_chisq_Qinv(1e-4, freedom) / freedom);
    /* by_value is off the rate by its memory of 8 tuples, times the log of its threshold's range.
     */
    ck_assert_double_eq_tol(total / TRIALS, 0.2137 * PANE, 8 * 2);
}
END_TEST

static weir_status shed_with(const weir_allocator *allocator, void *variant)
{
    weir_shedder *shedder;
    weir_status status = create(*(int *)variant, allocator, 0, 1, &shedder);
    if (!status)
        status = shed_stream(shedder, 700, &one);
    weir_shedder_destroy(shedder);
    return status;
}

START_TEST(each_allocation_may_fail)
{
    make_tuples(1);
    fail_each_allocation(shed_with, &_i);
}
END_TEST

START_TEST(bernoulli_offers_the_sample_that_it_selects)
{
    make_tuples(1);
    shed_trial(0, 0, 77, &one);
    weir_shedder *shedder;
    assert_ok(weir_shedder_create(NULL, &shedder, NULL));
    memset(&other, 0, sizeof other);
    for (size_t pane = 0; pane < PANES; pane++) {
        size_t positions[PANE], count;
        assert_ok(weir_shedder_select(shedder, pane_rates[pane], PANE, positions, &count, NULL));
        for (size_t i = 0; i < count; i++)
            other.chances[pane * PANE + positions[i]] = pane_rates[pane];
    }
    ck_assert_mem_eq(one.chances, other.chances, sizeof one.chances);
    weir_shedder_destroy(shedder);
}
END_TEST

START_TEST(exponentials_are_logarithms_of_rolls_with_the_same_bits_on_every_kernel)
{
    weir_dice plain = 7;
    for (int round = 0; round < 300; round++) {
        double variates[WEIR_KERNEL_COUNT][EXPONENTIALS_AT_ONCE];
        weir_dice advanced = plain;
        for (weir_kernel kernel = 0; kernel <= weir_kernel_best(); kernel++) {
            advanced = plain;
            weir_dice_roll_exponentials(&advanced, kernel, variates[kernel]);
            ck_assert_mem_eq(variates[kernel], variates[0], sizeof *variates);
        }
        for (size_t i = 0; i < EXPONENTIALS_AT_ONCE; i++)
            if (fabs(variates[0][i] / log(weir_dice_roll(&plain)) + 1) > 1e-13)
                ck_abort_msg("the variate %.17g is wrong", variates[0][i]);
        ck_assert_uint_eq(advanced, plain);
    }
}
END_TEST

START_TEST(by_value_steers_as_worked_by_hand_and_recovers_from_zeros)
{
    const double values[] = {100, 40, 1500, 0, 40}, chances[] = {0.25, 0.1, 1, 0, 4. / 45};
    weir_shedder *shedder;
    const weir_kept *kept;
    assert_ok(create(5, NULL, 0, 200, &shedder));
    assert_ok(weir_shedder_offer_lanes(shedder, 0.25, values, 1, 5, true, &kept, NULL));
    double seen[5] = {0};
    for (const weir_kept *lane = kept; lane < kept + 200; lane++)
        for (size_t i = 0; i < lane->count; i++)
            seen[lane->numbers[i]] = lane->chances[i];
    for (size_t i = 0; i < 5; i++)
        ck_assert_double_eq_tol(seen[i], chances[i], 1e-12);

    static double run[40000];
    assert_ok(weir_shedder_offer_lanes(shedder, 0.25, run, 1, LENGTH(run), true, &kept, NULL));
    ck_assert_uint_eq(kept->count, 0);
    for (size_t i = 0; i < 1000; i++)
        run[i] = 40;
    assert_ok(weir_shedder_offer_lanes(shedder, 0.25, run, 1, 1000, true, &kept, NULL));
    /* From its floor the threshold must grow by 2^22, at 8 extra tuples for each factor of e. */
    ck_assert_double_eq_tol((double)kept->count, 250 + 8 * log(0x1p22), 10);
    weir_shedder_destroy(shedder);
}
END_TEST

START_TEST(a_reservoir_carries_fractions_and_holds_only_its_sample)
{
    weir_counting_allocator counter;
    weir_counting_allocator_init(&counter);
    weir_reservoir_options options = WEIR_RESERVOIR_OPTIONS_INIT;
    options.allocator = &counter.allocator;
    options.pane_tuples = 25;
    weir_shedder *shedder;
    weir_kept kept = WEIR_KEPT_INIT;
    assert_ok(weir_shedder_create_reservoir(&options, &shedder, NULL));
    const size_t offers[] = {1000, 1, 0, 1, 1}, quotas[] = {3, 2, 0, 3, 2};
    for (size_t pane = 0; pane < LENGTH(offers); pane++) {
        for (size_t offer = 0; offer < offers[pane]; offer++)
            if (weir_shedder_offer(shedder, 0.1, tuples, 1, 10, &kept, NULL) || kept.count > 0)
                ck_abort();
        assert_ok(weir_shedder_close(shedder, &kept, NULL));
        ck_assert_uint_eq(kept.count, quotas[pane]);
        ck_assert_double_eq(kept.rate, kept.count ? quotas[pane] / (10.0 * offers[pane]) : 1);
    }
    ck_assert_uint_lt(counter.peak, 2000);
    weir_shedder_destroy(shedder);
}
END_TEST

START_TEST(a_pane_may_close_with_no_offer)
{
    weir_shedder *shedder;
    weir_query *sum;
    weir_window *window;
    const weir_summary *summary;
    weir_kept kept = WEIR_KEPT_INIT;
    assert_ok(create(_i, NULL, 0, 1, &shedder));
    assert_ok(weir_query_create_sum(NULL, &sum, NULL));
    assert_ok(weir_window_create(sum, NULL, &window, NULL));
    assert_ok(weir_shedder_close(shedder, &kept, NULL));
    ck_assert(kept.count == 0 && kept.dropped == 0 && kept.dropped_sizes == 0);
    assert_ok(weir_window_add_kept(window, &kept, NULL));
    assert_ok(weir_window_close(window, &summary, NULL));
    ck_assert_uint_eq(weir_summary_sampled(summary), 0);
    weir_window_destroy(window);
    weir_query_destroy(sum);
    weir_shedder_destroy(shedder);
}
END_TEST

static weir_status create_nothing(const weir_shedder_setting *setting, void **state,
                                  weir_error *error)
{
    (void)setting, (void)state, (void)error;
    return WEIR_OK;
}

static weir_status keep_the_largest(const weir_shedder_setting *setting, void *state,
                                    const weir_offer *offer, weir_picks *picks, weir_error *error)
{
    (void)state, (void)error;
    ck_assert(offer->closes && offer->count == PANE && weir_picks_reserve(picks, 1, setting->heap));
    size_t largest = 0;
    for (size_t i = 0; i < PANE; i++)
        if (offer->values[i * offer->stride] > offer->values[largest * offer->stride])
            largest = i;
    picks->numbers[picks->count++] = offer->first + largest;
    return WEIR_OK;
}

START_TEST(a_shedder_that_decides_by_pane_is_offered_each_whole)
{
    const weir_shedder_type type = {.descriptor = weir_bernoulli_shedder.descriptor,
                                    .decides = WEIR_DECIDES_BY_PANE,
                                    .reads_values = true,
                                    .create = create_nothing,
                                    .shed = keep_the_largest};
    make_tuples(1);
    weir_shedder *shedder;
    assert_ok(weir_shedder_create_lanes(&type, NULL, 1, &shedder, NULL));
    assert_ok(shed_stream(shedder, 77, &one));
    weir_shedder_destroy(shedder);
    ck_assert_double_eq(one.dropped, TUPLES - PANES);
    for (size_t first = 0; first < TUPLES; first += PANE) {
        double largest = 0, kept = 0;
        for (size_t i = first; i < first + PANE; i++) {
            largest = fmax(largest, tuples[i * COLUMNS]);
            kept += one.chances[i] > 0 ? tuples[i * COLUMNS] : 0;
        }
        ck_assert_double_eq(kept, largest);
    }
}
END_TEST

START_TEST(bad_calls_are_refused)
{
    weir_shedder *shedder;
    weir_error error;
    ck_assert_int_eq(weir_shedder_create_varopt(NULL, &shedder, &error), WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "pane_tuples is not set"));
    weir_by_value_options later = WEIR_BY_VALUE_OPTIONS_INIT;
    later.reserved[6] = true;
    ck_assert_int_eq(weir_shedder_create_by_value(&later, &shedder, NULL), WEIR_ERROR_ARGUMENT);
    assert_ok(weir_shedder_create_by_value(NULL, &shedder, NULL));
    weir_kept kept = WEIR_KEPT_INIT, unsized = {0};
    const double values[] = {1, NAN};
    const weir_status refused[] = {
        weir_shedder_create_skips(NULL, NULL, NULL),
        weir_shedder_create_systematic(NULL, NULL, NULL),
        weir_shedder_create_blocks(NULL, NULL, NULL),
        weir_shedder_offer(NULL, 0.5, values, 1, 1, &kept, NULL),
        weir_shedder_offer(shedder, 0.5, NULL, 1, 1, &kept, NULL),
        weir_shedder_offer(shedder, 0.5, values, 1, 1, NULL, NULL),
        weir_shedder_offer(shedder, 0.5, values, 1, 1, &unsized, NULL),
        weir_shedder_offer(shedder, 0, values, 1, 1, &kept, NULL),
        weir_shedder_offer(shedder, 0.5, values, 0, 1, &kept, NULL),
        weir_shedder_offer(shedder, 0.5, values, 1, 2, &kept, NULL),
        weir_shedder_close(NULL, &kept, NULL),
        weir_shedder_close(shedder, NULL, NULL),
    };
    for (size_t i = 0; i < LENGTH(refused); i++)
        ck_assert_int_eq(refused[i], WEIR_ERROR_ARGUMENT);
    assert_ok(weir_shedder_offer(shedder, 1, values, 1, 1, &kept, NULL));
    ck_assert_uint_eq(kept.numbers[0], 0);
    ck_assert_int_eq(weir_shedder_offer(shedder, 1, values, 2, 1, &kept, NULL),
                     WEIR_ERROR_MISMATCH);
    size_t position, count;
    ck_assert_int_eq(weir_shedder_select(shedder, 1, 1, &position, &count, NULL),
                     WEIR_ERROR_MISMATCH);
    weir_shedder_destroy(shedder);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(a_sample_depends_on_the_trial_but_not_on_calls_lanes_or_scale, VARIANTS);
    ADD_LOOP_TEST(the_dropped_totals_are_those_of_the_tuples_not_kept, VARIANTS);
    ADD_LOOP_TEST(each_tuple_is_kept_as_often_as_its_chance_says, VARIANTS);
    ADD_LOOP_TEST(each_allocation_may_fail, VARIANTS);
    ADD_LOOP_TEST(a_pane_may_close_with_no_offer, VARIANTS);
    ADD_TESTS(a_shedder_that_decides_by_pane_is_offered_each_whole,
              bernoulli_offers_the_sample_that_it_selects,
              exponentials_are_logarithms_of_rolls_with_the_same_bits_on_every_kernel,
              by_value_steers_as_worked_by_hand_and_recovers_from_zeros,
              a_reservoir_carries_fractions_and_holds_only_its_sample, bad_calls_are_refused);
}
