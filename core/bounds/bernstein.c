/* Bernstein's inequality: nearly the normal tail of the true variance, plus a term for the most
 * that one tuple can add to the error. It is tight when no value is large against the total. */
#include "bounds/describe.h"

static void apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                  double *low, double *high)
{
    double odds = (1 - prepared->rate) / prepared->rate;
    double largest_term = fmax(fabs(answers->min), fabs(answers->max)) * fmax(1, odds);
    /* A power of two keeps the squares of tiny values from underflow, and changes no bit. */
    double unit = isnormal(largest_term) ? ldexp(1, ilogb(largest_term)) : 1;
    double jump = largest_term / unit * prepared->log_term / 3;
    double variance_weight = 2 * odds * prepared->log_term;
    for (size_t i = 0; i < answers->count; i++) {
        double spread = answers->spread[i] / unit;
        double half_width = unit * (jump + sqrt(jump * jump + variance_weight * (spread * spread)));
        low[i] = answers->estimate[i] - half_width;
        high[i] = answers->estimate[i] + half_width;
    }
}

const weir_bound_descriptor weir_bernstein_bound = {
    WEIR_BOUND_DESCRIPTOR("bernstein", weir_bound_range_params,
                          "by the variance and the largest value, for sum and count; a guarantee "
                          "given the window's exact moments"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = WEIR_GUARANTEED_IF_EXACT,
                              .tolerates = WEIR_BOUND_BY_MOMENTS,
                              .uses_range = true,
                              .apply = apply}},
};
