/* The k centres that give a window's tuples the least sum of squared distances.
 *
 * With one column they are exact. With several they are the best of a few runs of Lloyd's
 * algorithm, and depend only on the tuples and their order. A summary keeps every sampled tuple.
 *
 * Output centre * columns + column is one coordinate. A method numbers the centres in rising order
 * at first, and from then on gives each number to the centre nearest to its last. A sample with
 * fewer than k distinct tuples has only that many centres; the other raw answers are NaN. */
#ifndef WEIR_KMEANS_H
#define WEIR_KMEANS_H

#include <weir/method.h>

WEIR_BEGIN_DECLS

typedef struct weir_kmeans_options {
    size_t size;
    const weir_allocator *allocator;
    int64_t k;       /* from 1 to 256 */
    int64_t columns; /* from 1 to 256 */
} weir_kmeans_options;

#define WEIR_KMEANS_OPTIONS_INIT                                                                   \
    {                                                                                              \
        sizeof(weir_kmeans_options), NULL, 2, 1                                                    \
    }

WEIR_API WEIR_MUST_USE weir_status weir_query_create_kmeans(const weir_kmeans_options *options,
                                                            weir_query **query, weir_error *error);

/* Sets centres[i] to the number of the centre nearest to tuple i, among the last answers of a
 * method that follows a k-means query. Fails with WEIR_ERROR_STATE if there are tuples but no
 * centre. */
WEIR_API WEIR_MUST_USE weir_status weir_kmeans_assign(const weir_method *method,
                                                      const double *values, size_t count,
                                                      size_t *centres, weir_error *error);

WEIR_END_DECLS

#endif
