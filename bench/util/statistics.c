#include "util/statistics.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

double student_factor(double freedom)
{
    return freedom > 0 ? gsl_cdf_tdist_Qinv(SIGNIFICANCE / 2, freedom) : NAN;
}

double quantile_of_sorted(const double *values, size_t count, double share)
{
    /* 100 * 0.07 rounds to a little above 7, which is still rank 7. */
    size_t rank = (size_t)fmax(ceil((double)count * share - 1e-9), 1);
    return count ? values[rank - 1] : NAN;
}
