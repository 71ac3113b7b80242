#include "internal/hash.h"
#include "internal/planner.h"
#include "tests/support.h"

#include <gsl/gsl_randist.h>
#include <string.h>

enum {
    OPERATORS = 5,
    QUERIES = 3
};

/* Operators 0 to 4; the queries, which cost nothing, become nodes 5 to 7. */
typedef struct {
    size_t parents[OPERATORS + QUERIES];
    double loads[OPERATORS];
    weir_planner_model models[QUERIES];
} network;

#define MODEL(tuples, drift, jitter)                                                               \
    {                                                                                              \
        sizeof(weir_planner_model), 1.5 / (tuples), 1.0 / (tuples), drift, jitter                  \
    }

static const network example = {{WEIR_PLANNER_STREAM, 0, 0, 2, 2, 1, 3, 4},
                                {1, 3.2, 1.6, 3.2, 2.4},
                                {MODEL(4000, 1e-4, 0), MODEL(1000, 0, 0), MODEL(4000, 0, 0.25)}};

static weir_status (*const constructors[])(const weir_planner_options *, weir_planner **,
                                           weir_error *) = {
    weir_planner_create_hoeffding, weir_planner_create_clt, weir_planner_create_posterior};

static weir_status build(weir_planner *planner, const network *shape)
{
    weir_status status = WEIR_OK;
    size_t node;
    for (size_t i = 0; i < OPERATORS && !status; i++)
        if (!(status = weir_planner_add_operator(planner, shape->parents[i], &node, NULL)))
            status = weir_planner_set_load(planner, node, shape->loads[i], NULL);
    for (size_t i = 0; i < QUERIES && !status; i++)
        if (!(status = weir_planner_add_query(planner, shape->parents[OPERATORS + i], 1e-3, &node,
                                              NULL)))
            status = weir_planner_set_model(planner, node, &shape->models[i], NULL);
    return status;
}

static weir_planner *planned(size_t type, weir_objective objective, const network *shape,
                             double capacity)
{
    weir_planner_options options = WEIR_PLANNER_OPTIONS_INIT;
    options.objective = objective;
    weir_planner *planner;
    assert_ok(constructors[type](&options, &planner, NULL));
    assert_ok(build(planner, shape));
    assert_ok(weir_planner_plan(planner, capacity, NULL));
    ck_assert_double_le(weir_planner_load(planner), capacity);
    return planner;
}

static double objective_of(const weir_planner *planner, weir_objective objective)
{
    double worst = 0, sum = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        double error = weir_planner_error(planner, OPERATORS + i, 0.05);
        worst = fmax(worst, error);
        sum += error * error;
    }
    return objective == WEIR_OBJECTIVE_SUM ? sum : worst;
}

START_TEST(plans_match_the_worked_example)
{
    const struct {
        double rates[QUERIES], shedders[OPERATORS], error, summed;
    } expected[] = {
        {{0.0581, 0.1163, 0.0581}, {0.1163, 0.5, 1, 1, 0.5}, 0.4524, NAN},
        {{0.0378, 0.1359, 0.0378}, {0.1359, 0.2784, 1, 1, 0.2784}, 0.1914, 0.08731},
        {{0.0188, 0.0467, 0.1581}, {0.1581, 0.1192, 1, 0.2955, 1}, 0.0741, 0.01455},
    };
    weir_planner *planner = planned(_i, WEIR_OBJECTIVE_WORST, &example, 1);
    for (size_t i = 0; i < QUERIES; i++) {
        ck_assert_double_eq_tol(weir_planner_rate(planner, OPERATORS + i), expected[_i].rates[i],
                                1e-4);
        ck_assert_double_eq(weir_planner_shedder_rate(planner, OPERATORS + i), 1);
    }
    for (size_t i = 0; i < OPERATORS; i++)
        ck_assert_double_eq_tol(weir_planner_shedder_rate(planner, i), expected[_i].shedders[i],
                                2e-4);
    ck_assert_double_eq_tol(objective_of(planner, WEIR_OBJECTIVE_WORST), expected[_i].error, 1e-4);
    weir_planner_destroy(planner);

    planner = planned(_i, WEIR_OBJECTIVE_SUM, &example, 1);
    if (!isnan(expected[_i].summed))
        assert_near(objective_of(planner, WEIR_OBJECTIVE_SUM), expected[_i].summed, 0.003);
    weir_planner_destroy(planner);
}
END_TEST

