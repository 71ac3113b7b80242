/* The public calls: each checks its arguments, and applies a rule to one answer. */
#include "base/error.h"
#include "bounds/describe.h"

#include <float.h>
#include <weir/named.h>

static const weir_bound_descriptor *const public_bounds[] = {
    [WEIR_BOUND_CLT] = &weir_clt_bound,
    [WEIR_BOUND_HOEFFDING] = &weir_hoeffding_bound,
    [WEIR_BOUND_CHEBYSHEV] = &weir_chebyshev_bound,
    [WEIR_BOUND_BERNSTEIN] = &weir_bernstein_bound,
    [WEIR_BOUND_KEARNS_SAUL] = &weir_kearns_saul_bound,
    [WEIR_BOUND_RANGE] = &weir_range_bound,
    [WEIR_BOUND_GAFFKE] = &weir_gaffke_bound,
    [WEIR_BOUND_BINOMIAL] = &weir_binomial_bound,
    [WEIR_BOUND_SKEW] = &weir_skew_bound,
    [WEIR_BOUND_BOOTSTRAP] = &weir_bootstrap_bound,
};

weir_status weir_bound_named(const char *name, weir_bound *bound, weir_error *error)
{
    WEIR_REQUIRE(name);
    WEIR_REQUIRE(bound);
    for (size_t i = 0; i < sizeof public_bounds / sizeof *public_bounds; i++) {
        if (strcmp(public_bounds[i]->descriptor.name, name) == 0) {
            *bound = (weir_bound)i;
            return WEIR_OK;
        }
    }
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "there is no bound '%.60s'", name);
}

static weir_status check_share(const char *name, double value, bool may_be_one, weir_error *error)
{
    if (value > 0 && (value < 1 || (may_be_one && value == 1)))
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: %s is %g; it must be above 0 and %s 1",
                     name, value, may_be_one ? "at most" : "below");
}

static const char *targets_of(const weir_bound_descriptor *bound)
{
    return weir_bound_applies(&bound->on[WEIR_BOUND_ON_MEAN]) ? "sums, counts and means"
           : bound->on[WEIR_BOUND_ON_TOTAL].counts_only       ? "counts and quantiles"
                                                              : "sums and counts";
}

/* A count of arrivals is used wherever it is given. */
static weir_bound_options options_for(const weir_bound_values *values)
{
    weir_bound_options options = weir_bound_defaults;
    options.counted = values->arrived > 0;
    return options;
}

static weir_status find_rule(weir_bound bound, weir_bound_target target,
                             const weir_bound_rule **rule, weir_error *error)
{
    if ((size_t)bound >= sizeof public_bounds / sizeof public_bounds[0])
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: %d is no weir_bound", (int)bound);
    *rule = &public_bounds[bound]->on[target];
    if (!weir_bound_applies(*rule))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it bounds only %s",
                         public_bounds[bound]->descriptor.name, targets_of(public_bounds[bound]));
    return WEIR_OK;
}

static weir_bound_moments moments_of(const weir_bound_values *values)
{
    return (weir_bound_moments){values->count,    values->sum, values->least,
                                values->greatest, values->sd,  values->skewness};
}

static void set_moments(weir_bound_values *values, weir_bound_moments moments)
{
    values->has_shape = 1;
    values->count = moments.count;
    values->sum = moments.sum;
    values->least = moments.least;
    values->greatest = moments.greatest;
    values->sd = moments.sd;
    values->skewness = moments.skewness;
}

static weir_status check_sizes(const double *values, size_t count, weir_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) <= WEIR_VALUE_MAX))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "bound: a value is %.10g; it must be from %g to %g", values[i],
                             -WEIR_VALUE_MAX, WEIR_VALUE_MAX);
    return WEIR_OK;
}

/* Sums alone still betray some values outside the range. Slacks are for the rounding of long sums.
 */
