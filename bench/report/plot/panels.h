/* The panels of a figure in rows and columns, with their axes. */
#ifndef BENCH_REPORT_PLOT_PANELS_H
#define BENCH_REPORT_PLOT_PANELS_H

#include "report/plot/chart.h"

typedef struct {
    box area;
    size_t columns, rows;
    double given_height; /* of a plot; 0 to follow its width */
    bool own_ticks;      /* each panel has numbers on its y axis, and not only the first of a row */
    bool own_labels;     /* each panel names its y axis, and not only the first */
    double label_width, label_height; /* for the names of the axes */
    double left, right, above, below; /* around each plot, for its ticks and title */
    double plot_width, plot_height;
    bool slanted; /* the categories of x */
} panel_grid;

/* Fills the width of `area`, and finds the height. `plot_height` may be 0. */
panel_grid panels_arrange(const chart *figure, box area, double plot_height);
void panels_paint(const chart *figure, const panel_grid *grid, canvas *page);

#endif
