#ifndef BENCH_RUN_SUMMARY_H
#define BENCH_RUN_SUMMARY_H

#include "run/grid.h"
#include "store/result.h"

/* Each metric's mean over trials, with Student's 95% interval. `rows` are sorted, as rows.h has
 * them, and the summary too has `cell` and no axes. */
table *summary_create(const grid *cells, const result *rows);

#endif
