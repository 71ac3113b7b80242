#include "report/analysis/contrast.h"

#include "report/analysis/trust.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

/* The variance of a mean, and the degrees of freedom with which it is known. */
typedef struct {
    double variance, freedom;
} spread;

static double margin(spread self)
{
    return self.variance == 0 ? 0 : student_factor(self.freedom) * sqrt(self.variance);
}

static contrast conclude(double mean, double base, double difference, spread of_difference,
                         spread of_residual)
{
    contrast made = {difference,
                     difference - margin(of_difference),
                     difference + margin(of_difference),
                     base != 0 ? mean / base : NAN,
                     margin(of_residual) / fabs(base),
                     NAN,
                     false};
    double t = fabs(difference) / sqrt(of_difference.variance);
    if (of_difference.variance == 0)
        made.p = difference == 0;
    else if (isfinite(t) && of_difference.freedom > 0)
        made.p = 2 * gsl_cdf_tdist_Q(t, of_difference.freedom);
    return made;
}

/* The mean of weight * a - base_weight * b over the trials that both have, by Welford's update. */
static spread combine_pairs(const trial_list *a, double weight, const trial_list *b,
                            double base_weight, double *mean)
{
    double count = 0, squares = 0;
    *mean = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        int64_t own = a->items[i].number, other = b->items[j].number;
        if (own == other) {
            double value = weight * a->items[i].value - base_weight * b->items[j].value;
            double step = value - *mean;
            *mean += step / ++count;
            squares += step * (value - *mean);
        }
        i += own <= other;
        j += other <= own;
    }
    *mean = count > 0 ? *mean : NAN;
    return (spread){count > 1 ? squares / (count - 1) / count : NAN, count - 1};
}

static contrast contrast_pairs(const trial_list *a, const trial_list *b)
{
    double mean, base, difference, residual;
    combine_pairs(a, 1, b, 0, &mean);
    combine_pairs(a, 0, b, -1, &base);
    spread of_difference = combine_pairs(a, 1, b, 1, &difference);
    contrast made = conclude(mean, base, difference, of_difference,
                             combine_pairs(a, 1, b, mean / base, &residual));
    made.paired = true;
    return made;
}

/* `summary` keeps an interval, from which the variance follows. */
static spread spread_of(const view_point *point, double scale)
{
    double freedom = (double)point->trials - 1;
    double error = scale * (point->high - point->low) / 2 / student_factor(freedom);
    return (spread){error * error, freedom};
}

/* Welch and Satterthwaite's degrees of freedom. */
static spread add_spreads(spread a, spread b)
{
    double sum = a.variance + b.variance, share = a.variance / sum;
    return (spread){sum, 1 / (share * share / a.freedom + (1 - share) * (1 - share) / b.freedom)};
}

contrast contrast_of(const view_point *point, const view_point *baseline)
{
    const trial_list *a = point->by_trial, *b = baseline->by_trial;
    double mean = point->value, base = baseline->value;
    if (a && b && a->seed == b->seed && isfinite(mean - base))
        return contrast_pairs(a, b);
    return conclude(mean, base, mean - base,
                    add_spreads(spread_of(point, 1), spread_of(baseline, 1)),
                    add_spreads(spread_of(point, 1), spread_of(baseline, mean / base)));
}

static int by_value(const void *left, const void *right)
{
    return compare_numbers(*(double *const *)left, *(double *const *)right);
}

void holm_adjust(double *p, size_t count)
{
    double **rising = memory_new(count + 1, sizeof *rising), highest = 0;
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            rising[tests++] = &p[i];
    qsort(rising, tests, sizeof *rising, by_value);
    for (size_t i = 0; i < tests; i++)
        *rising[i] = highest = fmax(highest, fmin(1, (double)(tests - i) * *rising[i]));
    free(rising);
}

static bool select_baselines(const view *points, const config_node *relative_to, view *base,
                             failure *why)
{
    arena *memory = points->memory;
    spec *wanted = arena_new(memory, 1, sizeof *wanted);
    *wanted = *points->wanted;
    wanted->helpers = wanted->pinned = (name_list){0};
    wanted->where = points->where;
    if (config_find(relative_to, "bound"))
        wanted->where = config_with(memory, wanted->where, GUARANTEE, NULL);
    for (size_t i = 0; i < relative_to->count; i++)
        wanted->where =
            config_with(memory, wanted->where, relative_to->items[i]->key, relative_to->items[i]);
    if (!view_select_if(memory, points->topic, wanted, NULL, NULL, base, why))
        return false;
    for (size_t i = 0; i < relative_to->count; i++) {
        const config_node *given = relative_to->items[i];
        size_t d = view_dimension(base, given->key);
        if (d == SIZE_MAX || !view_levels(base, d).count)
            return spec_fail(why, wanted, "no row of %s has %s = %s to serve as the baseline",
                             wanted->values.items[0], given->key, given->text);
    }
    return view_read_trials(base, why);
}

