/* The measurements of docs/bounds.md. Each prints its table, and checks what the page concludes. */
#include "internal/bound.h"
#include "tests/program.h"
#include "tests/sampled_bounds.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>

#define PACKETS                                                                                    \
    "{type: mixture, weights: [5, 3, 2], components: [{type: constant, value: 40},"                \
    " {type: constant, value: 576}, {type: constant, value: 1500}]}"

static const struct {
    const char *name, *file, *values, *range;
    double most_avg;
} streams[] = {
    {"uniform", NULL, "{type: uniform, min: 0, max: 1}", "min: 0, max: 1", 1.25},
    {"packets", NULL, PACKETS, "min: 40, max: 1500", 1.25},
    {"wan-87s", "captures/wan-87s.tcp.gz", "bytes", "min: 0, max: 1460", 1.25},
    {"Bellcore", "ita/BC-pAug89-head.TL.gz", "2", "min: 64, max: 1518", 1.25},
    {"flights", "streams/nycflights13.csv.gz", "distance", "min: 0, max: 5000", 1.55},
};

static const result *run_stream(int index, const char *query, const char *bounds,
                                const char *window)
{
    char source[1000], yaml[2000];
    if (streams[index].file)
        snprintf(source, sizeof source, "{file: '%s', value: %s}",
                 test_data_path(streams[index].file), streams[index].values);
    else
        snprintf(source, sizeof source, "{generate: {tuples: 2e5, values: %s}}",
                 streams[index].values);
    snprintf(yaml, sizeof yaml,
             "{kind: shedding, trials: 100, source: %s, window: %s, query: %s, methods: [raw],\n"
             " bounds: [clt, %s], costs: false, answers: none, sweep: {rate: [0.04]}}",
             source, window, query, bounds);
    return run_config(yaml, "");
}

static double width_of(const result *made, const char *bound)
{
    return summary_mean(made, "metric=half_width,moments=sample,bound=%s", bound) /
           summary_mean(made, "metric=half_width,moments=exact,bound=clt");
}

static double coverage_of(const result *made, const char *bound)
{
    return summary_mean(made, "metric=coverage_nonempty,moments=sample,bound=%s", bound);
}

static void measure_widths(int index)
{
    char bounds[200];
    snprintf(bounds, sizeof bounds,
             "{type: gaffke, %s}, {type: gaffke, label: counted, counted: true, %s}",
             streams[index].range, streams[index].range);
    for (int many = 0; many < 2; many++) {
        const char *window = many ? "{tuples: 25000}" : "{tuples: 2500}";
        const result *sum = run_stream(index, "sum", bounds, window);
        const result *avg = run_stream(index, "avg", bounds, window);
        printf("%-9s %4d kept: sum %.3f, counted %.3f; avg %.3f, counted %.3f\n",
               streams[index].name, many ? 1000 : 100, width_of(sum, "gaffke"),
               width_of(sum, "counted"), width_of(avg, "gaffke"), width_of(avg, "counted"));
        fflush(stdout);
        ck_assert_double_le(width_of(sum, "gaffke"), many ? 1.12 : 1.35);
        ck_assert_double_le(width_of(avg, "counted"), streams[index].most_avg);
        ck_assert_double_le(width_of(avg, "gaffke"), streams[index].most_avg);
    }
}

START_TEST(gaffke_is_nearly_as_narrow_as_the_clt)
{
    measure_widths(_i);
}
END_TEST

START_TEST(gaffke_is_nearly_as_narrow_on_real_streams)
{
    measure_widths(2 + _i);
}
END_TEST

START_TEST(a_count_is_nearly_as_narrow_as_the_clt)
{
    const result *made =
        run_stream(0, "count", "binomial", _i ? "{tuples: 25000}" : "{tuples: 2500}");
    printf("binomial count, %d kept: %.3f\n", _i ? 1000 : 100, width_of(made, "binomial"));
    fflush(stdout);
    ck_assert_double_le(width_of(made, "binomial"), 1.05);
}
END_TEST

START_TEST(skew_covers_the_seconds_of_a_trace)
{
    const result *made = run_stream(2, "sum", "skew, bootstrap, gaffke", "{time: 1s}");
    const char *bounds[] = {"clt", "bootstrap", "skew", "gaffke"};
    for (size_t i = 0; i < LENGTH(bounds); i++)
        printf("wan-87s by seconds, %-9s covers %.1f%% at width %.2f\n", bounds[i],
               100 * coverage_of(made, bounds[i]), width_of(made, bounds[i]));
    fflush(stdout);
    ck_assert_double_ge(coverage_of(made, "skew"), 0.93);
    ck_assert_double_le(width_of(made, "skew"), 1.5);
}
END_TEST

