/* Alarms against the true changes of a stream.
 *
 * A change is in force from the first window that it touches, for a horizon of some windows or
 * until the next change. The first alarm in that time detects it. An alarm at any other time is
 * false. */
#ifndef BENCH_MEASURE_DETECTION_H
#define BENCH_MEASURE_DETECTION_H

#include "measure/lanes.h"

typedef struct {
    size_t lanes;
    weir_kernel kernel;
    int64_t changes, quiet_windows;
    double *sums;
} detection_tally;

detection_tally detection_tally_make(arena *memory, size_t lanes, weir_kernel kernel);

/* One window's alarms, each 0 or 1. `since_change` counts windows from 0, and is -1 when no change
 * is in force. */
void detection_tally_add(detection_tally *self, int64_t since_change, const double *alarms);

typedef struct {
    double delay;        /* in windows, over the changes that were detected */
    double missed;       /* a share of the changes */
    double false_alarms; /* per window with no change in force */
} detection_metrics;

detection_metrics detection_tally_read(const detection_tally *self, size_t lane);

#endif
