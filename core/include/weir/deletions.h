/* Correlated F2 on a stream with deletions, in several passes.
 *
 * With deletions no small one-pass summary can answer every threshold: t passes over Y possible
 * values need memory of about Y^(1/t) (Tirthapura and Woodruff, ICDE 2012). This summary takes
 * memory of that shape while it reads, and keeps only a short table afterwards.
 *
 *     while (weir_deletions_needs_pass(sketch)) {
 *         ...weir_deletions_update for the whole stream...
 *         ...weir_deletions_end_pass...
 *     }
 *
 * Every pass must bring the same tuples, in any order. No (key, value) pair may end with a negative
 * total weight. Some breaches of that are refused, but others give wrong answers without notice.
 * It promises (epsilon, delta) for each query, as in correlated.h. */
#ifndef WEIR_DELETIONS_H
#define WEIR_DELETIONS_H

#include <weir/correlated.h>

WEIR_BEGIN_DECLS

typedef struct weir_deletions weir_deletions;

typedef struct weir_deletions_options {
    size_t size;
    const weir_allocator *allocator;
    uint64_t seed;
    double epsilon; /* above 0 and below 1 */
    double delta;   /* likewise */
    weir_predicate predicate;
    int64_t min, max;  /* the range of the values, both ends included */
    int64_t passes;    /* the most that it may take, from 1 to 64 */
    int64_t max_bytes; /* a pass that needs more memory fails with WEIR_ERROR_LIMIT */
} weir_deletions_options;

#define WEIR_DELETIONS_OPTIONS_INIT                                                                \
    {                                                                                              \
        sizeof(weir_deletions_options), NULL, 1, 0.1, 0.05, WEIR_AT_MOST, 0, 65535, 4, 2000000000  \
    }

WEIR_API WEIR_MUST_USE weir_status weir_deletions_create(const weir_deletions_options *options,
                                                         weir_deletions **sketch,
                                                         weir_error *error);
WEIR_API void weir_deletions_destroy(weir_deletions *sketch);

/* A negative weight deletes; NULL `weights` are all 1. The sizes of a pass's weights must add up to
 * less than 2^63. A bad value or weight refuses the whole batch and changes nothing; after a lack
 * of memory the sketch refuses work with WEIR_ERROR_STATE. */
WEIR_API WEIR_MUST_USE weir_status weir_deletions_update(weir_deletions *sketch,
                                                         const uint64_t *keys,
                                                         const int64_t *values,
                                                         const int64_t *weights, size_t count,
                                                         weir_error *error);

/* WEIR_ERROR_MISMATCH if the pass differed from the first, and WEIR_ERROR_ARGUMENT if it deleted
 * more than it inserted. After any failure the sketch refuses work with WEIR_ERROR_STATE. */
WEIR_API WEIR_MUST_USE weir_status weir_deletions_end_pass(weir_deletions *sketch,
                                                           weir_error *error);

/* False once it can answer, which may be before it has had all its passes, and after a failure. */
WEIR_API bool weir_deletions_needs_pass(const weir_deletions *sketch);

/* F2 of the tuples that the predicate selects. It must need no further pass. */
WEIR_API WEIR_MUST_USE weir_status weir_deletions_query(const weir_deletions *sketch,
                                                        int64_t threshold,
                                                        weir_correlated_answer *answer,
                                                        weir_error *error);

/* All that it now holds from its allocator. */
WEIR_API size_t weir_deletions_bytes(const weir_deletions *sketch);

WEIR_END_DECLS

#endif
