/* A method turns the summaries of successive windows into answers. All but `raw` and `ratio` use
 * the earlier windows to improve the answer for this one. At rate 1 every method gives the exact
 * answer. */
#ifndef WEIR_METHOD_H
#define WEIR_METHOD_H

#include <weir/query.h>

WEIR_BEGIN_DECLS

typedef struct weir_method weir_method;

/* For the methods that have no parameters. */
typedef struct weir_method_options {
    size_t size;
    const weir_allocator *allocator;
} weir_method_options;

#define WEIR_METHOD_OPTIONS_INIT                                                                   \
    {                                                                                              \
        sizeof(weir_method_options), NULL                                                          \
    }

/* The answer from this window's sample alone. */
WEIR_API WEIR_MUST_USE weir_status weir_method_create_raw(const weir_method_options *options,
                                                          weir_method **method, weir_error *error);

/* For SUM, COUNT and AVG, the answer from this window's sample and the shedder's totals of what it
 * dropped: see weir_summary_add_kept. For other queries, and for a window that is uncounted, it is
 * the raw answer. */
WEIR_API WEIR_MUST_USE weir_status weir_method_create_ratio(const weir_method_options *options,
                                                            weir_method **method,
                                                            weir_error *error);

/* The mean of the raw answers so far: the best on a steady stream, and useless on any other. */
WEIR_API WEIR_MUST_USE weir_status weir_method_create_running_mean(
    const weir_method_options *options, weir_method **method, weir_error *error);

WEIR_API void weir_method_destroy(weir_method *method);

/* Takes the next window. The first call sizes the method for the summary's query and window; later
 * ones must be of the same, or fail with WEIR_ERROR_MISMATCH. */
WEIR_API WEIR_MUST_USE weir_status weir_method_update(weir_method *method,
                                                      const weir_summary *summary,
                                                      weir_error *error);

typedef struct weir_answer {
    size_t size;
    double estimate;  /* NaN if there is none, as for the raw mean of an empty sample */
    double sd;        /* of its error; infinite if the method cannot tell yet */
    double low, high; /* a normal interval: approximate, never a guarantee */
    int64_t alarm;    /* 1 if the method saw a change at this window, else 0 */
} weir_answer;

#define WEIR_ANSWER_INIT                                                                           \
    {                                                                                              \
        sizeof(weir_answer), 0, 0, 0, 0, 0                                                         \
    }

/* One of the answers to the last update, with its interval at level 1 - delta, for 0 < delta < 1.
 * Outputs count from 0. */
WEIR_API WEIR_MUST_USE weir_status weir_method_answer(const weir_method *method, size_t output,
                                                      double delta, weir_answer *answer,
                                                      weir_error *error);

/* Forgets every window, and keeps the options. */
WEIR_API void weir_method_reset(weir_method *method);

/* As for a summary. The loaded method has the same options, history and last answers, and within
 * one release goes on to give the same bits. A later release that has changed the method either
 * carries its history over or refuses it by its format version; it never misreads it. */
WEIR_API WEIR_MUST_USE weir_status weir_method_save(const weir_method *method, void *buffer,
                                                    size_t capacity, size_t *length,
                                                    weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_method_load(const void *saved, size_t length,
                                                    const weir_allocator *allocator,
                                                    weir_method **method, weir_error *error);

WEIR_END_DECLS

#endif
