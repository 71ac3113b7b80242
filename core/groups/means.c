/* AVG by group: what was kept of a group is known, and the mean of its dropped tuples is predicted.
 *
 * The prediction is the group's mean in the memory that predicts best, drawn towards the method's
 * answer for all groups by as much as it is uncertain: the credibility estimate of Buhlmann and
 * Straub (1970), whose two variances come from an analysis of variance of the table. A group that
 * was never sampled gets the method's answer.
 *
 * The gain is empirical and the interval approximate. Constant time for each answer. */
#include "groups/table.h"

#include <math.h>

/* A group's own variance is mixed with the pooled one, which counts as this many tuples: enough for
 * two or three equal values not to claim a width of 0. */
static const double pooled_tuples = 2;

static double at_least_zero(double value)
{
    return value > 0 ? value : 0;
}

/* The weighted sum of squares about the group's mean. */
static double scatter_of(const group *one, size_t memory)
{
    double first = remembered(one, memory, SUM_FIRST);
    return at_least_zero(remembered(one, memory, SUM_SECOND) -
                         first * (first / remembered(one, memory, SUM_MASS)));
}

/* Sums over the groups that have a mass in one memory. */
typedef struct {
    pooled all;
    double count, noise, mass_squares, apart;
} analysis;

static void add_group(analysis *sums, const group *one, size_t memory)
{
    pooled *all = &sums->all;
    double mass = remembered(one, memory, SUM_MASS);
    if (mass <= 0)
        return;
    if (sums->count++ == 0)
        all->origin = one->origin;
    double mean = one->origin - all->origin + remembered(one, memory, SUM_FIRST) / mass;
    all->sums[SUM_MASS] += mass;
    all->sums[SUM_MASS_SQUARED] += remembered(one, memory, SUM_MASS_SQUARED);
    all->sums[SUM_FIRST] += mass * mean;
    all->sums[SUM_SECOND] += scatter_of(one, memory);
    sums->apart += mass * mean * mean;
    sums->noise += remembered(one, memory, SUM_MASS_SQUARED) / mass;
    sums->mass_squares += mass * mass;
}

static pooled with_variances(const analysis *sums)
{
    pooled all = sums->all;
    all.within = INFINITY;
    if (sums->count == 0)
        return all;

    /* What one unit of each variance adds to the sums of squares, in and between the groups. */
    double mass = all.sums[SUM_MASS], least = 1e-9 * mass;
    all.freedom = mass - sums->noise;
    double within_between = sums->noise - all.sums[SUM_MASS_SQUARED] / mass;
    double between_between = mass - sums->mass_squares / mass;
    double apart = at_least_zero(sums->apart - all.sums[SUM_FIRST] * (all.sums[SUM_FIRST] / mass));
    if (all.freedom > least)
        all.within = all.sums[SUM_SECOND] / all.freedom;
    else if (between_between > least)
        all.within = apart / between_between / 2; /* lone tuples cannot tell the two apart */
    if (between_between <= least)
        return all;
    /* Groups are never taken to be more alike than the estimate's own standard error. */
    double by_chance = all.within * within_between;
    all.between =
        fmax(apart - by_chance, by_chance * sqrt(2 / (sums->count - 1))) / between_between;
    return all;
}

static void pool(weir_groups *self)
{
    analysis sums[MEMORIES] = {0};
    for (const group *one = self->groups; one < self->groups + self->answered; one++)
        for (size_t memory = 0; memory < MEMORIES; memory++)
            add_group(&sums[memory], one, memory);
    for (size_t memory = 0; memory < MEMORIES; memory++)
        self->pools[memory] = with_variances(&sums[memory]);
}

/* How far a mean with this variance is drawn towards that of all groups. */
static double pull_on(double variance, const pooled *all)
{
    return isinf(variance) ? 1 : variance > 0 ? variance / (variance + all->between) : 0;
}

/* The error of predicting the probe's value without it; NaN if nothing else is known. */
static double miss_of(const weir_groups *self, const probe *tested, size_t memory)
{
    const pooled *all = &self->pools[memory];
    const group *owner = weir_group_of(self, tested->key);
    double weight = tested->weight, from_all = owner->origin - all->origin + tested->value;
    double others = all->sums[SUM_MASS] - weight;
    if (others <= 1e-6 * weight)
        return NAN;
    double miss_of_all = from_all - (all->sums[SUM_FIRST] - weight * from_all) / others;
    double mass = remembered(owner, memory, SUM_MASS) - weight;
    if (mass <= 1e-6 * weight)
        return miss_of_all;
    double miss =
        tested->value - (remembered(owner, memory, SUM_FIRST) - weight * tested->value) / mass;
    double squared = remembered(owner, memory, SUM_MASS_SQUARED) - weight * weight;
    return miss + pull_on(all->within * squared / (mass * mass), all) * (miss_of_all - miss);
}

