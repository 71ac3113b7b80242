#include "report/tables/pivot.h"

#include "report/analysis/contest.h"
#include "report/analysis/contrast.h"
#include "report/analysis/trust.h"
#include "report/select/naming.h"
#include "report/select/view.h"
#include "report/tables/digits.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COLUMNS = 200,
    EASY_COLUMNS = 8,
    LENIENT_CELLS = 500
};

/* The groups that get a row, or a column. */
typedef struct {
    name_list names;
    const view_point **heads;
    size_t count;
} margin;

typedef struct {
    view points;
    margin rows, columns;
    grouping cells;
    bool exact, in_words;
    name_list asked;  /* the values, less those that come with a bound */
    const bool *best; /* of each point; NULL if not asked for */
    sheet *made;
    size_t filled; /* columns of the sheet */
    bool has_published, has_intervals;
    name_list repeated, measured_once; /* the times, with and without an interval */
} pivot;

/* A metric that ignores a dimension gets no line of its own, but repeats in the others'. */
static margin make_margin(const view *points, name_list names)
{
    grouping groups = view_group(points, names);
    const bool *covered = grouping_covered(&groups);
    margin made = {names, groups.first, 0};
    for (size_t g = 0; g < groups.count; g++)
        if (!covered[g])
            made.heads[made.count++] = groups.first[g];
    return made;
}

static const view_point *find_cell(const pivot *self, size_t row, size_t index)
{
    uint32_t at[self->points.dimension_count];
    memcpy(at, self->rows.heads[row]->at, sizeof at);
    for (size_t i = 0; i < self->columns.names.count; i++) {
        size_t d = view_dimension(&self->points, self->columns.names.items[i]);
        at[d] = self->columns.heads[index]->at[d];
    }
    size_t found = grouping_find(&self->cells, at);
    return found == SIZE_MAX ? NULL : self->cells.first[found];
}

static const char *published_text(const pivot *self, const view_point *cell)
{
    const published_value *found = cell ? view_published(&self->points, cell) : NULL;
    return found ? found->written : NULL;
}

static size_t add_column(pivot *self, const char *group, const char *name, bool numeric)
{
    self->made->columns[self->filled] = (sheet_column){group, name, numeric, NULL};
    return self->filled++;
}

static const char *name_value(const pivot *self, const char *name)
{
    const view *points = &self->points;
    const char *own = self->exact ? NULL : style_name(&points->wanted->style, METRIC, name);
    if (own)
        return own;
    return self->in_words ? trust_heading(points->memory, view_label(points, name))
           : self->exact  ? name
                          : schema_short_name(&points->topic->meaning, name);
}

static void add_labels(pivot *self)
{
    const view *points = &self->points;
    for (size_t i = 0; i < self->rows.names.count; i++) {
        const char *name = self->rows.names.items[i];
        size_t d = view_dimension(points, name);
        size_t index = add_column(self, "", name_value(self, name), false);
        for (size_t row = 0; row < self->rows.count; row++) {
            uint32_t number = self->rows.heads[row]->at[d];
            *sheet_cell(self->made, row, index) =
                !d            ? name_value(self, view_level_text(points, d, number))
                : self->exact ? view_level_node(points, d, number)->text
                              : view_level_name(points, d, number);
        }
    }
    self->made->label_count = self->filled;
}

/* As view_name_point, but the format decides what a metric is called. */
static const char *name_column(const pivot *self, size_t index, size_t first, size_t end)
{
    const view *points = &self->points;
    const view_point *head = self->columns.heads[index];
    name_list parts = {0};
    for (size_t i = first; i < end; i++) {
        const char *name = self->columns.names.items[i];
        const char *part = string_equal(name, METRIC)
                               ? name_value(self, view_level_text(points, 0, head->at[0]))
                               : view_name_point(points, head, names_of(points->memory, name));
        if (*part)
            names_add(points->memory, &parts, part);
    }
    return names_join(points->memory, parts, ", ");
}

static void fill_cell(pivot *self, const view_point *cell, size_t row, size_t index)
{
    const view *points = &self->points;
    arena *memory = points->memory;
    const char **texts = sheet_cell(self->made, row, index);
    const char *metric = view_level_text(points, 0, cell->at[0]);
    double scale = points->wanted->percent ? 100 : 1;
    if (!schema_is_timed(&points->topic->meaning, metric))
        self->has_intervals |= cell->high > cell->low;
    else if (!isnan(cell->value))
        names_add_once(memory, isnan(cell->low) ? &self->measured_once : &self->repeated,
                       name_value(self, metric));
    bool best = self->best && self->best[cell - points->points] && names_have(self->asked, metric);
    if (!self->exact) {
        *texts = digits_with_error(memory, scale * cell->value, scale * cell->low,
                                   scale * cell->high, (int)points->wanted->digits);
        self->made->bold[texts - self->made->cells] = best;
        return;
    }
    texts[0] = digits_exact(memory, scale * cell->value);
    texts[1] = digits_exact(memory, scale * cell->low);
    texts[2] = digits_exact(memory, scale * cell->high);
    if (self->best)
        texts[3] = best ? "true" : "false";
}

