/* Bernoulli sampling by its gaps. The tuples that are dropped between two kept ones are a geometric
 * number: floor(E / -ln(1 - rate)) for an exponential E (Devroye 1986, section X.2). A gap has no
 * memory, so when the rate changes it is simply drawn anew. The law is that of `bernoulli`, and so
 * are the guarantees. It takes a draw for each kept tuple, and constant space. */
#include "base/error.h"
#include "shedders/dice.h"
#include "shedders/handle.h"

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

static inline uint64_t next_kept(const skipper *self)
{
    return self->ahead[self->used];
}

static void draw_if_used_up(skipper *self, weir_kernel kernel, double scale)
{
    if (self->used == AHEAD)
        draw_ahead(self, kernel, scale, self->ahead[AHEAD - 1] + 1);
}

/* Sets the rate of the tuples from the number `first` on. */
static void set_rate(const weir_shedder_setting *setting, skips_state *self, double rate,
                     uint64_t first)
{
    if (rate == self->rate)
        return;
    self->rate = rate;
    /* A variate is below 37, so the cap keeps every gap within 51 bits. */
    self->scale = fmin(-1 / log1p(-rate), 0x1p45);
    for (size_t lane = 0; lane < setting->lanes; lane++)
        draw_ahead(&self->lanes[lane], setting->kernel, self->scale, first);
}

static weir_status shed(const weir_shedder_setting *setting, void *state, const weir_offer *offer,
                        weir_picks *picks, weir_error *error)
{
    skips_state *self = state;
    if (offer->count == 0)
        return WEIR_OK;
    set_rate(setting, self, offer->rate, offer->first);
    uint64_t end = offer->first + offer->count;
    for (skipper *lane = self->lanes; lane < self->lanes + setting->lanes; lane++, picks++) {
        while (next_kept(lane) < end) {
            if (!weir_picks_reserve(picks, picks->count + AHEAD, setting->heap))
                return WEIR_FAIL_MEMORY(error);
            size_t used = lane->used, count = picks->count;
            while (used < AHEAD && lane->ahead[used] < end)
                picks->numbers[count++] = lane->ahead[used++];
            picks->count = count;
            lane->used = used;
            draw_if_used_up(lane, setting->kernel, self->scale);
        }
    }
    return WEIR_OK;
}

/* `shifted` may be NULL. The sums are those of lane `at` of a group. */
WEIR_INLINE void add_lane(const weir_shedder *shedder, skipper *lane, const double *values,
                          const double *shifted, size_t count, weir_trial_sums *sums,
                          weir_trial_sums *shifted_sums, size_t at)
{
    const skips_state *self = shedder->state;
    uint64_t first = shedder->next, end = first + count;
    while (next_kept(lane) < end) {
        double total = sums->values[at], squares = sums->squares[at];
        size_t used = lane->used;
        for (; used < AHEAD && lane->ahead[used] < end; used++) {
            size_t tuple = (size_t)(lane->ahead[used] - first);
            total += values[tuple];
            squares += values[tuple] * values[tuple];
            if (shifted)
                shifted_sums->squares[at] += shifted[tuple] * shifted[tuple];
        }
        sums->sampled[at] += (double)(int)(used - lane->used);
        sums->values[at] = total;
        sums->squares[at] = squares;
        lane->used = used;
        draw_if_used_up(lane, shedder->setting.kernel, self->scale);
    }
}

/* Fetching the values from memory in order is many times as fast as fetching each when a lane first
 * keeps it. That pays once the lanes will touch an eighth of the cache lines. */
static void fetch_if_dense(const double *values, size_t count, double kept_by_all_lanes)
{
    enum {
        LINE = 8 /* values */
    };
    for (size_t i = 0; kept_by_all_lanes * LINE >= 0.125 && i < count; i += LINE)
        (void)*(const volatile double *)&values[i];
}

void weir_skips_add(weir_shedder *shedder, double rate, const double *values, const double *shifted,
                    size_t count, weir_trial_sums *sums, weir_trial_sums *shifted_sums,
                    size_t stride)
{
    skips_state *self = shedder->state;
    if (count == 0)
        return;
    set_rate(&shedder->setting, self, rate, shedder->next);
    fetch_if_dense(values, count, rate * (double)shedder->setting.lanes);
    for (size_t lane = 0; lane < shedder->setting.lanes; lane++) {
        size_t group = lane / WEIR_TRIAL_GROUP * stride, at = lane % WEIR_TRIAL_GROUP;
        if (shifted)
            add_lane(shedder, &self->lanes[lane], values, shifted, count, &sums[group],
                     &shifted_sums[group], at);
        else
            add_lane(shedder, &self->lanes[lane], values, NULL, count, &sums[group], NULL, at);
    }
    shedder->next += count;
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
