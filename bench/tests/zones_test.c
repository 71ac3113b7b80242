/* Local times. In Berlin the clocks went from 02:00 to 03:00 on 26 March 2023, and from 03:00 back
 * to 02:00 on 29 October, at 01:00 UTC. */
#include "tests/reading.h"

#include <stdlib.h>
#include <string.h>

#define PUT_BACK INT64_C(1698541200)
#define HOUR (3600 * SECOND)

static const time_zone *zone_called(const char *name)
{
    failure why;
    const time_zone *zone = zone_find(name, &why);
    ck_assert_msg(zone, "%s", why.message);
    return zone;
}

/* Python reads the zone data with code of its own. */
START_TEST(offsets_and_days_agree_with_python)
{
    const char *lines =
        shell_ok("$WEIR_PYTHON -S -c '\n"
                 "import datetime as d, zoneinfo\n"
                 "for name in \"Europe/Berlin America/Sao_Paulo Australia/Lord_Howe Pacific/Apia "
                 "America/St_Johns\".split():\n"
                 "    for t in range(-3000000000, 5000000000, 7654321):\n"
                 "        local = d.datetime.fromtimestamp(t, zoneinfo.ZoneInfo(name))\n"
                 "        print(name, t, int(local.utcoffset().total_seconds()), local.toordinal() "
                 "- 719163)'");
    size_t count = 0, wrong = 0;
    for (char *rest = (char *)lines, *line; (line = strsep(&rest, "\n")) && *line; count++) {
        failure why;
        const time_zone *zone = zone_find(strsep(&line, " "), &why);
        int64_t time = strtoll(line, &line, 10) * SECOND,
                offset = strtoll(line, &line, 10) * SECOND;
        int64_t day = strtoll(line, &line, 10), times[2];
        size_t readings = zone_times_of(zone, time + offset, times);
        wrong += zone_offset(zone, time) != offset || zone_day_of(zone, time) != day ||
                 zone_day_start(zone, day) > time || zone_day_start(zone, day + 1) <= time ||
                 !readings || (times[0] != time && times[readings - 1] != time);
    }
    ck_assert_uint_gt(count, 5000);
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(a_day_starts_even_if_its_midnight_is_skipped)
{
    /* 4 November 2018 began at 01:00 in São Paulo, and Samoa left out 30 December 2011. */
    const time_zone *paulo = zone_called("America/Sao_Paulo"), *apia = zone_called("Pacific/Apia");
    int64_t time;
    failure why;
    ck_assert_int_eq(zone_day_start(paulo, 17839), 17839 * DAY + 3 * HOUR);
    ck_assert_int_eq(zone_day_start(paulo, 17840) - zone_day_start(paulo, 17839), 23 * HOUR);
    ck_assert(date_parse("2018-11-04", paulo, &time, &why) && time == 17839 * DAY + 3 * HOUR);
    ck_assert_int_eq(zone_day_start(apia, 15338), zone_day_start(apia, 15339));
    ck_assert(!zone_find("Europe/Berlim", &why) && !zone_find("Europe", &why) &&
              !zone_find("zone.tab", &why));
}
END_TEST

/* Clock times on 29 October, and the minutes from the change that they stand for. */
static const struct {
    const char *clocks;
    int minutes[8];
} settled[] = {
    {"01:30 02:00 02:30 02:00 02:30 03:00", {-90, -60, -30, 0, 30, 60}},
    {"01:00 02:00 02:00 03:00", {-120, -60, 0, 60}},
    {"02:40 02:20", {-20, 20}},
    {"01:59 01:59 02:10 02:10 02:05 02:05", {-61, -61, -50, -50, 5, 5}},
    {"01:00 01:59 01:57 02:59 02:00 02:58 02:01", {-120, -61, -63, -1, 0, -2, 1}},
    {"03:30 03:00 02:30 02:00 02:30 01:30", {90, 60, 30, 0, -30, -90}},
    {"02:30CET 02:30CEST 02:30Z 02:30+03:00", {30, -30, 90, -90}},
};

static void write_clocks(const char *clocks)
{
    shell_ok("(echo time; for clock in %s; do echo 2023-10-29 $clock; done) > a.csv", clocks);
}

START_TEST(the_order_settles_a_repeated_hour)
{
    write_clocks(settled[_i].clocks);
    reading got = read_source("file: a.csv, time: time, zone: Europe/Berlin");
    ck_assert_uint_ge(got.count, 2);
    for (size_t i = 0; i < got.count; i++)
        ck_assert_int_eq(got.time[i], SECONDS(PUT_BACK + 60 * settled[_i].minutes[i]));
}
END_TEST

static const char *const unsettled[] = {
    "01:30 02:30 03:30",
    "01:30 02:30 09:30",
    "02:30",
    "01:00 02:40 02:20 02:10 03:00",
    "05:00 00:10 04:00 02:50 02:10",
};

START_TEST(else_it_is_ambiguous)
{
    write_clocks(unsettled[_i]);
    assert_unreadable("occurs twice in Europe/Berlin",
                      "file: a.csv, time: time, zone: Europe/Berlin");
}
END_TEST

START_TEST(other_files_and_dropped_rows_show_the_order)
{
    write_file("a.csv", "time,k\n2023-10-29 02:50,b\n");
    write_file("b.csv", "time,k\n2023-10-29 02:05,b\n2023-10-29 02:55,a\n");
    reading got = read_source("file: [a.csv, b.csv], zone: Europe/Berlin, where: k = a");
    ck_assert_int_eq(got.time[0], SECONDS(PUT_BACK + 55 * 60));
}
END_TEST

START_TEST(a_zone_explains_its_abbreviations)
{
    write_file("a.tsv", "frame.time\tlen\nNov 14, 2023 23:14:00.250000000 CET\t335\n");
    reading got = read_source("file: a.tsv, time: frame.time, value: len, zone: Europe/Berlin");
    ck_assert(got.time[0] == 1700000040250000000 && got.sum == 335);
    assert_unreadable("set zone (--zone)", "file: a.tsv, time: frame.time, skip_malformed: true");
    assert_unreadable("no time of Asia/Tokyo", "file: a.tsv, time: frame.time, zone: Asia/Tokyo");
    write_file("a.csv", "time\n2023-11-14 23:14:00 +0100 CET\n");
    ck_assert_int_eq(read_source("file: a.csv, time: time").time[0], SECONDS(1700000040));
}
END_TEST

START_TEST(a_zone_reaches_literals_and_serial_dates)
{
    write_file("a.csv", "time,serial\n2023-03-26 01:59,45011.0625\n2023-03-26 03:00,45011.125\n");
    const char *keys = "file: a.csv, zone: Europe/Berlin";
    ck_assert_int_eq(read_source("%s, where: time >= 2023-03-26T03:00", keys).time[0],
                     SECONDS(1679792400));
    reading serial = read_source("%s, time: serial, time_unit: spreadsheet", keys);
    ck_assert(serial.time[0] == SECONDS(1679792400 - 1800) &&
              serial.time[1] == SECONDS(1679792400));
    assert_unreadable("occurs twice", "%s, where: time < 2023-10-29T02:30", keys);
    write_file("a.csv", "time\n2023-03-26 02:30\n");
    assert_unreadable("a.csv:2: '2023-03-26 02:30' in column time does not occur", "%s, time: time",
                      keys);
}
END_TEST

START_TEST(windows_of_whole_days_are_local)
{
    /* Every half hour from the start of 28 October. */
    shell_ok("(echo time,value; seq -f %%.0f,1 1698444000 1800 1698705000) > a.csv");
    const result *run = run_config(
        "{kind: shedding, source: {file: a.csv, zone: Europe/Berlin}, window: {time: 1d},"
        " query: sum, methods: [raw], trials: 1, sweep: {rate: 1}}",
        "");
    number_list exact = select_numbers(run, "answers", "exact", "method=raw");
    ck_assert(exact.count == 3 && exact.values[0] == 48 && exact.values[1] == 50 &&
              exact.values[2] == 48);
}
END_TEST

void add_tests(void)
{
    ADD_LOOP_TEST(the_order_settles_a_repeated_hour, LENGTH(settled));
    ADD_LOOP_TEST(else_it_is_ambiguous, LENGTH(unsettled));
    ADD_TESTS(offsets_and_days_agree_with_python, a_day_starts_even_if_its_midnight_is_skipped,
              other_files_and_dropped_rows_show_the_order, a_zone_explains_its_abbreviations,
              a_zone_reaches_literals_and_serial_dates, windows_of_whole_days_are_local);
}
