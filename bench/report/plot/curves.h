/* What a panel of lines or bars holds: planned in curves.c and overlays.c, painted in strokes.c. */
#ifndef BENCH_REPORT_PLOT_CURVES_H
#define BENCH_REPORT_PLOT_CURVES_H

#include "report/plot/chart.h"

#include <math.h>

typedef struct {
    double x, y, low, high; /* the last two are an interval of y, or NaN */
    double left, right;     /* likewise, of x */
} dot;

static inline dot dot_at(double x, double y)
{
    return (dot){x, y, NAN, NAN, NAN, NAN};
}

/* In the order in which they are painted. */
typedef enum {
    TRACE_RULES, /* an upright line at each x */
    TRACE_FRONT,
    TRACE_SERIES,
    TRACE_LEVEL, /* a line across the panel at the first y */
    TRACE_REFERENCE,
    TRACE_MARKS
} trace_role;

typedef struct trace {
    trace_role role;
    size_t pen;
    dot *dots;
    size_t count;
    bool banded;      /* its intervals are a band, and not whiskers */
    double bar_width; /* 0 unless it is bars */
    struct trace *next;
} trace;

/* An empty trace with room for so many dots, after the panel's others of its role. */
trace *trace_add(arena *memory, panel *one, trace_role role, size_t pen_number, size_t room);

typedef struct {
    chart *figure;
    bool is_clock; /* x is, so that changes can be marked */
    double origin; /* taken off the clock */

    name_list unmarked; /* types of change, and marks */
} overlays;

/* Adds what stands beside a series, which has a dot for each of `points`. */
void overlays_add(overlays *self, panel *one, const view_point *points, const trace *series);

/* Adds the Pareto front of the series that the panel has. */
void front_add(chart *figure, panel *one);

void strokes_paint(const chart *self, const panel *one, box place, const box *aside, canvas *page);

/* The true changes of a point's stream and trial, as dots at their times. Types of change that are
 * too frequent to mark are added to `left_out` instead. */
dot *changes_find(const view *points, const view_point *point, size_t *count, name_list *left_out);

#endif
