/* The colour, dash and marker of a series. */
#ifndef BENCH_REPORT_PLOT_LOOKS_H
#define BENCH_REPORT_PLOT_LOOKS_H

#include "report/select/view.h"

typedef struct {
    uint32_t colour;
    const char *dash; /* in gnuplot's words */
    int marker;       /* gnuplot's point type */
    double fill;      /* of a bar, from 0 to 1 */
} look;

/* The look of the point's level in dimension `lead`, which may be SIZE_MAX. A word has one look
 * throughout a result, and weir's own methods and bounds have theirs in all results, under any
 * label. `variant` tells apart the series that share that level, and is negative if there are none.
 */
look look_of(const view *points, const view_point *point, size_t lead, int variant);

#endif
