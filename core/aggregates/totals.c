/* SUM, COUNT and AVG from the sums of a Bernoulli sample.
 *
 * SUM and COUNT are Horvitz-Thompson estimates: each sampled value over its rate. They are
 * unbiased, and so is the estimate of their variance, the sum of v^2 (1 - p) / p^2 (Law and Zaniolo
 * 2008, eq. 1, from the sample). AVG is their ratio, with the linearised variance, which at one
 * rate is (1 - p) s^2 / n. Time and space per window are constant. */
#include "internal/aggregate.h"
#include "internal/lanes.h"

#include <math.h>

WEIR_INLINE double at_least_zero(double value)
{
    return value > 0 ? value : 0;
}

WEIR_INLINE void total_lanes(weir_sample sample, weir_evidence evidence)
{
    size_t lanes = sample.lanes;
    WEIR_EACH_LANE(lane, lanes) {
        const double *sums = sample.sums + lane;
        double sampled = sums[WEIR_SUM_SAMPLED * lanes], sum = sums[WEIR_SUM_VALUES * lanes];
        double spread = at_least_zero(sampled * sums[WEIR_SUM_SQUARES * lanes] - sum * sum);
        evidence.estimate[lane] = sums[WEIR_SUM_TOTAL * lanes];
        evidence.variance[lane] = sums[WEIR_SUM_VARIANCE * lanes];
        evidence.rate[lane] = sample.rates.least;
        evidence.sampled[lane] = sampled;
        evidence.sum[lane] = sum;
        evidence.unit_variance[lane] = sampled > 1 ? spread / (sampled * (sampled - 1)) : 0;
        evidence.total_squares[lane] = sums[WEIR_SUM_TOTAL_SQUARES * lanes];
    }
    for (size_t lane = 0; sample.rates.least < sample.rates.most && lane < lanes; lane++)
        evidence.rate[lane] = weir_effective_rate(sample.rates, evidence.sampled[lane],
                                                  sample.sums[WEIR_SUM_TUPLES * lanes + lane]);
}
WEIR_KERNEL_CLONES(total_lanes, (weir_sample sample, weir_evidence evidence), (sample, evidence))

/* Turns the evidence of a total into that of a mean. */
WEIR_INLINE void mean_lanes(weir_sample sample, weir_evidence evidence)
{
    size_t lanes = sample.lanes;
    double unknown = sample.rates.least == 1 ? 0 : INFINITY;
    WEIR_EACH_LANE(lane, lanes) {
        const double *sums = sample.sums + lane;
        double sampled = sums[WEIR_SUM_SAMPLED * lanes], tuples = sums[WEIR_SUM_TUPLES * lanes];
        double mean = sums[WEIR_SUM_TOTAL * lanes] / tuples;
        double residual = at_least_zero(sums[WEIR_SUM_VARIANCE * lanes] -
                                        mean * (2 * sums[WEIR_SUM_COVARIANCE * lanes] -
                                                mean * sums[WEIR_SUM_TUPLES_VARIANCE * lanes]));
        evidence.estimate[lane] = sampled > 0 ? mean : NAN;
        evidence.variance[lane] =
            sampled > 1 ? residual * sampled / (tuples * tuples * (sampled - 1)) : unknown;
    }
}
WEIR_KERNEL_CLONES(mean_lanes, (weir_sample sample, weir_evidence evidence), (sample, evidence))

static weir_status observe(const void *options, const weir_sample *sample, weir_heap *scratch,
                           const weir_evidence *evidence, weir_error *error)
{
    (void)options, (void)scratch, (void)error;
    total_lanes_on[evidence->kernel](*sample, *evidence);
    if (evidence->form == WEIR_FORM_MEAN)
        mean_lanes_on[evidence->kernel](*sample, *evidence);
    return WEIR_OK;
}

static weir_status count_shape(const void *options, weir_shape *shape, weir_error *error)
{
    (void)options, (void)error;
    *shape = (weir_shape){.outputs = 1};
    return WEIR_OK;
}

static const weir_query_options defaults = WEIR_QUERY_OPTIONS_INIT;

const weir_aggregate weir_sum_aggregate = {
    .descriptor = {"sum", "the sum of the values", NULL, sizeof defaults, &defaults},
    .form = WEIR_FORM_TOTAL,
    .observe = observe,
};

const weir_aggregate weir_count_aggregate = {
    .descriptor = {"count", "the number of tuples; needs no value", NULL, sizeof defaults,
                   &defaults},
    .form = WEIR_FORM_COUNT,
    .shape = count_shape,
    .observe = observe,
};

const weir_aggregate weir_avg_aggregate = {
    .descriptor = {"avg", "the mean of the values; an empty sample has no raw answer", NULL,
                   sizeof defaults, &defaults},
    .form = WEIR_FORM_MEAN,
    .observe = observe,
};

weir_status weir_query_create_sum(const weir_query_options *options, weir_query **query,
                                  weir_error *error)
{
    return weir_query_create(&weir_sum_aggregate, options, query, error);
}

weir_status weir_query_create_count(const weir_query_options *options, weir_query **query,
                                    weir_error *error)
{
    return weir_query_create(&weir_count_aggregate, options, query, error);
}

weir_status weir_query_create_avg(const weir_query_options *options, weir_query **query,
                                  weir_error *error)
{
    return weir_query_create(&weir_avg_aggregate, options, query, error);
}
