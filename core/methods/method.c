/* What all methods share: their memory, rotation over sliding windows, exactness at rate 1, and
 * intervals. */
#include "internal/method.h"

#include "aggregates/summary.h"
#include "base/error.h"
#include "internal/lanes.h"
#include "internal/normal.h"

#include <math.h>
#include <string.h>

#define METHOD(name) extern const weir_method_type weir_##name##_method;
#include "methods/table.def"
#undef METHOD

static const weir_descriptor *const methods[] = {
#define METHOD(name) &weir_##name##_method.descriptor,
#include "methods/table.def"
#undef METHOD
    NULL};

const weir_registry weir_method_registry = {"method", "ways to answer a query from a shed stream",
                                            methods};

/* The arrays of a block, in order. The last two serve only weir_method_update. */
enum {
    ESTIMATES,
    VARIANCES,
    ALARMS,
    PREVIOUS,
    EVIDENCE,
    STREAMING_ARRAYS = EVIDENCE + WEIR_EVIDENCE_ARRAYS
};

/* What the first window settles. */
typedef struct {
    weir_method_setting setting;
    weir_query *query; /* a copy; NULL if it is given evidence */
    size_t panes;
    size_t state_size, state_count, array_count;
    char *states;
    double *arrays;
    uint64_t updates;
} method_memory;

struct weir_method {
    weir_heap heap;
    const weir_method_type *type;
    weir_kernel kernel;
    method_memory memory;
    double last_delta, last_critical;
    max_align_t options[];
};

static size_t method_bytes(const weir_method_type *type)
{
    return sizeof(weir_method) + type->descriptor.options_size;
}

weir_status weir_method_create(const weir_method_type *type, const void *options,
                               weir_method **method, weir_error *error)
{
    WEIR_REQUIRE(method);
    *method = NULL;
    weir_heap heap = weir_heap_on(weir_options_allocator(options));
    weir_method *self = weir_heap_new(&heap, 1, method_bytes(type));
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    self->heap = heap;
    self->type = type;
    self->kernel = weir_kernel_select();
    weir_status status = weir_options_load(&type->descriptor, options, self->options, error);
    if (!status && type->check)
        status = type->check(self->options, error);
    if (status)
        weir_method_destroy(self);
    else
        *method = self;
    return status;
}

void weir_method_reset(weir_method *method)
{
    if (!method)
        return;
    method_memory *memory = &method->memory;
    weir_heap_free(&method->heap, memory->states, memory->state_count, memory->state_size);
    weir_heap_free(&method->heap, memory->arrays, memory->setting.series,
                   memory->array_count * sizeof(double));
    weir_query_destroy(memory->query);
    *memory = (method_memory){0};
}

void weir_method_destroy(weir_method *method)
{
    if (!method)
        return;
    weir_method_reset(method);
    weir_heap_free(&method->heap, method, 1, method_bytes(method->type));
}

static double *array_at(const weir_method *self, size_t array)
{
    return self->memory.arrays + array * self->memory.setting.series;
}

static bool allocate(weir_method *self, weir_method_setting setting, const weir_query *query,
                     size_t panes)
{
    const weir_method_type *type = self->type;
    size_t size = type->state_size ? type->state_size(self->options, &setting) : 0;
    size_t alignment = _Alignof(max_align_t);
    method_memory *memory = &self->memory;
    *memory = (method_memory){.setting = setting,
                              .query = query ? weir_query_copy(query, self->heap.allocator) : NULL,
                              .panes = panes,
                              .state_size = (size + alignment - 1) / alignment * alignment,
                              .state_count = type->rotates ? panes : 1,
                              .array_count = query ? STREAMING_ARRAYS : PREVIOUS};
    memory->states = weir_heap_new(&self->heap, memory->state_count, memory->state_size);
    memory->arrays =
        weir_heap_new(&self->heap, setting.series, memory->array_count * sizeof(double));
    if (!memory->states || !memory->arrays || (query && !memory->query)) {
        weir_method_reset(self);
        return false;
    }
    for (size_t state = 0; type->start && state < memory->state_count; state++)
        type->start(self->options, &setting, memory->states + state * memory->state_size);
    for (size_t series = 0; query && series < setting.series; series++)
        array_at(self, PREVIOUS)[series] = NAN;
    return true;
}

