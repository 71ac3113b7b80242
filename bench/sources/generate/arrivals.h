/* When generated tuples arrive. To add a process, define an arrival_type and list it. */
#ifndef BENCH_SOURCES_GENERATE_ARRIVALS_H
#define BENCH_SOURCES_GENERATE_ARRIVALS_H

#include "sources/drift/schedule.h"

/* Every process's options begin with it. */
typedef struct {
    double per_second;
} arrival_options;

/* A time during which a process multiplies its mean rate by `factor`. */
typedef struct {
    double factor;
    int64_t until;
    uint64_t number; /* from 1; 0 before the first */
} arrival_phase;

typedef struct {
    weir_descriptor descriptor;
    bool evenly_spaced; /* else the gaps are exponential */
    /* Optional: sets the next phase's factor, and returns its length in nanoseconds. */
    double (*next_phase)(const void *options, arrival_phase *phase, uint64_t *random);
} arrival_type;

extern const weir_registry arrival_registry;

enum {
    GAPS_AT_ONCE = 256
};

/* Tuples arrive when the integral of the rate reaches the next mark. The rate is constant within a
 * *leg*, so each time follows from the leg's start and errors do not pile up. */
typedef struct {
    const arrival_type *type;
    const arrival_options *options;
    drift_walk *drift;
    int64_t end;
    uint64_t gap_random, phase_random;
    arrival_phase phase;
    int64_t leg_start, leg_end;
    double per_second;
    double mark;               /* of the next tuple, in tuples expected since the leg's start */
    double gaps[GAPS_AT_ONCE]; /* between marks, drawn ahead */
    size_t next_gap;
} arrival_clock;

/* Times run from 0 up to, but without, `end`. */
arrival_clock arrival_clock_start(const component *process, drift_walk *drift, int64_t end,
                                  uint64_t seed);

/* Writes the next *count times, and lowers *count if the stream ends before. */
bool arrival_clock_next(arrival_clock *self, int64_t *times, size_t *count, failure *why);

#endif
