/* The time and memory of one method alone. */
#ifndef BENCH_MEASURE_COST_H
#define BENCH_MEASURE_COST_H

#include <weir/base.h>

/* This thread's CPU time, and whatever was charged to it. A reading costs a system call, so time
 * batches. */
double cpu_seconds(void);

/* A clock that is cheap enough to time one window, but runs on while the thread waits. */
int64_t wall_nanoseconds(void);
double wall_seconds(void);

/* Less what reading that clock takes. */
double wall_nanoseconds_since(int64_t start);

/* Charges this thread with CPU time that another process spent for it. */
void cost_charge(double seconds);

/* Adds up the stretches between resume and pause, on one thread. Give `memory.allocator` to the
 * method, and read the meter before destroying the method. Do not move it after init. */
typedef struct {
    weir_counting_allocator memory;
    double seconds;
    int64_t jemalloc_bytes;
    double resumed_at;
    int64_t jemalloc_at_resume;
    struct {
        double (*bytes)(void *context);
        void *context;
    } watched[2]; /* a sketch may have a companion */
    size_t watched_count;
    bool has_outside_memory;
} cost_meter;

void cost_meter_init(cost_meter *self);
void cost_meter_resume(cost_meter *self);
void cost_meter_pause(cost_meter *self);

/* For a thing that takes no memory from the meter's allocator, such as a plug-in, to call while it
 * is made. If a meter is running on this thread, it will ask `bytes`, which may answer NaN. */
void cost_meter_watch(double (*bytes)(void *context), void *context, bool in_this_process);

/* A row of the table `costs`. What was not measured is NaN. */
typedef struct {
    const char *method;
    double ns_per_tuple, bytes, bytes_peak;
    double bytes_jemalloc; /* NaN where jemalloc is not the allocator */
    double ns_per_tuple_low, ns_per_tuple_high;
    int64_t n_repeats;
    double tuples_per_second;
} cost_row;

/* Of a single measurement. */
cost_row cost_meter_read(const cost_meter *self, const char *method, uint64_t tuples);

enum {
    COST_REPEATS = 5
};

/* Sets the row's time, its 95% interval and the throughput from repeated measurements of
 * ns_per_tuple. Let the things that are compared take turns, so that a slow spell falls on all. */
void cost_row_set_times(cost_row *row, const double *ns_per_tuple, size_t repeats);

/* The least of the values with at least that share at or below it; NaN of none. It sorts them. */
double cost_percentile(double *values, size_t count, double share);

#endif
