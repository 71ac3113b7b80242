/* A type of planner is an error curve; the search for rates is common to all.
 *
 * To add one, write a file in core/planning that exports `const weir_planner_type
 * weir_NAME_planner` and a typed constructor that calls weir_planner_create, and add a row to
 * table.def. */
#ifndef WEIR_INTERNAL_PLANNER_H
#define WEIR_INTERNAL_PLANNER_H

#include "internal/descriptor.h"

#include <weir/planner.h>

typedef struct weir_planner_type {
    weir_descriptor descriptor; /* of weir_planner_options */
    bool reads_answers;

    /* The relative error is scale(delta) * sqrt(curve(model, rate)), so no plan depends on delta.
     * The curve must not rise with the rate, and should be convex. */
    double (*curve)(const weir_planner_model *model, double rate);
    double (*scale)(double delta);

    /* Optional: a query whose model is learned gets at least this share of the rate that another
     * type would give it. */
    const struct weir_planner_type *floor_type;
    double floor_share;
} weir_planner_type;

extern const weir_registry weir_planner_registry;
extern const weir_planner_type weir_hoeffding_planner, weir_clt_planner;

WEIR_MUST_USE weir_status weir_planner_create(const weir_planner_type *type,
                                              const weir_planner_options *options,
                                              weir_planner **planner, weir_error *error);

#endif
