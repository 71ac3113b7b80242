/* Whether some numbers could come from a normal distribution. */
#ifndef BENCH_MEASURE_NORMALITY_H
#define BENCH_MEASURE_NORMALITY_H

#include <stddef.h>

/* All NaN for fewer than 5 numbers, or if they are all equal. Both p-values assume that the numbers
 * are independent. */
typedef struct {
    double distance;     /* the largest gap between their distribution and the fitted normal one */
    double ks_p;         /* as if its mean and sd had been known; so it rejects too seldom */
    double lilliefors_p; /* allows for fitting them */
} normality;

normality normality_test(double *values, size_t count); /* sorts them */

#endif
