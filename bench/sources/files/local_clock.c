/* A row takes the first of its two readings that keeps the rows as orderly as they have been. That
 * is only a guess until some row has had to take the second, so it is checked when the hour ends.
 */
#include "sources/files/local_clock.h"

#define REPEATED                                                                                   \
    "the local time %s occurs twice in %s, and the order of the rows does not tell which is "      \
    "meant; write the times with their offsets, or in UTC"

static __int128 directed(int64_t time, size_t direction)
{
    return direction ? -(__int128)time : time;
}

static void note_time(local_clock *self, int64_t time)
{
    self->has_ties |= self->seen && time == self->orders[0].latest;
    self->has_ties |= self->seen && -(__int128)time == self->orders[1].latest;
    for (size_t direction = 0; direction < 2; direction++) {
        time_order *order = &self->orders[direction];
        __int128 now = directed(time, direction);
        if (!self->seen || now > order->latest)
            order->latest = now;
        else if (order->latest - now > order->disorder)
            order->disorder = order->latest - now;
    }
    self->seen++;
}

/* Where no two rows have shared a time, as in hourly data, a time that comes again is a step. */
static bool fits(const local_clock *self, size_t direction, int64_t time)
{
    const time_order *order = &self->orders[direction];
    __int128 behind = order->latest - directed(time, direction);
    return !self->seen || (behind <= order->disorder && (behind || self->has_ties));
}

static void stop_in_doubt(const local_clock *self, file_scan *scan, size_t row)
{
    scan->why = self->doubt;
    scan->rows = row;
    scan->failed = true;
}

static int64_t choose_of_two(local_clock *self, file_scan *scan, size_t row, const int64_t times[2])
{
    if (!self->is_open) {
        self->is_open = true;
        self->stepped_back = self->is_due = false;
        self->repeat = times[0];
        self->length = times[1] - times[0];
    }
    size_t direction = self->orders[1].disorder < self->orders[0].disorder;
    int64_t first = times[direction], second = times[!direction];
    bool is_first = fits(self, direction, first);
    bool is_orderly = 2 * self->orders[direction].disorder < self->length &&
                      (is_first || fits(self, direction, second));
    self->stepped_back |= is_orderly && !is_first;

    if (scan->fates[row] == ROW_KEPT && (!self->is_due || !is_orderly)) {
        self->is_due = true;
        failure_set(&self->doubt, "%s: " REPEATED, scan_place(scan, row).text,
                    date_spell(first, scan->zone).text, zone_name(scan->zone));
        if (!is_orderly)
            stop_in_doubt(self, scan, row);
    }
    return is_first ? first : second;
}

int64_t local_clock_choose(local_clock *self, file_scan *scan, size_t row, const int64_t times[2],
                           size_t count)
{
    /* Further than disorder can take a row, on either side of both passes. */
    __int128 distance = (__int128)times[0] - self->repeat, reach = (__int128)3 * self->length;
    if (self->is_open && (distance > reach || distance < -reach)) {
        if (self->is_due && !self->stepped_back)
            stop_in_doubt(self, scan, row);
        self->is_open = false;
    }
    int64_t time =
        count == 2 && row < scan->rows ? choose_of_two(self, scan, row, times) : times[0];
    note_time(self, time);
    return time;
}

bool local_clock_finish(const local_clock *self, failure *why)
{
    return !self->is_open || !self->is_due || self->stepped_back ||
           fail(why, "%s", self->doubt.message);
}
