/* From the rows of a table to the points of a view. The table passes by a piece at a time, with
 * only the columns that the spec needs, so memory follows the points and not the file. */
#include "report/select/view.h"

#include "report/analysis/observed.h"
#include "report/select/condense.h"
#include "report/select/join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    view *found;
    name_list values, columns;
    bool in_summary;
    bool *pinned;  /* of each dimension: it keeps its first level */
    bool *ignored; /* of each value, for each dimension */
    size_t across; /* the dimension x, if it is a column of data; else SIZE_MAX */
    point_test *test;
    void *context;
    condenser *runs; /* takes the points in place of the view, if it is set */
    size_t capacity; /* of the view's points, which are not yet in the arena */
} selection;

/* What lasts for one piece. */
typedef struct {
    selection *whole;
    const table *piece;
    arena scratch;
    level_reader *readers;
    filter *filters;
    size_t filter_count;
    uint32_t *at;
} reading;

static void add_dimensions(selection *self, const table *outline)
{
    view *found = self->found;
    const spec *wanted = found->wanted;
    const schema *meaning = &found->topic->meaning;
    arena *memory = found->memory;
    name_list names =
        names_union(memory, schema_dimensions(meaning, memory, wanted->from), wanted->placed);
    /* Two more, for METRIC and QUANTILE. */
    found->dimensions = arena_new(memory, names.count + 2, sizeof *found->dimensions);
    found->dimensions[found->dimension_count++] = dimension_create(memory, METRIC, false);
    for (size_t i = 0; i < self->values.count; i++)
        dimension_add(found->dimensions, (level){self->values.items[i], NAN});
    for (size_t i = 0; i < names.count; i++) {
        const column *cells = table_find(outline, names.items[i]);
        if (!cells || string_equal(cells->name, METRIC))
            continue;
        dimension *added = &found->dimensions[found->dimension_count++];
        *added = dimension_create(memory, names.items[i], cells->type != COLUMN_TEXT);
        added->is_stored = true;
        added->is_axis = config_find(meaning->axes, added->name);
        names_add(memory, &self->columns, added->name);
    }

    size_t width = found->dimension_count;
    self->pinned = arena_new(memory, width, sizeof(bool));
    self->ignored = arena_new(memory, self->values.count * width, sizeof(bool));
    for (size_t d = 1; d < width; d++) {
        const dimension *each = &found->dimensions[d];
        self->pinned[d] = names_have(wanted->pinned, each->name);
        for (size_t v = 0; each->is_axis && v < self->values.count; v++)
            self->ignored[v * width + d] =
                schema_ignores(meaning, wanted->from, self->values.items[v], each->name);
    }
}

static const char *find_use(const view *found, const char *use)
{
    const schema *meaning = &found->topic->meaning;
    const config_node *fields = config_find(meaning->tables, found->wanted->from);
    return fields ? schema_first_with_use(meaning, fields, use) : NULL;
}

static void add_columns(selection *self)
{
    const view *found = self->found;
    arena *memory = found->memory;
    name_list *columns = &self->columns;
    for (size_t i = 0; found->where && i < found->where->count; i++)
        names_add_once(memory, columns, found->where->items[i]->key);
    if (self->in_summary) {
        *columns = names_union(memory, *columns,
                               names_split(memory, METRIC " mean ci_low ci_high n_trials", " "));

        return;
    }
    *columns =
        names_union(memory, *columns, names_union(memory, self->values, found->wanted->beside));
    if (names_have(self->values, RELATIVE_ERROR)) {
        *columns = names_union(memory, *columns, names_of(memory, find_use(found, USE_TRUTH)));
        *columns = names_union(memory, *columns, names_of(memory, find_use(found, USE_ANSWER)));
    }
}

