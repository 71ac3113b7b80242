/* How a method plugs in behind weir/correlated.h: one file that exports a weir_correlated_method,
 * and a row in correlated/table.def.
 *
 * The front checks arguments, saves and compares options, and turns every value into a uint64_t
 * such that both predicates become `value <= threshold`. No value is free to be a sentinel. */
#ifndef WEIR_INTERNAL_CORRELATED_H
#define WEIR_INTERNAL_CORRELATED_H

#include "internal/bytes.h"
#include "internal/descriptor.h"
#include "internal/heap.h"
#include "internal/kernel.h"

#include <weir/correlated.h>

/* Options that imply more memory are refused. */
#define WEIR_CORRELATED_MAX_BYTES 16e9

enum {
    WEIR_CORRELATED_BATCH = 1024
};

/* It outlives the state, which may keep the pointer. */
typedef struct {
    weir_correlated_options options; /* checked; k is 1 for COUNT and SUM, 0 for F0, 2 for F2 */
    const void *method_options;      /* checked against the descriptor's ranges */
    weir_heap *heap;
    weir_kernel kernel;
} weir_correlated_setup;

typedef struct {
    const uint64_t *keys;   /* NULL for COUNT and SUM */
    const uint64_t *values; /* encoded */
    const double *weights;  /* above 0, or NULL for all 1; always NULL for COUNT and F0 */
    size_t count;           /* 1 to WEIR_CORRELATED_BATCH */
    /* Two stretches of `count` words that the front reads next. An engine that outruns memory
     * prefetches them while it computes. */
    const uint64_t *upcoming[2];
} weir_correlated_batch;

/* Both ends are included. */
typedef struct {
    uint64_t from, to;
} weir_code_range;

/* Whether all of the values from `least` to `largest` lie in the range, or some but not all. */
static inline bool weir_range_holds(weir_code_range range, uint64_t least, uint64_t largest)
{
    return range.from <= least && largest <= range.to;
}

static inline bool weir_range_cuts(weir_code_range range, uint64_t least, uint64_t largest)
{
    return least <= range.to && range.from <= largest && !weir_range_holds(range, least, largest);
}

typedef struct {
    uint64_t key;
    double weight;
} weir_weighed_key;

/* Starts as {0}. Its `items` are from the sketch's heap. */
typedef struct {
    weir_weighed_key *items;
    size_t count, capacity;
    double margin; /* a key's share of all the weights is right within this, at level 1 - delta */
} weir_key_weights;

typedef void weir_key_visitor(void *context, uint64_t key);

/* One algorithm. Its state is `state_size` zeroed bytes, given to either `init` or `load`, and in
 * the end to `release`, even if they or any later call failed. */
typedef struct {
    weir_promise promise;
    size_t state_size;
    /* The promise does not depend on the order of arrival, and rising values are cheaper. The front
     * then feeds a caller's batch backwards if its values fall. */
    bool prefers_rising;
    /* For a delta under 0.025 the front keeps several states built for 0.1, and takes medians. */
    bool takes_medians;

    /* The memory that the options imply, roughly. It is asked first, and may be infinite. */
    double (*footprint)(const weir_correlated_setup *setup);
    weir_status (*init)(void *state, const weir_correlated_setup *setup, weir_error *error);
    void (*release)(void *state);
    weir_status (*update)(void *state, const weir_correlated_batch *batch, weir_error *error);
    /* Optional. The caller's update, of `count` tuples in all, is over. An engine that has this
     * gives back here what it borrowed for a large call, so its state depends on how calls cut the
     * stream. */
    weir_status (*end_call)(void *state, size_t count, weir_error *error);
    /* `answer` starts as its _INIT macro leaves it. A failure must leave the state usable. */
    weir_status (*query)(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error);
    /* Optional, and like `query`. An engine that has this needs no `query`. */
    weir_status (*query_range)(void *state, weir_code_range range, weir_correlated_answer *answer,
                               weir_error *error);
    /* In place of `query` for heavy hitters: the estimated weight of the selected keys, each once.
     */
    weir_status (*weigh_keys)(void *state, uint64_t threshold, weir_key_weights *found,
                              weir_error *error);
    /* Optional. Visits every key that `weigh_keys` could still give. */
    void (*visit_keys)(const void *state, weir_key_visitor *visit, void *context);
    weir_status (*merge)(void *state, const void *other, weir_error *error);
    /* Called to measure and again to write. A failure must leave the state usable. */
    weir_status (*save)(void *state, weir_writer *writer, weir_error *error);
    /* The bytes may be anything. Allocate only in proportion to what the reader holds, and check
     * every invariant with weir_read_require: a failed reader is reported whatever this returns. */
    weir_status (*load)(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error);
} weir_correlated_engine;