/* Squared errors. Every pane counts alike, so that one wild value does not decide for long. */
static void score(weir_groups *self)
{
    double losses[MEMORIES] = {0}, total = 0;
    self->scatter += self->pools[0].sums[SUM_SECOND];
    self->freedom += self->pools[0].freedom;
    for (const probe *tested = self->probes; tested < self->probes + self->probe_count; tested++) {
        double misses[MEMORIES], worst = 0;
        for (size_t memory = 0; memory < MEMORIES; memory++) {
            misses[memory] = fabs(miss_of(self, tested, memory));
            worst = fmax(worst, misses[memory]);
        }
        for (size_t memory = 0; memory < MEMORIES; memory++) {
            double miss = isnan(misses[memory]) ? worst : misses[memory];
            losses[memory] += tested->units * tested->weight * miss * miss;
        }
    }
    for (size_t memory = 0; memory < MEMORIES; memory++)
        total += losses[memory];
    for (size_t memory = 0; total > 0 && memory < MEMORIES; memory++)
        self->losses[memory] += losses[memory] / total;
}

/* The ratio of two Horvitz-Thompson totals, with its linearised variance. */
static weir_group_guess raw(const group *one)
{
    const double *sums = one->window;
    double sampled = sums[SUM_SAMPLED], tuples = sampled + sums[SUM_MASS];
    if (sampled == 0)
        return (weir_group_guess){.estimate = NAN, .sd = INFINITY};
    double mean = (sums[SUM_KEPT] + sums[SUM_FIRST]) / tuples;
    double residual = at_least_zero(sums[SUM_SECOND] + sums[SUM_MASS_SECOND] -
                                    mean * (2 * (sums[SUM_FIRST] + sums[SUM_MASS_FIRST]) -
                                            mean * (sums[SUM_MASS] + sums[SUM_MASS_SQUARED])));
    double unknown = sums[SUM_MASS] > 0 ? INFINITY : 0;
    return (weir_group_guess){.estimate = one->origin + mean,
                              .sd = sampled > 1 ? sqrt(residual * sampled / (sampled - 1)) / tuples
                                                : unknown};
}

/* The part of the variance in a group's history that lies between its windows. */
static double share_between_windows(const weir_groups *self, size_t memory)
{
    double within = self->pools[memory].within;
    if (memory == 0 || !(self->freedom > 0 && within > 0 && within < INFINITY))
        return 0;
    return at_least_zero(1 - self->scatter / self->freedom / within);
}

static weir_group_guess guess(const weir_groups *self, const weir_whole *whole, size_t memory,
                              const group *one)
{
    const pooled *all = &self->pools[memory];
    double all_dropped = self->pools[0].sums[SUM_MASS], sampled = one->window[SUM_SAMPLED];
    if (all_dropped == 0 && whole->sd == 0)
        return raw(one);

    double mass = remembered(one, memory, SUM_MASS), within = all->within;
    double apart = share_between_windows(self, memory);
    double mean = whole->estimate - one->origin, variance = all->between + whole->sd * whole->sd;
    if (mass > 0) {
        double squared = remembered(one, memory, SUM_MASS_SQUARED);
        double tuples = squared > 0 ? mass / squared * mass : 1;
        /* Tuples of one window say little about how the windows differ. */
        within = ((1 - apart) * scatter_of(one, memory) / mass * tuples + pooled_tuples * within) /
                 ((1 - apart) * (tuples - 1) + pooled_tuples);
        double own = remembered(one, memory, SUM_FIRST) / mass;
        double pull = isnan(mean) ? 0 : pull_on(within / tuples, all);
        mean = pull > 0 ? own + pull * (mean - own) : own;
        variance = (pull < 1 ? (1 - pull) * within / tuples : 0) +
                   (pull > 0 ? pull * pull * whole->sd * whole->sd : 0);
    }

    /* This window has a mean of its own about the group's, which only its own sample shows. */
    double now = one->window[SUM_MASS];
    if (apart > 0 && within < INFINITY) {
        double seen = now > 0 ? now / one->window[SUM_MASS_SQUARED] * now : 0;
        double trust = seen > 0 ? apart * seen / (apart * seen + 1 - apart) : 0;
        mean += seen > 0 ? trust * (one->window[SUM_FIRST] / now - mean) : 0;
        variance = trust < 1 ? (1 - trust) * ((1 - trust) * variance + apart * within) : 0;
        within *= 1 - apart;
    }

    /* The question has an answer only if the group has a tuple. */
    double expected = mass > 0 ? all_dropped * mass / all->sums[SUM_MASS] : 0;
    double dropped = sampled > 0 ? expected : fmax(expected, 1), tuples = sampled + dropped;
    if (dropped == 0)
        return raw(one);
    return (weir_group_guess){.estimate =
                                  one->origin + (one->window[SUM_KEPT] + dropped * mean) / tuples,
                              .expected = expected,
                              .sd = sqrt(dropped * (dropped * variance + within)) / tuples};
}

const group_model weir_group_means = {pool, score, raw, guess};
