/* Samples as the tests of bounds give them to the public calls. */
#ifndef WEIR_TESTS_SAMPLED_BOUNDS_H
#define WEIR_TESTS_SAMPLED_BOUNDS_H

#include "tests/support.h"

#include <weir/bound.h>

static inline weir_bound_values sample_of(const double *values, size_t count, double min,
                                          double max)
{
    weir_bound_values sample = WEIR_BOUND_VALUES_INIT;
    sample.min = min;
    sample.max = max;
    sample.values = values;
    sample.count = (double)count;
    return sample;
}

/* It marks no point for Check, which would cost more than the call. */
static inline weir_bound_interval
bound_of(weir_bound bound, bool mean, const weir_bound_values *sample, double rate, double delta)
{
    weir_bound_interval interval;
    weir_error error;
    if ((mean ? weir_bound_avg : weir_bound_sum)(bound, sample, NULL, rate, delta, &interval,
                                                 &error))
        ck_abort_msg("%s", error.message);
    return interval;
}

enum {
    PACKETS = 80
};

/* Sizes of 40, 576 and 1500 bytes, in order. */
static inline const double *packets(void)
{
    static double values[PACKETS];
    for (size_t i = 0; i < PACKETS; i++)
        values[i] = i < 40 ? 40 : i < 64 ? 576 : 1500;
    return values;
}

static inline void assert_ends(weir_bound_interval found, double low, double high, double relative)
{
    assert_near(found.low, low, relative);
    assert_near(found.high, high, relative);
}

#endif
