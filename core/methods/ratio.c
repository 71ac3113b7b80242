/* The ratio estimator (Cochran, Sampling Techniques, chapter 6): the sample as it is, plus the
 * shedder's total of what it dropped, times what the sample shows such tuples to be worth.
 *
 * It uses no history, so it shows what the count alone gains. It is exact for a COUNT with no
 * filter, and otherwise has a bias of the order of 1 / sampled. Constant time, and no state. */
#include "internal/method.h"
#include "methods/counted.h"

static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    (void)options, (void)state;
    bool adds_up = weir_form_adds_up(evidence->form);
    for (size_t i = 0; i < evidence->count; i++) {
        weir_guess answer = {evidence->estimate[i], evidence->variance[i]};
        if (adds_up && !isnan(evidence->dropped[i])) {
            weir_counted known = weir_counted_from_sample(evidence, i);
            answer = weir_counted_answer(evidence->form, &known);
        }
        answers->estimate[i] = answer.estimate;
        answers->variance[i] = answer.variance;
    }
}

static bool needs_counts(const void *options)
{
    (void)options;
    return true;
}

static const weir_method_options defaults = WEIR_METHOD_OPTIONS_INIT;

const weir_method_type weir_ratio_method = {
    .descriptor = {"ratio",
                   "the sample, scaled by the shedder's count of what it dropped; no history", NULL,
                   sizeof defaults, &defaults},
    .reads_dropped = true,
    .knows_exact = true,
    .needs_counts = needs_counts,
    .update = update,
};

weir_status weir_method_create_ratio(const weir_method_options *options, weir_method **method,
                                     weir_error *error)
{
    return weir_method_create(&weir_ratio_method, options, method, error);
}
