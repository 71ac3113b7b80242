/* A bar with the time left, on standard error if that is a terminal. */
#ifndef BENCH_RUN_PROGRESS_H
#define BENCH_RUN_PROGRESS_H

#include <stdbool.h>

typedef struct {
    bool shown;
    double total, done;
    double started_at, drawn_at;
} progress;

double wall_seconds(void);

progress progress_start(double total);
void progress_add(progress *self, double amount);
void progress_end(const progress *self);

#endif
