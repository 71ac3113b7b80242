#include "measure/errors.h"

enum {
    ABSOLUTE,
    SQUARED,
    SIGNED,
    RELATIVE,
    MISSING,
    MISSING_AT_ZERO,
    UNPAIRED_OWN,      /* absolute errors where the baseline has no estimate */
    UNPAIRED_BASELINE, /* the baseline's, where this method has none */
    EXCEEDED           /* one for each epsilon */
};

error_tally error_tally_make(arena *memory, size_t lanes, const double *epsilons,
                             size_t epsilon_count, weir_kernel kernel)
{
    return (error_tally){lanes, epsilons, epsilon_count, kernel,
                         .sums = lane_arrays(memory, EXCEEDED + epsilon_count, lanes)};
}

WEIR_INLINE void add_lanes(const error_tally *self, double exact, const double *estimates,
                           const double *baseline, bool *has_gaps)
{
    size_t lanes = self->lanes;
    double *sums = self->sums, scale = exact != 0 ? 1 / fabs(exact) : 0;
    int64_t gaps = 0;
#pragma omp simd reduction(| : gaps)
    for (size_t lane = 0; lane < lanes; lane++) {
        double error = isnan(estimates[lane]) ? 0 : estimates[lane] - exact;
        sums[ABSOLUTE * lanes + lane] += fabs(error);
        sums[SQUARED * lanes + lane] += error * error;
        sums[SIGNED * lanes + lane] += error;
        sums[RELATIVE * lanes + lane] += fabs(error) * scale;
        gaps |= isunordered(estimates[lane], baseline[lane]) ? -1 : 0;
    }
    *has_gaps = gaps != 0;
    for (size_t i = 0; exact != 0 && i < self->epsilon_count; i++) {
        double tolerated = self->epsilons[i] * fabs(exact);
        double *exceeded = sums + (EXCEEDED + i) * lanes;
        WEIR_EACH_LANE(lane, lanes)
            exceeded[lane] += fabs(estimates[lane] - exact) <= tolerated ? 0.0 : 1.0;
    }
}
WEIR_KERNEL_CLONES(add_lanes,
                   (const error_tally *self, double exact, const double *estimates,
                    const double *baseline, bool *has_gaps),
                   (self, exact, estimates, baseline, has_gaps))

static void add_gaps(error_tally *self, double exact, const double *estimates,
                     const double *baseline)
{
    size_t lanes = self->lanes;
    for (size_t lane = 0; lane < lanes; lane++) {
        double *sums = self->sums + lane;
        bool own_gap = isnan(estimates[lane]), baseline_gap = isnan(baseline[lane]);
        sums[MISSING * lanes] += own_gap;
        sums[MISSING_AT_ZERO * lanes] += own_gap && exact == 0;
        if (own_gap && !baseline_gap)
            sums[UNPAIRED_BASELINE * lanes] += fabs(baseline[lane] - exact);
        if (baseline_gap && !own_gap)
            sums[UNPAIRED_OWN * lanes] += fabs(estimates[lane] - exact);
    }
}

void error_tally_add(error_tally *self, double exact, const double *estimates,
                     const double *baseline)
{
    if (isnan(exact)) {
        self->undefined++;
        return;
    }
    self->defined++;
    self->zeros += exact == 0;
    if (!baseline)
        baseline = estimates;
    bool has_gaps;
    add_lanes_on[self->kernel](self, exact, estimates, baseline, &has_gaps);
    if (has_gaps)
        add_gaps(self, exact, estimates, baseline);
}

static double sum_of(const error_tally *self, size_t array, size_t lane)
{
    return self->sums[array * self->lanes + lane];
}

static double mean_relative_error(const error_tally *self, size_t lane)
{
    double missing = sum_of(self, MISSING, lane) - sum_of(self, MISSING_AT_ZERO, lane);
    return quotient(sum_of(self, RELATIVE, lane), (double)(self->defined - self->zeros) - missing);
}

error_metrics error_tally_read(const error_tally *self, const error_tally *baseline, size_t lane)
{
    double answered = (double)self->defined - sum_of(self, MISSING, lane);
    error_metrics found = {.mre = mean_relative_error(self, lane),
                           .mae = quotient(sum_of(self, ABSOLUTE, lane), answered),
                           .rmse = sqrt(quotient(sum_of(self, SQUARED, lane), answered)),
                           .bias = quotient(sum_of(self, SIGNED, lane), answered),
                           .error_ratio = NAN,
                           .improvement = NAN,
                           .missing = (int64_t)sum_of(self, MISSING, lane)};
    if (baseline) {
        found.error_ratio =
            quotient(sum_of(self, ABSOLUTE, lane) - sum_of(self, UNPAIRED_OWN, lane),
                     sum_of(baseline, ABSOLUTE, lane) - sum_of(self, UNPAIRED_BASELINE, lane));
        found.improvement = 1 - quotient(found.mre, mean_relative_error(baseline, lane));
    }
    return found;
}

double error_tally_exceed(const error_tally *self, size_t epsilon_index, size_t lane)
{
    return quotient(sum_of(self, EXCEEDED + epsilon_index, lane),
                    (double)(self->defined - self->zeros));
}
