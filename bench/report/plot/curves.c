/* Plans lines, bars and quantiles: a trace for each series, and the scales that hold them. */
#include "report/plot/curves.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {

    DENSE_POINTS = 60
};

typedef struct {
    chart *figure;
    size_t across;  /* the dimension that a series runs along, or SIZE_MAX */
    scale x;        /* empty, to copy for each panel */
    double *places; /* of the categories; NULL if x is a number */
    bool is_dense;
    size_t lead; /* the dimension that gives the colour */
    grouping series, variants;
    size_t slot, slot_count; /* this series, among those of its panel */
    overlays beside;
    size_t unshown;
    bool has_intervals;
} planner;

trace *trace_add(arena *memory, panel *one, trace_role role, size_t pen_number, size_t room)
{
    trace *added = arena_new(memory, 1, sizeof *added);
    *added = (trace){role, pen_number, .dots = arena_new(memory, room + 1, sizeof(dot))};
    trace **link = (trace **)&one->content;
    while (*link && (*link)->role <= role)
        link = &(*link)->next;
    added->next = *link;
    *link = added;
    return added;
}

static double place_of(const planner *self, const view_point *point)
{
    const chart *figure = self->figure;
    if (figure->wanted->x_is_metric) {
        const view_point *partner =
            grouping_partner(&figure->with_helpers, point, figure->wanted->x);
        return partner ? partner->value : NAN;
    }
    uint32_t number = point->at[self->across];
    return self->places ? self->places[number]
                        : figure->points.dimensions[self->across].levels[number].number -
                              self->beside.origin;
}

static pen series_pen(const planner *self, const view_point *first)
{
    const chart *figure = self->figure;
    const spec *wanted = figure->wanted;
    int variant = self->variants.count > 1 ? (int)grouping_find(&self->variants, first->at) : -1;
    pen style = {.label = view_name_point(&figure->points, first, figure->series),
                 .shape = wanted->type == SPEC_BARS  ? SYMBOL_BAR
                          : self->across == SIZE_MAX ? SYMBOL_POINTS
                                                     : SYMBOL_CURVE,
                 .appearance = look_of(&figure->points, first, self->lead, variant),
                 .width = self->is_dense ? 0.7 : 1,
                 .marker_size = self->is_dense ? 0.45 : 0.55,
                 .is_series = true};
    if (self->is_dense && !figure->topic->style.greyscale && variant < 0) {
        style.appearance.dash = wanted->type == SPEC_QUANTILES ? style.appearance.dash : "solid";
        style.appearance.marker = 0;
    }
    return style;
}

static int by_run(const void *left, const void *right, void *context)
{
    const planner *self = context;
    const level *levels = self->figure->points.dimensions[self->across].levels;
    double a = levels[((const view_point *)left)->at[self->across]].number;
    double b = levels[((const view_point *)right)->at[self->across]].number;
    return (a > b) - (a < b);
}

/* In the order of the curve, less those well outside xrange. */
static const view_point *order_points(planner *self, const view_point *unsorted, size_t *count)
{
    const chart *figure = self->figure;
    if (self->across == SIZE_MAX || self->places ||
        !figure->points.dimensions[self->across].numeric)
        return unsorted;
    view_point *points = arena_new(figure->memory, *count, sizeof *points);
    memcpy(points, unsorted, *count * sizeof *points);
    qsort_r(points, *count, sizeof *points, by_run, self);
    const axis_spec *range = &figure->wanted->horizontal;
    while (!figure->wanted->x_is_metric && *count > 1 && place_of(self, &points[1]) <= range->low)
        points++, --*count;
    while (!figure->wanted->x_is_metric && *count > 1 &&
           place_of(self, &points[*count - 2]) >= range->high)
        --*count;
    return points;
}

