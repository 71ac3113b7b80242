#include "tests/correlated_support.h"

#include "base/records.h"
#include "internal/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weir/moments.h>

const char *const key_shape_names[] = {"uniform", "zipf 1",     "zipf 2",   "fewer", "distinct",
                                       "nine",    "correlated", "bursting", "hidden"};
const char *const value_order_names[] = {"random",     "ascending", "descending", "tied",
                                         "converging", "diverging", "sawtooth",   "zooming"};
const char *const moment_variant_names[] = {"lean tree", "strict tree", "multilevel"};

/* Where a tuple falls in the range of the values, from 0 to 1. */
static double place_in_range(value_order order, size_t index, double done, double unit)
{
    switch (order) {
    case ORDER_ASCENDING:
        return done;
    case ORDER_DESCENDING:
        return 1 - done;
    case ORDER_CONVERGING:
        return index % 2 ? done / 2 : 1 - done / 2;
    case ORDER_DIVERGING:
        return 0.5 + (index % 2 ? done : -done) / 2;
    case ORDER_SAWTOOTH:
        return fmod(37 * done, 1);
    case ORDER_ZOOMING:
        return 0.618 + (unit - 0.618) * ldexp(1, -(int)(17 * done));
    default:
        return unit;
    }
}

static uint64_t draw_value(value_order order, size_t index, size_t count, uint64_t *random)
{
    double unit = weir_random_unit(random), done = ((double)index + unit) / (double)count;
    if (order != ORDER_TIED)
        return (uint64_t)(place_in_range(order, index, done, unit) * TEST_VALUE_LIMIT);
    return unit < 0.4    ? 40
           : unit < 0.55 ? 576
           : unit < 0.85 ? 1500
                         : 40 + weir_random_next(random) % 1460;
}

/* By rejection from the density x^-exponent, for an exponent of 1 or 2. */
static uint64_t draw_zipf(int exponent, size_t universe, uint64_t *random)
{
    for (;;) {
        double unit = weir_random_unit(random), end = (double)universe + 1;
        double rank = floor(exponent == 1 ? pow(end, unit) : 1 / (1 - unit * (1 - 1 / end)));
        double accepted =
            exponent == 1 ? log(2) / (rank * log1p(1 / rank)) : (rank + 1) / (2 * rank);
        if (rank < end && weir_random_unit(random) < accepted)
            return (uint64_t)rank - 1;
    }
}

static uint64_t draw_key(key_shape shape, const test_stream *stream, size_t index, uint64_t *random)
{
    size_t universe = stream->universe;
    uint64_t value = stream->values[index], any = weir_random_next(random);
    double mean = (double)stream->count / (double)universe;
    switch (shape) {
    case KEYS_ZIPF_1:
    case KEYS_ZIPF_2:
        return draw_zipf(shape == KEYS_ZIPF_1 ? 1 : 2, universe, random);
    case KEYS_FEWER:
        return any % (universe / 50);
    case KEYS_DISTINCT:
        return index % universe;
    case KEYS_NINE:
        return any % 9;
    case KEYS_CORRELATED:
        return (value * 500 / TEST_VALUE_LIMIT * 8 + any % 8) % universe;
    case KEYS_BURSTING:
        return value % 65536 / 256 == 5 ? 0 : index % universe;
    case KEYS_HIDDEN:
        return weir_random_unit(random) * (double)stream->count <
                       cbrt((double)universe * mean * (1 + mean * (3 + mean)))
                   ? 0
                   : any % universe;
    default:
        return any % universe;
    }
}

test_stream test_stream_make(key_shape keys, value_order order, size_t count, size_t universe,
                             uint64_t seed)
{
    test_stream stream = {count, calloc(count + 1, sizeof(uint64_t)),
                          calloc(count + 1, sizeof(uint64_t)), NULL, universe};
    uint64_t random = weir_seed_branch(seed, keys * VALUE_ORDERS + order);
    for (size_t i = 0; i < count; i++) {
        stream.values[i] = draw_value(order, i, count, &random);
        stream.keys[i] = draw_key(keys, &stream, i, &random);
    }
    return stream;
}

void test_stream_weigh(test_stream *stream, int heaviest)
{
    stream->weights = calloc(stream->count + 1, sizeof(double));
    for (size_t i = 0; i < stream->count; i++)
        stream->weights[i] = (double)(1 + weir_mix(i + 1) % heaviest);
}

void test_stream_free(test_stream *stream)
{
    free(stream->keys);
    free(stream->values);
    free(stream->weights);
}

static double power_of(double frequency, const weir_correlated_options *options)
{
    if (options->aggregate == WEIR_CORRELATED_FK)
        return pow(frequency, options->k);
    if (options->aggregate == WEIR_CORRELATED_F2)
        return frequency * frequency;
    if (options->aggregate == WEIR_CORRELATED_RARITY)
        return frequency == 1;
    return options->aggregate == WEIR_CORRELATED_F0 ? frequency > 0 : frequency;
}

