/* From a spec to panels that hold one point for each place. */
#include "report/plot/figure.h"

#include "report/analysis/contrast.h"
#include "report/analysis/trust.h"
#include "report/plot/chart.h"
#include "report/select/naming.h"

#include <math.h>
#include <string.h>

enum {
    MAX_CATEGORIES = 200,
    LENIENT_CELLS = 4000,
    LENIENT_PANELS = 9,
    LENIENT_SERIES = 12,
    LENIENT_CATEGORIES = 12
};

/* A copy without the points of metrics that only serve as x or as a reference. */
static view without_helpers(const view *all)
{
    view shown = view_copy(all);
    shown.count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (all->points[i].at[0] <= all->wanted->values.count)
            shown.points[shown.count++] = all->points[i];
    return shown;
}

/* A series with no value anywhere would only crowd the legend. */
static void drop_empty_series(view *points, name_list series)
{
    grouping groups = view_group(points, series);
    bool *has_value = arena_new(points->memory, groups.count, sizeof *has_value), any = false;
    for (size_t i = 0; i < points->count; i++)
        if (!isnan(points->points[i].value))
            any = has_value[groups.group_of_point[i]] = true;
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++)
        if (has_value[groups.group_of_point[i]] || !any)
            points->points[kept++] = points->points[i];
    points->count = kept;
}

static bool limit(chart *self, name_list names, size_t most, size_t lenient_most, const char *noun,
                  failure *why)
{
    if (self->wanted->lenient)
        view_thin(&self->points, names, lenient_most);
    view shown = without_helpers(&self->points);
    size_t count = view_group(&shown, names).count;
    return count <= most ||
           spec_fail(why, self->wanted, "it has %zu %s, and the limit is %zu; narrow it with where",
                     count, noun, most);
}

/* A dimension along which a panel's points spread. */
static bool check_run(chart *self, const char *name, failure *why)
{
    const spec *wanted = self->wanted;
    size_t index = view_dimension(&self->points, name);
    size_t levels = index == SIZE_MAX ? 0 : view_levels(&self->points, index).count;
    bool curved = wanted->type == SPEC_LINES || wanted->type == SPEC_QUANTILES;
    if (!levels)
        return spec_fail(why, wanted, "%s does not apply to %s", name, wanted->values.items[0]);
    if (wanted->lenient && levels < 2 && wanted->type != SPEC_BARS)
        return spec_fail(why, wanted, "%s has only one value", name);
    view_spread(&self->points, index);
    return (curved && self->points.dimensions[index].numeric) ||
           limit(self, names_of(self->memory, name), MAX_CATEGORIES,
                 wanted->type == SPEC_HEATMAP ? 40 : LENIENT_CATEGORIES, "categories", why);
}

static bool arrange(chart *self, failure *why)
{
    const spec *wanted = self->wanted;
    view *points = &self->points;
    const char *across = wanted->x_is_metric ? wanted->along : wanted->x;
    drop_empty_series(points, wanted->series);
    if ((across && !check_run(self, across, why)) ||
        (wanted->y && !check_run(self, wanted->y, why)))
        return false;
    for (size_t i = 0; i < wanted->facet.count; i++)
        if (view_dimension(points, wanted->facet.items[i]) != SIZE_MAX)
            view_spread(points, view_dimension(points, wanted->facet.items[i]));
    name_list order = names_union(self->memory, wanted->facet, wanted->series);
    order = names_union(self->memory, order, wanted->placed);
    if (!view_separate(points, order, why) ||
        !limit(self, wanted->facet, MAX_PANELS, LENIENT_PANELS, "panels", why) ||
        !limit(self, wanted->series, MAX_SERIES, LENIENT_SERIES, "series", why))
        return false;

    self->with_helpers = view_group(points, order);
    *points = without_helpers(points);
    return points->count || spec_fail(why, wanted, "no row has %s", wanted->values.items[0]);
}

static void split_panels(chart *self)
{
    const view *points = &self->points;
    name_list facet = view_having(points, self->wanted->facet, 2);
    grouping groups = view_group(points, facet);
    /* The axis names the metric. */
    name_list titled = names_without(self->memory, facet, names_of(self->memory, METRIC));
    self->panel_count = groups.count;
    for (size_t g = 0; g < groups.count; g++)
        self->panels[g] = (panel){.title = view_name_point(points, groups.first[g], titled),
                                  .points = groups.first[g]};
    for (size_t g = 0; self->wanted->letters && g < groups.count; g++)
        self->panels[g].title =
            arena_printf(self->memory, "(%c)%s%s", 'a' + (int)g, *self->panels[g].title ? " " : "",
                         self->panels[g].title);
    for (size_t i = 0; i < points->count; i++)
        self->panels[groups.group_of_point[i]].count++;
    if (facet.count > 1) {
        size_t last =
            view_levels(points, view_dimension(points, facet.items[facet.count - 1])).count;
        facet.count--;
        self->columns = last * view_group(points, facet).count == groups.count ? last : 0;
    }
    self->series = view_having(points, self->wanted->series, 2);
}