static double load_at(const network *shape, const double *rates)
{
    double needed[OPERATORS] = {0}, load = 0;
    for (size_t i = 0; i < QUERIES; i++)
        for (size_t up = shape->parents[OPERATORS + i]; up != WEIR_PLANNER_STREAM;
             up = shape->parents[up])
            needed[up] = needed[up] > rates[i] ? needed[up] : rates[i];
    for (size_t i = 0; i < OPERATORS; i++)
        load += shape->loads[i] * needed[i];
    return load;
}

static double score_at(const weir_planner_type *type, weir_objective objective,
                       const network *shape, const double *rates)
{
    double score = 0;
    for (size_t i = 0; i < QUERIES; i++) {
        double curve = type->curve(&shape->models[i], rates[i]);
        score = objective == WEIR_OBJECTIVE_SUM ? score + curve : fmax(score, curve);
    }
    return score;
}

static double brute_force(const weir_planner_type *type, weir_objective objective,
                          const network *shape, double capacity)
{
    enum {
        STEPS = 64
    };
    double grid[STEPS], best = INFINITY;
    for (size_t i = 0; i < STEPS; i++)
        grid[i] = pow(1e-3, (double)i / (STEPS - 1));
    for (size_t i = 0; i < STEPS * STEPS * STEPS; i++) {
        double rates[] = {grid[i % STEPS], grid[i / STEPS % STEPS], grid[i / STEPS / STEPS]};
        if (load_at(shape, rates) <= capacity)
            best = fmin(best, score_at(type, objective, shape, rates));
    }
    return best;
}

static network random_network(uint64_t *random)
{
    network shape = example;
    const size_t parents_of_two[] = {WEIR_PLANNER_STREAM, 0, 1};
    shape.parents[2] = parents_of_two[weir_random_next(random) % 3];
    for (size_t i = 0; i < OPERATORS; i++)
        shape.loads[i] = pow(10, 1 - 2 * weir_random_unit(random));
    for (size_t i = 0; i < QUERIES; i++) {
        double tuples = pow(10, 2 + 3 * weir_random_unit(random));
        double drift = pow(10, -9 * weir_random_unit(random));
        shape.models[i] = (weir_planner_model)MODEL(tuples, drift, i == 0 ? drift : 0);
    }
    return shape;
}

/* The contract of every planner in the table. */
START_TEST(no_plan_by_brute_force_is_better)
{
    const weir_planner_type *type =
        (const weir_planner_type *)weir_planner_registry.entries[_i / 2];
    weir_objective objective = _i % 2 ? WEIR_OBJECTIVE_SUM : WEIR_OBJECTIVE_WORST;
    uint64_t random = 1;
    for (int round = 0; round < 20; round++) {
        network shape = random_network(&random);
        double capacity =
            load_at(&shape, (double[]){1, 1, 1}) / pow(100, weir_random_unit(&random));
        weir_planner *planner = planned(_i / 2, objective, &shape, capacity);
        double rates[QUERIES];
        for (size_t i = 0; i < QUERIES; i++) {
            rates[i] = weir_planner_rate(planner, OPERATORS + i);
            ck_assert(rates[i] >= 1e-3 && rates[i] <= 1);
        }
        assert_near(load_at(&shape, rates), weir_planner_load(planner), 1e-12);
        assert_near(weir_planner_load(planner), capacity, 1e-6);
        ck_assert_double_le(score_at(type, objective, &shape, rates),
                            1.001 * brute_force(type, objective, &shape, capacity));
        weir_planner_destroy(planner);
    }
}
END_TEST

