#include "sources/panes.h"

#include "sources/params.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_PANES = 10000000,
    MAX_PANES_PER_WINDOW = 1000000
};

typedef struct {
    int64_t time, tuples;
    const config_node *slide;
} window_options;

static const weir_param window_params[] = {
    PARAM(window_options, time, DURATION, "the length of a time window", SOME_TIME),
    PARAM(window_options, tuples, INT, "or the tuples in a count window", .min = 1, .max = 1e15),
    PARAM(window_options, slide, NODE,
          "the step between two windows, which must divide their size; by default the size"),
    {0},
};

const weir_descriptor window_descriptor = {
    .name = "window",
    .help = "the tuples that each answer is about",
    .params = window_params,
    .options_size = sizeof(window_options),
};

bool window_shape_read(const config_node *window, window_shape *shape, failure *why)
{
    window_options options;
    if (!config_bind(window, &window_descriptor, &options, why))
        return false;
    if (!options.time == !options.tuples)
        return config_fail(why, window, "window needs one of 'time' and 'tuples'");
    int64_t size = options.time ? options.time : options.tuples, slide = size;
    weir_param slide_param = window_params[options.time ? 0 : 1];
    slide_param.name = "slide";
    if (options.slide && !config_read(options.slide, &slide_param, &slide, why))
        return false;
    if (size % slide)
        return config_fail(why, options.slide, "the window's size must be a multiple of its slide");
    if (size / slide > MAX_PANES_PER_WINDOW)
        return config_fail(why, options.slide, "the window is %" PRId64 " slides; the limit is %d",
                           size / slide, MAX_PANES_PER_WINDOW);
    *shape = (window_shape){options.time != 0, slide, size / slide, true};
    return true;
}

int64_t pane_of_time(const time_zone *zone, int64_t slide, int64_t time)
{
    return zone && slide % DAY == 0 ? divide_down(zone_day_of(zone, time), slide / DAY)
                                    : divide_down(time, slide);
}

int64_t pane_start(const time_zone *zone, int64_t slide, int64_t pane)
{
    return zone && slide % DAY == 0 ? zone_day_start(zone, pane * (slide / DAY))
                                    : (int64_t)((uint64_t)pane * (uint64_t)slide);
}

static const time_zone *zone_of(const window_shape *shape, const source_facts *facts)
{
    return shape->follows_zone ? facts->zone : NULL;
}

static double seconds_of(int64_t time)
{
    return (double)time / 1e9;
}

/* Adds to the message where the stream pauses longest, if that is most of it: a stray time. */
static void blame_gap(const source *stream, failure *why)
{
    failure ignored;
    source_reader *reader = source_read((source *)stream, 0, &ignored);
    double previous = NAN, before = 0, after = 0;
    uint64_t earlier = 0;
    for (batch next; reader && source_next(reader, &next, &ignored) && next.count;) {
        for (size_t i = 0; i < next.count; previous = seconds_of(next.time[i++])) {
            if (seconds_of(next.time[i]) - previous > after - before) {
                before = previous;
                after = seconds_of(next.time[i]);
                earlier = next.first + i;
            }
        }
    }
    source_close(reader);
    const source_facts *facts = source_describe(stream);
    if (after - before > facts->seconds / 4)
        failure_set(why,
                    "%s. No tuple lies between the times %.15g and %.15g (%" PRIu64
                    " before, %" PRIu64 " after): if one is a stray, drop it with 'where'",
                    why->message, before, after, earlier, facts->tuples - earlier);
}

static double count_time_panes(const source_facts *facts, const window_shape *shape)
{
    int64_t slide = shape->slide;
    const time_zone *zone = zone_of(shape, facts);
    if (facts->last_time == INT64_MAX)
        return floor(facts->seconds * 1e9 / (double)slide) + 1;
    uint64_t first = (uint64_t)pane_of_time(zone, slide, facts->first_time);
    return (double)((uint64_t)pane_of_time(zone, slide, facts->last_time) - first) + 1;
}

bool panes_count(const source *stream, const window_shape *shape, const config_node *window,
                 int64_t *count, failure *why)
{
    const source_facts *facts = source_describe(stream);
    uint64_t whole_panes = facts->tuples / (uint64_t)shape->slide;
    double panes = shape->by_time ? count_time_panes(facts, shape) : (double)whole_panes;
    if (panes >= (double)shape->panes_per_window && panes <= MAX_PANES) {
        *count = (int64_t)panes;
        return true;
    }
    char *extent = shape->by_time ? string_printf("lasts %.6g s", facts->seconds)
                                  : string_printf("has %" PRIu64 " tuples", facts->tuples);
    if (panes <= MAX_PANES)
        config_failure_set(why, window, "the stream %s, too little for one window", extent);
    else
        config_failure_set(why, window,
                           "the stream %s, which makes %.3g windows; the limit is %.0e, so use a "
                           "longer window or slide",
                           extent, panes, (double)MAX_PANES);
    if (panes > MAX_PANES && shape->by_time && facts->is_recorded)
        blame_gap(stream, why);
    free(extent);
    return false;
}

