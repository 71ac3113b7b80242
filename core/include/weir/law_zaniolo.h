/* The method of Law and Zaniolo (2008): the raw answer, pulled toward the mean of the earlier ones
 * by as much as its sampling error warrants. A detector discards those after a change. */
#ifndef WEIR_LAW_ZANIOLO_H
#define WEIR_LAW_ZANIOLO_H

#include <weir/detector.h>
#include <weir/method.h>

WEIR_BEGIN_DECLS

typedef enum weir_prior {
    WEIR_PRIOR_NORMAL = 0,
    /* A kernel density of the last 64 answers at most. The answer is the posterior's mode. */
    WEIR_PRIOR_KERNEL = 1
} weir_prior;

typedef struct weir_law_zaniolo_options {
    size_t size;
    const weir_allocator *allocator;
    weir_detector_type detector;
    weir_prior prior;
    int64_t slot; /* this and `significance` are as in weir_detector_options */
    double significance;
} weir_law_zaniolo_options;

#define WEIR_LAW_ZANIOLO_OPTIONS_INIT                                                              \
    {                                                                                              \
        sizeof(weir_law_zaniolo_options), NULL, WEIR_DETECTOR_TTEST, WEIR_PRIOR_NORMAL, 10, 0.05   \
    }

WEIR_API WEIR_MUST_USE weir_status weir_method_create_law_zaniolo(
    const weir_law_zaniolo_options *options, weir_method **method, weir_error *error);

WEIR_END_DECLS

#endif
