/* What all methods share: their memory, rotation over sliding windows, exactness at rate 1, and
 * intervals. */
#include "methods/handle.h"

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
    self->next_start = NAN;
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
    for (size_t state = 0; method->type->close && state < memory->opened; state++)
        method->type->close(method->options, weir_method_state(method, state));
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

const weir_method_type *weir_method_type_of(const weir_method *method)
{
    return method->type;
}

void weir_method_set_start(weir_method *method, double seconds)
{
    method->next_start = seconds;
}

static weir_status start_states(weir_method *self, weir_error *error)
{
    const weir_method_type *type = self->type;
    method_memory *memory = &self->memory;
    for (size_t state = 0; type->start && state < memory->state_count; state++)
        type->start(self->options, &memory->setting, weir_method_state(self, state));
    for (; type->open && memory->opened < memory->state_count; memory->opened++) {
        weir_status status = type->open(self->options, &memory->setting,
                                        weir_method_state(self, memory->opened), error);
        if (status)
            return status;
    }
    return WEIR_OK;
}

static size_t aligned_state_size(const weir_method *method, const weir_method_setting *setting)
{
    const weir_method_type *type = method->type;
    size_t size = type->state_size ? type->state_size(method->options, setting) : 0;
    size_t alignment = _Alignof(max_align_t);
    return (size + alignment - 1) / alignment * alignment;
}