test_truth test_truth_for(const test_stream *stream, const weir_correlated_options *options,
                          size_t thresholds)
{
    size_t count = stream->count;
    uint64_t mask = options->predicate == WEIR_AT_LEAST ? UINT64_MAX : 0;
    struct {
        uint64_t value, index;
        double answer;
    } *sorted = calloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[i].value = stream->values[i] ^ mask;
        sorted[i].index = i;
    }
    weir_sort_records(sorted, count, sizeof *sorted);

    test_truth truth = {.count = thresholds};
    double *frequencies = calloc(stream->universe, sizeof *frequencies), answer = 0, greatest = 0;
    bool weighs = stream->weights && options->aggregate != WEIR_CORRELATED_COUNT;
    for (size_t i = 0; i < count; i++) {
        double *frequency = &frequencies[stream->keys[sorted[i].index]];
        truth.distinct_keys += *frequency == 0;
        answer -= power_of(*frequency, options);
        *frequency += weighs ? stream->weights[sorted[i].index] : 1;
        sorted[i].answer = answer += power_of(*frequency, options);
        greatest = fmax(greatest, *frequency);
        if (options->aggregate == WEIR_CORRELATED_RARITY)
            sorted[i].answer /= (double)truth.distinct_keys;
        if (options->aggregate == WEIR_CORRELATED_HEAVY_HITTERS)
            sorted[i].answer = greatest / answer;
    }
    for (size_t i = 0; i < thresholds; i++) {
        double share = (double)(i + 1) / (double)thresholds, last = (double)count;
        size_t rank = (size_t)fmin(last, i % 2 ? ceil(share * last) : pow(last, share));
        uint64_t value = sorted[rank - 1].value;
        truth.thresholds[i] = value ^ mask;
        truth.answers[i] =
            sorted[weir_count_records_to(sorted, count, sizeof *sorted, value) - 1].answer;
    }
    free(frequencies);
    free(sorted);
    return truth;
}

weir_correlated_options test_options(weir_correlated_aggregate aggregate, double k)
{
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    options.aggregate = aggregate;
    options.k = k;
    options.value_type = WEIR_VALUE_UINT;
    options.epsilon = 0.2;
    options.delta = 0.1;
    return options;
}

static bool find_contract(int index, test_recipe *recipe)
{
    static const struct {
        weir_correlated_aggregate aggregate;
        double k;
    } asked[] = {{WEIR_CORRELATED_COUNT, 1},        {WEIR_CORRELATED_SUM, 1},
                 {WEIR_CORRELATED_F0, 0},           {WEIR_CORRELATED_F2, 2},
                 {WEIR_CORRELATED_FK, 3},           {WEIR_CORRELATED_FK, 4},
                 {WEIR_CORRELATED_FK, 1.5},         {WEIR_CORRELATED_RARITY, 0},
                 {WEIR_CORRELATED_HEAVY_HITTERS, 0}};
    for (const weir_descriptor *const *entry = weir_correlated_methods.entries; *entry; entry++)
        for (size_t i = 0; i < LENGTH(asked); i++) {
            *recipe = (test_recipe){(const weir_correlated_method *)*entry,
                                    test_options(asked[i].aggregate, asked[i].k), NULL};
            if (weir_correlated_engine_for(recipe->method, &recipe->options) && !index--)
                return true;
        }
    return false;
}

int test_contract_count(void)
{
    int count = 0;
    for (test_recipe recipe; find_contract(count, &recipe);)
        count++;
    return count;
}

test_recipe test_contract_recipe(int index)
{
    static max_align_t storage[16];
    test_recipe recipe;
    ck_assert(find_contract(index, &recipe));
    const weir_descriptor *descriptor = &recipe.method->descriptor;
    if (!descriptor->options_size)
        return recipe;
    ck_assert_uint_le(descriptor->options_size, sizeof storage);
    assert_ok(weir_options_load(descriptor, NULL, storage, NULL));
    for (const weir_param *param = descriptor->params; param && param->name; param++) {
        void *field = (char *)storage + param->offset;
        if (strcmp(param->name, "max_keys") == 0)
            *(int64_t *)field = CONTRACT_KEYS;
        if (strcmp(param->name, "min") == 0 || strcmp(param->name, "max") == 0)
            *(double *)field = strcmp(param->name, "min") == 0 ? 0 : TEST_VALUE_LIMIT;
    }
    recipe.method_options = storage;
    return recipe;
}

const char *test_recipe_name(const test_recipe *recipe)
{
    static char name[64];
    int length = snprintf(name, sizeof name, "%s-%s", recipe->method->descriptor.name,
                          weir_correlated_aggregate_names[recipe->options.aggregate]);
    if (recipe->options.aggregate == WEIR_CORRELATED_FK)
        snprintf(name + length, sizeof name - length, "%g", recipe->options.k);
    return name;
}