static weir_status check_sums(const weir_bound_values *values, weir_error *error)
{
    double count = values->count, mean = values->sum / count, slack = 1e-6 * fabs(mean);
    if (!(count > 0))
        return WEIR_OK;
    if (mean < values->min - slack || mean > values->max + slack)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "bound: the mean is %g, outside the declared range from %g to %g", mean,
                         values->min, values->max);
    double variance = (1 - 1e-6) * values->sum_squares / count - mean * mean;
    if (values->has_shape || !(variance > 0))
        return WEIR_OK;
    /* The variance is at most the product of the mean's distances to the extremes (Bhatia and
     * Davis, 2000), and neither distance is more than count - 1 times the other. */
    double below = mean - values->min + slack, above = values->max - mean + slack;
    double nearer = fmin(below, above), farther = fmax(below, above);
    if (count >= 2 && count == floor(count))
        farther = fmin(farther, (count - 1) * nearer);
    if (variance > nearer * farther)
        return WEIR_FAIL(
            error, WEIR_ERROR_ARGUMENT,
            "bound: %g values with the mean %g and sum_squares %g cannot all lie in the "
            "declared range from %g to %g",
            count, mean, values->sum_squares, values->min, values->max);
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
        {"sd", WEIR_PARAM_REAL, offsetof(weir_bound_values, sd), .max = INFINITY},
        {"skewness", WEIR_PARAM_REAL, .offset = offsetof(weir_bound_values, skewness)},
        {"arrived", WEIR_PARAM_REAL, offsetof(weir_bound_values, arrived), .max = INFINITY},
        {0},
    };
    static const weir_descriptor descriptor = {"bound", "", params, sizeof defaults, &defaults};
    size_t first_size = WEIR_SIZE_THROUGH(weir_bound_values, max);
    weir_status status;
    if ((status = weir_struct_check(given, first_size, name, error)) ||
        (status = weir_options_load(&descriptor, given, values, error)))
        return status;
    if (!(values->min <= values->max))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: min is %g; it must be at most max, %g",
                         values->min, values->max);
    if (values->chances && !values->values)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it has chances, but no values", name);
    if (values->values) {
        if (values->count != floor(values->count) || values->count > 0x1p53)
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "%s: count is %g; it must be that of values", name, values->count);
        if ((status = check_sizes(values->values, (size_t)values->count, error)))
            return status;
        set_moments(values, weir_bound_moments_of(values->values, (size_t)values->count));
    }
    weir_bound_moments moments = moments_of(values);
    if (values->has_shape && !(values->least <= values->greatest))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: least is %g; it must be at most greatest, %g", name, values->least,
                         values->greatest);
    if (values->has_shape &&
        (status = weir_bound_check_range(&moments, values->min, values->max, error)))
        return status;
    return check_sums(values, error);
}

weir_status weir_bound_values_add(weir_bound_values *values, const double *added, size_t count,
                                  weir_error *error)
{
    if (count > 0)
        WEIR_REQUIRE(added);
    weir_bound_values before;
    weir_status status;
    if ((status = weir_struct_check(values, WEIR_SIZE_THROUGH(weir_bound_values, paced), "values",
                                    error)) ||
        (status = load_values(values, "values", &before, error)) ||
        (status = check_sizes(added, count, error)))
        return status;
    if (before.values || (before.count > 0 && !before.has_shape))
        return WEIR_FAIL(error, WEIR_ERROR_STATE,
                         "values: it was filled in by hand, so nothing can be added to it");
    weir_bound_moments moments = weir_bound_moments_of(added, count);
    if ((status = weir_bound_check_range(&moments, before.min, before.max, error)))
        return status;
    set_moments(values, weir_bound_moments_join(moments_of(&before), moments));
    values->sum_squares += weir_bound_powers_of(&moments, 0, 1).squares;
    return WEIR_OK;
}

