/* Sketches that earlier releases saved must still open, answer as they did, and merge with new
 * ones.
 *
 * A fixture is never rewritten. To add those of a new method, run this with WEIR_ADD_FIXTURES set.
 */
#include "tests/correlated_support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weir/histogram.h>
#include <weir/moments.h>

enum {
    MAX_FIXTURE_BYTES = 1 << 16,
    ANSWERS = 3
};

static const uint64_t thresholds[ANSWERS] = {20000, 300000, UINT64_MAX};

static test_stream fixture_stream(void)
{
    test_stream stream = test_stream_make(KEYS_UNIFORM, ORDER_RANDOM, 300, CONTRACT_KEYS / 4, 1);
    test_stream_weigh(&stream, 2);
    return stream;
}

static const char *path_of(const char *name, const char *extension)
{
    static char path[128];
    snprintf(path, sizeof path, "core/tests/fixtures/%s.%s", name, extension);
    return path;
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    ck_assert_msg(file, "cannot open %s; for a new method, set WEIR_ADD_FIXTURES once", path);
    return file;
}

/* The fixture's bytes. `fresh` becomes it if it is missing and fixtures are being added. */
static const unsigned char *fixture(const char *name, const void *fresh, size_t fresh_length,
                                    size_t *length)
{
    static unsigned char saved[MAX_FIXTURE_BYTES];
    const char *path = path_of(name, "sketch");
    if (getenv("WEIR_ADD_FIXTURES") && access(path, F_OK) != 0) {
        FILE *file = open_file(path, "wb");
        ck_assert(fwrite(fresh, 1, fresh_length, file) == fresh_length && fclose(file) == 0);
    }
    FILE *file = open_file(path, "rb");
    *length = fread(saved, 1, sizeof saved, file);
    fclose(file);
    return saved;
}

/* Each release that added fixtures has a list with a line for each: its name, and its estimates
 * when it was made. */
#define LATEST_ANSWERS "answers-1.1"

static bool find_answers_in(const char *list, const char *name, double *answers)
{
    char found[64];
    bool is_there = false;
    FILE *file = open_file(path_of(list, "txt"), "r");
    while (!is_there && fscanf(file, "%63s %lf %lf %lf", found, answers, answers + 1,
                               answers + 2) == 1 + ANSWERS)
        is_there = strcmp(found, name) == 0;
    fclose(file);
    return is_there;
}

static bool find_answers(const char *name, double *answers)
{
    return find_answers_in("answers", name, answers) ||
           find_answers_in(LATEST_ANSWERS, name, answers);
}

/* It frees the stream. */
static void check_fixture_of(const char *name, const test_recipe *recipe, test_stream stream)
{
    weir_correlated *fresh = test_sketch_of_shards(recipe, &stream, 2, 50), *old;
    size_t fresh_length, length;
    unsigned char *fresh_saved = test_saved(fresh, &fresh_length);
    const unsigned char *saved = fixture(name, fresh_saved, fresh_length, &length);
    weir_error error;
    ck_assert_msg(!weir_correlated_load(saved, length, NULL, &old, &error), "%s: %s", name,
                  error.message);

    double recorded[ANSWERS];
    if (getenv("WEIR_ADD_FIXTURES") && !find_answers(name, recorded)) {
        FILE *file = open_file(path_of(LATEST_ANSWERS, "txt"), "a");
        fprintf(file, "%s %.12g %.12g %.12g\n", name, test_answer(fresh, thresholds[0]).estimate,
                test_answer(fresh, thresholds[1]).estimate,
                test_answer(fresh, thresholds[2]).estimate);
        fclose(file);
    }
    ck_assert_msg(find_answers(name, recorded), "%s has no answers", name);
    for (size_t i = 0; i < ANSWERS; i++)
        assert_near(test_answer(old, thresholds[i]).estimate, recorded[i], 1e-9);

    /* The stream twice over has exactly 2^k times the estimate, unless keys now hash otherwise. */
    assert_ok(weir_correlated_merge(old, fresh, NULL));
    weir_correlated_options options = WEIR_CORRELATED_OPTIONS_INIT;
    weir_correlated_info info = WEIR_CORRELATED_INFO_INIT;
    weir_correlated_describe(old, &options, &info);
    if (options.aggregate == WEIR_CORRELATED_RARITY)
        ck_assert_double_eq(test_answer(old, UINT64_MAX).estimate, 0);
    else if (info.promise != WEIR_PROMISE_NONE &&
             options.aggregate != WEIR_CORRELATED_HEAVY_HITTERS)
        assert_near(test_answer(old, UINT64_MAX).estimate,
                    pow(2, options.k) * recorded[ANSWERS - 1], 1e-9);
    free(fresh_saved);
    weir_correlated_destroy(fresh);
    weir_correlated_destroy(old);
    test_stream_free(&stream);
}

