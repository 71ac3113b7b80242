/* How well a result agrees with the numbers that a paper published. */
#ifndef BENCH_REPORT_ANALYSIS_AGREEMENT_H
#define BENCH_REPORT_ANALYSIS_AGREEMENT_H

#include "report/select/subject.h"
#include "report/tables/sheet.h"

/* Papers give two or three digits of one run, so ours is near if it is within this share. */
#define NEAR_SHARE 0.25

typedef struct {
    sheet beside;    /* every published value beside ours */
    size_t compared; /* pairs of a published number and one of ours that has an interval */
    size_t held;     /* of those, by our interval */
    size_t near;     /* held, or else near */
    size_t ordered;  /* pairs of unequal published numbers of one metric */
    size_t alike;    /* of those, the pairs that ours put in the same order */
} agreement;

agreement agreement_find(arena *memory, const subject *topic);

void agreement_add(agreement *sum, const agreement *more); /* the counts alone */

/* For one agreement, or a sum of them. */
const char *agreement_words(arena *memory, const agreement *self);

#endif
