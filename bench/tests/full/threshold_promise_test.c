/* Delta is promised for each query, so this measures the worst threshold of every method that makes
 * the promise, as well as all thresholds pooled. It prints the table of docs/correlated.md. */
#include "tests/correlated_support.h"

#include <gsl/gsl_cdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir/moments.h>

enum {
    SEEDS = 400,
    THRESHOLDS = 24,
    SHARDS = 16
};

/* The chance that a method whose every threshold fails exactly delta is called worse. */
#define FALSE_ALARM 0.01

/* The slow methods get short streams, which still fill them several times over. */
static const struct {
    const weir_correlated_method *method;
    weir_correlated_aggregate aggregate;
    double epsilon, delta;
    size_t tuples;
    double pooled; /* the share of delta that a stream's thresholds may fail together */
} subjects[] = {
    {&weir_coded_grid_correlated, WEIR_CORRELATED_F0, 0.05, 0.05, 100000, 0.6},
    {&weir_grid_correlated, WEIR_CORRELATED_F0, 0.05, 0.05, 20000, 1},
    {&weir_ads_correlated, WEIR_CORRELATED_F0, 0.2, 0.1, 10000, 1},
    {&weir_multilevel_correlated, WEIR_CORRELATED_F0, 0.2, 0.1, 5000, 1},
    {&weir_block_tree_correlated, WEIR_CORRELATED_F2, 0.2, 0.1, 100000, 0.6},
    {&weir_tree_correlated, WEIR_CORRELATED_F2, 0.2, 0.1, 10000, 0.6},
    {&weir_multilevel_correlated, WEIR_CORRELATED_F2, 0.3, 0.1, 2000, 1},
    {&weir_ads_correlated, WEIR_CORRELATED_RARITY, 0.1, 0.1, 5000, 1},
    {&weir_sampler_correlated, WEIR_CORRELATED_HEAVY_HITTERS, 0.1, 0.1, 3000, 1},
};

static const key_shape shapes[] = {KEYS_UNIFORM,  KEYS_ZIPF_1, KEYS_CORRELATED,
                                   KEYS_DISTINCT, KEYS_NINE,   KEYS_BURSTING};

/* The share of the seeds past which one of so many thresholds fails significantly more than delta.
 */
static double significant_share(double delta, double thresholds)
{
    unsigned failures = 0;
    while (gsl_cdf_binomial_Q(failures, delta, SEEDS) > FALSE_ALARM / thresholds)
        failures++;
    return (double)failures / SEEDS;
}

/* The hardest places are just below a tie, and the two ends of a burst. */
static test_truth truth_with_edges(const test_stream *stream,
                                   const weir_correlated_options *options, size_t spread)
{
    static const uint64_t edges[] = {
        40, 575, 1499, 5 * 256 - 1, 6 * 256 - 1, 65536 + 5 * 256 - 1, 65536 + 6 * 256 - 1};
    test_truth truth = test_truth_for(stream, options, spread);
    for (size_t i = 0; i < LENGTH(edges); i++) {
        test_stream below = {0, calloc(stream->count, sizeof(uint64_t)),
                             calloc(stream->count, sizeof(uint64_t)), NULL, stream->universe};
        for (size_t at = 0; at < stream->count; at++) {
            below.keys[below.count] = stream->keys[at];
            below.count += stream->values[at] <= edges[i];
        }
        if (below.count) {
            truth.thresholds[truth.count] = edges[i];
            truth.answers[truth.count++] = test_truth_for(&below, options, 1).answers[0];
        }
        test_stream_free(&below);
    }
    return truth;
}

START_TEST(no_threshold_fails_more_than_delta)
{
    size_t subject = _i / 2, shards = _i % 2 ? SHARDS : 1;
    weir_multilevel_options ranged = WEIR_MULTILEVEL_OPTIONS_INIT;
    ranged.min = 0;
    ranged.max = TEST_VALUE_LIMIT;
    test_recipe recipe = {subjects[subject].method, test_options(subjects[subject].aggregate, 0),
                          NULL};
    recipe.method_options = recipe.method == &weir_multilevel_correlated ? &ranged : NULL;
    recipe.options.epsilon = subjects[subject].epsilon;
    recipe.options.share = 0.1;
    double delta = recipe.options.delta = subjects[subject].delta, pooled = 0, doubtful = 0;
    /* To save time, shards get the random order alone. */
    size_t orders = shards == 1 ? COMMON_ORDERS : 1, streams = LENGTH(shapes) * orders;
    test_score worst = {0};
    for (size_t i = 0; i < streams; i++) {
        test_stream stream =
            test_stream_make(shapes[i / orders], i % orders, subjects[subject].tuples, 500000, 1);
        test_truth truth = truth_with_edges(&stream, &recipe.options, THRESHOLDS);
        test_score score = test_score_of(recipe, &stream, &truth, SEEDS, shards);
        pooled += score.failed / (double)streams;
        doubtful += score.doubtful / (double)streams;
        worst.failed = fmax(worst.failed, score.failed);
        worst.doubtful = fmax(worst.doubtful, score.doubtful);
        worst.worst_threshold = fmax(worst.worst_threshold, score.worst_threshold);
        worst.worst_unwarned = fmax(worst.worst_unwarned, score.worst_unwarned);
        test_stream_free(&stream);
    }
    printf("%-24s epsilon %-4g delta %-4g %2zu shards: failed %.1f%%, worst stream %.1f%%, worst "
           "threshold %.1f%%, not doubtful %.1f%%; doubtful %.1f%%, worst stream %.1f%%\n",
           test_recipe_name(&recipe), recipe.options.epsilon, delta, shards, 100 * pooled,
           100 * worst.failed, 100 * worst.worst_threshold, 100 * worst.worst_unwarned,
           100 * doubtful, 100 * worst.doubtful);
    fflush(stdout);
    double limit = significant_share(delta, (double)streams * THRESHOLDS);
    ck_assert_double_le(worst.worst_unwarned, limit);
    if (shards > 1)
        return;
    ck_assert_double_le(worst.worst_threshold, limit);
    ck_assert_double_le(worst.failed, subjects[subject].pooled * delta);
    ck_assert_double_le(worst.doubtful, delta / 2);
}
END_TEST

/* A burst that is harmless in each shard is 16 times as heavy once they merge, while distinct keys
 * grow only 4 times. It takes a long stream for one node to hold both. */
START_TEST(merged_bursts_are_answered_or_doubted)
{
    test_recipe recipe = {_i ? &weir_block_tree_correlated : &weir_tree_correlated,
                          test_options(WEIR_CORRELATED_F2, 2), NULL};
    test_stream stream = test_stream_make(KEYS_BURSTING, ORDER_RANDOM, 100000, 500000, 1);
    test_truth truth = truth_with_edges(&stream, &recipe.options, 60);
    test_score score = test_score_of(recipe, &stream, &truth, SEEDS, SHARDS);
    printf("%-24s long bursts, %d shards: failed %.1f%%, worst threshold %.1f%%, not doubtful "
           "%.1f%%; doubtful %.1f%%\n",
           test_recipe_name(&recipe), SHARDS, 100 * score.failed, 100 * score.worst_threshold,
           100 * score.worst_unwarned, 100 * score.doubtful);
    fflush(stdout);
    ck_assert_double_le(score.worst_unwarned,
                        significant_share(recipe.options.delta, (double)truth.count));
    test_stream_free(&stream);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(merged_bursts_are_answered_or_doubted, 2);
    ADD_LOOP_TEST(no_threshold_fails_more_than_delta, 2 * LENGTH(subjects));
}
