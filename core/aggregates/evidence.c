#include "base/error.h"
#include "internal/aggregate.h"

#include <math.h>

weir_evidence weir_evidence_on(double *block, weir_form form, size_t count, weir_kernel kernel)
{
    return (weir_evidence){.form = form,
                           .count = count,
                           .kernel = kernel,
                           .estimate = block,
                           .variance = block + count,
                           .rate = block + 2 * count,
                           .sampled = block + 3 * count,
                           .sum = block + 4 * count,
                           .unit_variance = block + 5 * count,
                           .total_squares = block + 6 * count};
}

static void follow_lane(const weir_query *query, const weir_evidence *evidence, size_t lane,
                        double *previous, double *values, size_t *order)
{
    size_t outputs = query->shape.outputs, lanes = evidence->count / outputs;
    for (size_t array = 0; array < WEIR_EVIDENCE_ARRAYS; array++) {
        double *series = evidence->estimate + array * evidence->count + lane;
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
