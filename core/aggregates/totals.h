/* What the files that work with sums share. */
#ifndef WEIR_AGGREGATES_TOTALS_H
#define WEIR_AGGREGATES_TOTALS_H

#include "internal/aggregate.h"
#include "internal/lanes.h"

/* About the relative error of a sum of squares: 16 units in the last place. */
#define WEIR_SUM_ROUNDING 0x1p-48

/* One lane's sums. */
typedef struct {
    const double *first;
    size_t stride;
    double origin;
} weir_lane_sums;

static inline weir_lane_sums weir_sums_of(const weir_sample *sample, size_t lane)
{
    return (weir_lane_sums){sample->sums + lane, sample->lanes, sample->basis.origin};
}

static inline double weir_sum(weir_lane_sums sums, size_t which)
{
    return sums.first[which * sums.stride];
}

/* The weighted sum of (v - centre)^2, from those of 1, v and v^2. */
WEIR_INLINE double weir_squares_about(double centre, double weights, double values, double squares)
{
    return squares - centre * (2 * values - centre * weights);
}

WEIR_INLINE double weir_sample_variance(double count, double values, double squares)
{
    double spread = weir_larger(count * squares - values * values, 0);
    return count > 1 ? spread / (count * (count - 1)) : 0;
}

/* Whether the values lie so near the origin that plain squares would lose half their digits. Other
 * values use the plain ones, which keeps the bits of release 1.0. */
static inline bool weir_is_crowded(double shifted_squares, double squares)
{
    return shifted_squares < 1e-8 * squares;
}

/* The sum of (v - centre)^2 (1 - p) / p^2. */
static inline double weir_residual(weir_lane_sums sums, double centre)
{
    double weights = weir_sum(sums, WEIR_SUM_TUPLES_VARIANCE);
    double values = weir_sum(sums, WEIR_SUM_COVARIANCE),
           squares = weir_sum(sums, WEIR_SUM_VARIANCE);
    if (sums.origin != 0 && weir_is_crowded(weir_sum(sums, WEIR_SUM_SHIFTED_VARIANCE), squares)) {
        centre -= sums.origin;
        values -= sums.origin * weights;
        squares = weir_sum(sums, WEIR_SUM_SHIFTED_VARIANCE);
    }
    return weir_larger(weir_squares_about(centre, weights, values, squares), 0);
}

/* Changes the magnification of one lane's sums, if values of this size need it. */
void weir_sums_make_room(double *sums, weir_basis *basis, double largest);

/* Of the total of one lane, with all its panes pooled. */
double weir_paced_variance(const weir_sample *sample);

/* Fills the evidence of a count, total or mean, which has a series for each lane. */
void weir_totals_observe(const weir_sample *sample, const weir_evidence *evidence);

/* Its last step: the arrays that describe the dropped tuples. */
void weir_dropped_observe(const weir_sample *sample, const weir_evidence *evidence);

#endif
