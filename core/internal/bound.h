/* Bounds as the harness uses them: prepared once per rate and delta, then applied to arrays.
 *
 * To add one, write a file in core/bounds that exports `const weir_bound_descriptor
 * weir_NAME_bound` with a rule for each target that it serves, and add a row to table.def. To offer
 * it to C programs, give it a value of enum weir_bound and a row in bound.c. */
#ifndef WEIR_INTERNAL_BOUND_H
#define WEIR_INTERNAL_BOUND_H

#include "internal/aggregate.h"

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

/* How a sample may depart from independent draws at one rate, which every proof allows. */
enum {
    WEIR_BOUND_UNEQUAL = 1,       /* chances differ, but none is below the rate */
    WEIR_BOUND_DEPENDENT = 2,     /* the draws are negatively associated */
    WEIR_BOUND_MIXED_SIGNS = 4,   /* they are, and the values may have both signs */
    WEIR_BOUND_NOT_UNIFORM = 8,   /* some samples of one size are likelier than others */
    WEIR_BOUND_BY_THRESHOLD = 16, /* chances follow the values, and have no floor */
    WEIR_BOUND_LAWLESS = 32       /* nothing is known, as of a systematic sample */
};

/* Every bound's options begin with these. */
typedef struct {
    size_t size;
    double min, max; /* the declared range; NaN where the config leaves an end open */
    int64_t replicates;
    bool all_windows, counted;
} weir_bound_options;

/* Some values, in a form that neither cancels nor underflows. It starts as {0}. */
typedef struct {
    double count, sum;
    double least, greatest;
    double sd, skewness; /* with the divisor `count` */
} weir_bound_moments;

/* NULL stands for ones. */
weir_bound_moments weir_bound_moments_of(const double *values, size_t count);
weir_bound_moments weir_bound_moments_join(weir_bound_moments one, weir_bound_moments other);

/* One lane's sample of a window. */
typedef struct {
    weir_bound_moments moments;
    /* Of each tuple. `values` is NULL for a count, and may be unless there are chances or the rule
     * `needs_values`. `chances` is NULL if each is the rate. */
    const double *values, *chances;
    uint64_t seed; /* for a bound that draws */
} weir_bound_sample;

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
    const weir_bound_sample *samples; /* if the rule `needs_samples`, or `by_threshold` is set */
    const double *rates; /* sampled over the estimated number of tuples; NULL if that is the rate */
    double arrived;      /* the window's tuples, kept or not; 0 if unknown */
    /* Chances follow the values: no tuple with a chance below 1 has |v| / chance above this. */
    bool by_threshold;
    double threshold;
} weir_bound_answers;

/* The mean of some windows, each scaled so that its answer is 1. Starts as {0}, but for q and
 * is_total. */
typedef struct {
    double squares; /* the sum of v^2 for a total; otherwise unit variance / tuples */
    double min, max, tuples;
    double q;
    double windows;
    bool is_total;
    double mean, least, greatest, sd, skewness; /* of the values */
} weir_bound_profile;

typedef struct weir_bound_rule weir_bound_rule;

typedef struct {
    const weir_bound_rule *rule;
    const weir_bound_options *options;
    double rate, delta;
    double constants[2]; /* the rule's own, from its `prepare` */
    double log_term;     /* ln(2 / delta) */
    /* Unless this is NaN the interval is estimate +- factor * spread, and a caller may inline it.
     */
    double factor;
} weir_bound_prepared;

