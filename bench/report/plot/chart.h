/* A figure on its way from points to a script: figure.c splits it into panels, a painter plans
 * what they hold, page.c lays them out, and the painter fills each one. */
#ifndef BENCH_REPORT_PLOT_CHART_H
#define BENCH_REPORT_PLOT_CHART_H

#include "report/plot/canvas.h"
#include "report/plot/figure.h"
#include "report/plot/looks.h"
#include "report/plot/scale.h"
#include "report/tables/sheet.h"

typedef enum {
    SYMBOL_CURVE,
    SYMBOL_POINTS,
    SYMBOL_BAR,
    SYMBOL_RULE /* upright */
} symbol;

/* Pen number n is gnuplot's line style n + 1. */
typedef struct {
    const char *label; /* "" keeps it out of the legend */
    symbol shape;
    look appearance; /* marker 0 is none */
    double width, marker_size;
    bool is_series;
} pen;

enum {
    MAX_PANELS = 12,
    MAX_SERIES = 16,
    MAX_PENS = 2 * MAX_SERIES + MAX_PANELS + MAX_REFERENCES + 8
};

typedef struct {
    const char *title;
    const view_point *points; /* by series, then by x */
    size_t count;
    scale x, y;
    double height; /* of its plot; 0 for the usual shape */
    void *content; /* the painter's */
} panel;

typedef struct chart {
    arena *memory;
    const subject *topic;
    const spec *wanted;
    const struct painter *artist;
    view points;
    grouping with_helpers; /* to find the partners of a point */
    name_list series;      /* the dimensions that vary */
    panel panels[MAX_PANELS];
    size_t panel_count;
    size_t columns; /* if two facets make a full grid of panels; else 0 */
    pen pens[MAX_PENS];
    size_t pen_count;
    name_list notes;
    sheet bounds;
    double least_width; /* of a panel, if it needs more than usual */
    double aside;       /* room to the right of the panels */
    bool axisless;
    bool shares_y; /* all panels have one y axis */
    bool has_published;
} chart;

typedef struct painter {
    bool (*plan)(chart *self, failure *why);
    /* Ends with a plot command. `aside` is the room on the right, if this panel is to fill it. */
    void (*paint)(const chart *self, const panel *one, box place, const box *aside, canvas *page);
} painter;

extern const painter curve_painter, heatmap_painter, tree_painter;

/* Returns its number, which it shares with an equal pen. */
size_t chart_add_pen(chart *self, pen wanted);

/* 100 for percentages, else 1. */
double chart_factor(const chart *self);

/* The name of a value, as on an axis. */
const char *chart_value_label(const chart *self, const char *value);

/* An axis with a category for each level of a dimension; (*places)[level] is where that stands. */
scale chart_categories(const chart *self, const char *name, const char *label, double **places);

/* NaN if it has no value at this point. */
double chart_reference(const chart *self, const reference *line, const view_point *point);

/* Sets the script and the width. Fails if the height that was asked for is too little. */
bool page_compose(const chart *self, figure_script *made, failure *why);

#endif
