/* An aggregate turns a sample into evidence: the raw answer and its error model.
 *
 * To add one, write a file in core/aggregates that exports `const weir_aggregate
 * weir_NAME_aggregate` and a typed constructor that calls weir_query_create, and add a row to
 * table.def. Adding, merging, windows and memory are the summary's job: an aggregate only says what
 * must be kept. */
#ifndef WEIR_INTERNAL_AGGREGATE_H
#define WEIR_INTERNAL_AGGREGATE_H

#include "internal/descriptor.h"
#include "internal/heap.h"
#include "internal/sums.h"

#include <string.h>
#include <weir/window.h>

typedef enum {
    WEIR_FORM_COUNT, /* a number of tuples */
    WEIR_FORM_TOTAL, /* a sum of values */
    WEIR_FORM_MEAN,  /* their ratio */
    WEIR_FORM_QUANTILE,
    WEIR_FORM_LOCATION /* anything else whose variance falls as 1 / sampled, such as a centre */
} weir_form;

enum {
    WEIR_EVIDENCE_ARRAYS = 27
};

/* What one window's samples say, as an array per quantity. A *lane* is one sample of the window:
 * the streaming API has one, a sweep one for each trial. A *series* is one output in one lane, at
 * index output * lanes + lane. Series are independent. */
typedef struct {
    weir_form form;
    size_t count; /* of series */
    weir_kernel kernel;
    bool brief; /* nobody reads the arrays after `arrived`, so they need not be filled */

    /* For methods. Whoever gives them the evidence sets these. */
    int64_t index;              /* of the window, from 0 */
    double start;               /* its time in seconds; NaN if unknown */
    const weir_sample *samples; /* one for each lane, if the method needs them */
    size_t lanes, columns;      /* of those samples, and of each of their tuples */

    union {
        double *arrays[WEIR_EVIDENCE_ARRAYS];
        struct {
            double *estimate; /* the raw answer; NaN if there is none */
            /* Of its error, by the shedder's model: 0 at rate 1; infinite if the sample cannot
             * tell. */
            double *variance;
            double *rate;    /* where rates differ: sampled over the estimated number of tuples */
            double *sampled; /* the tuples behind this output */
            double *sum;     /* of their values, unscaled. Not for a quantile or location. */
            /* At one rate, variance = (1 - rate) * unit_variance / sampled for a mean, quantile or
             * location. For a total, the sample variance of the values. 0 for a count, and when
             * sampled < 2. */
            double *unit_variance;
            double *total_squares; /* estimates the window's sum of v^2. For counts and totals. */
            double *arrived;       /* tuples, kept or not, before any filter; NaN if uncounted */

            /* For a quantile whose likely values include a tie: the least and greatest of those.
             * Otherwise NaN. */
            double *tie_low, *tie_high;

            /* The rest is what a count, total or mean knows of the dropped tuples (dropped.c). */

            /* The sample at one rate that would say as much about those that pass the filter. */
            double *proxy_rate, *proxy_sampled, *proxy_mean, *proxy_variance;
            /* The shedder's totals; NaN if it did not count. Sizes are 1 unless it has its own and
             * they serve the query. */
            double *dropped, *dropped_sizes, *dropped_squares;
            double *kept_sizes;
            /* The last two totals as the sample of a paced shedder implies them, and the variance
             * of the number that it keeps. NaN for any other shedder. */
            double *implied_sizes, *implied_squares, *count_variance;
            /* The share of the dropped sizes that passes the filter, as if from a sample of so many
             * tuples: of infinitely many if there is no filter. */
            double *share, *share_sampled;
            /* The *yield* of a tuple that passes is its value over its size. */
            double *yield, *yield_sampled, *yield_variance;
            /* unit_variance as release 1.0 has it, which cancels far from 0. */
            double *unshifted_variance;
        };
    };
} weir_evidence;

static inline bool weir_form_adds_up(weir_form form)
{
    return form == WEIR_FORM_COUNT || form == WEIR_FORM_TOTAL || form == WEIR_FORM_MEAN;
}

/* Some of its series. The arrays are then no longer one block. */
weir_evidence weir_evidence_slice(const weir_evidence *evidence, size_t first, size_t count);