WEIR_INLINE void keep_exact(weir_evidence evidence, weir_answers answers)
{
    WEIR_EACH_LANE(i, evidence.count) {
        double raw = evidence.estimate[i], raw_variance = evidence.variance[i];
        double estimate = answers.estimate[i], variance = answers.variance[i];
        bool exact = evidence.rate[i] == 1;
        answers.estimate[i] = exact ? raw : estimate;
        answers.variance[i] = exact ? raw_variance : variance;
    }
}
WEIR_KERNEL_CLONES(keep_exact, (weir_evidence evidence, weir_answers answers), (evidence, answers))

static weir_answers answer_evidence(weir_method *self, const weir_evidence *evidence)
{
    method_memory *memory = &self->memory;
    weir_answers answers = {array_at(self, ESTIMATES), array_at(self, VARIANCES),
                            array_at(self, ALARMS)};
    if (self->type->has_alarms)
        memset(answers.alarm, 0, evidence->count * sizeof(double));
    size_t turn = memory->updates++ % memory->state_count;
    self->type->update(self->options, memory->states + turn * memory->state_size, evidence,
                       &answers);
    keep_exact_on[evidence->kernel](*evidence, answers);
    return answers;
}

weir_status weir_method_update_lanes(weir_method *method, const weir_evidence *evidence,
                                     size_t panes, weir_answers *answers, weir_error *error)
{
    weir_method_setting setting = {evidence->form, evidence->count, evidence->kernel};
    if (!method->memory.arrays && !allocate(method, setting, NULL, panes))
        return WEIR_FAIL_MEMORY(error);
    *answers = answer_evidence(method, evidence);
    return WEIR_OK;
}

weir_status weir_method_update(weir_method *method, const weir_summary *summary, weir_error *error)
{
    WEIR_REQUIRE(method);
    WEIR_REQUIRE(summary);
    const weir_query *query = &summary->query;
    const method_memory *memory = &method->memory;
    weir_method_setting setting = {query->aggregate->form, query->shape.outputs, method->kernel};
    if (!memory->arrays && !allocate(method, setting, query, summary->panes))
        return WEIR_FAIL_MEMORY(error);
    if (!memory->query || !weir_query_equals(memory->query, query) ||
        memory->panes != summary->panes)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "%s: this summary's query or window differs from the first one's",
                         method->type->descriptor.name);

    weir_evidence evidence =
        weir_evidence_on(array_at(method, EVIDENCE), setting.form, setting.series, setting.kernel);
    weir_status status = weir_summary_observe(summary, &method->heap, &evidence, error);
    if (!status && query->aggregate->match)
        status = weir_evidence_follow(query, &evidence, array_at(method, PREVIOUS), &method->heap,
                                      error);
    if (!status)
        answer_evidence(method, &evidence);
    return status;
}

weir_status weir_method_latest(const weir_method *method, const weir_aggregate *aggregate,
                               weir_latest *latest, weir_error *error)
{
    WEIR_REQUIRE(method);
    const method_memory *memory = &method->memory;
    if (memory->updates == 0)
        return WEIR_FAIL(error, WEIR_ERROR_STATE, "there is no answer before the first update");
    if (!memory->query || memory->query->aggregate != aggregate)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH, "%s: the method follows another query",
                         aggregate->descriptor.name);
    *latest = (weir_latest){memory->query->shape, array_at(method, ESTIMATES)};
    return WEIR_OK;
}

/* Finding the normal quantile costs more than most updates, so the last one is remembered. */
static double critical_value(weir_method *self, double delta)
{
    if (delta != self->last_delta)
        self->last_critical = weir_normal_upper(delta / 2);
    self->last_delta = delta;
    return self->last_critical;
}

weir_status weir_method_answer(const weir_method *method, size_t output, double delta,
                               weir_answer *answer, weir_error *error)
{
    WEIR_REQUIRE(method);
    weir_status status =
        weir_struct_check(answer, WEIR_SIZE_THROUGH(weir_answer, alarm), "answer", error);
    if (status)
        return status;
    if (method->memory.updates == 0)
        return WEIR_FAIL(error, WEIR_ERROR_STATE, "there is no answer before the first update");
    if (output >= method->memory.setting.series)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "output is %zu; it must be below %zu", output,
                         method->memory.setting.series);
    if (!(delta > 0 && delta < 1))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "delta is %.10g; it must be above 0 and below 1", delta);

    weir_answer found = {.estimate = array_at(method, ESTIMATES)[output],
                         .sd = sqrt(array_at(method, VARIANCES)[output]),
                         .alarm = array_at(method, ALARMS)[output] != 0};
    double half_width = critical_value((weir_method *)method, delta) * found.sd;
    found.low = found.estimate - half_width;
    found.high = found.estimate + half_width;
    weir_result_store(&found, sizeof found, answer);
    return WEIR_OK;
}
