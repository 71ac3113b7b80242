/* The contract of methods and of bounds, on Bernoulli samples of made-up windows. */
#include "internal/hash.h"
#include "plugins/contract.h"
#include "util/components.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TUPLES = 400,
    SERIES = 40,
    WINDOWS = 30,
    FIRST = 0,  /* of a window's answers: estimates, or low ends */
    SECOND = 1, /* variances, or high ends */
    ALARMS = 2
};

#define RATE 0.1
#define DELTA 0.1
#define GREATEST 1000.0

bool too_many_misses(size_t misses, size_t tries, double delta)
{
    return misses > 0 && gsl_cdf_binomial_Q((unsigned)misses - 1, delta, (unsigned)tries) < 1e-4;
}

typedef struct {
    double rate;
    size_t first_series, series, windows;
    size_t empty_windows; /* at the start */
    bool spiky;           /* a few large values among small ones, which defeats the CLT */
} scenario;

typedef struct {
    double exact[WINDOWS];
    double answers[WINDOWS][3][SERIES];
} transcript;

typedef struct {
    double raw[SERIES], variance[SERIES], sampled[SERIES], arrived[SERIES], rate[SERIES];
    size_t counts[SERIES];
    const double *values[SERIES], *chances[SERIES];
    double kept[SERIES][TUPLES], rates[TUPLES];
} window_arrays;

/* By libweir, as in a sweep. */
static void answer_raw(const char *name, double rate, const double *values, size_t count,
                       double *raw, double *variance)
{
    const char *aggregate = string_equal(name, "quantile") ? "median" : name;
    weir_query *query = NULL;
    weir_summary *summary = NULL;
    weir_method *method = NULL;
    weir_answer answer = WEIR_ANSWER_INIT;
    if (weir_query_create(
            (const weir_aggregate *)components_find(&weir_aggregate_registry, aggregate), NULL,
            &query, NULL) ||
        weir_summary_create(query, &summary, NULL) ||
        weir_summary_add(summary, rate, values, count, NULL) ||
        weir_method_create_raw(NULL, &method, NULL) || weir_method_update(method, summary, NULL) ||
        weir_method_answer(method, 0, DELTA, &answer, NULL))
        memory_exhausted();
    *raw = answer.estimate;
    *variance = answer.sd * answer.sd;
    weir_method_destroy(method);
    weir_summary_destroy(summary);
    weir_query_destroy(query);
}

static weir_plugin_window make_window(const examination *self, scenario plan, size_t index,
                                      window_arrays *arrays, double *exact)
{
    double population[TUPLES], no_variance;
    size_t tuples = index < plan.empty_windows ? 0 : TUPLES;
    uint64_t random = weir_seed_branch(1, index);
    for (size_t i = 0; i < tuples; i++) {
        double unit = weir_random_unit(&random);
        population[i] = string_equal(self->query, "count") ? 1
                        : plan.spiky                       ? (i % 80 ? unit : GREATEST)
                                                           : fmin(-100 * log(unit), GREATEST);
        arrays->rates[i] = plan.rate;
    }
    answer_raw(self->query, 1, population, tuples, exact, &no_variance);
    for (size_t s = 0; s < plan.series; s++) {
        random = weir_seed_branch(weir_seed_branch(2, index), plan.first_series + s);
        size_t count = 0;
        for (size_t i = 0; i < tuples; i++)
            if (weir_random_unit(&random) < plan.rate)
                arrays->kept[s][count++] = population[i];
        answer_raw(self->query, plan.rate, arrays->kept[s], count, &arrays->raw[s],
                   &arrays->variance[s]);
        arrays->sampled[s] = (double)(arrays->counts[s] = count);
        arrays->arrived[s] = (double)tuples;
        arrays->rate[s] = plan.rate;
        arrays->values[s] = arrays->kept[s];
        arrays->chances[s] = arrays->rates;
    }
    const weir_plugin *table = &self->options->owner->table;
    return (weir_plugin_window){sizeof(weir_plugin_window),
                                plan.series,
                                table->interval ? -1 : (int64_t)index,
                                table->interval ? NAN : (double)index,
                                arrays->raw,
                                arrays->variance,
                                arrays->sampled,
                                arrays->arrived,
                                arrays->rate,
                                table->flags & WEIR_PLUGIN_NEEDS_SAMPLES ? arrays->counts : NULL,
                                arrays->values,
                                arrays->chances};
}

