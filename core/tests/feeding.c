#include "tests/feeding.h"

#include "internal/method.h"

weir_method *method_named(const char *name)
{
    const weir_descriptor *type = weir_registry_find(&weir_method_registry, name);
    weir_method *method;
    assert_ok(weir_method_create((const weir_method_type *)type, NULL, &method, NULL));
    return method;
}

static weir_status update_with(weir_method *method, const weir_query *query, double rate,
                               const double *values, size_t count)
{
    weir_summary *summary;
    weir_status status = weir_summary_create(query, &summary, NULL);
    if (!status)
        status = weir_summary_add(summary, rate, values, count, NULL);
    if (!status)
        status = weir_method_update(method, summary, NULL);
    weir_summary_destroy(summary);
    return status;
}

void feed_sample(weir_method *method, const weir_query *query, double rate, const double *values,
                 size_t count)
{
    if (update_with(method, query, rate, values, count))
        ck_abort_msg("a sample of %zu at rate %g was refused", count, rate);
}

weir_answer answer_of(const weir_method *method, size_t output)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    if (weir_method_answer(method, output, 0.05, &answer, NULL))
        ck_abort_msg("output %zu has no answer", output);
    return answer;
}

weir_status try_sample(const weir_allocator *allocator, weir_query *query, const double *values,
                       size_t count)
{
    weir_adaptive_options options = WEIR_ADAPTIVE_OPTIONS_INIT;
    options.allocator = allocator;
    weir_method *method;
    weir_status status = weir_method_create_adaptive(&options, &method, NULL);
    if (!status)
        status = update_with(method, query, 0.5, values, count);
    weir_method_destroy(method);
    weir_query_destroy(query);
    return status;
}
