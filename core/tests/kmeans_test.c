#include "aggregates/clustering/clustering.h"
#include "tests/feeding.h"

#include <gsl/gsl_permutation.h>
#include <gsl/gsl_randist.h>

static weir_query *kmeans_query(int64_t k, int64_t columns)
{
    weir_query *query;
    weir_kmeans_options options = {sizeof options, NULL, k, columns};
    assert_ok(weir_query_create_kmeans(&options, &query, NULL));
    return query;
}

static double cost_of(const weir_points *points, const size_t *labels, size_t k)
{
    double mass[4] = {0}, sum[4] = {0}, cost = 0;
    for (size_t i = 0; i < points->count; i++) {
        mass[labels[i]] += points->weights[i];
        sum[labels[i]] += points->weights[i] * points->values[i];
        cost += points->weights[i] * points->values[i] * points->values[i];
    }
    for (size_t cluster = 0; cluster < k; cluster++)
        cost -= mass[cluster] ? sum[cluster] * sum[cluster] / mass[cluster] : 0;
    return cost;
}

START_TEST(on_a_line_no_labelling_is_better)
{
    enum {
        COUNT = 7
    };
    size_t k = _i + 1, labels[COUNT];
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int round = 0; round < 40; round++) {
        double values[COUNT], weights[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            values[i] = (double)gsl_rng_uniform_int(random, 2 + round);
            weights[i] = 1 + 4 * gsl_rng_uniform(random);
        }
        weir_points points = {COUNT, 1, values, weights};
        ck_assert(weir_cluster_line(&points, k, &(weir_heap){0}, labels));
        double found = cost_of(&points, labels, k), least = INFINITY;
        for (size_t code = 0; code < (size_t)pow((double)k, COUNT); code++) {
            for (size_t i = 0, rest = code; i < COUNT; i++, rest /= k)
                labels[i] = rest % k;
            least = fmin(least, cost_of(&points, labels, k));
        }
        ck_assert_double_eq_tol(found, least, 1e-8);
    }
    gsl_rng_free(random);
}
END_TEST

enum {
    MATCHED = 5
};

/* Each pair of present centres earns more than any distance costs. */
static double pairing_cost(const double *reference, const double *centres, const size_t *partner)
{
    double cost = 0;
    for (size_t i = 0; i < MATCHED; i++) {
        double distance = weir_squared_distance(reference + 2 * i, centres + 2 * partner[i], 2);
        cost += isnan(distance) ? 0 : distance - 100;
    }
    return cost;
}

START_TEST(no_pairing_of_centres_is_closer)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_permutation *other = gsl_permutation_alloc(MATCHED);
    for (int round = 0; round < 500; round++) {
        double both[4 * MATCHED], *centres = both + 2 * MATCHED, least = INFINITY;
        for (size_t i = 0; i < LENGTH(both); i++)
            both[i] = i % 2 == 0 && gsl_rng_uniform(random) < round % 4 * 0.25
                          ? NAN
                          : gsl_rng_uniform(random);
        gsl_permutation_init(other);
        do
            least = fmin(least, pairing_cost(both, centres, other->data));
        while (gsl_permutation_next(other) == 0);
        weir_match_centres(both, centres, MATCHED, 2, other->data);
        ck_assert_int_eq(gsl_permutation_valid(other), 0);
        ck_assert_double_eq_tol(pairing_cost(both, centres, other->data), least, 1e-9);
    }
    gsl_permutation_free(other);
    gsl_rng_free(random);
}
END_TEST

START_TEST(a_centre_has_the_error_of_its_clusters_mean)
{
    weir_query *query = kmeans_query(2, 1);
    weir_method *raw = method_named("raw");
    feed_sample(raw, query, 0.25, (double[]){100, 1, 3, 104, 5}, 5);
    assert_near(answer_of(raw, 0).estimate, 3, 1e-15);
    assert_near(answer_of(raw, 0).sd, sqrt(0.75 * 4 / 3), 1e-14);
    assert_near(answer_of(raw, 1).estimate, 102, 1e-15);
    assert_near(answer_of(raw, 1).sd, sqrt(0.75 * 8 / 2), 1e-14);
    weir_method_destroy(raw);
    weir_query_destroy(query);
}
END_TEST

