/* A planner chooses the rates of the shedders in a query network, so that the load fits a capacity
 * and the queries' relative errors are least.
 *
 * The network is a forest. Its inner nodes are operators, its leaves are queries, and a shedder
 * stands in front of each node. Nodes are numbered from 0, in the order they are added.
 *
 *     add the operators and queries
 *     as often as the load changes:
 *         weir_planner_set_load for each node, weir_planner_plan, weir_planner_shedder_rate
 *     for each window of each query:
 *         weir_planner_observe */
#ifndef WEIR_PLANNER_H
#define WEIR_PLANNER_H

#include <weir/method.h>

WEIR_BEGIN_DECLS

typedef struct weir_planner weir_planner;

typedef enum weir_objective {
    WEIR_OBJECTIVE_WORST = 0, /* the largest relative error of any query */
    WEIR_OBJECTIVE_SUM = 1    /* the sum of the squared relative errors */
} weir_objective;

typedef struct weir_planner_options {
    size_t size;
    const weir_allocator *allocator;
    weir_objective objective;
    int64_t history; /* about how many windows weir_planner_observe averages; at least 1 */
} weir_planner_options;

#define WEIR_PLANNER_OPTIONS_INIT                                                                  \
    {                                                                                              \
        sizeof(weir_planner_options), NULL, WEIR_OBJECTIVE_WORST, 200                              \
    }

/* By Hoeffding's bound on raw answers, after Babcock, Datar and Motwani (2004). */
WEIR_API WEIR_MUST_USE weir_status weir_planner_create_hoeffding(
    const weir_planner_options *options, weir_planner **planner, weir_error *error);

/* By the variance of raw answers. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_create_clt(const weir_planner_options *options,
                                                           weir_planner **planner,
                                                           weir_error *error);

/* By the variance that is left once history is used: the capacity goes where history helps least.
 * A query whose model is learned still gets a quarter of its `clt` rate. The rates suit the method
 * `adaptive`, and make raw answers worse. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_create_posterior(
    const weir_planner_options *options, weir_planner **planner, weir_error *error);

WEIR_API void weir_planner_destroy(weir_planner *planner);

/* The parent of a node that reads a stream. Any other parent is an operator added earlier. */
#define WEIR_PLANNER_STREAM SIZE_MAX

WEIR_API WEIR_MUST_USE weir_status weir_planner_add_operator(weir_planner *planner, size_t parent,
                                                             size_t *node, weir_error *error);

/* No plan gives the query less than `min_rate`, which is above 0 and at most 1. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_add_query(weir_planner *planner, size_t parent,
                                                          double min_rate, size_t *node,
                                                          weir_error *error);

/* What the node would cost if nothing were shed: tuples per second times seconds per tuple, or any
 * unit that the capacity shares. It starts at 0. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_set_load(weir_planner *planner, size_t node,
                                                         double load, weir_error *error);

/* Learns a query's model from its next window; the query must have one output. `answer` is the one
 * given for that window, and may be NULL: only `posterior` reads it, to see how much history helps.
 * A query that has no model yet is taken to be as hard as the hardest that has. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_observe(weir_planner *planner, size_t query,
                                                        const weir_summary *summary,
                                                        const weir_answer *answer,
                                                        weir_error *error);

/* How a query's error depends on its rate. All are variances over the square of the answer, and at
 * least 0. Only `posterior` reads the last three, which describe a level that history can follow.
 */
typedef struct weir_planner_model {
    size_t size;
    double squares; /* the raw answer's variance is squares * (1 - rate) / rate */
    double noise;   /* a window shows the level with variance noise / rate; usually `squares` */
    double drift;   /* of the level's step from one window to the next */
    double jitter;  /* of a window about the level */
} weir_planner_model;

#define WEIR_PLANNER_MODEL_INIT                                                                    \
    {                                                                                              \
        sizeof(weir_planner_model), 0, 0, 0, 0                                                     \
    }

/* For a model that is known. It stands until the query's next observation. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_set_model(weir_planner *planner, size_t query,
                                                          const weir_planner_model *model,
                                                          weir_error *error);

/* Chooses the rates. Fails with WEIR_ERROR_INFEASIBLE if the least rates exceed `capacity`, and
 * with WEIR_ERROR_STATE if an operator feeds no query. On failure the last plan stands. */
WEIR_API WEIR_MUST_USE weir_status weir_planner_plan(weir_planner *planner, double capacity,
                                                     weir_error *error);

/* The rest read the last plan; before the first, every rate is 1. A wrong argument gives NaN. */

/* At most the capacity. */
WEIR_API double weir_planner_load(const weir_planner *planner);

/* The share of its own input that the shedder in front of the node keeps. */
WEIR_API double weir_planner_shedder_rate(const weir_planner *planner, size_t node);

/* The product of those from the stream down to the node: the rate to give a query's window. */
WEIR_API double weir_planner_rate(const weir_planner *planner, size_t node);

/* The relative error that the query's model expects at that rate, with probability 1 - delta. */
WEIR_API double weir_planner_error(const weir_planner *planner, size_t query, double delta);

WEIR_END_DECLS

#endif
