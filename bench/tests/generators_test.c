/* Statistical checks allow five standard errors, or a Kolmogorov distance with p = 10^-6. */
#include "sources/generate/variates.h"
#include "tests/sources.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

enum {
    DRAWS = 50000
};

static void assert_follows(double *values, size_t count, double (*cdf)(double, double, double),
                           double first, double second)
{
    gsl_sort(values, 1, count);
    double distance = 0;
    for (size_t i = 0; i < count; i++)
        distance =
            fmax(distance, fabs(cdf(values[i], first, second) - ((double)i + 0.5) / (double)count));
    ck_assert_double_lt(distance, sqrt(log(2e6) / 2 / count));
}

static void assert_share(size_t hits, size_t count, double share)
{
    ck_assert_double_eq_tol((double)hits / count, share, 5 * sqrt(share * (1 - share) / count));
}

static double normal_cdf(double x, double mean, double sd)
{
    return gsl_cdf_gaussian_P(x - mean, sd);
}

static double mixture_cdf(double x, double first_share, double gap)
{
    return first_share * normal_cdf(x, 0, 1) + (1 - first_share) * normal_cdf(x, gap, 1);
}

static const struct {
    const char *yaml;
    double (*cdf)(double, double, double);
    double first, second;
} laws[] = {
    {"{type: uniform, min: -2, max: 7}", gsl_cdf_flat_P, -2, 7},
    {"{type: normal, mean: 300, sd: 100}", normal_cdf, 300, 100},
    {"{type: lognormal, mu: 1, sigma: 1.5}", gsl_cdf_lognormal_P, 1, 1.5},
    {"{type: gamma, shape: 2, scale: 50}", gsl_cdf_gamma_P, 2, 50},
    {"{type: gamma, shape: 0.5, scale: 3}", gsl_cdf_gamma_P, 0.5, 3},
    {"{type: gamma, shape: 10}", gsl_cdf_gamma_P, 10, 1},
    {"{type: exponential, mean: 4}", gsl_cdf_gamma_P, 1, 4},
    {"{type: pareto, shape: 1.2, min: 3}", gsl_cdf_pareto_P, 1.2, 3},
    {"{type: mixture, components: [normal, {type: normal, mean: 5}], weights: [1, 3]}", mixture_cdf,
     0.25, 5},
};

START_TEST(values_follow_their_laws)
{
    char *config = string_printf("generate: {tuples: %d, values: %s}", DRAWS, laws[_i].yaml);
    source *stream = open_source(config, NULL, any_columns);
    free(config);
    tuple_list all = read_tuples(stream, 0);
    ck_assert_uint_eq(all.count, DRAWS);
    ck_assert_double_lt(fabs(gsl_stats_lag1_autocorrelation(all.value, 1, DRAWS)), 5 / sqrt(DRAWS));
    assert_follows(all.value, DRAWS, laws[_i].cdf, laws[_i].first, laws[_i].second);
    ck_assert(all.value[0] >= source_describe(stream)->min);
    ck_assert(all.value[DRAWS - 1] <= source_describe(stream)->max);
}
END_TEST

START_TEST(zipf_values_and_keys_have_their_weights)
{
    enum {
        RANKS = 40
    };
    double exponent = (double[]){0, 0.7, 1, 2}[_i], total = 0;
    tuple_list all = generate_tuples(NULL,
                                     "tuples: %d, values: {type: zipf, n: 40, exponent: %g}, "
                                     "keys: {type: zipf, n: 40, exponent: %g}",
                                     DRAWS, exponent, exponent);
    size_t values[RANKS + 1] = {0}, keys[RANKS + 1] = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        values[(size_t)all.value[i]]++;
        keys[all.key[i]]++;
    }
    for (int rank = 1; rank <= RANKS; rank++)
        total += pow(rank, -exponent);
    for (int rank = 1; rank <= RANKS; rank++) {
        assert_share(values[rank], DRAWS, pow(rank, -exponent) / total);
        assert_share(keys[rank], DRAWS, pow(rank, -exponent) / total);
    }
}
END_TEST

START_TEST(whole_uniform_values_and_keys_reach_both_ends)
{
    tuple_list all = generate_tuples(NULL,
                                     "tuples: %d, keys: {type: uniform, n: 5}, "
                                     "values: {type: uniform, min: -2, max: 2, integer: true}",
                                     DRAWS);
    size_t pairs[5][5] = {0};
    for (size_t i = 0; i < DRAWS; i++)
        pairs[(int)all.value[i] + 2][all.key[i]]++;
    for (int i = 0; i < 25; i++)
        assert_share(pairs[i / 5][i % 5], DRAWS, 1.0 / 25);
}
END_TEST

