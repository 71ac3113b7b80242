/* Planners on random trees of six queries, each with its own volume and dynamics. The loads are
 * given; the queries' models are learned. It prints each planner's worst-query error over that of
 * `hoeffding` with raw answers. */
#include "tests/support.h"

#include <gsl/gsl_math.h>
#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <weir/weir.h>

enum {
    TREES = 60,
    OPERATORS = 3, /* a root and its two children */
    QUERIES = 6,
    WINDOWS = 1500,
    WARMUP = 50,
    PLANNERS = 3,
    METHODS = 2
};

/* The log of a factor: an AR(1), or one that is drawn anew with some probability. */
typedef struct {
    double coefficient, redraw, sigma, season;
} dynamics;

static const struct {
    dynamics volume, scale;
} scenarios[] = {{{.sigma = 0}, {.sigma = 0}},                       /* steady */
                 {{0.99, .sigma = 0.01}, {0.99, .sigma = 0.01}},     /* drift */
                 {{.sigma = 0}, {.redraw = 0.01, .sigma = 0.3}},     /* steps */
                 {{.redraw = 0.2, 0.5}, {.redraw = 0.2, 0.5}},       /* jumpy */
                 {{.season = 0.5}, {.sigma = 0}},                    /* season */
                 {{.redraw = 1, 0.7}, {.redraw = 1, .sigma = 0.7}}}; /* wild */

static double next_factor(const dynamics *how, double *state, int window, gsl_rng *random)
{
    double shock = gsl_ran_gaussian(random, how->sigma), keep = how->coefficient;
    if (keep > 0)
        *state = window == 0 ? shock / sqrt(1 - keep * keep) : keep * *state + shock;
    else if (window == 0 || gsl_rng_uniform(random) < how->redraw)
        *state = shock;
    return exp(*state) * (1 + how->season * sin(2 * M_PI * window / 50));
}

typedef struct {
    size_t parents[OPERATORS + QUERIES];
    double loads[OPERATORS + QUERIES], capacity;
    struct {
        double volume[WINDOWS], scale[WINDOWS], shape;
    } queries[QUERIES];
} tree;

static void grow(tree *self, gsl_rng *random)
{
    double passed[OPERATORS + QUERIES], total = 0;
    for (size_t i = 0; i < OPERATORS + QUERIES; i++) {
        const size_t fixed[] = {WEIR_PLANNER_STREAM, 0, 0, 1, 2};
        self->parents[i] = i < LENGTH(fixed) ? fixed[i] : gsl_rng_uniform_int(random, OPERATORS);
        double input = i == 0 ? 1 : passed[self->parents[i]];
        passed[i] = input * gsl_ran_flat(random, 0.2, 1);
        total += self->loads[i] = input * pow(10, gsl_ran_flat(random, -1, 0));
    }
    self->capacity = total / gsl_ran_flat(random, 4, 20);
    for (size_t i = 0; i < QUERIES; i++) {
        double tuples = pow(10, gsl_ran_flat(random, 2.7, 4)), volume = 0, scale = 0;
        double shape = self->queries[i].shape =
            (double[]){0.5, 2, 10}[gsl_rng_uniform_int(random, 3)];
        size_t scenario = gsl_rng_uniform_int(random, LENGTH(scenarios));
        for (int window = 0; window < WINDOWS; window++) {
            self->queries[i].volume[window] =
                tuples * next_factor(&scenarios[scenario].volume, &volume, window, random);
            self->queries[i].scale[window] =
                100 / shape * next_factor(&scenarios[scenario].scale, &scale, window, random);
        }
    }
}

static void require(weir_status status)
{
    if (status)
        ck_abort_msg("status %d", status);
}

/* The kept and the dropped tuples are independent Poisson numbers, and the dropped ones matter only
 * by their sum, which is one gamma variable. Returns the exact answer. */
static double sample_window(double volume, double shape, double scale, double rate,
                            weir_summary *summary, gsl_rng *random)
{
    weir_summary_reset(summary);
    require(weir_summary_add(summary, rate, NULL, 0, NULL));
    unsigned dropped = gsl_ran_poisson(random, volume * (1 - rate));
    double exact = dropped ? gsl_ran_gamma(random, shape * dropped, scale) : 0;
    for (unsigned kept = gsl_ran_poisson(random, volume * rate); kept > 0; kept--) {
        double value = gsl_ran_gamma(random, shape, scale);
        require(weir_summary_add(summary, rate, &value, 1, NULL));
        exact += value;
    }
    return exact;
}

typedef struct {
    size_t node;
    weir_method *methods[METHODS];
    double exact, squared[METHODS], relative[METHODS];
} running_query;

