/* Correlated aggregates: a summary of (key, value, weight) tuples that estimates an aggregate over
 * the tuples whose value is at most, or at least, a threshold that is named only at query time.
 *
 * A method that promises (epsilon, delta) is off by more than epsilon times the true answer with
 * probability at most delta, over the seed, for each query taken alone. The stream must not depend
 * on the seed. For the two aggregates that are shares, epsilon is an additive error. Each method
 * has its own constructor; every other call serves them all.
 *
 * If an update or a merge fails with anything but WEIR_ERROR_ARGUMENT or WEIR_ERROR_MISMATCH, the
 * sketch may hold part of the input, and from then on it refuses work with WEIR_ERROR_STATE. */
#ifndef WEIR_CORRELATED_H
#define WEIR_CORRELATED_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef struct weir_correlated weir_correlated;

/* A key's frequency is the total weight of its selected tuples. */
typedef enum weir_correlated_aggregate {
    WEIR_CORRELATED_COUNT = 0,  /* tuples, whatever their weight */
    WEIR_CORRELATED_SUM = 1,    /* total weight */
    WEIR_CORRELATED_F0 = 2,     /* keys whose frequency is not 0 */
    WEIR_CORRELATED_F2 = 3,     /* sum of squared frequencies */
    WEIR_CORRELATED_FK = 4,     /* sum of frequencies to the power k; k = 2 is read as F2 */
    WEIR_CORRELATED_CUSTOM = 5, /* set by the constructor in reduction.h */
    WEIR_CORRELATED_RARITY = 6, /* the share of those keys whose frequency is 1 */
    /* A query gives the greatest share of the total weight that one key holds, and
     * weir_correlated_hitters_real lists the keys that hold at least `share`. */
    WEIR_CORRELATED_HEAVY_HITTERS = 7
} weir_correlated_aggregate;

typedef enum weir_predicate {
    WEIR_AT_MOST = 0,  /* value <= threshold */
    WEIR_AT_LEAST = 1, /* value >= threshold */
    WEIR_BETWEEN = 2   /* low <= value <= high; see weir_correlated_between_real */
} weir_predicate;

typedef enum weir_value_type {
    WEIR_VALUE_REAL = 0, /* double; -0 equals 0, and infinities are ordinary values */
    WEIR_VALUE_INT = 1,  /* int64_t */
    WEIR_VALUE_UINT = 2  /* uint64_t */
} weir_value_type;

typedef enum weir_promise {
    WEIR_PROMISE_NONE = 0,     /* best effort */
    WEIR_PROMISE_PROBABLE = 1, /* (epsilon, delta) */
    WEIR_PROMISE_CERTAIN = 2,  /* within epsilon, always */
    WEIR_PROMISE_EXACT = 3
} weir_promise;

/* What is asked of a sketch, whatever its method. */
typedef struct weir_correlated_options {
    size_t size;
    const weir_allocator *allocator;
    uint64_t seed;  /* sketches merge only if their seeds are equal */
    double epsilon; /* above 0 and below 1 */
    double delta;   /* at least 1e-12 and below 1 */
    weir_correlated_aggregate aggregate;
    weir_predicate predicate;
    weir_value_type value_type;
    double k;     /* above 0; read only for WEIR_CORRELATED_FK */
    double share; /* below 1; read only for WEIR_CORRELATED_HEAVY_HITTERS, where 0 means 0.01 */
} weir_correlated_options;

#define WEIR_CORRELATED_OPTIONS_INIT                                                               \
    {                                                                                              \
        sizeof(weir_correlated_options), NULL, 1, 0.1, 0.05, WEIR_CORRELATED_F2, WEIR_AT_MOST,     \
            WEIR_VALUE_REAL, 2, 0                                                                  \
    }

typedef struct weir_correlated_answer {
    size_t size;
    double estimate;
    double low, high; /* hold the true answer at level 1 - delta, if the method makes a promise */
    int64_t sample_size; /* the sampled keys behind a best-effort estimate; otherwise -1 */
    bool doubtful;       /* the sketch can tell that this estimate may miss epsilon */
    uint8_t reserved[7]; /* was padding in release 1.0, so it can never carry a meaning */
} weir_correlated_answer;

#define WEIR_CORRELATED_ANSWER_INIT                                                                \
    {                                                                                              \
        sizeof(weir_correlated_answer), 0, 0, 0, -1, false, ""                                     \
    }

typedef struct weir_correlated_info {
    size_t size;
    const char *method; /* a string constant */
    uint64_t tuples;    /* given to it and to the sketches merged into it, less those skipped */
    uint64_t skipped;   /* tuples whose value was NaN */
    weir_promise promise;
    double weight; /* of `tuples`; each counts 1 for COUNT and F0 */
} weir_correlated_info;

#define WEIR_CORRELATED_INFO_INIT                                                                  \
    {                                                                                              \
        sizeof(weir_correlated_info), NULL, 0, 0, WEIR_PROMISE_NONE, 0                             \
    }