/* Laws that had no part in choosing skew's constant or the diagnostic's threshold. */
static const char *const laws[] = {
    "beta(2, 5)",    "exponential", "chi-square(1)",  "Weibull(0.6)",
    "Weibull(0.4)",  "F(4, 8)",     "geometric(0.1)", "2% are 30 times the rest",
    "Student(5) + 1"};

static double draw(gsl_rng *random, size_t law)
{
    switch (law) {
    case 0:
        return gsl_ran_beta(random, 2, 5);
    case 1:
        return gsl_ran_exponential(random, 1);
    case 2:
        return gsl_ran_chisq(random, 1);
    case 3:
        return gsl_ran_weibull(random, 1, 0.6);
    case 4:
        return gsl_ran_weibull(random, 1, 0.4);
    case 5:
        return gsl_ran_fdist(random, 4, 8);
    case 6:
        return gsl_ran_geometric(random, 0.1);
    case 7:
        return gsl_ran_flat(random, 0.5, 1.5) * (gsl_rng_uniform(random) < 0.02 ? 30 : 1);
    default:
        return gsl_ran_tdist(random, 5) + 1;
    }
}

typedef struct {
    double clt, skew, warned; /* shares of the windows */
} setting_result;

enum {
    WINDOWS = 4000, /* a coverage has a standard error below 0.6% */
    POOL = 1 << 18
};

/* Each window is a random stretch of the pool, whose running sums give its exact answer. */
static setting_result measure_setting(gsl_rng *random, const double *pool, const double *sums,
                                      size_t tuples, bool mean)
{
    const double rate = 0.04;
    static double kept[POOL];
    weir_clt_check check = {.centred = mean};
    setting_result found = {0};
    for (int window = 0; window < WINDOWS; window++) {
        size_t first = gsl_rng_uniform_int(random, POOL - tuples), count = 0;
        for (size_t i = gsl_ran_geometric(random, rate) - 1; i < tuples;
             i += gsl_ran_geometric(random, rate))
            kept[count++] = pool[first + i];
        double exact = (sums[first + tuples] - sums[first]) / (mean ? (double)tuples : 1);
        weir_bound_values sample = sample_of(kept, count, -INFINITY, INFINITY);
        weir_bound_interval clt = bound_of(WEIR_BOUND_CLT, mean, &sample, rate, 0.05);
        weir_bound_interval skew = bound_of(WEIR_BOUND_SKEW, mean, &sample, rate, 0.05);
        weir_clt_check_add(&check, rate, kept, count);
        found.clt += (double)(clt.low <= exact && exact <= clt.high) / WINDOWS;
        found.skew += (double)(skew.low <= exact && exact <= skew.high) / WINDOWS;
        found.warned += (double)weir_clt_check_close(&check) / WINDOWS;
    }
    return found;
}

START_TEST(the_diagnostic_and_skew_hold_on_fresh_laws)
{
    static double pool[POOL], sums[POOL + 1];
    const size_t sizes[] = {5, 20, 100, 400, 1600};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    int bad = 0, caught = 0, good = 0, blamed = 0;
    printf("%s: clt / skew coverage and the share warned of, in %%, at 5, 20, 100, 400 and 1600 "
           "kept\n",
           _i ? "avg" : "sum");
    for (size_t law = 0; law < LENGTH(laws); law++) {
        for (size_t i = 0; i < POOL; i++)
            sums[i + 1] = sums[i] + (pool[i] = draw(random, law));
        printf("%-25s", laws[law]);
        for (size_t size = 0; size < LENGTH(sizes); size++) {
            setting_result found = measure_setting(random, pool, sums, 25 * sizes[size], _i);
            printf("  %4.1f/%4.1f %3.0f", 100 * found.clt, 100 * found.skew, 100 * found.warned);
            bad += found.clt < 0.925;
            caught += found.clt < 0.925 && found.warned > 0.5;
            good += found.clt >= 0.945;
            blamed += found.clt >= 0.945 && found.warned > 0.5;
            ck_assert_double_ge(found.skew, found.clt);
        }
        printf("\n");
    }
    printf("warned in %d of %d settings that cover under 92.5%%, and %d of %d that cover 94.5%%\n",
           caught, bad, blamed, good);
    fflush(stdout);
    ck_assert(bad > 0 && caught >= 0.9 * bad && good > 0 && blamed <= 0.1 * good);
    gsl_rng_free(random);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(gaffke_is_nearly_as_narrow_as_the_clt, 2);
    add_test(gaffke_is_nearly_as_narrow_on_real_streams, 3, true);
    ADD_LOOP_TEST(a_count_is_nearly_as_narrow_as_the_clt, 2);
    ADD_DATA_TESTS(skew_covers_the_seconds_of_a_trace);
    ADD_LOOP_TEST(the_diagnostic_and_skew_hold_on_fresh_laws, 2);
}
