/* What the kinds `correlated` and `deletions` ask of a stream: an aggregate, a predicate and the
 * thresholds at which to try it. */
#ifndef BENCH_EXPERIMENTS_CORRELATED_QUESTION_H
#define BENCH_EXPERIMENTS_CORRELATED_QUESTION_H

#include "experiments/kind.h"
#include "internal/correlated.h"

/* The start of each kind's options. */
typedef struct {
    const config_node *source, *thresholds;
    weir_predicate predicate;
} question_options;

/* The two texts end the help of `predicate` and of `thresholds`. */
#define QUESTION_PARAMS(predicates, of_predicate, of_thresholds)                                   \
    {.name = "source",                                                                             \
     .type = WEIR_PARAM_NODE,                                                                      \
     .offset = offsetof(question_options, source),                                                 \
     .required = true,                                                                             \
     .help = "the stream: keys, the values that the predicate tests, and perhaps weights"},        \
        {.name = "predicate",                                                                      \
         .type = WEIR_PARAM_CHOICE,                                                                \
         .offset = offsetof(question_options, predicate),                                          \
         .choices = (predicates),                                                                  \
         .help =                                                                                   \
             "whether a tuple's value must be at most or at least the threshold" of_predicate},    \
    {                                                                                              \
        .name = "thresholds", .type = WEIR_PARAM_NODE,                                             \
        .offset = offsetof(question_options, thresholds),                                          \
        .help = "a list, or `all` for every value of the stream; by default up to 200, spread "    \
                "evenly and geometrically by rank" of_thresholds                                   \
    }

/* The values that a threshold selects, ends included. An open end is infinite. */
typedef struct {
    long double low, high;
    const config_node *node;
} selection;

typedef struct {
    const config_node *node; /* of the source, for messages */
    source *tuples;
    weir_correlated_aggregate aggregate;
    double k, share;
    weir_predicate predicate;
    selection *thresholds; /* those that the config lists, or NULL */
    size_t threshold_count;
    bool all_thresholds;
} question;

extern const weir_registry correlated_query_registry;

/* Sets the aggregate, k and share from a config's `query`. */
bool question_read_query(question *self, arena *memory, const config_node *query, failure *why);

/* Reads the rest, and opens the source. The aggregate must be set. */
bool question_read(question *self, const setup *config, failure *why);

bool question_has_keys(const question *self);

/* The seed of the hashes in that trial, for every method and cell. */
uint64_t sketch_seed(const setup *config, int64_t trial);

#endif
