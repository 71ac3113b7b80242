/* From a result to a sheet. */
#ifndef BENCH_REPORT_TABLES_PIVOT_H
#define BENCH_REPORT_TABLES_PIVOT_H

#include "report/select/spec.h"
#include "report/tables/sheet.h"

/* Text and CSV call a metric by its name, and the other formats in words. For CSV a cell becomes
 * three columns with every digit, and the notes a last column. Rows beyond `max_rows` are thinned,
 * and the notes say so. */
bool pivot_make(arena *memory, const subject *topic, spec wanted, sheet_format format,
                size_t max_rows, sheet *made, failure *why);

#endif
