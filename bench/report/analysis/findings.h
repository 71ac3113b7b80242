/* What a reader wants to know first about a result, in sentences. */
#ifndef BENCH_REPORT_ANALYSIS_FINDINGS_H
#define BENCH_REPORT_ANALYSIS_FINDINGS_H

#include "report/select/subject.h"
#include "report/tables/sheet.h"

/* Which method does best, by its error and by each cost. */
name_list findings_contests(arena *memory, const subject *topic);

/* Every published value beside ours. `finding` says how many of them our intervals hold, or is
 * NULL if there are none. */
sheet findings_published(arena *memory, const subject *topic, const char **finding);

#endif
