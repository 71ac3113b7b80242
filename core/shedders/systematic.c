/* Systematic sampling (Madow 1949), the 1-in-N of routers. A counter starts at a random share of 1
 * and gains the rate with each tuple; the tuple that carries it past 1 is kept. Each tuple has the
 * right chance, so totals are unbiased. But one draw settles the whole sample: on data whose period
 * divides 1 / rate it keeps the same phase for ever, and no bound holds. It takes constant time for
 * each kept tuple, and constant space. */
#include "base/error.h"
#include "shedders/pacing.h"

/* The state is each lane's counter, in ticks. */
static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    uint64_t *counters = *state = weir_heap_take(setting->heap, setting->lanes, sizeof *counters);
    if (!counters)
        return WEIR_FAIL_MEMORY(error);
    for (size_t lane = 0; lane < setting->lanes; lane++) {
        weir_dice dice = dice_for_lane(setting, lane);
        counters[lane] = (uint64_t)(weir_dice_roll(&dice) * (double)TICKS_IN_ONE);
    }
    return WEIR_OK;
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    weir_heap_free(setting->heap, state, setting->lanes, sizeof(uint64_t));
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    uint64_t *counters = state, each = ticks_of(offer->rate), end = offer->first + offer->count;
    /* After a kept tuple the counter is below `each`, so the next stride is this or one more. */
    uint64_t short_stride = TICKS_IN_ONE / each;
    size_t most = offer->count / short_stride + 1;
    for (size_t lane = 0; offer->count > 0 && lane < setting->lanes; lane++, picks++) {
        if (!weir_picks_reserve(picks, most, setting->heap))
            return WEIR_FAIL_MEMORY(error);
        uint64_t counter = counters[lane], next = offer->first;
        uint64_t stride = (TICKS_IN_ONE - counter + each - 1) / each;
        size_t count = 0;
        while (stride <= end - next) {
            next += stride;
            counter += stride * each - TICKS_IN_ONE;
            picks->numbers[count++] = next - 1;
            stride = short_stride + (counter + short_stride * each < TICKS_IN_ONE);
        }
        picks->count = count;
        counters[lane] = counter + (end - next) * each;
    }
    return WEIR_OK;
}

static const weir_shedder_options defaults = WEIR_SHEDDER_OPTIONS_INIT;

const weir_shedder_type weir_systematic_shedder = {
    .descriptor = {"systematic", "keeps every (1 / rate)-th tuple, from a random start", NULL,
                   sizeof defaults, &defaults},
    .paced = true,
    /* Chances that add up to n + f keep n + 1 tuples with chance f, and else n. The variance
     * f (1 - f) is 1/6 on average. */
    .count_variance = 1. / 6,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create_systematic(const weir_shedder_options *options,
                                           weir_shedder **shedder, weir_error *error)
{
    return weir_shedder_create_lanes(&weir_systematic_shedder, options, 1, shedder, error);
}