START_TEST(joint_mixtures_choose_alike)
{
    const char *mixture = "type: mixture, components: [uniform, {type: normal, mean: 100}], joint";
    for (int joint = 0; joint < 2; joint++) {
        const char *flag = joint ? "true" : "false";
        tuple_list all = generate_tuples(NULL, "tuples: 5000, values: [{%s: %s}, {%s: %s}]",
                                         mixture, flag, mixture, flag);
        size_t alike = 0, equal = 0;
        for (size_t i = 0; i < all.count; i++) {
            alike += (all.value[i] > 50) == (all.second_value[i] > 50);
            equal += all.value[i] == all.second_value[i];
        }
        ck_assert_uint_eq(equal, 0);
        if (joint)
            ck_assert_uint_eq(alike, all.count);
        else
            assert_share(alike, all.count, 0.5);
    }
}
END_TEST

START_TEST(fixed_arrivals_are_exact)
{
    tuple_list all =
        generate_tuples(NULL, "duration: 9000s, arrivals: {type: fixed, per_second: 3}");
    ck_assert_uint_eq(all.count, 27000);
    size_t wrong = 0;
    for (size_t i = 0; i < all.count; i++)
        wrong += all.time[i] != (int64_t)(i * 1000000000 + 1) / 3;
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(poisson_gaps_are_exponential)
{
    tuple_list all = generate_tuples(
        NULL, "tuples: %d, values: constant, arrivals: {type: poisson, per_second: 250}", DRAWS);
    for (size_t i = 0; i < DRAWS; i++)
        all.value[i] = (double)(all.time[i] - (i ? all.time[i - 1] : 0)) / 1e9;
    assert_follows(all.value, DRAWS, gsl_cdf_gamma_P, 1, 1.0 / 250);
}
END_TEST

/* The counts of a two-state modulated Poisson process have a closed form. */
START_TEST(bursty_arrivals_have_the_mean_and_variance_of_theory)
{
    enum {
        SECONDS = 20000
    };
    tuple_list all = generate_tuples(
        NULL,
        "duration: %ds, arrivals: {type: bursty, per_second: 20, factor: 5, burst: 1s, calm: 3s}",
        SECONDS);
    static double counts[SECONDS];
    for (size_t i = 0; i < all.count; i++)
        counts[all.time[i] / 1000000000]++;
    double rate_variance = 40 * 40 * 0.25 * 0.75, mixing = 1 + 1.0 / 3; /* rates 10 and 50 */
    double variance = 20 + 2 * rate_variance * (mixing - 1 + exp(-mixing)) / (mixing * mixing);
    ck_assert_double_eq_tol(gsl_stats_mean(counts, 1, SECONDS), 20,
                            5 * sqrt((20 + 2 * rate_variance / mixing) / SECONDS));
    assert_near(gsl_stats_variance(counts, 1, SECONDS), variance, 0.08);
}
END_TEST

START_TEST(keys_follow_the_values)
{
    const char *values = "tuples: 20000, values: {type: uniform, max: 1000}";
    tuple_list banded = generate_tuples(NULL, "%s, keys: {type: correlated, bands: 10}", values);
    tuple_list random =
        generate_tuples(NULL, "%s, keys: {type: heavy, others: distinct, share: 0.1}", values);
    tuple_list thin = generate_tuples(
        NULL, "%s, keys: {type: heavy, others: distinct, share: 0.1, bands: 10}", values);
    size_t wrong = 0, heavy = 0, first_of_band = 0;
    for (size_t i = 0; i < banded.count; i++) {
        wrong += banded.key[i] / 8 != (uint64_t)(banded.value[i] / 100);
        first_of_band += banded.key[i] % 8 == 0;
        heavy += random.key[i] == (uint64_t)1e15;
        wrong += random.key[i] != (uint64_t)1e15 && random.key[i] != i;
        wrong += (thin.key[i] != i) != (fabs(fmod(thin.value[i], 100) - 50) < 5);
    }
    ck_assert_uint_eq(wrong, 0);
    assert_share(heavy, banded.count, 0.1);
    assert_share(first_of_band, banded.count, 1.0 / 8);
}
END_TEST

START_TEST(orders_move_tuples_and_leave_times)
{
    const char *stream = "tuples: 20000, arrivals: poisson, values: normal, keys: distinct, order";
    tuple_list drawn = generate_tuples(NULL, "%s: random", stream);
    tuple_list sorted = generate_tuples(NULL, "%s: %s", stream, _i ? "descending" : "ascending");
    ck_assert_uint_eq(sorted.count, drawn.count);
    ck_assert_mem_eq(sorted.time, drawn.time, drawn.count * sizeof *drawn.time);
    size_t wrong = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        wrong += sorted.value[i] != drawn.value[sorted.key[i]];
        wrong += i && (_i ? -1 : 1) * (sorted.value[i] - sorted.value[i - 1]) <= 0;
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(tied_values_are_like_packet_sizes)
{
    tuple_list all = generate_tuples(
        NULL, "tuples: %d, values: {type: uniform, min: 40, max: 1500}, order: tied", DRAWS);
    gsl_sort(all.value, 1, DRAWS);
    double ties[] = {all.value[DRAWS / 5], all.value[DRAWS / 2], all.value[DRAWS * 9 / 10]};
    for (int tie = 0; tie < 3; tie++) {
        size_t equal = 0;
        for (size_t i = 0; i < DRAWS; i++)
            equal += all.value[i] == ties[tie];
        assert_share(equal, DRAWS, (double[]){0.4, 0.15, 0.3}[tie]);
        ck_assert_double_eq_tol(ties[tie], ((double[]){40, 576, 1500})[tie], 40);
    }
}
END_TEST

START_TEST(each_deletion_undoes_one_earlier_tuple)
{
    tuple_list all = generate_tuples(
        NULL, "tuples: 2e5, keys: distinct, values: normal, weights: exponential, deletions: 0.3");
    size_t deletions = 0, wrong = 0;
    for (size_t i = 0; i < all.count; i++) {
        wrong += all.time[i] != (int64_t)i * 1000000;
        if (all.weight[i] > 0)
            continue;
        size_t undone = all.key[i];
        wrong += undone >= i || all.weight[undone] != -all.weight[i] ||
                 all.value[undone] != all.value[i];
        all.weight[undone] = 0;
        deletions++;
    }
    ck_assert_uint_eq(wrong, 0);
    assert_share(deletions, all.count, 0.3);
}
END_TEST

START_TEST(where_and_conditions_read_any_column)
{
    const char *generate = "generate: {tuples: 20000, values: uniform, keys: distinct, "
                           "columns: {port: {type: uniform, max: 100}}}";
    source_request request = any_columns;
    request.columns = (const config_node *[]){parse_node("port")};
    request.conditions = (const config_node *[]){parse_node("value >= 0.5")};
    request.column_count = request.condition_count = 1;
    tuple_list all = read_tuples(open_source(generate, NULL, request), 0);

    char *config = string_printf("{%s, where: port < 30 and time >= 9 and key != 9001}", generate);
    tuple_list kept = read_tuples(open_source(config, NULL, any_columns), 0);
    free(config);
    size_t next = 0, wrong = 0;
    for (size_t i = 0; i < all.count; i++) {
        wrong += all.condition[i] != (all.value[i] >= 0.5);
        if (all.second_value[i] < 30 && i >= 9000 && i != 9001) {
            wrong += kept.key[next] != i || kept.value[next] != all.value[i];
            next++;
        }
    }
    ck_assert(wrong == 0 && next == kept.count && next > 3000);
}
END_TEST

static double first_value(const char *per_trial, uint64_t seed, uint64_t stream_id, int64_t trial)
{
    source_request request = {.value = ROLE_REQUIRED, .seed = seed, .stream_id = stream_id};
    char *config = string_printf("generate: {tuples: 1, values: normal, per_trial: %s}", per_trial);
    double value = read_tuples(open_source(config, NULL, request), trial).value[0];
    free(config);
    return value;
}

START_TEST(every_part_of_the_seed_counts)
{
    double base = first_value("false", 1, 0, 0);
    ck_assert(first_value("false", 1, 0, 5) == base && first_value("true", 1, 0, 0) == base);
    ck_assert(first_value("true", 1, 0, 5) != base && first_value("false", 1, 1, 0) != base);
    ck_assert(first_value("false", 1 + (UINT64_C(1) << 63), 0, 0) != base);
}
END_TEST

START_TEST(staging_and_length_change_no_tuple)
{
    const char *keys = "arrivals: bursty, values: gamma, keys: {type: zipf, n: 99}";
    char *config = string_printf("generate: {tuples: 20000, %s}", keys);
    source *stream = open_source(config, NULL, any_columns);
    ck_assert_ptr_eq(open_source(config, NULL, any_columns), stream);
    free(config);
    tuple_list direct = read_tuples(stream, 0),
               shorter = generate_tuples(NULL, "tuples: 9000, %s", keys);
    failure why;
    ck_assert(source_stage(stream, &why));
    ck_assert_int_eq(source_describe(stream)->last_time, direct.time[direct.count - 1]);
    tuple_list others[] = {read_tuples(stream, 3), shorter};
    source_unstage(stream);
    for (size_t i = 0; i < LENGTH(others); i++) {
        ck_assert_mem_eq(others[i].time, direct.time, others[i].count * 8);
        ck_assert_mem_eq(others[i].value, direct.value, others[i].count * 8);
        ck_assert_mem_eq(others[i].key, direct.key, others[i].count * 8);
    }
}
END_TEST

START_TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"{time: t}", "source needs 'file'"},
        {"generate: {values: normal}", "one of 'duration' and 'tuples'"},
        {"generate: {tuples: 9}", "generate needs 'values'"},
        {"generate: {tuples: 9, values: lognorml}", "did you mean 'lognormal'"},
        {"generate: {tuples: 9, values: [normal, normal]}", "2 value columns"},
        {"generate: {tuples: 9, values: {type: uniform, min: 2}}", "above max"},
        {"generate: {tuples: 9, values: {type: mixture, components: []}}", "one component"},
        {"generate: {tuples: 9, values: {type: mixture, components: normal, weights: [1, 2]}}",
         "1 components but 2 weights"},
        {"generate: {tuples: 9, values: normal, keys: correlated}", "give the keys a min and max"},
        {"generate: {tuples: 9, values: normal, deletions: 0.1}", "reads no weights"},
        {"generate: {tuples: 9, values: normal, columns: {time: normal}}", "already has a column"},
        {"generate: {duration: 9000d, values: normal}", "the limits are"},
        {"generate: {tuples: 99, values: {type: pareto, shape: 0.001}}", "the supported range"},
        {"{generate: {tuples: 9, values: normal}, where: valeu > 1}", "did you mean 'value'"},
        {"{generate: {tuples: 9, values: normal}, where: value = high}", "holds numbers"},
        {"{generate: {tuples: 9, values: uniform}, where: value > 1}", "has no tuples"},
        {"dataset: tic_tac_toe", "only categories"},
    };
    source_request request = {.value = ROLE_REQUIRED};
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_source_refused(cases[i][1], cases[i][0], NULL, request);

    request.has_range = true;
    request.max = 2;
    assert_source_refused("row 5001 of the stream: value is 3, outside the declared range",
                          "generate: {tuples: 9000, values: constant}",
                          "{type: step, at: 5s, factor: 3}", request);
}
END_TEST

