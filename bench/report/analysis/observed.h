/* The rate that is really needed, to stand beside the rates that bounds demand: where a method's
 * share of failures falls to delta. It takes a whole axis of rates, so no single cell can store it.
 */
#ifndef BENCH_REPORT_ANALYSIS_OBSERVED_H
#define BENCH_REPORT_ANALYSIS_OBSERVED_H

#include "report/select/join.h"

#define OBSERVED "observed"

/* Visits a further piece of `summary`, with those rates under the bound OBSERVED. There is none
 * if the result lacks either metric, or has too few rates. */
bool observed_rates_scan(const subject *topic, piece_visitor visit, void *context, failure *why);

#endif
