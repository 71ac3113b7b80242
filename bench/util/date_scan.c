#include "util/date_scan.h"

#include "util/failure.h"

static const char *const months[] = {"january",   "february", "march",    "april",
                                     "may",       "june",     "july",     "august",
                                     "september", "october",  "november", "december"};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};

static void skip_spaces(span *rest)
{
    while (span_take(rest, " ") || span_take(rest, "\u00a0") || span_take(rest, "\u202f"))
        continue;
}

/* Returns how many digits it took. */
static size_t take_number(span *rest, size_t max_digits, int *number)
{
    size_t digits = 0;
    for (*number = 0; digits < max_digits && span_at_digit(*rest); digits++)
        *number = *number * 10 + (*rest->start++ - '0');
    return digits;
}

static bool take_any_case(span *rest, const char *word)
{
    size_t length = strlen(word);
    if (span_length(*rest) < length || strncasecmp(rest->start, word, length) != 0)
        return false;
    rest->start += length;
    return true;
}

/* One of `names`, or three or more of its first letters. Returns its number from 1, or 0. */
static int take_name(span *rest, const char *const *names, size_t count)
{
    span after = *rest;
    while (span_at_letter(after))
        after.start++;
    size_t length = (size_t)(after.start - rest->start);
    for (size_t i = 0; length >= 3 && i < count; i++)
        if (strncasecmp(rest->start, names[i], length) == 0) {
            *rest = after;
            span_take(rest, ".");
            return (int)i + 1;
        }
    return 0;
}

static bool take_part(span *rest, written_date *date, size_t index)
{
    date->parts[index].digits = take_number(rest, 4, &date->parts[index].number);
    if (date->parts[index].digits)
        return date->parts[index].digits != 3;
    return (date->parts[index].number = take_name(rest, months, LENGTH(months))) != 0;
}

/* Returns the mark between two parts, or a space. */
static char take_separator(span *rest)
{
    char mark = ' ';
    if (span_length(*rest) && *rest->start && strchr("-/.,", *rest->start))
        mark = *rest->start++;
    if (!span_at_digit(*rest))
        skip_spaces(rest);
    return mark;
}

/* What follows the year in 20200304. */
static bool take_compact_day(span *rest, written_date *date)
{
    for (size_t i = 1; i < 3; i++)
        if ((date->parts[i].digits = take_number(rest, 2, &date->parts[i].number)) != 2)
            return false;
    return true;
}

static bool take_day(span *rest, written_date *date)
{
    if (!take_part(rest, date, 0))
        return false;
    bool year_first = date->parts[0].digits == 4;
    if (year_first && span_at_digit(*rest))
        return take_compact_day(rest, date);
    char first = take_separator(rest);
    if (!take_part(rest, date, 1))
        return false;
    if (year_first && first == '-' && date->parts[1].digits == 2 && !span_length(*rest)) {
        date->parts[2].number = 1; /* a month alone */
        date->parts[2].digits = 1;
        return true;
    }
    char second = take_separator(rest);
    if (!take_part(rest, date, 2) || !date->parts[2].digits || span_at_digit(*rest))
        return false;
    if (!date->parts[0].digits || !date->parts[1].digits)
        return date->parts[0].digits || date->parts[1].digits;
    date->needs_order = !year_first;
    date->dotted = first == '.';
    return first == second && first != ' ' && first != ',';
}

static int64_t take_fraction(span *rest)
{
    span after = *rest;
    if (!(span_take(&after, ".") || span_take(&after, ",")) || !span_at_digit(after))
        return 0;
    int64_t nanoseconds = 0;
    for (int64_t place = SECOND / 10; span_at_digit(after); place /= 10)
        nanoseconds += place * (*after.start++ - '0');
    *rest = after;
    return nanoseconds;
}

static bool take_half_of_day(span *rest, int *hour)
{
    skip_spaces(rest);
    if (!span_at_letter(*rest))
        return true;
    bool morning = take_any_case(rest, "am") || take_any_case(rest, "a.m.");
    if (!morning && !take_any_case(rest, "pm") && !take_any_case(rest, "p.m."))
        return true;
    bool valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (morning ? 0 : 12);
    return valid;
}

static bool take_clock(span *rest, int64_t *clock)
{
    int hour, minute = 0, second = 0;
    int64_t fraction = 0;
    if (!take_number(rest, 2, &hour))
        return false;
    bool colons = span_take(rest, ":");
    if ((colons || span_at_digit(*rest)) && take_number(rest, 2, &minute) != 2)
        return false;
    if (colons ? span_take(rest, ":") : span_at_digit(*rest)) {
        if (take_number(rest, 2, &second) != 2)
            return false;
        fraction = take_fraction(rest);
    }
    if (!take_half_of_day(rest, &hour))
        return false;
    *clock = ((hour * 60 + minute) * 60 + second) * SECOND + fraction;
    return minute < 60 && second <= 60 && (hour < 24 || *clock == 86400 * SECOND);
}