/* Refuses values that tell a rule too little. A count gets the range that it implies. */
static weir_status fit_to_rule(weir_bound bound, const weir_bound_rule *rule,
                               weir_bound_values *values, weir_error *error)
{
    const char *name = public_bounds[bound]->descriptor.name;
    if (rule->needs_values && !values->values && values->count > 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it needs the values themselves", name);
    if (rule->needs_samples && !values->has_shape && values->count > 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: it needs more than the sums; use weir_bound_values_add", name);
    if (!rule->counts_only)
        return WEIR_OK;
    if (values->sum != values->count || values->sd > 0 ||
        (!values->has_shape && values->sum_squares > values->count))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: of the totals it bounds only a count, whose values are all 1", name);
    values->min = values->max = 1;
    return WEIR_OK;
}

/* Infinite where it has underflowed, or was not given. */
static double sum_squares_of(const weir_bound_values *values)
{
    return values->sum_squares < DBL_MIN && values->sum != 0 ? INFINITY : values->sum_squares;
}

/* From sums alone. Where they cancel, it is as much as their rounding and the range could hide. */
static double squared_deviations(const weir_bound_values *values)
{
    double squares = sum_squares_of(values), span = values->max - values->min;
    double hidden = 4 * DBL_EPSILON * sqrt(values->count) * squares;
    double by_range = span > 0 ? fmax(values->count * span * span / 4, DBL_MIN) : 0;
    double found = squares - values->sum * values->sum / values->count;
    return found > hidden ? found : fmin(hidden, by_range);
}

/* The root of the sum of v^2 over `divisor`, or for a mean of (v - mean)^2 over both divisors. */
static double root_of(weir_bound_target target, const weir_bound_values *values, double divisor,
                      double second_divisor)
{
    bool total = target == WEIR_BOUND_ON_TOTAL;
    if (!values->has_shape)
        return sqrt((total ? sum_squares_of(values) : squared_deviations(values)) / divisor /
                    second_divisor);
    weir_bound_moments moments = moments_of(values);
    return hypot(total ? weir_bound_mean(&moments) : 0, values->sd) *
           sqrt(values->count / divisor / second_divisor);
}

static double spread_of(weir_bound_target target, const weir_bound_values *sample,
                        const weir_bound_values *window, double rate)
{
    if (target == WEIR_BOUND_ON_TOTAL)
        return root_of(target, window ? window : sample, window ? 1 : rate, 1);
    if (window)
        return root_of(target, window, window->count, sample->count);
    return sample->count < 2 ? NAN : root_of(target, sample, sample->count - 1, sample->count);
}

/* The Horvitz-Thompson answer, and the spread that gives its variance at `rate`. */
static void weigh(weir_bound_target target, const weir_bound_sample *sample, double rate,
                  double *estimate, double *spread)
{
    bool total = target == WEIR_BOUND_ON_TOTAL;
    double count = sample->moments.count, tuples = 0, sum = 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        tuples += 1 / sample->chances[i];
        sum += sample->values[i] / sample->chances[i];
    }
    *estimate = total ? sum : sum / tuples;
    double centre = total ? 0 : *estimate;
    double unit =
        fmax(fmax(centre - sample->moments.least, sample->moments.greatest - centre), DBL_MIN);
    double squares = weir_bound_weighted_powers(sample, weir_error_weight, centre, unit).squares;
    double scale = total ? rate : count / (count - 1) / (tuples * tuples);
    *spread = unit * sqrt(squares * scale / (1 - rate));
}

/* Kept tuples that share the least chance do not show that the dropped ones had it too. */
static unsigned departures_of(const weir_bound_values *sample)
{
    return (sample->paced ? WEIR_BOUND_LAWLESS : 0) |
           (sample->chances ? WEIR_BOUND_UNEQUAL | WEIR_BOUND_NOT_UNIFORM : 0);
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
        (given_window && (status = load_values(given_window, "window", &window, error))) ||
        (status = fit_to_rule(bound, rule, &sample, error)))
        return status;

    bool exact = given_window && rule->promise[WEIR_BOUND_FROM_EXACT] != WEIR_BOUND_ABSENT;
    const weir_bound_values *known = exact ? &window : &sample;
    weir_bound_sample kept = {moments_of(&sample), sample.values, sample.chances, sample.seed};
    if (sample.has_shape &&
        (status = weir_bound_check_range(&kept.moments, known->min, known->max, error)))
        return status;
    double estimate = sample.sum / (target == WEIR_BOUND_ON_TOTAL ? rate : sample.count),
           spread = NAN;
    if (sample.chances)
        weigh(target, &kept, rate, &estimate, &spread);
    if (!rule->needs_samples && (exact || !sample.chances))
        spread = spread_of(target, &sample, exact ? &window : NULL, rate);
    weir_bound_answers answer = {.estimate = &estimate,
                                 .spread = &spread,
                                 .min = known->min,
                                 .max = known->max,
                                 .samples = &kept,
                                 .arrived = sample.arrived};
    weir_bound_options options = options_for(&sample);
    weir_bound_prepared prepared = weir_bound_prepare(rule, &options, rate, delta);
    weir_bound_form form = exact ? WEIR_BOUND_FROM_EXACT : WEIR_BOUND_FROM_SAMPLE;
    return weir_bound_one(&prepared, answer,
                          weir_bound_guarantees(rule, form, departures_of(&sample)), interval,
                          error);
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

static weir_status quantile_of(weir_bound bound, const weir_bound_values *sample, double q,
                               double rate, double delta, weir_bound_interval *interval,
                               weir_error *error)
{
    WEIR_REQUIRE(interval);
    const double *sorted = sample->values;
    size_t count = (size_t)sample->count;
    const weir_bound_rule *rule;
    weir_status status;
    if ((status = find_rule(bound, WEIR_BOUND_ON_QUANTILE, &rule, error)) ||
        (status = check_share("rate", rate, true, error)) ||
        (status = check_share("delta", delta, false, error)))
        return status;
    if (!rule->gives_ranks)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: it needs the density at the quantile, which the method raw estimates",
                         public_bounds[bound]->descriptor.name);
    if (!(q >= 0 && q <= 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "bound: q is %g; it must be from 0 to 1", q);
    for (size_t i = 1; i < count; i++)
        if (!(sorted[i - 1] <= sorted[i]))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "bound: value %zu is %g, after %g; the values must ascend", i,
                             sorted[i], sorted[i - 1]);

    weir_bound_sample kept = {.moments.count = sample->count, .values = sorted};
    weir_bound_answers answer = {.min = sample->min, .max = sample->max, .q = q, .samples = &kept};
    weir_bound_prepared prepared = weir_bound_prepare(rule, NULL, rate, delta);
    return weir_bound_one(
        &prepared, answer,
        weir_bound_guarantees(rule, WEIR_BOUND_FROM_SAMPLE, departures_of(sample)), interval,
        error);
}

