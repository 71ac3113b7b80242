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

static size_t points_per_unit(const planned_unit *job, double seconds_per_trial)
{
    const workload *work = &job->owner->work;
    double all = (double)job->point_count, points = all;
    if (work->seconds_per_point > 0) {
        double fitting =
            floor((seconds_per_trial - work->seconds_per_trial) / work->seconds_per_point);
        /* With fewer than this, repeating the shared pass would add over a quarter. */
        double worthwhile = ceil(4 * work->seconds_per_trial / work->seconds_per_point);
        points = fmin(points, fmax(1, fmax(fitting, worthwhile)));
    }
    if (work->max_points)
        points = fmin(points, (double)work->max_points);
    return (size_t)ceil(all / ceil(all / points));
}

typedef struct {
    double seconds;         /* that a unit should take */
    double seconds_to_fill; /* that one group of trials may take before its points are split */
    bool whole_groups;      /* trials that cost no more than one stay together */
} cutting;

typedef struct {
    size_t points, trials;
} unit_size;

static unit_size size_for(const planned_unit *job, cutting how)
{
    const workload *work = &job->owner->work;
    double trials = (double)job->trial_count;
    double group = how.whole_groups ? fmin(fmax((double)work->trial_group, 1), trials) : 1;
    size_t points = points_per_unit(job, how.seconds_to_fill / group);
    double fitting = group * fmax(1, floor(how.seconds / (group * trial_seconds(work, points))));
    return (unit_size){points,
                       (size_t)fmin(fitting, work->max_trials ? (double)work->max_trials : trials)};
}

static size_t count_units(const planned_unit *jobs, size_t count, cutting how)
{
    size_t units = 0;
    for (const planned_unit *job = jobs; job < jobs + count; job++) {
        unit_size size = size_for(job, how);
        units += ((job->point_count - 1) / size.points + 1) *
                 (((size_t)job->trial_count - 1) / size.trials + 1);
    }
    return units;
}

static void cut_job(plan *self, const planned_unit *job, unit_size size)
{
    for (size_t skipped = 0; skipped < job->point_count; skipped += size.points) {
        for (size_t trial = 0; trial < (size_t)job->trial_count; trial += size.trials) {
            size_t points = job->point_count - skipped, trials = (size_t)job->trial_count - trial;
            planned_unit cut = *job;
            cut.points += skipped;
            cut.point_count = points < size.points ? points : size.points;
            cut.first_trial += (int64_t)trial;
            cut.trial_count = (int64_t)(trials < size.trials ? trials : size.trials);
            cut.seconds =
                (double)cut.trial_count * trial_seconds(&job->owner->work, cut.point_count);
            self->units[self->unit_count++] = cut;
            self->seconds += cut.seconds;
        }
    }
}

/* A shard takes neighbouring units, so that it opens few streams. */
static void keep_share(plan *self, shard share)
{
    double total = self->seconds, before = 0;
    size_t kept = 0;
    self->seconds = 0;
    for (size_t i = 0; i < self->unit_count; i++) {
        planned_unit each = self->units[i];
        double place = (before + each.seconds / 2) / total * (double)share.count;
        before += each.seconds;
        if ((size_t)fmin(place, (double)share.count - 1) == share.index) {
            self->units[kept++] = each;
            self->seconds += each.seconds;
        }
    }
    self->unit_count = kept;
}

void units_cut(plan *self, const planned_unit *jobs, size_t count, shard share)
{
    double total = 0;
    for (const planned_unit *job = jobs; job < jobs + count; job++)
        total += (double)job->trial_count * trial_seconds(&job->owner->work, job->point_count);
    cutting how = {fmin(longest_seconds, fmax(shortest_seconds, total / UNITS_PER_RUN)),
                   longest_seconds, true};
    if (share.count) {
        how.seconds = fmin(how.seconds, total / (double)(UNITS_PER_SHARD * share.count));
        how.seconds_to_fill = how.seconds;
        /* Splitting a group wastes work, but less than an idle shard does. */
        how.whole_groups = count_units(jobs, count, how) >= share.count;
    }
    self->units = memory_resize(self->units, count_units(jobs, count, how), sizeof *self->units);
    self->unit_count = 0;
    self->seconds = 0;
    for (const planned_unit *job = jobs; job < jobs + count; job++)
        cut_job(self, job, size_for(job, how));
    if (share.count)
        keep_share(self, share);
}
