/* This reads every cell after every run, so it keeps only those that may have failed. */
#include "report/analysis/coverage.h"

#include "report/analysis/trust.h"
#include "util/statistics.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What makes one bound. */
static const char *const keys[] = {"bound", GUARANTEE, "method", "moments"};

typedef struct {
    tuple_set bounds;
    size_t *cells, capacity; /* of each bound */
} census;

static uint32_t level_in(const view *points, const view_point *point, const char *name)
{
    size_t d = view_dimension(points, name);
    return d == SIZE_MAX ? 0 : point->at[d];
}

static size_t bound_of(census *self, const view *points, const view_point *point)
{
    uint32_t levels[LENGTH(keys)];
    for (size_t k = 0; k < LENGTH(keys); k++)
        levels[k] = level_in(points, point, keys[k]);
    return tuples_add(&self->bounds, levels);
}

static void count_cell(census *self, const view *points, const view_point *point)
{
    size_t known = self->bounds.known.count, bound = bound_of(self, points, point);
    self->cells = memory_reserve(self->cells, &self->capacity, bound + 1, sizeof *self->cells);
    self->cells[bound] = bound == known ? 1 : self->cells[bound] + 1;
}

static double promised_at(const view *points, const view_point *point)
{
    size_t d = view_dimension(points, "delta");
    if (d == SIZE_MAX)
        return NAN;
    level delta = points->dimensions[d].levels[point->at[d]];
    return 1 -
           (delta.word ? subject_axis_number(points->topic, "delta", delta.word) : delta.number);
}

static bool may_fail(void *context, const view *points, const view_point *point)
{
    double promised = promised_at(points, point);
    if (isnan(point->high) || point->trials < 2 || isnan(promised))
        return false;
    count_cell(context, points, point);
    return point->high < promised - 1e-9;
}

/* A t-test over trials, at 2.5% for all of a bound's cells together (Bonferroni): an honest bound
 * is not blamed because the grid is large. */
static bool fails(const view_point *point, double promised, size_t cells)
{
    double risk = SIGNIFICANCE / 2 / (double)cells, trials = (double)point->trials;
    /* Trials that all agree, as a few may by chance, leave only a sign test. */
    if (point->high == point->value)
        return exp2(-trials) <= risk;
    double widening = gsl_cdf_tdist_Qinv(risk, trials - 1) / student_factor(trials - 1);
    return point->value + widening * (point->high - point->value) < promised;
}

static const char *word_place(const view *points, const view_point *point)
{
    name_list varying = {0}, own = {(const char **)keys, LENGTH(keys)};
    for (size_t d = 1; d < points->dimension_count; d++)
        if (points->dimensions[d].level_count > 2 && !names_have(own, points->dimensions[d].name))
            names_add(points->memory, &varying, points->dimensions[d].name);
    const char *place = view_name_point(points, point, varying);
    return arena_printf(points->memory, "%s%s", *place ? ", worst at " : "", place);
}

/* The coverage, misses and width of one cell. */
static const char *word_record(const view *points, const view_point *point)
{
    arena *memory = points->memory;
    const config_node *where = NULL;
    for (size_t d = 1; d < points->dimension_count; d++)
        if (point->at[d])
            where = config_with(memory, where, points->dimensions[d].name,
                                view_level_node(points, d, point->at[d]));
    name_list tested = points->wanted->values, figures = {0};
    name_list metrics = trust_companions(memory, &points->topic->meaning, SUMMARY, tested);
    view cell;
    failure no_rows;
    if (!view_select_metrics(memory, points->topic, metrics, where, &cell, &no_rows))
        return "";
    for (const view_point *each = cell.points; each < cell.points + cell.count; each++) {
        const char *metric = view_level_text(&cell, 0, each->at[0]);
        bool differs = !names_have(tested, metric) && each->value != point->value &&
                       schema_has_use(&points->topic->meaning, SUMMARY, metric, USE_COVERAGE);
        if (differs)
            names_add(memory, &figures,
                      arena_printf(memory, "%s%% in windows that are not empty",
                                   trust_percent(point->value).text));
        if (!isnan(each->value))
            names_add(memory, &figures,
                      arena_printf(memory, "%s %s%%%s", trust_heading(memory, metric),
                                   trust_percent(each->value).text, differs ? " in all" : ""));
    }
    return names_join(memory, figures, ", ");
}

