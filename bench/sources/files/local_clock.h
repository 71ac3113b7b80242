/* Turns a column's local times into UTC. When the clocks are put back they show an hour twice. The
 * order of the rows then tells the two apart, provided that the times are seen to step back. */
#ifndef BENCH_SOURCES_FILES_LOCAL_CLOCK_H
#define BENCH_SOURCES_FILES_LOCAL_CLOCK_H

#include "sources/files/format.h"

/* How well the times so far rise. */
typedef struct {
    __int128 latest, disorder; /* the furthest that a time lay behind the latest before it */
} time_order;

/* Starts as {0}. It lasts from one file to the next, as the hour may. */
struct local_clock {
    uint64_t seen;
    bool has_ties;
    time_order orders[2]; /* of the times; and negated, for files with the newest first */

    bool is_open;              /* within a repeated hour */
    int64_t repeat, length;    /* a time in that hour, and how long it is */
    bool stepped_back, is_due; /* the second pass has begun; a kept row relies on that */
    failure doubt;             /* which names that row */
};

/* `times` are the `count` readings of the row's local time, 1 or 2. Rows that `where` dropped may
 * be shown too, for their order. Stops the scan if the order cannot choose. */
int64_t local_clock_choose(local_clock *self, file_scan *scan, size_t row, const int64_t times[2],
                           size_t count);

/* At the end of the stream: fails if it ends within a repeated hour that is still in doubt. */
bool local_clock_finish(const local_clock *self, failure *why);

#endif