static bool column_is_published(const pivot *self, size_t index)
{
    for (size_t row = 0; self->points.topic->published.count && row < self->rows.count; row++)
        if (published_text(self, find_cell(self, row, index)))
            return true;
    return false;
}

static void add_values(pivot *self, size_t index)
{
    size_t depth = self->columns.names.count, upper = depth ? depth - 1 : 0;
    const char *whole = name_column(self, index, 0, depth);
    bool published = column_is_published(self, index);
    size_t first = self->exact           ? add_column(self, whole, "mean", true)
                   : self->has_published ? add_column(self, whole, "ours", true)
                                         : add_column(self, name_column(self, index, 0, upper),
                                                      name_column(self, index, upper, depth), true);
    if (self->exact) {
        add_column(self, whole, "ci_low", true);
        add_column(self, whole, "ci_high", true);
        if (self->best)
            add_column(self, whole, "best", false);
    }
    size_t beside = published ? add_column(self, whole, "published", true) : 0;

    for (size_t row = 0; row < self->rows.count; row++) {
        const view_point *cell = find_cell(self, row, index);
        if (cell)
            fill_cell(self, cell, row, first);
        if (published)
            *sheet_cell(self->made, row, beside) = published_text(self, cell);
    }
}

static void add_notes(pivot *self, name_list shown)
{
    const view *points = &self->points;
    const spec *wanted = points->wanted;
    arena *memory = points->memory;
    name_list *notes = &self->made->notes, glossary = {0};
    level_list metrics = view_levels(points, 0);
    for (size_t i = 0; i < metrics.count; i++) {
        const char *name = view_level_text(points, 0, metrics.items[i]);
        const char *label = view_label(points, name);
        if (!self->in_words && !string_equal(name_value(self, name), label))
            names_add(memory, &glossary, arena_printf(memory, "%s: %s", name, label));
        else if (!self->exact && !names_have(shown, METRIC))
            names_add(memory, &glossary, label);
    }
    if (wanted->percent)
        names_add(memory, &glossary, "all in per cent");
    if (self->has_intervals && !self->exact)
        names_add(memory, &glossary,
                  wanted->digits ? "±: 95% confidence over trials, unless below the last digit"
                                 : "±: 95% confidence over trials");
    if (self->repeated.count && !self->exact)
        names_add(memory, &glossary,
                  arena_printf(memory, "± of %s: 95%% confidence over repeated timings",
                               names_in_words(memory, self->repeated)));
    if (self->measured_once.count)
        names_add(memory, &glossary,
                  arena_printf(memory, "%s: one measurement, with no interval",
                               names_in_words(memory, self->measured_once)));
    if (self->best && !self->exact)
        names_add(memory, &glossary,
                  arena_printf(memory, "%s: the best%s", self->in_words ? "bold" : "*",
                               self->has_intervals || self->repeated.count
                                   ? ", and any that a test at 5% cannot tell from it"
                                   : "; one trial allows no test of the others"));
    const char *lines[] = {
        view_conditions(points, shown), names_join(memory, glossary, "; "),
        points->left_out ? points->left_out : "",
        self->has_published ? arena_printf(memory, "Published: %s", points->topic->published.source)
                            : "",
        wanted->note ? wanted->note : ""};
    for (size_t i = 0; i < LENGTH(lines); i++)
        if (*lines[i])
            names_add(memory, notes, lines[i]);
    *notes = names_union(memory, *notes, points->topic->notes);
    if (!self->exact)
        return;
    size_t index = add_column(self, "", "note", false);
    const char *joined = names_join(memory, *notes, "; ");
    for (size_t row = 0; row < self->rows.count; row++)
        *sheet_cell(self->made, row, index) = joined;
}

/* The sheet was made as wide as it could need to be. */
static void trim_sheet(sheet *made, size_t columns)
{
    for (size_t row = 0; row < made->rows; row++) {
        memmove(made->cells + row * columns, sheet_cell(made, row, 0), columns * sizeof(char *));
        memmove(made->bold + row * columns, made->bold + row * made->column_count, columns);
    }
    made->column_count = columns;
}

/* Where each method has one bound, a row for each bound would be mostly blank. */
static name_list without_bound_labels(const view *points, name_list unplaced, name_list placed)
{
    arena *memory = points->memory;
    name_list kept = names_without(memory, unplaced, names_of(memory, GUARANTEE));
    name_list fewer = names_without(memory, kept, names_of(memory, "bound"));
    bool follows = view_group(points, names_union(memory, placed, fewer)).count ==
                   view_group(points, names_union(memory, placed, kept)).count;
    return follows ? fewer : kept;
}

