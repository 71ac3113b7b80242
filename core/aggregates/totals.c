/* SUM, COUNT and AVG from the sums of a sample.
 *
 * SUM and COUNT are Horvitz-Thompson estimates: each sampled value over its chance p. They are
 * unbiased. If tuples are kept independently, so is the estimate of their variance, the sum of
 * v^2 (1 - p) / p^2 (Law and Zaniolo 2008, eq. 1, from the sample); for a paced shedder see
 * weir_paced_variance. AVG is their ratio, with the linearised variance, which at one rate is
 * (1 - p) s^2 / n and serves both kinds of shedder. Time and space per window are constant. */
#include "aggregates/totals.h"

#include "internal/lanes.h"

#include <math.h>

WEIR_INLINE void total_lanes(weir_sample sample, weir_evidence evidence)
{
    size_t lanes = sample.lanes;
    WEIR_EACH_LANE(lane, lanes) {
        const double *sums = sample.sums + lane;
        double sampled = sums[WEIR_SUM_SAMPLED * lanes], sum = sums[WEIR_SUM_VALUES * lanes];
        evidence.estimate[lane] = sums[WEIR_SUM_TOTAL * lanes];
        evidence.variance[lane] = sums[WEIR_SUM_VARIANCE * lanes];
        evidence.rate[lane] = sample.rates.least;
        evidence.sampled[lane] = sampled;
        evidence.sum[lane] = sum;
        evidence.unit_variance[lane] =
            weir_sample_variance(sampled, sum, sums[WEIR_SUM_SQUARES * lanes]);
        evidence.arrived[lane] = sample.basis.arrived;
        evidence.total_squares[lane] = sums[WEIR_SUM_TOTAL_SQUARES * lanes];
    }
    for (size_t lane = 0; sample.rates.least < sample.rates.most && lane < lanes; lane++)
        evidence.rate[lane] = weir_effective_rate(sample.rates, evidence.sampled[lane],
                                                  sample.sums[WEIR_SUM_TUPLES * lanes + lane]);
}
WEIR_KERNEL_CLONES(total_lanes, (weir_sample sample, weir_evidence evidence), (sample, evidence))

/* `residual` is the sum of (v - mean)^2 (1 - p) / p^2. */
WEIR_INLINE double variance_of_mean(double residual, double sampled, double tuples)
{
    return weir_larger(residual, 0) * sampled / (tuples * tuples * (sampled - 1));
}

/* Turns the evidence of a total into that of a mean. */
WEIR_INLINE void mean_lanes(weir_sample sample, weir_evidence evidence)
{
    size_t lanes = sample.lanes;
    double unknown = sample.rates.least == 1 ? 0 : INFINITY;
    WEIR_EACH_LANE(lane, lanes) {
        const double *sums = sample.sums + lane;
        double sampled = sums[WEIR_SUM_SAMPLED * lanes], tuples = sums[WEIR_SUM_TUPLES * lanes];
        double mean = sums[WEIR_SUM_TOTAL * lanes] / tuples;
        double residual =
            weir_squares_about(mean, sums[WEIR_SUM_TUPLES_VARIANCE * lanes],
                               sums[WEIR_SUM_COVARIANCE * lanes], sums[WEIR_SUM_VARIANCE * lanes]);
        evidence.estimate[lane] = sampled > 0 ? mean : NAN;
        evidence.variance[lane] =
            sampled > 1 ? variance_of_mean(residual, sampled, tuples) : unknown;
    }
}
WEIR_KERNEL_CLONES(mean_lanes, (weir_sample sample, weir_evidence evidence), (sample, evidence))

/* Works out again, from the shifted sums, the variances that have cancelled. */
static void mend_crowded(weir_lane_sums sums, const weir_evidence *evidence, size_t lane)
{
    double sampled = weir_sum(sums, WEIR_SUM_SAMPLED),
           shifted = weir_sum(sums, WEIR_SUM_SHIFTED_SQUARES);
    if (weir_is_crowded(shifted, weir_sum(sums, WEIR_SUM_SQUARES)))
        evidence->unit_variance[lane] = weir_sample_variance(
            sampled, weir_sum(sums, WEIR_SUM_VALUES) - sampled * sums.origin, shifted);
    if (evidence->form == WEIR_FORM_MEAN && sampled > 1)
        evidence->variance[lane] = variance_of_mean(weir_residual(sums, evidence->estimate[lane]),
                                                    sampled, weir_sum(sums, WEIR_SUM_TUPLES));
}

/* A paced shedder keeps the number of tuples that their chances add up to, so only the spread of
 * x = v / p about its mean is noise. With c = 1 - p, over the m tuples for which it is above 0, the
 * variance is m / (m - 1) times the sum of c (x - mean x)^2 (Hajek, 1964), and x is 0 for a tuple
 * that fails the filter. A count that varies a little, as at the edges of blocks, adds its own. */
double weir_paced_variance(const weir_sample *sample)
{
    weir_lane_sums sums = weir_sums_of(sample, 0);
    double uncertain = weir_sum(sums, WEIR_SUM_UNCERTAIN),
           independent = weir_sum(sums, WEIR_SUM_VARIANCE);
    if (uncertain < 2)
        return independent;
    double stood_for = weir_sum(sums, WEIR_SUM_TOTAL) - weir_sum(sums, WEIR_SUM_VALUES);
    double of_mean = stood_for * (stood_for / weir_sum(sums, WEIR_SUM_DROP_CHANCES));
    double sampled = weir_sum(sums, WEIR_SUM_SAMPLED), spread = independent - of_mean;
    /* The same number, where x is v times a constant, in a form that does not cancel. */
    if (sample->rates.least == sample->rates.most && sampled == uncertain)
        spread = weir_residual(sums, weir_sum(sums, WEIR_SUM_VALUES) / sampled);
    /* A spread that is lost in the sums' rounding may still be that large. */
    else if (spread < WEIR_SUM_ROUNDING * independent)
        spread = WEIR_SUM_ROUNDING * independent;
    return spread * uncertain / (uncertain - 1) +
           sample->basis.count_variance * of_mean / uncertain;
}

void weir_totals_observe(const weir_sample *sample, const weir_evidence *evidence)
{
    total_lanes_on[evidence->kernel](*sample, *evidence);
    if (!evidence->brief)
        memcpy(evidence->unshifted_variance, evidence->unit_variance,
               sample->lanes * sizeof(double));
    if (evidence->form == WEIR_FORM_MEAN)
        mean_lanes_on[evidence->kernel](*sample, *evidence);
    else if (weir_basis_is_paced(&sample->basis))
        *evidence->variance =
            sample->basis.stratified ? sample->sums[WEIR_SUM_STRATA] : weir_paced_variance(sample);
    for (size_t lane = 0; sample->basis.origin != 0 && lane < sample->lanes; lane++)
        mend_crowded(weir_sums_of(sample, lane), evidence, lane);
    if (!evidence->brief)
        weir_dropped_observe(sample, evidence);
}

static weir_status observe(const void *options, const weir_sample *sample, weir_heap *scratch,
                           const weir_evidence *evidence, weir_error *error)
{
    (void)options, (void)scratch, (void)error;
    weir_totals_observe(sample, evidence);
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
