#include "measure/cost.h"

#include "util/failure.h"
#include "util/statistics.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#ifndef WEIR_NO_JEMALLOC
#include <jemalloc/jemalloc.h>
#endif

static _Thread_local double charged;
static _Thread_local cost_meter *running;

double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec + charged;
}

int64_t wall_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

double wall_seconds(void)
{
    return (double)wall_nanoseconds() / 1e9;
}

double wall_nanoseconds_since(int64_t start)
{
    int64_t end = wall_nanoseconds(), reading = wall_nanoseconds() - end;
    return fmax((double)(end - start - reading), 0);
}

void cost_charge(double seconds)
{
    charged += seconds;
}

/* What this thread has allocated and not freed, in jemalloc's size classes. */
static int64_t jemalloc_live(void)
{
#ifdef WEIR_NO_JEMALLOC
    return 0;
#else
    /* Volatile, or the compiler assumes that malloc leaves them alone. */
    static _Thread_local volatile uint64_t *allocated, *freed;
    size_t size = sizeof allocated;
    if (!freed && (mallctl("thread.allocatedp", &allocated, &size, NULL, 0) != 0 ||
                   mallctl("thread.deallocatedp", &freed, &size, NULL, 0) != 0))
        return 0;
    return (int64_t)(*allocated - *freed);
#endif
}

/* Under valgrind or a preloaded allocator the counters exist but stand still. */
static bool jemalloc_counts(void)
{
    int64_t before = jemalloc_live();
    void *volatile probe = malloc(64);
    bool moved = jemalloc_live() != before;
    free(probe);
    return moved;
}

void cost_meter_init(cost_meter *self)
{
    *self = (cost_meter){0};
    weir_counting_allocator_init(&self->memory);
}

void cost_meter_resume(cost_meter *self)
{
    running = self;
    self->jemalloc_at_resume = jemalloc_live();
    self->resumed_at = cpu_seconds();
}

void cost_meter_pause(cost_meter *self)
{
    self->seconds += cpu_seconds() - self->resumed_at;
    self->jemalloc_bytes += jemalloc_live() - self->jemalloc_at_resume;
    running = NULL;
}

void cost_meter_watch(double (*bytes)(void *context), void *context, bool in_this_process)
{
    if (!running)
        return;
    size_t slot = running->watched_count++;
    running->has_outside_memory |= !in_this_process;
    if (slot < LENGTH(running->watched)) {
        running->watched[slot].bytes = bytes;
        running->watched[slot].context = context;
    }
}

cost_row cost_meter_read(const cost_meter *self, const char *method, uint64_t tuples)
{
    bool sees_all = !self->has_outside_memory && jemalloc_counts();
    cost_row row = {
        .method = method,
        .bytes = (double)self->memory.live,
        .bytes_peak = self->watched_count ? NAN : (double)self->memory.peak,
        .bytes_jemalloc = sees_all ? (double)self->jemalloc_bytes : NAN,
    };
    for (size_t i = 0; i < self->watched_count; i++)
        row.bytes +=
            i < LENGTH(self->watched) ? self->watched[i].bytes(self->watched[i].context) : NAN;
    double time = tuples ? 1e9 * self->seconds / (double)tuples : NAN;
    cost_row_set_times(&row, &time, 1);
    return row;
}

/* A disturbance multiplies a time, and one can be large. So the mean and Student's interval are
 * those of the logarithms, which also keeps the interval above 0. */
void cost_row_set_times(cost_row *row, const double *ns_per_tuple, size_t repeats)
{
    double count = (double)repeats, mean = 0, squares = 0, factor = NAN;
    for (size_t i = 0; i < repeats; i++)
        mean += log(ns_per_tuple[i]) / count;
    for (size_t i = 0; i < repeats; i++)
        squares += pow(log(ns_per_tuple[i]) - mean, 2);
    if (repeats > 1)
        factor = exp(student_factor(count - 1) * sqrt(squares / (count - 1) / count));
    row->n_repeats = (int64_t)repeats;
    row->ns_per_tuple = exp(mean);
    row->ns_per_tuple_low = row->ns_per_tuple / factor;
    row->ns_per_tuple_high = row->ns_per_tuple * factor;
    row->tuples_per_second = 1e9 / row->ns_per_tuple;
}

double cost_percentile(double *values, size_t count, double share)
{
    gsl_sort(values, 1, count);
    return quantile_of_sorted(values, count, share);
}
