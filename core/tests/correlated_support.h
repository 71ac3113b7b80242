/* Streams for testing correlated sketches, with exact answers found by brute force. */
#ifndef WEIR_TESTS_CORRELATED_SUPPORT_H
#define WEIR_TESTS_CORRELATED_SUPPORT_H

#include "internal/correlated.h"
#include "tests/support.h"

typedef enum {
    KEYS_UNIFORM,    /* on the universe */
    KEYS_ZIPF_1,     /* likewise */
    KEYS_ZIPF_2,     /* likewise */
    KEYS_FEWER,      /* uniform on a fiftieth of it */
    KEYS_DISTINCT,   /* no key twice, if the universe allows */
    KEYS_NINE,       /* nine equal keys */
    KEYS_CORRELATED, /* eight private keys for each of 500 bands of the value */
    KEYS_BURSTING,   /* distinct, but for one key that fills thin bands of the value */
    KEYS_HIDDEN,     /* uniform, and one key that holds about half of F3 */
    KEY_SHAPES
} key_shape;

typedef enum {
    ORDER_RANDOM,
    ORDER_ASCENDING,
    ORDER_DESCENDING,
    ORDER_TIED, /* 85% of the values are one of three */
    COMMON_ORDERS,
    ORDER_CONVERGING = COMMON_ORDERS, /* from both ends in turn */
    ORDER_DIVERGING,
    ORDER_SAWTOOTH, /* 37 ascending passes */
    ORDER_ZOOMING,  /* random, in a window that halves 16 times */
    VALUE_ORDERS
} value_order;

extern const char *const key_shape_names[], *const value_order_names[];

enum {
    TEST_VALUE_LIMIT = 1 << 20 /* values lie below it */
};

typedef struct {
    size_t count;
    uint64_t *keys; /* below `universe` */
    uint64_t *values;
    double *weights; /* may be NULL */
    size_t universe;
} test_stream;

test_stream test_stream_make(key_shape keys, value_order order, size_t count, size_t universe,
                             uint64_t seed);
/* Whole weights from 1 to `heaviest`. */
void test_stream_weigh(test_stream *stream, int heaviest);
void test_stream_free(test_stream *stream);

enum {
    MAX_THRESHOLDS = 200
};

typedef struct {
    size_t count;
    uint64_t thresholds[MAX_THRESHOLDS]; /* half spread evenly by rank, half geometrically */
    double answers[MAX_THRESHOLDS];
    int64_t distinct_keys;
} test_truth;

test_truth test_truth_for(const test_stream *stream, const weir_correlated_options *options,
                          size_t thresholds);

/* Epsilon 0.2, delta 0.1 and uint values. */
weir_correlated_options test_options(weir_correlated_aggregate aggregate, double k);

/* A method, and what it is asked. */
typedef struct {
    const weir_correlated_method *method;
    weir_correlated_options options;
    const void *method_options;
} test_recipe;

/* Every method of the table with every aggregate that it estimates, sized for streams of
 * CONTRACT_KEYS keys. The recipe is good until the next call. */
enum {
    CONTRACT_KEYS = 400
};
int test_contract_count(void);
test_recipe test_contract_recipe(int index);

/* As in "tree-fk3"; good until the next call. */
const char *test_recipe_name(const test_recipe *recipe);

/* The stream is dealt to `shards` sketches in runs of `run` tuples, and they are merged. */
weir_correlated *test_sketch_of_shards(const test_recipe *recipe, const test_stream *stream,
                                       size_t shards, size_t run);
weir_correlated *test_sketch_of(const test_recipe *recipe, const test_stream *stream);

weir_correlated_answer test_answer(weir_correlated *sketch, uint64_t threshold);

/* A block from malloc. */
unsigned char *test_saved(weir_correlated *sketch, size_t *length);

typedef struct {
    double failed;          /* share of (seed, threshold) pairs that are off by more than epsilon */
    double uncovered;       /* whose interval misses the answer */
    double doubtful;        /* that are marked so */
    double worst;           /* error: relative, or additive for a share */
    double worst_threshold; /* the greatest share of the seeds that fail at one threshold */
    double worst_unwarned;  /* the same, of failures that are not marked doubtful */
} test_score;

/* Seeds run on from the recipe's. Shards get a block of the stream each, or short runs, by turns.
 */
test_score test_score_of(test_recipe recipe, const test_stream *stream, const test_truth *truth,
                         int seeds, size_t shards);

/* The ways to estimate F1 to F4 that make a promise. */
typedef enum {
    BY_LEAN_TREE,
    BY_STRICT_TREE,
    BY_MULTILEVEL,
    MOMENT_VARIANTS
} moment_variant;

extern const char *const moment_variant_names[];

/* Scores one, told the stream's range and distinct keys, as the harness tells it. */
test_score test_moment_score(moment_variant variant, weir_correlated_options options,
                             const test_stream *stream, size_t thresholds, int seeds,
                             size_t shards);

#endif
