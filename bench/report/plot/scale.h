/* An axis: its range and its ticks. */
#ifndef BENCH_REPORT_PLOT_SCALE_H
#define BENCH_REPORT_PLOT_SCALE_H

#include "report/select/view.h"

typedef struct {
    const char *label;
    bool log;
    double low, high;      /* NaN while it is empty */
    const level *settings; /* the few values of a sweep, to be its ticks if they fit */
    size_t setting_count;
    bool is_calendar; /* its places are seconds after `origin`, which is a Unix time */
    double origin;
    const time_zone *zone;
    name_list categories; /* if it has any, they stand at 0, 1, ... */
} scale;

scale scale_create(const char *label, bool log);
bool scale_can_show(const scale *self, double value);
void scale_include(scale *self, double value);

/* Widens the range for an interval, but not so far that the values lose their room. */
void scale_include_intervals(scale *self, const scale *intervals);

/* Adds margins, and 0 where that costs little or `from_zero` asks, unless `given` fixes it. */
void scale_finish(scale *self, const axis_spec *given, bool from_zero);

enum {
    MAX_TICKS = 96
};

typedef struct {
    double at;
    const char *label; /* NULL for a minor tick */
} tick;

typedef struct {
    tick *items;
    size_t count;
} tick_list;

/* With at most about `room` labels. */
tick_list scale_ticks(arena *memory, const scale *self, double room);

/* For a calendar: its ticks, and a name that says what they leave out of the dates between two
 * places. */
void calendar_add_ticks(arena *memory, const scale *self, double room, tick_list *ticks);
const char *calendar_label(arena *memory, const scale *self, double low, double high);

double scale_label_width(tick_list ticks, double size);

/* Appends `set NAMErange` and `set NAMEtics`, for x, y or cb. */
void scale_write(const scale *self, tick_list ticks, const char *name, text *script);

#endif
