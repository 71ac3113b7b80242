#include "sources/files/numbers.h"

#include "util/exact.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_EXPONENT = 100000,
    MAX_POWER_OF_FIVE = 27 /* in 63 bits */
};

typedef unsigned __int128 wide;

static const uint64_t powers_of_five[MAX_POWER_OF_FIVE + 1] = {1,
                                                               5,
                                                               25,
                                                               125,
                                                               625,
                                                               3125,
                                                               15625,
                                                               78125,
                                                               390625,
                                                               1953125,
                                                               9765625,
                                                               48828125,
                                                               244140625,
                                                               1220703125,
                                                               6103515625,
                                                               30517578125,
                                                               152587890625,
                                                               762939453125,
                                                               3814697265625,
                                                               19073486328125,
                                                               95367431640625,
                                                               476837158203125,
                                                               2384185791015625,
                                                               11920928955078125,
                                                               59604644775390625,
                                                               298023223876953125,
                                                               1490116119384765625,
                                                               7450580596923828125};

/* Returns how many digits it took. */
static inline size_t take_digits(span *rest, bool in_fraction, decimal *number)
{
    const char *start = rest->start;
    for (; span_at_digit(*rest); rest->start++) {
        if (number->digits < UINT64_C(1000000000000000000)) {
            number->digits = number->digits * 10 + (uint64_t)(*rest->start - '0');
            number->exponent -= in_fraction;
        } else {
            number->truncated = true;
            number->exponent += !in_fraction;
        }
    }
    return (size_t)(rest->start - start);
}