static void add_series(planner *self, panel *one, const view_point *unsorted, size_t count)
{
    chart *figure = self->figure;
    const view_point *points = order_points(self, unsorted, &count);

    trace *added = trace_add(figure->memory, one, TRACE_SERIES,
                             chart_add_pen(figure, series_pen(self, points)), count);
    double factor = chart_factor(figure), shift = 0;
    if (figure->wanted->type == SPEC_BARS) {
        added->bar_width = 0.8 / (double)self->slot_count;
        shift = ((double)self->slot + 0.5) * added->bar_width - 0.4;
    }
    added->banded = count > 1 && !self->places && !figure->wanted->x_is_metric;
    for (; added->count < count; added->count++) {
        const view_point *point = &points[added->count];
        dot next = {place_of(self, point) + shift, factor * point->value, factor * point->low,
                    factor * point->high};
        if (!scale_can_show(&one->x, next.x) || !scale_can_show(&one->y, next.y)) {
            self->unshown += !isnan(next.x) && !isnan(next.y);
            next.y = next.low = next.high = NAN;
        }
        self->has_intervals |= next.high > next.low;
        added->dots[added->count] = next;
    }
    overlays_add(&self->beside, one, points, added);
}

static const char *label_y(const chart *figure, const panel *one)
{
    const spec *wanted = figure->wanted;
    if (wanted->vertical.label)
        return wanted->vertical.label;
    if (wanted->values.count == 1 || names_have(wanted->facet, METRIC))
        return chart_value_label(figure, view_level_text(&figure->points, 0, one->points->at[0]));
    return arena_printf(figure->memory, "%s%s", names_join(figure->memory, wanted->values, ", "),
                        wanted->percent ? " (%)" : "");
}

static void fill_panel(planner *self, panel *one)
{
    const chart *figure = self->figure;
    one->x = self->x;
    one->y = scale_create(label_y(figure, one), figure->wanted->vertical.log);
    const size_t *series = self->series.group_of_point + (one->points - figure->points.points);
    self->slot = 0;
    self->slot_count = 1;
    for (size_t i = 1; i < one->count; i++)
        self->slot_count += series[i] == series[i - 1] ? 0 : 1;
    for (size_t first = 0, end = 0; first < one->count; first = end) {
        if (first && series[first] != series[first - 1])
            self->slot++;
        /* Bars that take their colour from x are each a series. */
        bool apart = self->lead == self->across && self->lead != SIZE_MAX;
        do
            end++;
        while (end < one->count && series[end] == series[first] && !apart);
        add_series(self, one, one->points + first, end - first);
    }
    if (figure->wanted->pareto)
        front_add(self->figure, one);
    scale intervals = one->y;
    for (const trace *each = one->content; each; each = each->next)
        for (size_t i = 0; each->role != TRACE_RULES && i < each->count; i++) {
            scale_include(&one->x, each->dots[i].x);
            scale_include(&one->y, each->dots[i].y);
            scale_include(&intervals, each->dots[i].low);
            scale_include(&intervals, each->dots[i].high);
        }
    scale_include_intervals(&one->y, &intervals);
}

/* Panels of one metric share the y axis, unless that would flatten one of them. */
static void finish_scales(chart *figure)
{
    const spec *wanted = figure->wanted;
    scale all = figure->panels[0].y;
    for (size_t i = 0; i < figure->panel_count; i++) {
        scale_include(&all, figure->panels[i].y.low);
        scale_include(&all, figure->panels[i].y.high);
    }
    bool shared = !names_have(wanted->facet, METRIC);
    bool compares_methods = wanted->facet.count == 1 && names_have(wanted->facet, "method");
    double least_share = names_have(wanted->facet, "output") ? 0.25 : 0.1;
    for (size_t i = 0; !all.log && !compares_methods && i < figure->panel_count; i++) {
        double size = fmax(fabs(figure->panels[i].y.low), fabs(figure->panels[i].y.high));
        shared &= !(size > 0 && size < least_share * (all.high - all.low));
    }
    for (size_t i = 0; i < figure->panel_count; i++) {
        panel *one = &figure->panels[i];
        one->y = shared ? all : one->y;
        scale_finish(&one->x, &wanted->horizontal, false);
        scale_finish(&one->y, &wanted->vertical, wanted->type == SPEC_BARS);
    }
}

/* A clock that starts far from 0, as Unix time does, is counted from its start. */
static double choose_origin(const dimension *clock)
{
    scale range = scale_create("", false);
    for (size_t i = 1; i < clock->level_count; i++)
        scale_include(&range, clock->levels[i].number);
    return range.low > 1e4 && range.low > 2 * (range.high - range.low) ? floor(range.low) : 0;
}

