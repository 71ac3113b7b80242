/* Chebyshev's inequality: 1 / sqrt(delta) standard deviations. It needs only the variance, and so
 * beats Hoeffding's at low and high rates. */
#include "bounds/describe.h"

static double factor(double rate, double delta)
{
    return sqrt((1 - rate) / (rate * delta));
}

static double least_rate(const weir_bound_profile *profile, double epsilon, double delta)
{
    return 1 / (1 + delta * epsilon * epsilon / profile->squares);
}

const weir_bound_descriptor weir_chebyshev_bound = {
    WEIR_BOUND_DESCRIPTOR("chebyshev", weir_bound_plain_params,
                          "by the variance alone, for sum and count; a guarantee given the "
                          "window's exact moments"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = WEIR_GUARANTEED_IF_EXACT,
                              .tolerates = WEIR_BOUND_BY_MOMENTS,
                              .factor = factor,
                              .least_rate = least_rate}},
};
