#include "util/dates.h"

#include "util/date_scan.h"

#include <stdio.h>
#include <time.h>

bool date_parse(const char *spelling, const time_zone *zone, int64_t *time, failure *why)
{
    written_date date;
    int64_t shown, times[2];
    if (!date_scan(span_trim(span_of(spelling)), &date) || date.needs_order ||
        !date_to_time(&date, DATE_ORDER_AUTO, &shown))
        return fail(why, "'%.60s' is not a date such as 2020-03-04 or 2020-03-04T15:30:00+01:00",
                    spelling);
    size_t count = date_place(&date, shown, zone, times, why);
    /* A day starts even where the clocks skip or repeat its midnight. */
    if (count != 1 && !*date.abbreviation && !date.clock) {
        *time = zone_day_start(zone, shown / DAY);
        return true;
    }
    if (count == 2)
        failure_set(why, "occurs twice in %s; add its offset from UTC", zone_name(zone));
    *time = times[0];
    return count == 1 || fail(why, "'%.60s' %s", spelling, why->message);
}

date_text date_spell(int64_t time, const time_zone *zone)
{
    date_text spelling;
    struct tm parts;
    gmtime_r(&(time_t){divide_down(time, SECOND) + zone_offset(zone, time) / SECOND}, &parts);
    strftime(spelling.text, sizeof spelling.text, "%Y-%m-%dT%H:%M:%S", &parts);
    return spelling;
}
