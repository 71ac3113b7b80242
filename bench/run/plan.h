/* A config, checked and cut into units. The cut depends on the config, its inputs and the number
 * of shards, but not on threads or the machine, so shards that run apart fit together. */
#ifndef BENCH_RUN_PLAN_H
#define BENCH_RUN_PLAN_H

#include "run/ledger.h"
#include "run/sweep.h"

typedef struct {
    size_t index, count; /* count is 0 for the whole */
} shard;

enum {
    MAX_SHARDS = 100000
};

/* "I/N"; "" is the whole. */
bool shard_parse(const char *spelling, shard *parsed);

enum {
    MAX_LISTED_KEYS = 4
};

/* What a kind has read by setup_components, with its defaults. */
typedef struct listed_keys {
    struct {
        const char *key;
        component_list items;
    } lists[MAX_LISTED_KEYS];
    size_t count;
} listed_keys;

/* NULL if the kind has read no such list. */
const component_list *listed_under(const setup *self, const char *key);

typedef struct {
    setup setup;
    workload work;
    int64_t cell; /* with every knob at its first value */
    size_t stream;
} planned_setup;

typedef struct {
    const planned_setup *owner; /* its setup, or that with fewer methods */
    size_t setup;               /* its index in the plan, and in the plan's ledger */
    const size_t *points;       /* their indices in the grid, rising */
    size_t point_count;
    int64_t first_trial, trial_count;
    uint64_t strands; /* those whose rows are wanted */
    double seconds;   /* expected */
} planned_unit;

typedef struct {
    arena memory;
    sweep_config config;
    shard share;
    grid grid;
    catalog *files;
    planned_setup *setups; /* those of one stream stand together */
    size_t setup_count, stream_count;
    ledger wanted;       /* what the result will hold */
    planned_unit *units; /* those that are left to run, in the order of the setups */
    size_t unit_count;
    double seconds; /* of those units */
} plan;

/* The keys that every kind has. */
extern const weir_descriptor common_descriptor;

/* Checks every setup and reads the inputs. */
plan *plan_create(const sweep_config *config, shard share, failure *why);
void plan_destroy(plan *self);

/* Replaces the units by those that make up `jobs`, which are units of any size, with no owner. */
bool plan_limit_to(plan *self, planned_unit *jobs, size_t count, failure *why);

/* Notes in a ledger of the plan's setups that it holds this unit's rows. */
void unit_enter(const planned_unit *done, ledger *into);

/* Prints what was read from each input, and the kind's notices. */
void plan_announce(const plan *self);

#endif
