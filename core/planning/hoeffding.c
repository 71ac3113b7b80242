/* Rates from Hoeffding's bound on a sampled sum, as Babcock, Datar and Motwani (2004) chose them:
 * the error is a constant of the query over its rate. */
#include "planning/planning.h"

#include <math.h>

static double curve(const weir_planner_model *model, double rate)
{
    return model->squares / (rate * rate);
}

static double scale(double delta)
{
    return sqrt(log(2 / delta) / 2);
}

const weir_planner_type weir_hoeffding_planner = {
    WEIR_PLANNER_DESCRIPTOR("hoeffding",
                            "by Hoeffding's bound on raw answers (Babcock, Datar and Motwani)"),
    .curve = curve,
    .scale = scale,
};

weir_status weir_planner_create_hoeffding(const weir_planner_options *options,
                                          weir_planner **planner, weir_error *error)
{
    return weir_planner_create(&weir_hoeffding_planner, options, planner, error);
}
