/* A load shedder keeps a share of a stream's tuples, the `rate`, and drops the rest.
 *
 *     for each batch of tuples that lie in one pane:
 *         weir_shedder_offer(shedder, rate, tuples, columns, count, &kept, &error)
 *         weir_window_add_kept(window, &kept, ...)
 *     at the end of the pane:
 *         weir_shedder_close(shedder, &kept, &error)
 *         weir_window_add_kept(window, &kept, ...), then weir_window_close(...)
 *
 * A sample depends on (seed, stream, trial), the rates and the tuples, and not on how a pane is cut
 * into calls. A shedder has no saved form: after a restart give it another `trial`, or it repeats
 * its draws. docs/choosing.md says which shedder to use when. */
#ifndef WEIR_SHEDDER_H
#define WEIR_SHEDDER_H

#include <math.h>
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

/* `bernoulli`: tuple number i is kept when a uniform draw that depends only on (seed, stream,
 * trial, i) is below the rate. So the sample at one rate contains the sample at every lower one.
 * Draws have 32 bits: rates are in effect rounded up to a multiple of 2^-32. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create(const weir_shedder_options *options,
                                                       weir_shedder **shedder, weir_error *error);

/* The same law, drawn as the gaps between kept tuples, so that the cost follows the sample. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_skips(const weir_shedder_options *options,
                                                             weir_shedder **shedder,
                                                             weir_error *error);

/* Every (1 / rate)-th tuple, from a random start. It has no guarantee on periodic data. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_systematic(
    const weir_shedder_options *options, weir_shedder **shedder, weir_error *error);

/* One random tuple of every 1 / rate in a row. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_blocks(const weir_shedder_options *options,
                                                              weir_shedder **shedder,
                                                              weir_error *error);

typedef struct weir_by_value_options {
    size_t size;
    const weir_allocator *allocator;
    uint64_t seed, stream, trial;
    /* A tuple's size is |value|, so zeros are never kept. This adds the recent mean of |value|. */
    bool plus_mean;
    bool reserved[7]; /* must be 0 */
} weir_by_value_options;

#define WEIR_BY_VALUE_OPTIONS_INIT                                                                 \
    {                                                                                              \
        sizeof(weir_by_value_options), NULL, 1, 0, 0, false,                                       \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

/* Keeps a tuple with chance size / threshold, in blocks, and steers the threshold to the rate. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_by_value(
    const weir_by_value_options *options, weir_shedder **shedder, weir_error *error);

typedef struct weir_reservoir_options {
    size_t size;
    const weir_allocator *allocator;
    uint64_t seed, stream, trial;
    /* The tuples in a mean pane; it must be set. A pane's sample has rate * pane_tuples of them,
     * and at least 1, at the rate of its first tuple. Fractions are carried to the next pane.
     * At rate 1 it has all. */
    double pane_tuples;
} weir_reservoir_options;

#define WEIR_RESERVOIR_OPTIONS_INIT                                                                \
    {                                                                                              \
        sizeof(weir_reservoir_options), NULL, 1, 0, 0, 0                                           \
    }

/* A uniform sample of fixed size from each pane. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_reservoir(
    const weir_reservoir_options *options, weir_shedder **shedder, weir_error *error);

typedef struct weir_varopt_options {
    size_t size;
    const weir_allocator *allocator;
    uint64_t seed, stream, trial;
    double pane_tuples; /* as for a reservoir */
    bool plus_mean;     /* as for by_value */
    bool reserved[7];   /* must be 0 */
} weir_varopt_options;

#define WEIR_VAROPT_OPTIONS_INIT                                                                   \
    {                                                                                              \
        sizeof(weir_varopt_options), NULL, 1, 0, 0, 0, false,                                      \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

/* A sample of fixed size from each pane, with chances that follow the tuples' sizes. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_create_varopt(const weir_varopt_options *options,
                                                              weir_shedder **shedder,
                                                              weir_error *error);

WEIR_API void weir_shedder_destroy(weir_shedder *shedder);

/* What a shedder has decided about some tuples: those it kept, and totals of the rest. To describe
 * a sample that was taken elsewhere, fill one in yourself. */
typedef struct weir_kept {
    size_t size;
    size_t count;            /* of kept tuples, which are in the order of arrival */
    size_t columns;          /* doubles in each */
    const double *tuples;    /* one after another */
    const uint64_t *numbers; /* of each in the stream, from 0. Summaries do not read them. */
    const double *chances;   /* with which each was kept; NULL if each had the chance `rate` */
    const double *sizes;     /* what each chance is in proportion to; NULL if each has size 1 */
    double rate;             /* the expected share kept: above 0 and at most 1 */
    /* The dropped tuples: how many, the sum of their sizes, and that of the sizes' squares. All are
     * NaN if nobody counted. Without `sizes`, the first is enough. */
    double dropped, dropped_sizes, dropped_squares;
    /* No tuple with a chance below 1, kept or not, has size / chance above this. 0 if unknown. */
    double threshold;
    /* The error model. If `paced` is 0, tuples are kept independently. If it is 1, the number kept
     * in any run of panes is the sum of their tuples' chances, with the variance `count_variance`.
     */
    uint64_t paced;
    double count_variance;
    /* A shedder sets these two to NULL. They are yours to set before a summary gets the tuples. */
    const bool *passes;  /* whether each passes a later filter; set it even if `count` is 0 */
    const double *units; /* the kept tuples that each adds up, as a flow record does its packets */
} weir_kept;

#define WEIR_KEPT_INIT                                                                             \
    {                                                                                              \
        sizeof(weir_kept), 0, 0, NULL, NULL, NULL, NULL, 1, NAN, NAN, NAN, 0, 0, 0, NULL, NULL     \
    }

/* Gives the shedder the next `count` tuples of the open pane, at a rate above 0 and at most 1. Each
 * has `columns` doubles, as many in every call: first the value, then whatever else should travel
 * with it. Only by_value and varopt need a value, of at most WEIR_VALUE_MAX in size. A reservoir
 * and varopt decide nothing before the pane closes. The arrays of `kept` belong to the shedder, and
 * are good until its next call. After WEIR_ERROR_MEMORY the shedder can only be destroyed. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_offer(weir_shedder *shedder, double rate,
                                                      const double *tuples, size_t columns,
                                                      size_t count, weir_kept *kept,
                                                      weir_error *error);

/* Closes the pane, and yields whatever the shedder had left undecided. */
WEIR_API WEIR_MUST_USE weir_status weir_shedder_close(weir_shedder *shedder, weir_kept *kept,
                                                      weir_error *error);

/* The rest is for `bernoulli` alone, and allocates nothing. Another shedder gets
 * WEIR_ERROR_MISMATCH, and does not seek. */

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
