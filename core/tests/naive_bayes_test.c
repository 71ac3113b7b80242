#include "tests/feeding.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum {
    FEATURES = 4,
    CATEGORIES = 3,
    CLASSES = 3,
    COUNT = 60,
    ROWS = 81 /* every combination */
};

static const weir_naive_bayes_options sizes = {sizeof sizes, NULL, FEATURES, CATEGORIES, CLASSES};
static double tuples[COUNT][FEATURES + 1], rows[ROWS][FEATURES];
static weir_query *query;
static weir_naive_bayes *model;
static gsl_rng *random_bits;

static void begin(void)
{
    assert_ok(weir_query_create_naive_bayes(&sizes, &query, NULL));
    assert_ok(weir_naive_bayes_create(&sizes, &model, NULL));
    random_bits = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t feature = 0, rest = row; feature < FEATURES; feature++, rest /= CATEGORIES)
            rows[row][feature] = (double)(rest % CATEGORIES);
}

static void end(weir_method *method)
{
    weir_method_destroy(method);
    weir_naive_bayes_destroy(model);
    weir_query_destroy(query);
    gsl_rng_free(random_bits);
}

/* A feature is a little more likely to equal the class than not. */
static void draw_tuples(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double label = tuples[i][FEATURES] = (double)gsl_rng_uniform_int(random_bits, CLASSES);
        for (size_t feature = 0; feature < FEATURES; feature++)
            tuples[i][feature] = gsl_rng_uniform(random_bits) < 0.2
                                     ? label
                                     : (double)gsl_rng_uniform_int(random_bits, CATEGORIES);
    }
}

static double textbook_probability(const double *row, size_t label, double rate)
{
    double in_class = 0, alike[FEATURES] = {0};
    for (size_t i = 0; i < COUNT; i++)
        if (tuples[i][FEATURES] == (double)label) {
            in_class += 1 / rate;
            for (size_t feature = 0; feature < FEATURES; feature++)
                alike[feature] += (tuples[i][feature] == row[feature]) / rate;
        }
    double probability = in_class + 1;
    for (size_t feature = 0; feature < FEATURES; feature++)
        probability *= (alike[feature] + 1) / (in_class + CATEGORIES);
    return probability;
}

START_TEST(raw_counts_give_the_textbook_classifier)
{
    begin();
    weir_method *raw = method_named("raw");
    for (int round = 0; round < 20; round++) {
        double rate = round % 2 ? 1 : 0.3;
        size_t classes[ROWS], worse = 0;
        draw_tuples(COUNT);
        feed_sample(raw, query, rate, *tuples, COUNT);
        assert_ok(weir_naive_bayes_learn(model, raw, NULL));
        assert_ok(weir_naive_bayes_classify(model, *rows, ROWS, classes, NULL));
        for (size_t row = 0; row < ROWS; row++)
            for (size_t label = 0; label < CLASSES; label++)
                worse += textbook_probability(rows[row], classes[row], rate) * (1 + 1e-12) <
                         textbook_probability(rows[row], label, rate);
        ck_assert_uint_eq(worse, 0);
    }
    end(raw);
}
END_TEST

START_TEST(each_output_is_a_count_query)
{
    begin();
    weir_query *count_query;
    assert_ok(weir_query_create_count(NULL, &count_query, NULL));
    const char *name = (const char *[]){"raw", "law_zaniolo", "adaptive"}[_i];
    weir_method *cells = method_named(name), *single = method_named(name);
    size_t output = 2 * (1 + FEATURES * CATEGORIES) + 1 + 3 * CATEGORIES + 1;
    for (int window = 0; window < 40; window++) {
        size_t count = 0;
        draw_tuples(COUNT);
        for (size_t i = 0; i < COUNT; i++)
            count += tuples[i][FEATURES] == 2 && tuples[i][3] == 1;
        feed_sample(cells, query, 0.1, *tuples, COUNT);
        feed_sample(single, count_query, 0.1, NULL, count);
        assert_near(answer_of(cells, output).estimate, answer_of(single, 0).estimate, 1e-9);
        assert_near(answer_of(cells, output).sd, answer_of(single, 0).sd, 1e-9);
    }
    weir_method_destroy(single);
    weir_query_destroy(count_query);
    end(cells);
}
END_TEST

START_TEST(a_category_never_seen_leaves_the_prior)
{
    begin();
    weir_method *raw = method_named("raw");
    size_t label;
    assert_ok(weir_naive_bayes_classify(model, rows[5], 1, &label, NULL));
    ck_assert_uint_eq(label, 0);
    for (size_t i = 0; i < COUNT; i++)
        tuples[i][FEATURES] = i % 4 ? 2 : 1;
    feed_sample(raw, query, 1, *tuples, COUNT);
    assert_ok(weir_naive_bayes_learn(model, raw, NULL));
    assert_ok(weir_naive_bayes_classify(model, rows[ROWS - 1], 1, &label, NULL));
    ck_assert_uint_eq(label, 2);
    feed_sample(raw, query, 0.1, NULL, 0);
    assert_ok(weir_naive_bayes_learn(model, raw, NULL));
    assert_ok(weir_naive_bayes_classify(model, rows[0], 1, &label, NULL));
    ck_assert_uint_eq(label, 0);
    end(raw);
}
END_TEST

START_TEST(bad_tuples_and_sizes_are_refused)
{
    begin();
    weir_summary *summary;
    weir_error error;
    size_t label;
    assert_ok(weir_summary_create(query, &summary, NULL));
    tuples[1][FEATURES] = CLASSES;
    ck_assert(weir_summary_add(summary, 1, *tuples, 2, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "column 4 of row 1 is 3"));
    ck_assert_uint_eq(weir_summary_sampled(summary), 0);
    weir_summary_destroy(summary);
    ck_assert(weir_naive_bayes_classify(model, (double[]){0, 0.5, 0, 0}, 1, &label, NULL));
    ck_assert(weir_naive_bayes_classify(model, (double[]){0, NAN, 0, 0}, 1, &label, NULL));

    weir_naive_bayes *other;
    weir_naive_bayes_options huge = {sizeof huge, NULL, 1000000, 1000000, 1000000};
    ck_assert_int_eq(weir_naive_bayes_create(&huge, &other, NULL), WEIR_ERROR_LIMIT);
    assert_ok(weir_naive_bayes_create(NULL, &other, NULL));
    weir_method *raw = method_named("raw");
    ck_assert_int_eq(weir_naive_bayes_learn(model, raw, NULL), WEIR_ERROR_STATE);
    feed_sample(raw, query, 1, *tuples, 1);
    ck_assert_int_eq(weir_naive_bayes_learn(other, raw, NULL), WEIR_ERROR_MISMATCH);
    weir_naive_bayes_destroy(other);
    end(raw);
}
END_TEST

static weir_status count_and_model(const weir_allocator *allocator, void *context)
{
    (void)context;
    weir_naive_bayes_options options = sizes;
    options.allocator = allocator;
    weir_status status = weir_naive_bayes_create(&options, &model, NULL);
    weir_naive_bayes_destroy(model);
    if (!status)
        status = weir_query_create_naive_bayes(&options, &query, NULL);
    return status ? status : try_sample(allocator, query, *tuples, COUNT);
}

START_TEST(any_allocation_may_fail)
{
    fail_each_allocation(count_and_model, NULL);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(raw_counts_give_the_textbook_classifier, a_category_never_seen_leaves_the_prior,
              bad_tuples_and_sizes_are_refused, any_allocation_may_fail);
    ADD_LOOP_TEST(each_output_is_a_count_query, 3);
}
