/* A sample's q-quantile is about normal, with variance q(1 - q) / (n f^2), where f is the density
 * at the quantile (Law and Zaniolo, 2008, eq. 4). The target is the window's own quantile, so that
 * is multiplied by 1 - rate. f comes from a Gaussian Parzen window with Silverman's width.
 *
 * The model is approximate: poor for small samples, for ties, and for q near 0 or 1. It takes time
 * linear in the sample for each quantile. */
#include "internal/parzen.h"

#include "aggregates/location.h"
#include "base/exponential.h"

#define ROOT_TWO_PI 2.50662827463100050242

/* Sums are kept in this many strands, so that every kernel adds in one order. */
enum {
    STRANDS = WEIR_PARZEN_SLACK
};

/* Unlike an array, this stays in a register. */
typedef double strands __attribute__((vector_size(STRANDS * sizeof(double))));

WEIR_INLINE void add_strands(strands *sums, const double *terms)
{
    strands more;
    memcpy(&more, terms, sizeof more);
    *sums += more;
}

WEIR_INLINE double join(const strands *sums)
{
    strands each = *sums;
    return ((each[0] + each[4]) + (each[2] + each[6])) +
           ((each[1] + each[5]) + (each[3] + each[7]));
}

/* The weight of a value in the strands that begin at `first`; 0 past the end. */
WEIR_INLINE double weight_at(const double *weights, size_t count, size_t first, size_t strand)
{
    static const double fading[2 * STRANDS] = {1, 1, 1, 1, 1, 1, 1, 1};
    size_t missing = count - first < STRANDS ? STRANDS - (count - first) : 0;
    return fading[missing + strand] * (weights ? weights[first + strand] : 1);
}

WEIR_INLINE double quantile(const weir_sorted_sample *sample, const double *weights, double total,
                            double level)
{
    if (!weights)
        return sample->values[weir_quantile_index(sample->count, level)];
    double below = total * level * WEIR_LEVEL_NUDGE;
    size_t rank = 0;
    while (rank + 1 < sample->count && (below -= weights[rank]) >= 0)
        rank++;
    return sample->values[rank];
}

WEIR_INLINE double bandwidth(const weir_sorted_sample *sample, const double *weights, double total)
{
    double median = quantile(sample, weights, total, 0.5);
    strands sums = {0}, squares = {0};
    for (size_t first = 0; first < sample->count; first += STRANDS) {
        double weighted[STRANDS], squared[STRANDS];
        WEIR_EACH_LANE(k, STRANDS) {
            double offset = sample->values[first + k] - median;
            weighted[k] = offset * weight_at(weights, sample->count, first, k);
            squared[k] = weighted[k] * offset;
        }
        add_strands(&sums, weighted);
        add_strands(&squares, squared);
    }
    double count = (double)sample->count, shift = join(&sums) / total;
    double sd = sqrt((join(&squares) / total - shift * shift) * count / (count - 1));
    double quartiles =
        quantile(sample, weights, total, 0.75) - quantile(sample, weights, total, 0.25);
    return 0.9 * pow(count, -0.2) * (quartiles > 0 ? weir_smaller(sd, quartiles / 1.34) : sd);
}

/* 1 over the density at `point`. */
WEIR_INLINE double sparsity(const weir_sorted_sample *sample, const double *weights, double total,
                            double point, double width)
{
    double scale = 1 / width;
    strands sums = {0};
    for (size_t first = 0; first < sample->count; first += STRANDS) {
        double terms[STRANDS];
        WEIR_EACH_LANE(k, STRANDS) {
            double distance = (sample->values[first + k] - point) * scale;
            terms[k] = weir_bell(distance * distance) * weight_at(weights, sample->count, first, k);
        }
        add_strands(&sums, terms);
    }
    return ROOT_TWO_PI * width * total / join(&sums);
}

WEIR_INLINE void observe_with(const weir_sorted_sample *sample, const double *weights,
                              const double *levels, size_t outputs, const weir_evidence *evidence,
                              size_t lane)
{
    double count = (double)sample->count;
    weir_support support = weights ? (weir_support){0} : (weir_support){count, count, 0};
    for (size_t i = 0; weights && i < sample->count; i++)
        weir_support_add(&support, weights[i]);
    double total = support.weights, width = count > 1 ? bandwidth(sample, weights, total) : 0;

    for (size_t output = 0; output < outputs; output++) {
        double level = levels[output];
        double estimate = count > 0 ? quantile(sample, weights, total, level) : NAN;
        double gap = width > 1e-300 ? sparsity(sample, weights, total, estimate, width) : 0;
        /* Eq. 4 would call a least or greatest value certain. */
        if (level == 0 || level == 1)
            level = 1 / (count + 1);
        weir_location_store(evidence, output * (evidence->count / outputs) + lane, sample->rates,
                            support, estimate, level * (1 - level) * gap * gap);
    }
}

/* The second call compiles to code with no weights in it. */
WEIR_INLINE void observe(const weir_sorted_sample *sample, const double *levels, size_t outputs,
                         const weir_evidence *evidence, size_t lane)
{
    if (sample->weights)
        observe_with(sample, sample->weights, levels, outputs, evidence, lane);
    else
        observe_with(sample, NULL, levels, outputs, evidence, lane);
}
WEIR_KERNEL_CLONES(observe,
                   (const weir_sorted_sample *sample, const double *levels, size_t outputs,
                    const weir_evidence *evidence, size_t lane),
                   (sample, levels, outputs, evidence, lane))

void weir_parzen_observe(const weir_sorted_sample *sample, const double *levels, size_t outputs,
                         const weir_evidence *evidence, size_t lane)
{
    observe_on[evidence->kernel](sample, levels, outputs, evidence, lane);
}
