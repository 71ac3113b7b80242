/* The obvious way to a correlated COUNT, SUM, F0 or F2: cut the values into ranges of equal width,
 * and keep an ordinary sketch for each. Its handle is that of correlated.h. */
#ifndef WEIR_BINS_H
#define WEIR_BINS_H

#include <weir/correlated.h>

WEIR_BEGIN_DECLS

typedef struct weir_bins_options {
    size_t size;
    int64_t bins; /* the most that hold a tuple, from 4 to 65536 */
} weir_bins_options;

#define WEIR_BINS_OPTIONS_INIT                                                                     \
    {                                                                                              \
        sizeof(weir_bins_options), 32                                                              \
    }

/* Best effort: it interpolates within the bin that a threshold cuts, and is far off where that bin
 * holds much of the selection. Its interval holds the truth at level 1 - delta all the same. It is
 * the only sketch of F0 that answers WEIR_BETWEEN. */
WEIR_API WEIR_MUST_USE weir_status
weir_correlated_create_bins(const weir_correlated_options *options, const weir_bins_options *bins,
                            weir_correlated **sketch, weir_error *error);

WEIR_END_DECLS

#endif
