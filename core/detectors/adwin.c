/* ADWIN (Bifet and Gavalda, 2007): keep the longest run in which no cut has means that differ by
 * more than chance allows. The run is held as buckets of 1, 2, 4, ... slots, and is cut only
 * between buckets.
 *
 * The threshold is the one that uses the run's variance, less its second term, which assumes
 * values from 0 to 1. False alarms stay well below the significance. Space is fixed; a test takes
 * time logarithmic in the run. */
#include "internal/detector.h"

#include <math.h>
#include <string.h>

enum {
    BUCKETS_PER_SIZE = 4,
    MAX_BUCKETS = 64 /* about 200,000 slots; older ones are forgotten */
};

typedef struct {
    weir_history shared;
    uint64_t count;
    weir_tally buckets[MAX_BUCKETS]; /* the oldest first */
} adwin;

static void remove_bucket(adwin *self, size_t index)
{
    self->count--;
    memmove(&self->buckets[index], &self->buckets[index + 1],
            (self->count - index) * sizeof *self->buckets);
}

/* Where a size has one bucket too many, its two oldest become one of the next size. */
static void append(adwin *self, weir_tally slot)
{
    if (self->count == MAX_BUCKETS)
        remove_bucket(self, 0);
    size_t newest = self->count++;
    self->buckets[newest] = slot;
    while (newest >= BUCKETS_PER_SIZE) {
        size_t oldest = newest - BUCKETS_PER_SIZE;
        if (self->buckets[oldest].count != self->buckets[newest].count)
            break;
        self->buckets[oldest] = weir_tally_merge(self->buckets[oldest], self->buckets[oldest + 1]);
        remove_bucket(self, oldest + 1);
        newest = oldest;
    }
}

/* Also brings the run up to date with the buckets. */
static bool has_cut(const weir_watch *watch, adwin *self)
{
    weir_tally from[MAX_BUCKETS], run = {0};
    for (size_t i = self->count; i-- > 0;)
        from[i] = run = weir_tally_merge(run, self->buckets[i]);
    self->shared.run = run;

    double limit = 2 * run.squares / run.count * log(2 * log(run.count) / watch->significance);
    weir_tally before = {0};
    for (size_t i = 1; i < self->count; i++) {
        before = weir_tally_merge(before, self->buckets[i - 1]);
        if (weir_tally_between(&before, &from[i]) > limit)
            return true;
    }
    return false;
}

static bool test_slot(const weir_watch *watch, weir_history *history)
{
    adwin *self = (adwin *)history;
    append(self, history->slot);
    bool alarm = false;
    while (has_cut(watch, self)) {
        remove_bucket(self, 0);
        alarm = true;
    }
    return alarm;
}

static bool is_sound(const weir_history *history)
{
    return ((const adwin *)history)->count <= MAX_BUCKETS;
}

const weir_detector_class weir_detector_adwin = {
    .descriptor = {.name = "adwin",
                   .help = "adaptive windowing: after each slot, compares the means on both sides "
                           "of every cut of the past"},
    .history_size = sizeof(adwin),
    .test_slot = test_slot,
    .is_sound = is_sound,
};
