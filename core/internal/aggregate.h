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
#include "internal/kernel.h"

#include <string.h>
#include <weir/query.h>

typedef enum {
    WEIR_FORM_COUNT, /* a number of tuples */
    WEIR_FORM_TOTAL, /* a sum of values */
    WEIR_FORM_MEAN,  /* their ratio */
    WEIR_FORM_QUANTILE,
    WEIR_FORM_LOCATION /* anything else whose variance falls as 1 / sampled, such as a centre */
} weir_form;

/* What one window's samples say, as an array per quantity. A *lane* is one sample of the window:
 * the streaming API has one, a sweep one for each trial. A *series* is one output in one lane, at
 * index output * lanes + lane. Series are independent. */
typedef struct {
    weir_form form;
    size_t count; /* of series */
    weir_kernel kernel;
    double *estimate; /* the raw answer; NaN if there is none */
    double *variance; /* of its error: 0 at rate 1; infinite if the sample cannot tell */
    double *rate;     /* where rates differ: sampled over the estimated number of tuples */
    double *sampled;  /* the tuples behind this output */
    double *sum;      /* of their values, unscaled. Not for a quantile or location. */
    /* At one rate, variance = (1 - rate) * unit_variance / sampled for a mean, quantile or
     * location. For a total, the sample variance of the values. 0 for a count, and when sampled
     * < 2. */
    double *unit_variance;
    double *total_squares; /* estimates the sum of v^2 over the window. For counts and totals. */
} weir_evidence;

/* The arrays are one block, which begins at `estimate`. */
enum {
    WEIR_EVIDENCE_ARRAYS = 7
};
weir_evidence weir_evidence_on(double *block, weir_form form, size_t count, weir_kernel kernel);

/* The sums that every summary keeps, over its sampled values v and their rates p; v is the first
 * column, or 1 if there is none. All merge by addition. Sum s of a lane is sums[s * lanes + lane].
 */
enum {
    WEIR_SUM_SAMPLED,         /* 1 */
    WEIR_SUM_VALUES,          /* v */
    WEIR_SUM_SQUARES,         /* v^2 */
    WEIR_SUM_TUPLES,          /* 1 / p */
    WEIR_SUM_TOTAL,           /* v / p */
    WEIR_SUM_TOTAL_SQUARES,   /* v^2 / p */
    WEIR_SUM_VARIANCE,        /* v^2 (1 - p) / p^2 */
    WEIR_SUM_COVARIANCE,      /* v (1 - p) / p^2 */
    WEIR_SUM_TUPLES_VARIANCE, /* (1 - p) / p^2 */
    WEIR_SUM_COUNT
};

/* The rates at which a window's stretches were sampled. */
typedef struct {
    double least, most;
} weir_rate_range;

static inline weir_rate_range weir_rate_range_join(weir_rate_range one, weir_rate_range other)
{
    return (weir_rate_range){one.least < other.least ? one.least : other.least,
                             one.most > other.most ? one.most : other.most};
}

/* The samples of one window. An aggregate with cells or tuples gets one lane at a time. */
typedef struct {
    size_t lanes;
    const double *sums;
    weir_rate_range rates;
    const double *cells;   /* its own, if it has `tally` */
    size_t count;          /* of `tuples`, if it has `keeps_tuples` */
    const double *tuples;  /* in the order of arrival, one after another */
    const double *weights; /* 1 / rate, for each tuple */
} weir_sample;

/* The value for weir_evidence.rate. */
static inline double weir_effective_rate(weir_rate_range rates, double sampled, double tuples)
{
    return rates.least < rates.most && sampled > 0 ? sampled / tuples
                                                   : (rates.least + rates.most) / 2;
}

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

    /* Optional: adds tuples to cells that start at 0 and merge by addition. It checks all the
     * tuples before it adds any. */
    weir_status (*tally)(const void *options, double rate, const double *tuples, size_t count,
                         double *cells, weir_error *error);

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
};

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

/* The window's sample, as its aggregate sees it. `sums` is room for WEIR_SUM_COUNT. */
weir_sample weir_summary_sample(const weir_summary *summary, double *sums);

/* Fills `evidence`, which has a series for each of the query's outputs. */
WEIR_MUST_USE weir_status weir_summary_observe(const weir_summary *summary, weir_heap *scratch,
                                               const weir_evidence *evidence, weir_error *error);

#endif
