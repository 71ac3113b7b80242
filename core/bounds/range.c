/* A guarantee for a total from the sample and a declared range, with no moment of the window.
 *
 * Let 0 <= v <= M. ln(1 - p + p e^(su)) is convex in u and 0 at u = 0, so for u in [0, 1] it is at
 * most u ln(1 - p + p e^s). Hence (sampled sum) / M obeys the Chernoff bounds of a binomial with
 * total / M trials, and the interval is the set of totals that those bounds do not reject.
 *
 * Signed values are v - min plus a constant. The total of v - min and the number of tuples are each
 * bounded that way, with half of delta.
 *
 * Where chances follow the values, a threshold T caps each v / chance and takes the place of M. The
 * tuples that were certain add no error, and the rest obey a Poisson law's bounds in units of T. */
#include "bounds/describe.h"

/* Newton's method for the number of trials at which the Chernoff exponent of `kept` successes is
 * `log_term`. The exponent is convex, so it finds the root on the side where it starts. */
static double trials_at_limit(double kept, double rate, double log_term, double trials)
{
    for (int round = 0; round < 100; round++) {
        double slope = log1p(-kept / trials) - log1p(-rate);
        double exponent = kept * log(kept / (trials * rate)) + (trials - kept) * slope;
        double next = trials - (exponent - log_term) / slope;
        if (!(next > kept))
            next = (kept + trials) / 2;
        if (fabs(next - trials) <= 1e-12 * trials)
            return next;
        trials = next;
    }
    return trials;
}

weir_bound_ends weir_bound_chernoff(double estimate, double largest, double rate, double log_term)
{
    if (largest == 0)
        return (weir_bound_ends){0, 0};
    double expected = estimate / largest, kept = expected * rate;
    if (!(kept > 0))
        return (weir_bound_ends){0, largest * log_term / -log1p(-rate)};

    double reach = sqrt(2 * log_term * kept * (1 - rate)) / rate;
    double most = trials_at_limit(kept, rate, log_term, expected + reach + log_term / rate);
    double fewest = kept;
    if (-kept * log(rate) > log_term)
        fewest =
            trials_at_limit(kept, rate, log_term, fmax(expected - reach, (kept + expected) / 2));
    return (weir_bound_ends){largest * fewest, largest * most};
}

static weir_bound_ends total(const weir_bound_prepared *prepared, double estimate, double tuples,
                             double min, double max)
{
    double rate = prepared->rate;
    if (min >= 0)
        return weir_bound_chernoff(estimate, max, rate, prepared->log_term);
    double log_term = prepared->log_term + log(2);
    weir_bound_ends shifted =
        weir_bound_chernoff(estimate - min * tuples, max - min, rate, log_term);
    weir_bound_ends count = weir_bound_chernoff(tuples, 1, rate, log_term);
    return (weir_bound_ends){shifted.low + min * count.high, shifted.high + min * count.low};
}

static weir_bound_ends total_by_threshold(const weir_bound_prepared *prepared,
                                          const weir_bound_answers *answers,
                                          const weir_bound_sample *sample)
{
    double certain = 0, positive = 0, negative = 0;
    for (size_t i = 0; i < (size_t)sample->moments.count; i++) {
        double value = sample->values[i], chance = sample->chances[i];
        *(chance >= 1 ? &certain : value > 0 ? &positive : &negative) += value / chance;
    }
    /* A binomial law at this rate is a Poisson law to twelve digits. */
    const double rate = 0x1p-40;
    double largest = answers->threshold * rate;
    bool has_positive = answers->max > 0, has_negative = answers->min < 0;
    double log_term = prepared->log_term + (has_positive && has_negative ? log(2) : 0);
    weir_bound_ends above =
        weir_bound_chernoff(positive, has_positive ? largest : 0, rate, log_term);
    weir_bound_ends below =
        weir_bound_chernoff(-negative, has_negative ? largest : 0, rate, log_term);
    return (weir_bound_ends){certain + above.low - below.high, certain + above.high - below.low};
}

static void apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                  double *low, double *high)
{
    if (answers->by_threshold) {
        for (size_t i = 0; i < answers->count; i++) {
            weir_bound_ends found = total_by_threshold(prepared, answers, &answers->samples[i]);
            low[i] = found.low;
            high[i] = found.high;
        }
        return;
    }
    /* Mirroring makes the shift the smaller of the two ends, or none. */
    bool mirror = -answers->min > answers->max;
    double min = mirror ? -answers->max : answers->min, max = mirror ? -answers->min : answers->max;
    for (size_t i = 0; i < answers->count; i++) {
        double estimate = mirror ? -answers->estimate[i] : answers->estimate[i];
        weir_bound_ends found = {-INFINITY, INFINITY};
        if (isfinite(max))
            found = total(prepared, estimate, weir_bound_tuples(prepared, answers, i), min, max);
        low[i] = mirror ? -found.high : found.low;
        high[i] = mirror ? -found.low : found.high;
    }
}

const weir_bound_descriptor weir_range_bound = {
    WEIR_BOUND_DESCRIPTOR("range", weir_bound_range_params,
                          "by a declared range of values, for sum and count; a guarantee from the "
                          "sample alone"),
    {[WEIR_BOUND_ON_TOTAL] = {.promise = {[WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_GUARANTEED},
                              .tolerates = WEIR_BOUND_BY_MOMENTS | WEIR_BOUND_MIXED_SIGNS |
                                           WEIR_BOUND_BY_THRESHOLD,
                              .uses_range = true,
                              .apply = apply}},
};
