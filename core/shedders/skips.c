/* Bernoulli sampling by its gaps. The tuples that are dropped between two kept ones are a geometric
 * number: floor(E / -ln(1 - rate)) for an exponential E (Devroye 1986, section X.2). A gap has no
 * memory, so when the rate changes it is simply drawn anew. The law is that of `bernoulli`, and so
 * are the guarantees. It takes a draw for each kept tuple, and constant space. */
#include "base/error.h"
#include "shedders/dice.h"

#include <string.h>

enum {
    AHEAD = EXPONENTIALS_AT_ONCE
};

typedef struct {
    weir_dice dice;
    size_t used;           /* of those ahead; always fewer than all */
    uint64_t ahead[AHEAD]; /* the numbers of the next tuples to keep */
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

/* Draws the next kept tuples, from the number `first` on. */
static void draw_ahead(skipper *self, weir_kernel kernel, double scale, uint64_t first)
{
    /* Adding this rounds to a whole number, and leaves it in the lowest bits. */
    const double shift = 0x1.8p52;
    double shifted[AHEAD];
    weir_dice_roll_exponentials(&self->dice, kernel, shifted);
    WEIR_EACH_LANE(i, AHEAD)
        shifted[i] = (shifted[i] * scale - 0.5) + shift;
    uint64_t gaps[AHEAD], shift_bits, number = first - 1;
    memcpy(gaps, shifted, sizeof gaps);
    memcpy(&shift_bits, &shift, sizeof shift_bits);
#pragma GCC unroll 8
    for (size_t i = 0; i < AHEAD; i++)
        self->ahead[i] = number += gaps[i] - (shift_bits - 1);
    self->used = 0;
}

static bool pick_before(const weir_shedder_setting *setting, skipper *self, double scale,
                        uint64_t end, weir_picks *picks)
{
    while (self->ahead[self->used] < end) {
        if (picks->count + AHEAD > picks->capacity &&
            !weir_picks_reserve(picks, picks->count + AHEAD, setting->heap))
            return false;
        size_t before = AHEAD;
        if (self->ahead[AHEAD - 1] >= end) {
            before = 0;
            for (size_t step = AHEAD / 2; step > 0; step /= 2)
                before += self->ahead[before + step - 1] < end ? step : 0;
        }
        memcpy(picks->numbers + picks->count, self->ahead + self->used,
               (before - self->used) * sizeof *self->ahead);
        picks->count += before - self->used;
        self->used = before;
        if (before == AHEAD)
            draw_ahead(self, setting->kernel, scale, self->ahead[AHEAD - 1] + 1);
    }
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
        /* A variate is below 37, so the cap keeps every gap within 51 bits. */
        self->scale = fmin(-1 / log1p(-offer->rate), 0x1p45);
        for (size_t lane = 0; lane < setting->lanes; lane++)
            draw_ahead(&self->lanes[lane], setting->kernel, self->scale, offer->first);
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