/* Free axes lead the rows, and free keys follow them. The metrics go where there is room. */
static void choose_margins(pivot *self, name_list *rows, name_list *columns)
{
    const view *points = &self->points;
    const spec *wanted = points->wanted;
    arena *memory = points->memory;
    name_list unplaced = view_having(points, view_unplaced(points), 2), leading = {0};
    for (size_t i = 0; i < unplaced.count; i++)
        if (points->dimensions[view_dimension(points, unplaced.items[i])].is_axis ||
            string_equal(unplaced.items[i], "output"))
            names_add(memory, &leading, unplaced.items[i]);
    *rows = view_having(points, wanted->rows, 1);
    *columns = view_having(points, wanted->columns, 1);

    if (!wanted->bound_columns)
        unplaced = without_bound_labels(points, unplaced, names_union(memory, *rows, *columns));
    *rows = names_union(memory, names_union(memory, leading, *rows), unplaced);
    if (wanted->bound_columns && names_have(*rows, "bound") && !names_have(*columns, GUARANTEE))
        *rows = names_union(memory, *rows, view_having(points, names_of(memory, GUARANTEE), 1));

    if (names_have(*columns, "bound") && names_have(unplaced, GUARANTEE)) {
        *rows = names_without(memory, *rows, names_of(memory, GUARANTEE));
        names_add(memory, columns, GUARANTEE);
    }
    size_t metrics = view_levels(points, 0).count;
    if (names_have(*rows, METRIC) || names_have(*columns, METRIC) ||
        (columns->count && metrics == 1))
        return;
    bool fits = !columns->count || metrics * view_group(points, *columns).count <= EASY_COLUMNS;
    names_add(memory, fits ? columns : rows, METRIC);
}

/* Methods and the like compete. If they do not vary, runs or shedders do, or else the innermost
 * rows. */
static name_list choose_rivals(const view *points, name_list rows, name_list columns)
{
    arena *memory = points->memory;
    const schema *meaning = &points->topic->meaning;
    name_list shown = view_having(points,
                                  names_without(memory, names_union(memory, columns, rows),
                                                names_split(memory, METRIC " " GUARANTEE, " ")),
                                  2);
    name_list rivals = view_having(points, schema_with_use(meaning, memory, NULL, USE_RIVAL), 2);
    if (!rivals.count)
        rivals = view_having(points, schema_rivals(meaning, memory), 2);
    return rivals.count || !shown.count ? rivals : names_of(memory, shown.items[shown.count - 1]);
}

bool pivot_make(arena *memory, const subject *topic, spec wanted, sheet_format format,
                size_t max_rows, sheet *made, failure *why)
{
    pivot self = {.exact = format == SHEET_CSV,
                  .in_words = format != SHEET_CSV && format != SHEET_TEXT,
                  .asked = wanted.values,
                  .made = made};
    wanted.max_cells = wanted.lenient && max_rows < SIZE_MAX / 2 ? LENIENT_CELLS : 0;
    if (!spec_resolve(memory, &topic->meaning, &wanted, why) ||
        !view_select(memory, topic, &wanted, &self.points, why) ||
        (wanted.relative_to ? !view_make_relative(&self.points, why)
                            : wanted.best && !view_read_trials(&self.points, why)))
        return false;
    naming_check_spec(topic, &wanted);
    name_list rows, columns;
    choose_margins(&self, &rows, &columns);
    if (wanted.lenient)
        view_thin(&self.points, columns, EASY_COLUMNS);
    name_list shown = names_union(memory, rows, columns);
    if (!view_separate(&self.points, names_union(memory, shown, names_of(memory, METRIC)), why))
        return false;
    view_thin(&self.points, rows, max_rows);
    /* What was thinned to one value is said in a note. */
    name_list spent =
        names_without(memory, self.points.thinned, view_having(&self.points, rows, 2));
    rows = names_without(memory, rows, spent);
    self.rows = make_margin(&self.points, rows);
    shown = names_union(memory, rows, columns);
    self.columns = make_margin(&self.points, columns);
    if (self.columns.count > MAX_COLUMNS)
        return spec_fail(why, &wanted, "it has %zu columns, and the limit is %d; use rows or where",
                         self.columns.count, MAX_COLUMNS);
    self.cells = view_group(&self.points, shown);

    if (wanted.best)
        self.best = contest_find_best(&self.points, choose_rivals(&self.points, rows, columns));

    *made = sheet_create(memory, self.rows.count, rows.count + 5 * self.columns.count + 1);
    made->bold = arena_new(memory, made->rows * made->column_count + 1, sizeof(bool));
    made->width = wanted.style.width;
    made->title = wanted.title;
    add_labels(&self);
    for (size_t i = 0; i < self.columns.count; i++)
        self.has_published |= column_is_published(&self, i);
    for (size_t i = 0; i < self.columns.count; i++)
        add_values(&self, i);
    add_notes(&self, shown);
    trim_sheet(made, self.filled);
    return true;
}
