/* The table of bounds, and what is done alike for all of them. */
#include "bounds/describe.h"
#include "internal/normal.h"

static const weir_descriptor *const entries[] = {
#define BOUND(name) &weir_##name##_bound.descriptor,
#include "bounds/table.def"
#undef BOUND
    NULL};

const weir_registry weir_bound_registry = {"bound", "intervals around the raw answer", entries};

const weir_param weir_bound_plain_params[] = {WEIR_BOUND_ALL_WINDOWS_PARAM, {0}};
const weir_param weir_bound_range_params[] = {
    WEIR_BOUND_RANGE_PARAMS, WEIR_BOUND_ALL_WINDOWS_PARAM, {0}};

/* 999 replicates put the usual percentiles on whole ranks. */
const weir_bound_options weir_bound_defaults = {sizeof(weir_bound_options), NAN, NAN,
                                                .replicates = 999};

const weir_bound_rule *weir_bound_rule_for(const weir_bound_descriptor *bound,
                                           const weir_aggregate *aggregate)
{
    bool counts = aggregate->form == WEIR_FORM_COUNT;
    weir_bound_target target = counts || aggregate->form == WEIR_FORM_TOTAL ? WEIR_BOUND_ON_TOTAL
                               : aggregate->quantile_level                  ? WEIR_BOUND_ON_QUANTILE
                                                                            : WEIR_BOUND_ON_MEAN;
    const weir_bound_rule *rule = &bound->on[target];
    /* A cluster's centre is a mean, but of tuples that the sample itself picks: only the normal
     * approximation carries over. */
    bool normal_only = target == WEIR_BOUND_ON_MEAN && aggregate->form != WEIR_FORM_MEAN;
    if (!weir_bound_applies(rule) || (rule->counts_only && !counts) ||
        (normal_only && !rule->factor))
        return NULL;
    return rule;
}

void weir_bound_prepare_normal(weir_bound_prepared *prepared)
{
    prepared->constants[0] = weir_normal_upper(prepared->delta / 2);
}

weir_bound_prepared weir_bound_prepare(const weir_bound_rule *rule,
                                       const weir_bound_options *options, double rate, double delta)
{
    weir_bound_prepared prepared = {.rule = rule,
                                    .options = options ? options : &weir_bound_defaults,
                                    .rate = rate,
                                    .delta = delta,
                                    .log_term = log(2 / delta),
                                    .factor = NAN};
    if (rule->prepare)
        rule->prepare(&prepared);
    if (rule->factor)
        prepared.factor = rate == 1 ? 0 : rule->factor(rate, delta);
    return prepared;
}

weir_status weir_bound_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                             double *low, double *high, weir_error *error)
{
    const weir_bound_rule *rule = prepared->rule;
    if (prepared->rate == 1 && !rule->gives_ranks) {
        for (size_t i = 0; i < answers->count; i++)
            low[i] = high[i] = answers->estimate[i];
    } else if (rule->least_delta && prepared->delta < rule->least_delta(prepared->options)) {
        for (size_t i = 0; i < answers->count; i++)
            low[i] = high[i] = NAN;
    } else if (rule->apply_checked) {
        weir_status status =
            rule->apply_checked(prepared->options, prepared, answers, low, high, error);
        if (status)
            return status;
    } else if (rule->apply) {
        rule->apply(prepared, answers, low, high);
    } else {
        for (size_t i = 0; i < answers->count; i++) {
            double half_width = prepared->factor * answers->spread[i];
            low[i] = answers->estimate[i] - half_width;
            high[i] = answers->estimate[i] + half_width;
        }
    }
    for (size_t i = 0; i < answers->count; i++) {
        if (!(low[i] <= high[i])) {
            low[i] = -INFINITY;
            high[i] = INFINITY;
        }
    }
    return WEIR_OK;
}

/* A weighted sum rather than a correction, so that an infinite end stays infinite. */
static void blend(double *mean, double value, double weight)
{
    *mean = *mean * (1 - weight) + value * weight;
}

void weir_bound_profile_add(weir_bound_profile *profile, double answer, double squares,
                            const weir_bound_moments *values, double min, double max)
{
    if (answer == 0 || isnan(answer) || isnan(squares))
        return;
    double weight = 1 / ++profile->windows;
    bool mirror = answer < 0;
    blend(&profile->squares, squares / answer / answer, weight);
    blend(&profile->tuples, values->count, weight);
    blend(&profile->min, (mirror ? max : min) / answer, weight);
    blend(&profile->max, (mirror ? min : max) / answer, weight);
    blend(&profile->least, (mirror ? values->greatest : values->least) / answer, weight);
    blend(&profile->greatest, (mirror ? values->least : values->greatest) / answer, weight);
    blend(&profile->sd, values->sd / fabs(answer), weight);
    blend(&profile->skewness, mirror ? -values->skewness : values->skewness, weight);
    blend(&profile->mean, profile->is_total ? 1 / values->count : 1, weight);
}

void weir_bound_typical(const weir_bound_rule *rule, const weir_bound_options *options,
                        const weir_bound_profile *profile, double rate, double delta, double *low,
                        double *high)
{
    /* Where windows differ in size, a total's mean value is not 1 over their mean size. */
    double tuples = rule->needs_samples && profile->is_total ? 1 / profile->mean : profile->tuples;
    double estimate = 1, spread = sqrt(profile->squares), sampled = rate * tuples;
    weir_bound_sample expected = {.moments = {sampled, sampled * profile->mean, profile->least,
                                              profile->greatest, profile->sd, profile->skewness}};
    weir_bound_answers answers = {1,
                                  &estimate,
                                  &spread,
                                  &sampled,
                                  profile->min,
                                  profile->max,
                                  .samples = &expected,
                                  .arrived = tuples};
    weir_bound_prepared prepared = weir_bound_prepare(rule, options, rate, delta);
    weir_bound_apply(&prepared, &answers, low, high, NULL);
}

double weir_bound_search_rate(bool (*is_enough)(const void *context, double rate),
                              const void *context)
{
    double too_low = 1e-18, enough = 1;
    for (int round = 0; round < 50; round++) {
        double rate = sqrt(too_low * enough);
        if (is_enough(context, rate))
            enough = rate;
        else
            too_low = rate;
    }
    return enough;
}

typedef struct {
    const weir_bound_rule *rule;
    const weir_bound_options *options;
    const weir_bound_profile *profile;
    double epsilon, delta;
} demand;

static bool is_narrow_enough(const void *context, double rate)
{
    const demand *wanted = context;
    double low, high;
    weir_bound_typical(wanted->rule, wanted->options, wanted->profile, rate, wanted->delta, &low,
                       &high);
    return 1 - low <= wanted->epsilon && high - 1 <= wanted->epsilon;
}

double weir_bound_least_rate(const weir_bound_rule *rule, const weir_bound_options *options,
                             const weir_bound_profile *profile, double epsilon, double delta)
{
    if (profile->windows == 0 || !weir_bound_has_inverse(rule))
        return NAN;
    if (rule->least_rate)
        return fmin(rule->least_rate(profile, epsilon, delta), 1);
    return weir_bound_search_rate(is_narrow_enough,
                                  &(demand){rule, options, profile, epsilon, delta});
}
