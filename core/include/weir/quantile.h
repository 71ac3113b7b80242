/* Quantiles of a window's values. The q-quantile of n values is the one of rank floor(nq) + 1, and
 * at most n. A summary keeps every sampled value. */
#ifndef WEIR_QUANTILE_H
#define WEIR_QUANTILE_H

#include <weir/query.h>

WEIR_BEGIN_DECLS

#define WEIR_QUANTILES_MAX 100

typedef struct weir_quantile_options {
    size_t size;
    const weir_allocator *allocator;
    size_t count;                 /* of outputs, from 1 to WEIR_QUANTILES_MAX */
    double q[WEIR_QUANTILES_MAX]; /* each from 0 to 1, and no two equal */
} weir_quantile_options;

/* The median alone. */
#define WEIR_QUANTILE_OPTIONS_INIT                                                                 \
    {                                                                                              \
        sizeof(weir_quantile_options), NULL, 1,                                                    \
        {                                                                                          \
            0.5                                                                                    \
        }                                                                                          \
    }

WEIR_API WEIR_MUST_USE weir_status weir_query_create_quantile(const weir_quantile_options *options,
                                                              weir_query **query,
                                                              weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_query_create_median(const weir_query_options *options,
                                                            weir_query **query, weir_error *error);

WEIR_END_DECLS

#endif
