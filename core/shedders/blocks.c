/* One random tuple from every block of 1 / rate tuples; pacing.c has the method. The sample's size
 * is as steady as that of `systematic`, but each block has a draw of its own, so no period in the
 * data can fall into step with it. The tuples' fates are negatively associated (Dubhashi, Jonasson
 * and Ranjan 2007). It takes constant time for each kept tuple, and constant space. */
#include "base/error.h"
#include "shedders/pacing.h"

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    weir_pacer *pacer = *state = weir_heap_new(setting->heap, 1, sizeof *pacer);
    return pacer && weir_pacer_init(pacer, setting) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    weir_pacer_free(state, setting);
    weir_heap_free(setting->heap, state, 1, sizeof(weir_pacer));
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    for (size_t done = 0; done < offer->count; done += PACED_AT_ONCE)
        if (!weir_pacer_pick_evenly(state, setting, ticks_of(offer->rate),
                                    weir_offer_left(offer, done, PACED_AT_ONCE),
                                    offer->first + done, picks))
            return WEIR_FAIL_MEMORY(error);
    return WEIR_OK;
}

static const weir_shedder_options defaults = WEIR_SHEDDER_OPTIONS_INIT;

const weir_shedder_type weir_blocks_shedder = {
    .descriptor = {"blocks", "keeps one random tuple of every 1 / rate in a row", NULL,
                   sizeof defaults, &defaults},
    .paced = true,
    .count_variance = BLOCKS_COUNT_VARIANCE,
    .proofs = WEIR_PROOF_NEGATIVE,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create_blocks(const weir_shedder_options *options, weir_shedder **shedder,
                                       weir_error *error)
{
    return weir_shedder_create_lanes(&weir_blocks_shedder, options, 1, shedder, error);
}
