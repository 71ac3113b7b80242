/* From the rows of a table to the points of a view. */
#include "report/select/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads the levels of one dimension. Neighbouring rows mostly have the same. */
typedef struct {
    numbering seen;
    uint64_t last_cell;
    uint32_t last_level;
    bool pinned;
    bool *ignored; /* by each value */
} level_reader;

typedef struct {
    view *found;
    name_list values;
    level_reader *readers;
    filter *filters;
    size_t filter_count;
} selection;

static uint32_t read_level(level_reader *self, const column *cells, size_t row)
{
    if (!column_applies(cells, row))
        return 0;
    uint64_t cell;
    if (cells->type == COLUMN_TEXT) {
        cell = column_code(cells, row);
    } else {
        double number = column_number(cells, row);
        memcpy(&cell, &number, sizeof cell);
    }
    if (!self->last_level || cell != self->last_cell) {
        self->last_cell = cell;
        self->last_level = (uint32_t)numbering_add(&self->seen, &cell) + 1;
    }
    return self->last_level;
}

static void name_levels(arena *memory, dimension *self, const numbering *seen)
{
    self->level_count = seen->count + 1;
    self->levels = arena_new(memory, self->level_count, sizeof *self->levels);
    self->levels[0] = (level){"", NAN};
    for (size_t i = 0; i < seen->count; i++) {
        uint64_t code;
        memcpy(&code, numbering_key(seen, i), sizeof code);
        if (self->numeric)
            memcpy(&self->levels[i + 1].number, &code, sizeof code);
        else
            self->levels[i + 1] = (level){self->cells->words.words[code], NAN};
    }
}

static dimension *add_own_dimension(view *self, const char *name, size_t level_count)
{
    dimension *added = &self->dimensions[self->dimension_count++];
    *added = (dimension){.name = name,
                         .levels = arena_new(self->memory, level_count + 1, sizeof(level)),
                         .level_count = level_count + 1};
    added->levels[0] = (level){"", NAN};
    return added;
}

static void add_dimensions(selection *self)
{
    view *found = self->found;
    const spec *wanted = found->wanted;
    const schema *meaning = &found->topic->meaning;
    arena *memory = found->memory;
    name_list names =
        names_union(memory, schema_dimensions(meaning, memory, wanted->from), wanted->placed);
    found->dimensions = arena_new(memory, names.count + 2, sizeof *found->dimensions);
    self->readers = arena_new(memory, names.count + 2, sizeof *self->readers);

    dimension *metric = add_own_dimension(found, METRIC, self->values.count);
    for (size_t i = 0; i < self->values.count; i++)
        metric->levels[i + 1] = (level){self->values.items[i], NAN};
    for (size_t i = 0; i < names.count; i++) {
        const column *cells = table_find(found->from, names.items[i]);
        if (!cells || string_equal(cells->name, METRIC))
            continue;
        bool is_axis = config_find(meaning->axes, cells->name);
        level_reader *reader = &self->readers[found->dimension_count];
        *reader = (level_reader){.seen = {.memory = memory, .key_size = sizeof(uint64_t)},
                                 .pinned = names_have(wanted->pinned, cells->name),
                                 .ignored = arena_new(memory, self->values.count, sizeof(bool))};
        for (size_t v = 0; is_axis && v < self->values.count; v++)
            reader->ignored[v] =
                schema_ignores(meaning, wanted->from, self->values.items[v], cells->name);
        found->dimensions[found->dimension_count++] = (dimension){
            cells->name, cells, .is_axis = is_axis, .numeric = cells->type != COLUMN_TEXT};
    }
}

static void add_filters(selection *self)
{
    const config_node *where = self->found->where;
    self->filters = arena_new(self->found->memory, where ? where->count + 1 : 1, sizeof(filter));
    for (size_t i = 0; where && i < where->count; i++) {
        const column *cells = table_find(self->found->from, where->items[i]->key);
        if (cells)
            self->filters[self->filter_count++] =
                filter_create(self->found->memory, cells, where->items[i]);
    }
}

/* A pinned dimension keeps its first level. */
static bool keeps(selection *self, size_t row, size_t value)
{
    const view *found = self->found;
    if (!filters_keep(self->filters, self->filter_count, row))
        return false;
    for (size_t d = 1; d < found->dimension_count; d++) {
        level_reader *reader = &self->readers[d];
        if (reader->pinned && !reader->ignored[value] &&
            read_level(reader, found->dimensions[d].cells, row) > 1)
            return false;
    }
    return true;
}

static void add_point(selection *self, view_point point, size_t value, size_t *capacity)
{
    view *found = self->found;
    /* One more, for QUANTILE. */
    point.at = arena_new(found->memory, found->dimension_count + 1, sizeof *point.at);
    point.at[0] = (uint32_t)value + 1;
    for (size_t d = 1; d < found->dimension_count; d++)
        if (!self->readers[d].ignored[value])
            point.at[d] = read_level(&self->readers[d], found->dimensions[d].cells, point.row);
    found->points = memory_reserve(found->points, capacity, found->count + 1, sizeof point);
    found->points[found->count++] = point;
}

