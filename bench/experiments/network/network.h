/* A query network, as its config describes it. */
#ifndef BENCH_EXPERIMENTS_NETWORK_NETWORK_H
#define BENCH_EXPERIMENTS_NETWORK_NETWORK_H

#include "experiments/kind.h"
#include "internal/method.h"
#include "internal/planner.h"
#include "internal/shedder.h"
#include "sources/panes.h"

enum {
    NETWORK_MAX_NODES = 256
};

#define NO_INDEX WEIR_PLANNER_STREAM

typedef struct {
    const config_node *sources, *operators, *queries, *planners, *methods, *planned_for, *shedder;
    int64_t replan, warmup;
    double smoothing;
} network_options;

extern const weir_descriptor network_operator_descriptor, network_query_descriptor;

typedef struct {
    const config_node *config; /* its key is the source's name */
    source *tuples;
    size_t shed_column; /* in a batch's values, for a shedder that reads values; else NO_INDEX */
} network_source;

typedef struct {
    component aggregate;
    const config_node *value; /* the column that it names, or NULL */
    size_t column;            /* in a batch's values; NO_INDEX for a count */
    double min, max;          /* of those values */
    const config_node *window;
    window_shape shape;
    int64_t windows;
    double min_rate;
} network_query;

typedef struct {
    const config_node *config; /* its key is the node's name */
    const char *label;
    size_t source, parent; /* NO_INDEX for the parent of a node that reads its source */
    double cost;           /* seconds per tuple */
    const config_node *where;
    size_t condition;     /* of `where`, in a batch */
    network_query *query; /* NULL for an operator */
} network_node;

typedef struct {
    network_options options; /* with `replan` filled in */
    network_source *sources;
    size_t source_count;
    network_node *nodes; /* each after its parent, so numbered as a planner numbers them */
    size_t node_count;
    component_list planners, methods;
    /* The methods that planners plan for: those that read answers, and the others. */
    component planned_for, raw;
    component shedder; /* of every node */
    window_shape step; /* the longest pane that divides `replan` and every slide */
} network;

/* Reads the operators and queries into a forest. */
bool network_read_nodes(arena *memory, network *self, failure *why);

/* Opens each source with the columns and conditions that its nodes use. */
bool network_open_sources(const setup *from, network *self, failure *why);

/* Once the sources are open: refuses a shedder that cannot serve the network. */
bool network_choose_shedder(arena *memory, network *self, failure *why);

#endif
