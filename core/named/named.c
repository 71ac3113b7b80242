/* Creation by name, and descriptions, both read from the components' descriptors. */
#include "base/error.h"
#include "correlated/front.h"
#include "internal/bound.h"
#include "internal/method.h"
#include "internal/shedder.h"

#include <errno.h>
#include <stdlib.h>
#include <weir/named.h>

#define SEED_PARAM(member, words)                                                                  \
    {                                                                                              \
#member, WEIR_PARAM_SEED, offsetof(weir_shedder_options, member), .help = (words)          \
    }

static const weir_descriptor shedder_head = {
    .params = (const weir_param[]){SEED_PARAM(seed, "the source of all its randomness"),
                                   SEED_PARAM(stream, "tells apart the shedders that share a seed"),
                                   SEED_PARAM(trial, "tells apart repetitions of an experiment"),
                                   {0}},
    .defaults = &(const weir_shedder_options)WEIR_SHEDDER_OPTIONS_INIT};

static const struct {
    const weir_registry *registry;
    const weir_descriptor *common; /* the parameters that all its components have; may be NULL */
} families[] = {
    [WEIR_FAMILY_QUERY] = {&weir_aggregate_registry, NULL},
    [WEIR_FAMILY_METHOD] = {&weir_method_registry, NULL},
    [WEIR_FAMILY_SHEDDER] = {&weir_shedder_registry, &shedder_head},
    [WEIR_FAMILY_BOUND] = {&weir_bound_registry, NULL},
    [WEIR_FAMILY_SKETCH] = {&weir_correlated_methods, &weir_correlated_descriptor},
};

static weir_status find_component(weir_family family, const char *name,
                                  const weir_descriptor **found, weir_error *error)
{
    WEIR_REQUIRE(name);
    const weir_registry *registry = families[family].registry;
    if (!(*found = weir_registry_find(registry, name)))
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "there is no %s '%.60s'", registry->name,
                         name);
    return WEIR_OK;
}

/* Its own parameters, then the family's. NULL past the last. */
static const weir_param *param_at(weir_family family, const weir_descriptor *component,
                                  size_t index, const weir_descriptor **owner)
{
    const weir_descriptor *owners[] = {family == WEIR_FAMILY_BOUND ? NULL : component,
                                       families[family].common};
    for (size_t i = 0; i < 2; i++) {
        *owner = owners[i];
        for (const weir_param *param = *owner ? (*owner)->params : NULL; param && param->name;
             param++)
            if (index-- == 0)
                return param;
    }
    return NULL;
}

static double default_of(const weir_descriptor *owner, const weir_param *param)
{
    static const weir_real_list zeros;
    const void *member =
        owner->defaults ? (const char *)owner->defaults + param->offset : (const void *)&zeros;
    double number = NAN;
    if (param->type == WEIR_PARAM_BOOL)
        return *(const bool *)member != param->inverted;
    if (param->type == WEIR_PARAM_CHOICE)
        return *(const int *)member;
    if (param->type == WEIR_PARAM_SEED)
        return (double)*(const uint64_t *)member;
    if (param->type == WEIR_PARAM_INT)
        number = (double)*(const int64_t *)member;
    if (param->type == WEIR_PARAM_REAL)
        number = *(const double *)member;
    return !param->required && weir_param_allows(param, number) ? number : NAN;
}

static weir_description describe_param(const weir_descriptor *owner, const weir_param *param)
{
    static const char *const types[] = {
        [WEIR_PARAM_INT] = "int",   [WEIR_PARAM_REAL] = "real",     [WEIR_PARAM_REALS] = "reals",
        [WEIR_PARAM_BOOL] = "bool", [WEIR_PARAM_CHOICE] = "choice", [WEIR_PARAM_SEED] = "seed"};
    bool is_open = param->min == 0 && param->max == 0;
    return (weir_description){.name = param->name,
                              .help = param->help ? param->help : "",
                              .type = types[param->type],
                              .choices = param->choices,
                              .min = is_open ? -INFINITY : param->min,
                              .max = is_open ? INFINITY : param->max,
                              .fallback = default_of(owner, param),
                              .required = param->required};
}

