/* The table of bounds, and what is done alike for all of them. */
#include "bounds/describe.h"

static const weir_descriptor *const entries[] = {
#define BOUND(name) &weir_##name##_bound.descriptor,
#include "bounds/table.def"
#undef BOUND
    NULL};

const weir_registry weir_bound_registry = {"bound", "intervals around the raw answer", entries};

const weir_param weir_bound_range_params[] = {
    {.name = "min",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(weir_bound_options, min),
     .help = "no value is smaller; by default the source's least"},
    {.name = "max",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(weir_bound_options, max),
     .help = "no value is larger; by default the source's greatest"},
    {0},
};

const weir_bound_options weir_bound_open_range = {sizeof(weir_bound_options), NAN, NAN};

weir_bound_prepared weir_bound_prepare(const weir_bound_rule *rule, double rate, double delta)
{
    weir_bound_prepared prepared = {rule, rate, log(2 / delta), NAN};
    if (rule->factor)
        prepared.factor = rate == 1 ? 0 : rule->factor(rate, delta);
    return prepared;
}

void weir_bound_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                      double *low, double *high)
{
    const weir_bound_rule *rule = prepared->rule;
    if (prepared->rate == 1 && !rule->gives_ranks) {
        for (size_t i = 0; i < answers->count; i++)
            low[i] = high[i] = answers->estimate[i];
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
}

/* A weighted sum rather than a correction, so that an infinite end stays infinite. */
static void blend(double *mean, double value, double weight)
{
    *mean = *mean * (1 - weight) + value * weight;
}

void weir_bound_profile_add(weir_bound_profile *profile, double answer, double squares,
                            double tuples, double min, double max)
{
    if (answer == 0 || isnan(answer) || isnan(squares))
        return;
    double weight = 1 / ++profile->windows;
    blend(&profile->squares, squares / answer / answer, weight);
    blend(&profile->tuples, tuples, weight);
    blend(&profile->min, (answer > 0 ? min : max) / answer, weight);
    blend(&profile->max, (answer > 0 ? max : min) / answer, weight);
}

void weir_bound_typical(const weir_bound_rule *rule, const weir_bound_profile *profile, double rate,
                        double delta, double *low, double *high)
{
    double estimate = 1, spread = sqrt(profile->squares), sampled = rate * profile->tuples;
    weir_bound_answers answers = {1, &estimate, &spread, &sampled, profile->min, profile->max, NAN};
    weir_bound_prepared prepared = weir_bound_prepare(rule, rate, delta);
    weir_bound_apply(&prepared, &answers, low, high);
}

double weir_bound_least_rate(const weir_bound_rule *rule, const weir_bound_profile *profile,
                             double epsilon, double delta)
{
    if (profile->windows == 0)
        return NAN;
    if (rule->least_rate)
        return fmin(rule->least_rate(profile, epsilon, delta), 1);

    double too_low = 1e-18, enough = 1;
    for (int round = 0; round < 50; round++) {
        double rate = sqrt(too_low * enough), low, high;
        weir_bound_typical(rule, profile, rate, delta, &low, &high);
        if (1 - low <= epsilon && high - 1 <= epsilon)
            enough = rate;
        else
            too_low = rate;
    }
    return enough;
}
