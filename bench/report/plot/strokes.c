/* Paints the traces of a panel. */
#include "report/plot/curves.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_MARKERS = 14
};

/* Where an interval or a bar leaves the panel, it is cut at the edge. */
static double inside(const scale *axis, double value)
{
    return isnan(value) ? value : fmin(fmax(value, axis->low), axis->high);
}

static void write_dot(canvas *page, const panel *one, const dot *place)
{
    bool shown = scale_can_show(&one->y, place->y), ranged = shown && place->high >= place->low;
    double y = shown ? place->y : NAN;
    if (scale_can_show(&one->x, place->x))
        canvas_add_row(page,
                       (double[]){place->x, y, inside(&one->y, ranged ? place->low : y),
                                  inside(&one->y, ranged ? place->high : y)},
                       4);
}

static const char *write_dots(canvas *page, const panel *one, const trace *each)
{
    const char *name = canvas_begin_data(page);
    for (size_t i = 0; i < each->count; i++)
        write_dot(page, one, &each->dots[i]);
    canvas_end_data(page);
    return name;
}

/* The intervals of x, for dots that have one; NULL if none has. */
static const char *write_spans(canvas *page, const panel *one, const trace *each)
{
    const char *name = NULL;
    for (const dot *place = each->dots; place < each->dots + each->count; place++)
        if (place->right > place->left && scale_can_show(&one->y, place->y)) {
            name = name ? name : canvas_begin_data(page);
            canvas_add_row(
                page,
                (double[]){inside(&one->x, place->left), inside(&one->x, place->right), place->y},
                3);
        }
    if (name)
        canvas_end_data(page);
    return name;
}

static bool has_any(const panel *one, const trace *each, bool interval)
{
    for (size_t i = 0; i < each->count; i++)
        if (scale_can_show(&one->x, each->dots[i].x) && scale_can_show(&one->y, each->dots[i].y) &&
            (!interval || each->dots[i].high > each->dots[i].low))
            return true;
    return false;
}

/* The parts of the plot command: bands lie under all lines. */
typedef struct {
    text under, over;
} layers;

static void paint_dots(const chart *self, const panel *one, const trace *each, canvas *page,
                       layers *plots)
{
    const pen *style = &self->pens[each->pen];
    size_t number = each->pen + 1;
    const char *data = write_dots(page, one, each), *spans = write_spans(page, one, each);
    if (spans)
        text_printf(&plots->over,
                    ", \\\n  %s using 1:3:($2 - $1):(0) with vectors nohead linestyle %zu "
                    "linewidth 0.7 dashtype solid",
                    spans, number);
    if (each->bar_width > 0)
        text_printf(&plots->under,
                    ", \\\n  %s using 1:2:($1 - %.4f):($1 + %.4f):(%.9e):2 with boxxyerror "
                    "linestyle %zu fillstyle solid %g border linecolor \"black\"",
                    data, 0.45 * each->bar_width, 0.45 * each->bar_width, inside(&one->y, 0),
                    number, style->appearance.fill);
    if (has_any(one, each, true) && each->banded)
        text_printf(&plots->under,
                    ", \\\n  %s using 1:3:4 with filledcurves linestyle %zu "
                    "fillstyle transparent solid 0.2 noborder",
                    data, number);
    else if (has_any(one, each, true))
        text_printf(&plots->over,
                    ", \\\n  %s using 1:3:(0):($4 - $3) with vectors nohead linestyle %zu "
                    "linewidth 0.7 dashtype solid%s",
                    data, number, each->bar_width > 0 ? " linecolor \"black\"" : "");
    if (style->shape == SYMBOL_POINTS)
        text_printf(&plots->over, ", \\\n  %s using 1:2 with points linestyle %zu", data, number);
    else if (style->shape == SYMBOL_CURVE && style->appearance.marker)
        text_printf(
            &plots->over, ", \\\n  %s using 1:2 with linespoints linestyle %zu pointinterval %zu",
            data, number,
            each->count > MAX_MARKERS && each->role != TRACE_FRONT ? each->count / 8 + each->pen % 3
                                                                   : 1);
    else if (style->shape == SYMBOL_CURVE)
        text_printf(&plots->over, ", \\\n  %s using 1:2 with lines linestyle %zu", data, number);
}

void strokes_paint(const chart *self, const panel *one, box place, const box *aside, canvas *page)
{
    (void)place, (void)aside;
    layers plots = {0};
    for (const trace *each = one->content; each; each = each->next) {
        for (size_t i = 0; each->role == TRACE_RULES && i < each->count; i++)
            if (inside(&one->x, each->dots[i].x) == each->dots[i].x)
                text_printf(&page->body,
                            "set arrow from first %.9e, graph 0 to first %.9e, graph 1 nohead back "
                            "linestyle %zu\n",
                            each->dots[i].x, each->dots[i].x, each->pen + 1);
        if (each->role == TRACE_LEVEL && scale_can_show(&one->y, each->dots->y))
            text_printf(&plots.over, ", \\\n  %.9e with lines linestyle %zu", each->dots->y,
                        each->pen + 1);
        else if (has_any(one, each, false))
            paint_dots(self, one, each, page, &plots);
    }
    text_printf(&page->body, "plot NaN linetype -1%s%s\n", text_string(&plots.under),
                text_string(&plots.over));
    free(plots.under.bytes);
    free(plots.over.bytes);
}
