/* The answer from this window's sample alone: the baseline of every comparison. */
#include "internal/method.h"

#include <string.h>

static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    (void)options, (void)state;
    memcpy(answers->estimate, evidence->estimate, evidence->count * sizeof(double));
    memcpy(answers->variance, evidence->variance, evidence->count * sizeof(double));
}

static const weir_method_options defaults = WEIR_METHOD_OPTIONS_INIT;

const weir_method_type weir_raw_method = {
    .descriptor = {"raw", "the answer from the window's sample alone", NULL, sizeof defaults,
                   &defaults},
    .update = update,
};

weir_status weir_method_create_raw(const weir_method_options *options, weir_method **method,
                                   weir_error *error)
{
    return weir_method_create(&weir_raw_method, options, method, error);
}
