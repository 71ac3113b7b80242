/* Whether the CLT can be trusted, from the sums of the squares and cubes of the kept values.
 *
 * The error of a total has the skewness S3 / S2^1.5, as that of S2^3 / S3^2 equal values would. One
 * sample's S3 is too noisy, so both are averaged over the latest windows. Symmetric values have no
 * skew and still need enough tuples, so their count is a cap. It cannot see a giant that was never
 * sampled. Time and space are constant. */
#include "bounds/describe.h"

void weir_clt_check_add(weir_clt_check *check, double rate, const double *values, size_t count)
{
    if (rate == 1)
        return;
    check->shed = true;
    weir_bound_moments added = weir_bound_moments_of(values, count);
    if (!check->centred) {
        double weight = weir_error_weight(rate);
        added = (weir_bound_moments){added.count,          added.sum * weight,
                                     added.least * weight, added.greatest * weight,
                                     added.sd * weight,    added.skewness};
    }
    check->open = weir_bound_moments_join(check->open, added);
}

double weir_clt_check_push(weir_clt_check *check, const weir_bound_moments *window)
{
    size_t newest = check->windows++ % WEIR_CLT_WINDOWS;
    double centre = check->centred ? weir_bound_mean(window) : 0;
    double unit = weir_larger(centre - window->least, window->greatest - centre);
    weir_bound_powers powers = weir_bound_powers_of(window, centre, unit > 0 ? unit : 1);
    check->counts[newest] = window->count;
    check->squares[newest] = unit * sqrt(powers.squares);
    check->cubes[newest] = unit * cbrt(powers.cubes);

    double largest = 0, count = 0, squares = 0, cubes = 0;
    for (size_t i = 0; i < WEIR_CLT_WINDOWS; i++) {
        largest = weir_larger(largest, check->squares[i]);
        count += check->counts[i];
    }
    double scale = largest > 0 ? 1 / largest : 0;
    for (size_t i = 0; i < WEIR_CLT_WINDOWS; i++) {
        double second = check->squares[i] * scale, third = check->cubes[i] * scale;
        squares += second * second;
        cubes += third * third * third;
    }
    double windows = weir_smaller((double)check->windows, WEIR_CLT_WINDOWS);
    /* With no spread at all the quotient is NaN, which leaves the count. */
    return weir_smaller(squares * squares * squares / (cubes * cubes), count) / windows;
}

bool weir_clt_check_close(weir_clt_check *check)
{
    bool distrusted = check->shed && weir_clt_check_push(check, &check->open) < WEIR_CLT_ENOUGH;
    check->open = (weir_bound_moments){0};
    check->shed = false;
    return distrusted;
}
