/* Ranges, rarity and heavy hitters, and what is peculiar to coded_grid, block_tree and bins. */
#include "correlated/distinct/coded_grid.h"
#include "correlated/front.h"
#include "internal/hash.h"
#include "sketches/blocks.h"
#include "tests/correlated_support.h"

#include <stdlib.h>
#include <string.h>
#include <weir/bins.h>

enum {
    UNIVERSE = 4000
};

static void count_keys(const test_stream *stream, uint64_t low, uint64_t high, double *frequencies)
{
    memset(frequencies, 0, UNIVERSE * sizeof *frequencies);
    for (size_t i = 0; i < stream->count; i++)
        if (low <= stream->values[i] && stream->values[i] <= high)
            frequencies[stream->keys[i]] += stream->weights ? stream->weights[i] : 1;
}

static double moment_between(const test_stream *stream, uint64_t low, uint64_t high, double k)
{
    double frequencies[UNIVERSE], sum = 0;
    count_keys(stream, low, high, frequencies);
    for (size_t key = 0; key < UNIVERSE; key++)
        sum += frequencies[key] ? pow(frequencies[key], k) : 0;
    return sum;
}

static const struct {
    const weir_correlated_method *method;
    weir_correlated_aggregate aggregate;
    double k;
    weir_predicate predicate;
} rangers[] = {{&weir_exact_correlated, WEIR_CORRELATED_F0, 0, WEIR_BETWEEN},
               {&weir_exact_correlated, WEIR_CORRELATED_F2, 2, WEIR_AT_LEAST},
               {&weir_tree_correlated, WEIR_CORRELATED_SUM, 1, WEIR_BETWEEN},
               {&weir_tree_correlated, WEIR_CORRELATED_F2, 2, WEIR_AT_LEAST},
               {&weir_block_tree_correlated, WEIR_CORRELATED_F2, 2, WEIR_BETWEEN},
               {&weir_bins_correlated, WEIR_CORRELATED_SUM, 1, WEIR_AT_LEAST},
               {&weir_bins_correlated, WEIR_CORRELATED_F0, 0, WEIR_BETWEEN},
               {&weir_bins_correlated, WEIR_CORRELATED_F2, 2, WEIR_BETWEEN}};

START_TEST(the_interval_of_a_range_holds_the_truth)
{
    enum {
        RANGES = 24,
        SEEDS = 10
    };
    test_recipe recipe = {rangers[_i].method, test_options(rangers[_i].aggregate, 0), NULL};
    recipe.options.predicate = rangers[_i].predicate;
    test_stream stream = test_stream_make(KEYS_ZIPF_1, ORDER_RANDOM, 10000, UNIVERSE, 1);
    test_stream_weigh(&stream, 3);
    bool is_exact = recipe.method == &weir_exact_correlated,
         is_certain = is_exact || rangers[_i].k == 1;
    int misses = 0, seeds = is_certain ? 1 : SEEDS;
    for (int seed = 0; seed < seeds; seed++, recipe.options.seed++) {
        weir_correlated *sketch = test_sketch_of(&recipe, &stream);
        for (size_t i = 0; i < RANGES; i++) {
            uint64_t low = stream.values[i] / 2, high = low + (TEST_VALUE_LIMIT >> (1 + i % 8));
            double truth = moment_between(&stream, low, high, rangers[_i].k);
            weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
            assert_ok(weir_correlated_between_uint(sketch, low, high, &answer, NULL));
            misses += truth < answer.low || truth > answer.high;
            ck_assert(answer.low <= answer.estimate && answer.estimate <= answer.high);
            ck_assert(!is_exact || answer.low == answer.high);
            if (i % 8 == 0) /* half of the values: the noise alone spans a factor of 1.5 */
                ck_assert_double_le(answer.high, 3 * answer.low);
            if (is_certain && !answer.doubtful)
                assert_near(answer.estimate, truth, recipe.options.epsilon);
        }
        weir_correlated_destroy(sketch);
    }
    ck_assert_int_le(misses, is_certain ? 0 : recipe.options.delta * RANGES * SEEDS);
    test_stream_free(&stream);
}
END_TEST

