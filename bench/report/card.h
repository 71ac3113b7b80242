/* One result's part of the report. */
#ifndef BENCH_REPORT_CARD_H
#define BENCH_REPORT_CARD_H

#include "report/analysis/findings.h"

/* A figure that could illustrate a theme of the overview. */
typedef struct {
    const char *html; /* NULL if the result has none */
    double merit;
    bool wide;
} illustration;

typedef struct {
    const char *title, *path;
    const char *html;
    bool reduced; /* it was run with --quick */
    illustration offered[THEMES];
} card;

/* Everything lives in `memory`. `number` makes its anchor. A figure or table that fails is added to
 * the warnings of `found`; only a result that cannot be read is a failure. */
bool card_make(arena *memory, const char *path, size_t number, size_t threads, card *made,
               findings *found, failure *why);

#endif
