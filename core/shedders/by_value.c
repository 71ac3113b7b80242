/* Threshold sampling (Duffield, Lund and Thorup 2005) in blocks. A tuple's chance is its size over
 * a threshold, or 1 if it is larger, and pacing.c keeps one tuple for each unit of chance. After
 * each tuple the threshold is multiplied by 1 + (chance - rate) / memory, which steers the share
 * kept to the rate.
 *
 * The chances depend on the values alone, never on a draw. So totals are unbiased, the tuples'
 * fates are negatively associated, and all trials share the steering. It takes constant time for
 * each tuple, and constant space. */
#include "base/error.h"
#include "shedders/pacing.h"
#include "shedders/sizes.h"

/* In kept tuples. The memory starts at 1, so that a bad first threshold is soon forgotten, and
 * grows to this: less makes the threshold jitter, and more is slow to follow a change of scale. */
static const double full_memory = 8;

typedef struct {
    weir_pacer pacer;
    sizer sizes;
    double threshold; /* 0 before the first value that is not */
    double rate, memory, gain;
} by_value_state;

/* Some tuples of an offer, and totals of those that may be dropped. */
typedef struct {
    uint64_t ticks[PACED_AT_ONCE];
    double sizes[PACED_AT_ONCE];
    double total, squares, threshold;
} weighed_tuples;

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    by_value_state *self = *state = weir_heap_new(setting->heap, 1, sizeof *self);
    if (!self || !weir_pacer_init(&self->pacer, setting))
        return WEIR_FAIL_MEMORY(error);
    self->rate = self->memory = self->gain = 1;
    const weir_by_value_options *options = setting->options;
    return sizer_init(&self->sizes, options->plus_mean, options->reserved, error);
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    by_value_state *self = state;
    weir_pacer_free(&self->pacer, setting);
    weir_heap_free(setting->heap, self, 1, sizeof *self);
}

static double steer(by_value_state *self, double size)
{
    if (self->threshold == 0)
        self->threshold = size / self->rate;
    double chance = weir_smaller(size / self->threshold, 1);
    if (self->memory < full_memory) {
        self->memory += self->rate;
        self->gain = 1 / self->memory;
    }
    self->threshold = weir_larger(self->threshold * (1 + (chance - self->rate) * self->gain),
                                  sizer_floor(&self->sizes));
    return chance;
}

static void weigh(by_value_state *self, const double *values, size_t stride, size_t count,
                  weighed_tuples *found)
{
    double total = 0, squares = 0, threshold = 0;
    for (size_t i = 0; i < count; i++) {
        double size = sizer_next(&self->sizes, values[i * stride]);
        bool steers = self->rate < 1 && self->sizes.last > 0;
        double chance = steers ? steer(self, size) : self->rate < 1 && size == 0 ? 0 : self->rate;
        found->sizes[i] = size;
        found->ticks[i] = ticks_of(chance);
        if (found->ticks[i] < TICKS_IN_ONE && chance > 0) {
            total += size;
            squares += size * size;
            threshold = weir_larger(threshold, size / chance);
        }
    }
    found->total = total;
    found->squares = squares;
    found->threshold = threshold;
}

/* Completes the picks whose numbers are `first` and above. */
static void describe_picks(const weighed_tuples *tuples, uint64_t first, weir_picks *picks)
{
    size_t at = picks->count;
    while (at > 0 && picks->numbers[at - 1] >= first)
        at--;
    double total = 0, squares = 0;
    for (; at < picks->count; at++) {
        size_t tuple = (size_t)(picks->numbers[at] - first);
        double size = picks->sizes[at] = tuples->sizes[tuple];
        picks->chances[at] = (double)(int64_t)tuples->ticks[tuple] / (double)TICKS_IN_ONE;
        if (picks->chances[at] < 1) {
            total += size;
            squares += size * size;
        }
    }
    picks->dropped_sizes += tuples->total - total;
    picks->dropped_squares += tuples->squares - squares;
    picks->threshold = weir_larger(picks->threshold, tuples->threshold);
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    by_value_state *self = state;
    if (offer->count > 0 && offer->rate != self->rate) {
        self->threshold *= self->rate / offer->rate;
        self->rate = offer->rate;
    }
    weighed_tuples tuples;
    for (size_t done = 0; done < offer->count; done += PACED_AT_ONCE) {
        size_t count = weir_offer_left(offer, done, PACED_AT_ONCE);
        uint64_t first = offer->first + done;
        weigh(self, offer->values + done * offer->stride, offer->stride, count, &tuples);
        if (!weir_pacer_pick(&self->pacer, setting, tuples.ticks, count, first, picks))
            return WEIR_FAIL_MEMORY(error);
        for (size_t lane = 0; lane < setting->lanes; lane++)
            describe_picks(&tuples, first, &picks[lane]);
    }
    return WEIR_OK;
}

static bool ignores_zeros(const void *options)
{
    return !((const weir_by_value_options *)options)->plus_mean;
}

static const weir_by_value_options defaults = WEIR_BY_VALUE_OPTIONS_INIT;
static const weir_param params[] = {PLUS_MEAN_PARAM(weir_by_value_options), {0}};

const weir_shedder_type weir_by_value_shedder = {
    .descriptor = {"by_value", "keeps a tuple with a chance in proportion to abs(value), in blocks",
                   params, sizeof defaults, &defaults},
    .reads_values = true,
    .own_chances = true,
    .own_sizes = true,
    .paced = true,
    .count_variance = BLOCKS_COUNT_VARIANCE,
    .proofs = WEIR_PROOF_NEGATIVE,
    .ignores_zeros = ignores_zeros,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create_by_value(const weir_by_value_options *options,
                                         weir_shedder **shedder, weir_error *error)
{
    return weir_shedder_create_lanes(&weir_by_value_shedder, options, 1, shedder, error);
}
