/* What the parts of `weir estimate` share. Rows pass through them in this order:
 *
 *     intake (a file's tuples) -> stream -> order (clock, lateness) -> estimator -> lines */
#ifndef BENCH_LIVE_SETTING_H
#define BENCH_LIVE_SETTING_H

#include "internal/bytes.h"
#include "internal/method.h"
#include "sources/panes.h"

#include <stdio.h>

typedef struct {
    const weir_query *query;
    component method, bound; /* the bound has no descriptor unless one was asked for */
    window_shape shape;
    const time_zone *zone;
    int64_t lateness; /* nanoseconds */
    double delta;
    bool has_groups, has_units, has_counter;
    /* The options, besides the query and the method, that a state is tied to: a map of scalars. */
    const config_node *terms;
    FILE *out;
} live_setting;

typedef struct {
    int64_t time;
    uint64_t group;
    double rate, units;
    double arrived;  /* the counter's reading */
    double values[]; /* the query's columns */
} live_row;

static inline size_t live_row_size(const live_setting *setting)
{
    return sizeof(live_row) + setting->query->shape.columns * sizeof(double);
}

static inline int64_t live_pane_of(const live_setting *setting, int64_t time)
{
    return pane_of_time(setting->zone, setting->shape.slide, time);
}

/* Of the pane that lies `later` panes after this one. It may lie outside the range of a time. */
static inline __int128 live_pane_start(const live_setting *setting, int64_t pane, int64_t later)
{
    __int128 start = ((__int128)pane + later) * setting->shape.slide;
    bool is_local = setting->zone && start > INT64_MIN / 2 && start < INT64_MAX / 2;
    return is_local ? pane_start(setting->zone, setting->shape.slide, pane + later) : start;
}

/* How far the first lies after the second, or 0. */
static inline uint64_t excess(int64_t later, int64_t earlier)
{
    return later > earlier ? (uint64_t)later - (uint64_t)earlier : 0;
}

#endif
