#include "measure/coverage.h"

enum {
    MISSES, /* 1 for each that is too low, and `high_miss` for each that is too high */
    WIDTHS,
    INFINITE,
    EMPTY_MISSES, /* as MISSES, which leaves these out */
    ARRAYS
};

enum {
    LANES_PER_LINE = 8 /* of the cache */
};

/* Moving these arrays is most of the cost of scoring, so two counts share one. */
static const double high_miss = COVERAGE_MAX_QUESTIONS;

/* On constant values an interval has no width, and must not miss by the rounding of a sum. */
static const double rounding = 1e-12;

/* The product of two numbers below this is finite. */
static const double far_from_overflow = 1e150;

coverage_tally coverage_tally_make(arena *memory, size_t lanes, weir_kernel kernel)
{
    return (coverage_tally){lanes, kernel, .sums = lane_arrays(memory, ARRAYS, lanes)};
}

typedef struct {
    double least, most; /* the exact answer, give or take rounding */
    double scale;       /* turns a width into a relative one; 0 if there is none */
    size_t misses;      /* the array that counts them */
} target;

static target aim_at(const coverage_tally *self, double exact)
{
    double slack = rounding * fabs(exact);
    return (target){exact - slack, exact + slack, exact != 0 ? 1 / fabs(exact) : 0,
                    self->is_empty ? EMPTY_MISSES : MISSES};
}

static void count_question(coverage_tally *self, const target *exact)
{
    self->defined++;
    self->zeros += exact->scale == 0;
    self->empty += exact->misses == EMPTY_MISSES;
}

WEIR_INLINE void add_interval(double *sums, size_t lanes, target exact, double low, double high)
{
    double width = high - low;
    sums[exact.misses * lanes] += high < exact.least ? 1 : low > exact.most ? high_miss : 0;
    sums[WIDTHS * lanes] += width < INFINITY ? width * exact.scale : 0;
    if (!(width < INFINITY))
        sums[INFINITE * lanes] += exact.scale > 0;
}

WEIR_INLINE void add_ends(coverage_tally *self, const target *exact, const double *low,
                          const double *high)
{
    size_t lanes = self->lanes;
    double *sums = self->sums;
    target aim = *exact;
    WEIR_EACH_LANE(lane, lanes)
        add_interval(sums + lane, lanes, aim, low[lane], high[lane]);
}
WEIR_KERNEL_CLONES(add_ends,
                   (coverage_tally * self, const target *exact, const double *low,
                    const double *high),
                   (self, exact, low, high))

WEIR_INLINE bool are_finite(const double *estimates, const double *spreads, size_t lanes)
{
    int64_t unbounded = 0;
#pragma omp simd reduction(| : unbounded)
    for (size_t lane = 0; lane < lanes; lane++)
        unbounded |= fabs(estimates[lane]) + spreads[lane] < far_from_overflow ? 0 : -1;
    return !unbounded;
}

/* Where every interval is finite, as nearly always, half of add_interval's tests fall away. */
WEIR_INLINE void add_finite(double *sums, size_t lanes, target exact, const double *estimates,
                            double factor, const double *spreads)
{
    double *misses = sums + exact.misses * lanes, *widths = sums + WIDTHS * lanes;
    WEIR_EACH_LANE(lane, lanes) {
        double reach = factor * spreads[lane];
        double low = estimates[lane] - reach, high = estimates[lane] + reach;
        double too_low = high < exact.least ? 1.0 : 0.0;
        misses[lane] += low > exact.most ? high_miss : too_low;
        widths[lane] += (high - low) * exact.scale;
    }
}

WEIR_INLINE void add_around(coverage_tally *tallies, size_t count, const target *exact,
                            const double *estimates, const double *factors, const double *spreads)
{
    size_t lanes = tallies->lanes;
    target aim = *exact;
    /* The tallies of all rates outgrow the near caches, and each is too short a run for the
     * processor to see coming. */
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < INFINITE * lanes; at += LANES_PER_LINE)
            __builtin_prefetch(tallies[i].sums + at, 1);
    bool finite = are_finite(estimates, spreads, lanes);
    for (size_t i = 0; i < count; i++) {
        double *sums = tallies[i].sums, factor = factors[i];
        count_question(&tallies[i], exact);
        if (finite && factor < far_from_overflow) {
            add_finite(sums, lanes, aim, estimates, factor, spreads);
            continue;
        }
        WEIR_EACH_LANE(lane, lanes) {
            double reach = factor * spreads[lane];
            add_interval(sums + lane, lanes, aim, estimates[lane] - reach, estimates[lane] + reach);
        }
    }
}
WEIR_KERNEL_CLONES(add_around,
                   (coverage_tally * tallies, size_t count, const target *exact,
                    const double *estimates, const double *factors, const double *spreads),
                   (tallies, count, exact, estimates, factors, spreads))

void coverage_tally_add(coverage_tally *self, double exact, const double *low, const double *high)
{
    if (isnan(exact))
        return;
    target aim = aim_at(self, exact);
    count_question(self, &aim);
    add_ends_on[self->kernel](self, &aim, low, high);
}

void coverage_tallies_add_around(coverage_tally *tallies, size_t count, double exact,
                                 const double *estimates, const double *factors,
                                 const double *spreads)
{
    if (isnan(exact))
        return;
    target aim = aim_at(tallies, exact);
    add_around_on[tallies->kernel](tallies, count, &aim, estimates, factors, spreads);
}

coverage_metrics coverage_tally_read(const coverage_tally *self, size_t lane)
{
    const double *sums = self->sums + lane;
    double nonempty = sums[MISSES * self->lanes], all = nonempty + sums[EMPTY_MISSES * self->lanes];
    double above = floor(all / high_miss), below = all - above * high_miss;
    double nonempty_misses = floor(nonempty / high_miss) + fmod(nonempty, high_miss);
    double nonempty_count = (double)(self->defined - self->empty);
    double infinite = sums[INFINITE * self->lanes], count = (double)self->defined;
    return (coverage_metrics){
        .coverage = quotient(count - below - above, count),
        .miss_low = quotient(below, count),
        .miss_high = quotient(above, count),
        .nonempty = quotient(nonempty_count - nonempty_misses, nonempty_count),
        .all_windows = count > 0 ? (double)(all == 0) : NAN,
        .half_width =
            quotient(sums[WIDTHS * self->lanes] / 2, count - (double)self->zeros - infinite),
        .infinite = (int64_t)infinite};
}
