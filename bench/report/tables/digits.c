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

const char *digits_exact(arena *memory, double value)
{
    return isnan(value) ? "" : arena_printf(memory, "%s", spell_number(value).text);
}

/* The power of ten of the last of so many digits, once the value is rounded to them. */
static int last_place(double value, int significant)
{
    int last = magnitude(value) - significant + 1;
    return last + (round(fabs(value) / pow(10, last)) >= pow(10, significant));
}

const char *digits_with_error(arena *memory, double mean, double low, double high, int significant)
{
    if (!isfinite(mean))
        return isnan(mean) ? "–" : mean > 0 ? "inf" : "-inf";
    double error = fmax(high - mean, mean - low);
    /* An error this small is the rounding of equal trials. */
    bool has_error = isfinite(error) && error > 1e-9 * fabs(mean);
    if (!has_error && (!significant || mean == 0))
        return arena_printf(memory, "%s", digits_rounded(mean, 4).text);

    int last = significant && mean != 0 ? last_place(mean, significant) : last_place(error, 2);
    error = has_error ? error : 0;
    if (last < -8 || fabs(mean) + error >= 1e15) {
        int decimals = fabs(mean) > error ? magnitude(mean) - last : 1;
        return has_error
                   ? arena_printf(memory, "%.*e ± %.1e", decimals > 0 ? decimals : 0, mean, error)
                   : arena_printf(memory, "%.*e", significant - 1, mean);
    }
    double unit = pow(10, last);
    int decimals = last < 0 ? -last : 0;
    const char *rounded = arena_printf(memory, "%.*f", decimals, round(mean / unit) * unit + 0.0);
    return round(error / unit) > 0
               ? arena_printf(memory, "%s ± %.*f", rounded, decimals, round(error / unit) * unit)
               : rounded;
}
