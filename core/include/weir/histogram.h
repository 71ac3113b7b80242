/* Quantiles of a whole stream of real numbers, accurate in value rather than in rank. That is what
 * a threshold such as "ten times the median" needs.
 *
 * Nothing is random. An estimate is within 1/128 of the true quantile's size (within 2^-1029 of a
 * subnormal one), and exact for a stream of whole numbers whose quantile lies between -128 and 128.
 * Values that share a large offset, such as timestamps, are told apart only once it is subtracted.
 * It takes 8 KB, and 1.5 KB for each power of two, of either sign, in which a value falls. */
#ifndef WEIR_HISTOGRAM_H
#define WEIR_HISTOGRAM_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef struct weir_histogram weir_histogram;

typedef struct weir_histogram_options {
    size_t size;
    const weir_allocator *allocator;
} weir_histogram_options;

#define WEIR_HISTOGRAM_OPTIONS_INIT                                                                \
    {                                                                                              \
        sizeof(weir_histogram_options), NULL                                                       \
    }

typedef struct weir_histogram_answer {
    size_t size;
    double estimate;
    double low, high; /* values of the stream that always enclose the true quantile */
} weir_histogram_answer;

#define WEIR_HISTOGRAM_ANSWER_INIT                                                                 \
    {                                                                                              \
        sizeof(weir_histogram_answer), 0, 0, 0                                                     \
    }

WEIR_API WEIR_MUST_USE weir_status weir_histogram_create(const weir_histogram_options *options,
                                                         weir_histogram **histogram,
                                                         weir_error *error);
WEIR_API void weir_histogram_destroy(weir_histogram *histogram);

/* NaN is skipped, -0 is 0, and infinities are ordinary values. A failure counts nothing. */
WEIR_API WEIR_MUST_USE weir_status weir_histogram_update(weir_histogram *histogram,
                                                         const double *values, size_t count,
                                                         weir_error *error);

/* The values counted so far. */
WEIR_API uint64_t weir_histogram_count(const weir_histogram *histogram);

/* The q-quantile of n values is that of rank floor(n q) + 1, at most n; q is from 0 to 1. The least
 * and the greatest value are exact. An empty histogram gives WEIR_ERROR_INFEASIBLE. */
WEIR_API WEIR_MUST_USE weir_status weir_histogram_quantile(const weir_histogram *histogram,
                                                           double q, weir_histogram_answer *answer,
                                                           weir_error *error);

/* Makes `into` what one pass over both streams would have made. A failure counts nothing. */
WEIR_API WEIR_MUST_USE weir_status weir_histogram_merge(weir_histogram *into,
                                                        const weir_histogram *from,
                                                        weir_error *error);

/* As weir_correlated_save and weir_correlated_load. */
WEIR_API WEIR_MUST_USE weir_status weir_histogram_save(const weir_histogram *histogram,
                                                       void *buffer, size_t capacity,
                                                       size_t *length, weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_histogram_load(const void *saved, size_t length,
                                                       const weir_allocator *allocator,
                                                       weir_histogram **histogram,
                                                       weir_error *error);

/* All that it now holds from its allocator. */
WEIR_API size_t weir_histogram_bytes(const weir_histogram *histogram);

WEIR_END_DECLS

#endif
