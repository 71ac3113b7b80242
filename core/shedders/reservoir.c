/* Reservoir sampling: algorithm R of Vitter (1985). The first k tuples of a pane fill k places, and
 * the n-th takes a random one of them with chance k / n. When the pane closes with N tuples, every
 * set of k is equally likely, and each tuple's chance is k / N. It takes a draw for each tuple, and
 * space for k. */
#include "base/error.h"
#include "shedders/holding.h"

enum {
    TUPLES_AT_ONCE = 256
};

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    const weir_reservoir_options *options = setting->options;
    weir_holder *holder = *state = weir_heap_new(setting->heap, 1, sizeof *holder);
    if (!holder)
        return WEIR_FAIL_MEMORY(error);
    return weir_holder_init(holder, setting, options->pane_tuples, error);
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    weir_holder_free(state, setting);
    weir_heap_free(setting->heap, state, 1, sizeof(weir_holder));
}

static bool put(const weir_shedder_setting *setting, const weir_offer *offer, size_t tuple,
                size_t place, holding_lane *lane, weir_picks *picks)
{
    lane->tuples[place] = (held_tuple){offer->first + tuple, place, 1};
    return holder_announce(setting, offer, lane->tuples[place], picks);
}

static bool take_in(const weir_holder *holder, const weir_shedder_setting *setting,
                    const weir_offer *offer, holding_lane *lane, weir_picks *picks)
{
    size_t done = 0;
    for (; done < offer->count && lane->count < holder->quota; done++)
        if (!put(setting, offer, done, lane->count++, lane, picks))
            return false;
    for (; done < offer->count; done += TUPLES_AT_ONCE) {
        size_t count = weir_offer_left(offer, done, TUPLES_AT_ONCE), entering = 0;
        double places[TUPLES_AT_ONCE], seen = (double)(holder->seen + done);
        uint16_t tuples[TUPLES_AT_ONCE];
        weir_dice_roll_many(&lane->dice, places, count);
        /* Those that enter are listed first: a branch would be unpredictable. */
        for (size_t i = 0; i < count; i++) {
            places[i] *= ++seen;
            tuples[entering] = (uint16_t)i;
            entering += places[i] < (double)holder->quota;
        }
        for (size_t i = 0; i < entering; i++)
            /* NOLINTNEXTLINE(clang-analyzer-core.*): those below `entering` are set. */
            if (!put(setting, offer, done + tuples[i], (size_t)(int64_t)places[tuples[i]], lane,
                     picks))
                return false;
    }
    return true;
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    weir_holder *holder = state;
    bool ok = weir_holder_prepare(holder, setting, offer);
    for (size_t lane = 0; ok && lane < setting->lanes; lane++)
        ok = take_in(holder, setting, offer, &holder->lanes[lane], &picks[lane]);
    holder->seen += offer->count;
    if (ok && offer->closes)
        ok = weir_holder_close(holder, setting, picks);
    return ok ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static double *pane_tuples(void *options)
{
    return &((weir_reservoir_options *)options)->pane_tuples;
}

static const weir_reservoir_options defaults = WEIR_RESERVOIR_OPTIONS_INIT;
static const weir_param params[] = {PANE_TUPLES_PARAM(weir_reservoir_options), {0}};

const weir_shedder_type weir_reservoir_shedder = {
    .descriptor = {"reservoir", "keeps a uniform sample of fixed size from each pane", params,
                   sizeof defaults, &defaults},
    .decides = WEIR_DECIDES_IN_PLACES,
    .paced = true,
    .proofs = WEIR_PROOF_NEGATIVE | WEIR_PROOF_UNIFORM,
    .pane_tuples = pane_tuples,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create_reservoir(const weir_reservoir_options *options,
                                          weir_shedder **shedder, weir_error *error)
{
    return weir_shedder_create_lanes(&weir_reservoir_shedder, options, 1, shedder, error);
}