START_TEST(every_method_opens)
{
    test_recipe recipe = test_contract_recipe(_i);
    recipe.options.epsilon = 0.9;
    check_fixture_of(test_recipe_name(&recipe), &recipe, fixture_stream());
}
END_TEST

START_TEST(a_strict_tree_of_medians_opens)
{
    weir_tree_options strict = WEIR_TREE_OPTIONS_INIT;
    strict.profile = WEIR_TREE_STRICT;
    test_recipe recipe = {&weir_tree_correlated, test_options(WEIR_CORRELATED_F2, 2), &strict};
    recipe.options.epsilon = 0.9;
    recipe.options.delta = 0.01;
    check_fixture_of("tree-f2-medians", &recipe, fixture_stream());
}
END_TEST

/* The fixture's stream is too short to get past their staging, or to need a sweep. */
START_TEST(sketches_that_have_swept_open)
{
    test_recipe recipe = {_i ? &weir_block_tree_correlated : &weir_coded_grid_correlated,
                          test_options(_i ? WEIR_CORRELATED_F2 : WEIR_CORRELATED_F0, 0), NULL};
    recipe.options.epsilon = 0.5;
    test_stream stream = test_stream_make(KEYS_ZIPF_1, ORDER_RANDOM, 20000, 5000, 1);
    check_fixture_of(_i ? "block_tree-f2-long" : "coded_grid-f0-long", &recipe, stream);
}
END_TEST

START_TEST(a_histogram_opens)
{
    static const double values[] = {-1e9, -2.5, 0, 3, 40, 1500, 1e300};
    weir_histogram *fresh, *old;
    unsigned char fresh_saved[MAX_FIXTURE_BYTES];
    size_t fresh_length, length;
    assert_ok(weir_histogram_create(NULL, &fresh, NULL));
    assert_ok(weir_histogram_update(fresh, values, LENGTH(values), NULL));
    assert_ok(weir_histogram_save(fresh, fresh_saved, sizeof fresh_saved, &fresh_length, NULL));
    const unsigned char *saved = fixture("histogram", fresh_saved, fresh_length, &length);
    assert_ok(weir_histogram_load(saved, length, NULL, &old, NULL));
    assert_ok(weir_histogram_merge(old, fresh, NULL));
    int count = LENGTH(values);
    ck_assert_uint_eq(weir_histogram_count(old), 2 * count);
    for (int i = 0; i < count; i++) {
        weir_histogram_answer answer = WEIR_HISTOGRAM_ANSWER_INIT;
        assert_ok(weir_histogram_quantile(old, (i + 0.3) / count, &answer, NULL));
        assert_near(answer.estimate, values[i], 0.01);
    }
    weir_histogram_destroy(fresh);
    weir_histogram_destroy(old);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(every_method_opens, test_contract_count());
    ADD_LOOP_TEST(sketches_that_have_swept_open, 2);
    ADD_TESTS(a_strict_tree_of_medians_opens, a_histogram_opens);
}
