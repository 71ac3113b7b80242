/* SUM and COUNT by group: each group gets what was kept of it, and a share of what was dropped.
 *
 * The method's answer less the whole sample's sum is the dropped total U. A group's share is its
 * mass H over that of all groups, S, in the memory that predicts best. So the groups add up to the
 * method's answer, and one that is missing from the sample still gets its usual share.
 *
 * Where values have both signs, a group first gets its own net mass, scaled to this window. What
 * that leaves of U is shared by H. With one sign this is U H / S again.
 *
 * The gain is empirical and the interval approximate. Constant time for each answer. */
#include "groups/table.h"

#include <math.h>

static void pool(weir_groups *self)
{
    double sums[MEMORIES][HISTORY_SUMS] = {{0}};
    for (const group *one = self->groups; one < self->groups + self->answered; one++)
        for (size_t memory = 0; memory < MEMORIES; memory++)
            for (size_t sum = 0; sum < HISTORY_SUMS; sum++)
                sums[memory][sum] += remembered(one, memory, sum);
    for (size_t memory = 0; memory < MEMORIES; memory++)
        memcpy(self->pools[memory].sums, sums[memory], sizeof sums[memory]);
}

/* Brier's score of the shares as a forecast of the probe's group, weighted by the probe's mass. */
static void score(weir_groups *self)
{
    double mass = 0, units = 0, squared_shares[MEMORIES] = {0}, per_mass[MEMORIES];
    for (const probe *tested = self->probes; tested < self->probes + self->probe_count; tested++) {
        mass += tested->units * tested->weight * fabs(tested->value);
        units += tested->units;
    }
    for (size_t memory = 0; memory < MEMORIES; memory++)
        per_mass[memory] = 1 / self->pools[memory].sums[SUM_MASS];
    for (const group *one = self->groups; one < self->groups + self->answered; one++)
        for (size_t memory = 0; memory < MEMORIES; memory++) {
            double share = remembered(one, memory, SUM_MASS) * per_mass[memory];
            squared_shares[memory] += share * share;
        }

    for (const probe *tested = self->probes; tested < self->probes + self->probe_count; tested++) {
        const group *owner = weir_group_of(self, tested->key);
        double own_mass = tested->weight * fabs(tested->value);
        for (size_t memory = 0; memory < MEMORIES; memory++) {
            double own = own_mass * per_mass[memory], rest = 1 - own;
            double share = remembered(owner, memory, SUM_MASS) * per_mass[memory];
            /* With no other mass there is no forecast, and with nearly none only rounding. */
            if (rest > 1e-6)
                self->losses[memory] +=
                    tested->units * own_mass / mass * units *
                    ((squared_shares[memory] - own * (2 * share - own)) / (rest * rest) -
                     2 * (share - own) / rest);
        }
    }
}

/* Horvitz and Thompson's estimate, with its variance under independent draws. */
static weir_group_guess raw(const group *one)
{
    const double *sums = one->window;
    return (weir_group_guess){.estimate = sums[SUM_KEPT] + sums[SUM_FIRST],
                              .sd = sqrt(sums[SUM_MASS_SQUARED] + sums[SUM_SECOND])};
}

/* The method's answer and the table add the sample in different orders. */
static double dropped_total(const weir_groups *self, const weir_whole *whole)
{
    double dropped = whole->estimate - self->kept;
    bool is_impossible = dropped < 0 ? self->has_positive && !self->has_negative
                                     : dropped > 0 && self->has_negative && !self->has_positive;
    return is_impossible || fabs(dropped) <= 1e-12 * self->kept_size ? 0 : dropped;
}

static weir_group_guess guess(const weir_groups *self, const weir_whole *whole, size_t memory,
                              const group *one)
{
    const double *all = self->pools[memory].sums, *now = self->pools[0].sums;
    double dropped = dropped_total(self, whole), variance = whole->sd * whole->sd;
    weir_group_guess found = {.estimate = isnan(dropped) ? NAN : one->window[SUM_KEPT],
                              .can_rise = self->has_positive || !self->has_negative,
                              .can_fall = self->has_negative,
                              .may_be_gone = one->window[SUM_MASS] == 0 && !isnan(dropped),
                              .kept = one->window[SUM_KEPT]};
    if (dropped == 0 && variance == 0)
        return found;
    if (all[SUM_MASS] <= 0 || isinf(variance))
        found.sd = INFINITY;
    if (all[SUM_MASS] <= 0)
        return found;

    double mass = remembered(one, memory, SUM_MASS), share = mass / all[SUM_MASS];
    double dropped_mass = fabs(dropped), tilt = 0;
    if (self->has_positive && self->has_negative) {
        dropped_mass = fmax(dropped_mass, now[SUM_MASS]);
        tilt = (remembered(one, memory, SUM_FIRST) - share * all[SUM_FIRST]) / all[SUM_MASS];
    }
    found.estimate += dropped * share + now[SUM_MASS] * tilt;

    /* A share is off by a few kept tuples' masses, and the dropped tuples scatter about their share
     * by a few of their own values. A group seen little is taken to have tuples like the others'.
     */
    double typical = fmax(mass > 0 ? remembered(one, memory, SUM_MASS_SQUARED) / mass : 0,
                          all[SUM_MASS_SQUARED] / all[SUM_MASS]);
    double value_per_mass = all[SUM_MASS_SQUARED] > 0 ? all[SUM_SECOND] / all[SUM_MASS_SQUARED] : 0;
    double value = typical * (1 + weir_group_keeps[memory]) * value_per_mass;
    found.expected = value > 0 ? dropped_mass * share / value : 0;
    if (isinf(found.sd))
        return found;
    double grain = typical * dropped_mass / all[SUM_MASS] + value;
    found.grain = grain + (variance > 0 ? share * variance / fmax(dropped_mass, whole->sd) : 0);
    found.sd = sqrt(grain * dropped_mass * share + share * share * variance +
                    now[SUM_MASS_SQUARED] * tilt * tilt);
    return found;
}

const group_model weir_group_totals = {pool, score, raw, guess};