static bool take_offset(span *rest, written_date *date)
{
    bool west = span_take(rest, "-");
    if (!west && !span_take(rest, "+"))
        return true;
    int hours, minutes = 0;
    if (!take_number(rest, 2, &hours) ||
        ((span_take(rest, ":") || span_at_digit(*rest)) && take_number(rest, 2, &minutes) != 2))
        return false;
    date->clock += (west ? 60 : -60) * (hours * 60 + minutes) * SECOND;
    date->has_offset = true;
    return hours < 24 && minutes < 60;
}

/* In the zone data, abbreviations have three to five letters and open with a capital. */
static bool take_zone(span *rest, written_date *date)
{
    skip_spaces(rest);
    date->has_offset =
        take_any_case(rest, "z") || take_any_case(rest, "utc") || take_any_case(rest, "gmt");
    if (!take_offset(rest, date))
        return false;
    if (!span_length(*rest))
        return true;
    skip_spaces(rest);
    span name = *rest;
    while (span_at_letter(*rest))
        rest->start++;
    name.end = rest->start;
    if (span_length(name) < 3 || span_length(name) > 5 || *name.start > 'Z')
        return false;
    if (!date->has_offset)
        memcpy(date->abbreviation, name.start, span_length(name));
    return true;
}

bool date_scan(span cell, written_date *date)
{
    *date = (written_date){0};
    if (take_name(&cell, weekdays, LENGTH(weekdays)))
        take_separator(&cell);
    if (!take_day(&cell, date))
        return false;
    if (!span_length(cell))
        return true;
    if (*cell.start && strchr("Tt:,_", *cell.start))
        cell.start++;
    skip_spaces(&cell);
    return take_clock(&cell, &date->clock) && take_zone(&cell, date) && !span_length(cell);
}

static int leap_days_before(int year)
{
    return (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
}

static int days_before_month(int year, int month)
{
    static const int in_common_year[] = {0,   31,  59,  90,  120, 151, 181,
                                         212, 243, 273, 304, 334, 365};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return in_common_year[month - 1] + (leap && month > 2);
}

bool date_to_time(const written_date *date, date_order order, int64_t *time)
{
    if (date->parts[0].digits == 4)
        order = DATE_ORDER_YMD;
    else if (!date->parts[0].digits)
        order = DATE_ORDER_MDY;
    else if (!date->needs_order && (order != DATE_ORDER_YMD || date->parts[2].digits == 4))
        order = DATE_ORDER_DMY;
    size_t year_at = order == DATE_ORDER_YMD ? 0 : 2;
    size_t month_at = order == DATE_ORDER_MDY ? 0 : 1;
    size_t day_at = 3 - year_at - month_at;

    int year = date->parts[year_at].number;
    int month = date->parts[month_at].number;
    int day = date->parts[day_at].number;
    if (date->parts[year_at].digits == 2)
        year += year < 69 ? 2000 : 1900; /* as POSIX strptime does */
    if (year < 1678 || year > 2261 || month < 1 || month > 12 || day < 1 ||
        !date->parts[day_at].digits ||
        day > days_before_month(year, month + 1) - days_before_month(year, month))
        return false;
    int64_t days = 365 * (year - 1970) + leap_days_before(year) - leap_days_before(1970) +
                   days_before_month(year, month) + day - 1;
    *time = days * 86400 * SECOND + date->clock;
    return true;
}

size_t date_place(const written_date *date, int64_t shown, const time_zone *zone, int64_t times[2],
                  failure *why)
{
    if (!*date->abbreviation) {
        size_t count = zone_times_of(date->has_offset ? NULL : zone, shown, times);
        return count
                   ? count
                   : fail(why, "does not occur in %s, whose clocks jump over it", zone_name(zone));
    }
    /* IST and CST each mean several offsets, so only a zone can say which. */
    int64_t offset = 0;
    bool is_known = zone && zone_offset_called(zone, date->abbreviation, shown, &offset);
    times[0] = shown - offset;
    return is_known || fail(why,
                            "is in %s%s%s; set zone (--zone) to the place that it is from, such as "
                            "Europe/Berlin for CET",
                            date->abbreviation, zone ? ", which is no time of " : "",
                            zone ? zone_name(zone) : "");
}