static void choose_x(planner *self)
{
    const chart *figure = self->figure;
    const spec *wanted = figure->wanted;
    self->across = view_dimension(&figure->points, wanted->x_is_metric ? wanted->along : wanted->x);
    if (!wanted->x_is_metric &&
        (wanted->type == SPEC_BARS || !figure->points.dimensions[self->across].numeric)) {
        self->x = chart_categories(figure, wanted->x, wanted->horizontal.label, &self->places);
        return;
    }
    const char *label = wanted->horizontal.label
                            ? wanted->horizontal.label
                            : schema_label(&figure->topic->meaning, wanted->from, wanted->x);
    self->beside.is_clock =
        !wanted->x_is_metric &&
        schema_has_use(&figure->topic->meaning, wanted->from, wanted->x, USE_CLOCK);
    if (self->beside.is_clock && isnan(wanted->horizontal.low))
        self->beside.origin = choose_origin(&figure->points.dimensions[self->across]);
    if (self->beside.origin > 0)
        label = arena_printf(figure->memory, "%s − %.0f", label, self->beside.origin);
    self->x = scale_create(label, wanted->horizontal.log);
    if (wanted->x_is_metric)
        return;
    const dimension *run = &figure->points.dimensions[self->across];
    self->is_dense = !string_equal(wanted->from, SUMMARY) && run->level_count > DENSE_POINTS;
    if (run->is_axis && run->level_count <= 9) {
        self->x.settings = run->levels + 1;
        self->x.setting_count = run->level_count - 1;
    }
}

/* The method gives the colour where it can, so that it looks the same in every figure. */
static void choose_lead(planner *self)
{
    const chart *figure = self->figure;
    const spec *wanted = figure->wanted;
    name_list series = figure->series;
    const char *lead = series.count && !names_have(series, "method") ? series.items[0] : "method";
    if (!series.count && figure->bounds.rows)
        lead = "bound";
    self->lead = view_dimension(&figure->points, lead);
    size_t levels = self->lead == SIZE_MAX ? 0 : view_levels(&figure->points, self->lead).count;
    if (!levels ||
        (self->lead == self->across && (wanted->type != SPEC_BARS || levels > MAX_SERIES)))
        self->lead = SIZE_MAX;
    self->series = view_group(&figure->points, series);
    /* A dimension that follows from the lead, as a bound may from its method, needs no dash. */
    name_list others = names_without(figure->memory, series, names_of(figure->memory, lead));
    if (view_group(&figure->points, names_of(figure->memory, lead)).count < self->series.count)
        self->variants = view_group(&figure->points, others);
}

static bool plan(chart *figure, failure *why)
{
    planner self = {.figure = figure, .beside.figure = figure};
    arena *memory = figure->memory;
    choose_x(&self);
    choose_lead(&self);
    bool any = false;
    for (size_t i = 0; i < figure->panel_count; i++)
        fill_panel(&self, &figure->panels[i]);
    for (size_t i = 0; i < figure->points.count; i++)
        any |= !isnan(figure->points.points[i].value);
    if (!any && figure->wanted->lenient)
        return spec_fail(why, figure->wanted, "%s has no values", figure->wanted->values.items[0]);
    finish_scales(figure);

    if (self.has_intervals)
        names_add(memory, &figure->notes, "Means with 95% confidence intervals");
    if (!any)
        names_add(memory, &figure->notes, "No value is defined");
    if (self.unshown)
        names_add(memory, &figure->notes,
                  arena_printf(memory, "Not drawn: %zu %s %s", self.unshown,
                               self.unshown > 1 ? "values" : "value",
                               figure->wanted->horizontal.log || figure->wanted->vertical.log
                                   ? "that a log axis cannot show"
                                   : "without a finite place"));
    if (self.beside.unmarked.count)
        names_add(memory, &figure->notes,
                  arena_printf(memory, "Too frequent to mark: %s",
                               names_join(memory, self.beside.unmarked, ", ")));
    if (self.beside.published)
        names_add(memory, &figure->notes,
                  arena_printf(memory, "Published: %s", figure->topic->published.source));
    return true;
}

const painter curve_painter = {plan, strokes_paint};
