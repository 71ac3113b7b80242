/* A unit is about a second of work, and less where that leaves too few to share out. Trials are
 * split before points, because the points of a trial share its pass over the stream. */
#include "run/units.h"

#include <math.h>

static const double longest_seconds = 1, shortest_seconds = 0.05;
enum {
    UNITS_PER_RUN = 64,
    UNITS_PER_SHARD = 8
};

static double trial_seconds(const workload *work, size_t points)
{
    return fmax(work->seconds_per_trial + work->seconds_per_point * (double)points, 1e-9);
}

static size_t points_per_unit(const plan *self, const workload *work, double seconds_per_trial)
{
    double points = (double)self->point_count;
    if (work->seconds_per_point > 0) {
        double fitting =
            floor((seconds_per_trial - work->seconds_per_trial) / work->seconds_per_point);
        /* With fewer than this, repeating the shared pass would add over a quarter. */
        double worthwhile = ceil(4 * work->seconds_per_trial / work->seconds_per_point);
        points = fmin(points, fmax(1, fmax(fitting, worthwhile)));
    }
    if (work->max_points)
        points = fmin(points, (double)work->max_points);
    return (size_t)ceil((double)self->point_count / ceil((double)self->point_count / points));
}

static void cut_setup(plan *self, const planned_setup *each, double target, bool whole_groups,
                      size_t *capacity)
{
    const workload *work = &each->work;
    int64_t trials = each->setup.trials;
    double group = whole_groups ? fmin(fmax((double)work->trial_group, 1), (double)trials) : 1;
    size_t points =
        points_per_unit(self, work, fmax(target, self->share.count ? 0 : longest_seconds) / group);
    double fitting = group * fmax(1, floor(target / (group * trial_seconds(work, points))));
    int64_t step = (int64_t)fmin(fitting, (double)(work->max_trials ? work->max_trials : trials));

    for (size_t first = 0; first < self->point_count; first += points) {
        for (int64_t trial = 0; trial < trials; trial += step) {
            planned_unit cut = {
                .owner = each,
                .first_point = first,
                .point_count =
                    self->point_count - first < points ? self->point_count - first : points,
                .first_trial = trial,
                .trial_count = trials - trial < step ? trials - trial : step,
            };
            cut.seconds = (double)cut.trial_count * trial_seconds(work, cut.point_count);
            self->units = memory_reserve(self->units, capacity, self->unit_count + 1, sizeof cut);
            self->units[self->unit_count++] = cut;
            self->seconds += cut.seconds;
        }
    }
}

/* A shard takes neighbouring units, so that it opens few streams. */
static void keep_share(plan *self)
{
    double total = self->seconds, before = 0;
    size_t kept = 0;
    self->seconds = 0;
    for (size_t i = 0; i < self->unit_count; i++) {
        planned_unit each = self->units[i];
        double place = (before + each.seconds / 2) / total * (double)self->share.count;
        before += each.seconds;
        if ((size_t)fmin(place, (double)self->share.count - 1) == self->share.index) {
            self->units[kept++] = each;
            self->seconds += each.seconds;
        }
    }
    self->unit_count = kept;
}

void units_cut(plan *self)
{
    double total = 0;
    for (size_t i = 0; i < self->setup_count; i++)
        total += (double)self->setups[i].setup.trials *
                 trial_seconds(&self->setups[i].work, self->point_count);
    size_t shards = self->share.count, capacity = 0;
    double target = fmin(longest_seconds, fmax(shortest_seconds, total / UNITS_PER_RUN));
    if (shards)
        target = fmin(target, total / (double)(UNITS_PER_SHARD * shards));

    for (int whole_groups = 1;
         whole_groups >= 0 && (!self->unit_count || self->unit_count < shards); whole_groups--) {
        self->unit_count = 0;
        self->seconds = 0;
        for (size_t i = 0; i < self->setup_count; i++)
            cut_setup(self, &self->setups[i], target, whole_groups, &capacity);
    }
    if (shards)
        keep_share(self);
}
