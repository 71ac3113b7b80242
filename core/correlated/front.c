/* The life of a handle, and its merges. */
#include "correlated/front.h"

#include "base/error.h"
#include "internal/hash.h"

#include <math.h>

/* Down to this delta one wider state is cheaper than a median of several. */
#define LEAST_SINGLE_DELTA 0.025
#define COPY_DELTA 0.1

#define DEFAULT_SHARE 0.01

#define FIELD(field) .name = #field, .offset = offsetof(weir_correlated_options, field)
static const weir_param params[] = {
    {FIELD(aggregate), .type = WEIR_PARAM_CHOICE, .choices = weir_correlated_aggregate_names},
    {FIELD(k), .type = WEIR_PARAM_REAL, .max = INFINITY},
    {FIELD(predicate), .type = WEIR_PARAM_CHOICE, .choices = weir_predicate_names},
    {FIELD(value_type), .type = WEIR_PARAM_CHOICE, .choices = weir_value_type_names},
    {FIELD(epsilon), .type = WEIR_PARAM_REAL, .max = 1, .above_min = true, .below_max = true},
    {FIELD(delta), .type = WEIR_PARAM_REAL, .min = 1e-12, .max = 1, .below_max = true},
    {FIELD(seed), .type = WEIR_PARAM_SEED},
    {FIELD(share), .type = WEIR_PARAM_REAL, .max = 1, .below_max = true},
    {0}};

static const weir_correlated_options defaults = WEIR_CORRELATED_OPTIONS_INIT;

const weir_descriptor weir_correlated_descriptor = {.name = "correlated sketch",
                                                    .params = params,
                                                    .options_size = sizeof defaults,
                                                    .defaults = &defaults};

static weir_status load_options(const weir_correlated_options *given,
                                weir_correlated_options *options, weir_error *error)
{
    static const double fixed_k[] = {[WEIR_CORRELATED_COUNT] = 1,
                                     [WEIR_CORRELATED_SUM] = 1,
                                     [WEIR_CORRELATED_F2] = 2,
                                     [WEIR_CORRELATED_HEAVY_HITTERS] = 0};
    weir_status status = weir_options_load(&weir_correlated_descriptor, given, options, error);
    if (status)
        return status;
    if (options->aggregate != WEIR_CORRELATED_HEAVY_HITTERS)
        options->share = 0;
    else if (options->share == 0)
        options->share = DEFAULT_SHARE;
    if (options->aggregate != WEIR_CORRELATED_FK)
        options->k = fixed_k[options->aggregate];
    else if (options->k == 2)
        options->aggregate = WEIR_CORRELATED_F2;
    else if (options->k == 0)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "correlated sketch: k is 0; it must be above 0. Distinct keys are f0");
    return WEIR_OK;
}

static const weir_correlated_engine *fit_engine(const weir_correlated_method *method,
                                                const weir_correlated_options *checked)
{
    const weir_correlated_engine *engine = method->engine_for(method, checked);
    return engine && (checked->predicate != WEIR_BETWEEN || engine->query_range) ? engine : NULL;
}

const weir_correlated_engine *weir_correlated_engine_for(const weir_correlated_method *method,
                                                         const weir_correlated_options *options)
{
    weir_correlated_options checked;
    return load_options(options, &checked, NULL) ? NULL : fit_engine(method, &checked);
}

weir_promise weir_correlated_promise(const weir_correlated_method *method,
                                     const weir_correlated_options *options)
{
    weir_promise promise = weir_correlated_engine_for(method, options)->promise;
    return options->predicate == WEIR_BETWEEN && promise != WEIR_PROMISE_EXACT ? WEIR_PROMISE_NONE
                                                                               : promise;
}

/* The chance that most of an odd number of independent copies fail. */
static double majority_failure(size_t copies)
{
    double sum = 0, term = 1;
    for (size_t i = 0; i < copies; i++)
        term *= COPY_DELTA;
    for (size_t failed = copies; 2 * failed > copies; failed--) {
        sum += term;
        term *= (double)failed / (double)(copies - failed + 1) * (1 - COPY_DELTA) / COPY_DELTA;
    }
    return sum;
}

