/* Many trials of a shedder at once. Vector lanes are trials: each tuple is broadcast, and added
 * under a mask for each rate. A lane adds in tuple order, so every kernel gives the bits of a
 * summary that is fed by a shedder. */
#include "sampling/draws.h"

#include <string.h>

enum {
    DRAWN_AT_ONCE = 512 /* tuples whose draws stay in the first-level cache */
};

void weir_trials_init(weir_trials *trials, uint64_t seed, uint64_t stream, uint64_t first_trial,
                      weir_kernel kernel)
{
    *trials = (weir_trials){.kernel = kernel};
    for (size_t lane = 0; lane < WEIR_TRIAL_GROUP; lane++)
        trials->keys[lane] = draw_key(seed, stream, first_trial + lane);
}

/* Claims as many of the next `count` tuples as lie in one block. */
static size_t claim_span(weir_trials *trials, size_t count)
{
    if (trials->next % DRAW_BLOCK == 0)
        for (size_t lane = 0; lane < WEIR_TRIAL_GROUP; lane++)
            draw_seed((uint32_t *)trials->state + lane, WEIR_TRIAL_GROUP, trials->keys[lane],
                      trials->next);
    size_t span = draw_span(trials->next, count);
    trials->next += span;
    return span;
}

WEIR_INLINE void draw_lanes(weir_trials *trials, size_t count, uint32_t *draws)
{
    uint32_t state[4 * WEIR_TRIAL_GROUP];
    memcpy(state, trials->state, sizeof state);
    for (size_t tuple = 0; tuple < count; tuple++)
        WEIR_EACH_LANE(lane, WEIR_TRIAL_GROUP)
            draws[tuple * WEIR_TRIAL_GROUP + lane] = draw_next(state + lane, WEIR_TRIAL_GROUP);
    memcpy(trials->state, state, sizeof state);
}
WEIR_KERNEL_CLONES(draw_lanes, (weir_trials * trials, size_t count, uint32_t *draws),
                   (trials, count, draws))

void weir_trials_draw(weir_trials *trials, size_t count, uint32_t *draws)
{
    for (size_t done = 0; done < count;) {
        size_t span = claim_span(trials, count - done);
        draw_lanes_on[trials->kernel](trials, span, draws + done * WEIR_TRIAL_GROUP);
        done += span;
    }
}

/* The portable kernel's vectors have 16 bytes, which every 64-bit target has. */
typedef uint32_t four_draws __attribute__((vector_size(16), may_alias));
typedef int32_t four_masks __attribute__((vector_size(16)));
typedef int64_t two_masks __attribute__((vector_size(16)));
typedef double two_sums __attribute__((vector_size(16), aligned(8), may_alias));

/* For four lanes, from `first` on. */
static void masked_sum_of_four(const uint32_t *draws, const double *values, size_t count,
                               uint32_t limit, weir_trial_sums *sums, size_t first)
{
    two_sums *totals = (two_sums *)(sums->values + first);
    two_sums *squares = (two_sums *)(sums->squares + first);
    two_sums total[2] = {totals[0], totals[1]}, square[2] = {squares[0], squares[1]};
    four_masks sampled = {0};
    for (size_t tuple = 0; tuple < count; tuple++) {
        four_masks kept = *(const four_draws *)(draws + tuple * WEIR_TRIAL_GROUP + first) <= limit;
        two_masks value = (two_masks)(two_sums){values[tuple], values[tuple]};
        two_sums low =
            (two_sums)(value & (two_masks)(four_masks){kept[0], kept[0], kept[1], kept[1]});
        two_sums high =
            (two_sums)(value & (two_masks)(four_masks){kept[2], kept[2], kept[3], kept[3]});
        sampled -= kept;
        total[0] += low;
        total[1] += high;
        square[0] += low * low;
        square[1] += high * high;
    }
    memcpy(totals, total, sizeof total);
    memcpy(squares, square, sizeof square);
    for (size_t lane = 0; lane < 4; lane++)
        sums->sampled[first + lane] += sampled[lane];
}

static void masked_sum(const uint32_t *draws, const double *values, size_t count, uint32_t limit,
                       weir_trial_sums *sums)
{
    masked_sum_of_four(draws, values, count, limit, sums, 0);
    masked_sum_of_four(draws, values, count, limit, sums, 4);
}

/* Moves the draws of the tuples that some lane keeps to the front, and lists their values. */
static size_t list_kept(uint32_t *draws, const double *values, size_t count, uint32_t limit,
                        double *listed_values)
{
    four_draws *halves = (four_draws *)draws;
    size_t listed = 0;
    for (size_t tuple = 0; tuple < count; tuple++) {
        four_draws low = halves[2 * tuple], high = halves[2 * tuple + 1];
        two_masks kept = (two_masks)((low <= limit) | (high <= limit));
        halves[2 * listed] = low;
        halves[2 * listed + 1] = high;
        listed_values[listed] = values[tuple];
        listed += (kept[0] | kept[1]) != 0;
    }
    return listed;
}

static void draw_then_add(weir_trials *trials, const double *values, size_t count,
                          const uint32_t *limits, size_t limit_count, weir_trial_sums *sums)
{
    _Alignas(64) uint32_t draws[DRAWN_AT_ONCE * WEIR_TRIAL_GROUP];
    double listed_values[DRAWN_AT_ONCE];
    uint32_t list_limit = highest_low_limit(limits, limit_count);
    for (size_t done = 0; done < count; done += DRAWN_AT_ONCE) {
        size_t drawn = count - done < DRAWN_AT_ONCE ? count - done : DRAWN_AT_ONCE;
        draw_lanes_portable(trials, drawn, draws);
        for (size_t i = 0; i < limit_count; i++)
            if (limits[i] > LOW_LIMIT || list_limit == 0)
                masked_sum(draws, values + done, drawn, limits[i], &sums[i]);
        if (list_limit == 0)
            continue;
        size_t listed = list_kept(draws, values + done, drawn, list_limit, listed_values);
        for (size_t i = 0; i < limit_count; i++)
            if (limits[i] <= LOW_LIMIT)
                masked_sum(draws, listed_values, listed, limits[i], &sums[i]);
    }
}

void weir_trials_add(weir_trials *trials, const double *values, size_t count,
                     const uint32_t *limits, size_t limit_count, weir_trial_sums *sums)
{
    trials_kernel *add = draw_then_add;
#ifdef WEIR_X86
    if (trials->kernel != WEIR_KERNEL_PORTABLE)
        add = trials->kernel == WEIR_KERNEL_AVX2 ? weir_trials_add_avx2 : weir_trials_add_avx512;
#endif
    for (size_t done = 0; done < count;) {
        size_t span = claim_span(trials, count - done);
        add(trials, values + done, span, limits, limit_count, sums);
        done += span;
    }
}
