#include "correlated/distinct/cells.h"

#include "internal/lanes.h"

enum {
    BISECTIONS = 50
};

WEIR_INLINE void hash_keys(const uint64_t *keys, size_t count, uint64_t salt, uint64_t *hashes)
{
    WEIR_EACH_LANE(i, count)
        hashes[i] = weir_mix(keys[i] ^ salt);
}
WEIR_KERNEL_CLONES(hash_keys, (const uint64_t *keys, size_t count, uint64_t salt, uint64_t *hashes),
                   (keys, count, salt, hashes))

void weir_grid_hash_keys(const weir_correlated_setup *setup, const weir_correlated_batch *batch,
                         uint64_t *hashes)
{
    hash_keys_on[setup->kernel](batch->keys, batch->count, weir_salt(setup), hashes);
}

bool weir_grid_head_answers(weir_level *head, uint64_t threshold, weir_correlated_answer *answer)
{
    weir_level_tidy(head);
    if (!weir_level_covers(head, threshold))
        return false;
    weir_answer_within(answer, (double)weir_minima_count_to(&head->minima, threshold), 0);
    return true;
}

/* With Poisson arrivals the likelihood peaks where the sum of p / (1 - exp(-keys p)) over the
 * occupied cells is 1, p being a cell's chance. That sum falls as the keys grow.
 *
 * An unsure cell counts as half, or by its chance of being occupied if that is more. In a row that
 * is all but full, an empty half of a cell would drag the estimate far down. */
double weir_grid_likeliest_keys(weir_grid_shape shape, const weir_level *head,
                                const weir_grid_tally *tally)
{
    double chances[WEIR_GRID_MAX_ROWS], low = 0, high = 64 * log(2);
    for (uint32_t row = 0; row < shape.rows; row++)
        chances[row] = ldexp(1, -(int)(row + (row + 1 < shape.rows))) / shape.columns;
    for (int step = 0; step < BISECTIONS && round(exp(low)) != round(exp(high)); step++) {
        double middle = (low + high) / 2, keys = exp(middle), sum = 0;
        for (uint32_t row = 0; row < shape.rows; row++) {
            if (!tally->occupied[row] && !tally->unsure[row])
                continue;
            double filled = -expm1(-keys * chances[row]);
            sum += ((double)tally->occupied[row] + (double)tally->unsure[row] * fmax(0.5, filled)) *
                   chances[row] / filled;
        }
        *(sum > 1 ? &low : &high) = middle;
    }
    return fmax(round(exp(low)), (double)head->limit + 1);
}