/* Groups of three digits, which may follow groups of two as in India's 12,34,567. */
static inline bool take_groups(span *rest, char mark, size_t leading_digits, decimal *number)
{
    const char *const separators[] = {
        mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    size_t which = 0;
    while (which < LENGTH(separators) && !span_take(rest, separators[which]))
        which++;
    if (which == LENGTH(separators))
        return true;
    if (leading_digits > 3 || !number->digits ||
        number->digits < (leading_digits == 3   ? 100
                          : leading_digits == 2 ? 10
                                                : 1))
        return false;
    number->marked = which == 0;
    bool pairs_allowed = *separators[which] == ',' && leading_digits < 3;
    size_t count;
    do {
        count = take_digits(rest, false, number);
        if (count != 3 && !(count == 2 && pairs_allowed))
            return false;
        pairs_allowed &= count == 2;
    } while (span_take(rest, separators[which]));
    return count == 3;
}

/* Returns whether it was a minus. */
static inline bool take_sign(span *rest)
{
    return !span_at_digit(*rest) && !span_take(rest, "+") &&
           (span_take(rest, "-") || span_take(rest, "\u2212"));
}

static inline bool take_exponent(span *rest, decimal *number)
{
    if (!span_take(rest, "e") && !span_take(rest, "E"))
        return true;
    bool negative = take_sign(rest);
    if (!span_at_digit(*rest))
        return false;
    int exponent = 0;
    for (; span_at_digit(*rest); rest->start++)
        if (exponent < MAX_EXPONENT)
            exponent = exponent * 10 + (*rest->start - '0');
    number->exponent += negative ? -exponent : exponent;
    return true;
}

bool decimal_scan(span cell, char mark, decimal *number)
{
    if (span_length(cell) > MAX_NUMBER_BYTES)
        return false;
    decimal found = {.negative = take_sign(&cell)};
    size_t digits = take_digits(&cell, false, &found);
    if (span_length(cell) && *cell.start != mark && !take_groups(&cell, mark, digits, &found))
        return false;
    if (span_length(cell) && *cell.start == mark) {
        cell.start++;
        found.marked = true;
        digits += take_digits(&cell, true, &found);
    }
    if (!digits || !take_exponent(&cell, &found) || span_length(cell))
        return false;
    *number = found;
    return true;
}

enum {
    PLAIN_BYTES = MAX_NUMBER_BYTES + 32
};

/* Its size, as strtod reads it. Returns `plain`. */
static const char *spell_plainly(const decimal *number, span cell, char plain[PLAIN_BYTES])
{
    int length = 0;
    for (; span_length(cell) && *cell.start != 'e' && *cell.start != 'E'; cell.start++)
        if (span_at_digit(cell) && (length || *cell.start != '0'))
            plain[length++] = *cell.start;
    int dropped = number->truncated ? length - 19 : 0;
    snprintf(plain + length, PLAIN_BYTES - (size_t)length, "e%d", number->exponent - dropped);
    return plain;
}

/* digits / 10^places. The quotient keeps 63 bits and a sticky one, so it is rounded only once. */
static double divide_exactly(uint64_t digits, int places)
{
    int digits_shift = __builtin_clzll(digits);
    int divisor_shift = __builtin_clzll(powers_of_five[places]);
    uint64_t divisor = powers_of_five[places] << divisor_shift;
    wide dividend = (wide)(digits << digits_shift) << 63;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (wide)quotient * divisor != dividend;
    return ldexp((double)quotient, divisor_shift - digits_shift - 63 - places);
}

double decimal_to_real(const decimal *number, span cell)
{
    static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                           1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                           1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    int exponent = number->exponent;
    double size;
    char plain[PLAIN_BYTES];
    if (!number->digits)
        return 0;
    /* Both operands are exact, so one operation rounds correctly (Clinger, 1990). */
    if (number->digits <= UINT64_C(1) << 53 && abs(exponent) < (int)LENGTH(powers_of_ten))
        size = exponent < 0 ? (double)number->digits / powers_of_ten[-exponent]
                            : (double)number->digits * powers_of_ten[exponent];
    else if (!number->truncated && exponent <= 0 && exponent >= -MAX_POWER_OF_FIVE)
        size = divide_exactly(number->digits, -exponent);
    else
        size = strtod(spell_plainly(number, cell, plain), NULL);
    return number->negative ? -size : size;
}

double decimal_remainder(const decimal *number, span cell, double value)
{
    if (!may_be_rounded(value))
        return 0;
    char plain[PLAIN_BYTES];
    long double size = number->exponent || number->truncated
                           ? strtold(spell_plainly(number, cell, plain), NULL)
                           : (long double)number->digits;
    return remainder_of(number->negative ? -size : size, value);
}

/* A unit is factor * 10^exponent nanoseconds. */
static const struct {
    uint64_t factor;
    int exponent;
} units[] = {
    [TIME_UNIT_UNSTATED] = {1, 9}, [TIME_UNIT_NS] = {1, 0},    [TIME_UNIT_US] = {1, 3},
    [TIME_UNIT_MS] = {1, 6},       [TIME_UNIT_S] = {1, 9},     [TIME_UNIT_M] = {60, 9},
    [TIME_UNIT_H] = {3600, 9},     [TIME_UNIT_D] = {86400, 9},
};

static wide power_of_ten(int exponent)
{
    return (wide)powers_of_five[exponent] << exponent;
}

bool decimal_to_time(const decimal *number, time_unit unit, int64_t *time)
{
    if (unit == TIME_UNIT_SPREADSHEET) {
        double days = (double)number->digits * pow(10, number->exponent);
        return real_to_time(number->negative ? -days : days, unit, time);
    }
    wide size = (wide)number->digits * units[unit].factor;
    int exponent = number->exponent + units[unit].exponent;
    if (!size || exponent < -MAX_POWER_OF_FIVE)
        size = 0;
    else if (exponent < 0)
        size = (size + power_of_ten(-exponent) / 2) / power_of_ten(-exponent);
    else if (exponent > 18 || size > INT64_MAX)
        return false;
    else
        size *= power_of_ten(exponent);
    if (size > INT64_MAX)
        return false;
    *time = number->negative ? -(int64_t)size : (int64_t)size;
    return true;
}

size_t reals_to_times(const double *numbers, size_t count, time_unit unit, int64_t *times)
{
    bool is_serial = unit == TIME_UNIT_SPREADSHEET;
    unit = is_serial ? TIME_UNIT_MS : unit;
    int64_t scale = (int64_t)(units[unit].factor * power_of_ten(units[unit].exponent));
    for (size_t i = 0; i < count; i++) {
        /* Spreadsheets keep milliseconds, and their day 25569 is 1 January 1970. */
        double number = is_serial ? round((numbers[i] - 25569) * 86400e3) : numbers[i];
        if (!(fabs(number) * (double)scale < 9.2e18))
            return i;
        int64_t whole = (int64_t)number;
        times[i] = whole * scale + llrint((number - (double)whole) * (double)scale);
    }
    return count;
}

bool real_to_time(double number, time_unit unit, int64_t *time)
{
    return reals_to_times(&number, 1, unit, time);
}
