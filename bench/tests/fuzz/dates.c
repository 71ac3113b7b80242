/* One cell, as a date, a number and a key. */
#include "sources/files/identity.h"
#include "sources/files/numbers.h"
#include "tests/fuzz/fuzz.h"

#include "util/date_scan.h"
#include <math.h>

static void read_as_number(span cell, char mark)
{
    decimal number;
    int64_t time;
    if (!decimal_scan(cell, mark, &number))
        return;
    double value = decimal_to_real(&number, cell);
    for (time_unit unit = TIME_UNIT_UNSTATED; unit <= TIME_UNIT_SPREADSHEET; unit++) {
        decimal_to_time(&number, unit, &time);
        real_to_time(value, unit, &time);
    }
    require(fabs(decimal_remainder(&number, cell, value)) <= 2048);
    char *spelling = string_printf("%.*s", (int)span_length(cell), cell.start), *end;
    double expected = strtod(spelling, &end);
    require(mark != '.' || *end || value == expected);
    free(spelling);
}

static void place_in_zone(const written_date *date, int64_t shown)
{
    failure why;
    const time_zone *zone = zone_find("America/Sao_Paulo", &why);
    int64_t times[2];
    for (size_t i = date_place(date, shown, zone, times, &why); i--;) {
        int64_t day = zone_day_of(zone, times[i]);
        require(zone_day_start(zone, day) <= times[i] && times[i] < zone_day_start(zone, day + 1));
        require(date->has_offset || *date->abbreviation ||
                times[i] + zone_offset(zone, times[i]) == shown);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    span cell = {(const char *)bytes, (const char *)bytes + count};
    written_date date;
    int64_t time;
    if (date_scan(cell, &date))
        for (date_order order = DATE_ORDER_AUTO; order <= DATE_ORDER_YMD; order++)
            if (date_to_time(&date, order, &time))
                place_in_zone(&date, time);
    read_as_number(cell, '.');
    read_as_number(cell, ',');
    cell_identity(cell);
    return 0;
}
