/* The public calls: each checks its arguments, and applies a rule to one answer. */
#include "base/error.h"
#include "bounds/describe.h"

static const weir_bound_descriptor *const public_bounds[] = {
    [WEIR_BOUND_CLT] = &weir_clt_bound,
    [WEIR_BOUND_HOEFFDING] = &weir_hoeffding_bound,
    [WEIR_BOUND_CHEBYSHEV] = &weir_chebyshev_bound,
    [WEIR_BOUND_BERNSTEIN] = &weir_bernstein_bound,
    [WEIR_BOUND_KEARNS_SAUL] = &weir_kearns_saul_bound,
    [WEIR_BOUND_RANGE] = &weir_range_bound,
};

static weir_status check_share(const char *name, double value, bool may_be_one, weir_error *error)
{
    if (value > 0 && (value < 1 || (may_be_one && value == 1)))
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: %s is %g; it must be above 0 and %s 1",
                     name, value, may_be_one ? "at most" : "below");
}

static weir_status find_rule(weir_bound bound, weir_bound_target target,
                             const weir_bound_rule **rule, weir_error *error)
{
    if ((size_t)bound >= sizeof public_bounds / sizeof public_bounds[0])
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: %d is no weir_bound", (int)bound);
    *rule = &public_bounds[bound]->on[target];
    if (!weir_bound_applies(*rule))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it bounds only sums and counts",
                         public_bounds[bound]->descriptor.name);
    return WEIR_OK;
}

static weir_status load_values(const weir_bound_values *given, const char *name,
                               weir_bound_values *values, weir_error *error)
{
    static const weir_bound_values defaults = WEIR_BOUND_VALUES_INIT;
    static const weir_param params[] = {
        {"count", WEIR_PARAM_REAL, offsetof(weir_bound_values, count), .max = INFINITY},
        {"sum", WEIR_PARAM_REAL, .offset = offsetof(weir_bound_values, sum)},
        {"sum_squares", WEIR_PARAM_REAL, offsetof(weir_bound_values, sum_squares), .max = INFINITY},
        {0},
    };
    static const weir_descriptor descriptor = {"bound", "", params, sizeof defaults, &defaults};
    weir_status status;
    if ((status =
             weir_struct_check(given, WEIR_SIZE_THROUGH(weir_bound_values, max), name, error)) ||
        (status = weir_options_load(&descriptor, given, values, error)))
        return status;
    if (!(values->min <= values->max))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: min is %g; it must be at most max, %g",
                         values->min, values->max);
    /* The slack is for the rounding of a long sum. */
    double mean = values->sum / values->count, slack = 1e-6 * fabs(mean);
    if (values->count > 0 && (mean < values->min - slack || mean > values->max + slack))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "bound: the mean is %g, outside the declared range from %g to %g", mean,
                         values->min, values->max);
    return WEIR_OK;
}

static double squared_deviations(const weir_bound_values *values)
{
    return fmax(values->sum_squares - values->sum * values->sum / values->count, 0);
}

static double spread_of(weir_bound_target target, const weir_bound_values *sample,
                        const weir_bound_values *window, double rate)
{
    if (target == WEIR_BOUND_ON_TOTAL)
        return sqrt(window ? window->sum_squares : sample->sum_squares / rate);
    if (window)
        return sqrt(squared_deviations(window) / window->count / sample->count);
    if (sample->count < 2)
        return NAN;
    return sqrt(squared_deviations(sample) / (sample->count - 1) / sample->count);
}

static weir_status interval_of(weir_bound bound, weir_bound_target target,
                               const weir_bound_values *given_sample,
                               const weir_bound_values *given_window, double rate, double delta,
                               weir_bound_interval *interval, weir_error *error)
{
    WEIR_REQUIRE(interval);
    const weir_bound_rule *rule;
    weir_bound_values sample, window = WEIR_BOUND_VALUES_INIT;
    weir_status status;
    if ((status = find_rule(bound, target, &rule, error)) ||
        (status = check_share("rate", rate, true, error)) ||
        (status = check_share("delta", delta, false, error)) ||
        (status = load_values(given_sample, "sample", &sample, error)) ||
        (given_window && (status = load_values(given_window, "window", &window, error))))
        return status;

    bool exact = given_window && rule->promise[WEIR_BOUND_FROM_EXACT] != WEIR_BOUND_ABSENT;
    const weir_bound_values *known = exact ? &window : &sample;
    double estimate = sample.sum / (target == WEIR_BOUND_ON_TOTAL ? rate : sample.count);
    double spread = spread_of(target, &sample, exact ? &window : NULL, rate);
    weir_bound_answers answer = {1, &estimate, &spread, &sample.count, known->min, known->max, NAN};
    weir_bound_prepared prepared = weir_bound_prepare(rule, rate, delta);
    weir_bound_apply(&prepared, &answer, &interval->low, &interval->high);
    weir_bound_form form = exact ? WEIR_BOUND_FROM_EXACT : WEIR_BOUND_FROM_SAMPLE;
    interval->guaranteed = rule->promise[form] == WEIR_BOUND_GUARANTEED;
    return WEIR_OK;
}

