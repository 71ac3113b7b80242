/* Bounds as the harness uses them: prepared once per rate and delta, then applied to arrays. */
#ifndef WEIR_INTERNAL_BOUND_H
#define WEIR_INTERNAL_BOUND_H

#include "internal/descriptor.h"

#include <weir/bound.h>

typedef enum {
    WEIR_BOUND_ON_TOTAL, /* SUM, and COUNT as a sum of ones */
    WEIR_BOUND_ON_MEAN,
    WEIR_BOUND_ON_QUANTILE,
    WEIR_BOUND_TARGETS
} weir_bound_target;

/* Whose moments and range a bound is given. */
typedef enum {
    WEIR_BOUND_FROM_SAMPLE, /* the sample's moments, and the declared range */
    WEIR_BOUND_FROM_EXACT,  /* the window's own */
    WEIR_BOUND_FORMS
} weir_bound_form;

typedef enum {
    WEIR_BOUND_ABSENT,
    WEIR_BOUND_APPROXIMATE,
    WEIR_BOUND_GUARANTEED
} weir_bound_promise;

/* Every bound's options: the declared range. NaN where the config leaves an end open. */
typedef struct {
    size_t size;
    double min, max;
} weir_bound_options;

/* Raw answers that share a rate and a range, such as one window's in many trials. */
typedef struct {
    size_t count;
    const double *estimate;
    /* For a total, the root of the window's sum of v^2; from a sample, sqrt(sum of v^2 / rate).
     * Otherwise sqrt(unit variance / sampled), where the unit variance is that of the values for a
     * mean, and q(1 - q) / density^2 for a quantile. NaN if it is unknown. */
    const double *spread;
    const double *sampled;
    double min, max;
    double q;
} weir_bound_answers;

/* The mean of some windows, each scaled so that its answer is 1. Starts as {0}, but for q. */
typedef struct {
    double squares; /* the sum of v^2 for a total; otherwise unit variance / tuples */
    double min, max, tuples;
    double q;
    double windows;
} weir_bound_profile;

typedef struct weir_bound_rule weir_bound_rule;

typedef struct {
    const weir_bound_rule *rule;
    double rate;
    double log_term; /* ln(2 / delta) */
    /* Unless this is NaN the interval is estimate +- factor * spread, and a caller may inline it.
     */
    double factor;
} weir_bound_prepared;

/* A bound on one target. It has `factor` or `apply`. */
struct weir_bound_rule {
    weir_bound_promise promise[WEIR_BOUND_FORMS];
    bool uses_range;
    /* The ends are ranks in the sorted sample, from 1. Rank 0 stands for the range's lower end, and
     * sampled + 1 for its upper. */
    bool gives_ranks;
    double (*factor)(double rate, double delta);
    void (*apply)(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                  double *low, double *high);
    /* The inverse in closed form; if NULL it is searched for. It may exceed 1. */
    double (*least_rate)(const weir_bound_profile *profile, double epsilon, double delta);
};

typedef struct {
    weir_descriptor descriptor;
    weir_bound_rule on[WEIR_BOUND_TARGETS]; /* all zero where the bound does not apply */
} weir_bound_descriptor;

extern const weir_registry weir_bound_registry;

static inline bool weir_bound_applies(const weir_bound_rule *rule)
{
    return rule->promise[WEIR_BOUND_FROM_SAMPLE] != WEIR_BOUND_ABSENT;
}

weir_bound_prepared weir_bound_prepare(const weir_bound_rule *rule, double rate, double delta);

/* Fills `low` and `high`. An interval is infinite if its estimate, spread or range is unknown. */
void weir_bound_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                      double *low, double *high);

/* Adds a window, in its own units. One whose answer is 0 or NaN has no relative error, and is left
 * out. */
void weir_bound_profile_add(weir_bound_profile *profile, double answer, double squares,
                            double tuples, double min, double max);

/* The interval of a total whose estimate happens to be right, and so is 1. */
void weir_bound_typical(const weir_bound_rule *rule, const weir_bound_profile *profile, double rate,
                        double delta, double *low, double *high);

/* At most 1. NaN for a profile of no windows. */
double weir_bound_least_rate(const weir_bound_rule *rule, const weir_bound_profile *profile,
                             double epsilon, double delta);

#endif