/* A bound on one target. It has one of `factor`, `apply` and `apply_checked`. */
struct weir_bound_rule {
    weir_bound_promise promise[WEIR_BOUND_FORMS];
    unsigned tolerates; /* the departures that its guarantee survives */
    bool uses_range;
    bool counts_only;   /* of the totals; its ends then follow from the estimate alone */
    bool needs_samples; /* their moments */
    bool needs_values;  /* and their values too. It then has no inverse. */
    bool needs_floor;   /* it means nothing where chances follow the values */
    /* The ends are ranks in the sorted sample, from 1. Rank 0 stands for the range's lower end, and
     * sampled + 1 for its upper. */
    bool gives_ranks;
    void (*prepare)(weir_bound_prepared *prepared); /* optional */
    double (*factor)(double rate, double delta);
    void (*apply)(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                  double *low, double *high);
    /* For a bound that can fail, such as a plug-in's. It has no inverse. */
    weir_status (*apply_checked)(const void *options, const weir_bound_prepared *prepared,
                                 const weir_bound_answers *answers, double *low, double *high,
                                 weir_error *error);
    /* Optional: below this delta it cannot place its ends, and they are infinite. */
    double (*least_delta)(const weir_bound_options *options);
    /* Its own inverse; if NULL one is searched for. It may exceed 1. */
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

static inline bool weir_bound_has_inverse(const weir_bound_rule *rule)
{
    return !rule->needs_values && !rule->apply_checked;
}

static inline bool weir_bound_guarantees(const weir_bound_rule *rule, weir_bound_form form,
                                         unsigned departures)
{
    return rule->promise[form] == WEIR_BOUND_GUARANTEED && !(departures & ~rule->tolerates);
}

/* The bound's rule for that query, or NULL if it has none. */
const weir_bound_rule *weir_bound_rule_for(const weir_bound_descriptor *bound,
                                           const weir_aggregate *aggregate);

/* NULL options are the defaults. */
weir_bound_prepared weir_bound_prepare(const weir_bound_rule *rule,
                                       const weir_bound_options *options, double rate,
                                       double delta);

/* Fills `low` and `high`. An interval is infinite if its estimate, spread or range is unknown. Only
 * a rule with `apply_checked` can fail. */
weir_status weir_bound_apply(const weir_bound_prepared *prepared, const weir_bound_answers *answers,
                             double *low, double *high, weir_error *error);

/* Adds a window, in its own units. One whose answer is 0 or NaN has no relative error, and is left
 * out. `values` counts its tuples; the rest of it is read only for rules that need samples. */
void weir_bound_profile_add(weir_bound_profile *profile, double answer, double squares,
                            const weir_bound_moments *values, double min, double max);

/* The interval that the expected sample gives, around the answer 1. The rule has an inverse. */
void weir_bound_typical(const weir_bound_rule *rule, const weir_bound_options *options,
                        const weir_bound_profile *profile, double rate, double delta, double *low,
                        double *high);

/* At most 1. NaN for a profile of no windows, or a rule with no inverse. */
double weir_bound_least_rate(const weir_bound_rule *rule, const weir_bound_options *options,
                             const weir_bound_profile *profile, double epsilon, double delta);

/* One window of a running system, whose tuples were kept independently. */
typedef struct {
    const weir_aggregate *aggregate;
    double q;            /* the level of a quantile */
    double estimate, sd; /* the raw answer, and the standard deviation of its error */
    /* The kept tuples, in any order. `values` is NULL for a count, and `chances` may be if each is
     * `least_chance`. */
    const double *values, *chances;
    size_t count;
    double least_chance; /* of any tuple, kept or not */
    double arrived;      /* the tuples, kept or not; 0 if nobody counted */
    uint64_t number;     /* from 1 */
} weir_sampled_window;

/* Whether the bound applies to that query, with those options. */
WEIR_MUST_USE weir_status weir_bound_check_query(const weir_bound_descriptor *bound,
                                                 const void *options,
                                                 const weir_aggregate *aggregate,
                                                 weir_error *error);

/* The same for a running system, which must also declare any range that the bound uses. */
WEIR_MUST_USE weir_status weir_bound_check(const weir_bound_descriptor *bound, const void *options,
                                           const weir_aggregate *aggregate, weir_error *error);

/* A value outside the declared range is an error. With `counted` and no count of arrivals the
 * interval is that without. */
WEIR_MUST_USE weir_status weir_bound_window(const weir_bound_descriptor *bound, const void *options,
                                            const weir_sampled_window *window, double delta,
                                            weir_bound_interval *interval, weir_error *error);

/* Tells from the latest windows whether samples are too small for the skew of their values. It
 * starts as {0}, but for `centred`. */
enum {
    WEIR_CLT_WINDOWS = 20
};
typedef struct {
    bool centred; /* for a mean; otherwise for a total */
    bool shed;    /* some tuple of the open window had a chance below 1 */
    weir_bound_moments open;
    /* Of each window: its tuples, and the roots of their sums of squares and of cubes. */
    double counts[WEIR_CLT_WINDOWS], squares[WEIR_CLT_WINDOWS], cubes[WEIR_CLT_WINDOWS];
    uint64_t windows;
} weir_clt_check;

#define WEIR_CLT_WARNING                                                                           \
    "do not trust the CLT here: the samples are too small for the skew of the values"

/* Adds tuples that were kept at that rate to the open window. NULL stands for ones. */
void weir_clt_check_add(weir_clt_check *check, double rate, const double *values, size_t count);

/* Closes the window; true if the CLT is not to be trusted. Windows should not overlap. */
bool weir_clt_check_close(weir_clt_check *check);

/* Takes in a window. Returns how many equal values would be as little skewed as a recent one. */
double weir_clt_check_push(weir_clt_check *check, const weir_bound_moments *window);

/* With fewer of those in a sample, the CLT may cover under 93% at delta 0.05. docs/bounds.md has
 * the measurement. */
#define WEIR_CLT_ENOUGH 20.0

#endif
