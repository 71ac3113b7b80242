/* The mean of the raw answers so far. On a steady stream it beats every method that allows for
 * change, which shows how much such a stream flatters any use of history.
 *
 * Its variance is that of the mean, plus the part of the answers' spread that sampling does not
 * explain. Four numbers and constant time per answer. */
#include "internal/lanes.h"
#include "internal/method.h"

#include <math.h>

enum {
    COUNTS,
    MEANS,
    DEVIATIONS, /* summed squares */
    NOISES,     /* summed sampling variances */
    STATE_ARRAYS
};

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    (void)options;
    return STATE_ARRAYS * setting->series * sizeof(double);
}

WEIR_INLINE void update_lanes(double *state, weir_evidence evidence, weir_answers answers)
{
    size_t series = evidence.count;
    WEIR_EACH_LANE(i, series) {
        double *own = state + i;
        double raw = evidence.estimate[i], raw_variance = evidence.variance[i];
        double mean = own[MEANS * series];
        double count = own[COUNTS * series] + (isnan(raw) ? 0.0 : 1.0);
        double step = isnan(raw) ? 0 : raw - mean;
        double shift = isnan(raw) ? 0 : step / count;
        double deviations = own[DEVIATIONS * series] + step * (step - shift);
        double noise = own[NOISES * series] + (raw_variance < INFINITY ? raw_variance : 0);
        own[COUNTS * series] = count;
        own[MEANS * series] = mean + shift;
        own[DEVIATIONS * series] = deviations;
        own[NOISES * series] = noise;

        double spread = deviations / (count - 1), unexplained = spread - noise / count;
        answers.estimate[i] = count > 0 ? mean + shift : NAN;
        answers.variance[i] =
            count > 1 ? spread / count + (unexplained > 0 ? unexplained : 0) : raw_variance;
    }
}
WEIR_KERNEL_CLONES(update_lanes, (double *state, weir_evidence evidence, weir_answers answers),
                   (state, evidence, answers))

static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    (void)options;
    update_lanes_on[evidence->kernel](state, *evidence, *answers);
}

static const weir_method_options defaults = WEIR_METHOD_OPTIONS_INIT;

const weir_method_type weir_running_mean_method = {
    .descriptor = {"running_mean", "the mean of the raw answers so far; it never notices a change",
                   NULL, sizeof defaults, &defaults},
    .state_size = state_size,
    .update = update,
};

weir_status weir_method_create_running_mean(const weir_method_options *options,
                                            weir_method **method, weir_error *error)
{
    return weir_method_create(&weir_running_mean_method, options, method, error);
}
