#include "base/error.h"
#include "internal/aggregate.h"

#include <stdio.h>
#include <string.h>

#define AGGREGATE(name) extern const weir_aggregate weir_##name##_aggregate;
#include "aggregates/table.def"
#undef AGGREGATE

static const weir_descriptor *const aggregates[] = {
#define AGGREGATE(name) &weir_##name##_aggregate.descriptor,
#include "aggregates/table.def"
#undef AGGREGATE
    NULL};

const weir_registry weir_aggregate_registry = {"query", "aggregates over a window of a shed stream",
                                               aggregates};

/* The options follow the query, in one block. */
static size_t query_bytes(const weir_aggregate *aggregate)
{
    return sizeof(weir_query) + aggregate->descriptor.options_size;
}

weir_status weir_query_create(const weir_aggregate *aggregate, const void *options,
                              weir_query **query, weir_error *error)
{
    WEIR_REQUIRE(query);
    *query = NULL;
    weir_heap heap = weir_heap_on(weir_options_allocator(options));
    weir_query *self = weir_heap_new(&heap, 1, query_bytes(aggregate));
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    *self = (weir_query){
        heap, aggregate, {.columns = 1, .outputs = 1}, self + 1, aggregate->keeps_tuples};
    weir_status status = weir_options_load(&aggregate->descriptor, options, self->options, error);
    if (!status && aggregate->shape)
        status = aggregate->shape(self->options, &self->shape, error);
    if (status)
        weir_query_destroy(self);
    else
        *query = self;
    return status;
}

weir_query *weir_query_copy(const weir_query *query, const weir_allocator *allocator)
{
    weir_heap heap = weir_heap_on(allocator);
    weir_query *self = weir_heap_take(&heap, 1, query_bytes(query->aggregate));
    if (!self)
        return NULL;
    *self = *query;
    self->heap = heap;
    self->options = memcpy(self + 1, query->options, query->aggregate->descriptor.options_size);
    return self;
}

void weir_query_destroy(weir_query *query)
{
    if (query)
        weir_heap_free(&query->heap, query, 1, query_bytes(query->aggregate));
}

size_t weir_query_columns(const weir_query *query)
{
    return query ? query->shape.columns : 0;
}

size_t weir_query_outputs(const weir_query *query)
{
    return query ? query->shape.outputs : 0;
}

weir_output_name weir_query_output_name(const weir_query *query, size_t output)
{
    if (query->aggregate->name_output)
        return query->aggregate->name_output(query->options, output);
    weir_output_name name;
    snprintf(name.text, sizeof name.text, "%s", query->aggregate->descriptor.name);
    return name;
}

/* Options have no padding, so past their size and allocator equal ones have equal bytes. Only the
 * unused end of a list could differ, and a quantile's levels are compared one by one. */
bool weir_query_equals(const weir_query *one, const weir_query *other)
{
    const weir_aggregate *aggregate = one->aggregate;
    if (aggregate != other->aggregate || one->shape.outputs != other->shape.outputs ||
        one->keeps_tuples != other->keeps_tuples)
        return false;
    if (!aggregate->quantile_level) {
        size_t first = sizeof(weir_query_options);
        return memcmp((const char *)one->options + first, (const char *)other->options + first,
                      aggregate->descriptor.options_size - first) == 0;
    }
    for (size_t output = 0; output < one->shape.outputs; output++)
        if (aggregate->quantile_level(one->options, output) !=
            aggregate->quantile_level(other->options, output))
            return false;
    return true;
}
