/* Two methods for correlated F0, the number of distinct keys among the selected tuples. Their
 * handles are those of correlated.h. Neither depends on the order of arrival, and merged shards
 * give exactly the answers of one pass. */
#ifndef WEIR_DISTINCT_H
#define WEIR_DISTINCT_H

#include <weir/correlated.h>

WEIR_BEGIN_DECLS

typedef struct weir_ads_options {
    size_t size;
    /* Counts below this are exact, and larger ones rest on a sample of as many keys. At least 3;
     * 0 derives it from epsilon and delta. */
    int64_t sample;
} weir_ads_options;

#define WEIR_ADS_OPTIONS_INIT                                                                      \
    {                                                                                              \
        sizeof(weir_ads_options), 0                                                                \
    }

/* The all-distances sketch: unbiased, the faster of the two on most streams, and of a size that
 * grows with the logarithm of the number of keys. */
WEIR_API WEIR_MUST_USE weir_status
weir_correlated_create_ads(const weir_correlated_options *options, const weir_ads_options *ads,
                           weir_correlated **sketch, weir_error *error);

typedef struct weir_grid_options {
    size_t size;
    /* An upper bound on the distinct keys. Well above it answers are marked doubtful, and in the
     * end refused with WEIR_ERROR_LIMIT. */
    int64_t max_keys;
} weir_grid_options;

#define WEIR_GRID_OPTIONS_INIT                                                                     \
    {                                                                                              \
        sizeof(weir_grid_options), 1000000000                                                      \
    }

/* A grid of least values: its size is bounded from the start, and its speed is much the same on
 * every order of arrival. */
WEIR_API WEIR_MUST_USE weir_status
weir_correlated_create_grid(const weir_correlated_options *options, const weir_grid_options *grid,
                            weir_correlated **sketch, weir_error *error);

WEIR_END_DECLS

#endif
