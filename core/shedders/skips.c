/* Bernoulli sampling by its gaps. The tuples that are dropped between two kept ones are a geometric
 * number: floor(E / -ln(1 - rate)) for an exponential E (Devroye 1986, section X.2). A gap has no
 * memory, so when the rate changes it is simply drawn anew. The law is that of `bernoulli`, and so
 * are the guarantees. It takes a draw for each kept tuple, and constant space. */
#include "base/error.h"
#include "shedders/dice.h"

typedef struct {
    weir_dice dice;
    uint64_t next_kept;
    size_t unused; /* of the variates, which are taken from the last to the first */
    double variates[EXPONENTIALS_AT_ONCE];
} skipper;

typedef struct {
    double rate, scale; /* the scale turns a variate into a gap */
    skipper lanes[];
} skips_state;

static size_t state_bytes(const weir_shedder_setting *setting)
{
    return sizeof(skips_state) + setting->lanes * sizeof(skipper);
}

static weir_status create(const weir_shedder_setting *setting, void **state, weir_error *error)
{
    skips_state *self = *state = weir_heap_new(setting->heap, 1, state_bytes(setting));
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    for (size_t lane = 0; lane < setting->lanes; lane++)
        self->lanes[lane].dice = dice_for_lane(setting, lane);
    return WEIR_OK;
}

static void destroy(const weir_shedder_setting *setting, void *state)
{
    weir_heap_free(setting->heap, state, 1, state_bytes(setting));
}

static inline void refill(skipper *self, weir_kernel kernel)
{
    if (self->unused > 0)
        return;
    weir_dice_roll_exponentials(&self->dice, kernel, self->variates);
    self->unused = EXPONENTIALS_AT_ONCE;
}

static inline uint64_t gap_of(double variate, double scale)
{
    return (uint64_t)(int64_t)(variate * scale);
}

static bool pick_before(const weir_shedder_setting *setting, skipper *self, double scale,
                        uint64_t end, weir_picks *picks)
{
    uint64_t next = self->next_kept;
    while (next < end) {
        refill(self, setting->kernel);
        size_t unused = self->unused;
        if (picks->count + unused > picks->capacity &&
            !weir_picks_reserve(picks, picks->count + unused, setting->heap))
            return false;
        uint64_t *number = picks->numbers + picks->count;
        do {
            *number++ = next;
            next += 1 + gap_of(self->variates[--unused], scale);
        } while (unused > 0 && next < end);
        picks->count += self->unused - unused;
        self->unused = unused;
    }
    self->next_kept = next;
    return true;
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    skips_state *self = state;
    if (offer->count == 0)
        return WEIR_OK;
    if (offer->rate != self->rate) {
        self->rate = offer->rate;
        /* A variate is below 37, so the cap keeps every gap within 63 bits. */
        self->scale = fmin(-1 / log1p(-offer->rate), 0x1p56);
        for (skipper *lane = self->lanes; lane < self->lanes + setting->lanes; lane++) {
            refill(lane, setting->kernel);
            lane->next_kept = offer->first + gap_of(lane->variates[--lane->unused], self->scale);
        }
    }
    for (size_t lane = 0; lane < setting->lanes; lane++)
        if (!pick_before(setting, &self->lanes[lane], self->scale, offer->first + offer->count,
                         &picks[lane]))
            return WEIR_FAIL_MEMORY(error);
    return WEIR_OK;
}

static const weir_shedder_options defaults = WEIR_SHEDDER_OPTIONS_INIT;

const weir_shedder_type weir_skips_shedder = {
    .descriptor = {"skips", "the law of bernoulli, by geometric gaps: fastest at low rates", NULL,
                   sizeof defaults, &defaults},
    .proofs = WEIR_PROOF_INDEPENDENT | WEIR_PROOF_NEGATIVE | WEIR_PROOF_UNIFORM,
    .create = create,
    .destroy = destroy,
    .shed = shed,
};

weir_status weir_shedder_create_skips(const weir_shedder_options *options, weir_shedder **shedder,
                                      weir_error *error)
{
    return weir_shedder_create_lanes(&weir_skips_shedder, options, 1, shedder, error);
}
