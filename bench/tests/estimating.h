/* Reading what `weir estimate` prints. */
#ifndef BENCH_TESTS_ESTIMATING_H
#define BENCH_TESTS_ESTIMATING_H

#include "tests/program.h"

#include <stdlib.h>
#include <string.h>

/* An empty cell is NaN. */
typedef struct {
    double start, end;
    char output[32];
    double sampled, late, raw, raw_low, raw_high, estimate, low, high;
} printed_line;

/* It lasts for the test. */
typedef struct {
    const printed_line *lines;
    size_t count;
    const char *err;
} printed;

/* Runs `weir estimate` with these arguments. It must exit 0. */
printed run_estimate(const char *format, ...) PRINTF_LIKE(1);

typedef struct {
    double ratio; /* the estimates' absolute error over raw's */
    double coverage, raw_coverage;
} printed_score;

/* Against each line's exact answer. */
printed_score score_lines(printed got, const double *exact);

/* Writes the file, and frees the text. */
void write_text(const char *path, text *content);

#endif
