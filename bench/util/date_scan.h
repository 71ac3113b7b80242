/* Dates as ISO 8601, logs and spreadsheets spell them. */
#ifndef BENCH_UTIL_DATE_SCAN_H
#define BENCH_UTIL_DATE_SCAN_H

#include "util/dates.h"
#include "util/span.h"

#include <stdint.h>

/* A date whose parts have yet to be told apart. */
typedef struct {
    struct {
        int number;
        size_t digits; /* 0 for a month's name */
    } parts[3];
    bool needs_order; /* as 03/04/2020 does, and 2020-03-04 or 4 Mar 2020 does not */
    bool dotted;
    int64_t clock;        /* nanoseconds from that day's midnight, less any offset */
    bool has_offset;      /* or Z, UTC or GMT */
    char abbreviation[8]; /* any other zone's, such as CET; "" beside an offset */
} written_date;

/* Reads all of `cell`. Digits alone count, as in 20200304. */
bool date_scan(span cell, written_date *date);

/* Fails if in that order it is no day of the years 1678 to 2261, which nanoseconds can hold. */
bool date_to_time(const written_date *date, date_order order, int64_t *time);

/* The times that it may stand for, given what date_to_time made of it. Returns how many there are.
 * If none, `why` ends a sentence about the date. */
size_t date_place(const written_date *date, int64_t shown, const time_zone *zone, int64_t times[2],
                  failure *why);

#endif