weir_status weir_describe(weir_family family, const char *component, size_t index,
                          weir_description *description, weir_error *error)
{
    if ((size_t)family >= sizeof families / sizeof *families)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "there is no family %d", (int)family);
    const weir_descriptor *found = NULL, *owner;
    weir_status status = weir_struct_check(
        description, WEIR_SIZE_THROUGH(weir_description, required), "description", error);
    if (status || (component && (status = find_component(family, component, &found, error))))
        return status;

    weir_description made = {.type = "", .min = -INFINITY, .max = INFINITY, .fallback = NAN};
    const weir_param *param = found ? param_at(family, found, index, &owner) : NULL;
    if (param)
        made = describe_param(owner, param);
    const weir_descriptor *const *entries = families[family].registry->entries;
    for (size_t i = 0; !found && entries[i]; i++) {
        made.name = i == index ? entries[i]->name : made.name;
        made.help = i == index ? entries[i]->help : made.help;
    }
    if (!made.name)
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT, "there is none of number %zu", index);
    weir_result_store(&made, sizeof made, description);
    return WEIR_OK;
}

static bool store_text(const weir_param *param, const char *text, void *member)
{
    for (int i = 0; param->type == WEIR_PARAM_CHOICE && param->choices[i]; i++) {
        if (strcmp(param->choices[i], text) == 0) {
            *(int *)member = i;
            return true;
        }
    }
    if (param->automatic && strcmp(text, "auto") == 0) {
        *(int64_t *)member = -1;
        return true;
    }
    if (param->type != WEIR_PARAM_SEED || !*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    *(uint64_t *)member = strtoull(text, NULL, 10);
    return errno == 0;
}

static bool store_numbers(const weir_param *param, const double *numbers, size_t count,
                          void *member)
{
    if (!numbers || count < 1 || count > (param->type == WEIR_PARAM_REALS ? WEIR_LIST_MAX : 1))
        return false;
    double number = numbers[0];
    bool is_whole = fabs(number) <= 0x1p53 && number == floor(number);
    if (param->type == WEIR_PARAM_REALS) {
        ((weir_real_list *)member)->count = count;
        memcpy(((weir_real_list *)member)->items, numbers, count * sizeof *numbers);
    } else if (param->type == WEIR_PARAM_REAL) {
        *(double *)member = number;
    } else if (param->type == WEIR_PARAM_BOOL && (number == 0 || number == 1)) {
        *(bool *)member = (number == 1) != param->inverted;
    } else if (is_whole &&
               (param->type == WEIR_PARAM_INT || (param->type == WEIR_PARAM_SEED && number >= 0))) {
        *(int64_t *)member = (int64_t)number;
    } else {
        return false;
    }
    return true;
}

/* A component's options, as they are being filled. */
typedef struct {
    weir_family family;
    const weir_descriptor *component;
    weir_heap heap;
    void *own;
    weir_correlated_options correlated; /* which a sketch has apart from its own */
} filling;

static weir_status apply_value(filling *self, const weir_named_value *given, weir_error *error)
{
    WEIR_REQUIRE(given->name);
    const char *name = self->component->name;
    const weir_descriptor *owner;
    const weir_param *param;
    for (size_t i = 0; (param = param_at(self->family, self->component, i, &owner)); i++)
        if (strcmp(param->name, given->name) == 0)
            break;
    if (!param)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s has no parameter '%.60s'", name,
                         given->name);
    char *options = owner == &weir_correlated_descriptor ? (char *)&self->correlated : self->own;
    if (given->text ? store_text(param, given->text, options + param->offset)
                    : store_numbers(param, given->numbers, given->count, options + param->offset))
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: %s is of the type %s, and cannot be %.60s",
                     name, param->name, describe_param(owner, param).type,
                     given->text ? given->text : "these numbers");
}

