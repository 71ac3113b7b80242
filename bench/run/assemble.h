#ifndef BENCH_RUN_ASSEMBLE_H
#define BENCH_RUN_ASSEMBLE_H

#include "run/grid.h"
#include "store/result.h"

/* Turns emitted rows into the tables of a result: sorted, with their axes and a summary. A shard
 * keeps the column `cell`, for the merge. */
void assemble_tables(const grid *cells, result *rows, bool is_shard);

#endif
