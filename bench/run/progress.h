/* A bar with the time left, on standard error if that is a terminal. With WEIR_PROGRESS=lines it is
 * instead a line "weir: progress SHARE" at a time, for a program to read. */
#ifndef BENCH_RUN_PROGRESS_H
#define BENCH_RUN_PROGRESS_H

#include <stdbool.h>

typedef struct {
    bool shown, as_lines;
    double total, done;
    double started_at, drawn_at;
} progress;

progress progress_start(double total);
void progress_add(progress *self, double amount);
void progress_end(const progress *self);

#endif