struct pane_reader {
    source_reader *tuples;
    source_facts facts;
    window_shape shape;
    batch current;
    size_t used;          /* of `current` */
    bool drained;         /* the source has ended */
    uint64_t whole_panes; /* of count windows */
    int64_t time_pane;    /* the open one, numbered from time 0 */
    uint64_t length;      /* its nanoseconds */
    pane_piece open;      /* the last piece: its pane is open unless it closes */
    const double **values;
    const uint32_t **features;
    const uint8_t **conditions;
};

pane_reader *panes_read(source *stream, int64_t trial, const window_shape *shape, failure *why)
{
    source_facts facts = source_copy_facts(stream);
    stream_extent extent = {.tuples = facts.tuples};
    if (!shape->by_time && !facts.tuples_exact && !source_measure(stream, trial, &extent, why))
        return NULL;
    source_reader *tuples = source_read(stream, trial, why);
    if (!tuples)
        return NULL;
    pane_reader *self = memory_new(1, sizeof *self);
    *self = (pane_reader){
        .tuples = tuples,
        .facts = facts,
        .shape = *shape,
        .whole_panes = extent.tuples / (uint64_t)shape->slide,
        .open = {.pane = -1, .closes = true},
        .values = memory_new(facts.value_count + facts.column_count, sizeof *self->values),
        .features = memory_new(facts.feature_count, sizeof *self->features),
        .conditions = memory_new(facts.condition_count, sizeof *self->conditions),
    };
    return self;
}

void panes_close(pane_reader *reader)
{
    if (!reader)
        return;
    source_close(reader->tuples);
    free(reader->values);
    free(reader->features);
    free(reader->conditions);
    free(reader);
}

/* The next `count` tuples of the current batch. */
static batch take(pane_reader *self, size_t count)
{
    const batch *all = &self->current;
    size_t used = self->used;
    self->used += count;
    for (size_t i = 0; i < self->facts.value_count + self->facts.column_count; i++)
        self->values[i] = all->values[i] + used;
    for (size_t i = 0; i < self->facts.feature_count; i++)
        self->features[i] = all->features[i] + used;
    for (size_t i = 0; i < self->facts.condition_count; i++)
        self->conditions[i] = all->conditions[i] + used;
    return (batch){
        .first = all->first + used,
        .count = count,
        .time = all->time ? all->time + used : NULL,
        .values = all->values ? self->values : NULL,
        .key = all->key ? all->key + used : NULL,
        .weight = all->weight ? all->weight + used : NULL,
        .features = all->features ? self->features : NULL,
        .label = all->label ? all->label + used : NULL,
        .conditions = all->conditions ? self->conditions : NULL,
        .passes = all->passes ? all->passes + used : NULL,
        .group = all->group ? all->group + used : NULL,
        .remainder = all->remainder ? all->remainder + used : NULL,
    };
}

static void open_pane(pane_reader *self)
{
    pane_piece *piece = &self->open;
    int64_t next_time = self->current.time ? self->current.time[self->used] : 0;
    piece->start = next_time;
    if (self->shape.by_time) {
        const time_zone *zone = zone_of(&self->shape, &self->facts);
        int64_t slide = self->shape.slide;
        self->time_pane =
            piece->pane < 0 ? pane_of_time(zone, slide, next_time) : self->time_pane + 1;
        piece->start = pane_start(zone, slide, self->time_pane);
        int64_t next_pane = (int64_t)((uint64_t)self->time_pane + 1);
        self->length = (uint64_t)pane_start(zone, slide, next_pane) - (uint64_t)piece->start;
    }
    piece->pane++;
    piece->rate_factor = source_rate_factor(self->tuples, piece->start);
}

/* How many of the current batch's unused tuples lie in the open time pane. */
static size_t count_in_time_pane(const pane_reader *self)
{
    size_t low = self->used, high = self->current.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t offset = (uint64_t)self->current.time[middle] - (uint64_t)self->open.start;
        if (offset < self->length)
            low = middle + 1;
        else
            high = middle;
    }
    return low - self->used;
}

bool panes_next(pane_reader *reader, pane_piece *piece, failure *why)
{
    if (reader->used == reader->current.count && !reader->drained) {
        if (!source_next(reader->tuples, &reader->current, why))
            return false;
        reader->used = 0;
        reader->drained = reader->current.count == 0;
    }
    pane_piece *open = &reader->open;
    open->opens = open->closes;
    if (open->opens) {
        bool is_partial =
            !reader->shape.by_time && (uint64_t)(open->pane + 1) == reader->whole_panes;
        if (reader->drained || is_partial) {
            *piece = (pane_piece){.ended = true};
            return true;
        }
        open_pane(reader);
        if (open->pane >= MAX_PANES)
            return fail(why,
                        "the stream makes more than %.0e windows; use a longer window or slide",
                        (double)MAX_PANES);
    }

    size_t left = reader->current.count - reader->used, count;
    if (reader->shape.by_time) {
        count = count_in_time_pane(reader);
        open->closes = count < left || reader->drained;
    } else {
        uint64_t slide = (uint64_t)reader->shape.slide;
        uint64_t room = slide - (reader->current.first + reader->used) % slide;
        count = room < left ? (size_t)room : left;
        open->closes = count == room;
    }
    open->tuples = take(reader, count);
    *piece = *open;
    return true;
}
