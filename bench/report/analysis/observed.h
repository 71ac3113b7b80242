/* The rate that is really needed, to stand beside the rates that bounds demand: where a method's
 * share of failures falls to delta. It takes a whole axis of rates, so no single cell can store it.
 */
#ifndef BENCH_REPORT_ANALYSIS_OBSERVED_H
#define BENCH_REPORT_ANALYSIS_OBSERVED_H

#include "report/select/schema.h"
#include "util/table.h"

/* A copy of `summary` with further rows of the rate demanded, whose bound is `observed`. NULL if it
 * lacks either metric, or has too few rates. */
table *summary_with_observed_rates(const table *summary, const schema *meaning);

#endif
