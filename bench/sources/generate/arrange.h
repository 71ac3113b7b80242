/* What a generator does to whole tuples once they are drawn: orders and deletions. */
#ifndef BENCH_SOURCES_GENERATE_ARRANGE_H
#define BENCH_SOURCES_GENERATE_ARRANGE_H

#include "sources/spool/spool.h"

/* Ties as in packet sizes: 40% of the values become the least of the first call's, 30% the greatest
 * and 15% one between. Starts as {.random = seed}. */
typedef struct {
    uint64_t random;
    bool started;
    double low, middle, high;
} tie_maker;

void tie_values(tie_maker *self, double *values, size_t count);

/* Sorts a stream's tuples by one of their numbers, and leaves the times where they are. */
typedef struct value_sorter value_sorter;

value_sorter *value_sorter_create(const frame_shape *shape, size_t number, bool descending,
                                  failure *why);
bool value_sorter_add(value_sorter *self, frame *rows, failure *why);  /* spoils their times */
bool value_sorter_next(value_sorter *self, frame *rows, failure *why); /* after the last add */
void value_sorter_destroy(value_sorter *self);                         /* accepts NULL */

/* Turns a share of the tuples into copies of earlier ones with the weight negated. No tuple is
 * deleted twice. */
typedef struct deleter deleter;

NEVER_NULL deleter *deleter_create(const frame_shape *shape, size_t weight, double share,
                                   uint64_t seed);
void deleter_apply(deleter *self, frame *rows);
void deleter_destroy(deleter *self); /* accepts NULL */

#endif
