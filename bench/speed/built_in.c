/* The program, with the example plug-in's Holt-Winters compiled in as one more built-in method. It
 * is the peer of the same code loaded as a shared object. */
#include "internal/method.h"
#include "util/components.h"

#include <holt_winters.c>

static const weir_method_options defaults = WEIR_METHOD_OPTIONS_INIT;

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    (void)options;
    return bytes_for(1, setting->series);
}

static void start(const void *options, const weir_method_setting *setting, void *state)
{
    (void)options;
    smoother *self = state;
    *self = (smoother){params[0].fallback.number, params[1].fallback.number,
                       params[2].fallback.number, 1,
                       setting->series,           0};
    for (size_t i = 0; i < self->series; i++)
        self->numbers[i] = NAN;
}

static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    (void)options;
    estimate(
        state, &(weir_plugin_window){.raw = evidence->estimate, .variance = evidence->variance},
        &(weir_plugin_answers){.estimate = answers->estimate, .variance = answers->variance}, NULL);
}

static const weir_method_type built_in = {
    .descriptor = {"built_in", "Holt-Winters", NULL, sizeof defaults, &defaults},
    .state_size = state_size,
    .start = start,
    .update = update,
};

__attribute__((constructor)) static void add_method(void)
{
    components_add(&weir_method_registry, &built_in.descriptor);
}
