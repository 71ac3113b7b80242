/* A naive Bayes classifier over categories, trained on a window's counts. The counts are a query
 * like any other, so a method can improve them first:
 *
 *     sampled tuples -> summary of this query -> method -> weir_naive_bayes_learn -> classify
 *
 * A tuple is the category of each feature and then the class, all whole numbers from 0. The outputs
 * are, for each class in turn, its count and then its count with each category of each feature. */
#ifndef WEIR_NAIVE_BAYES_H
#define WEIR_NAIVE_BAYES_H

#include <weir/method.h>

WEIR_BEGIN_DECLS

/* Each number is at least 1, and there may be up to 10^6 outputs. */
typedef struct weir_naive_bayes_options {
    size_t size;
    const weir_allocator *allocator;
    int64_t features;
    int64_t categories; /* of the feature that has most */
    int64_t classes;
} weir_naive_bayes_options;

#define WEIR_NAIVE_BAYES_OPTIONS_INIT                                                              \
    {                                                                                              \
        sizeof(weir_naive_bayes_options), NULL, 1, 2, 2                                            \
    }

WEIR_API WEIR_MUST_USE weir_status weir_query_create_naive_bayes(
    const weir_naive_bayes_options *options, weir_query **query, weir_error *error);

/* The model. Until it has learned, it always answers class 0. */
typedef struct weir_naive_bayes weir_naive_bayes;

WEIR_API WEIR_MUST_USE weir_status weir_naive_bayes_create(const weir_naive_bayes_options *options,
                                                           weir_naive_bayes **model,
                                                           weir_error *error);
WEIR_API void weir_naive_bayes_destroy(weir_naive_bayes *model);

/* Replaces the model by that of the method's last answers, with 1 added to each count. A category
 * whose counts are all 0 says nothing about the class. The method must follow a query with the
 * model's features, categories and classes. */
WEIR_API WEIR_MUST_USE weir_status weir_naive_bayes_learn(weir_naive_bayes *model,
                                                          const weir_method *method,
                                                          weir_error *error);

/* Sets classes[i] to the likeliest class of row i, or the first of those that tie. A row is a tuple
 * without its class. */
WEIR_API WEIR_MUST_USE weir_status weir_naive_bayes_classify(const weir_naive_bayes *model,
                                                             const double *rows, size_t count,
                                                             size_t *classes, weir_error *error);

WEIR_END_DECLS

#endif