weir_status weir_bound_sum(weir_bound bound, const weir_bound_values *sample,
                           const weir_bound_values *window, double rate, double delta,
                           weir_bound_interval *interval, weir_error *error)
{
    return interval_of(bound, WEIR_BOUND_ON_TOTAL, sample, window, rate, delta, interval, error);
}

weir_status weir_bound_avg(weir_bound bound, const weir_bound_values *sample,
                           const weir_bound_values *window, double rate, double delta,
                           weir_bound_interval *interval, weir_error *error)
{
    return interval_of(bound, WEIR_BOUND_ON_MEAN, sample, window, rate, delta, interval, error);
}

weir_status weir_bound_quantile(const double *sorted, size_t count, double q, double rate,
                                double delta, weir_bound_interval *interval, weir_error *error)
{
    WEIR_REQUIRE(interval);
    if (count > 0)
        WEIR_REQUIRE(sorted);
    const weir_bound_rule *rule;
    weir_status status;
    if ((status = find_rule(WEIR_BOUND_HOEFFDING, WEIR_BOUND_ON_QUANTILE, &rule, error)) ||
        (status = check_share("rate", rate, true, error)) ||
        (status = check_share("delta", delta, false, error)))
        return status;
    if (!(q >= 0 && q <= 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: q is %g; it must be from 0 to 1", q);
    for (size_t i = 1; i < count; i++)
        if (!(sorted[i - 1] <= sorted[i]))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "bound: value %zu is %g, after %g; the values must ascend", i,
                             sorted[i], sorted[i - 1]);

    double sampled = (double)count, low, high;
    weir_bound_answers answer = {.count = 1, .sampled = &sampled, .q = q};
    weir_bound_prepared prepared = weir_bound_prepare(rule, rate, delta);
    weir_bound_apply(&prepared, &answer, &low, &high);
    interval->low = low < 1 ? -INFINITY : sorted[(size_t)low - 1];
    interval->high = high > sampled ? INFINITY : sorted[(size_t)high - 1];
    interval->guaranteed = true;
    return WEIR_OK;
}

static weir_status rate_of(weir_bound bound, weir_bound_target target,
                           const weir_bound_values *given, double epsilon, double delta,
                           double *rate, weir_error *error)
{
    WEIR_REQUIRE(rate);
    const weir_bound_rule *rule;
    weir_bound_values window;
    weir_status status;
    if ((status = find_rule(bound, target, &rule, error)) ||
        (status = check_share("epsilon", epsilon, true, error)) ||
        (status = check_share("delta", delta, false, error)) ||
        (status = load_values(given, "window", &window, error)))
        return status;
    if (window.sum == 0 || window.count == 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "bound: the window's %s is 0, so it has no relative error",
                         window.count == 0 ? "count" : "sum");

    bool total = target == WEIR_BOUND_ON_TOTAL;
    double answer = total ? window.sum : window.sum / window.count;
    double squares =
        total ? window.sum_squares : squared_deviations(&window) / window.count / window.count;
    weir_bound_profile profile = {0};
    weir_bound_profile_add(&profile, answer, squares, window.count, window.min, window.max);
    *rate = weir_bound_least_rate(rule, &profile, epsilon, delta);
    return WEIR_OK;
}

weir_status weir_bound_sum_rate(weir_bound bound, const weir_bound_values *window, double epsilon,
                                double delta, double *rate, weir_error *error)
{
    return rate_of(bound, WEIR_BOUND_ON_TOTAL, window, epsilon, delta, rate, error);
}

weir_status weir_bound_avg_rate(weir_bound bound, const weir_bound_values *window, double epsilon,
                                double delta, double *rate, weir_error *error)
{
    return rate_of(bound, WEIR_BOUND_ON_MEAN, window, epsilon, delta, rate, error);
}