/* Check's own assertions each write to a pipe, which is too slow for inner loops. */
static void require_ok(weir_status status, const weir_error *error)
{
    if (status)
        ck_abort_msg("%s", error->message);
}

weir_correlated *test_sketch_of_shards(const test_recipe *recipe, const test_stream *stream,
                                       size_t shards, size_t run)
{
    weir_error error;
    weir_correlated *whole = NULL;
    for (size_t shard = 0; shard < shards; shard++) {
        weir_correlated *part;
        require_ok(weir_correlated_create(recipe->method, &recipe->options, recipe->method_options,
                                          &part, &error),
                   &error);
        for (size_t at = shard * run; at < stream->count; at += shards * run)
            require_ok(weir_correlated_update_uint(
                           part, stream->keys + at, stream->values + at,
                           stream->weights ? stream->weights + at : NULL,
                           run < stream->count - at ? run : stream->count - at, &error),
                       &error);
        if (whole) {
            require_ok(weir_correlated_merge(whole, part, &error), &error);
            weir_correlated_destroy(part);
        } else
            whole = part;
    }
    return whole;
}

weir_correlated *test_sketch_of(const test_recipe *recipe, const test_stream *stream)
{
    return test_sketch_of_shards(recipe, stream, 1, stream->count);
}

weir_correlated_answer test_answer(weir_correlated *sketch, uint64_t threshold)
{
    weir_error error;
    weir_correlated_answer answer = WEIR_CORRELATED_ANSWER_INIT;
    require_ok(weir_correlated_query_uint(sketch, threshold, &answer, &error), &error);
    return answer;
}

unsigned char *test_saved(weir_correlated *sketch, size_t *length)
{
    weir_error error;
    require_ok(weir_correlated_save(sketch, NULL, 0, length, &error), &error);
    unsigned char *saved = malloc(*length);
    require_ok(weir_correlated_save(sketch, saved, *length, length, &error), &error);
    return saved;
}

test_score test_score_of(test_recipe recipe, const test_stream *stream, const test_truth *truth,
                         int seeds, size_t shards)
{
    test_score score = {0};
    bool additive = weir_correlated_is_share(recipe.options.aggregate);
    int failures[MAX_THRESHOLDS] = {0}, unwarned[MAX_THRESHOLDS] = {0};
    for (int seed = 1; seed <= seeds; seed++, recipe.options.seed++) {
        size_t share = (stream->count + shards - 1) / shards;
        size_t run = shards == 1 || seed % 2 ? share : 8 + (size_t)seed;
        weir_correlated *sketch = test_sketch_of_shards(&recipe, stream, shards, run);
        for (size_t i = 0; i < truth->count; i++) {
            weir_correlated_answer answer = test_answer(sketch, truth->thresholds[i]);
            double exact = truth->answers[i],
                   error = fabs(answer.estimate - exact) / (additive ? 1 : exact);
            bool failed = !(error <= recipe.options.epsilon);
            score.failed += failed;
            score.doubtful += answer.doubtful;
            failures[i] += failed;
            unwarned[i] += failed && !answer.doubtful;
            score.uncovered +=
                !(answer.low <= exact * (1 + 1e-12) && exact * (1 - 1e-12) <= answer.high);
            score.worst = fmax(score.worst, error);
        }
        weir_correlated_destroy(sketch);
    }
    for (size_t i = 0; i < truth->count; i++) {
        score.worst_threshold = fmax(score.worst_threshold, (double)failures[i] / seeds);
        score.worst_unwarned = fmax(score.worst_unwarned, (double)unwarned[i] / seeds);
    }
    score.doubtful /= seeds * (double)truth->count;
    score.failed /= seeds * (double)truth->count;
    score.uncovered /= seeds * (double)truth->count;
    return score;
}

test_score test_moment_score(moment_variant variant, weir_correlated_options options,
                             const test_stream *stream, size_t thresholds, int seeds, size_t shards)
{
    test_truth truth = test_truth_for(stream, &options, thresholds);
    weir_tree_options tree = WEIR_TREE_OPTIONS_INIT;
    weir_multilevel_options multilevel = WEIR_MULTILEVEL_OPTIONS_INIT;
    tree.profile = variant == BY_STRICT_TREE ? WEIR_TREE_STRICT : WEIR_TREE_LEAN;
    tree.max_keys = multilevel.max_keys = truth.distinct_keys;
    for (size_t i = 0; i < stream->count; i++) {
        multilevel.min = fmin(multilevel.min, (double)stream->values[i]);
        multilevel.max = fmax(multilevel.max, (double)stream->values[i]);
    }
    test_recipe recipe = {&weir_tree_correlated, options, &tree};
    if (variant == BY_MULTILEVEL)
        recipe = (test_recipe){&weir_multilevel_correlated, options, &multilevel};
    return test_score_of(recipe, stream, &truth, seeds, shards);
}
