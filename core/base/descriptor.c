#include "internal/descriptor.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const weir_descriptor *weir_registry_find(const weir_registry *registry, const char *name)
{
    for (const weir_descriptor *const *entry = registry->entries; *entry; entry++)
        if (strcmp((*entry)->name, name) == 0)
            return *entry;
    return NULL;
}

static bool is_unbounded(const weir_param *param)
{
    return param->min == 0 && param->max == 0;
}

bool weir_param_allows(const weir_param *param, double value)
{
    if (!isfinite(value))
        return false;
    return is_unbounded(param) || ((param->above_min ? value > param->min : value >= param->min) &&
                                   (param->below_max ? value < param->max : value <= param->max));
}

weir_range_text weir_param_range(const weir_param *param)
{
    weir_range_text range = {"a finite number"};
    const char *lower = param->above_min ? "above" : "at least";
    const char *upper = param->below_max ? "below" : "at most";
    bool has_min = !is_unbounded(param) && isfinite(param->min);
    bool has_max = !is_unbounded(param) && isfinite(param->max);
    if (has_min && has_max)
        snprintf(range.text, sizeof range.text, "%s %.10g and %s %.10g", lower, param->min, upper,
                 param->max);
    else if (has_min || has_max)
        snprintf(range.text, sizeof range.text, "%s %.10g", has_min ? lower : upper,
                 has_min ? param->min : param->max);
    return range;
}

static weir_status check_choice(const weir_descriptor *descriptor, const weir_param *param,
                                int choice, weir_error *error)
{
    int count = 0;
    while (param->choices[count])
        count++;
    if (choice >= 0 && choice < count)
        return WEIR_OK;
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: %s is %d; it must be from 0 to %d",
                     descriptor->name, param->name, choice, count - 1);
}

static weir_status check_list(const weir_descriptor *descriptor, const weir_param *param,
                              const weir_real_list *list, weir_error *error)
{
    if (list->count < 1 || list->count > WEIR_LIST_MAX)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: %s has %zu numbers; it takes 1 to %d",
                         descriptor->name, param->name, list->count, WEIR_LIST_MAX);
    for (size_t i = 0; i < list->count; i++)
        if (!weir_param_allows(param, list->items[i]))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: %s has %.10g; each must be %s",
                             descriptor->name, param->name, list->items[i],
                             weir_param_range(param).text);
    return WEIR_OK;
}

static weir_status check_param(const weir_descriptor *descriptor, const weir_param *param,
                               const char *options, weir_error *error)
{
    const void *field = options + param->offset;
    if (param->type == WEIR_PARAM_CHOICE)
        return check_choice(descriptor, param, *(const int *)field, error);
    if (param->type == WEIR_PARAM_REALS)
        return check_list(descriptor, param, field, error);
    if (param->type != WEIR_PARAM_INT && param->type != WEIR_PARAM_REAL)
        return WEIR_OK;

    bool is_real = param->type == WEIR_PARAM_REAL;
    double value = is_real ? *(const double *)field : (double)*(const int64_t *)field;
    if (weir_param_allows(param, value) || (param->automatic && value == -1))
        return WEIR_OK;
    /* A default outside the range stands for "not given". */
    if (!param->required && descriptor->defaults) {
        const void *fallback = (const char *)descriptor->defaults + param->offset;
        double unset = is_real ? *(const double *)fallback : (double)*(const int64_t *)fallback;
        if (value == unset || (isnan(value) && isnan(unset)))
            return WEIR_OK;
    }
    return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s: %s is %.10g; it must be %s", descriptor->name,
                     param->name, value, weir_param_range(param).text);
}

weir_status weir_struct_check(const void *given, size_t least, const char *name, weir_error *error)
{
    if (!given)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT, "%s is NULL", name);
    size_t size = *(const size_t *)given;
    if (size < least)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: its size is %zu; start it from its _INIT macro", name, size);
    return WEIR_OK;
}

weir_status weir_tail_check(const void *given, size_t known, const char *name, weir_error *error)
{
    /* Far more than any struct will grow by: a larger size was never set. */
    enum {
        LONGEST_TAIL = 4096
    };
    size_t size = *(const size_t *)given;
    if (size > known + LONGEST_TAIL)
        return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                         "%s: the size is %zu; start the struct from its _INIT macro", name, size);
    for (size_t byte = known; byte < size; byte++)
        if (((const unsigned char *)given)[byte])
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "%s: a field at byte %zu is set, which libweir %s does not know; "
                             "the program needs a later release",
                             name, byte, WEIR_VERSION);
    return WEIR_OK;
}

weir_status weir_options_load(const weir_descriptor *descriptor, const void *given, void *options,
                              weir_error *error)
{
    size_t size = descriptor->options_size;
    if (descriptor->defaults)
        memcpy(options, descriptor->defaults, size);
    else
        memset(options, 0, size);
    if (given) {
        size_t given_size = *(const size_t *)given;
        if (given_size < sizeof(size_t))
            return WEIR_FAIL(error, WEIR_ERROR_ARGUMENT,
                             "%s: the options' size is %zu; start them from their _INIT macro",
                             descriptor->name, given_size);
        weir_status tail = weir_tail_check(given, size, descriptor->name, error);
        if (tail)
            return tail;
        memcpy(options, given, given_size < size ? given_size : size);
    }
    *(size_t *)options = size;

    weir_status status = WEIR_OK;
    for (const weir_param *param = descriptor->params; param && param->name && !status; param++)
        status = check_param(descriptor, param, options, error);
    return status;
}

void weir_result_store(const void *result, size_t result_size, void *given)
{
    size_t given_size = *(const size_t *)given;
    size_t shared = given_size < result_size ? given_size : result_size;
    if (shared > sizeof(size_t))
        memcpy((char *)given + sizeof(size_t), (const char *)result + sizeof(size_t),
               shared - sizeof(size_t));
}