static void select_summary(selection *self)
{
    const table *from = self->found->from;
    const column *metric = table_find(from, METRIC);
    const double *mean = table_find(from, "mean")->reals, *low = table_find(from, "ci_low")->reals,
                 *high = table_find(from, "ci_high")->reals;
    size_t *place = arena_new(self->found->memory, metric->words.count + 1, sizeof *place);
    for (size_t code = 0; code < metric->words.count; code++)
        for (size_t v = 0; v < self->values.count; v++)
            if (string_equal(metric->words.words[code], self->values.items[v]))
                place[code] = v + 1;
    for (size_t row = 0, capacity = 0; row < from->rows; row++) {
        size_t value = place[column_code(metric, row)];
        if (value && keeps(self, row, value - 1))
            add_point(self, (view_point){NULL, row, mean[row], low[row], high[row]}, value - 1,
                      &capacity);
    }
}

static double stored_number(const column *cells, size_t row)
{
    return cells && cells->type != COLUMN_TEXT && column_applies(cells, row)
               ? column_number(cells, row)
               : NAN;
}

static const column *find_use(const view *found, const char *use)
{
    const schema *meaning = &found->topic->meaning;
    const char *name =
        schema_first_with_use(meaning, config_find(meaning->tables, found->wanted->from), use);
    return name ? table_find(found->from, name) : NULL;
}

static void select_columns(selection *self)
{
    const table *from = self->found->from;
    const column *exact = find_use(self->found, USE_TRUTH),
                 *estimate = find_use(self->found, USE_ANSWER);
    for (size_t v = 0, capacity = 0; v < self->values.count; v++) {
        const column *cells = table_find(from, self->values.items[v]);
        for (size_t row = 0; row < from->rows; row++) {
            if (!keeps(self, row, v))
                continue;
            double value = stored_number(cells ? cells : exact, row);
            if (!cells)
                value = value == 0 ? NAN : fabs((stored_number(estimate, row) - value) / value);
            add_point(self, (view_point){NULL, row, value, NAN, NAN}, v, &capacity);
        }
    }
}

static bool select_points(view *self, name_list values, failure *why)
{
    const spec *wanted = self->wanted;
    self->from = subject_table(self->topic, wanted->from, values);
    if (!self->from || !self->from->rows)
        return spec_fail(why, wanted, "the result has no rows in %s", wanted->from);
    selection work = {.found = self, .values = values};
    add_dimensions(&work);
    add_filters(&work);
    if (string_equal(wanted->from, SUMMARY))
        select_summary(&work);
    else
        select_columns(&work);
    if (!self->count)
        return spec_fail(why, wanted, "no row of %s has %s%s", wanted->from, values.items[0],
                         self->where ? " and the values under where" : "");
    view_point *grown = self->points;
    self->points = arena_new(self->memory, self->count, sizeof *grown);
    memcpy(self->points, grown, self->count * sizeof *grown);
    free(grown);

    for (size_t d = 1; d < self->dimension_count; d++) {
        name_levels(self->memory, &self->dimensions[d], &work.readers[d].seen);
        if (work.readers[d].pinned)
            view_narrow(self, d, 1);
    }
    return true;
}

bool view_select(arena *memory, const subject *topic, const spec *wanted, view *self, failure *why)
{
    *self = (view){.memory = memory,
                   .topic = topic,
                   .wanted = wanted,
                   .where = wanted->where,
                   .thinned = wanted->thinned};
    return select_points(self, names_union(memory, wanted->values, wanted->helpers), why);
}

bool view_select_beside(const view *other, name_list metrics, view *self, failure *why)
{
    spec *wanted = arena_new(other->memory, 1, sizeof *wanted);
    *wanted = (spec){.name = "",
                     .from = SUMMARY,
                     .values = metrics,
                     .where = config_with(other->memory, other->where, "trial", NULL)};
    return view_select(other->memory, other->topic, wanted, self, why);
}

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

    size_t trial = view_dimension(self, "trial"), last = self->dimension_count;
    dimension *quantile = add_own_dimension(self, QUANTILE, wanted->quantile_count);
    for (size_t q = 0; q < wanted->quantile_count; q++) {
        double share = wanted->quantiles[q];
        const char *word = share == 1     ? "maximum"
                           : share == 0.5 ? "median"
                                          : arena_printf(memory, "%g%%", 100 * share);
        quantile->levels[q + 1] = (level){word, NAN};
    }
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
            point->at[last] = (uint32_t)q + 1;
            size_t rank = (size_t)fmax(ceil((double)sizes[g] * wanted->quantiles[q] - 1e-9), 1);
            point->value = sizes[g] ? values[starts[g] + rank - 1] : NAN;
        }
    }
}
