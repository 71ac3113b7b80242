/* Default figures for what a kind cannot foresee: the axes that a user chooses to sweep. */
#ifndef BENCH_REPORT_DEFAULTS_H
#define BENCH_REPORT_DEFAULTS_H

#include "report/select/spec.h"

/* Adds to the kind's figures one of the headline metric for each axis that none of them shows. */
bool defaults_add_figures(arena *memory, const subject *topic, spec_list *figures, failure *why);

#endif