weir_status weir_method_settle(weir_method *method, weir_method_setting setting,
                               const weir_query *query, size_t panes, weir_error *error)
{
    method_memory *memory = &method->memory;
    *memory =
        (method_memory){.setting = setting,
                        .query = query ? weir_query_copy(query, method->heap.allocator) : NULL,
                        .panes = panes,
                        .state_size = aligned_state_size(method, &setting),
                        .state_count = method->type->rotates ? panes : 1,
                        .array_count = query ? STREAMING_ARRAYS : PREVIOUS};
    memory->states = weir_heap_new(&method->heap, memory->state_count, memory->state_size);
    memory->arrays =
        weir_heap_new(&method->heap, setting.series, memory->array_count * sizeof(double));
    bool allocated = memory->states && memory->arrays && (memory->query || !query);
    for (size_t series = 0; allocated && query && series < setting.series; series++)
        weir_method_array(method, PREVIOUS)[series] = NAN;
    if (allocated && query)
        memory->evidence = weir_evidence_on(weir_method_array(method, EVIDENCE), setting.form,
                                            setting.series, setting.kernel);
    weir_status status;
    if (allocated)
        status = start_states(method, error);
    else
        status = WEIR_FAIL_MEMORY(error);
    if (status)
        weir_method_reset(method);
    return status;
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

static weir_status answer_evidence(weir_method *self, const weir_evidence *evidence,
                                   weir_answers *answers, weir_error *error)
{
    const weir_method_type *type = self->type;
    method_memory *memory = &self->memory;
    *answers = (weir_answers){weir_method_array(self, ESTIMATES),
                              weir_method_array(self, VARIANCES), weir_method_array(self, ALARMS)};
    if (type->has_alarms)
        memset(answers->alarm, 0, evidence->count * sizeof(double));
    void *state = weir_method_state(self, memory->updates % memory->state_count);
    weir_status status = WEIR_OK;
    if (type->try_update)
        status = type->try_update(self->options, state, evidence, answers, error);
    else
        type->update(self->options, state, evidence, answers);
    if (status)
        return status;
    memory->updates++;
    if (!type->knows_exact)
        keep_exact_on[evidence->kernel](*evidence, *answers);
    return WEIR_OK;
}

weir_status weir_method_update_lanes(weir_method *method, const weir_evidence *evidence,
                                     size_t panes, weir_answers *answers, weir_error *error)
{
    weir_method_setting setting = {evidence->form, evidence->count, evidence->kernel};
    weir_status status =
        method->memory.arrays ? WEIR_OK : weir_method_settle(method, setting, NULL, panes, error);
    return status ? status : answer_evidence(method, evidence, answers, error);
}

static weir_status choose_magnification(weir_method *self, double largest, weir_error *error)
{
    method_memory *memory = &self->memory;
    if (memory->state_size == 0)
        memory->magnification = 0;
    if (self->type->try_update || !weir_magnification_follow(&memory->magnification, largest))
        return WEIR_OK;
    memset(memory->states, 0, memory->state_count * memory->state_size);
    return start_states(self, error);
}

static double magnification_of(const weir_method *self)
{
    return self->memory.magnification > 0 ? self->memory.magnification : 1;
}

/* Centres are found and matched at the summary's own magnification, where their distances do not
 * underflow, and only then brought to that of the history. */
static weir_status observe_locations(weir_method *self, const weir_summary *summary,
                                     const weir_evidence *evidence, weir_error *error)
{
    double own, *previous = weir_method_array(self, PREVIOUS);
    weir_status status =
        weir_summary_observe_magnified(summary, &self->heap, evidence, &own, error);
    if (!status && summary->query.aggregate->match) {
        for (size_t i = 0; own != 1 && i < evidence->count; i++)
            previous[i] =
                weir_smaller(WEIR_VALUE_MAX, weir_larger(-WEIR_VALUE_MAX, previous[i] * own));
        status = weir_evidence_follow(&summary->query, evidence, previous, &self->heap, error);
        for (size_t i = 0; own != 1 && i < evidence->count; i++)
            previous[i] /= own;
    }
    double factor = magnification_of(self) / own;
    for (size_t i = 0; factor != 1 && i < evidence->count; i++) {
        evidence->estimate[i] *= factor;
        evidence->tie_low[i] *= factor;
        evidence->tie_high[i] *= factor;
        evidence->variance[i] = evidence->variance[i] * factor * factor;
        evidence->unit_variance[i] = evidence->unit_variance[i] * factor * factor;
    }
    return status;
}

static weir_status answer_summary(weir_method *self, const weir_summary *summary, weir_error *error)
{
    weir_evidence *evidence = &self->memory.evidence;
    evidence->brief = !self->type->reads_dropped;
    evidence->index = (int64_t)self->memory.updates;
    evidence->start = self->next_start;
    self->next_start = NAN;
    double sums[WEIR_SUM_COUNT], magnification = magnification_of(self);
    weir_sample sample;
    if (self->type->needs_samples) {
        sample = weir_summary_sample(summary, sums);
        evidence->samples = &sample;
        evidence->lanes = 1;
        evidence->columns = summary->query.shape.columns;
    }
    weir_status status =
        weir_form_adds_up(evidence->form)
            ? weir_summary_observe_at(summary, magnification, &self->heap, evidence, error)
            : observe_locations(self, summary, evidence, error);
    weir_answers answers;
    if (!status)
        status = answer_evidence(self, evidence, &answers, error);
    for (size_t series = 0; !status && magnification != 1 && series < evidence->count; series++)
        answers.estimate[series] /= magnification;
    evidence->samples = NULL;
    return status;
}

weir_status weir_method_update(weir_method *method, const weir_summary *summary, weir_error *error)
{
    WEIR_REQUIRE(method);
    WEIR_REQUIRE(summary);
    const weir_query *query = &summary->query;
    const method_memory *memory = &method->memory;
    const char *name = method->type->descriptor.name;
    if (method->type->needs_samples && !query->keeps_tuples)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "%s: it needs the samples, which this query does not keep", name);
    weir_method_setting setting = {query->aggregate->form, query->shape.outputs, method->kernel};
    weir_status status = memory->arrays
                             ? WEIR_OK
                             : weir_method_settle(method, setting, query, summary->panes, error);
    if (status)
        return status;
    if (!memory->query || !weir_query_equals(memory->query, query) ||
        memory->panes != summary->panes)
        return WEIR_FAIL(error, WEIR_ERROR_MISMATCH,
                         "%s: this summary's query or window differs from the first one's", name);
    status = choose_magnification(method, summary->basis.largest, error);
    return status ? status : answer_summary(method, summary, error);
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
    *latest = (weir_latest){memory->query->shape, weir_method_array(method, ESTIMATES),
                            magnification_of(method)};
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

    weir_answer found = {.estimate = weir_method_array(method, ESTIMATES)[output],
                         .sd = sqrt(weir_method_array(method, VARIANCES)[output]) /
                               magnification_of(method),
                         .alarm = weir_method_array(method, ALARMS)[output] != 0};
    double half_width = critical_value((weir_method *)method, delta) * found.sd;
    found.low = found.estimate - half_width;
    found.high = found.estimate + half_width;
    weir_result_store(&found, sizeof found, answer);
    return WEIR_OK;
}
