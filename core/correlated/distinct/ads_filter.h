/* The test that turns away nearly every tuple before it reaches an all-distances sketch. */
#ifndef WEIR_CORRELATED_DISTINCT_ADS_FILTER_H
#define WEIR_CORRELATED_DISTINCT_ADS_FILTER_H

#include "internal/correlated.h"

enum {
    WEIR_ADS_STEPS = 16
};

/* A key's rank is weir_mix(key ^ salt). Tied values must be ordered by other bits than those that
 * lead the rank, so the hash that an entry keeps is the rank with its halves swapped. */
static inline uint64_t weir_swap_halves(uint64_t word)
{
    return word << 32 | word >> 32;
}

/* A tuple belongs to the step that counts the leading zeros of its rank, or to the last. It passes
 * unless its (value, hash) lies above that step's. */
typedef struct {
    uint64_t salt;
    uint64_t values[WEIR_ADS_STEPS], hashes[WEIR_ADS_STEPS];
} weir_ads_filter;

/* Lists the positions of the tuples that pass, in order, and returns their number. */
size_t weir_ads_filter_apply(const weir_ads_filter *self, weir_kernel kernel,
                             const weir_correlated_batch *batch, uint32_t *passed);

#endif
