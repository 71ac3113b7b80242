/* Detectors of change in a series of numbers, such as a query's answers.
 *
 * All take the same two settings, so that they can be compared, and none depends on the units or
 * the origin of the numbers. Memory is fixed at creation. */
#ifndef WEIR_DETECTOR_H
#define WEIR_DETECTOR_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef struct weir_detector weir_detector;

typedef enum weir_detector_type {
    WEIR_DETECTOR_TTEST = 0,        /* the mean of the last slot against that of the past */
    WEIR_DETECTOR_FTEST = 1,        /* likewise, the variance */
    WEIR_DETECTOR_PAGE_HINKLEY = 2, /* a cumulative sum, tested at every value */
    WEIR_DETECTOR_ADWIN = 3,        /* the means on both sides of every cut of the past */
    WEIR_DETECTOR_NONE = 4          /* never alarms */
} weir_detector_type;

typedef struct weir_detector_options {
    size_t size;
    const weir_allocator *allocator;
    int64_t slot; /* values between two tests, from 2 to 10^6 */
    /* About the false alarms per slot on independent normal values; ADWIN raises far fewer. Above 0
     * and at most 0.5. */
    double significance;
} weir_detector_options;

#define WEIR_DETECTOR_OPTIONS_INIT                                                                 \
    {                                                                                              \
        sizeof(weir_detector_options), NULL, 10, 0.05                                              \
    }

WEIR_API WEIR_MUST_USE weir_status weir_detector_create(weir_detector_type type,
                                                        const weir_detector_options *options,
                                                        weir_detector **detector,
                                                        weir_error *error);
WEIR_API void weir_detector_destroy(weir_detector *detector);

/* Takes the next `count` values, and sets alarms[i] to whether values[i] revealed a change.
 * If any value is not finite, none is taken. */
WEIR_API WEIR_MUST_USE weir_status weir_detector_update(weir_detector *detector,
                                                        const double *values, size_t count,
                                                        bool *alarms, weir_error *error);

/* How many of the latest values came after the last change, as the detector places it. */
WEIR_API uint64_t weir_detector_run_length(const weir_detector *detector);

WEIR_END_DECLS

#endif