/* What a point has that no baseline has: one value if that explains it, and else all that vary. */
static const char *word_lack(const view *points, const view_point *point, const view *base,
                             name_list shared)
{
    const config_node *all = NULL;
    for (size_t i = 0; i < shared.count; i++) {
        size_t d = view_dimension(points, shared.items[i]);
        const dimension *own = &points->dimensions[d];
        if (!point->at[d])
            continue;
        const char *value = view_level_text(points, d, point->at[d]);
        if (dimension_find(&base->dimensions[d], own->levels[point->at[d]]) == NO_LEVEL)
            return arena_printf(points->memory, "%s = %s", own->name, value);
        if (own->level_count > 2)
            all = config_with(points->memory, all, own->name,
                              config_scalar(points->memory, "", value));
    }
    return all ? describe_where(points->memory, all) : view_level_text(points, 0, point->at[0]);
}

static bool is_helper(const view *points, const view_point *point)
{
    return point->at[0] > points->wanted->values.count;
}

/* ", with all of run b", or "". */
static const char *word_lost_runs(const view *points, const view_point **baselines)
{
    size_t d = view_dimension(points, RUN);
    if (d == SIZE_MAX)
        return "";
    bool *kept = arena_new(points->memory, points->dimensions[d].level_count, sizeof *kept);
    for (size_t i = 0; i < points->count; i++)
        kept[points->points[i].at[d]] |= baselines[i] != NULL;
    level_list runs = view_levels(points, d);
    name_list lost = {0};
    for (size_t i = 0; i < runs.count; i++)
        if (!kept[runs.items[i]])
            names_add(points->memory, &lost, view_level_text(points, d, runs.items[i]));
    return lost.count ? arena_printf(points->memory, ", with all of run %s",
                                     names_in_words(points->memory, lost))
                      : "";
}

static void tell_of_unmatched(view *points, const view_point **baselines, const view *base,
                              name_list shared)
{
    enum {
        MAX_NAMED = 3
    };
    arena *memory = points->memory;
    size_t rows = 0, unmatched = 0;
    name_list lacks = {0};
    for (size_t i = 0; i < points->count; i++) {
        if (is_helper(points, &points->points[i]))
            continue;
        rows++;
        unmatched += !baselines[i];
        if (!baselines[i] && lacks.count <= MAX_NAMED)
            names_add_once(memory, &lacks, word_lack(points, &points->points[i], base, shared));
    }
    if (!unmatched)
        return;
    if (lacks.count > MAX_NAMED)
        lacks.items[MAX_NAMED] = "some other values";
    const char *account = arena_printf(
        memory, "%zu of %zu rows%s, for lack of a baseline: no row with %s has %s", unmatched, rows,
        word_lost_runs(points, baselines), describe_where(memory, points->wanted->relative_to),
        names_join(memory, lacks, ", or "));
    points->left_out = arena_printf(memory, "Left out: %s", account);
    spec_warn(points->topic, points->wanted, "left out %s", account);
}

const view_point **baselines_find(view *points, failure *why)
{
    const config_node *relative_to = points->wanted->relative_to;
    arena *memory = points->memory;
    view *base = arena_new(memory, 1, sizeof *base);
    if (!select_baselines(points, relative_to, base, why) || !view_read_trials(points, why))
        return NULL;
    /* Whether a bound is guaranteed follows from the rest, so it need not agree. */
    name_list shared = {0};
    for (size_t d = 0; d < base->dimension_count; d++) {
        const char *name = base->dimensions[d].name;
        if (!config_find(relative_to, name) && !string_equal(name, GUARANTEE))
            names_add(memory, &shared, name);
    }
    grouping groups = view_group(base, shared);
    const view_point **found = arena_new(memory, points->count + 1, sizeof *found);
    uint32_t *at = arena_new(memory, base->dimension_count, sizeof *at);
    for (size_t i = 0; i < points->count; i++) {
        const uint32_t *own = points->points[i].at;
        for (size_t d = 0; d < base->dimension_count; d++)
            at[d] = own[d]
                        ? dimension_find(&base->dimensions[d], points->dimensions[d].levels[own[d]])
                        : 0;
        size_t group = grouping_find(&groups, at);
        found[i] = group == SIZE_MAX ? NULL : groups.first[group];
    }
    tell_of_unmatched(points, found, base, shared);
    return found;
}

bool view_make_relative(view *points, failure *why)
{
    const spec *wanted = points->wanted;
    const view_point **baselines = baselines_find(points, why);
    if (!baselines)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        view_point point = points->points[i];
        if (!is_helper(points, &point)) {
            if (!baselines[i])
                continue;
            contrast found = contrast_of(&point, baselines[i]);
            if (view_point_has(points, &point, wanted->relative_to))
                found.ratio_margin = NAN;
            point.value = found.ratio;
            point.low = found.ratio - found.ratio_margin;
            point.high = found.ratio + found.ratio_margin;
            /* Its trials are of the ratio now, so that ratios can be told apart in their turn. */
            for (size_t t = 0; point.by_trial && t < point.by_trial->count; t++)
                point.by_trial->items[t].value /= baselines[i]->value;
        }
        points->points[kept++] = point;
    }
    points->count = kept;
    return kept || spec_fail(why, wanted, "no row has a baseline under relative_to");
}
