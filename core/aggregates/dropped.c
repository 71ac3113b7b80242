/* What a sample says about the tuples that were dropped, in terms that hold for every shedder.
 *
 * A tuple that was certain to be kept says nothing about them; one kept with chance p stands for
 * o = (1 - p) / p of them. Tuples of unequal weights w count as (sum of w)^2 / (sum of w^2) equal
 * ones (Kish, 1965). Constant time and space. */
#include "aggregates/totals.h"

#include <math.h>

/* An effective count this near 1 is one tuple and some rounding, and shows no variance. */
#define BARELY_ONE 1.001
/* Odds that add up to less than this share of the sample are what is left of a subtraction. */
#define LEAST_ODDS 1e-6

/* The shedder's own sizes serve a sum. A count has no use for them, and so neither has a mean whose
 * count must be estimated. */
static bool uses_sizes(const weir_basis *basis, weir_form form)
{
    return basis->sized && !basis->unsized &&
           (form == WEIR_FORM_TOTAL || (form == WEIR_FORM_MEAN && !basis->filtered));
}

static double effective_count(double weights, double squares)
{
    if (!(squares > 0))
        return 0;
    double count = weights * (weights / squares);
    return count < BARELY_ONE ? 1 : count;
}

/* All the arrays, for tuples of size 1 that were kept independently at one rate, with no filter. */
WEIR_INLINE void plain_lanes(weir_evidence evidence, bool shifted)
{
    WEIR_EACH_LANE(i, evidence.count) {
        double sampled = evidence.sampled[i], dropped = evidence.arrived[i] - sampled;
        double mean = evidence.sum[i] / weir_larger(sampled, 1),
               variance = evidence.unit_variance[i];
        variance = shifted || variance > WEIR_SUM_ROUNDING * mean * mean ? variance : 0;
        evidence.proxy_rate[i] = evidence.rate[i];
        evidence.proxy_sampled[i] = evidence.yield_sampled[i] = evidence.kept_sizes[i] = sampled;
        evidence.proxy_mean[i] = evidence.yield[i] = mean;
        evidence.proxy_variance[i] = evidence.yield_variance[i] = variance;
        evidence.dropped[i] = evidence.dropped_sizes[i] = evidence.dropped_squares[i] = dropped;
        evidence.implied_sizes[i] = evidence.implied_squares[i] = evidence.count_variance[i] = NAN;
        evidence.share[i] = 1;
        evidence.share_sampled[i] = INFINITY;
    }
}
WEIR_KERNEL_CLONES(plain_lanes, (weir_evidence evidence, bool shifted), (evidence, shifted))

/* For chances that differ. With M and W the sums of o and o^2, the proxy has the rate M / (M + W)
 * and M^2 / W tuples: it too stands for M dropped ones, and with the same variance. */
static void find_proxy(weir_lane_sums sums, double least_rate, const weir_evidence *evidence,
                       size_t i)
{
    double sampled = weir_sum(sums, WEIR_SUM_SAMPLED),
           odds = weir_sum(sums, WEIR_SUM_TUPLES) - sampled;
    double weights = weir_sum(sums, WEIR_SUM_TUPLES_VARIANCE), odds_squares = weights - odds;
    double rate = sampled > 0 ? least_rate : evidence->rate[i], count = 0, mean = 0, variance = 0;
    if (odds > LEAST_ODDS * sampled && odds_squares > 0) {
        rate = odds / weights;
        count = effective_count(odds, odds_squares);
        mean = (weir_sum(sums, WEIR_SUM_TOTAL) - weir_sum(sums, WEIR_SUM_VALUES)) / odds;
        variance = count > 1 ? weir_residual(sums, mean) / weights * count / (count - 1) : 0;
    }
    evidence->proxy_rate[i] = rate;
    evidence->proxy_sampled[i] = evidence->yield_sampled[i] = count;
    evidence->proxy_mean[i] = evidence->yield[i] = mean;
    evidence->proxy_variance[i] = evidence->yield_variance[i] = variance;
}

