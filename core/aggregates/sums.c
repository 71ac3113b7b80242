/* Sums of squares lose their meaning in two ways. Far from 0 the spread of the values cancels, so
 * the sums are kept about an origin too. Near 0 the squares underflow, so tiny values are
 * magnified. Two sets of sums are brought to one origin and magnification before they are added. */
#include "aggregates/totals.h"

#include <math.h>

/* With values above this, the variances of means and the trackers' floor stay far from each other.
 */
#define LEAST_PLAIN 0x1p-128
#define MAGNIFYING_STEP 0x1p256
#define MOST_MAGNIFICATION 0x1p768 /* one step more is not a double */

double weir_magnification_for(double largest)
{
    double factor = 1;
    while (largest > 0 && largest * factor < LEAST_PLAIN && factor < MOST_MAGNIFICATION)
        factor *= MAGNIFYING_STEP;
    return factor;
}

bool weir_magnification_follow(double *magnification, double largest)
{
    bool outgrown = *magnification > 1 && largest * *magnification > WEIR_VALUE_MAX;
    if (outgrown || (*magnification == 0 && largest > 0))
        *magnification = weir_magnification_for(largest);
    return outgrown;
}

void weir_sums_magnify(double *sums, weir_basis *basis, double factor)
{
    static const unsigned char degrees[WEIR_SUM_COUNT] = {
        [WEIR_SUM_VALUES] = 1,          [WEIR_SUM_SQUARES] = 2,
        [WEIR_SUM_TOTAL] = 1,           [WEIR_SUM_TOTAL_SQUARES] = 2,
        [WEIR_SUM_VARIANCE] = 2,        [WEIR_SUM_COVARIANCE] = 1,
        [WEIR_SUM_SHIFTED_SQUARES] = 2, [WEIR_SUM_SHIFTED_VARIANCE] = 2,
        [WEIR_SUM_PASSING_WEIGHTS] = 1, [WEIR_SUM_PASSING_WEIGHT_SQUARES] = 2,
        [WEIR_SUM_SIZE_VARIANCE] = 2,   [WEIR_SUM_SIZE_COVARIANCE] = 2,
        [WEIR_SUM_SIZES] = 1,           [WEIR_SUM_WEIGHTS] = 1,
        [WEIR_SUM_WEIGHT_SQUARES] = 2,  [WEIR_SUM_WEIGHTED_SIZES] = 2,
        [WEIR_SUM_DROPPED_SIZES] = 1,   [WEIR_SUM_DROPPED_SQUARES] = 2,
        [WEIR_SUM_STRATA] = 2};
    for (size_t sum = 0; factor != 1 && sum < WEIR_SUM_COUNT; sum++)
        for (unsigned power = 0; power < degrees[sum]; power++)
            sums[sum] *= factor;
    basis->origin *= factor;
}

void weir_sums_make_room(double *sums, weir_basis *basis, double largest)
{
    if (largest <= basis->largest)
        return;
    weir_sums_magnify(sums, basis,
                      weir_magnification_for(largest) / weir_magnification_for(basis->largest));
    basis->largest = largest;
}

static void move_origin(double *sums, weir_basis *basis, size_t lanes, double origin)
{
    static const struct {
        size_t weights, values, squares, shifted;
    } moments[] = {{WEIR_SUM_SAMPLED, WEIR_SUM_VALUES, WEIR_SUM_SQUARES, WEIR_SUM_SHIFTED_SQUARES},
                   {WEIR_SUM_TUPLES_VARIANCE, WEIR_SUM_COVARIANCE, WEIR_SUM_VARIANCE,
                    WEIR_SUM_SHIFTED_VARIANCE}};
    double old = basis->origin;
    for (size_t i = 0; old != origin && i < 2; i++) {
        const double *weights = sums + moments[i].weights * lanes,
                     *values = sums + moments[i].values * lanes;
        double *shifted = sums + moments[i].shifted * lanes;
        const double *squares = old == 0 ? sums + moments[i].squares * lanes : shifted;
        WEIR_EACH_LANE(lane, lanes)
            shifted[lane] = weir_squares_about(origin - old, weights[lane],
                                               values[lane] - old * weights[lane], squares[lane]);
    }
    basis->origin = origin;
}

static void join_bases(weir_basis *to, const weir_basis *from)
{
    to->arrived += from->arrived;
    to->count_variance = weir_larger(to->count_variance, from->count_variance);
    to->stratified = (to->stratified || !to->paced) && (from->stratified || !from->paced);
    to->filtered |= from->filtered;
    to->paced |= from->paced;
    to->independent |= from->independent;
    to->sized |= from->sized;
    to->unsized |= from->unsized;
}

void weir_sums_add(double *to, weir_basis *to_basis, double *from, weir_basis *from_basis,
                   size_t lanes, size_t width)
{
    weir_sums_make_room(to, to_basis, from_basis->largest);
    weir_sums_make_room(from, from_basis, to_basis->largest);
    if (to_basis->origin == 0)
        move_origin(to, to_basis, lanes, from_basis->origin);
    else
        move_origin(from, from_basis, lanes, to_basis->origin);
    size_t used = weir_sums_in_use(to_basis, lanes, width);
    WEIR_EACH_LANE(cell, used)
        to[cell] += from[cell];
    join_bases(to_basis, from_basis);
}

double weir_origin_for(const double *values, size_t count)
{
    /* Ten times the spread at which weir_is_crowded begins to hold. */
    const double near = 1e-3;
    for (size_t i = 1; i < count; i++)
        if (fabs(values[i] - values[0]) > near * fabs(values[0]))
            return 0;
    return count > 0 ? values[0] : 0;
}

WEIR_INLINE void complete_lanes(double *sums, size_t lanes, weir_pane pane)
{
    double rate = pane.rate, odds = (1 - rate) / rate;
    WEIR_EACH_LANE(lane, lanes) {
        double *sum = sums + lane;
        double tuples = sum[WEIR_SUM_SAMPLED * lanes] / rate;
        double total = sum[WEIR_SUM_VALUES * lanes] / rate;
        double total_squares = sum[WEIR_SUM_SQUARES * lanes] / rate;
        sum[WEIR_SUM_TUPLES * lanes] = tuples;
        sum[WEIR_SUM_TOTAL * lanes] = total;
        sum[WEIR_SUM_TOTAL_SQUARES * lanes] = total_squares;
        sum[WEIR_SUM_VARIANCE * lanes] = total_squares * odds;
        sum[WEIR_SUM_COVARIANCE * lanes] = total * odds;
        sum[WEIR_SUM_TUPLES_VARIANCE * lanes] = tuples * odds;
    }
    for (size_t lane = 0; pane.origin != 0 && lane < lanes; lane++)
        sums[WEIR_SUM_SHIFTED_VARIANCE * lanes + lane] =
            sums[WEIR_SUM_SHIFTED_SQUARES * lanes + lane] / rate * odds;
}
WEIR_KERNEL_CLONES(complete_lanes, (double *sums, size_t lanes, weir_pane pane),
                   (sums, lanes, pane))

weir_sample weir_sums_complete(double *sums, size_t lanes, weir_pane pane, weir_kernel kernel)
{
    complete_lanes_on[kernel](sums, lanes, pane);
    return (weir_sample){
        .lanes = lanes,
        .sums = sums,
        .rates = {pane.rate, pane.rate},
        .basis = {.arrived = pane.arrived, .origin = pane.origin, .independent = true}};
}
