/* The Pareto front of a panel: the points that no other beats on both axes. */
#include "report/plot/curves.h"

#include <math.h>
#include <stdlib.h>

#define FRONT_COLOUR 0xD4D4D4 /* paler than any series, which are drawn over it */

/* From the best x on, in coordinates where less is better. */
static int by_x_then_y(const void *left, const void *right)
{
    const dot *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

void front_add(chart *figure, panel *one)
{
    const spec *wanted = figure->wanted;
    const schema *meaning = &figure->topic->meaning;
    const char *metric = view_level_text(&figure->points, 0, one->points->at[0]);
    double across = -schema_direction(meaning, SUMMARY, wanted->x);
    double up = -schema_direction(meaning, SUMMARY, metric);

    dot *all = arena_new(figure->memory, one->count, sizeof *all);
    size_t count = 0;
    for (const trace *each = one->content; each; each = each->next)
        for (size_t i = 0; each->role == TRACE_SERIES && i < each->count; i++)
            if (!isnan(each->dots[i].y))
                all[count++] = dot_at(across * each->dots[i].x, up * each->dots[i].y);
    qsort(all, count, sizeof *all, by_x_then_y);

    pen line = {"Pareto front", SYMBOL_CURVE, {FRONT_COLOUR, "solid", 7, 0}, 3, .marker_size = 1.1};
    trace *front = trace_add(figure->memory, one, TRACE_FRONT, chart_add_pen(figure, line), count);
    double best = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (all[i].y < best) {
            best = all[i].y;
            front->dots[front->count++] = dot_at(across * all[i].x, up * best);
        }
}
