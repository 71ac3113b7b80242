/* What stands beside a series: references, published numbers, marks and true changes. */
#include "report/plot/curves.h"

#include <math.h>
#include <string.h>

enum {
    MAX_MARKED_RUNS = 30 /* of a condensed curve */
};

static bool same_number(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* Series often share a reference or the changes, which are then painted once. */
static void add_once(const overlays *self, panel *one, trace_role role, pen style, const dot *dots,
                     size_t count)
{
    if (!count)
        return;
    size_t pen_number = chart_add_pen(self->figure, style);
    for (const trace *old = one->content; old; old = old->next) {
        size_t same = 0;
        while (old->pen == pen_number && old->count == count && same < count &&
               same_number(old->dots[same].x, dots[same].x) &&
               same_number(old->dots[same].y, dots[same].y))
            same++;
        if (same == count)
            return;
    }
    trace *added = trace_add(self->figure->memory, one, role, pen_number, count);
    memcpy(added->dots, dots, count * sizeof *dots);
    added->count = count;
}

static void add_reference(const overlays *self, panel *one, size_t number, const view_point *points,
                          const dot *places, size_t count)
{
    static const char *const dashes[] = {"(3, 2)", "(7, 2)", "(1, 2)"};
    const chart *figure = self->figure;
    const reference *line = &figure->wanted->references[number];
    dot *dots = arena_new(figure->memory, count, sizeof *dots);
    bool constant = true, known = false;
    for (size_t i = 0; i < count; i++) {
        double y = chart_factor(figure) * chart_reference(figure, line, &points[i]);
        dots[i] = dot_at(places[i].x, y);
        constant &= y == dots[0].y;
        known |= !isnan(y);
    }
    bool is_axis = line->name && config_find(figure->topic->meaning.axes, line->name);
    const char *name = !line->name                           ? ""
                       : string_equal(line->name, "delta")   ? "δ"
                       : string_equal(line->name, "epsilon") ? "ε"
                       : is_axis                             ? line->name
                                 : view_label(&figure->points, line->name);
    pen style = {
        arena_printf(figure->memory, "%s%s", line->complement ? "1 − " : "", name),
        SYMBOL_CURVE,
        {.dash = line->name && !is_axis && !number ? "solid" : dashes[number % LENGTH(dashes)]},
        .width = 0.6};
    if (constant)
        dots[0].x = NAN;
    if (known)
        add_once(self, one, constant ? TRACE_LEVEL : TRACE_REFERENCE, style, dots,
                 constant ? 1 : count);
}

static void add_published(const overlays *self, panel *one, const view_point *points,
                          const trace *series)
{
    chart *figure = self->figure;

    dot *dots = arena_new(figure->memory, series->count, sizeof *dots);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++) {
        const published_value *found = view_published(&figure->points, &points[i]);
        if (found && !isnan(found->value))
            dots[count++] = dot_at(series->dots[i].x, chart_factor(figure) * found->value);
    }
    const pen *ours = &figure->pens[series->pen];
    pen star = {
        arena_printf(figure->memory, "%s%spublished", ours->label, *ours->label ? ", " : ""),
        SYMBOL_POINTS,
        {ours->appearance.colour, "solid", 3, 0},
        .width = 0.8,
        .marker_size = 0.9};
    if (series->bar_width > 0) {
        star.label = "published";
        star.appearance.colour = 0;
    }
    add_once(self, one, TRACE_MARKS, star, dots, count);
    figure->has_published |= count > 0;
}

static void add_marks(overlays *self, panel *one, const view_point *points, const trace *series)
{
    chart *figure = self->figure;
    const char *name = figure->wanted->marks;
    if (!name)
        return;
    dot *dots = arena_new(figure->memory, series->count, sizeof *dots);
    size_t count = 0;
    for (size_t i = 0; i < series->count; i++)
        if (points[i].beside[names_index(figure->wanted->beside, name)] > 0)
            dots[count++] = dot_at(series->dots[i].x, series->dots[i].y);
    if (figure->points.longest_curve && count > MAX_MARKED_RUNS) {
        names_add_once(figure->memory, &self->unmarked,
                       arena_printf(figure->memory, "%s%s%s", figure->pens[series->pen].label,
                                    *figure->pens[series->pen].label ? "'s " : "", name));
        return;
    }
    const pen *ours = &figure->pens[series->pen];
    pen cross = {
        arena_printf(figure->memory, "%s%s%s", ours->label, *ours->label ? ", " : "", name),
        SYMBOL_POINTS,
        {ours->appearance.colour, "solid", 2, 0},
        .width = 1,
        .marker_size = 0.7};
    add_once(self, one, TRACE_MARKS, cross, dots, count);
}

static void add_changes(overlays *self, panel *one, const view_point *first)
{
    size_t count;
    dot *dots = changes_find(&self->figure->points, first, &count, &self->unmarked);
    for (size_t i = 0; i < count; i++)
        dots[i].x -= self->origin;

    add_once(
        self, one, TRACE_RULES,
        (pen){"true change", SYMBOL_RULE, {.colour = 0x555555, .dash = "(1.5, 1.5)"}, .width = 0.6},
        dots, count);
}

void overlays_add(overlays *self, panel *one, const view_point *points, const trace *series)
{
    for (size_t i = 0; i < self->figure->wanted->reference_count; i++)
        add_reference(self, one, i, points, series->dots, series->count);
    add_published(self, one, points, series);
    add_marks(self, one, points, series);
    if (self->is_clock)
        add_changes(self, one, points);
}
