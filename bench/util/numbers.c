/* Numbers as configs and command lines write them. */
#include "util/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

number_text spell_number(double value)
{
    number_text spelling;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        if (strtod(spelling.text, NULL) == value)
            break;
    }
    return spelling;
}

/* strtod alone would take hexadecimal, "inf" and leading spaces. */
static size_t decimal_length(const char *string)
{
    return strspn(string, "0123456789+-.eE");
}

bool parse_real(const char *string, double *value)
{
    char *end;
    *value = strtod(string, &end);
    return end != string && !*end && !string[decimal_length(string)] && isfinite(*value);
}

bool parse_unsigned(const char *string, uint64_t *value)
{
    if (*string && !string[strspn(string, "0123456789")]) {
        errno = 0;
        *value = strtoull(string, NULL, 10);
        return errno == 0;
    }
    double real;
    if (!parse_real(string, &real) || real != floor(real) || real < 0 || real >= 0x1p64)
        return false;
    *value = (uint64_t)real;
    return true;
}

bool parse_integer(const char *string, int64_t *value)
{
    bool negative = *string == '-';
    const char *digits = string + (negative || *string == '+');
    uint64_t magnitude;
    if (*digits == '+' || *digits == '-' || !parse_unsigned(digits, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool parse_duration(const char *string, int64_t *nanoseconds)
{
    static const struct {
        const char *name;
        long double nanoseconds;
    } units[] = {{"ns", 1},   {"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
                 {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}};

    char *end;
    long double amount = strtold(string, &end);
    if (end == string || end != string + decimal_length(string))
        return false;
    const char *unit = amount == 0 && !*end ? "s" : end + strspn(end, " ");
    for (size_t i = 0; i < LENGTH(units); i++) {
        if (string_equal(unit, units[i].name) && fabsl(amount * units[i].nanoseconds) < 9e18L) {
            *nanoseconds = llroundl(amount * units[i].nanoseconds);
            return true;
        }
    }
    return false;
}
