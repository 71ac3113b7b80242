/* The time and memory of one method alone. */
#ifndef BENCH_MEASURE_COST_H
#define BENCH_MEASURE_COST_H

#include <weir/base.h>

/* This thread's CPU time. A reading costs a system call, so time batches. */
double cpu_seconds(void);

/* Adds up the stretches between resume and pause, on one thread. Give `memory.allocator` to the
 * method, and read the meter before destroying the method. Do not move it after init. */
typedef struct {
    weir_counting_allocator memory;
    double seconds;
    int64_t jemalloc_bytes;
    double resumed_at;
    int64_t jemalloc_at_resume;
} cost_meter;

void cost_meter_init(cost_meter *self);
void cost_meter_resume(cost_meter *self);
void cost_meter_pause(cost_meter *self);

/* A row of the table `costs`. */
typedef struct {
    const char *method;
    double ns_per_tuple, bytes, bytes_peak;
    double bytes_jemalloc; /* NaN where jemalloc is not the allocator */
} cost_row;

cost_row cost_meter_read(const cost_meter *self, const char *method, uint64_t tuples);

#endif
