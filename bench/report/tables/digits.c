#include "report/tables/digits.h"

#include <math.h>
#include <stdio.h>

static int magnitude(double value)
{
    return (int)floor(log10(fabs(value)));
}

number_text digits_rounded(double value, int significant)
{
    number_text spelled;
    if (fabs(value) < 1e15 && fabs(value) >= pow(10, significant - 1))
        snprintf(spelled.text, sizeof spelled.text, "%.0f", value);
    else
        snprintf(spelled.text, sizeof spelled.text, "%.*g", significant, value + 0.0);
    return spelled;
}

number_text digits_of_setting(double value)
{
    number_text whole = digits_rounded(value, 7);
    double read;
    bool is_short = parse_real(whole.text, &read) && fabs(read - value) <= 1e-12 * fabs(value);
    return is_short ? whole : digits_rounded(value, 4);
}

const char *digits_with_error(arena *memory, double mean, double low, double high)
{
    if (!isfinite(mean))
        return isnan(mean) ? "–" : mean > 0 ? "inf" : "-inf";
    double error = fmax(high - mean, mean - low);
    /* An error this small is the rounding of equal trials. */
    if (!isfinite(error) || error <= 1e-9 * fabs(mean))
        return arena_printf(memory, "%s", digits_rounded(mean, 4).text);

    int last = magnitude(error) - 1;
    if (round(error / pow(10, last)) >= 100)
        last++;
    if (last < -8 || fabs(mean) + error >= 1e15) {
        int decimals = fabs(mean) > error ? magnitude(mean) - last : 1;
        return arena_printf(memory, "%.*e ± %.1e", decimals, mean, error);
    }
    double unit = pow(10, last);
    int decimals = last < 0 ? -last : 0;
    return arena_printf(memory, "%.*f ± %.*f", decimals, round(mean / unit) * unit + 0.0, decimals,
                        round(error / unit) * unit);
}
