/* A prior of any shape, made of the latest answers. */
#ifndef WEIR_METHODS_KERNEL_PRIOR_H
#define WEIR_METHODS_KERNEL_PRIOR_H

#include "internal/kernel.h"

#include <stddef.h>
#include <stdint.h>

#define WEIR_PRIOR_ANSWERS 64

/* It starts as zeros. */
typedef struct {
    uint64_t added;
    double answers[WEIR_PRIOR_ANSWERS];
} weir_kernel_prior;

static inline void weir_kernel_prior_add(weir_kernel_prior *prior, double answer)
{
    prior->answers[prior->added++ % WEIR_PRIOR_ANSWERS] = answer;
}

/* Writes the posterior's mode and its mean squared error, from the last `run` answers and a raw one
 * whose variance is `noise`. Without a raw answer (NaN) they are the prior's. Writes nothing if the
 * answers do not differ, or if the noise is 0 or infinite. */
void weir_kernel_prior_answer(const weir_kernel_prior *prior, size_t run, double raw, double noise,
                              weir_kernel kernel, double *estimate, double *variance);

#endif
