/* Law and Zaniolo (2008), section 3.3, allow any prior and take the posterior's mode. This one is a
 * Gaussian kernel density of the latest answers. With normal noise the posterior is a mixture of
 * normals of one width, and eq. 3 gives each.
 *
 * The mode is climbed by mean shift from the component that stands highest. Time is quadratic in
 * the number of answers, which is bounded. */
#include "methods/kernel_prior.h"

#include "base/exponential.h"
#include "internal/detector.h"

#include <math.h>

typedef struct {
    size_t count;
    double means[WEIR_PRIOR_ANSWERS], weights[WEIR_PRIOR_ANSWERS];
    double variance; /* of each component */
} mixture;

static mixture make_prior(const weir_kernel_prior *prior, size_t run)
{
    mixture density = {.count = run < WEIR_PRIOR_ANSWERS ? run : WEIR_PRIOR_ANSWERS};
    weir_tally tally = {0};
    for (size_t age = 0; age < density.count; age++) {
        density.means[age] = prior->answers[(prior->added - 1 - age) % WEIR_PRIOR_ANSWERS];
        density.weights[age] = 1;
        weir_tally_add(&tally, density.means[age]);
    }
    /* Silverman's rule, squared. */
    density.variance = 0.81 * pow(tally.count, -0.4) * tally.squares / (tally.count - 1);
    return density;
}

/* Distances count from the nearest component's, so that the weights cannot all vanish. */
static void condition(mixture *density, double raw, double noise)
{
    double spread = density->variance + noise, gain = density->variance / spread;
    double nearest = INFINITY;
    for (size_t i = 0; i < density->count; i++)
        nearest = weir_smaller(nearest, fabs(raw - density->means[i]));
    for (size_t i = 0; i < density->count; i++) {
        double gap = raw - density->means[i];
        density->weights[i] = weir_bell((gap * gap - nearest * nearest) / spread);
        density->means[i] += gain * gap;
    }
    density->variance = gain * noise;
}

/* The density at a point, up to a factor. `shift` gets the step towards the mode above it. */
WEIR_INLINE double height_at(const mixture *density, double point, double *shift)
{
    double terms[WEIR_PRIOR_ANSWERS], precision = 1 / density->variance;
    WEIR_EACH_LANE(i, density->count) {
        double gap = density->means[i] - point;
        terms[i] = density->weights[i] * weir_bell(gap * gap * precision);
    }
    double height = 0, pull = 0;
    for (size_t i = 0; i < density->count; i++) {
        height += terms[i];
        pull += terms[i] * (density->means[i] - point);
    }
    *shift = pull / height;
    return height;
}

WEIR_INLINE void find_mode(const mixture *density, double *found)
{
    double mode = 0, highest = 0, shift;
    for (size_t i = 0; i < density->count; i++) {
        double height = height_at(density, density->means[i], &shift);
        mode = height > highest ? density->means[i] : mode;
        highest = weir_larger(highest, height);
    }
    for (int step = 0; step < 200; step++) {
        height_at(density, mode, &shift);
        mode += shift;
        if (shift * shift <= 1e-8 * density->variance)
            break;
    }
    *found = mode;
}
WEIR_KERNEL_CLONES(find_mode, (const mixture *density, double *found), (density, found))

void weir_kernel_prior_answer(const weir_kernel_prior *prior, size_t run, double raw, double noise,
                              weir_kernel kernel, double *estimate, double *variance)
{
    mixture density = make_prior(prior, run);
    if (!isnan(raw))
        condition(&density, raw, noise);
    if (!(density.variance > 1e-300))
        return;
    double mode, total = 0, squares = 0;
    find_mode_on[kernel](&density, &mode);
    for (size_t i = 0; i < density.count; i++) {
        total += density.weights[i];
        squares += density.weights[i] * (density.means[i] - mode) * (density.means[i] - mode);
    }
    *estimate = mode;
    *variance = density.variance + squares / total;
}
