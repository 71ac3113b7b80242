/* A query names an aggregate, and a summary holds what it needs to know of a sample.
 *
 * A tuple is weir_query_columns() doubles, and tuples lie one after another in an array. A query
 * has weir_query_outputs() answers, such as one for each of several quantiles. */
#ifndef WEIR_QUERY_H
#define WEIR_QUERY_H

#include <weir/shedder.h>

WEIR_BEGIN_DECLS

typedef struct weir_query weir_query;

/* For the queries that have no parameters. */
typedef struct weir_query_options {
    size_t size;
    const weir_allocator *allocator;
} weir_query_options;

#define WEIR_QUERY_OPTIONS_INIT                                                                    \
    {                                                                                              \
        sizeof(weir_query_options), NULL                                                           \
    }

WEIR_API WEIR_MUST_USE weir_status weir_query_create_sum(const weir_query_options *options,
                                                         weir_query **query, weir_error *error);
/* It has no columns: its `values` may be NULL. */
WEIR_API WEIR_MUST_USE weir_status weir_query_create_count(const weir_query_options *options,
                                                           weir_query **query, weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_query_create_avg(const weir_query_options *options,
                                                         weir_query **query, weir_error *error);
WEIR_API void weir_query_destroy(weir_query *query);

WEIR_API size_t weir_query_columns(const weir_query *query);
WEIR_API size_t weir_query_outputs(const weir_query *query);

/* A window makes summaries for you; make your own to join samples taken in several places. A
 * summary copies its query, and takes its memory from the query's allocator. */
typedef struct weir_summary weir_summary;

WEIR_API WEIR_MUST_USE weir_status weir_summary_create(const weir_query *query,
                                                       weir_summary **summary, weir_error *error);
WEIR_API void weir_summary_destroy(weir_summary *summary);

/* Adds the `count` tuples that a shedder kept at `rate`, which is above 0 and at most 1 and may
 * differ from call to call. Call it even if none were kept: that too is evidence. Values must be
 * at most WEIR_VALUE_MAX in size. On failure the summary is as it was. */
WEIR_API WEIR_MUST_USE weir_status weir_summary_add(weir_summary *summary, double rate,
                                                    const double *values, size_t count,
                                                    weir_error *error);

#define WEIR_VALUE_MAX 1e100

/* Adds what any shedder has decided: see weir_kept, whose tuples may have more columns than the
 * query reads. The totals of dropped tuples add up over calls, and need not be whole numbers. One
 * call that lacks them leaves the summary *uncounted*, as weir_summary_add below rate 1 does. On
 * failure the summary is as it was. */
WEIR_API WEIR_MUST_USE weir_status weir_summary_add_kept(weir_summary *summary,
                                                         const weir_kept *kept, weir_error *error);

/* Adds a summary of the same query over other tuples. */
WEIR_API WEIR_MUST_USE weir_status weir_summary_merge(weir_summary *summary,
                                                      const weir_summary *other, weir_error *error);

WEIR_API void weir_summary_reset(weir_summary *summary);

/* The number of tuples in the sample that pass its filter. */
WEIR_API uint64_t weir_summary_sampled(const weir_summary *summary);

/* Save writes it, with its query, in a form that every machine and every later release can read,
 * and sets *length. With a NULL buffer it only measures; one that is too small gives
 * WEIR_ERROR_LIMIT. Load reads exactly what a save wrote: cut or damaged bytes give
 * WEIR_ERROR_CORRUPT. */
WEIR_API WEIR_MUST_USE weir_status weir_summary_save(const weir_summary *summary, void *buffer,
                                                     size_t capacity, size_t *length,
                                                     weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_summary_load(const void *saved, size_t length,
                                                     const weir_allocator *allocator,
                                                     weir_summary **summary, weir_error *error);

WEIR_END_DECLS

#endif