START_TEST(nothing_is_shed_without_need)
{
    weir_planner *planner = planned(_i, WEIR_OBJECTIVE_WORST, &example, 11.5);
    for (size_t i = 0; i < OPERATORS + QUERIES; i++)
        ck_assert_double_eq(weir_planner_rate(planner, i), 1);
    ck_assert_double_eq(objective_of(planner, WEIR_OBJECTIVE_WORST), 0);

    /* A query that costs nothing takes all that reaches it. */
    size_t free_rider, unshed;
    assert_ok(weir_planner_add_query(planner, 0, 1e-3, &free_rider, NULL));
    assert_ok(weir_planner_add_query(planner, WEIR_PLANNER_STREAM, 1e-3, &unshed, NULL));
    assert_ok(weir_planner_plan(planner, 1, NULL));
    ck_assert_double_lt(weir_planner_rate(planner, 0), 1);
    ck_assert_double_eq(weir_planner_shedder_rate(planner, free_rider), 1);
    ck_assert_double_eq(weir_planner_rate(planner, unshed), 1);
    ck_assert(isinf(weir_planner_error(planner, free_rider, 0.05)));
    weir_planner_destroy(planner);
}
END_TEST

/* Shows a query windows of about 1000 gamma(2) values at rate 0.1, with answers whose variance is
 * the fresh noise plus `unexplained` of the rest. */
static void observe_windows(weir_planner *planner, size_t node, bool mean, double unexplained)
{
    weir_query *query;
    weir_summary *summary;
    assert_ok((mean ? weir_query_create_avg : weir_query_create_sum)(NULL, &query, NULL));
    assert_ok(weir_summary_create(query, &summary, NULL));
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    for (int window = 0; window < 600; window++) {
        double values[300], squares = mean ? 2 / 1000.0 : 6000;
        size_t count = gsl_ran_poisson(random, 100);
        for (size_t i = 0; i < count; i++)
            values[i] = gsl_ran_gamma(random, 2, 1);
        weir_answer answer = WEIR_ANSWER_INIT;
        answer.sd = sqrt(squares * (0.9 + 0.81 * unexplained / 0.1));
        weir_summary_reset(summary);
        assert_ok(weir_summary_add(summary, 0.1, values, count, NULL));
        assert_ok(weir_planner_observe(planner, node, summary, &answer, NULL));
    }
    gsl_rng_free(random);
    weir_summary_destroy(summary);
    weir_query_destroy(query);
}

START_TEST(a_learned_model_gives_back_the_observed_error)
{
    bool mean = _i;
    weir_planner *planner;
    size_t node;
    assert_ok(weir_planner_create_posterior(NULL, &planner, NULL));
    assert_ok(weir_planner_add_query(planner, WEIR_PLANNER_STREAM, 1e-3, &node, NULL));
    assert_ok(weir_planner_set_load(planner, node, 10, NULL));
    observe_windows(planner, node, mean, 0.3);
    assert_ok(weir_planner_plan(planner, 1, NULL));
    double squares = (mean ? 0.5 : 1.5) / 1000;
    /* The mean of 400 answers, each within 12%, is within 0.6%. */
    assert_near(weir_planner_error(planner, node, 0.05), 1.96 * sqrt(squares * (0.9 + 8.1 * 0.3)),
                0.025);
    weir_planner_destroy(planner);
}
END_TEST

/* The two have the same load, so alike they get half of the capacity each. */
START_TEST(a_mean_with_no_spread_yet_is_not_starved)
{
    weir_planner *planner;
    weir_query *mean;
    weir_summary *summary;
    size_t varied, flat;
    assert_ok(weir_planner_create_clt(NULL, &planner, NULL));
    assert_ok(weir_planner_add_query(planner, WEIR_PLANNER_STREAM, 1e-3, &varied, NULL));
    assert_ok(weir_planner_add_query(planner, WEIR_PLANNER_STREAM, 1e-3, &flat, NULL));
    assert_ok(weir_planner_set_load(planner, varied, 5, NULL));
    assert_ok(weir_planner_set_load(planner, flat, 5, NULL));
    observe_windows(planner, varied, true, 0.3);
    assert_ok(weir_query_create_avg(NULL, &mean, NULL));
    assert_ok(weir_summary_create(mean, &summary, NULL));
    assert_ok(weir_summary_add(summary, 0.1, (const double[]){0.1, 0.1, 0.1}, 3, NULL));
    assert_ok(weir_planner_observe(planner, flat, summary, NULL, NULL));
    assert_ok(weir_planner_plan(planner, 1, NULL));
    assert_near(weir_planner_rate(planner, flat), 0.1, 1e-6);
    weir_summary_destroy(summary);
    weir_query_destroy(mean);
    weir_planner_destroy(planner);
}
END_TEST