/* The arrays are one block, which begins at `estimate`. */
weir_evidence weir_evidence_on(double *block, weir_form form, size_t count, weir_kernel kernel);

typedef struct {
    size_t columns, outputs;
    size_t cells; /* doubles that `tally` adds to */
} weir_shape;

typedef struct {
    char text[48];
} weir_output_name;

typedef struct {
    /* Its options begin as weir_query_options does, and hold no other pointer. */
    weir_descriptor descriptor;
    weir_form form;
    bool keeps_tuples;

    /* Checks what the parameters' ranges cannot. NULL: one column and one output. */
    weir_status (*shape)(const void *options, weir_shape *shape, weir_error *error);

    /* Optional: sets the options to read this many columns, as a config's source has. */
    void (*set_columns)(void *options, size_t columns);

    /* Optional: the text for the column `output`, such as "q0.2". NULL gives the query's name. */
    weir_output_name (*name_output)(const void *options, size_t output);

    /* Optional: adds the tuples that pass to cells that start at 0 and merge by addition. It checks
     * them all before it adds any. */
    weir_status (*tally)(const void *options, const weir_kept *kept, double *cells,
                         weir_error *error);

    /* Fills every array of `evidence`. `scratch` is for working memory, freed before it returns. */
    weir_status (*observe)(const void *options, const weir_sample *sample, weir_heap *scratch,
                           const weir_evidence *evidence, weir_error *error);

    /* Optional, for outputs with no order of their own, such as centres: sets order[i] to the index
     * in `estimates` that goes with reference[i]. Either may hold NaN. Methods use it to follow
     * outputs from window to window, and the harness to pair them with the exact ones. */
    void (*match)(const void *options, const double *reference, const double *estimates,
                  size_t *order);

    /* Optional: the q of an output that is a quantile of the first column. */
    double (*quantile_level)(const void *options, size_t output);
} weir_aggregate;

extern const weir_registry weir_aggregate_registry;

/* The allocator in options that begin as weir_query_options does, before they are checked. */
static inline const weir_allocator *weir_options_allocator(const void *options)
{
    weir_query_options start = {0};
    if (options && *(const size_t *)options >= sizeof start)
        memcpy(&start, options, sizeof start);
    return start.allocator;
}

struct weir_query {
    weir_heap heap;
    const weir_aggregate *aggregate;
    weir_shape shape;
    void *options;
    bool keeps_tuples;
};

/* Makes the summaries of a query keep their tuples, even if its aggregate needs none. */
static inline void weir_query_keep_tuples(weir_query *query)
{
    query->keeps_tuples = true;
}

WEIR_MUST_USE weir_status weir_query_create(const weir_aggregate *aggregate, const void *options,
                                            weir_query **query, weir_error *error);

/* NULL when memory runs out. */
weir_query *weir_query_copy(const weir_query *query, const weir_allocator *allocator);

/* Whether they have the same aggregate and parameters. */
bool weir_query_equals(const weir_query *one, const weir_query *other);

weir_output_name weir_query_output_name(const weir_query *query, size_t output);

/* For an aggregate with `match`: puts each lane's outputs in the order of its `previous` ones,
 * which it then updates. `previous` has an entry per series, and starts as NaN. */
WEIR_MUST_USE weir_status weir_evidence_follow(const weir_query *query,
                                               const weir_evidence *evidence, double *previous,
                                               weir_heap *scratch, weir_error *error);

const weir_query *weir_window_query(const weir_window *window);

/* The window's sample, as its aggregate sees it. `sums` is room for WEIR_SUM_COUNT. */
weir_sample weir_summary_sample(const weir_summary *summary, double *sums);

/* Fills `evidence`, which has a series for each of the query's outputs. */
WEIR_MUST_USE weir_status weir_summary_observe(const weir_summary *summary, weir_heap *scratch,
                                               const weir_evidence *evidence, weir_error *error);

/* The same for the values times *magnification, which it sets so that no variance underflows. */
WEIR_MUST_USE weir_status weir_summary_observe_magnified(const weir_summary *summary,
                                                         weir_heap *scratch,
                                                         const weir_evidence *evidence,
                                                         double *magnification, weir_error *error);

#endif
