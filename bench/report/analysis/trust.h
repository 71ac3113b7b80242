/* What must stand beside a bound: its width, its coverage, its misses on each side, and whether it
 * is guaranteed. A table of bounds is one with the keys `bound` and `guarantee`. */
#ifndef BENCH_REPORT_ANALYSIS_TRUST_H
#define BENCH_REPORT_ANALYSIS_TRUST_H

#include "report/select/view.h"
#include "report/tables/sheet.h"

#define GUARANTEE "guarantee"

/* A metric's name as a short heading: its words, with spaces between them. */
const char *trust_heading(arena *memory, const char *metric);

/* With enough digits to tell 99.7% from 100%. */
number_text trust_percent(double share);

/* Those metrics, if any of `values` describes a bound. */
name_list trust_companions(arena *memory, const schema *meaning, const char *table_name,
                           name_list values);

/* A row for each bound among the points, with the range of each metric; no rows if none is. */
sheet trust_table(const view *shown);

#endif
