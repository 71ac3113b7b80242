#include "base/error.h"
#include "internal/aggregate.h"

#include <math.h>

_Static_assert(offsetof(weir_evidence, unshifted_variance) ==
                   offsetof(weir_evidence, arrays[WEIR_EVIDENCE_ARRAYS - 1]),
               "every array has a name");

weir_evidence weir_evidence_on(double *block, weir_form form, size_t count, weir_kernel kernel)
{
    weir_evidence evidence = {.form = form, .count = count, .kernel = kernel, .start = NAN};
    for (size_t array = 0; array < WEIR_EVIDENCE_ARRAYS; array++)
        evidence.arrays[array] = block + array * count;
    return evidence;
}

weir_evidence weir_evidence_slice(const weir_evidence *evidence, size_t first, size_t count)
{
    weir_evidence slice = *evidence;
    slice.count = count;
    for (size_t array = 0; array < WEIR_EVIDENCE_ARRAYS; array++)
        slice.arrays[array] += first;
    return slice;
}

static void follow_lane(const weir_query *query, const weir_evidence *evidence, size_t lane,
                        double *previous, double *values, size_t *order)
{
    size_t outputs = query->shape.outputs, lanes = evidence->count / outputs;
    for (size_t array = 0; array < WEIR_EVIDENCE_ARRAYS; array++) {
        double *series = evidence->arrays[array] + lane;
        for (size_t output = 0; output < outputs; output++)
            values[output] = series[output * lanes];
        if (array == 0)
            query->aggregate->match(query->options, previous, values, order);
        for (size_t output = 0; output < outputs; output++)
            series[output * lanes] = values[order[output]];
    }
    for (size_t output = 0; output < outputs; output++)
        if (!isnan(evidence->estimate[output * lanes + lane]))
            previous[output] = evidence->estimate[output * lanes + lane];
}

weir_status weir_evidence_follow(const weir_query *query, const weir_evidence *evidence,
                                 double *previous, weir_heap *scratch, weir_error *error)
{
    size_t outputs = query->shape.outputs;
    double *values = weir_heap_take(scratch, outputs, sizeof *values);
    size_t *order = weir_heap_take(scratch, outputs, sizeof *order);
    bool allocated = values && order;
    for (size_t lane = 0; allocated && lane < evidence->count / outputs; lane++)
        follow_lane(query, evidence, lane, previous + lane * outputs, values, order);
    weir_heap_free(scratch, values, outputs, sizeof *values);
    weir_heap_free(scratch, order, outputs, sizeof *order);
    return allocated ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}