static void answer_window(running_query *query, weir_planner *planner, const weir_summary *summary,
                          double exact, bool scored)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    query->exact += scored * exact;
    for (size_t i = 0; i < METHODS; i++) {
        require(weir_method_update(query->methods[i], summary, NULL));
        require(weir_method_answer(query->methods[i], 0, 0.05, &answer, NULL));
        query->squared[i] += scored * gsl_pow_2(answer.estimate - exact);
        query->relative[i] += scored * fabs(answer.estimate / exact - 1);
    }
    require(weir_planner_observe(planner, query->node, summary, &answer, NULL));
}

/* Each up to a factor that ratios cancel. */
typedef struct {
    double nrmse[METHODS], mre[METHODS];
} worst_errors;

static worst_errors run_tree(const tree *shape, weir_planner *planner, weir_summary *summary,
                             gsl_rng *random)
{
    running_query queries[QUERIES] = {0};
    weir_adaptive_options positive = WEIR_ADAPTIVE_OPTIONS_INIT;
    positive.min = 0;
    for (size_t i = 0, node; i < OPERATORS + QUERIES; i++) {
        if (i < OPERATORS) {
            require(weir_planner_add_operator(planner, shape->parents[i], &node, NULL));
        } else {
            running_query *query = &queries[i - OPERATORS];
            require(weir_planner_add_query(planner, shape->parents[i], 1e-4, &query->node, NULL));
            require(weir_method_create_raw(NULL, &query->methods[0], NULL));
            require(weir_method_create_adaptive(&positive, &query->methods[1], NULL));
        }
        require(weir_planner_set_load(planner, i, shape->loads[i], NULL));
    }
    for (int window = 0; window < WINDOWS; window++) {
        require(weir_planner_plan(planner, shape->capacity, NULL));
        if (weir_planner_load(planner) > shape->capacity)
            ck_abort_msg("the planned load exceeds the capacity");
        for (size_t i = 0; i < QUERIES; i++) {
            double exact =
                sample_window(shape->queries[i].volume[window], shape->queries[i].shape,
                              shape->queries[i].scale[window],
                              weir_planner_rate(planner, queries[i].node), summary, random);
            answer_window(&queries[i], planner, summary, exact, window >= WARMUP);
        }
    }
    worst_errors worst = {0};
    for (const running_query *query = queries; query < queries + QUERIES; query++) {
        for (size_t i = 0; i < METHODS; i++) {
            worst.nrmse[i] = fmax(worst.nrmse[i], sqrt(query->squared[i]) / query->exact);
            worst.mre[i] = fmax(worst.mre[i], query->relative[i]);
            weir_method_destroy(query->methods[i]);
        }
    }
    return worst;
}

START_TEST(posterior_rates_cut_the_worst_error)
{
    const struct {
        const char *name;
        weir_status (*create)(const weir_planner_options *, weir_planner **, weir_error *);
    } planners[PLANNERS] = {{"hoeffding", weir_planner_create_hoeffding},
                            {"clt", weir_planner_create_clt},
                            {"posterior", weir_planner_create_posterior}};
    static tree shape;
    gsl_rng *trees = gsl_rng_alloc(gsl_rng_mt19937), *samples = gsl_rng_alloc(gsl_rng_taus2);
    weir_query *sum;
    weir_summary *summary;
    require(weir_query_create_sum(NULL, &sum, NULL));
    require(weir_summary_create(sum, &summary, NULL));

    worst_errors logs[PLANNERS] = {0}, found[PLANNERS];
    for (int round = 0; round < TREES; round++) {
        grow(&shape, trees);
        for (size_t type = 0; type < PLANNERS; type++) {
            weir_planner *planner;
            require(planners[type].create(NULL, &planner, NULL));
            found[type] = run_tree(&shape, planner, summary, samples);
            weir_planner_destroy(planner);
            for (size_t i = 0; i < METHODS; i++) {
                logs[type].nrmse[i] += log(found[type].nrmse[i] / found[0].nrmse[0]) / TREES;
                logs[type].mre[i] += log(found[type].mre[i] / found[0].mre[0]) / TREES;
            }
        }
    }
    printf("geometric mean of %d trees: by nrmse (raw, adaptive), by mre (raw, adaptive)\n", TREES);
    for (size_t type = 0; type < PLANNERS; type++)
        printf("%-10s %.3f %.3f   %.3f %.3f\n", planners[type].name, exp(logs[type].nrmse[0]),
               exp(logs[type].nrmse[1]), exp(logs[type].mre[0]), exp(logs[type].mre[1]));
    fflush(stdout);
    ck_assert_double_le(exp(logs[PLANNERS - 1].nrmse[1]), 0.72);

    weir_summary_destroy(summary);
    weir_query_destroy(sum);
    gsl_rng_free(trees);
    gsl_rng_free(samples);
}
END_TEST

void add_tests(void)
{
    ADD_TESTS(posterior_rates_cut_the_worst_error);
}
