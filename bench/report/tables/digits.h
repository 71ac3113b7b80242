/* Numbers for people to read. */
#ifndef BENCH_REPORT_TABLES_DIGITS_H
#define BENCH_REPORT_TABLES_DIGITS_H

#include "util/text.h"

/* Rounded to so many significant digits, though never to less than a whole number. */
number_text digits_rounded(double value, int significant);

/* A value of an axis: whole if it is short, as typed values are, else to four digits. */
number_text digits_of_setting(double value);

/* With every digit; "" for NaN. */
const char *digits_exact(arena *memory, double value);

/* "0.124 ± 0.013": both to the second digit of the half-width, or if `significant` is not 0, to so
 * many digits of the mean; a half-width that rounds to 0 is then left out. */
const char *digits_with_error(arena *memory, double mean, double low, double high, int significant);

#endif