static weir_status answer(examination *self, instance *running, const weir_plugin_window *window,
                          double (*into)[SERIES])
{
    const weir_plugin *table = &self->options->owner->table;
    weir_plugin_answers answers = {.size = sizeof answers};
    if (table->interval) {
        answers.low = into[FIRST];
        answers.high = into[SECOND];
        return INSTANCE_CALL(running, &self->error, interval, window, &answers);
    }
    for (size_t s = 0; s < window->series; s++)
        into[SECOND][s] = INFINITY;
    answers.estimate = into[FIRST];
    answers.variance = into[SECOND];
    answers.alarm = table->flags & WEIR_PLUGIN_HAS_ALARMS ? into[ALARMS] : NULL;
    return INSTANCE_CALL(running, &self->error, estimate, window, &answers);
}

/* NULL if the plug-in fails. */
static const transcript *play(examination *self, scenario plan)
{
    bool is_bound = self->options->owner->table.interval;
    weir_plugin_setting setting = instance_setting(self->query);
    setting.series = plan.series;
    setting.min = 0;
    setting.max = string_equal(self->query, "count") ? 1 : GREATEST;
    setting.delta = is_bound ? DELTA : NAN;
    setting.q = is_bound && string_equal(self->query, "quantile") ? 0.5 : NAN;
    transcript *made = arena_new(self->memory, 1, sizeof *made);
    window_arrays *arrays = memory_new(1, sizeof *arrays);
    instance running = {0};
    weir_status status = WEIR_OK;
    for (size_t index = 0; !status && index < plan.windows; index++) {
        weir_plugin_window window = make_window(self, plan, index, arrays, &made->exact[index]);
        if (!running.owner)
            status = instance_create(&running, self->options, setting, &self->error);
        if (!status)
            status = answer(self, &running, &window, made->answers[index]);
        if (is_bound)
            instance_destroy(&running);
    }
    instance_destroy(&running);
    free(arrays);
    return status ? NULL : made;
}

static verdict takes_empty_windows(examination *self)
{
    const transcript *seen = play(self, (scenario){RATE, 0, 1, WINDOWS, .empty_windows = 2});
    if (!seen)
        return VERDICT_FAILED;
    if (isnan(seen->answers[WINDOWS - 1][FIRST][0]))
        return conclude(self, VERDICT_NOTE, "after an empty sample its answers stay NaN");
    return VERDICT_OK;
}

static bool is_same(double one, double other)
{
    return one == other || (isnan(one) && isnan(other));
}

/* Its series against those of `whole`, from `first` on. */
static bool agrees(const transcript *whole, const transcript *part, size_t first, size_t series)
{
    for (size_t index = 0; index < WINDOWS; index++)
        for (size_t array = FIRST; array <= ALARMS; array++)
            for (size_t s = 0; s < series; s++)
                if (!is_same(whole->answers[index][array][first + s],
                             part->answers[index][array][s]))
                    return false;
    return true;
}

static verdict repeats(examination *self)
{
    scenario four = {.rate = RATE, .series = 4, .windows = WINDOWS}, last = four;
    last.first_series = 3;
    last.series = 1;
    const transcript *first = play(self, four), *again = first ? play(self, four) : NULL;
    const transcript *alone = again ? play(self, last) : NULL;
    if (!alone)
        return VERDICT_FAILED;
    if (!agrees(first, again, 0, four.series))
        return conclude(self, VERDICT_FAILED, "the same windows gave other answers");
    if (!agrees(first, alone, last.first_series, 1))
        return conclude(self, VERDICT_FAILED, "a series' answers depend on the series beside it");
    return VERDICT_OK;
}

