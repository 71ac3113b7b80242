#include "measure/coverage.h"

enum {
    MISSES, /* 1 for each that is too low, and `high_miss` for each that is too high */
    WIDTHS,
    INFINITE,
    EMPTY_MISSES, /* as MISSES, which leaves these out */
    ARRAYS
};

/* Moving these arrays is most of the cost of scoring, so two counts share one. */
static const double high_miss = COVERAGE_MAX_QUESTIONS;

/* On constant values an interval has no width, and must not miss by the rounding of a sum. */
static const double rounding = 1e-12;

coverage_tally coverage_tally_make(arena *memory, size_t lanes, weir_kernel kernel)
{
    return (coverage_tally){lanes, kernel, .sums = lane_arrays(memory, ARRAYS, lanes)};
}

typedef struct {
    double least, most; /* the exact answer, give or take rounding */
    double scale;       /* turns a width into a relative one; 0 if there is none */
    size_t misses;      /* the array that counts them */
} target;

static target aim_at(coverage_tally *self, double exact)
{
    self->defined++;
    self->zeros += exact == 0;
    self->empty += self->is_empty;
    double slack = rounding * fabs(exact);
    return (target){exact - slack, exact + slack, exact != 0 ? 1 / fabs(exact) : 0,
                    self->is_empty ? EMPTY_MISSES : MISSES};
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

WEIR_INLINE void add_around(coverage_tally *self, const target *exact, const double *estimates,
                            double factor, const double *spreads)
{
    size_t lanes = self->lanes;
    double *sums = self->sums;
    target aim = *exact;
    WEIR_EACH_LANE(lane, lanes) {
        double reach = factor * spreads[lane];
        add_interval(sums + lane, lanes, aim, estimates[lane] - reach, estimates[lane] + reach);
    }
}
WEIR_KERNEL_CLONES(add_around,
                   (coverage_tally * self, const target *exact, const double *estimates,
                    double factor, const double *spreads),
                   (self, exact, estimates, factor, spreads))

void coverage_tally_add(coverage_tally *self, double exact, const double *low, const double *high)
{
    if (isnan(exact))
        return;
    target aim = aim_at(self, exact);
    add_ends_on[self->kernel](self, &aim, low, high);
}

void coverage_tally_add_around(coverage_tally *self, double exact, const double *estimates,
                               double factor, const double *spreads)
{
    if (isnan(exact))
        return;
    target aim = aim_at(self, exact);
    add_around_on[self->kernel](self, &aim, estimates, factor, spreads);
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
