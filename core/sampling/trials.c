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

/* Multiplying by 0 or 1 is exact, and needs no branch. */
static void masked_sum(const uint32_t *draws, const double *values, size_t count, uint32_t limit,
                       weir_trial_sums *sums)
{
    weir_trial_sums local = *sums;
    for (size_t tuple = 0; tuple < count; tuple++) {
        double value = values[tuple], square = value * value;
        WEIR_EACH_LANE(lane, WEIR_TRIAL_GROUP) {
            double kept = draws[tuple * WEIR_TRIAL_GROUP + lane] <= limit;
            local.sampled[lane] += kept;
            local.values[lane] += kept * value;
            local.squares[lane] += kept * square;
        }
    }
    *sums = local;
}

static void draw_then_add(weir_trials *trials, const double *values, size_t count,
                          const uint32_t *limits, size_t limit_count, weir_trial_sums *sums)
{
    masked_sum_kernel *add = masked_sum;
#ifdef WEIR_X86
    if (trials->kernel == WEIR_KERNEL_AVX2)
        add = weir_masked_sum_avx2;
#endif
    _Alignas(64) uint32_t draws[DRAWN_AT_ONCE * WEIR_TRIAL_GROUP];
    for (size_t done = 0; done < count; done += DRAWN_AT_ONCE) {
        size_t drawn = count - done < DRAWN_AT_ONCE ? count - done : DRAWN_AT_ONCE;
        draw_lanes_on[trials->kernel](trials, drawn, draws);
        for (size_t i = 0; i < limit_count; i++)
            add(draws, values + done, drawn, limits[i], &sums[i]);
    }
}

void weir_trials_add(weir_trials *trials, const double *values, size_t count,
                     const uint32_t *limits, size_t limit_count, weir_trial_sums *sums)
{
    trials_kernel *add = draw_then_add;
#ifdef WEIR_X86
    if (trials->kernel == WEIR_KERNEL_AVX512)
        add = weir_trials_add_avx512;
#endif
    for (size_t done = 0; done < count;) {
        size_t span = claim_span(trials, count - done);
        add(trials, values + done, span, limits, limit_count, sums);
        done += span;
    }
}
