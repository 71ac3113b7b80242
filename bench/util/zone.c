/* The C library reads the zone data, but only for the one zone that TZ names. So each zone is
 * probed once, and kept as a table that any thread may read. */
#include "util/zone.h"

#include "util/files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

/* In seconds. Nanoseconds reach from 1678 to 2261, and no zone changed its clocks before 1844. Nor
 * has any undone a change within three days, so a probe that often sees them all. */
#define FIRST_PROBE INT64_C(-4000000000)
#define LAST_PROBE INT64_C(9215000000)
#define PROBE_STEP (INT64_C(3) * 86400)

/* A time during which the clocks do not change. It lasts until the next one starts. */
typedef struct {
    int64_t start, offset;
    char abbreviation[8];
} period;

struct time_zone {
    char *name;
    period *periods;
    size_t count;
    time_zone *next;
};

static period period_from(int64_t second)
{
    struct tm parts;
    localtime_r(&(time_t){second}, &parts);
    period found = {second * SECOND, parts.tm_gmtoff * SECOND, ""};
    memcpy(found.abbreviation, parts.tm_zone,
           strnlen(parts.tm_zone, sizeof found.abbreviation - 1));
    return found;
}

static bool holds_at(const period *known, int64_t second)
{
    period probed = period_from(second);
    return probed.offset == known->offset && string_equal(probed.abbreviation, known->abbreviation);
}

/* `known` holds at `before`, and not at `after`. */
static int64_t find_change(const period *known, int64_t before, int64_t after)
{
    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;
        *(holds_at(known, middle) ? &before : &after) = middle;
    }
    return after;
}

static void list_periods(time_zone *self)
{
    size_t capacity = 0;
    for (int64_t second = FIRST_PROBE; second < LAST_PROBE;) {
        self->periods = memory_reserve(self->periods, &capacity, self->count + 1, sizeof(period));
        const period *last = &self->periods[self->count];
        self->periods[self->count++] = period_from(second);
        while (second < LAST_PROBE && holds_at(last, second + PROBE_STEP))
            second += PROBE_STEP;
        if (second < LAST_PROBE)
            second = find_change(last, second, second + PROBE_STEP);
    }
    self->periods[0].start = INT64_MIN;
}

static time_zone *load_zone(const char *name, const char *path)
{
    time_zone *self = memory_new(1, sizeof *self);
    self->name = string_printf("%s", name);
    const char *inherited = getenv("TZ");
    char *before = inherited ? string_printf("%s", inherited) : NULL;
    char *setting = string_printf(":%s", path);
    setenv("TZ", setting, true);
    tzset();
    list_periods(self);
    if (before)
        setenv("TZ", before, true);
    else
        unsetenv("TZ");
    tzset();
    free(setting);
    free(before);
    return self;
}

/* The C library takes any other file for UTC, and says nothing. */
static bool is_zone_file(const char *path)
{
    char magic[5] = "";
    FILE *file = fopen(path, "re");
    bool is_read = file && fread(magic, 1, 4, file) == 4;
    if (file)
        fclose(file);
    return is_read && string_equal(magic, "TZif");
}

const time_zone *zone_find(const char *name, failure *why)
{
    static time_zone *loaded;
    for (const time_zone *zone = loaded; zone; zone = zone->next)
        if (string_equal(zone->name, name))
            return zone;

    const char *folder = getenv("TZDIR");
    folder = folder && *folder == '/' ? folder : "/usr/share/zoneinfo";
    char *path = string_printf("%s/%s", folder, name);
    time_zone *zone = !strstr(name, "..") && is_zone_file(path) ? load_zone(name, path) : NULL;
    free(path);
    if (!zone) {
        failure_set(why,
                    "unknown zone '%.100s'; give a name such as Europe/Berlin, from %s (the "
                    "package tzdata)",
                    name, folder);
        return NULL;
    }
    zone->next = loaded;
    return loaded = zone;
}

const char *zone_name(const time_zone *zone)
{
    return zone ? zone->name : "UTC";
}

uint64_t zone_digest(const time_zone *zone)
{
    return zone ? XXH3_64bits(zone->periods, zone->count * sizeof *zone->periods) : 0;
}

static int64_t add_within_range(int64_t time, int64_t step)
{
    int64_t sum;
    return !__builtin_add_overflow(time, step, &sum) ? sum : step < 0 ? INT64_MIN : INT64_MAX;
}

static const period *period_at(const time_zone *zone, int64_t time)
{
    size_t low = 0, high = zone->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(zone->periods[middle].start <= time ? &low : &high) = middle;
    }
    return &zone->periods[low];
}

static int64_t last_time_of(const time_zone *zone, const period *each)
{
    return each + 1 < zone->periods + zone->count ? each[1].start - 1 : INT64_MAX;
}

int64_t zone_offset(const time_zone *zone, int64_t time)
{
    return zone ? period_at(zone, time)->offset : 0;
}

size_t zone_times_of(const time_zone *zone, int64_t local, int64_t times[2])
{
    times[0] = local;
    if (!zone)
        return 1;
    size_t count = 0;
    /* No offset reaches a day. */
    const period *last = period_at(zone, add_within_range(local, DAY));
    for (const period *each = period_at(zone, add_within_range(local, -DAY));
         each <= last && count < 2; each++) {
        int64_t time = add_within_range(local, -each->offset);
        if (time >= each->start && time <= last_time_of(zone, each))
            times[count++] = time;
    }
    return count;
}

bool zone_offset_called(const time_zone *zone, const char *abbreviation, int64_t time,
                        int64_t *offset)
{
    size_t here = (size_t)(period_at(zone, time) - zone->periods);
    for (size_t step = 0; step < 2 * zone->count; step++) {
        size_t at = step % 2 ? here - (step + 1) / 2 : here + step / 2; /* wraps below 0 */
        if (at < zone->count && string_equal(zone->periods[at].abbreviation, abbreviation)) {
            *offset = zone->periods[at].offset;
            return true;
        }
    }
    return false;
}

int64_t zone_day_start(const time_zone *zone, int64_t day)
{
    int64_t midnight;
    if (__builtin_mul_overflow(day, DAY, &midnight))
        return day < 0 ? INT64_MIN : INT64_MAX;
    if (!zone)
        return midnight;
    /* The first moment at which the clocks show midnight, or have jumped over it. */
    for (const period *each = period_at(zone, add_within_range(midnight, -DAY));; each++) {
        int64_t time = add_within_range(midnight, -each->offset);
        if (time <= last_time_of(zone, each))
            return time > each->start ? time : each->start;
    }
}

int64_t zone_day_of(const time_zone *zone, int64_t time)
{
    int64_t day = divide_down(add_within_range(time, zone_offset(zone, time)), DAY);
    /* Clocks that are put back across midnight show a day that has ended. */
    return day + (zone && zone_day_start(zone, day + 1) <= time);
}
