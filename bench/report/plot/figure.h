#ifndef BENCH_REPORT_PLOT_FIGURE_H
#define BENCH_REPORT_PLOT_FIGURE_H

#include "report/select/spec.h"

/* A gnuplot script that holds its data, in the arena; or NULL, which for a lenient spec means that
 * it does not apply. */
const char *figure_script(arena *memory, const subject *topic, spec wanted, failure *why);

#endif
