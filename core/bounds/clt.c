/* The normal approximation: z standard deviations either side of the raw answer (Law and Zaniolo,
 * 2008, section 3.1). It is no guarantee. It fails when the values that dominate the variance are
 * probably absent from the sample, and the sample cannot reveal that. */
#include "bounds/describe.h"
#include "internal/normal.h"

static double total_factor(double rate, double delta)
{
    return weir_normal_upper(delta / 2) * sqrt((1 - rate) / rate);
}

/* The spread of a mean or quantile already divides by the size of the sample. */
static double location_factor(double rate, double delta)
{
    return weir_normal_upper(delta / 2) * sqrt(1 - rate);
}

static double least_rate(const weir_bound_profile *profile, double epsilon, double delta)
{
    double z = weir_normal_upper(delta / 2);
    return 1 / (1 + epsilon * epsilon / (z * z * profile->squares));
}

#define RULE(factor_of)                                                                            \
    {                                                                                              \
        .promise = {WEIR_BOUND_APPROXIMATE, WEIR_BOUND_APPROXIMATE}, .factor = (factor_of),        \
        .least_rate = least_rate                                                                   \
    }

const weir_bound_descriptor weir_clt_bound = {
    WEIR_BOUND_DESCRIPTOR("clt", weir_bound_plain_params,
                          "normal approximation, for sum, count, avg and quantiles; the narrowest, "
                          "and never a guarantee"),
    {[WEIR_BOUND_ON_TOTAL] = RULE(total_factor),
     [WEIR_BOUND_ON_MEAN] = RULE(location_factor),
     [WEIR_BOUND_ON_QUANTILE] = RULE(location_factor)},
};
