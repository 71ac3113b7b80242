/* Rates from the variance of the raw answer (Law and Zaniolo, 2008, equation 1). */
#include "internal/normal.h"
#include "planning/planning.h"

static double curve(const weir_planner_model *model, double rate)
{
    return model->squares * (1 - rate) / rate;
}

double weir_planner_normal_scale(double delta)
{
    return weir_normal_upper(delta / 2);
}

const weir_planner_type weir_clt_planner = {
    WEIR_PLANNER_DESCRIPTOR("clt", "by the variance of raw answers"),
    .curve = curve,
    .scale = weir_planner_normal_scale,
};

weir_status weir_planner_create_clt(const weir_planner_options *options, weir_planner **planner,
                                    weir_error *error)
{
    return weir_planner_create(&weir_clt_planner, options, planner, error);
}