static weir_status check_required(const weir_descriptor *component, const weir_named_value *values,
                                  size_t count, weir_error *error)
{
    for (const weir_param *param = component->params; param && param->name; param++) {
        bool given = !param->required;
        for (size_t i = 0; i < count; i++)
            given |= strcmp(values[i].name, param->name) == 0;
        if (!given)
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s needs %s: %s", component->name,
                             param->name, param->help);
    }
    return WEIR_OK;
}

static size_t own_bytes(const filling *self)
{
    return self->component->options_size + sizeof(size_t);
}

/* Give `self` to `finish` whether or not it works. */
static weir_status fill(filling *self, weir_family family, const char *name,
                        const weir_named_value *values, size_t count,
                        const weir_allocator *allocator, weir_error *error)
{
    *self = (filling){family, .heap = weir_heap_on(allocator),
                      .correlated = WEIR_CORRELATED_OPTIONS_INIT};
    self->correlated.allocator = allocator;
    if (count > 0)
        WEIR_REQUIRE(values);
    weir_status status = find_component(family, name, &self->component, error);
    if (status)
        return status;
    if (!(self->own = weir_heap_new(&self->heap, 1, own_bytes(self))))
        return WEIR_FAIL_MEMORY(error);
    if (self->component->defaults)
        memcpy(self->own, self->component->defaults, self->component->options_size);
    *(size_t *)self->own = self->component->options_size;
    if (family != WEIR_FAMILY_SKETCH)
        ((weir_query_options *)self->own)->allocator = allocator;
    for (size_t i = 0; !status && i < count; i++)
        status = apply_value(self, &values[i], error);
    return status ? status : check_required(self->component, values, count, error);
}

static weir_status finish(filling *self, weir_status status)
{
    if (self->own)
        weir_heap_free(&self->heap, self->own, 1, own_bytes(self));
    return status;
}

weir_status weir_query_create_named(const char *name, const weir_named_value *values, size_t count,
                                    const weir_allocator *allocator, weir_query **query,
                                    weir_error *error)
{
    WEIR_REQUIRE(query);
    *query = NULL;
    filling made;
    weir_status status = fill(&made, WEIR_FAMILY_QUERY, name, values, count, allocator, error);
    if (!status)
        status = weir_query_create((const weir_aggregate *)made.component, made.own, query, error);
    return finish(&made, status);
}

weir_status weir_method_create_named(const char *name, const weir_named_value *values, size_t count,
                                     const weir_allocator *allocator, weir_method **method,
                                     weir_error *error)
{
    WEIR_REQUIRE(method);
    *method = NULL;
    filling made;
    weir_status status = fill(&made, WEIR_FAMILY_METHOD, name, values, count, allocator, error);
    if (!status)
        status =
            weir_method_create((const weir_method_type *)made.component, made.own, method, error);
    return finish(&made, status);
}

weir_status weir_shedder_create_named(const char *name, const weir_named_value *values,
                                      size_t count, const weir_allocator *allocator,
                                      weir_shedder **shedder, weir_error *error)
{
    WEIR_REQUIRE(shedder);
    *shedder = NULL;
    filling made;
    weir_status status = fill(&made, WEIR_FAMILY_SHEDDER, name, values, count, allocator, error);
    if (!status)
        status = weir_shedder_create_lanes((const weir_shedder_type *)made.component, made.own, 1,
                                           shedder, error);
    return finish(&made, status);
}

weir_status weir_correlated_create_named(const char *name, const weir_named_value *values,
                                         size_t count, const weir_allocator *allocator,
                                         weir_correlated **sketch, weir_error *error)
{
    WEIR_REQUIRE(sketch);
    *sketch = NULL;
    filling made;
    weir_status status = fill(&made, WEIR_FAMILY_SKETCH, name, values, count, allocator, error);
    if (!status)
        status =
            weir_correlated_create((const weir_correlated_method *)made.component, &made.correlated,
                                   made.component->options_size ? made.own : NULL, sketch, error);
    return finish(&made, status);
}
