/* Hoeffding's argument with the best sub-Gaussian constant of a biased coin (Kearns and Saul,
 * 1998). It equals Hoeffding's bound at rate 1/2, and is narrower at every other. */
#include "bounds/describe.h"

static double variance_proxy(double rate)
{
    double bias = 1 - 2 * rate;
    /* log1p keeps the quotient accurate next to rate 1/2, where both of its parts vanish. */
    return bias == 0 ? 0.25 : bias / (2 * log1p(bias / rate));
}

static double factor(double rate, double delta)
{
    return sqrt(2 * log(2 / delta) * variance_proxy(rate)) / rate;
}

const weir_bound_descriptor weir_kearns_saul_bound = {
    WEIR_BOUND_DESCRIPTOR("kearns_saul", weir_bound_plain_params,
                          "Hoeffding's bound sharpened for the rate, for sum and count; a "
                          "guarantee given the window's exact moments"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = WEIR_GUARANTEED_IF_EXACT,
                              .tolerates = WEIR_BOUND_BY_MOMENTS,
                              .factor = factor}},
};
