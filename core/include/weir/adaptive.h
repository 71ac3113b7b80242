/* The recommended method. It keeps what the sample shows and predicts only what was dropped, with
 * filters that work out for themselves how fast the stream moves. It serves every query. */
#ifndef WEIR_ADAPTIVE_H
#define WEIR_ADAPTIVE_H

#include <math.h>
#include <weir/method.h>

WEIR_BEGIN_DECLS

typedef struct weir_adaptive_options {
    size_t size;
    const weir_allocator *allocator;
    /* A number that no value is below, or NaN. Only its sign is used: for SUM and AVG, values that
     * are never negative are taken to spread in proportion to their mean. */
    double min;
} weir_adaptive_options;

#define WEIR_ADAPTIVE_OPTIONS_INIT                                                                 \
    {                                                                                              \
        sizeof(weir_adaptive_options), NULL, NAN                                                   \
    }

/* It holds about 0.7 kB for each output and each pane of the window; twice that for SUM and AVG. */
WEIR_API WEIR_MUST_USE weir_status weir_method_create_adaptive(const weir_adaptive_options *options,
                                                               weir_method **method,
                                                               weir_error *error);

WEIR_END_DECLS

#endif
