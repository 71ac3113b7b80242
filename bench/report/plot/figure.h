#ifndef BENCH_REPORT_PLOT_FIGURE_H
#define BENCH_REPORT_PLOT_FIGURE_H

#include "report/select/spec.h"

/* By this line weir knows a script that it wrote. */
#define SCRIPT_OPENING "# gnuplot FILE.gp > FILE.pdf\n"

typedef struct {
    const char *script;  /* for gnuplot, with its data in it */
    const char *caption; /* all that a bare figure leaves out; NULL unless it is bare */
    double width;        /* in points */
    bool has_published;
} figure_script;

/* It lives in the arena. For a lenient spec, failure means that it does not apply. */
bool figure_make(arena *memory, const subject *topic, spec wanted, figure_script *made,
                 failure *why);

#endif
