/* Looks for a window on which a guaranteed bound misses too often, and checks the steps of gaffke's
 * argument against the statistic that they bound. */
#include "internal/hash.h"
#include "tests/sampled_bounds.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KINDS = 3,
    MOST_TUPLES = 400,
    CLIMBS = 2, /* unless $WEIR_CLIMBS asks for more */
    STEPS = 50
};

typedef struct {
    const char *name;
    weir_bound bound;
    bool mean, exact, counted, unequal;
} contender;

static const contender contenders[] = {
    {"gaffke, sum", .bound = WEIR_BOUND_GAFFKE},
    {"gaffke, sum, counted", WEIR_BOUND_GAFFKE, .counted = true},
    {"gaffke, sum, unequal chances", WEIR_BOUND_GAFFKE, .unequal = true},
    {"gaffke, avg", WEIR_BOUND_GAFFKE, .mean = true},
    {"gaffke, avg, unequal chances", WEIR_BOUND_GAFFKE, .mean = true, .unequal = true},
    {"gaffke, avg, counted, unequal chances", WEIR_BOUND_GAFFKE, .mean = true, .counted = true,
     .unequal = true},
    {"binomial, count", .bound = WEIR_BOUND_BINOMIAL},
    {"range, sum", .bound = WEIR_BOUND_RANGE},
    {"range, sum, unequal chances", WEIR_BOUND_RANGE, .unequal = true},
    {"hoeffding, avg", WEIR_BOUND_HOEFFDING, .mean = true},
    {"hoeffding, sum", WEIR_BOUND_HOEFFDING, .exact = true, .unequal = true},
    {"chebyshev, sum", WEIR_BOUND_CHEBYSHEV, .exact = true, .unequal = true},
    {"bernstein, sum", WEIR_BOUND_BERNSTEIN, .exact = true, .unequal = true},
    {"kearns_saul, sum", WEIR_BOUND_KEARNS_SAUL, .exact = true, .unequal = true},
};

/* A window of a few kinds of tuple, in a declared range that fits it exactly. Each gene is from 0
 * to 1, so that any change of one is another window. */
typedef struct {
    double values[KINDS], sizes[KINDS], chances[KINDS], rate, delta, offset;
} genes;

typedef struct {
    double values[KINDS], chances[KINDS], rate, delta, exact;
    unsigned sizes[KINDS];
    weir_bound_values all;
} window;

static window grow(const genes *from, const contender *tried)
{
    window made = {.rate = 0.97 * pow(0.02, from->rate),
                   .delta = 0.5 * pow(0.002, from->delta),
                   .all = WEIR_BOUND_VALUES_INIT};
    /* About 12 of the first kind are kept at most, and fewer of the others. */
    const double most_kept[KINDS] = {12, 5, 1};
    bool counts = tried->bound == WEIR_BOUND_BINOMIAL;
    double offset = fmin(fmax(3 * from->offset - 1, 0), 1);
    for (size_t k = 0; k < KINDS; k++) {
        double value = fmin(fmax(1.4 * from->values[k] - 0.2, 0), 1) - offset;
        made.values[k] = counts ? 1 : value;
        double lift = tried->unequal ? fmax(2 * from->chances[k] - 1, 0) : 0;
        made.chances[k] = pow(made.rate, 1 - lift);
        double size = counts && k > 0 ? 0 : from->sizes[k] * most_kept[k] / made.chances[k];
        made.sizes[k] = (unsigned)fmin(size, MOST_TUPLES) + (k == 0);
        for (unsigned i = 0; i < made.sizes[k]; i++)
            if (weir_bound_values_add(&made.all, &made.values[k], 1, NULL))
                ck_abort();
    }
    made.all.min = made.all.least;
    made.all.max = made.all.greatest;
    made.exact = made.all.sum / (tried->mean ? made.all.count : 1);
    return made;
}

static bool misses(const window *at, const contender *tried, const unsigned *kept, double laxity)
{
    double values[KINDS * MOST_TUPLES + 1], chances[LENGTH(values)];
    size_t count = 0;
    for (size_t k = 0; k < KINDS; k++)
        for (unsigned i = 0; i < kept[k]; i++, count++) {
            values[count] = at->values[k];
            chances[count] = at->chances[k];
        }
    weir_bound_values sample = sample_of(values, count, at->all.min, at->all.max);
    sample.chances = tried->unequal ? chances : NULL;
    sample.arrived = tried->counted ? at->all.count : 0;
    weir_bound_interval found;
    if ((tried->mean ? weir_bound_avg
                     : weir_bound_sum)(tried->bound, &sample, tried->exact ? &at->all : NULL,
                                       at->rate, fmin(laxity * at->delta, 0.99), &found, NULL) ||
        !found.guaranteed)
        ck_abort_msg("%s gives no guarantee", tried->name);
    double rounding = 1e-12 * at->all.count;
    return found.low > at->exact + rounding || found.high < at->exact - rounding;
}

/* Over delta. Samples too rare to be worth a call count as misses. The bound is weakened by being
 * asked for `laxity` times delta. */
