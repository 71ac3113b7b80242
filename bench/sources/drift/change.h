/* One kind of change: a factor as a function of time. To add one, define a change_type and list it
 * in changes.c. */
#ifndef BENCH_SOURCES_DRIFT_CHANGE_H
#define BENCH_SOURCES_DRIFT_CHANGE_H

#include "sources/params.h"

#define FOREVER INT64_MAX

typedef enum {
    TARGET_VALUES,
    TARGET_ARRIVALS,
    TARGET_KEYS,
    TARGET_RATE
} drift_target;

extern const char *const drift_target_names[];

/* What the schedule reads of any change. Every change's options begin with it. */
typedef struct {
    drift_target target;
    const char *column;
    int64_t at;
    int64_t duration;      /* 0 if it has none */
    int64_t every;         /* between the draws of a random change */
    const config_node *to; /* set for a switch, whose "factor" is the share that has switched */
} change_basics;

/* The factor at some time, and when to ask again. */
typedef struct {
    double factor;
    int64_t until;
    bool smooth; /* it varies before `until`, though little */
} stretch;

typedef struct {
    double least, most;
} factor_range;

typedef struct {
    weir_descriptor descriptor;
    bool gradual;                              /* only its start counts as a change point */
    const char *(*fault)(const void *options); /* optional: what is wrong with them, or NULL */
    factor_range (*range)(const void *options);
    /* One of these two. Time counts from `at`; `previous` is NaN at the first draw. */
    stretch (*evaluate)(const void *options, int64_t elapsed);
    double (*draw)(const void *options, double previous, uint64_t *random);
} change_type;

extern const weir_registry change_registry;

#endif
