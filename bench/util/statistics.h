/* What a run and a report must compute alike: the report reads a mean's variance back from the
 * interval that the run stored. */
#ifndef BENCH_UTIL_STATISTICS_H
#define BENCH_UTIL_STATISTICS_H

#include <stddef.h>

/* Of every test. Intervals are for 1 - SIGNIFICANCE. */
#define SIGNIFICANCE 0.05

/* The half-width of Student's interval, in standard errors; NaN unless `freedom` is above 0. */
double student_factor(double freedom);

/* The value of rank ceil(count * share), among values that rise; NaN if there are none. */
double quantile_of_sorted(const double *values, size_t count, double share);

#endif
