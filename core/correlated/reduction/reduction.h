/* The reduction of Tirthapura and Woodruff (ICDE 2012) from a correlated aggregate to a family of
 * whole-stream sketches.
 *
 * Every tuple enters every level. The lowest keeps a sketch for each distinct value. Each other is
 * a binary tree over the values, whose buckets close once their estimate reaches the level's mass,
 * and pass later tuples to their halves. A level keeps only its `capacity` leftmost buckets, and a
 * watermark below which it has lost nothing. A query uses the lowest level that is whole up to its
 * threshold. The level under that ran out of buckets, so the answer is many times the mass of one,
 * and the few that straddle the threshold can be left out.
 *
 * Space is capacity x log(aggregate) sketches, and an update walks about as many trees.
 *
 * Three things are ours. A bucket knows the least and largest value in it, so fewer straddle. A
 * heavy tuple is spread down its path as its repeats would be. Intervals are halved within the
 * stated range of the values, so that no depth is spent on values that never come. */
#ifndef WEIR_CORRELATED_REDUCTION_REDUCTION_H
#define WEIR_CORRELATED_REDUCTION_REDUCTION_H

#include "internal/correlated.h"
#include "sketches/sketch.h"

#include <weir/moments.h>

typedef struct {
    bool is_set;
    uint64_t value; /* nothing below it was dropped */
} weir_watermark;

static inline bool weir_watermark_admits(weir_watermark mark, uint64_t value)
{
    return !mark.is_set | (value < mark.value);
}

static inline void weir_watermark_lower(weir_watermark *mark, weir_watermark other)
{
    if (other.is_set && weir_watermark_admits(*mark, other.value))
        *mark = other;
}

typedef struct {
    uint64_t value;
    weir_sketch sketch;
} weir_singleton;

/* The lowest level. */
typedef struct {
    weir_singleton *items; /* by value */
    size_t count, room;
    weir_watermark watermark;
} weir_singletons;

typedef struct {
    uint64_t middle;    /* the largest value of the left half */
    uint32_t halves[2]; /* places in the level's array; 0, the root's, for none */
    weir_sketch sketch;
    uint64_t least, largest; /* of the values in it */
    uint64_t low, high;
    bool closed;
} weir_bucket;

typedef struct {
    weir_bucket *buckets;
    uint32_t count, used, room; /* in the tree; ever handed out; allocated */
    uint32_t first_free;        /* dropped places are chained through halves[0] */
    weir_watermark watermark;
    double mass;    /* at which a bucket closes */
    double portion; /* the weight that has that mass on its own */
} weir_bucket_tree;

/* The first member of an engine's state, whose `family` points further into that state. */
typedef struct {
    const weir_sketch_family *family;
    const weir_correlated_options *options;
    const weir_multilevel_options *constants;
    bool is_f2; /* its updates are inlined */
    size_t capacity;
    uint64_t range_low, range_high; /* the stated range, encoded */
    weir_singletons singletons;
    weir_bucket_tree *levels; /* the last one's root is open, and stands for all levels above */
    size_t level_count;
} weir_reduction;

/* The buckets of a level. */
double weir_reduction_capacity(const weir_correlated_setup *setup, double degree);
double weir_reduction_footprint(const weir_correlated_setup *setup, double degree,
                                double sketch_bytes);

/* An engine's `init`, or with a reader its `load`, once it has made its family. */
weir_status weir_reduction_start(weir_reduction *self, const weir_sketch_family *family,
                                 const weir_correlated_setup *setup, weir_reader *reader,
                                 weir_error *error);

/* The rest of such an engine. */
void weir_reduction_release(void *state);
weir_status weir_reduction_update(void *state, const weir_correlated_batch *batch,
                                  weir_error *error);
weir_status weir_reduction_query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                                 weir_error *error);
weir_status weir_reduction_merge(void *state, const void *other, weir_error *error);
weir_status weir_reduction_save(void *state, weir_writer *writer, weir_error *error);

#define WEIR_REDUCTION_OPERATIONS                                                                  \
    .promise = WEIR_PROMISE_PROBABLE, .release = weir_reduction_release,                           \
    .update = weir_reduction_update, .query = weir_reduction_query, .merge = weir_reduction_merge, \
    .save = weir_reduction_save

/* Rows for the parameters of a struct that begins with a weir_multilevel_options. */
#define WEIR_REDUCTION_FIELD(field)                                                                \
    .name = #field, .offset = offsetof(weir_multilevel_options, field)
#define WEIR_REDUCTION_PARAMS                                                                      \
    {WEIR_REDUCTION_FIELD(min), .type = WEIR_PARAM_REAL,                                           \
     .help =                                                                                       \
         "the least value expected; without a range the reduction needs many times the buckets"},  \
        {WEIR_REDUCTION_FIELD(max), .type = WEIR_PARAM_REAL,                                       \
         .help = "the largest value expected"},                                                    \
        {WEIR_REDUCTION_FIELD(buckets), .type = WEIR_PARAM_INT, .max = 1e9,                        \
         .help = "the most that a level holds, the paper's alpha; 0 derives it from epsilon"},     \
        {WEIR_REDUCTION_FIELD(growth), .type = WEIR_PARAM_REAL, .min = 1.25, .max = 1024,          \
         .help = "the mass at which a bucket closes, over that of the level below"},               \
    {                                                                                              \
        WEIR_REDUCTION_FIELD(min_weight),                                                          \
            .type = WEIR_PARAM_REAL, .min = 1e-30, .max = 1e30,                                    \
            .help = "the least weight above 0 that SUM should expect"                              \
    }

/* The rest is shared by reduction*.c alone. Calls that return false ran out of memory. */

enum {
    WEIR_REDUCTION_LANES = 8
};

typedef struct {
    uint64_t value, index; /* in its batch */
} weir_ranked_tuple;

typedef struct {
    const uint64_t *values, *cells;
    const double *weights; /* may be NULL */
    const weir_ranked_tuple
        *sorted; /* by value, and then WEIR_REDUCTION_LANES copies of the last */
    size_t count;
} weir_located_batch;

static inline weir_located_tuple weir_located_at(const weir_located_batch *batch, size_t index)
{
    return (weir_located_tuple){batch->values[index], batch->cells[index],
                                batch->weights ? batch->weights[index] : 1};
}

bool weir_singletons_update(weir_reduction *self, const weir_located_batch *batch);
bool weir_singletons_merge(weir_reduction *self, const weir_singletons *other);

/* Gives a level with no buckets its root, or else gives `parent` its half on `side`. */
bool weir_buckets_sprout(const weir_reduction *self, weir_bucket_tree *level, uint32_t parent,
                         int side);
/* Adds as much of the tuple as the open bucket has room for, and lessens its weight by that. */
bool weir_buckets_fill(const weir_reduction *self, const weir_bucket_tree *level,
                       weir_bucket *bucket, weir_located_tuple *tuple);
/* `start` is a bucket on the tuple's path. */
bool weir_buckets_insert(const weir_reduction *self, weir_bucket_tree *level, uint32_t start,
                         weir_located_tuple tuple);
/* Inserts the batch from its tuple `first` on. */
bool weir_buckets_update(const weir_reduction *self, weir_bucket_tree *level,
                         const weir_located_batch *batch, size_t first);
bool weir_buckets_merge(const weir_reduction *self, weir_bucket_tree *level,
                        const weir_bucket_tree *other);

/* Adds a level with an empty root. */
bool weir_reduction_push_level(weir_reduction *self);
bool weir_reduction_load(weir_reduction *self, weir_reader *reader);

#endif