static size_t copies_needed(const weir_correlated *self)
{
    if (!self->engine->takes_medians || self->options.delta >= LEAST_SINGLE_DELTA)
        return 1;
    size_t copies = 3;
    while (copies < WEIR_MAX_COPIES && majority_failure(copies) > self->options.delta)
        copies += 2;
    return copies;
}

static weir_status make_copies(weir_correlated *self, weir_error *error)
{
    size_t count = copies_needed(self);
    weir_correlated_setup setup = {self->options, self->method_options, &self->heap,
                                   weir_kernel_select()};
    if (count > 1)
        setup.options.delta = COPY_DELTA;
    double bytes = (double)count * self->engine->footprint(&setup);
    if (!(bytes <= WEIR_CORRELATED_MAX_BYTES))
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                         "%s: with epsilon %g and delta %g its options imply more memory than the "
                         "limit of %g GB; ask for less accuracy",
                         self->method->descriptor.name, self->options.epsilon, self->options.delta,
                         WEIR_CORRELATED_MAX_BYTES / 1e9);

    if (!(self->copies = weir_heap_new(&self->heap, count, sizeof *self->copies)))
        return WEIR_FAIL_MEMORY(error);
    self->copy_count = count;
    for (size_t i = 0; i < count; i++) {
        if (count > 1)
            setup.options.seed = weir_seed_branch(self->options.seed, i);
        self->copies[i].setup = setup;
        if (!(self->copies[i].state = weir_heap_new(&self->heap, 1, self->engine->state_size)))
            return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

static weir_status refuse_aggregate(const weir_correlated_method *method,
                                    const weir_correlated_options *options, weir_error *error)
{
    const char *name = method->descriptor.name;
    if (method->engine_for(method, options))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: its %s takes one threshold, not a range between two", name,
                         weir_correlated_aggregate_names[options->aggregate]);
    if (options->aggregate == WEIR_CORRELATED_FK)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it estimates %s, not fk with k = %g",
                         name, method->aggregates, options->k);
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: it estimates %s, not %s", name,
                     method->aggregates, weir_correlated_aggregate_names[options->aggregate]);
}

weir_status weir_correlated_prepare(const weir_correlated_method *method,
                                    const weir_correlated_options *options,
                                    const void *method_options, weir_correlated **sketch,
                                    weir_error *error)
{
    *sketch = NULL;
    weir_correlated_options checked;
    weir_status status = load_options(options, &checked, error);
    if (status)
        return status;
    const weir_correlated_engine *engine = fit_engine(method, &checked);
    if (!engine)
        return refuse_aggregate(method, &checked, error);

    weir_heap heap = weir_heap_on(checked.allocator);
    weir_correlated *self = weir_heap_new(&heap, 1, sizeof *self);
    if (!self)
        return WEIR_FAIL_MEMORY(error);
    *self = (weir_correlated){.heap = heap, .method = method, .engine = engine, .options = checked};
    const weir_descriptor *descriptor = &method->descriptor;
    if (!(self->method_options = weir_heap_new(&self->heap, 1, descriptor->options_size)))
        status = WEIR_FAIL_MEMORY(error);
    else if (descriptor->options_size)
        status = weir_options_load(descriptor, method_options, self->method_options, error);
    if (!status)
        status = make_copies(self, error);
    if (status)
        weir_correlated_destroy(self);
    else
        *sketch = self;
    return status;
}

weir_status weir_correlated_create(const weir_correlated_method *method,
                                   const weir_correlated_options *options,
                                   const void *method_options, weir_correlated **sketch,
                                   weir_error *error)
{
    WEIR_REQUIRE(sketch);
    weir_correlated *self;
    weir_status status = weir_correlated_prepare(method, options, method_options, &self, error);
    for (size_t i = 0; !status && i < self->copy_count; i++)
        status = self->engine->init(self->copies[i].state, &self->copies[i].setup, error);
    if (status)
        weir_correlated_destroy(self);
    *sketch = status ? NULL : self;
    return status;
}

