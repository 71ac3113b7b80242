/* A list of changes, and a walk along it. Times here count from the stream's start. */
#ifndef BENCH_SOURCES_DRIFT_SCHEDULE_H
#define BENCH_SOURCES_DRIFT_SCHEDULE_H

#include "sources/drift/change.h"
#include "sources/generate/keys.h"
#include "sources/stream.h"

typedef struct {
    const change_type *type;
    const change_basics *basics; /* the start of its options */
    const config_node *node;
    uint64_t branch; /* for its seed: changes of other types or targets do not move it */
    /* Of a switch: */
    distribution values;
    key_law keys;
    int64_t replaced_at; /* when a later one has taken over entirely */
} change;

/* Switches come first, by time; factors apply to what they give. */
typedef struct {
    change *changes;
    size_t count;
} drift_schedule;

/* `values` is for keys that follow them, and may be NULL. */
bool drift_read(arena *memory, const config_node *list, const value_range *values,
                drift_schedule *found, failure *why);

/* Refuses random changes that would be drawn too often in a stream of this length. */
bool drift_check_length(const drift_schedule *self, double seconds, failure *why);

bool drift_has_target(const drift_schedule *self, drift_target target);

/* The range of values after this change of them. */
value_range change_widen(const change *self, value_range range);

/* The change points after 0 and up to `last`. Sets *points to an array, to free(). */
size_t drift_change_points(const drift_schedule *self, uint64_t seed, int64_t last,
                           stream_change **points);

typedef struct {
    uint64_t random;
    int64_t draws;
    double factor;
} change_state;

/* The times that a walk is asked about must not decrease, for any one change. */
typedef struct {
    const drift_schedule *schedule;
    change_state *states;
} drift_walk;

drift_walk drift_walk_start(const drift_schedule *schedule, uint64_t seed);
void drift_walk_end(drift_walk *self);

stretch drift_stretch(drift_walk *self, size_t index, int64_t time);

/* The product of the factors on a target. */
double drift_factor(drift_walk *self, drift_target target, int64_t time);

/* Lowers *end to where that product next changes by much, and returns its mean up to there. */
double drift_mean_factor(drift_walk *self, drift_target target, int64_t time, int64_t *end);

#endif
