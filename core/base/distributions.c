/* Student's t and Fisher's F, through the continued fraction of the incomplete beta function
 * (Abramowitz and Stegun, 26.5.8). libm's lgamma writes to a global, so Stirling's series stands
 * in for it. */
#include "internal/distributions.h"

#include <math.h>

#define TWO_PI 6.28318530717958647693

/* log Gamma(x) less Stirling's approximation. Small x are first carried up by the recurrence. */
static double stirling_error(double x)
{
    double carried = 0;
    while (x < 12) {
        carried += (x + 0.5) * log1p(1 / x) - 1;
        x += 1;
    }
    double inverse_square = 1 / (x * x);
    double series = 1. / 1260 - inverse_square * (1. / 1680 - inverse_square / 1188);
    return carried + (1. / 12 - inverse_square * (1. / 360 - inverse_square * series)) / x;
}

/* x^a y^b / B(a, b), arranged so that large a and b do not cancel. */
static double beta_kernel(double x, double y, double a, double b)
{
    double total = a + b;
    return sqrt(a * b / (TWO_PI * total)) *
           exp(a * log(x * total / a) + b * log(y * total / b) + stirling_error(total) -
               stirling_error(a) - stirling_error(b));
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* Lentz's method. Below the mean it takes about sqrt(max(a, b)) terms at worst. */
static double beta_fraction(double x, double a, double b)
{
    double forward = 1, backward = 0, value = 1;
    for (int index = 1; index < 1000000; index++) {
        double half = floor(index / 2.0);
        double top = index % 2 ? -(a + half) * (a + b + half) : half * (b - half);
        double term = top * x / ((a + index - 1) * (a + index));
        backward = 1 / away_from_zero(1 + term * backward);
        forward = away_from_zero(1 + term / forward);
        value *= forward * backward;
        if (index % 2 && !(fabs(forward * backward - 1) > 1e-15))
            break;
    }
    return 1 / value;
}

/* y is 1 - x, which the callers know more exactly than a subtraction would. */
static double beta_below(double x, double y, double a, double b)
{
    if (x <= 0 || y <= 0)
        return x > 0;
    double kernel = beta_kernel(x, y, a, b);
    if (x < (a + 1) / (a + b + 2))
        return kernel * beta_fraction(x, a, b) / a;
    return 1 - kernel * beta_fraction(y, b, a) / b;
}

double weir_beta_below(double x, double a, double b)
{
    return beta_below(x, 1 - x, a, b);
}

double weir_beta_above(double x, double a, double b)
{
    return beta_below(1 - x, x, b, a);
}

double weir_fisher_tail(double ratio, double top_freedom, double bottom_freedom)
{
    double odds = ratio * top_freedom / bottom_freedom;
    return beta_below(1 / (1 + odds), 1 / (1 + 1 / odds), bottom_freedom / 2, top_freedom / 2);
}

double weir_student_tail(double t, double freedom)
{
    double beyond = weir_fisher_tail(t * t, 1, freedom) / 2;
    return t < 0 ? 1 - beyond : beyond;
}
