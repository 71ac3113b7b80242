/* Hoeffding's inequality (1963), three ways.
 *
 * A total is a sum of independent terms, each 0 or v / rate: the bound of Babcock, Datar and
 * Motwani (2004). Given its size, a Bernoulli sample is a draw without replacement, for which the
 * inequality holds too. That bounds a mean by the range of the values, and the share of the sample
 * below a quantile by nothing at all, so both are guarantees from the sample alone. */
#include "bounds/describe.h"
#include "internal/parzen.h"

static double total_factor(double rate, double delta)
{
    return sqrt(log(2 / delta) / 2) / rate;
}

static double total_rate(const weir_bound_profile *profile, double epsilon, double delta)
{
    return sqrt(log(2 / delta) * profile->squares / 2) / epsilon;
}

/* How far the sample mean of values between 0 and 1 may stray. */
static double unit_deviation(const weir_bound_prepared *prepared, double sampled)
{
    return sqrt(prepared->log_term / (2 * sampled));
}

/* The rate whose expected sample makes that deviation as small as `tolerated`. */
static double unit_rate(const weir_bound_profile *profile, double tolerated, double delta)
{
    return log(2 / delta) / (2 * tolerated * tolerated * profile->tuples);
}

static void mean_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                       double *low, double *high)
{
    double span = answers->max - answers->min;
    for (size_t i = 0; i < answers->count; i++) {
        double half_width = span * unit_deviation(prepared, answers->sampled[i]);
        low[i] = answers->estimate[i] - half_width;
        high[i] = answers->estimate[i] + half_width;
    }
}

static double mean_rate(const weir_bound_profile *profile, double epsilon, double delta)
{
    return unit_rate(profile, epsilon / (profile->max - profile->min), delta);
}

static void quantile_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                           double *low, double *high)
{
    for (size_t i = 0; i < answers->count; i++) {
        double sampled = answers->sampled[i], middle = sampled * answers->q;
        if (sampled == 0) {
            low[i] = 0;
            high[i] = 1;
        } else if (prepared->rate == 1) {
            low[i] = high[i] = (double)weir_quantile_index((size_t)sampled, answers->q) + 1;
        } else {
            double reach = sampled * unit_deviation(prepared, sampled);
            low[i] = fmax(floor(middle - reach) + 1, 0);
            high[i] = fmin(ceil(middle + reach), sampled + 1);
        }
    }
}

static double quantile_rate(const weir_bound_profile *profile, double epsilon, double delta)
{
    return unit_rate(profile, weir_bound_rank_error(profile, epsilon), delta);
}

const weir_bound_descriptor weir_hoeffding_bound = {
    WEIR_BOUND_DESCRIPTOR("hoeffding", weir_bound_range_params,
                          "for sum and count, a guarantee given the window's exact moments; for "
                          "avg (by the range) and quantiles (by ranks), from the sample alone"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = WEIR_GUARANTEED_IF_EXACT,
                              .tolerates = WEIR_BOUND_BY_MOMENTS,
                              .factor = total_factor,
                              .least_rate = total_rate},
     [WEIR_BOUND_ON_MEAN] = {.promise = {WEIR_BOUND_GUARANTEED, WEIR_BOUND_GUARANTEED},
                             .tolerates = WEIR_BOUND_BY_UNIFORMITY,
                             .uses_range = true,
                             .apply = mean_apply,
                             .least_rate = mean_rate},
     [WEIR_BOUND_ON_QUANTILE] = {.promise = {WEIR_BOUND_GUARANTEED, WEIR_BOUND_GUARANTEED},
                                 .tolerates = WEIR_BOUND_BY_UNIFORMITY,
                                 .needs_floor = true,
                                 .gives_ranks = true,
                                 .apply = quantile_apply,
                                 .least_rate = quantile_rate}},
};
