/* Bernstein's inequality: nearly the normal tail of the true variance, plus a term for the most
 * that one tuple can add to the error. It is tight when no value is large against the total. */
#include "bounds/describe.h"

static void apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                  double *low, double *high)
{
    double odds = (1 - prepared->rate) / prepared->rate;
    double largest_term = fmax(fabs(answers->min), fabs(answers->max)) * fmax(1, odds);
    double jump = largest_term * prepared->log_term / 3;
    double variance_weight = 2 * odds * prepared->log_term;
    for (size_t i = 0; i < answers->count; i++) {
        double squares = answers->spread[i] * answers->spread[i];
        double half_width = jump + sqrt(jump * jump + variance_weight * squares);
        low[i] = answers->estimate[i] - half_width;
        high[i] = answers->estimate[i] + half_width;
    }
}

const weir_bound_descriptor weir_bernstein_bound = {
    WEIR_BOUND_DESCRIPTOR("bernstein", weir_bound_range_params,
                          "by the variance and the largest value, for sum and count; a guarantee "
                          "given the window's exact moments"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = WEIR_GUARANTEED_IF_EXACT,
                              .uses_range = true,
                              .apply = apply}},
};
