/* Short ways to take samples through a query and a method. Any failure fails the test. */
#ifndef WEIR_TESTS_FEEDING_H
#define WEIR_TESTS_FEEDING_H

#include "tests/support.h"

#include <weir/weir.h>

/* With its default options. */
weir_method *method_named(const char *name);

/* Gives `method` a window whose sample this is. */
void feed_sample(weir_method *method, const weir_query *query, double rate, const double *values,
                 size_t count);

weir_answer answer_of(const weir_method *method, size_t output);

/* One window from tuples to answers, for fail_each_allocation. Destroys `query`. */
weir_status try_sample(const weir_allocator *allocator, weir_query *query, const double *values,
                       size_t count);

#endif
