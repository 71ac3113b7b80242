/* A naive Bayes classifier that follows a shed stream: one model on a method's counts, or a vote of
 * several on raw counts. */
#ifndef BENCH_EXPERIMENTS_CLASSIFIER_LEARNER_H
#define BENCH_EXPERIMENTS_CLASSIFIER_LEARNER_H

#include "config/bind.h"

#include <weir/naive_bayes.h>

/* `bagging`, which a classifier takes among its methods. */
extern const weir_registry ensemble_registry;

/* The methods of the library, then the ensembles. */
const weir_registry *learner_registry(arena *memory);

size_t learner_model_count(const component *method);

/* Rows of categories. In a training set each ends with its class. */
typedef struct {
    const double *cells;
    size_t count;
} row_set;

typedef struct learner learner;

/* A NULL method is `raw`. The library's memory comes from the layout's allocator. */
learner *learner_create(const component *method, const weir_naive_bayes_options *layout,
                        uint64_t seed, failure *why);
void learner_destroy(learner *self); /* accepts NULL */

/* Takes the next window's sample, and the number of rows that it lacks. */
bool learner_train(learner *self, double rate, row_set sample, size_t dropped, failure *why);

bool learner_classify(learner *self, row_set rows, size_t *classes, failure *why);

#endif
