/* How often intervals hold the exact answer, and how wide they are. */
#ifndef BENCH_MEASURE_COVERAGE_H
#define BENCH_MEASURE_COVERAGE_H

#include "measure/lanes.h"

enum {
    COVERAGE_MAX_QUESTIONS = 1 << 26 /* above the most windows that a stream may have */
};

typedef struct {
    size_t lanes;
    weir_kernel kernel;
    int64_t defined, zeros; /* exact answers */
    double *sums;
    /* Set this while adding a window that holds no tuples, which most intervals cannot miss. */
    bool is_empty;
    int64_t empty;
} coverage_tally;

coverage_tally coverage_tally_make(arena *memory, size_t lanes, weir_kernel kernel);

/* One question's interval in each lane. One with an end that is NaN is infinite, and so covers. A
 * question whose exact answer is NaN is left out. */
void coverage_tally_add(coverage_tally *self, double exact, const double *low, const double *high);

/* The same for the intervals estimate +- factor * spread, with a factor for each of `count` tallies
 * that are alike. The first one's `is_empty` stands for all. */
void coverage_tallies_add_around(coverage_tally *tallies, size_t count, double exact,
                                 const double *estimates, const double *factors,
                                 const double *spreads);

static inline void coverage_tally_add_around(coverage_tally *self, double exact,
                                             const double *estimates, double factor,
                                             const double *spreads)
{
    coverage_tallies_add_around(self, 1, exact, estimates, &factor, spreads);
}

typedef struct {
    double coverage, miss_low, miss_high;
    double nonempty;    /* the coverage of the windows that hold tuples */
    double all_windows; /* 1 if none was missed, else 0 */
    double half_width;  /* relative; leaves out exact zeros and infinite intervals */
    int64_t infinite;   /* where the exact answer is not 0 */
} coverage_metrics;

coverage_metrics coverage_tally_read(const coverage_tally *self, size_t lane);

#endif
