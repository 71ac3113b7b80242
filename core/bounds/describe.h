/* What the descriptors of bounds share. */
#ifndef WEIR_BOUNDS_DESCRIBE_H
#define WEIR_BOUNDS_DESCRIBE_H

#include "internal/bound.h"
#include "internal/lanes.h"

#define BOUND(name) extern const weir_bound_descriptor weir_##name##_bound;
#include "bounds/table.def"
#undef BOUND

// clang-format off
#define WEIR_BOUND_ALL_WINDOWS_PARAM \
    {"all_windows", WEIR_PARAM_BOOL, offsetof(weir_bound_options, all_windows), \
     .help = "whether delta is the chance of a miss in any window, rather than in each"}
#define WEIR_BOUND_RANGE_PARAMS \
    {"min", WEIR_PARAM_REAL, offsetof(weir_bound_options, min), \
     .help = "no value is smaller; by default the source's least"}, \
    {"max", WEIR_PARAM_REAL, offsetof(weir_bound_options, max), \
     .help = "no value is larger; by default the source's greatest"}
// clang-format on

extern const weir_param weir_bound_plain_params[], weir_bound_range_params[];
extern const weir_bound_options weir_bound_defaults;

#define WEIR_BOUND_DESCRIPTOR(name, params, help)                                                  \
    {                                                                                              \
        name, help, params, sizeof(weir_bound_options), &weir_bound_defaults                       \
    }

/* A bound on the variance or the moment generating function of a total holds for any chances above
 * the rate, as v / chance or 0 is then less spread than v / rate or 0. Negative association only
 * lowers either, if the values have one sign. */
#define WEIR_BOUND_BY_MOMENTS (WEIR_BOUND_UNEQUAL | WEIR_BOUND_DEPENDENT | WEIR_BOUND_NOT_UNIFORM)

/* What rests on a uniform sample alone holds for one of fixed size too. */
#define WEIR_BOUND_BY_UNIFORMITY (WEIR_BOUND_DEPENDENT | WEIR_BOUND_MIXED_SIGNS)

/* An inequality about the window is no theorem once the sample's moments are put in. */
#define WEIR_GUARANTEED_IF_EXACT                                                                   \
    {                                                                                              \
        [WEIR_BOUND_FROM_SAMPLE] = WEIR_BOUND_APPROXIMATE, [WEIR_BOUND_FROM_EXACT] =               \
                                                               WEIR_BOUND_GUARANTEED               \
    }

static inline double weir_clamp(double value, double least, double most)
{
    return weir_smaller(weir_larger(value, least), most);
}

/* Rounding cannot put it outside the values. */
static inline double weir_bound_mean(const weir_bound_moments *moments)
{
    return moments->count > 0
               ? weir_clamp(moments->sum / moments->count, moments->least, moments->greatest)
               : 0;
}

/* The sums of the first three powers of y = (v - centre) / unit, and the extremes of y. A negative
 * unit mirrors the values, which turns a recipe for an upper end into one for the lower. */
typedef struct {
    double sum, squares, cubes, least, greatest;
} weir_bound_powers;

weir_bound_powers weir_bound_powers_of(const weir_bound_moments *moments, double centre,
                                       double unit);

/* The same for y = (v - centre) * weight(chance) / unit, of a sample that has chances. */
weir_bound_powers weir_bound_weighted_powers(const weir_bound_sample *sample,
                                             double (*weight)(double chance), double centre,
                                             double unit);

static inline double weir_bound_value(const weir_bound_sample *sample, size_t index)
{
    return sample->values ? sample->values[index] : 1;
}

/* A kept value times this, squared, estimates what its tuple adds to the variance of a total. */
static inline double weir_error_weight(double chance)
{
    return sqrt(1 - chance) / chance;
}

/* The Horvitz-Thompson estimate of the window's tuples. */
static inline double weir_bound_tuples(const weir_bound_prepared *prepared,
                                       const weir_bound_answers *answers, size_t lane)
{
    return answers->sampled[lane] / (answers->rates ? answers->rates[lane] : prepared->rate);
}

/* The share of the ranks that a relative error in a quantile spans, to first order: the density at
 * the quantile turns one into the other. */
static inline double weir_bound_rank_error(const weir_bound_profile *profile, double epsilon)
{
    return epsilon * sqrt(profile->q * (1 - profile->q) / (profile->squares * profile->tuples));
}

typedef struct {
    double low, high;
} weir_bound_ends;

/* The totals of values from 0 to `largest` that a binomial's Chernoff bounds do not reject. */
weir_bound_ends weir_bound_chernoff(double estimate, double largest, double rate, double log_term);

/* A `prepare` that sets constants[0] to the upper delta / 2 point of the normal distribution. */
void weir_bound_prepare_normal(weir_bound_prepared *prepared);

/* The least rate up to 1 that is enough, given that every greater one is. */
double weir_bound_search_rate(bool (*is_enough)(const void *context, double rate),
                              const void *context);

/* Refuses values that lie outside the declared range. */
WEIR_MUST_USE weir_status weir_bound_check_range(const weir_bound_moments *moments, double min,
                                                 double max, weir_error *error);

/* Refuses a chance below `rate`, and a count of arrivals below the sample's. Completes `answers`
 * for the sample, and applies the rule to it. For ranks, the values must ascend. */
WEIR_MUST_USE weir_status weir_bound_one(const weir_bound_prepared *prepared,
                                         weir_bound_answers answers, bool guaranteed,
                                         weir_bound_interval *interval, weir_error *error);

#endif