static double chance_of_a_miss(const genes *from, const contender *tried, double laxity)
{
    window at = grow(from, tried);
    double chances[KINDS][MOST_TUPLES + 2], covered = 0;
    /* Exact tails use up all of delta, and so leave no room for samples that are passed over. */
    double rare = tried->bound == WEIR_BOUND_BINOMIAL ? 0 : 2e-4 * at.delta;
    for (size_t k = 0; k < KINDS; k++)
        for (unsigned n = 0; n <= at.sizes[k]; n++)
            chances[k][n] = n < 50 ? gsl_ran_binomial_pdf(n, at.chances[k], at.sizes[k]) : 0;
    unsigned kept[KINDS];
    for (kept[0] = 0; kept[0] <= at.sizes[0]; kept[0]++)
        for (kept[1] = 0; chances[0][kept[0]] > rare && kept[1] <= at.sizes[1]; kept[1]++) {
            double both = chances[0][kept[0]] * chances[1][kept[1]];
            for (kept[2] = 0; both > rare && kept[2] <= at.sizes[2]; kept[2]++) {
                double chance = both * chances[2][kept[2]];
                covered += chance > rare && !misses(&at, tried, kept, laxity) ? chance : 0;
            }
        }
    return (1 - covered) / at.delta;
}

/* Climbs from random windows toward more misses, and stops at the first that breaks the promise. */
static double worst_found(const contender *tried, double laxity, int climbs)
{
    uint64_t random = 1;
    double worst = 0;
    for (int climb = 0; climb < climbs && worst <= 1; climb++) {
        genes best = {0};
        double height = 0;
        for (int step = 0; step < STEPS; step++) {
            double next[sizeof best / sizeof(double)];
            memcpy(next, &best, sizeof best);
            for (size_t i = 0; i < LENGTH(next); i++) {
                double draw = weir_random_unit(&random);
                if (step < 5)
                    next[i] = draw;
                else if (weir_random_unit(&random) < 0.3)
                    next[i] = fmin(fmax(next[i] + pow(2 * draw - 1, 3), 0), 1);
            }
            genes tested;
            memcpy(&tested, next, sizeof tested);
            double found = chance_of_a_miss(&tested, tried, laxity);
            best = found >= height ? tested : best;
            height = fmax(height, found);
        }
        worst = fmax(worst, height);
    }
    return worst;
}

START_TEST(no_window_breaks_a_guarantee)
{
    const char *asked = getenv("WEIR_CLIMBS");
    int climbs = asked ? (int)strtol(asked, NULL, 10) : CLIMBS;
    double worst = worst_found(&contenders[_i], 1, climbs);
    if (asked)
        printf("%-40s misses at most %.2f delta on %d windows\n", contenders[_i].name, worst,
               climbs * STEPS);
    ck_assert_msg(worst <= 1, "%s misses %g delta", contenders[_i].name, worst);
}
END_TEST

START_TEST(the_search_catches_a_bound_that_is_too_narrow)
{
    ck_assert_double_gt(worst_found(&contenders[_i], 5, 10), 1);
}
END_TEST

/* K, for kinds of tuple whose numbers need not be whole: n exponentials add up to a gamma variate.
 */
static double statistic(const double *values, const double *kept, const double *shed, double c,
                        double rate, int draws)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    int reached = 0;
    for (int draw = 0; draw < draws; draw++) {
        double sum = c * gsl_ran_exponential(random, 1);
        for (size_t k = 0; k < KINDS; k++)
            sum += values[k] * ((kept[k] > 0 ? (1 - rate) * gsl_ran_gamma(random, kept[k], 1) : 0) -
                                (shed[k] > 0 ? rate * gsl_ran_gamma(random, shed[k], 1) : 0));
        reached += sum >= 0;
    }
    gsl_rng_free(random);
    return (double)reached / draws;
}

/* Puts the truth at the interval's upper end, by shed tuples like the kept ones and more of the
 * greatest. The exact test must reject that window, and not by far. */
START_TEST(the_exact_statistic_rejects_the_end_of_an_interval)
{
    enum {
        DRAWS = 40000
    };
    const struct {
        double values[KINDS], kept[KINDS], rate;
    } cases[] = {{{40, 576, 1500}, {40, 24, 16}, 0.04},
                 {{40, 576, 1500}, {3, 1, 0}, 0.01},
                 {{-5, 1, 3}, {10, 30, 20}, 0.1},
                 {{0, 1, 9}, {50, 40, 2}, 0.3}};
    const double *kept = cases[_i / 2].kept, *kinds = cases[_i / 2].values, delta = 0.2;
    double rate = cases[_i / 2].rate, values[100], y[KINDS], shed[KINDS];
    bool mean = _i % 2;
    size_t count = 0;
    for (size_t k = 0; k < KINDS; k++)
        for (int i = 0; i < kept[k]; i++)
            values[count++] = kinds[k];
    weir_bound_values sample = sample_of(values, count, kinds[0], kinds[2]);
    double end = bound_of(WEIR_BOUND_GAFFKE, mean, &sample, rate, delta).high;
    double missing = mean ? 0 : end;
    for (size_t k = 0; k < KINDS; k++) {
        y[k] = kinds[k] - (mean ? end : 0);
        shed[k] = kept[k] * (1 - rate) / rate;
        missing -= y[k] * (kept[k] + shed[k]);
    }
    shed[2] += missing / y[2];
    double found = statistic(y, kept, shed, fmax((1 - rate) * y[2], -rate * y[0]), rate, DRAWS);
    double level = 0.475 * delta;
    ck_assert_double_lt(found, level + 4 * sqrt(level / DRAWS));
    ck_assert_double_gt(found, level / 5);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(no_window_breaks_a_guarantee, LENGTH(contenders));
    ADD_LOOP_TEST(the_search_catches_a_bound_that_is_too_narrow, 7);
    ADD_LOOP_TEST(the_exact_statistic_rejects_the_end_of_an_interval, 8);
}