WEIR_API void weir_correlated_destroy(weir_correlated *sketch);

/* Adds `count` tuples; call the one that matches the sketch's value type. A tuple whose value is
 * NaN is skipped and counted. `keys` may be NULL for COUNT and SUM; hash text to 64 bits first.
 * NULL `weights` are all 1. A weight must be finite and not negative, and but for COUNT, SUM and F0
 * a whole number, with a total under 2^62. One bad weight refuses the whole batch and changes
 * nothing. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_update_real(weir_correlated *sketch,
                                                               const uint64_t *keys,
                                                               const double *values,
                                                               const double *weights, size_t count,
                                                               weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_update_int(weir_correlated *sketch,
                                                              const uint64_t *keys,
                                                              const int64_t *values,
                                                              const double *weights, size_t count,
                                                              weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_update_uint(weir_correlated *sketch,
                                                               const uint64_t *keys,
                                                               const uint64_t *values,
                                                               const double *weights, size_t count,
                                                               weir_error *error);

/* The aggregate over the tuples that the predicate selects; 0 if there are none. Call the one that
 * matches the sketch's value type. A NaN threshold is refused. A query may tidy the sketch, but
 * changes no later answer. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_query_real(weir_correlated *sketch,
                                                              double threshold,
                                                              weir_correlated_answer *answer,
                                                              weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_query_int(weir_correlated *sketch,
                                                             int64_t threshold,
                                                             weir_correlated_answer *answer,
                                                             weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_query_uint(weir_correlated *sketch,
                                                              uint64_t threshold,
                                                              weir_correlated_answer *answer,
                                                              weir_error *error);

/* The aggregate over the tuples with low <= value <= high. No small summary can promise a relative
 * error for every range, so rely on the answer's interval; it is `doubtful` where that is wide.
 * A sketch made for WEIR_BETWEEN answers only these. One made for another predicate answers them
 * too, if its method could have been made for WEIR_BETWEEN with nothing more to store. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_between_real(weir_correlated *sketch, double low,
                                                                double high,
                                                                weir_correlated_answer *answer,
                                                                weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_between_int(weir_correlated *sketch, int64_t low,
                                                               int64_t high,
                                                               weir_correlated_answer *answer,
                                                               weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_between_uint(weir_correlated *sketch,
                                                                uint64_t low, uint64_t high,
                                                                weir_correlated_answer *answer,
                                                                weir_error *error);

/* The layout is final. */
typedef struct weir_heavy_hitter {
    uint64_t key;
    double share;     /* of the weight of the selected tuples */
    double low, high; /* hold the true share at level 1 - delta */
} weir_heavy_hitter;

/* For WEIR_CORRELATED_HEAVY_HITTERS: the keys whose estimated share is at least the options'
 * `share`, heaviest first; there are at most 1 / share. A key that truly holds twice `share` is
 * listed, and one that holds half of it is not, each with probability 1 - delta. It always sets
 * `count`. With NULL `hitters` it only counts; with too few it fails with WEIR_ERROR_LIMIT. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_hitters_real(weir_correlated *sketch,
                                                                double threshold,
                                                                weir_heavy_hitter *hitters,
                                                                size_t capacity, size_t *count,
                                                                weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_hitters_int(weir_correlated *sketch,
                                                               int64_t threshold,
                                                               weir_heavy_hitter *hitters,
                                                               size_t capacity, size_t *count,
                                                               weir_error *error);
WEIR_API WEIR_MUST_USE weir_status weir_correlated_hitters_uint(weir_correlated *sketch,
                                                                uint64_t threshold,
                                                                weir_heavy_hitter *hitters,
                                                                size_t capacity, size_t *count,
                                                                weir_error *error);

/* Makes `into` a summary of both streams. The two must be different handles of the same method and
 * options, allocators aside; if not, WEIR_ERROR_MISMATCH names the difference. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_merge(weir_correlated *into,
                                                         const weir_correlated *from,
                                                         weir_error *error);

/* Writes the saved form, which is the same on every machine, and sets `length` to its size. With a
 * NULL `buffer` it only measures. If `capacity` is too small it sets `length` all the same, and
 * fails with WEIR_ERROR_LIMIT. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_save(weir_correlated *sketch, void *buffer,
                                                        size_t capacity, size_t *length,
                                                        weir_error *error);

/* Reads exactly what a save wrote. Cut or damaged bytes give WEIR_ERROR_CORRUPT. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_load(const void *saved, size_t length,
                                                        const weir_allocator *allocator,
                                                        weir_correlated **sketch,
                                                        weir_error *error);

/* All that it now holds from its allocator. */
WEIR_API size_t weir_correlated_bytes(const weir_correlated *sketch);

/* Fills either struct that is not NULL and was started from its _INIT macro. */
WEIR_API void weir_correlated_describe(const weir_correlated *sketch,
                                       weir_correlated_options *options,
                                       weir_correlated_info *info);

WEIR_END_DECLS

#endif
