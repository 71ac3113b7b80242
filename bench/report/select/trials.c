/* The trials behind points: their quantiles, and their values for paired tests. */
#include "report/select/view.h"

#include "report/select/join.h"
#include "util/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void view_take_quantiles(view *self)
{
    const spec *wanted = self->wanted;
    arena *memory = self->memory;
    name_list kept = names_union(memory, wanted->placed, view_unplaced(self));
    grouping groups = view_group(self, names_without(memory, kept, names_of(memory, "trial")));
    size_t *starts = arena_new(memory, groups.count + 1, sizeof *starts);
    size_t *sizes = arena_new(memory, groups.count, sizeof *sizes);
    double *values = arena_new(memory, self->count, sizeof *values);
    for (size_t i = 0; i < self->count; i++)
        starts[groups.group_of_point[i] + 1]++;
    for (size_t g = 0; g < groups.count; g++)
        starts[g + 1] += starts[g];
    for (size_t i = 0; i < self->count; i++) {
        size_t g = groups.group_of_point[i];
        if (!isnan(self->points[i].value))
            values[starts[g] + sizes[g]++] = self->points[i].value;
    }

    size_t trial = view_dimension(self, "trial"), last = self->dimension_count++;
    self->dimensions[last] = dimension_create(memory, QUANTILE, false);
    uint32_t levels[MAX_QUANTILES] = {0};
    for (size_t q = 0; q < wanted->quantile_count; q++)
        levels[q] = dimension_add(&self->dimensions[last],
                                  (level){quantile_word(memory, wanted->quantiles[q]), NAN});
    self->points = arena_new(memory, groups.count * wanted->quantile_count, sizeof *self->points);
    self->count = 0;
    for (size_t g = 0; g < groups.count; g++) {
        qsort(values + starts[g], sizes[g], sizeof *values, compare_numbers);
        for (size_t q = 0; q < wanted->quantile_count; q++) {
            view_point *point = &self->points[self->count++];
            *point = *groups.first[g];
            point->at = arena_new(memory, last + 1, sizeof *point->at);
            memcpy(point->at, groups.first[g]->at, last * sizeof *point->at);
            point->at[trial] = 0;
            point->at[last] = levels[q];
            point->value = quantile_of_sorted(values + starts[g], sizes[g], wanted->quantiles[q]);
        }
    }
}

/* The word of a point in a dimension; NULL if it has none. */
static const char *word_at(const view *self, const view_point *point, const char *name)
{
    size_t d = view_dimension(self, name);
    return d == SIZE_MAX || !point->at[d] ? NULL : view_level_node(self, d, point->at[d])->text;
}

/* A seed is the run's, unless the sweep sets it: as an axis, or in a case. */
static uint64_t seed_of(const view *self, const view_point *point)
{
    const subject *topic = self->topic;
    const subject_run *run = topic->runs;
    const char *name = word_at(self, point, RUN), *swept = word_at(self, point, "seed");
    while (name && run + 1 < topic->runs + topic->run_count && !string_equal(run->name, name))
        run++;
    const config_node *sweep = config_find(run->config, "sweep");
    const char *case_name = word_at(self, point, "case");
    const config_node *choices[] = {
        swept ? config_find(config_find(sweep, "seed"), swept) : NULL,
        swept ? config_scalar(self->memory, "", swept) : NULL,
        case_name ? config_find(config_find(config_find(sweep, "case"), case_name), "seed") : NULL,
        config_find(run->config, "seed")};
    uint64_t seed = 0;
    for (size_t i = 0; i < LENGTH(choices); i++)
        if (choices[i] && parse_unsigned(choices[i]->text, &seed))
            break;
    return seed;
}

typedef struct {
    view *points;
    const char *metric;
    uint32_t level; /* of the metric */
    tuple_set places;
    size_t *point_of_place;
} collector;

static void add_trial(view *points, view_point *point, int64_t trial, double value)
{
    trial_list *own = point->by_trial;
    if (!own) {
        own = point->by_trial = arena_new(points->memory, 1, sizeof *own);
        own->seed = seed_of(points, point);
    }
    /* A metric repeats its trials over the axes that it ignores. */
    if (own->count && trial <= own->items[own->count - 1].number)
        return;
    if (own->count == own->capacity) {
        own->capacity = own->capacity ? 2 * own->capacity : 4;
        void *grown = arena_new(points->memory, own->capacity, sizeof *own->items);
        own->items =
            own->count ? memcpy(grown, own->items, own->count * sizeof *own->items) : grown;
    }
    own->items[own->count++] = (trial_value){trial, value};
}

static bool collect(void *context, const table *piece, failure *why)
{
    (void)why;
    const collector *self = context;
    view *points = self->points;
    const column *trial = table_find(piece, "trial"), *cells = table_find(piece, self->metric);
    if (!trial || trial->type != COLUMN_INTEGER || !cells || cells->type == COLUMN_TEXT)
        return true;
    arena scratch = {0};
    level_reader *readers = arena_new(&scratch, points->dimension_count, sizeof *readers);
    uint32_t *at = arena_new(&scratch, points->dimension_count, sizeof *at);
    for (size_t d = 1; d < points->dimension_count; d++)
        if (!schema_ignores(&points->topic->meaning, SUMMARY, self->metric,
                            points->dimensions[d].name))
            readers[d] = level_reader_open(&scratch, &points->dimensions[d], piece, false);
    at[0] = self->level;
    for (size_t row = 0; row < piece->rows; row++) {
        for (size_t d = 1; d < points->dimension_count; d++)
            at[d] = level_read(&readers[d], row);
        size_t place = tuples_find(&self->places, at);
        if (place != SIZE_MAX && column_applies(cells, row))
            add_trial(points, &points->points[self->point_of_place[place]], trial->integers[row],
                      column_number(cells, row));
    }
    arena_free(&scratch);
    return true;
}

bool view_read_trials(view *self, failure *why)
{
    const schema *meaning = &self->topic->meaning;
    arena *memory = self->memory;
    collector work = {self, .places = tuples_make(memory, self->dimension_count),
                      .point_of_place = arena_new(memory, self->count + 1, sizeof(size_t))};
    for (size_t i = 0; i < self->count; i++)
        work.point_of_place[tuples_add(&work.places, self->points[i].at)] = i;
    name_list columns = names_of(memory, "trial");
    for (size_t d = 1; d < self->dimension_count; d++)
        names_add(memory, &columns, self->dimensions[d].name);
    for (work.level = 1; work.level <= self->wanted->values.count; work.level++) {
        work.metric = self->dimensions[0].levels[work.level].word;
        const config_node *fields = schema_owner(meaning, SUMMARY, work.metric);
        if (string_equal(self->wanted->from, SUMMARY) && fields &&
            !schema_is_measured(meaning, work.metric) &&
            !subject_scan(self->topic, fields->key,
                          names_union(memory, columns, names_of(memory, work.metric)), collect,
                          &work, why))
            return false;
    }
    return true;
}
