/* What a reader wants to know first about a result. */
#ifndef BENCH_REPORT_ANALYSIS_FINDINGS_H
#define BENCH_REPORT_ANALYSIS_FINDINGS_H

#include "report/analysis/agreement.h"
#include "report/analysis/contest.h"
#include "report/analysis/coverage.h"

typedef enum {
    CAUSE_UNDER_COVERAGE,
    CAUSE_SKEW,
    CAUSE_DISAGREEMENT,
    CAUSE_ONE_STREAM,
    CAUSE_FAILURE, /* of a figure or table; the report adds these */
    CAUSES
} warning_cause;

/* All of it lives in the arena that it was made in, and may outlast the subject. */
typedef struct {
    contest_list contests;
    verdict_list verdicts;
    agreement published; /* without its sheet */
    const char *paper;   /* that published them */
    bool of_sketches;
    name_list sentences; /* the most telling one first */
    name_list warnings[CAUSES];
} findings;

/* The first sentence is on the published numbers, or else on `figure`, which may be NULL. */
findings findings_make(arena *memory, const subject *topic, const agreement *published,
                       const spec *figure);

/* The warnings that need no contest, which is all that a run prints. */
void findings_warn(arena *memory, const subject *topic, findings *self);

/* What many results show together. */
typedef enum {
    THEME_METHODS,
    THEME_BOUNDS,
    THEME_SKETCHES,
    THEME_PAPERS,
    THEMES
} theme;

/* A few sentences; none if no result bears on the theme. */
name_list findings_overview(arena *memory, const findings *all, size_t count, theme about);

#endif