weir_status weir_bound_quantile_by(weir_bound bound, const weir_bound_values *sample, double q,
                                   double rate, double delta, weir_bound_interval *interval,
                                   weir_error *error)
{
    weir_bound_values loaded;
    weir_status status = load_values(sample, "sample", &loaded, error);
    if (status)
        return status;
    if (loaded.chances || (loaded.count > 0 && !loaded.values))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "sample: a quantile's ranks need %s",
                         loaded.chances ? "equal chances" : "the values themselves");
    return quantile_of(bound, &loaded, q, rate, delta, interval, error);
}

weir_status weir_bound_quantile(const double *sorted, size_t count, double q, double rate,
                                double delta, weir_bound_interval *interval, weir_error *error)
{
    if (count > 0)
        WEIR_REQUIRE(sorted);
    weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
    sample.values = sorted;
    sample.count = (double)count;
    return quantile_of(WEIR_BOUND_HOEFFDING, &sample, q, rate, delta, interval, error);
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
    if (!weir_bound_has_inverse(rule))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it has no inverse",
                         public_bounds[bound]->descriptor.name);
    if ((status = fit_to_rule(bound, rule, &window, error)))
        return status;
    if (window.sum == 0 || window.count == 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "bound: the window's %s is 0, so it has no relative error",
                         window.count == 0 ? "count" : "sum");

    bool total = target == WEIR_BOUND_ON_TOTAL;
    double answer = total ? window.sum : window.sum / window.count;
    double divisor = total ? 1 : window.count;
    double spread = root_of(target, &window, divisor, divisor) / answer;
    weir_bound_moments moments = moments_of(&window);
    weir_bound_profile profile = {.is_total = total};
    weir_bound_profile_add(&profile, answer, 0, &moments, window.min, window.max);
    /* It is squared only once it is relative, or that of tiny values would underflow. */
    profile.squares = spread * spread;
    weir_bound_options options = options_for(&window);
    *rate = weir_bound_least_rate(rule, &options, &profile, epsilon, delta);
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
