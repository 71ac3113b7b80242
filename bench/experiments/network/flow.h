/* One running copy of a network: its shedders, selections, windows, methods and planner. It knows
 * only the tuples that it has let through. */
#ifndef BENCH_EXPERIMENTS_NETWORK_FLOW_H
#define BENCH_EXPERIMENTS_NETWORK_FLOW_H

#include "experiments/network/network.h"

#include <weir/window.h>

enum {
    FLOW_CHUNK = 2048
};

/* Tuples of the chunk in hand, as their places in its batch. */
typedef struct {
    size_t places[FLOW_CHUNK];
    /* Only under a shedder that has them: the chance of getting this far, and the size that the
     * first shedder on the way gave it. */
    double chances[FLOW_CHUNK], sizes[FLOW_CHUNK];
    size_t count;
} tuple_list;

/* What has become of the chunk at one node. */
typedef struct {
    tuple_list passed, failed; /* its selection; the latter only if a method counts */
    double dropped, dropped_sizes, dropped_squares; /* by all the shedders down to here */
} node_chunk;

typedef struct {
    weir_shedder *shedder;
    uint64_t offered;                  /* to it so far */
    double shedder_rate, rate;         /* its own, and from the source down */
    double seen, passed;               /* since the last plan */
    double recent_seen, recent_passed; /* before it, fading */

    /* For a query. Method 0 gives the answers that the planner plans for; the config's follow. */
    weir_window *window;
    weir_window *counted; /* for the methods that need counts; NULL if none does */
    weir_method **methods;
    const weir_summary *summary; /* of the window that has just ended, or NULL */
} flow_node;

typedef struct {
    const network *net;
    weir_planner *planner;
    double capacity;
    flow_node *nodes;
    size_t method_count;
    component *methods;
    const weir_shedder_type *shedder;
    bool counts; /* some method needs the numbers of dropped tuples */
} flow;

typedef struct {
    const weir_planner_type *planner; /* NULL never sheds */
    const weir_planner_options *planner_options;
    double capacity;
    component_list methods;
    uint64_t seed;
    int64_t trial;
} flow_options;

/* Stop it whether or not it starts. */
weir_status flow_start(flow *self, const network *net, const flow_options *options,
                       weir_error *error);
void flow_stop(flow *self);

/* Sets the rates, for these tuples per second from each source. */
weir_status flow_plan(flow *self, const double *arrivals, weir_error *error);

/* The processor seconds spent since the last plan. */
double flow_work(const flow *self);

/* Passes a source's tuples, even if there are none. `chunks` is scratch: one for each node, and one
 * more. */
weir_status flow_pass(flow *self, size_t source_index, const batch *tuples, node_chunk *chunks,
                      weir_error *error);

/* Closes a query's pane. If a window ends, which began at `start` seconds, the methods answer it
 * and the planner learns from it. */
weir_status flow_close_pane(flow *self, size_t node, double start, weir_error *error);

/* With its interval at level 95%. */
weir_answer flow_answer(const flow *self, size_t node, size_t method);

#endif