/* Sets the row's levels for one of the values, unless a pinned dimension leaves it out. */
static bool locate(reading *self, size_t row, size_t value)
{
    const selection *whole = self->whole;
    size_t width = whole->found->dimension_count;
    const bool *ignored = whole->ignored + value * width;
    for (size_t d = 1; d < width; d++)
        if (whole->pinned[d] && !ignored[d] && level_read(&self->readers[d], row) > 1)
            return false;
    self->at[0] = (uint32_t)value + 1;
    for (size_t d = 1; d < width; d++) {
        bool skipped = ignored[d] || (whole->runs && d == whole->across);
        self->at[d] = skipped ? 0 : level_read(&self->readers[d], row);
    }
    return true;
}

static void *keep_copy(arena *memory, const void *items, size_t count, size_t room, size_t size)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.*): no caller copies from NULL. */
    return memcpy(arena_new(memory, room, size), items, count * size);
}

static void add_point(selection *self, view_point point)
{
    view *found = self->found;
    if (self->test && !self->test(self->context, found, &point))
        return;
    size_t width = found->dimension_count, beside = found->wanted->beside.count;
    point.at = keep_copy(found->memory, point.at, width, width, sizeof *point.at);
    point.beside =
        beside ? keep_copy(found->memory, point.beside, beside, beside, sizeof(double)) : NULL;
    found->points = memory_reserve(found->points, &self->capacity, found->count + 1, sizeof point);
    found->points[found->count++] = point;
}

static void read_summary(reading *self)
{
    selection *whole = self->whole;
    const table *piece = self->piece;
    const column *metric = table_find(piece, METRIC), *mean = table_find(piece, "mean"),
                 *low = table_find(piece, "ci_low"), *high = table_find(piece, "ci_high"),
                 *trials = table_find(piece, "n_trials");
    size_t *values = arena_new(&self->scratch, metric->words.count + 1, sizeof *values);
    for (size_t code = 0; code < metric->words.count; code++)
        values[code] = names_index(whole->values, metric->words.words[code]);
    for (size_t row = 0; row < piece->rows; row++) {
        size_t value = values[column_code(metric, row)];
        if (value != SIZE_MAX && filters_keep(self->filters, self->filter_count, row) &&
            locate(self, row, value))
            add_point(whole,
                      (view_point){self->at, column_number(mean, row), column_number(low, row),
                                   column_number(high, row), .trials = trials->integers[row]});
    }
}

static double stored_number(const column *cells, size_t row)
{
    return cells && cells->type != COLUMN_TEXT && column_applies(cells, row)
               ? column_number(cells, row)
               : NAN;
}

static const column *find_column(const table *piece, const char *name)
{
    return name ? table_find(piece, name) : NULL;
}

static void read_data(reading *self, size_t value_index)
{
    selection *whole = self->whole;
    const spec *wanted = whole->found->wanted;
    const table *piece = self->piece;
    const column *cells = table_find(piece, whole->values.items[value_index]);
    const column *truth = find_column(piece, find_use(whole->found, USE_TRUTH));
    const column *answer = find_column(piece, find_use(whole->found, USE_ANSWER));
    const column *run = whole->across == SIZE_MAX ? NULL : table_find(piece, wanted->x);
    const column *others[MAX_BESIDE] = {0};
    for (size_t i = 0; i < wanted->beside.count; i++)
        others[i] = table_find(piece, wanted->beside.items[i]);

    for (size_t row = 0; row < piece->rows; row++) {
        double x = stored_number(run, row), beside[MAX_BESIDE];
        if (x < wanted->horizontal.low || x > wanted->horizontal.high ||
            !filters_keep(self->filters, self->filter_count, row) ||
            !locate(self, row, value_index))
            continue;
        double value = stored_number(cells ? cells : truth, row);
        if (!cells)
            value = value == 0 ? NAN : fabs((stored_number(answer, row) - value) / value);
        for (size_t i = 0; i < wanted->beside.count; i++)
            beside[i] = stored_number(others[i], row);
        view_point point = {self->at, value, NAN, NAN, .beside = beside};
        if (whole->runs)
            condenser_add(whole->runs, x, &point);
        else
            add_point(whole, point);
    }
}

