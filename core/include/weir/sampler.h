/* Correlated Fk for any k above 0, and heavy hitters, by sampling. Its handle is that of
 * correlated.h. */
#ifndef WEIR_SAMPLER_H
#define WEIR_SAMPLER_H

#include <weir/correlated.h>

WEIR_BEGIN_DECLS

typedef struct weir_sampler_options {
    size_t size;
    int64_t sample; /* tuples behind an answer, in each of two samples; 0 derives it */
} weir_sampler_options;

#define WEIR_SAMPLER_OPTIONS_INIT                                                                  \
    {                                                                                              \
        sizeof(weir_sampler_options), 0                                                            \
    }

/* For heavy hitters it keeps one sample, and promises (epsilon, delta). For Fk it is best effort:
 * it makes no (epsilon, delta) promise, and its interval is a rough guide. It fails when a few keys
 * that both samples miss hold much of the answer. An answer's `sample_size` is the number of keys
 * that were sampled whole. */
WEIR_API WEIR_MUST_USE weir_status weir_correlated_create_sampler(
    const weir_correlated_options *options, const weir_sampler_options *sampler,
    weir_correlated **sketch, weir_error *error);

WEIR_END_DECLS

#endif