/* With a history of 2, a count of 200 weighs half as much as the next, of 800: the mean is 600. */
START_TEST(a_learned_model_forgets_at_the_pace_of_its_history)
{
    weir_planner *planner;
    weir_query *count;
    weir_summary *summary;
    size_t node;
    weir_planner_options options = WEIR_PLANNER_OPTIONS_INIT;
    options.history = 2;
    assert_ok(weir_planner_create_clt(&options, &planner, NULL));
    assert_ok(weir_planner_add_query(planner, WEIR_PLANNER_STREAM, 1e-3, &node, NULL));
    assert_ok(weir_planner_set_load(planner, node, 2, NULL));
    assert_ok(weir_query_create_count(NULL, &count, NULL));
    assert_ok(weir_summary_create(count, &summary, NULL));
    for (size_t sampled = 100; sampled <= 400; sampled *= 4) {
        weir_summary_reset(summary);
        assert_ok(weir_summary_add(summary, 0.5, NULL, sampled, NULL));
        assert_ok(weir_planner_observe(planner, node, summary, NULL, NULL));
    }
    assert_ok(weir_planner_plan(planner, 1, NULL));
    assert_near(weir_planner_error(planner, node, 0.05), 1.959964 / sqrt(600), 1e-6);
    weir_summary_destroy(summary);
    weir_query_destroy(count);
    weir_planner_destroy(planner);
}
END_TEST

START_TEST(the_capacity_goes_where_history_helps_least)
{
    weir_planner *planner;
    size_t nodes[3];
    assert_ok(constructors[_i](NULL, &planner, NULL));
    for (size_t i = 0; i < LENGTH(nodes); i++) {
        assert_ok(weir_planner_add_query(planner, WEIR_PLANNER_STREAM, 1e-3, &nodes[i], NULL));
        assert_ok(weir_planner_set_load(planner, nodes[i], 10, NULL));
    }
    observe_windows(planner, nodes[0], false, 0.001);
    observe_windows(planner, nodes[1], false, 1);
    assert_ok(weir_planner_plan(planner, 3, NULL));
    double steady = weir_planner_rate(planner, nodes[0]),
           wild = weir_planner_rate(planner, nodes[1]);
    if (constructors[_i] == weir_planner_create_posterior)
        assert_near(steady, 0.1 / 4, 1e-6); /* its floor: the CLT would give each 0.1 */
    else
        ck_assert_double_eq(steady, wild);
    /* The third has shown nothing, and must not starve the others. */
    assert_near(weir_planner_rate(planner, nodes[2]), wild, 0.02);
    weir_planner_destroy(planner);
}
END_TEST