/* What a sweep knows of a stream before it feeds a sketch. */
typedef struct {
    double min, max;     /* of the values */
    double least_weight; /* of those that are not 0, and at most 1 */
    int64_t keys;        /* distinct; 0 unless the aggregate is FK, whose sketches they size */
} weir_stream_outline;

typedef struct weir_correlated_method weir_correlated_method;

/* Its parameters are INT, REAL, BOOL or CHOICE. They are saved in their order, so a later release
 * may only append to them. Its options struct begins with `size`. */
struct weir_correlated_method {
    weir_descriptor descriptor;
    const char *aggregates; /* in words, as in "count, sum and f2" */
    /* NULL for an aggregate that the method does not estimate. */
    const weir_correlated_engine *(*engine_for)(const weir_correlated_method *asked,
                                                const weir_correlated_options *options);
    /* Optional. Sets those of its options that describe the stream. */
    void (*declare_stream)(void *method_options, const weir_stream_outline *stream);
};

extern const weir_registry weir_correlated_methods;

#define METHOD(name) extern const weir_correlated_method weir_##name##_correlated;
#include "correlated/table.def"
#undef METHOD

/* Names as configs spell them, by enum value; each list ends with NULL. */
extern const char *const weir_correlated_aggregate_names[];
extern const char *const weir_predicate_names[];
extern const char *const weir_value_type_names[];

/* Refuses a caller's answer that is NULL, or smaller than that of release 1.0. */
WEIR_MUST_USE weir_status weir_correlated_check_answer(const weir_correlated_answer *answer,
                                                       const char *name, weir_error *error);

/* Whether the aggregate is a share, whose error is additive. */
static inline bool weir_correlated_is_share(weir_correlated_aggregate aggregate)
{
    return aggregate == WEIR_CORRELATED_RARITY || aggregate == WEIR_CORRELATED_HEAVY_HITTERS;
}

/* The interval holds every share within `margin` of the estimate. */
void weir_answer_share(weir_correlated_answer *answer, double share, double margin);

/* Whether an update would take these weights, which may be NULL. */
WEIR_MUST_USE weir_status weir_correlated_check_weights(const weir_correlated *sketch,
                                                        const double *weights, size_t count,
                                                        weir_error *error);

/* Visits every key that a list of heavy hitters could still name; false if that may be any key. */
bool weir_correlated_visit_keys(const weir_correlated *sketch, weir_key_visitor *visit,
                                void *context);

/* The promise of such a sketch, which the method must be able to make. A range gets none unless it
 * is exact. */
weir_promise weir_correlated_promise(const weir_correlated_method *method,
                                     const weir_correlated_options *options);

/* What every typed constructor calls. Either options may be NULL. */
WEIR_MUST_USE weir_status weir_correlated_create(const weir_correlated_method *method,
                                                 const weir_correlated_options *options,
                                                 const void *method_options,
                                                 weir_correlated **sketch, weir_error *error);

/* The engine that such a sketch would have, or NULL if the method cannot answer it, without making
 * one. */
const weir_correlated_engine *weir_correlated_engine_for(const weir_correlated_method *method,
                                                         const weir_correlated_options *options);

#endif
