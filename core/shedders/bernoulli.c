/* Bernoulli sampling: each tuple is kept by a draw of its own, which sampling/draws.h defines. It
 * is the shedder of Babcock, Datar and Motwani (2004), and the one for which every bound is proved.
 * It takes a draw for each tuple, and constant space. */
#include "shedders/handle.h"

#include "aggregates/summary.h"
#include "base/error.h"
#include "shedders/dice.h"

#include <string.h>

enum {
    TUPLES_AT_ONCE = 512
};

typedef struct {
    uint64_t key;
    uint32_t state[4];
} generator;

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    generator *lanes = *state = weir_heap_new(setting->heap, setting->lanes, sizeof *lanes);
    if (!lanes)
        return WEIR_FAIL_MEMORY(error);
    for (size_t lane = 0; lane < setting->lanes; lane++)
        lanes[lane].key = lane_key(setting, lane);
    return WEIR_OK;
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    weir_heap_free(setting->heap, state, setting->lanes, sizeof(generator));
}

/* Writes every tuple and advances only past those it keeps: a branch would be unpredictable. */
WEIR_INLINE size_t sift(generator *self, uint64_t first, double rate, size_t count, bool copies,
                        const double *values, double *kept_values, size_t *kept_positions)
{
    uint32_t limit = weir_draw_limit(rate), state[4];
    memcpy(state, self->state, sizeof state);
    size_t kept = 0;
    for (size_t tuple = 0; tuple < count;) {
        if ((first + tuple) % DRAW_BLOCK == 0)
            draw_seed(state, 1, self->key, first + tuple);
        for (size_t end = tuple + draw_span(first + tuple, count - tuple); tuple < end; tuple++) {
            if (copies)
                kept_values[kept] = values[tuple];
            else
                kept_positions[kept] = tuple;
            kept += draw_next(state, 1) <= limit;
        }
    }
    memcpy(self->state, state, sizeof state);
    return kept;
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    generator *lanes = state;
    size_t positions[TUPLES_AT_ONCE];
    for (size_t lane = 0; lane < setting->lanes; lane++, picks++) {
        for (size_t done = 0; done < offer->count; done += TUPLES_AT_ONCE) {
            uint64_t first = offer->first + done;
            size_t kept =
                sift(&lanes[lane], first, offer->rate, weir_offer_left(offer, done, TUPLES_AT_ONCE),
                     false, NULL, NULL, positions);
            if (!weir_picks_reserve(picks, picks->count + kept, setting->heap))
                return WEIR_FAIL_MEMORY(error);
            for (size_t i = 0; i < kept; i++)
                picks->numbers[picks->count + i] = first + positions[i];
            picks->count += kept;
        }
    }
    return WEIR_OK;
}

static const weir_shedder_options defaults = WEIR_SHEDDER_OPTIONS_INIT;

const weir_shedder_type weir_bernoulli_shedder = {
    .descriptor = {"bernoulli", "keeps each tuple by a draw of its own", NULL, sizeof defaults,
                   &defaults},
    .proofs = WEIR_PROOF_INDEPENDENT | WEIR_PROOF_NEGATIVE | WEIR_PROOF_UNIFORM,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create(const weir_shedder_options *options, weir_shedder **shedder,
                                weir_error *error)
{
    return weir_shedder_create_lanes(&weir_bernoulli_shedder, options, 1, shedder, error);
}

void weir_shedder_seek(weir_shedder *shedder, uint64_t index)
{
    if (!shedder || shedder->setting.type != &weir_bernoulli_shedder)
        return;
    generator *self = shedder->state;
    shedder->next = shedder->pane_first = index;
    draw_seed(self->state, 1, self->key, index);
    for (uint64_t skipped = 0; skipped < index % DRAW_BLOCK; skipped++)
        draw_next(self->state, 1);
}

static weir_status check_call(const weir_shedder *shedder, double rate, size_t *kept_count,
                              weir_error *error)
{
    WEIR_REQUIRE(shedder);
    WEIR_REQUIRE(kept_count);
    *kept_count = 0;
    if (shedder->setting.type != &weir_bernoulli_shedder)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "%s: select and filter are for bernoulli; call weir_shedder_offer",
                         shedder->setting.type->descriptor.name);
    return weir_rate_check(rate, error);
}

weir_status weir_shedder_select(weir_shedder *shedder, double rate, size_t count, size_t *kept,
                                size_t *kept_count, weir_error *error)
{
    weir_status status = check_call(shedder, rate, kept_count, error);
    if (status || count == 0)
        return status;
    WEIR_REQUIRE(kept);
    *kept_count = sift(shedder->state, shedder->next, rate, count, false, NULL, NULL, kept);
    shedder->next += count;
    return WEIR_OK;
}

weir_status weir_shedder_filter(weir_shedder *shedder, double rate, const double *values,
                                size_t count, double *kept, size_t *kept_count, weir_error *error)
{
    weir_status status = check_call(shedder, rate, kept_count, error);
    if (status || count == 0)
        return status;
    WEIR_REQUIRE(values);
    WEIR_REQUIRE(kept);
    *kept_count = sift(shedder->state, shedder->next, rate, count, true, values, kept, NULL);
    shedder->next += count;
    return WEIR_OK;
}
