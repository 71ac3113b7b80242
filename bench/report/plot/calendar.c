/* The ticks of an axis of dates. They fall on round times of the source's clock. */
#include "report/plot/scale.h"

#include "util/dates.h"

#include <math.h>
#include <time.h>

#define HOUR 3600.0
#define WHOLE_DAY (24 * HOUR)
#define MONTH (30.4375 * WHOLE_DAY) /* the mean one */

/* What the zone's clocks show at a place on the axis, as seconds since 1970. */
static double local_time(const scale *self, double place)
{
    double time = self->origin + place;
    return time + time_in_seconds(zone_offset(self->zone, (int64_t)time * SECOND));
}

static double place_of(const scale *self, double local)
{
    double guess = local - self->origin;
    for (int round = 0; round < 2; round++)
        guess += local - local_time(self, guess);
    return guess;
}

static struct tm split(double local)
{
    time_t whole = (time_t)floor(local);
    struct tm parts = {0};
    gmtime_r(&whole, &parts);
    return parts;
}

typedef enum {
    AS_YEAR,
    AS_MONTH,
    AS_DAY,
    AS_DATE,
    AS_MINUTE,
    AS_SECOND
} date_form;

static const char *spell(arena *memory, double local, date_form form)
{
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                         "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    struct tm at = split(local);
    switch (form) {
    case AS_YEAR:
        return arena_printf(memory, "%d", at.tm_year + 1900);
    case AS_MONTH:
        return months[at.tm_mon];
    case AS_DAY:
        return arena_printf(memory, "%d %s", at.tm_mday, months[at.tm_mon]);
    case AS_DATE:
        return arena_printf(memory, "%d %s %d", at.tm_mday, months[at.tm_mon], at.tm_year + 1900);
    case AS_MINUTE:
        return arena_printf(memory, "%02d:%02d", at.tm_hour, at.tm_min);
    default:
        return arena_printf(memory, "%02d:%02d:%02d", at.tm_hour, at.tm_min, at.tm_sec);
    }
}

static double choose_step(double least)
{
    static const double steps[] = {1,
                                   2,
                                   5,
                                   10,
                                   15,
                                   30,
                                   60,
                                   120,
                                   300,
                                   600,
                                   900,
                                   1800,
                                   HOUR,
                                   2 * HOUR,
                                   3 * HOUR,
                                   6 * HOUR,
                                   12 * HOUR,
                                   WHOLE_DAY,
                                   2 * WHOLE_DAY,
                                   4 * WHOLE_DAY,
                                   7 * WHOLE_DAY,
                                   14 * WHOLE_DAY,
                                   MONTH,
                                   2 * MONTH,
                                   3 * MONTH,
                                   6 * MONTH,
                                   12 * MONTH,
                                   24 * MONTH,
                                   60 * MONTH,
                                   120 * MONTH,
                                   240 * MONTH,
                                   600 * MONTH,
                                   1200 * MONTH};
    size_t i = 0;
    while (i + 1 < LENGTH(steps) && steps[i] < least)
        i++;
    return steps[i];
}

/* Tick number `index`, counted from the last one before the axis starts. */
static double tick_time(double first, double step, int index)
{
    if (step < MONTH) {
        double monday = step >= WHOLE_DAY ? 4 * WHOLE_DAY : 0; /* 5 January 1970 */
        return monday + (floor((first - monday) / step) + index) * step;
    }
    struct tm start = split(first);
    int months = (int)round(step / MONTH);
    int month = (((start.tm_year + 1900) * 12 + start.tm_mon) / months + index) * months;
    return (double)timegm(
        &(struct tm){.tm_year = month / 12 - 1900, .tm_mon = month % 12, .tm_mday = 1});
}

void calendar_add_ticks(arena *memory, const scale *self, double room, tick_list *ticks)
{
    double first = local_time(self, self->low), last = local_time(self, self->high);
    double step = choose_step((self->high - self->low) / room);
    bool one_year = split(first).tm_year == split(last).tm_year;
    for (int index = 0; ticks->count < MAX_TICKS; index++) {
        double local = tick_time(first, step, index);
        if (local > last)
            break;
        bool midnight = fmod(local, WHOLE_DAY) == 0;
        bool new_year = midnight && split(local).tm_yday == 0;
        date_form form = step >= 12 * MONTH || (step >= MONTH && new_year && !one_year) ? AS_YEAR
                         : step >= MONTH                                                ? AS_MONTH
                         : midnight                                                     ? AS_DAY
                         : step >= 60                                                   ? AS_MINUTE
                                                                                        : AS_SECOND;
        if (local >= first)
            ticks->items[ticks->count++] =
                (tick){place_of(self, local), spell(memory, local, form)};
    }
}

const char *calendar_label(arena *memory, const scale *self, double low, double high)
{
    double first = local_time(self, low), last = local_time(self, high);
    bool long_span = high - low > 3 * WHOLE_DAY;
    date_form form = long_span ? AS_YEAR : AS_DATE;
    const char *from = spell(memory, first, form), *to = spell(memory, last, form);
    const char *span = string_equal(from, to) ? from : arena_printf(memory, "%s to %s", from, to);
    return long_span ? arena_printf(memory, "date (%s)", span)
                     : arena_printf(memory, "time (%s, %s)", span,
                                    self->zone ? zone_name(self->zone) : "UTC");
}