void weir_correlated_destroy(weir_correlated *sketch)
{
    if (!sketch)
        return;
    for (size_t i = 0; i < sketch->copy_count && sketch->copies[i].state; i++) {
        sketch->engine->release(sketch->copies[i].state);
        weir_heap_free(&sketch->heap, sketch->copies[i].state, 1, sketch->engine->state_size);
    }
    weir_heap_free(&sketch->heap, sketch->copies, sketch->copy_count, sizeof *sketch->copies);
    weir_heap_free(&sketch->heap, sketch->method_options, 1,
                   sketch->method->descriptor.options_size);
    weir_heap_free(&sketch->heap, sketch, 1, sizeof *sketch);
}

weir_status weir_correlated_check_usable(const weir_correlated *sketch, weir_error *error)
{
    if (!sketch->broken)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_STATE,
                     "an earlier update or merge failed part of the way; the sketch is unusable");
}

weir_status weir_correlated_check_answer(const weir_correlated_answer *answer, const char *name,
                                         weir_error *error)
{
    return weir_struct_check(answer, WEIR_SIZE_THROUGH(weir_correlated_answer, reserved), name,
                             error);
}

weir_status weir_correlated_check_type(const weir_correlated *sketch, weir_value_type type,
                                       weir_error *error)
{
    WEIR_REQUIRE(sketch);
    if (type == sketch->options.value_type)
        return weir_correlated_check_usable(sketch, error);
    return WEIR_FAIL(
        error, WEIR_ERROR_ARGUMENT, "the sketch holds %s values, and this call is for %s",
        weir_value_type_names[sketch->options.value_type], weir_value_type_names[type]);
}

weir_status weir_correlated_check_total(const weir_correlated *sketch, double weight,
                                        weir_error *error)
{
    weir_correlated_aggregate aggregate = sketch->options.aggregate;
    double limit =
        aggregate == WEIR_CORRELATED_SUM || aggregate == WEIR_CORRELATED_CUSTOM ? 1e300 : 0x1p62;
    if (weight >= 0 && weight < limit)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                     "the weights would add up to %g; the total must stay under %g", weight, limit);
}

weir_status weir_correlated_merge(weir_correlated *into, const weir_correlated *from,
                                  weir_error *error)
{
    WEIR_REQUIRE(into);
    WEIR_REQUIRE(from);
    if (into == from)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "a sketch cannot be merged into itself");
    weir_status status;
    if ((status = weir_correlated_check_usable(into, error)) ||
        (status = weir_correlated_check_usable(from, error)) ||
        (status = weir_correlated_check_alike(into, from, error)) ||
        (status = weir_correlated_check_total(into, into->weight + from->weight, error)))
        return status;
    for (size_t i = 0; !status && i < into->copy_count; i++)
        status = into->engine->merge(into->copies[i].state, from->copies[i].state, error);
    into->tuples += from->tuples;
    into->skipped += from->skipped;
    into->weight += from->weight;
    into->broken = status != WEIR_OK;
    return status;
}

size_t weir_correlated_bytes(const weir_correlated *sketch)
{
    return sketch ? sketch->heap.live : 0;
}

void weir_correlated_describe(const weir_correlated *sketch, weir_correlated_options *options,
                              weir_correlated_info *info)
{
    if (!sketch)
        return;
    weir_correlated_info known = {.method = sketch->method->descriptor.name,
                                  .tuples = sketch->tuples,
                                  .skipped = sketch->skipped,
                                  .promise =
                                      weir_correlated_promise(sketch->method, &sketch->options),
                                  .weight = sketch->weight};
    if (!weir_struct_check(options, WEIR_SIZE_THROUGH(weir_correlated_options, k), "options", NULL))
        weir_result_store(&sketch->options, sizeof sketch->options, options);
    if (!weir_struct_check(info, WEIR_SIZE_THROUGH(weir_correlated_info, weight), "info", NULL))
        weir_result_store(&known, sizeof known, info);
}
