#ifndef BENCH_RUN_SUMMARY_H
#define BENCH_RUN_SUMMARY_H

#include "run/pieces.h"

/* The table `summary` of sorted rows: each metric's mean over trials, with Student's 95% interval.
 * It is made cell by cell. */
bool summary_make(piece_order *order, const row_index *rows, failure *why);

#endif
