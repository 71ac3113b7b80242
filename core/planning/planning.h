/* What the files of this folder share. */
#ifndef WEIR_PLANNING_PLANNING_H
#define WEIR_PLANNING_PLANNING_H

#include "internal/aggregate.h"
#include "internal/planner.h"

extern const weir_param weir_planner_params[];
extern const weir_planner_options weir_planner_defaults;

#define WEIR_PLANNER_DESCRIPTOR(name, help)                                                        \
    {                                                                                              \
        name, help, weir_planner_params, sizeof(weir_planner_options), &weir_planner_defaults      \
    }

double weir_planner_normal_scale(double delta);

/* Sums over a query's windows, in which each older one weighs less. Starts as {0}. */
typedef struct {
    double sampled, windows, answers, squares;
    /* Over the windows that were shed and got an answer with a variance. */
    double answered, shed_squared, level_variance, level_noise;
} weir_query_record;

/* `answer_variance` is not finite if there is none. */
void weir_query_record_add(weir_query_record *record, const weir_evidence *evidence,
                           double answer_variance, int64_t history);

/* False if too little has been seen. */
bool weir_query_record_model(const weir_query_record *record, weir_planner_model *model);

typedef struct {
    size_t parent;
    bool is_query, has_child, has_model, model_is_given;
    double load, min_rate;
    weir_planner_model model;
    weir_query_record record;
    double rate; /* the last plan's, from the stream down to here */

    /* For the search: the least rate allowed, the rate on trial, and the last on trial whose plan
     * fitted the capacity, and exceeded it. */
    double floor, trial, fits, exceeds;
} weir_plan_node;

struct weir_planner {
    weir_heap heap;
    const weir_planner_type *type;
    weir_planner_options options;
    weir_plan_node *nodes; /* each after its parent */
    size_t count, room;
    double load;
};

/* From the queries' `trial` rates, gives each operator the largest below it. Returns the load. */
double weir_planner_place(weir_planner *self);

/* Leaves in `trial` the best rates at or above `floor`, which must fit. */
WEIR_MUST_USE weir_status weir_planner_search(weir_planner *self, const weir_planner_type *type,
                                              double capacity, weir_error *error);

#endif