static const char *word_warning(arena *memory, const view *points, const view_point *worst,
                                const verdict *found)
{
    name_list details = {(const char **)keys + 1, LENGTH(keys) - 1};
    return arena_printf(
        memory, "%s (%s) covers less than 1 - delta in %zu of %zu cells%s: promised %s%%, %s",
        found->bound, view_name_point(points, worst, details), found->failed, found->cells,
        word_place(points, worst), trust_percent(promised_at(points, worst)).text,
        word_record(points, worst));
}

static const char *keep_word(arena *memory, const view *points, const census *all, size_t bound,
                             size_t key)
{
    uint32_t number = tuples_at(&all->bounds, bound)[key];
    return arena_printf(memory, "%s",
                        number ? view_level_text(points, view_dimension(points, keys[key]), number)
                               : "");
}

static verdict_list judge(arena *memory, const view *suspects, census *all)
{
    size_t count = all->bounds.known.count;
    verdict_list found = {arena_new(memory, count + 1, sizeof(verdict)), count};
    const view_point **worst = arena_new(suspects->memory, count + 1, sizeof *worst);
    for (size_t i = 0; i < suspects->count; i++) {
        const view_point *point = &suspects->points[i];
        size_t bound = bound_of(all, suspects, point);
        double promised = promised_at(suspects, point);
        if (!fails(point, promised, all->cells[bound]))
            continue;
        if (!found.items[bound].failed++ ||
            promised - point->value > promised_at(suspects, worst[bound]) - worst[bound]->value)
            worst[bound] = point;
    }
    for (size_t bound = 0; bound < count; bound++) {
        verdict *each = &found.items[bound];
        each->bound = keep_word(memory, suspects, all, bound, 0);
        each->guarantee = keep_word(memory, suspects, all, bound, 1);
        each->cells = all->cells[bound];
        each->warning = worst[bound] ? word_warning(memory, suspects, worst[bound], each) : NULL;
    }
    return found;
}

/* Selects the points of the metric with this use that pass a test; false if there is no such. */
static bool select_use(arena *scratch, const subject *topic, const char *use, point_test *test,
                       void *context, view *found)
{
    const char *metric = schema_first_with_use(&topic->meaning, NULL, use);
    spec *wanted = arena_new(scratch, 1, sizeof *wanted);
    *wanted = spec_of_metrics(topic, names_of(scratch, metric), NULL);
    failure damaged;
    return metric && view_select_if(scratch, topic, wanted, test, context, found, &damaged);
}

verdict_list coverage_audit(arena *memory, const subject *topic)
{
    arena scratch = {0};
    census all = {.bounds = tuples_make(&scratch, LENGTH(keys))};
    view suspects;
    verdict_list found = {0};
    if (select_use(&scratch, topic, USE_STRICT_COVERAGE, may_fail, &all, &suspects) ||
        select_use(&scratch, topic, USE_COVERAGE, may_fail, &all, &suspects))
        found = judge(memory, &suspects, &all);
    free(all.cells);
    arena_free(&scratch);
    return found;
}

static bool is_distrusted(void *cells, const view *points, const view_point *point)
{
    (void)points;
    *(size_t *)cells += isnan(point->value) ? 0 : 1;
    return point->value > 0.5;
}

const char *coverage_distrust(arena *memory, const subject *topic)
{
    arena scratch = {0};
    size_t cells = 0;
    view points;
    const char *warning = NULL;
    if (select_use(&scratch, topic, USE_DISTRUST, is_distrusted, &cells, &points) && points.count) {
        const view_point *worst = points.points;
        for (size_t i = 1; i < points.count; i++)
            worst = points.points[i].value > worst->value ? &points.points[i] : worst;
        warning = arena_printf(memory,
                               "do not trust %s here: the sample is too small for the skew of the "
                               "values in %zu of %zu cells%s; use the bound gaffke or skew",
                               view_name_point(&points, worst, names_of(&scratch, keys[0])),
                               points.count, cells, word_place(&points, worst));
    }
    arena_free(&scratch);
    return warning;
}
