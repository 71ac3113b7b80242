/* The table of detectors, what they share, and the public handle. */
#include "internal/detector.h"

#include "base/error.h"
#include "internal/heap.h"
#include "internal/sums.h"

#include <math.h>
#include <string.h>

#define DETECTOR(name) extern const weir_detector_class weir_detector_##name;
#include "detectors/table.def"
#undef DETECTOR

static const weir_descriptor *const entries[] = {
#define DETECTOR(name) &weir_detector_##name.descriptor,
#include "detectors/table.def"
#undef DETECTOR
    NULL};

const char *const weir_detector_names[] = {
#define DETECTOR(name) #name,
#include "detectors/table.def"
#undef DETECTOR
    NULL};

const weir_registry weir_detector_registry = {
    "detector", "what tells law_zaniolo to forget its past answers", entries};

weir_tally weir_tally_merge(weir_tally first, weir_tally second)
{
    if (first.count == 0)
        return second;
    double count = first.count + second.count;
    return (weir_tally){count, first.mean + (second.mean - first.mean) * (second.count / count),
                        first.squares + second.squares + weir_tally_between(&first, &second)};
}

weir_watch weir_watch_make(weir_detector_type type, int64_t slot, double significance)
{
    const weir_detector_class *detector = (const weir_detector_class *)entries[type];
    weir_watch watch = {detector, detector->history_size, (double)slot, significance, 0};
    if (detector->threshold)
        watch.threshold = detector->threshold(&watch);
    return watch;
}

bool weir_history_end_slot(const weir_watch *watch, weir_history *history)
{
    bool alarm = watch->detector->test_slot && watch->detector->test_slot(watch, history);
    history->past = history->run;
    history->slot = (weir_tally){0};
    return alarm;
}

struct weir_detector {
    weir_heap heap;
    weir_watch watch;
    weir_history *history;
    double magnification; /* of the history; 0 until there has been a value other than 0 */
};

static const weir_param params[] = {WEIR_WATCH_PARAMS(weir_detector_options), {0}};
static const weir_detector_options defaults = WEIR_DETECTOR_OPTIONS_INIT;
static const weir_descriptor descriptor = {"detector", "", params, sizeof defaults, &defaults};

weir_status weir_detector_create(weir_detector_type type, const weir_detector_options *options,
                                 weir_detector **detector, weir_error *error)
{
    WEIR_REQUIRE(detector);
    *detector = NULL;
    if ((size_t)type >= sizeof entries / sizeof *entries - 1)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "detector: there is no type %d", (int)type);
    weir_detector_options loaded;
    weir_status status = weir_options_load(&descriptor, options, &loaded, error);
    if (status)
        return status;

    weir_watch watch = weir_watch_make(type, loaded.slot, loaded.significance);
    weir_heap heap = weir_heap_on(loaded.allocator);
    weir_detector *self = weir_heap_new(&heap, 1, sizeof *self + watch.history_size);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    *self = (weir_detector){heap, watch, (weir_history *)(self + 1), 0};
    *detector = self;
    return WEIR_OK;
}

void weir_detector_destroy(weir_detector *detector)
{
    if (detector)
        weir_heap_free(&detector->heap, detector, 1,
                       sizeof *detector + detector->watch.history_size);
}

static bool take_value(weir_detector *self, double value)
{
    bool outgrown = weir_magnification_follow(&self->magnification, fabs(value));
    if (outgrown)
        memset(self->history, 0, self->watch.history_size);
    return weir_history_add(&self->watch, self->history, value * self->magnification) || outgrown;
}

weir_status weir_detector_update(weir_detector *detector, const double *values, size_t count,
                                 bool *alarms, weir_error *error)
{
    WEIR_REQUIRE(detector);
    if (count > 0) {
        WEIR_REQUIRE(values);
        WEIR_REQUIRE(alarms);
    }
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "detector: value %zu is %g; it must be finite", i, values[i]);
    for (size_t i = 0; i < count; i++)
        alarms[i] = take_value(detector, values[i]);
    return WEIR_OK;
}

uint64_t weir_detector_run_length(const weir_detector *detector)
{
    return detector ? (uint64_t)detector->history->run.count : 0;
}
