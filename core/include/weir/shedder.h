/* A Bernoulli load shedder: it keeps each tuple independently, with probability `rate`.
 *
 * Tuple number i is kept when a uniform draw that depends only on (seed, stream, trial, i) is below
 * the rate. So a sample does not depend on how the stream is cut into calls, and the sample at one
 * rate contains the sample at every lower one. Draws have 32 bits: rates are in effect rounded up
 * to a multiple of 2^-32. */
#ifndef WEIR_SHEDDER_H
#define WEIR_SHEDDER_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef struct weir_shedder weir_shedder;

typedef struct weir_shedder_options {
    size_t size;
    const weir_allocator *allocator;
    uint64_t seed;
    uint64_t stream; /* tells apart the shedders that share a seed */
    uint64_t trial;  /* tells apart repetitions of an experiment */
} weir_shedder_options;

#define WEIR_SHEDDER_OPTIONS_INIT                                                                  \
    {                                                                                              \
        sizeof(weir_shedder_options), NULL, 1, 0, 0                                                \
    }

WEIR_API WEIR_MUST_USE weir_status weir_shedder_create(const weir_shedder_options *options,
                                                       weir_shedder **shedder, weir_error *error);
WEIR_API void weir_shedder_destroy(weir_shedder *shedder);

/* Decides on the next `count` tuples, at a rate above 0 and at most 1. Writes the positions of
 * those it keeps, counted from 0 in this call, to `kept`, which has room for `count`. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_select(weir_shedder *shedder, double rate,
                                                       size_t count, size_t *kept,
                                                       size_t *kept_count, weir_error *error);

/* The same for tuples of one value each: copies those it keeps to `kept`, which has room for
 * `count` and may be `values` itself. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_filter(weir_shedder *shedder, double rate,
                                                       const double *values, size_t count,
                                                       double *kept, size_t *kept_count,
                                                       weir_error *error);

/* Makes the next tuple number `index`. A new shedder starts at 0. */
WEIR_API void weir_shedder_seek(weir_shedder *shedder, uint64_t index);

WEIR_END_DECLS

#endif
