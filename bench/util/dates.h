/* Dates, as nanoseconds since the start of 1970 in UTC. */
#ifndef BENCH_UTIL_DATES_H
#define BENCH_UTIL_DATES_H

#include "util/zone.h"

typedef enum {
    DATE_ORDER_AUTO,
    DATE_ORDER_DMY,
    DATE_ORDER_MDY,
    DATE_ORDER_YMD
} date_order;

/* One date that a user typed, in any spelling that has only one reading. */
bool date_parse(const char *spelling, const time_zone *zone, int64_t *time, failure *why);

/* In local time and to the second, as 2020-03-04T15:30:00. */
typedef struct {
    char text[32];
} date_text;
date_text date_spell(int64_t time, const time_zone *zone);

/* Whole seconds are exact. Today's dates resolve 0.24 microseconds. */
static inline double time_in_seconds(int64_t time)
{
    int64_t whole = time / SECOND;
    return (double)whole + (double)(time % SECOND) / 1e9;
}

#endif
