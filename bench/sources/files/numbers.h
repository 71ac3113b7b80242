/* Numbers as tables spell them: 1234.5, 1.2e3, 1,234.5, 1.234,5, 1 234,5 or 1'234.5. */
#ifndef BENCH_SOURCES_FILES_NUMBERS_H
#define BENCH_SOURCES_FILES_NUMBERS_H

#include "sources/options.h"
#include "util/span.h"

enum {
    MAX_NUMBER_BYTES = 400
};

/* digits * 10^exponent, exactly unless `truncated`. */
typedef struct {
    uint64_t digits;
    int exponent;
    bool negative;
    bool truncated; /* there were more than 19 significant digits */
    bool marked;    /* it holds a point or a comma */
} decimal;

/* Reads all of `cell`. `mark` is '.' or ',', and the other of the two may group digits. */
bool decimal_scan(span cell, char mark, decimal *number);

/* The nearest double, which may be infinite. `cell` is what was scanned. */
double decimal_to_real(const decimal *number, span cell);

/* What that double, `value`, leaves out: see util/exact.h. */
double decimal_remainder(const decimal *number, span cell, double value);

/* Each gives the nearest nanosecond, and fails if that does not fit. */
bool decimal_to_time(const decimal *number, time_unit unit, int64_t *time);
bool real_to_time(double number, time_unit unit, int64_t *time);

/* The same for many. Returns how many come before the first that fails. */
size_t reals_to_times(const double *numbers, size_t count, time_unit unit, int64_t *times);

#endif
