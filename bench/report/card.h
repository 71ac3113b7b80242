/* One result's part of the report. */
#ifndef BENCH_REPORT_CARD_H
#define BENCH_REPORT_CARD_H

#include "report/analysis/findings.h"

typedef struct {
    const char *title, *path;
    const char *html;
    bool reduced;                /* it was run with --quick */
    const char *offered[THEMES]; /* as HTML, a figure for each theme that was asked for, or NULL */
} card;

/* Everything lives in `memory`. `number` makes its anchor, and `lacking` says which themes have no
 * figure yet. A figure or table that fails is added to the warnings of `found`; only a result that
 * cannot be read is a failure. */
bool card_make(arena *memory, const char *path, size_t number, const bool lacking[THEMES],
               size_t threads, card *made, findings *found, failure *why);

#endif
