/* Whether two results hold the same numbers. Measured times and bytes are left out, and so is what
 * a user has added. What a result must hold, and what is measured, is for this program to say:
 * a file's own schema can only add to what is compared. */
#ifndef BENCH_RUN_COMPARE_H
#define BENCH_RUN_COMPARE_H

#include "store/result.h"

#include <stdio.h>

/* Starts as {0}. */
typedef struct {
    bool any;
    dictionary methods; /* the labels on rows that differ */
} differences;

/* Prints to `out` what differs, in the configs too, if any number does. The order of the two does
 * not change the answer. */
bool results_compare(const result *a, const result *b, FILE *out, differences *found, failure *why);

#endif