START_TEST(a_question_that_a_sketch_cannot_answer_is_refused)
{
    weir_correlated_options options = test_options(WEIR_CORRELATED_F0, 0);
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    weir_correlated *sketch;
    weir_error error;
    size_t count;
    assert_ok(weir_correlated_create(&weir_grid_correlated, &options, NULL, &sketch, NULL));
    ck_assert_int_eq(weir_correlated_between_uint(sketch, 1, 2, &answer, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_hitters_uint(sketch, 1, NULL, 0, &count, NULL),
                     WEIR_ERROR_ARGUMENT);
    weir_correlated_destroy(sketch);
    options.epsilon = 0.001;
    ck_assert_int_eq(
        weir_correlated_create(&weir_coded_grid_correlated, &options, NULL, &sketch, NULL),
        WEIR_ERROR_LIMIT);

    options.epsilon = 0.2;
    options.predicate = WEIR_BETWEEN;
    options.value_type = WEIR_VALUE_REAL;
    ck_assert_int_eq(weir_correlated_create(&weir_ads_correlated, &options, NULL, &sketch, &error),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "one threshold"));
    assert_ok(weir_correlated_create_bins(&options, NULL, &sketch, NULL));
    ck_assert_int_eq(weir_correlated_query_real(sketch, 1, &answer, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_between_real(sketch, 2, 1, &answer, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_between_real(sketch, 1, NAN, &answer, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_between_real(sketch, 1, 2, NULL, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_between_int(NULL, 1, 2, &answer, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_hitters_real(sketch, 1, NULL, 0, NULL, NULL),
                     WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_correlated_hitters_int(NULL, 1, NULL, 0, &count, NULL),
                     WEIR_ERROR_ARGUMENT);
    weir_correlated_destroy(sketch);
}
END_TEST

/* Rounds: the exact method, then the sampler without weights and with them. */
START_TEST(heavy_keys_are_listed_and_light_ones_are_not)
{
    enum {
        SEEDS = 20,
        MOST = 50
    };
    test_recipe recipe = {_i ? &weir_sampler_correlated : &weir_exact_correlated,
                          test_options(WEIR_CORRELATED_HEAVY_HITTERS, 0), NULL};
    double share = recipe.options.share = 1.0 / MOST, frequencies[UNIVERSE], total = 0;
    recipe.options.epsilon = 0.05;
    recipe.options.predicate = WEIR_AT_LEAST;
    test_stream stream = test_stream_make(KEYS_ZIPF_1, ORDER_RANDOM, 20000, UNIVERSE, 1);
    if (_i != 1)
        test_stream_weigh(&stream, 1500);
    for (size_t i = 0; stream.weights && i < stream.count; i++)
        stream.weights[i] *=
            stream.keys[i] == 200 ? 300 : 1; /* heavy by weight, and not by count */
    count_keys(&stream, TEST_VALUE_LIMIT / 2, UINT64_MAX, frequencies);
    int heavy = 0, at_least_share = 0, found = 0, light = 0, listed = 0, uncovered = 0;
    for (size_t key = 0; key < UNIVERSE; key++)
        total += frequencies[key];
    for (size_t key = 0; key < UNIVERSE; key++) {
        heavy += frequencies[key] >= 2 * share * total;
        at_least_share += frequencies[key] >= share * total;
    }
    for (int seed = 0; seed < SEEDS; seed++, recipe.options.seed++) {
        weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 1 + seed % 3, 1000);
        weir_heavy_hitter hitters[MOST];
        size_t count, needed;
        assert_ok(weir_correlated_hitters_uint(sketch, TEST_VALUE_LIMIT / 2, hitters, MOST, &count,
                                               NULL));
        ck_assert_int_eq(
            weir_correlated_hitters_uint(sketch, TEST_VALUE_LIMIT / 2, hitters, 0, &needed, NULL),
            WEIR_ERROR_LIMIT);
        assert_ok(
            weir_correlated_hitters_uint(sketch, TEST_VALUE_LIMIT / 2, NULL, 0, &needed, NULL));
        ck_assert(needed == count && (_i || (int)count == at_least_share));
        ck_assert_double_eq(test_answer(sketch, TEST_VALUE_LIMIT / 2).estimate, hitters[0].share);
        for (size_t i = 0; i < count; i++, listed++) {
            double truth = frequencies[hitters[i].key] / total;
            found += truth >= 2 * share;
            light += truth <= share / 2;
            uncovered += truth < hitters[i].low || truth > hitters[i].high;
            ck_assert(hitters[i].share >= share &&
                      (!i || hitters[i].share <= hitters[i - 1].share));
            ck_assert_double_le(hitters[i].high - hitters[i].share, recipe.options.epsilon);
        }
        weir_correlated_destroy(sketch);
    }
    double delta = _i ? recipe.options.delta : 0;
    ck_assert(heavy >= 2 && found >= (1 - delta) * heavy * SEEDS);
    ck_assert(light <= delta * listed && uncovered <= delta * listed);
    test_stream_free(&stream);
}
END_TEST

/* Every key holds just half of the share, so each may be listed with a chance of at most delta. */
START_TEST(keys_of_half_the_share_are_seldom_listed)
{
    enum {
        KEYS = 200
    };
    test_recipe recipe = {&weir_sampler_correlated, test_options(WEIR_CORRELATED_HEAVY_HITTERS, 0),
                          NULL};
    recipe.options.share = 2.0 / KEYS;
    test_stream stream = test_stream_make(KEYS_DISTINCT, ORDER_RANDOM, 100 * KEYS, KEYS, 1);
    weir_correlated *sketch = test_sketch_of(&recipe, &stream);
    size_t count;
    assert_ok(weir_correlated_hitters_uint(sketch, UINT64_MAX, NULL, 0, &count, NULL));
    ck_assert_double_le(count, recipe.options.delta * KEYS);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

/* At about 1.25 tuples a key, half of the keys occur once, where a share's variance is greatest. */
START_TEST(the_interval_of_rarity_holds_the_truth)
{
    test_recipe recipe = {&weir_ads_correlated, test_options(WEIR_CORRELATED_RARITY, 0), NULL};
    test_stream stream = test_stream_make(KEYS_UNIFORM, ORDER_RANDOM, 1250, 1000, 1);
    test_truth truth = test_truth_for(&stream, &recipe.options, 1);
    ck_assert_double_le(test_score_of(recipe, &stream, &truth, 400, 1).uncovered,
                        recipe.options.delta);
    test_stream_free(&stream);
}
END_TEST

/* 100,000 keys are sure to fill the first row, so a cell there that is in doubt is no evidence. */
START_TEST(an_unsure_cell_of_a_full_row_counts_as_occupied)
{
    weir_grid_shape shape = {WEIR_GRID_MAX_ROWS, 880};
    weir_grid_tally tally = {0};
    for (uint32_t row = 0; row < shape.rows; row++)
        tally.occupied[row] =
            (size_t)round(shape.columns * -expm1(-ldexp(1e5, -1 - (int)row) / shape.columns));
    tally.unsure[0] = 20;
    tally.occupied[0] -= tally.unsure[0];
    assert_near(weir_grid_likeliest_keys(shape, &(weir_level){0}, &tally), 1e5, 0.01);
}
END_TEST

/* The sample is the selected keys of the lowest ranks, which brute force finds as well. */
START_TEST(rarity_is_that_of_the_lowest_ranked_keys)
{
    test_recipe recipe = {&weir_ads_correlated, test_options(WEIR_CORRELATED_RARITY, 0), NULL};
    test_stream stream = test_stream_make(KEYS_UNIFORM, _i % COMMON_ORDERS, 8000, UNIVERSE, 1);
    if (_i >= COMMON_ORDERS)
        test_stream_weigh(&stream, 2);
    weir_correlated *sketch =
        test_sketch_of_shards(&recipe, &stream, _i < COMMON_ORDERS ? 1 : 5, 100);
    int sample = 26; /* 1.2 x 1.645^2 / (4 x 0.2^2) + 1 / 0.2 */
    uint64_t salt = weir_salt(&sketch->copies->setup);
    for (size_t i = 0; i < 12; i++) {
        double frequencies[UNIVERSE], once = 0;
        int drawn = 0;
        uint64_t threshold = stream.values[600 * i];
        count_keys(&stream, 0, threshold, frequencies);
        for (; drawn < sample; drawn++) {
            size_t lowest = UNIVERSE;
            for (size_t key = 0; key < UNIVERSE; key++)
                if (frequencies[key] &&
                    (lowest == UNIVERSE || weir_mix(key ^ salt) < weir_mix(lowest ^ salt)))
                    lowest = key;
            if (lowest == UNIVERSE)
                break;
            once += frequencies[lowest] == 1;
            frequencies[lowest] = 0;
        }
        ck_assert_double_eq(test_answer(sketch, threshold).estimate, once / drawn);
    }
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

/* Every cell's interval holds its least value, and few straddle any threshold. */
START_TEST(a_coded_grid_encloses_the_plain_one)
{
    test_recipe recipe = {&weir_coded_grid_correlated, test_options(WEIR_CORRELATED_F0, 0), NULL};
    recipe.options.epsilon = recipe.options.delta = 0.05;
    test_stream stream = test_stream_make(KEYS_UNIFORM, _i % VALUE_ORDERS, 30000, 500000, 1);
    size_t shards = _i < 2 * VALUE_ORDERS ? 1 : 4, occupied = 0, stored = 0;
    weir_correlated *sketch =
        test_sketch_of_shards(&recipe, &stream, shards, _i < VALUE_ORDERS ? 10000 : 7);
    const weir_coded_grid *grid = sketch->copies->state;
    ck_assert_uint_eq(grid->shape.columns, 880); /* 1.05 x 0.4215 x (2.229 / 0.05)^2 */
    size_t cells = (size_t)grid->shape.rows * grid->shape.columns;
    uint64_t *least = memset(malloc(cells * sizeof *least), 0xff, cells * sizeof *least);
    for (size_t i = 0; i < stream.count; i++) {
        uint64_t *cell =
            &least[weir_grid_cell(grid->shape, weir_mix(stream.keys[i] ^ weir_salt(grid->setup)))];
        occupied += *cell == UINT64_MAX;
        *cell = stream.values[i] < *cell ? stream.values[i] : *cell;
    }
    for (size_t place = 0; place < weir_coded_cell_count(grid); place++) {
        weir_coded_interval interval = grid->intervals[grid->codes[place]];
        uint64_t value = least[weir_coded_cell_at(grid, place)];
        stored += grid->codes[place] && interval.least <= value && value <= interval.largest;
    }
    ck_assert_uint_eq(stored, occupied);
    for (size_t i = 0; shards == 1 && i < 30; i++)
        ck_assert(!test_answer(sketch, stream.values[1000 * i]).doubtful);
    /* Early on a key fills a cell of its own, so epsilon / 2 of the cells may straddle. */
    assert_near(weir_coded_allowance(grid, 100), 2.5, 0.05);
    assert_near(weir_coded_allowance(grid, 100000), 0.025 * 880 / log(2), 1e-9);
    if (_i < COMMON_ORDERS)
        ck_assert_uint_le(weir_correlated_bytes(sketch), 40000);
    free(least);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

/* What a plain array of counters makes of the tuples up to the threshold. */
static double blocks_estimate(const weir_correlated *sketch, const test_stream *stream,
                              uint64_t threshold)
{
    weir_moment_family family = weir_blocks_family_for(&sketch->copies->setup);
    double counters[256] = {0}, sum = 0;
    ck_assert_uint_eq(family.counters, LENGTH(counters));
    for (size_t i = 0; i < stream->count; i++) {
        uint64_t hash = weir_mix(stream->keys[i] ^ family.salt);
        double weight = stream->values[i] > threshold ? 0
                        : stream->weights             ? stream->weights[i]
                                                      : 1;
        for (size_t lane = 0; lane < 16; lane++)
            counters[(hash >> 60) * 16 + lane] += hash >> lane & 1 ? -weight : weight;
    }
    for (size_t i = 0; i < LENGTH(counters); i++)
        sum += counters[i] * counters[i] / 16;
    return sum;
}

/* Rounds go through the orders, with weights that need counters of every width. */
START_TEST(a_block_tree_loses_no_tuple_and_few_straddle)
{
    test_recipe recipe = {&weir_block_tree_correlated, test_options(WEIR_CORRELATED_F2, 2), NULL};
    test_stream stream = test_stream_make(_i % 2 ? KEYS_BURSTING : KEYS_UNIFORM,
                                          _i / 2 % VALUE_ORDERS, 50000, UNIVERSE, 1);
    static const int heaviest[] = {0, 100, 0, 1000000, INT32_MAX};
    if (heaviest[_i % 5])
        test_stream_weigh(&stream, heaviest[_i % 5]);
    weir_correlated *fed = test_sketch_of_shards(&recipe, &stream, 1, _i % 3 ? 20000 : 3), *sketch;
    size_t length;
    unsigned char *saved = test_saved(fed, &length);
    assert_ok(weir_correlated_load(saved, length, NULL, &sketch, NULL));
    assert_near(test_answer(sketch, UINT64_MAX).estimate,
                blocks_estimate(sketch, &stream, UINT64_MAX), 1e-12);
    for (size_t i = 0; i < 8; i++) {
        uint64_t threshold = stream.values[6000 * i];
        weir_correlated_answer answer = test_answer(sketch, threshold);
        ck_assert_double_eq(answer.estimate, test_answer(fed, threshold).estimate);
        /* The lean rule allows a tenth, and tuples that came later a little more. */
        assert_near(answer.estimate, blocks_estimate(sketch, &stream, threshold), 0.15);
    }
    free(saved);
    weir_correlated_destroy(fed);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

/* The audit takes back a burst that would swamp its leaf, so a threshold beside it stays sharp. */
START_TEST(a_late_burst_does_not_blur_its_neighbours)
{
    test_recipe recipe = {&weir_block_tree_correlated, test_options(WEIR_CORRELATED_F2, 2), NULL};
    test_stream stream = test_stream_make(KEYS_UNIFORM, ORDER_RANDOM, 60000, UNIVERSE, 1);
    uint64_t place = 700001;
    for (size_t i = 50000; i < stream.count; i += 4) {
        stream.keys[i] = 0;
        stream.values[i] = place;
    }
    weir_correlated *sketch = test_sketch_of_shards(&recipe, &stream, 1, 10000);
    for (uint64_t threshold = place - 1; threshold <= place; threshold++)
        assert_near(test_answer(sketch, threshold).estimate,
                    blocks_estimate(sketch, &stream, threshold), 0.15);
    weir_correlated_destroy(sketch);
    test_stream_free(&stream);
}
END_TEST

START_TEST(bins_are_equal_ranges_that_an_outlier_does_not_spoil)
{
    enum {
        COUNT = 1026
    };
    weir_correlated_options options = test_options(WEIR_CORRELATED_COUNT, 1);
    options.value_type = WEIR_VALUE_REAL;
    options.predicate = _i;
    weir_bins_options bins = {sizeof bins, 10};
    double values[COUNT] = {-INFINITY, 1e300};
    for (size_t i = 2; i < COUNT; i++)
        values[i] = (double)((i - 2) * 37 % 1024) / 8 - 64; /* 8 bins of width 16 */
    weir_correlated *sketch;
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    assert_ok(weir_correlated_create_bins(&options, &bins, &sketch, NULL));
    assert_ok(weir_correlated_update_real(sketch, NULL, values, NULL, COUNT, NULL));
    assert_ok(weir_correlated_between_real(sketch, -16, 31.9, &answer, NULL));
    ck_assert(answer.low == 384 && answer.high == 384 && !answer.doubtful);
    assert_ok(weir_correlated_between_real(sketch, -4, 20, &answer, NULL));
    ck_assert(answer.low == 128 && answer.high == 384 && answer.doubtful);
    assert_near(answer.estimate, 193, 0.01);
    weir_correlated_destroy(sketch);
}
END_TEST

/* Over the seeds, the registers' estimate has no bias, and the variance that sizes them. */
START_TEST(the_registers_of_bins_count_distinct_keys)
{
    enum {
        SEEDS = 200
    };
    size_t keys = _i ? 3000 : 60;
    test_recipe recipe = {&weir_bins_correlated, test_options(WEIR_CORRELATED_F0, 0), NULL};
    test_stream stream = test_stream_make(KEYS_DISTINCT, ORDER_TIED, keys, UNIVERSE, 1);
    double mean = 0, square = 0, variance = 1.08 / 88;
    for (int seed = 0; seed < SEEDS; seed++, recipe.options.seed++) {
        weir_correlated *sketch = test_sketch_of(&recipe, &stream);
        double error = test_answer(sketch, UINT64_MAX).estimate / (double)keys - 1;
        mean += error / SEEDS;
        square += error * error / SEEDS;
        weir_correlated_destroy(sketch);
    }
    ck_assert_double_le(fabs(mean), 1.1 / 88 + 3 * sqrt(variance / SEEDS));
    ck_assert_double_le(square, variance * (1 + 3 * sqrt(2.0 / SEEDS)));
    test_stream_free(&stream);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(the_interval_of_a_range_holds_the_truth, LENGTH(rangers));
    ADD_TESTS(a_question_that_a_sketch_cannot_answer_is_refused,
              a_late_burst_does_not_blur_its_neighbours, keys_of_half_the_share_are_seldom_listed,
              the_interval_of_rarity_holds_the_truth,
              an_unsure_cell_of_a_full_row_counts_as_occupied);
    ADD_LOOP_TEST(heavy_keys_are_listed_and_light_ones_are_not, 3);
    ADD_LOOP_TEST(rarity_is_that_of_the_lowest_ranked_keys, 2 * COMMON_ORDERS);
    ADD_LOOP_TEST(a_coded_grid_encloses_the_plain_one, 2 * VALUE_ORDERS + 2);
    ADD_LOOP_TEST(a_block_tree_loses_no_tuple_and_few_straddle, 2 * VALUE_ORDERS);
    ADD_LOOP_TEST(bins_are_equal_ranges_that_an_outlier_does_not_spoil, 2);
    ADD_LOOP_TEST(the_registers_of_bins_count_distinct_keys, 2);
}
