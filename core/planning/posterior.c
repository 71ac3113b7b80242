/* Rates from the error that is left once history is used: the problem that Law and Zaniolo (2008,
 * section 7) leave open.
 *
 * The sampled part of a window is known. The dropped part is fresh noise about a level, which a
 * Kalman filter follows; the curve is its variance in the steady state. A query whose level holds
 * still needs few tuples, and leaves the capacity to those that history cannot predict. */
#include "planning/planning.h"

#include <math.h>

static double curve(const weir_planner_model *model, double rate)
{
    double noise = model->noise / rate, drift = model->drift, shed = 1 - rate;
    double prior =
        (drift + sqrt(drift * drift + 4 * drift * (noise + model->jitter))) / 2 + model->jitter;
    double level = prior > 0 ? prior * noise / (prior + noise) : 0;
    return shed * model->squares + shed * shed * level;
}

const weir_planner_type weir_posterior_planner = {
    WEIR_PLANNER_DESCRIPTOR("posterior", "spends the capacity where history helps least; for the "
                                         "method adaptive, and never for raw answers"),
    .reads_answers = true,
    .curve = curve,
    .scale = weir_planner_normal_scale,
    /* A query that looks steady would be starved, and then could not show that it has changed. */
    .floor_type = &weir_clt_planner,
    .floor_share = 0.25,
};

weir_status weir_planner_create_posterior(const weir_planner_options *options,
                                          weir_planner **planner, weir_error *error)
{
    return weir_planner_create(&weir_posterior_planner, options, planner, error);
}