/* The kept tuples' weights: the dropped size that each stands for. */
typedef struct {
    double all, squares, passing;
    double by_size; /* the sum of weight * size */
} weight_sums;

static weight_sums weigh_by_count(const double *sums, const weir_evidence *evidence)
{
    double dropped = weir_larger(0, *evidence->arrived - sums[WEIR_SUM_KEPT]);
    *evidence->dropped = *evidence->dropped_sizes = *evidence->dropped_squares = dropped;
    *evidence->kept_sizes = sums[WEIR_SUM_KEPT];
    return (weight_sums){sums[WEIR_SUM_ODDS], sums[WEIR_SUM_ODDS_SQUARES],
                         sums[WEIR_SUM_TUPLES] - sums[WEIR_SUM_SAMPLED], sums[WEIR_SUM_ODDS]};
}

static weight_sums weigh_by_size(const double *sums, const weir_evidence *evidence)
{
    double passing = sums[WEIR_SUM_PASSING_WEIGHTS];
    double count = effective_count(passing, sums[WEIR_SUM_PASSING_WEIGHT_SQUARES]);
    double yield = count > 0 ? (sums[WEIR_SUM_TOTAL] - sums[WEIR_SUM_VALUES]) / passing : 0;
    double spread = weir_squares_about(yield, sums[WEIR_SUM_SIZE_VARIANCE],
                                       sums[WEIR_SUM_SIZE_COVARIANCE], sums[WEIR_SUM_VARIANCE]) /
                    sums[WEIR_SUM_SIZE_VARIANCE];
    *evidence->yield = yield;
    *evidence->yield_sampled = count;
    *evidence->yield_variance =
        count > 1 ? weir_larger(spread * count / (count - 1), WEIR_SUM_ROUNDING * yield * yield)
                  : 0;

    double dropped = *evidence->dropped,
           sizes = isnan(dropped) ? NAN : sums[WEIR_SUM_DROPPED_SIZES];
    *evidence->dropped_sizes = sizes;
    /* The shedder's squares of tiny sizes underflow; they are no less than if all were equal. */
    *evidence->dropped_squares = weir_larger(
        sums[WEIR_SUM_DROPPED_SQUARES], dropped == 0 ? 0 : sizes * sizes / weir_larger(dropped, 1));
    *evidence->kept_sizes = sums[WEIR_SUM_SIZES];
    return (weight_sums){sums[WEIR_SUM_WEIGHTS], sums[WEIR_SUM_WEIGHT_SQUARES], passing,
                         sums[WEIR_SUM_WEIGHTED_SIZES]};
}

/* Filters, sizes and pacing, which only a summary has. */
static void describe_complete(const weir_sample *sample, const weir_evidence *evidence)
{
    const weir_basis *basis = &sample->basis;
    bool sized = uses_sizes(basis, evidence->form);
    weight_sums weights = weigh_by_count(sample->sums, evidence);
    if (sized)
        weights = weigh_by_size(sample->sums, evidence);
    if (basis->filtered) {
        *evidence->share = weights.all > 0 ? weir_smaller(weights.passing / weights.all, 1) : 0;
        *evidence->share_sampled = effective_count(weights.all, weights.squares);
    }
    /* A pace in sizes says little about a count. */
    if (weir_basis_is_paced(basis) && sized == basis->sized) {
        *evidence->implied_sizes = weights.all;
        *evidence->implied_squares = weights.by_size;
        *evidence->count_variance = basis->count_variance;
    }
}

void weir_dropped_observe(const weir_sample *sample, const weir_evidence *evidence)
{
    plain_lanes_on[evidence->kernel](*evidence, sample->basis.origin != 0);
    for (size_t lane = 0; sample->rates.least < sample->rates.most && lane < sample->lanes; lane++)
        find_proxy(weir_sums_of(sample, lane), sample->rates.least, evidence, lane);
    if (sample->basis.complete)
        describe_complete(sample, evidence);
}
