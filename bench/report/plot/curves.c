/* Plans lines, bars and quantiles: a trace for each series, and the scales that hold them. */
#include "report/plot/curves.h"

#include "report/select/condense.h"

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
    bool has_intervals, has_timings, has_single_timings;
    bool any_within; /* some dot lies in xrange and yrange */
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

static const view_point *x_partner(const chart *figure, const view_point *point)
{
    const spec *wanted = figure->wanted;
    return wanted->x_is_metric ? grouping_partner(&figure->with_helpers, point, wanted->x) : NULL;
}

static double place_of(const planner *self, const view_point *point)
{
    const chart *figure = self->figure;
    if (figure->wanted->x_is_metric)
        return x_partner(figure, point) ? x_partner(figure, point)->value : NAN;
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
    /* A colour that the style gives for another of its dimensions goes before the lead's. */
    for (size_t i = 0; !wanted->style.greyscale && i < figure->series.count; i++) {
        size_t d = view_dimension(&figure->points, figure->series.items[i]);
        style_colour(&wanted->style, figure->series.items[i],
                     view_level_node(&figure->points, d, first->at[d])->text,
                     &style.appearance.colour);
    }
    if (self->is_dense && !figure->wanted->style.greyscale && variant < 0) {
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
    double low = figure->wanted->horizontal.low - self->x.origin;
    double high = figure->wanted->horizontal.high - self->x.origin;
    while (!figure->wanted->x_is_metric && *count > 1 && place_of(self, &points[1]) <= low)
        points++, --*count;
    while (!figure->wanted->x_is_metric && *count > 1 &&
           place_of(self, &points[*count - 2]) >= high)
        --*count;
    return points;
}

/* The notes must say what each interval is, and where a time has none. */
static void note_interval(planner *self, const view_point *point)
{
    const view *points = &self->figure->points;
    if (!point || isnan(point->value) || points->longest_curve)
        return;
    if (!schema_is_timed(&points->topic->meaning, view_level_text(points, 0, point->at[0])))
        self->has_intervals |= point->high > point->low;
    else if (point->high > point->low)
        self->has_timings = true;
    else
        self->has_single_timings |= point->trials < 2;
}

static bool is_outside(const axis_spec *range, double value)
{
    return isnan(value) || value < range->low || value > range->high;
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
        const view_point *partner = x_partner(figure, point);
        dot next = {place_of(self, point) + shift, factor * point->value,
                    factor * point->low,           factor * point->high,
                    partner ? partner->low : NAN,  partner ? partner->high : NAN};
        if (!scale_can_show(&one->x, next.x) || !scale_can_show(&one->y, next.y)) {
            self->unshown += !isnan(next.x) && !isnan(next.y);
            next.y = next.low = next.high = NAN;
        }
        note_interval(self, point);
        note_interval(self, partner);
        self->any_within |= !is_outside(&figure->wanted->horizontal, next.x + self->x.origin) &&
                            !is_outside(&figure->wanted->vertical, next.y);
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
    scale intervals = one->y, spans = one->x;
    for (const trace *each = one->content; each; each = each->next)
        for (size_t i = 0; each->role != TRACE_RULES && i < each->count; i++) {
            scale_include(&one->x, each->dots[i].x);
            scale_include(&one->y, each->dots[i].y);
            scale_include(&intervals, each->dots[i].low);
            scale_include(&intervals, each->dots[i].high);
            scale_include(&spans, each->dots[i].left);
            scale_include(&spans, each->dots[i].right);
        }
    if (figure->points.longest_curve) {
        scale_include(&one->y, intervals.low);
        scale_include(&one->y, intervals.high);
    }
    scale_include_intervals(&one->y, &intervals);
    scale_include_intervals(&one->x, &spans);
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
    /* An answer that is exact but for rounding lies a dozen decades below the others. */
    shared &= !all.log || !(all.high > 1e9 * all.low);
    figure->shares_y = shared;
    for (size_t i = 0; i < figure->panel_count; i++) {
        panel *one = &figure->panels[i];
        one->y = shared ? all : one->y;
        scale_finish(&one->x, &wanted->horizontal, false);
        scale_finish(&one->y, &wanted->vertical, wanted->type == SPEC_BARS);
    }
}

/* A clock that starts far from 0 is counted from its start, so that no digit is lost. It shows
 * dates if the source had them. Release 1.0 did not record that, but Unix times are large. */
static void set_clock(planner *self)
{
    const double year_1980 = 315532800, year_2250 = 8.8e9; /* zones reach no further */
    const chart *figure = self->figure;
    const axis_spec *given = &figure->wanted->horizontal;
    const dimension *clock = &figure->points.dimensions[self->across];
    scale range = scale_create("", false), *x = &self->x;
    for (size_t i = 1; i < clock->level_count; i++)
        scale_include(&range, clock->levels[i].number);
    double low = isnan(given->low) ? range.low : given->low;
    double high = isnan(given->low) ? range.high : given->high;
    /* A span of a few seconds has no two whole seconds to put ticks on. */
    x->is_calendar = (*figure->topic->zone_name || low > year_1980) && !given->log &&
                     high - low >= 4 && fmax(-low, high) < year_2250;
    x->zone = figure->topic->zone;
    if (x->is_calendar || (low > 1e4 && low > 2 * (high - low) && !given->log))
        x->origin = floor(low);
    if (x->is_calendar && !given->label)
        x->label = calendar_label(figure->memory, x, low - x->origin, high - x->origin);
    else if (!x->is_calendar && x->origin > 0)
        x->label = arena_printf(figure->memory, "%s − %.0f", x->label, x->origin);
    self->beside.is_clock = true;
    self->beside.origin = x->origin;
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
    self->x = scale_create(wanted->horizontal.label ? wanted->horizontal.label
                                                    : view_label(&figure->points, wanted->x),
                           wanted->horizontal.log);
    if (wanted->x_is_metric)
        return;
    if (schema_has_use(&figure->topic->meaning, wanted->from, wanted->x, USE_CLOCK))
        set_clock(self);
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
    if (!series.count && wanted->type == SPEC_BARS &&
        names_have(schema_rivals(&figure->topic->meaning, figure->memory), wanted->x))
        lead = wanted->x;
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

static void note_intervals(const planner *self)
{
    chart *figure = self->figure;
    arena *memory = figure->memory;
    if (self->has_intervals)
        names_add(memory, &figure->notes,
                  figure->wanted->relative_to ? "Ratios of means with 95% confidence intervals"
                                              : "Means with 95% confidence intervals");
    if (self->has_timings)
        names_add(memory, &figure->notes, "Times have 95% intervals over repeated timings");
    if (self->has_single_timings)
        names_add(memory, &figure->notes,
                  self->has_timings ? "Those without were measured once"
                                    : "Each time was measured once, and has no interval");
    if (figure->points.longest_curve)
        names_add(
            memory, &figure->notes,
            arena_printf(
                memory, "Lines and bands are the mean and range of every %zu or so of %zu points",
                (figure->points.longest_curve + RUNS / 2) / RUNS, figure->points.longest_curve));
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
    const spec *wanted = figure->wanted;
    bool has_x = !isnan(wanted->horizontal.low), has_y = !isnan(wanted->vertical.low);
    /* A bar reaches into any range below its top. */
    if (!self.any_within && (has_x || has_y) && wanted->type != SPEC_BARS)
        return spec_fail(why, wanted, "no point lies within its %s",
                         has_x && has_y ? "xrange and yrange"
                         : has_x        ? "xrange"
                                        : "yrange");
    finish_scales(figure);

    note_intervals(&self);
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
    if (figure->has_published)
        names_add(memory, &figure->notes,
                  arena_printf(memory, "Published: %s", figure->topic->published.source));
    return true;
}

const painter curve_painter = {plan, strokes_paint};
