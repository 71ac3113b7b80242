#include "internal/normal.h"

#include <math.h>

double weir_normal_tail(double z)
{
    return 0.5 * erfc(z * 0.70710678118654752440);
}

/* Newton's method on the log of the tail. That is concave, and the Chernoff bound starts to the
 * right of the root, so the steps fall to it without overshooting. */
double weir_normal_upper(double tail)
{
    double sign = tail > 0.5 ? -1 : 1;
    double target = log(fmin(tail, 1 - tail));
    double z = sqrt(-2 * (target - log(0.5)));
    for (int round = 0; round < 40; round++) {
        double beyond = weir_normal_tail(z);
        double density = 0.39894228040143267794 * exp(-0.5 * z * z);
        double step = (log(beyond) - target) * beyond / density;
        if (!(step < -1e-16 * z))
            break;
        z += step;
    }
    return sign * z;
}