static verdict is_exact_at_rate_1(examination *self)
{
    const transcript *seen = play(self, (scenario){.rate = 1, .series = 1, .windows = WINDOWS});
    for (size_t index = 0; seen && index < WINDOWS; index++) {
        double exact = seen->exact[index], slack = 1e-9 * exact;
        double first = seen->answers[index][FIRST][0], second = seen->answers[index][SECOND][0];
        if (self->options->owner->table.interval &&
            (first > exact + slack || second < exact - slack))
            return conclude(self, VERDICT_FAILED, "[%g, %g] leaves out the exact answer %g", first,
                            second, exact);
        if (self->options->owner->table.estimate && !(fabs(first - exact) <= slack))
            return conclude(self, VERDICT_NOTE,
                            "it gives %g for %g; weir puts the exact answer in its place", first,
                            exact);
    }
    return seen ? VERDICT_OK : VERDICT_FAILED;
}

static verdict variances_cover(examination *self)
{
    const transcript *seen = play(self, (scenario){RATE, 0, SERIES, .windows = WINDOWS});
    if (!seen)
        return VERDICT_FAILED;
    double critical = gsl_cdf_ugaussian_Qinv(DELTA / 2);
    size_t misses = 0, tries = 0;
    for (size_t index = 0; index < WINDOWS; index++) {
        for (size_t s = 0; s < SERIES; s++) {
            double estimate = seen->answers[index][FIRST][s],
                   variance = seen->answers[index][SECOND][s];
            if (variance < 0)
                return conclude(self, VERDICT_FAILED, "a variance is %g", variance);
            tries += isfinite(variance) != 0;
            misses += fabs(estimate - seen->exact[index]) > critical * sqrt(variance);
        }
    }
    if (!tries)
        return conclude(self, VERDICT_OK, "it states no variance");
    /* No method promises its intervals, and one series' misses come in runs. */
    double missed = (double)misses / (double)tries;
    return conclude(self, missed > 2 * DELTA ? VERDICT_NOTE : VERDICT_OK,
                    "its %g%% intervals cover %.1f%% on a steady stream", 100 * (1 - DELTA),
                    100 * (1 - missed));
}

static verdict intervals_cover(examination *self)
{
    size_t worst = 0, tries = WINDOWS * SERIES;
    for (int spiky = 0; spiky <= 1; spiky++) {
        const transcript *seen = play(self, (scenario){RATE, 0, SERIES, WINDOWS, .spiky = spiky});
        if (!seen)
            return VERDICT_FAILED;
        size_t misses = 0;
        for (size_t index = 0; index < WINDOWS; index++)
            for (size_t s = 0; s < SERIES; s++)
                if (seen->answers[index][FIRST][s] > seen->exact[index] * (1 + 1e-12) ||
                    seen->answers[index][SECOND][s] < seen->exact[index] * (1 - 1e-12))
                    misses++;
        worst = misses > worst ? misses : worst;
    }
    bool promises = self->options->owner->table.flags & WEIR_PLUGIN_GUARANTEED;
    verdict if_short = promises ? VERDICT_FAILED : VERDICT_NOTE;
    return conclude(self, too_many_misses(worst, tries, DELTA) ? if_short : VERDICT_OK,
                    "its %s %g%% intervals cover %.1f%% on the worse of two streams",
                    promises ? "guaranteed" : "approximate", 100 * (1 - DELTA),
                    100 - 100 * (double)worst / (double)tries);
}

const contract_check method_contract[] = {{"empty input", takes_empty_windows},
                                          {"repeatable", repeats},
                                          {"exact at rate 1", is_exact_at_rate_1},
                                          {"stated bound", variances_cover},
                                          {0}};

const contract_check bound_contract[] = {{"empty input", takes_empty_windows},
                                         {"repeatable", repeats},
                                         {"exact at rate 1", is_exact_at_rate_1},
                                         {"stated bound", intervals_cover},
                                         {0}};
