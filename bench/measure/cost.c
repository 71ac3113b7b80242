#include "measure/cost.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#ifndef WEIR_NO_JEMALLOC
#include <jemalloc/jemalloc.h>
#endif

double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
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
    self->jemalloc_at_resume = jemalloc_live();
    self->resumed_at = cpu_seconds();
}

void cost_meter_pause(cost_meter *self)
{
    self->seconds += cpu_seconds() - self->resumed_at;
    self->jemalloc_bytes += jemalloc_live() - self->jemalloc_at_resume;
}

cost_row cost_meter_read(const cost_meter *self, const char *method, uint64_t tuples)
{
    return (cost_row){
        .method = method,
        .ns_per_tuple = tuples ? 1e9 * self->seconds / (double)tuples : NAN,
        .bytes = (double)self->memory.live,
        .bytes_peak = (double)self->memory.peak,
        .bytes_jemalloc = jemalloc_counts() ? (double)self->jemalloc_bytes : NAN,
    };
}