START_TEST(mistakes_are_refused_and_the_plan_stands)
{
    weir_planner *planner = planned(1, WEIR_OBJECTIVE_WORST, &example, 1);
    weir_planner_model model = MODEL(1000, -1, 0);
    weir_error error;
    size_t node;
    ck_assert_int_eq(weir_planner_plan(planner, 0.01, &error), WEIR_ERROR_INFEASIBLE);
    ck_assert_ptr_nonnull(strstr(error.message, "the load is 0.0114, above the capacity of 0.01"));
    ck_assert_int_eq(weir_planner_plan(planner, NAN, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_add_operator(planner, 8, &node, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_add_operator(planner, 5, &node, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_add_query(planner, 0, 0, &node, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_set_load(planner, 8, 1, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_set_load(planner, 0, -1, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_set_model(planner, 0, NULL, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_int_eq(weir_planner_set_model(planner, 5, &model, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert(isnan(weir_planner_rate(planner, 8)) && isnan(weir_planner_shedder_rate(planner, 8)));
    ck_assert(isnan(weir_planner_error(planner, 0, 0.05)));
    assert_ok(weir_planner_add_operator(planner, 0, &node, NULL));
    ck_assert_int_eq(weir_planner_plan(planner, 1, NULL), WEIR_ERROR_STATE);
    ck_assert_double_eq_tol(weir_planner_rate(planner, 0), 0.1359, 1e-4);
    weir_planner_destroy(planner);

    weir_planner_options options = WEIR_PLANNER_OPTIONS_INIT;
    options.history = 0;
    ck_assert_int_eq(weir_planner_create_clt(&options, &planner, NULL), WEIR_ERROR_ARGUMENT);
    ck_assert_ptr_null(planner);
}
END_TEST

START_TEST(null_and_structs_of_a_bad_size_are_refused)
{
    weir_planner *planner = planned(1, WEIR_OBJECTIVE_WORST, &example, 1);
    weir_query *count;
    weir_summary *summary;
    assert_ok(weir_query_create_count(NULL, &count, NULL));
    assert_ok(weir_summary_create(count, &summary, NULL));
    weir_planner_model model = MODEL(1000, 0, 0), cut = {.size = sizeof(size_t)};
    struct {
        weir_planner_model known;
        double later;
    } newer = {MODEL(1000, 0, 0), 1};
    newer.known.size = sizeof newer;
    size_t node;
    const weir_status statuses[] = {
        weir_planner_create_hoeffding(NULL, NULL, NULL),
        weir_planner_create_clt(NULL, NULL, NULL),
        weir_planner_create_posterior(NULL, NULL, NULL),
        weir_planner_add_operator(NULL, 0, &node, NULL),
        weir_planner_add_operator(planner, 0, NULL, NULL),
        weir_planner_add_query(NULL, 0, 0.5, &node, NULL),
        weir_planner_add_query(planner, 0, 0.5, NULL, NULL),
        weir_planner_set_load(NULL, 0, 1, NULL),
        weir_planner_observe(NULL, OPERATORS, summary, NULL, NULL),
        weir_planner_observe(planner, OPERATORS, NULL, NULL, NULL),
        weir_planner_observe(planner, OPERATORS, summary, &(weir_answer){0}, NULL),
        weir_planner_set_model(NULL, OPERATORS, &model, NULL),
        weir_planner_set_model(planner, OPERATORS, NULL, NULL),
        weir_planner_set_model(planner, OPERATORS, &cut, NULL),
        weir_planner_set_model(planner, OPERATORS, &newer.known, NULL),
        weir_planner_plan(NULL, 1, NULL),
    };
    for (size_t i = 0; i < LENGTH(statuses); i++)
        ck_assert_msg(statuses[i] == WEIR_ERROR_ARGUMENT, "call %zu gave %d", i, statuses[i]);
    ck_assert(isnan(weir_planner_load(NULL)) && isnan(weir_planner_rate(NULL, 0)));
    ck_assert(isnan(weir_planner_shedder_rate(NULL, 0)) && isnan(weir_planner_error(NULL, 0, 0.1)));

    newer.later = 0;
    assert_ok(weir_planner_set_model(planner, OPERATORS, &newer.known, NULL));
    weir_summary_destroy(summary);
    weir_query_destroy(count);
    weir_planner_destroy(planner);
}
END_TEST

static weir_status plan_once(const weir_allocator *allocator, void *context)
{
    weir_planner_options options = {sizeof options, allocator, WEIR_OBJECTIVE_SUM, 10};
    weir_planner *planner;
    weir_status status = weir_planner_create(context, &options, &planner, NULL);
    if (!status && !(status = build(planner, &example)))
        status = weir_planner_plan(planner, 1, NULL);
    weir_planner_destroy(planner);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(plan_once, (void *)weir_planner_registry.entries[_i]);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(mistakes_are_refused_and_the_plan_stands, null_and_structs_of_a_bad_size_are_refused,
              a_learned_model_forgets_at_the_pace_of_its_history,
              a_mean_with_no_spread_yet_is_not_starved);
    ADD_LOOP_TEST(plans_match_the_worked_example, LENGTH(constructors));
    ADD_LOOP_TEST(no_plan_by_brute_force_is_better, 2 * LENGTH(constructors));
    ADD_LOOP_TEST(nothing_is_shed_without_need, LENGTH(constructors));
    ADD_LOOP_TEST(a_learned_model_gives_back_the_observed_error, 2);
    ADD_LOOP_TEST(the_capacity_goes_where_history_helps_least, LENGTH(constructors));
    ADD_LOOP_TEST(every_allocation_may_fail, LENGTH(constructors));
}
