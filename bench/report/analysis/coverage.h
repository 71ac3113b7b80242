/* Finds the bounds that cover less than they promise. */
#ifndef BENCH_REPORT_ANALYSIS_COVERAGE_H
#define BENCH_REPORT_ANALYSIS_COVERAGE_H

#include "report/select/subject.h"

/* On one bound, with one method and one kind of moments. */
typedef struct {
    const char *bound, *guarantee;
    size_t cells, failed; /* in how many its coverage is significantly below 1 - delta */
    const char *warning;  /* NULL unless it failed somewhere */
} verdict;

typedef struct {
    verdict *items;
    size_t count;
} verdict_list;

/* Windows without a tuple are left out, where the result allows: they cannot be missed. */
verdict_list coverage_audit(arena *memory, const subject *topic);

/* A warning if a bound's own diagnostic distrusts it in most windows of some cell; else NULL. */
const char *coverage_distrust(arena *memory, const subject *topic);

#endif