static bool read_piece(void *context, const table *piece, failure *why)
{
    (void)why;
    reading self = {.whole = context, .piece = piece};
    view *found = self.whole->found;
    self.at = arena_new(&self.scratch, found->dimension_count, sizeof *self.at);
    self.readers = arena_new(&self.scratch, found->dimension_count, sizeof *self.readers);
    for (size_t d = 1; d < found->dimension_count; d++)
        self.readers[d] = level_reader_open(&self.scratch, &found->dimensions[d], piece, true);
    self.filters = filters_create(&self.scratch, piece, found->where, &self.filter_count);
    if (self.whole->in_summary)
        read_summary(&self);
    for (size_t v = 0; !self.whole->in_summary && v < self.whole->values.count; v++)
        read_data(&self, v);
    arena_free(&self.scratch);
    return true;
}

static bool scan(selection *self, failure *why)
{
    const view *found = self->found;
    return subject_scan(found->topic, found->wanted->from, self->columns, read_piece, self, why);
}

/* A curve over a column of data may be too long to draw. A first pass finds out. */
static bool scan_data(selection *self, failure *why)
{
    view *found = self->found;
    const spec *wanted = found->wanted;
    size_t across = view_dimension(found, wanted->x);
    if (across != SIZE_MAX && found->dimensions[across].numeric &&
        !found->dimensions[across].is_axis && wanted->type == SPEC_LINES)
        self->across = across;
    if (self->across == SIZE_MAX || subject_rows(found->topic, wanted->from) <= LONGEST_CURVE)
        return scan(self, why);
    self->runs = condenser_create(found, across);
    if (!scan(self, why))
        return false;
    if (!condenser_is_needed(self->runs))
        self->runs = NULL;
    if (!scan(self, why))
        return false;
    for (view_point point; self->runs && condenser_next(self->runs, &point);)
        add_point(self, point);
    return true;
}

static bool scan_summary(selection *self, failure *why)
{
    const view *found = self->found;
    const char *demand = schema_first_with_use(&found->topic->meaning, NULL, USE_DEMAND);
    return scan(self, why) && (!demand || !names_have(self->values, demand) ||
                               observed_rates_scan(found->topic, read_piece, self, why));
}

bool view_select_if(arena *memory, const subject *topic, const spec *wanted, point_test *test,
                    void *context, view *self, failure *why)
{
    *self = (view){.memory = memory,
                   .topic = topic,
                   .wanted = wanted,
                   .where = wanted->where,
                   .thinned = wanted->thinned};
    selection work = {.found = self,
                      .values = names_union(memory, wanted->values, wanted->helpers),
                      .in_summary = string_equal(wanted->from, SUMMARY),
                      .across = SIZE_MAX,
                      .test = test,
                      .context = context};
    table *outline = subject_outline(topic, wanted->from);
    outline = outline ? outline : table_create("");
    add_dimensions(&work, outline);
    table_destroy(outline);
    add_columns(&work);
    bool read = work.in_summary ? scan_summary(&work, why) : scan_data(&work, why);

    view_point *grown = self->points;
    self->points = grown ? keep_copy(memory, grown, self->count, self->count, sizeof *grown) : NULL;
    free(grown);

    for (size_t d = 1; d < self->dimension_count; d++)
        if (work.pinned[d])
            view_narrow(self, d, 1);

    return read;
}

bool view_select(arena *memory, const subject *topic, const spec *wanted, view *self, failure *why)
{
    if (!view_select_if(memory, topic, wanted, NULL, NULL, self, why))
        return false;
    if (!subject_rows(topic, wanted->from))
        return spec_fail(why, wanted, "the result has no rows in %s", wanted->from);
    if (!self->count)
        return spec_fail(why, wanted, "no row of %s has %s%s%s", wanted->from,
                         wanted->values.items[0], self->where ? " and the values under where" : "",
                         wanted->horizontal.low < wanted->horizontal.high ? " within xrange" : "");
    view_put_in_order(self);
    return true;
}

bool view_select_metrics(arena *memory, const subject *topic, name_list metrics,
                         const config_node *where, view *self, failure *why)
{
    spec *wanted = arena_new(memory, 1, sizeof *wanted);
    *wanted = spec_of_metrics(topic, metrics, where);
    return view_select(memory, topic, wanted, self, why);
}
