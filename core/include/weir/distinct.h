/* Three methods for correlated F0, the number of distinct keys among the selected tuples. Their
 * handles are those of correlated.h. The first two do not depend on the order of arrival, and their
 * merged shards give exactly the answers of one pass. */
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

/* The all-distances sketch: unbiased, the fastest on most streams, and of a size that
 * grows with the logarithm of the number of keys. It also estimates rarity. */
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

typedef struct weir_coded_grid_options {
    size_t size;
} weir_coded_grid_options;

#define WEIR_CODED_GRID_OPTIONS_INIT                                                               \
    {                                                                                              \
        sizeof(weir_coded_grid_options)                                                            \
    }

/* The grid with a 16-bit code in place of each least value: a fifth of the size, and with no bound
 * on the keys. Epsilon is at least 0.002. Its estimates depend a little on the order of arrival,
 * and on how the stream is cut into calls and shards. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_coded_grid(
    const weir_correlated_options *options, const weir_coded_grid_options *coded_grid,
    weir_correlated **sketch, weir_error *error);

WEIR_END_DECLS

#endif
