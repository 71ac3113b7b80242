/* The table of `weir compare`: each row of a metric against its baseline. */
#ifndef BENCH_REPORT_TABLES_COMPARISON_H
#define BENCH_REPORT_TABLES_COMPARISON_H

#include "report/select/spec.h"
#include "report/tables/sheet.h"

/* The spec has one metric, and the baseline under `relative_to`. CSV gets every digit. */
bool comparison_make(arena *memory, const subject *topic, spec wanted, sheet_format format,
                     sheet *made, failure *why);

#endif
