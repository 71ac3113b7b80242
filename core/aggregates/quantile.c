/* Quantiles and the median. The sample is kept whole and sorted when its window ends; parzen.c has
 * the estimate and its error model. */
#include "base/error.h"
#include "internal/parzen.h"
#include "internal/sort.h"

#include <stdio.h>
#include <weir/quantile.h>

static weir_status observe(const void *options, const weir_sample *sample, weir_heap *scratch,
                           const weir_evidence *evidence, weir_error *error)
{
    const weir_quantile_options *self = options;
    size_t count = sample->count, padded = count + WEIR_PARZEN_SLACK;
    bool weighted = sample->rates.least != sample->rates.most;
    size_t doubles = weighted ? 2 * padded : padded;
    size_t *order = weir_heap_take(scratch, count, sizeof *order);
    double *values = weir_heap_new(scratch, doubles, sizeof *values);
    bool sorted = order && values && weir_sort_order(sample->tuples, count, scratch, order);
    if (sorted) {
        double *weights = weighted ? values + padded : NULL;
        for (size_t rank = 0; rank < count; rank++)
            values[rank] = sample->tuples[order[rank]];
        for (size_t rank = 0; weights && rank < count; rank++)
            weights[rank] = sample->weights[order[rank]];
        weir_sorted_sample in_order = {
            count, values, weights, sample->rates, weir_parzen_shrink(count), evidence};
        weir_parzen_observe(&in_order, 1, self->q, self->count, 0);
    }
    weir_heap_free(scratch, values, doubles, sizeof *values);
    weir_heap_free(scratch, order, count, sizeof *order);
    return sorted ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static weir_output_name name_output(const void *options, size_t output)
{
    weir_output_name name;
    snprintf(name.text, sizeof name.text, "q%.15g",
             ((const weir_quantile_options *)options)->q[output]);
    return name;
}

static weir_status shape(const void *options, weir_shape *found, weir_error *error)
{
    const weir_quantile_options *self = options;
    for (size_t i = 0; i < self->count; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (self->q[i] == self->q[earlier])
                return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "quantile: q has %.15g twice",
                                 self->q[i]);
    *found = (weir_shape){.columns = 1, .outputs = self->count};
    return WEIR_OK;
}

static double quantile_level(const void *options, size_t output)
{
    return ((const weir_quantile_options *)options)->q[output];
}

_Static_assert(WEIR_QUANTILES_MAX == WEIR_LIST_MAX, "count and q are read as a weir_real_list");

static const weir_param params[] = {
    {.name = "q",
     .type = WEIR_PARAM_REALS,
     .offset = offsetof(weir_quantile_options, count),
     .max = 1,
     .required = true,
     .help = "the share of the values that lie below; one number or a list"},
    {0},
};
static const weir_quantile_options defaults = WEIR_QUANTILE_OPTIONS_INIT;

const weir_aggregate weir_quantile_aggregate = {
    .descriptor = {"quantile", "of n values, the one of rank floor(nq) + 1, for each q", params,
                   sizeof defaults, &defaults},
    .form = WEIR_FORM_QUANTILE,
    .keeps_tuples = true,
    .shape = shape,
    .name_output = name_output,
    .observe = observe,
    .quantile_level = quantile_level,
};

/* The same options, with no way to change q. */
const weir_aggregate weir_median_aggregate = {
    .descriptor = {"median", "the quantile at q = 0.5", NULL, sizeof defaults, &defaults},
    .form = WEIR_FORM_QUANTILE,
    .keeps_tuples = true,
    .observe = observe,
    .quantile_level = quantile_level,
};

weir_status weir_query_create_quantile(const weir_quantile_options *options, weir_query **query,
                                       weir_error *error)
{
    return weir_query_create(&weir_quantile_aggregate, options, query, error);
}

weir_status weir_query_create_median(const weir_query_options *options, weir_query **query,
                                     weir_error *error)
{
    /* Fields that a later weir_query_options gains must not land on q. */
    weir_query_options known = WEIR_QUERY_OPTIONS_INIT;
    weir_status status =
        options ? weir_tail_check(options, sizeof known, "median", error) : WEIR_OK;
    if (status) {
        if (query)
            *query = NULL;
        return status;
    }
    if (options && options->size < known.size)
        known.size = options->size;
    else if (options)
        known.allocator = options->allocator;
    return weir_query_create(&weir_median_aggregate, &known, query, error);
}
