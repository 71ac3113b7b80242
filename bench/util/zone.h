/* Time zones, from the system's zone data. Times are nanoseconds since the start of 1970 in UTC. A
 * local time is what the zone's clocks show, counted likewise. A NULL zone is UTC. */
#ifndef BENCH_UTIL_ZONE_H
#define BENCH_UTIL_ZONE_H

#include "util/failure.h"

#include <stddef.h>
#include <stdint.h>

#define SECOND INT64_C(1000000000)
#define DAY (86400 * SECOND)

/* a / b, rounded down. b is positive. */
static inline int64_t divide_down(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

typedef struct time_zone time_zone;

/* By its IANA name. It lasts as long as the program. The first call for a name sets the variable TZ
 * for a moment, so no other thread may be running. */
const time_zone *zone_find(const char *name, failure *why);

const char *zone_name(const time_zone *zone);

/* Of its rules, which a new release of the zone data may change. */
uint64_t zone_digest(const time_zone *zone);

/* What to add to a time for the local time. */
int64_t zone_offset(const time_zone *zone, int64_t time);

/* When the clocks show `local`, earliest first. Returns how often: never if they jump over it, and
 * twice if they are put back across it. */
size_t zone_times_of(const time_zone *zone, int64_t local, int64_t times[2]);

/* The offset that the zone means by an abbreviation such as CET, as of the use of it that is
 * nearest to `time`. False if it has never used it. */
bool zone_offset_called(const time_zone *zone, const char *abbreviation, int64_t time,
                        int64_t *offset);

/* Local days are numbered from 1 January 1970. Each lasts until the next one starts. */
int64_t zone_day_of(const time_zone *zone, int64_t time);
int64_t zone_day_start(const time_zone *zone, int64_t day);

#endif