START_TEST(variates_in_bulk_are_those_drawn_one_by_one)
{
    static double bulk[1000000];
    uint64_t together = 7, apart = 7;
    variates_normal(&together, 3, 2, bulk, LENGTH(bulk));
    size_t equal = 0;
    for (size_t i = 0; i < LENGTH(bulk); i++)
        equal += bulk[i] == 3 + 2 * variate_normal(&apart);
    for (int halves = 4; halves <= 5; halves++) {
        double shape = halves / 2.0;
        variates_gamma(&together, shape, 3, bulk, 1000);
        for (size_t i = 0; i < 1000; i++)
            equal += bulk[i] == 3 * variate_gamma(&apart, shape);
    }
    ck_assert(equal == LENGTH(bulk) + 2000 && together == apart);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(variates_in_bulk_are_those_drawn_one_by_one);
    ADD_LOOP_TEST(values_follow_their_laws, LENGTH(laws));
    ADD_LOOP_TEST(zipf_values_and_keys_have_their_weights, 4);
    ADD_LOOP_TEST(orders_move_tuples_and_leave_times, 2);
    ADD_TESTS(whole_uniform_values_and_keys_reach_both_ends, joint_mixtures_choose_alike,
              fixed_arrivals_are_exact, poisson_gaps_are_exponential,
              bursty_arrivals_have_the_mean_and_variance_of_theory, keys_follow_the_values,
              tied_values_are_like_packet_sizes, each_deletion_undoes_one_earlier_tuple,
              where_and_conditions_read_any_column, every_part_of_the_seed_counts,
              staging_and_length_change_no_tuple, mistakes_are_named);
}