static void add_notes(chart *self)
{
    const spec *wanted = self->wanted;
    arena *memory = self->memory;
    name_list layout = names_union(memory, wanted->facet, wanted->series);
    name_list shown = names_union(memory, names_without(memory, wanted->placed, layout),
                                  view_having(&self->points, layout, 2));
    if (self->bounds.rows)
        names_add(memory, &shown, GUARANTEE);
    const char *conditions = view_conditions(&self->points, shown);
    /* In a caption it follows the title as a sentence. */
    const char *opening = wanted->style.bare ? "Here " : "";
    name_list notes =
        names_of(memory, *conditions ? arena_printf(memory, "%s%s", opening, conditions) : NULL);
    notes = names_union(memory, notes, self->notes);
    if (notes.count)
        notes = names_of(memory, arena_printf(memory, "%s.", names_join(memory, notes, ". ")));
    notes = names_union(memory, notes, names_of(memory, wanted->note));
    self->notes = names_union(memory, notes, self->topic->notes);
}

static bool take_quantiles(chart *self, failure *why)
{
    size_t index = view_dimension(&self->points, "trial");
    size_t trials = index == SIZE_MAX ? 0 : view_levels(&self->points, index).count;
    if (trials < 2)
        return spec_fail(why, self->wanted,
                         "quantiles need several trials in %s; set answers: all and trials",
                         self->wanted->from);
    view_take_quantiles(&self->points);
    names_add(self->memory, &self->notes,
              arena_printf(self->memory, "Quantiles over %zu trials", trials));
    return true;
}

static void add_sentence(arena *memory, name_list *sentences, const char *words)
{
    const char *line = names_join(memory, names_split(memory, words, "\n"), " ");
    if (*line)
        names_add(
            memory, sentences,
            arena_printf(memory, "%s%s", line, strchr(".?!", line[strlen(line) - 1]) ? "" : "."));
}

/* The title, the notes, and the table of bounds in words. */
static const char *write_caption(const chart *self)
{
    arena *memory = self->memory;
    const sheet *bounds = &self->bounds;
    name_list sentences = {0};
    add_sentence(memory, &sentences, self->wanted->title ? self->wanted->title : "");
    for (size_t i = 0; i < self->notes.count; i++)
        add_sentence(memory, &sentences, self->notes.items[i]);
    for (size_t row = 0; row < bounds->rows; row++) {
        name_list figures = {0};
        for (size_t i = 2; i < bounds->column_count; i++)
            if (!string_equal(*sheet_cell(bounds, row, i), "–"))
                names_add(memory, &figures,
                          arena_printf(memory, "%s %s%%", bounds->columns[i].name,
                                       *sheet_cell(bounds, row, i)));
        add_sentence(memory, &sentences,
                     arena_printf(memory, "%s (%s): %s", *sheet_cell(bounds, row, 0),
                                  *sheet_cell(bounds, row, 1), names_join(memory, figures, ", ")));
    }
    return names_join(memory, sentences, " ");
}

bool figure_make(arena *memory, const subject *topic, spec wanted, figure_script *made,
                 failure *why)
{
    chart self = {.memory = memory, .topic = topic, .wanted = &wanted};
    wanted.max_cells = wanted.lenient ? LENIENT_CELLS : 0;
    self.artist = wanted.type == SPEC_HEATMAP ? &heatmap_painter
                  : wanted.type == SPEC_TREE  ? &tree_painter
                                              : &curve_painter;
    if (!spec_resolve(memory, &topic->meaning, &wanted, why) ||
        !view_select(memory, topic, &wanted, &self.points, why) ||
        (wanted.relative_to && !view_make_relative(&self.points, why)) ||
        (wanted.type == SPEC_QUANTILES && !take_quantiles(&self, why)) || !arrange(&self, why))
        return false;
    naming_check_spec(topic, &wanted);
    self.notes = names_union(memory, self.notes, names_of(memory, self.points.left_out));
    split_panels(&self);
    self.bounds = trust_table(&self.points);
    if (!self.artist->plan(&self, why))
        return false;
    add_notes(&self);
    *made = (figure_script){.caption = wanted.style.bare ? write_caption(&self) : NULL,
                            .has_published = self.has_published};
    return page_compose(&self, made, why);
}