/* Six clusters ride once round a circle, so that any fixed way to order them would swap them. */
START_TEST(centres_keep_their_numbers_as_they_move)
{
    enum {
        K = 6,
        COUNT = 20 * K,
        WINDOWS = 100
    };
    weir_query *query = kmeans_query(K, 2);
    weir_method *method = method_named(_i ? "adaptive" : "raw");
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    size_t first[K], centres[COUNT], strays = 0;
    for (int window = 0; window < WINDOWS; window++) {
        double values[2 * COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            double angle = 2 * M_PI * ((double)(i % K) / K + (double)window / WINDOWS);
            values[2 * i] = 100 * cos(angle) + gsl_ran_gaussian(random, 5);
            values[2 * i + 1] = 100 * sin(angle) + gsl_ran_gaussian(random, 5);
        }
        feed_sample(method, query, 0.1, values, COUNT);
        assert_ok(weir_kmeans_assign(method, values, COUNT, centres, NULL));
        for (size_t i = 0; i < COUNT; i++) {
            if (window == 0 && i < K)
                first[i] = centres[i];
            strays += centres[i] != first[i % K];
            strays +=
                hypot(answer_of(method, 2 * centres[i]).estimate - values[2 * i],
                      answer_of(method, 2 * centres[i] + 1).estimate - values[2 * i + 1]) > 30;
        }
    }
    ck_assert_uint_eq(strays, 0);
    gsl_rng_free(random);
    weir_method_destroy(method);
    weir_query_destroy(query);
}
END_TEST

START_TEST(with_too_few_tuples_the_nearest_centre_gets_them)
{
    size_t columns = _i + 1, centre;
    weir_query *query = kmeans_query(3, _i + 1);
    weir_method *raw = method_named("raw");
    feed_sample(raw, query, 0.5, _i ? (double[]){9, 9, 1, 1, 5, 5} : (double[]){9, 1, 5}, 3);
    feed_sample(raw, query, 0.5, (double[]){6, 6, 6, 6}, 2);
    ck_assert_double_nan(answer_of(raw, 0).estimate);
    ck_assert_double_eq(answer_of(raw, columns).estimate, 6);
    ck_assert_double_nan(answer_of(raw, 2 * columns).estimate);
    assert_ok(weir_kmeans_assign(raw, (double[]){0, 0}, 1, &centre, NULL));
    ck_assert_uint_eq(centre, 1);
    weir_method_destroy(raw);
    weir_query_destroy(query);
}
END_TEST

START_TEST(misuse_is_refused)
{
    weir_query *query = kmeans_query(2, 1), *other;
    weir_method *raw = method_named("raw");
    size_t centre;
    double one = 1;
    ck_assert_int_eq(weir_kmeans_assign(raw, &one, 1, &centre, NULL), WEIR_ERROR_STATE);
    feed_sample(raw, query, 0.5, NULL, 0);
    ck_assert_int_eq(weir_kmeans_assign(raw, &one, 1, &centre, NULL), WEIR_ERROR_STATE);
    ck_assert_int_eq(weir_kmeans_assign(raw, &(double){NAN}, 1, &centre, NULL),
                     WEIR_ERROR_ARGUMENT);
    weir_kmeans_options options = {sizeof options, NULL, 2, 0};
    ck_assert(weir_query_create_kmeans(&options, &other, NULL));

    assert_ok(weir_query_create_sum(NULL, &other, NULL));
    weir_method_reset(raw);
    feed_sample(raw, other, 0.5, &one, 1);
    ck_assert_int_eq(weir_kmeans_assign(raw, &one, 1, &centre, NULL), WEIR_ERROR_MISMATCH);
    weir_method_destroy(raw);
    weir_query_destroy(other);
    weir_query_destroy(query);
}
END_TEST

static weir_status find_centres(const weir_allocator *allocator, void *columns)
{
    double values[200];
    for (size_t i = 0; i < LENGTH(values); i++)
        values[i] = sin((double)i);
    weir_kmeans_options options = {sizeof options, allocator, 3, *(int *)columns};
    weir_query *query;
    weir_status status = weir_query_create_kmeans(&options, &query, NULL);
    return status ? status : try_sample(allocator, query, values, 100);
}

START_TEST(any_allocation_may_fail)
{
    fail_each_allocation(find_centres, &(int){_i + 1});
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(no_pairing_of_centres_is_closer, a_centre_has_the_error_of_its_clusters_mean,
              misuse_is_refused);
    ADD_LOOP_TEST(on_a_line_no_labelling_is_better, 4);
    ADD_LOOP_TEST(centres_keep_their_numbers_as_they_move, 2);
    ADD_LOOP_TEST(with_too_few_tuples_the_nearest_centre_gets_them, 2);
    ADD_LOOP_TEST(any_allocation_may_fail, 2);
}
