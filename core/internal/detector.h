/* Detectors without a handle, for methods that watch many series.
 *
 * One weir_watch holds the settings. Each series has a weir_history of watch.history_size bytes,
 * which starts as zeros and holds no pointer. */
#ifndef WEIR_INTERNAL_DETECTOR_H
#define WEIR_INTERNAL_DETECTOR_H

#include "internal/descriptor.h"

#include <weir/detector.h>

typedef struct {
    double count, mean;
    double squares; /* the sum of squared deviations from the mean */
} weir_tally;

/* Welford's update. */
static inline void weir_tally_add(weir_tally *tally, double value)
{
    double deviation = value - tally->mean;
    tally->count += 1;
    tally->mean += deviation / tally->count;
    tally->squares += deviation * (value - tally->mean);
}

weir_tally weir_tally_merge(weir_tally first, weir_tally second);

/* The part of the squares of two tallies together that comes from the gap between their means. */
static inline double weir_tally_between(const weir_tally *first, const weir_tally *second)
{
    double gap = first->mean - second->mean;
    return gap * gap * (first->count * second->count / (first->count + second->count));
}

/* A detector's own history begins with this. */
typedef struct {
    weir_tally run;  /* the values since the last change: what a prior is learned from */
    weir_tally past; /* `run` as the last slot left it */
    weir_tally slot; /* the values since then */
} weir_history;

typedef struct weir_watch weir_watch;

/* Each test may be NULL. One that finds a change cuts history->run down to what came after it. */
typedef struct {
    weir_descriptor descriptor;
    size_t history_size;
    double (*threshold)(const weir_watch *watch);
    /* Called once history->run holds the value; `before` is what it was until then. */
    bool (*test_value)(const weir_watch *watch, weir_history *history, weir_tally before,
                       double value);
    bool (*test_slot)(const weir_watch *watch, weir_history *history);
    /* Optional: whether its own part of a loaded history is safe to use. */
    bool (*is_sound)(const weir_history *history);
} weir_detector_class;

struct weir_watch {
    const weir_detector_class *detector;
    size_t history_size; /* a multiple of sizeof(double) */
    double slot, significance;
    double threshold; /* what the detector worked out from those two */
};

/* Both are in the order of weir_detector_type. The names end with NULL. */
extern const weir_registry weir_detector_registry;
extern const char *const weir_detector_names[];

/* Rows of a weir_param table, for an options struct with `slot` and `significance`. */
#define WEIR_WATCH_PARAMS(options)                                                                 \
    {.name = "slot",                                                                               \
     .type = WEIR_PARAM_INT,                                                                       \
     .offset = offsetof(options, slot),                                                            \
     .min = 2,                                                                                     \
     .max = 1e6,                                                                                   \
     .help = "answers between two tests for a change"},                                            \
    {                                                                                              \
        .name = "significance", .type = WEIR_PARAM_REAL,                                           \
        .offset = offsetof(options, significance), .max = 0.5, .above_min = true,                  \
        .help = "false alarms per slot that the detector may raise on steady answers"              \
    }

/* The arguments must be within their ranges. */
weir_watch weir_watch_make(weir_detector_type type, int64_t slot, double significance);

/* Tests a full slot and starts the next. */
bool weir_history_end_slot(const weir_watch *watch, weir_history *history);

/* Takes a finite value, and returns whether it revealed a change. */
static inline bool weir_history_add(const weir_watch *watch, weir_history *history, double value)
{
    weir_tally before = history->run;
    weir_tally_add(&history->run, value);
    weir_tally_add(&history->slot, value);
    bool alarm =
        watch->detector->test_value && watch->detector->test_value(watch, history, before, value);
    if (history->slot.count >= watch->slot)
        alarm |= weir_history_end_slot(watch, history);
    return alarm;
}

#endif
