/* A table of categories, and a trial's random split of it into training and test rows. */
#ifndef BENCH_EXPERIMENTS_CLASSIFIER_SPLIT_H
#define BENCH_EXPERIMENTS_CLASSIFIER_SPLIT_H

#include "experiments/classifier/learner.h"
#include "sources/source.h"

typedef struct {
    row_set training, test;
    size_t *test_classes;
    size_t commonest_class; /* in the training rows */
} split;

/* Both parts keep the table's order. */
bool split_make(arena *memory, source *rows, size_t test_count, uint64_t seed, split *made,
                failure *why);

#endif
