/* The sampled part of a window is known exactly, so only the dropped part is predicted. A sum is
 * split into how many tuples arrive and what they are worth on average, and a tracker follows each.
 *
 * Its gain is empirical and its interval approximate. Constant time and space per answer. */
#include "internal/lanes.h"
#include "internal/method.h"
#include "methods/tracker.h"

#include <weir/adaptive.h>

/* One series of the evidence. */
typedef struct {
    weir_kernel kernel;
    double rate, dropped; /* the shares of the window that were seen and were not */
    double sampled, tuples;
    double raw, unit_variance;
} window;

typedef struct {
    double estimate, variance;
} answer;

/* Where rates differ within a window, a total is noisier than its average rate implies. It is then
 * treated as a sample at the one rate that would give its variance. */
static window read_series(const weir_evidence *evidence, size_t series)
{
    double rate = evidence->rate[series], tuples = evidence->sampled[series] / rate;
    if (evidence->form == WEIR_FORM_COUNT || evidence->form == WEIR_FORM_TOTAL) {
        double squares = evidence->total_squares[series];
        if (squares > 0)
            rate = squares / (squares + evidence->variance[series]);
    }
    return (window){evidence->kernel,
                    rate,
                    1 - rate,
                    evidence->sampled[series],
                    tuples,
                    evidence->estimate[series],
                    evidence->unit_variance[series]};
}

static weir_belief track_arrivals(weir_tracker *tracker, const window *now)
{
    weir_observation seen = {now->tuples, now->rate, now->tuples, now->sampled};
    weir_belief arrivals = weir_tracker_update(tracker, now->kernel, WEIR_NOISE_POISSON, seen);
    arrivals.mean = weir_larger(arrivals.mean, 0);
    return arrivals;
}

/* The floor on the variance lets a tracker start on constant values. */
static weir_belief track_value(weir_tracker *tracker, weir_noise noise, const window *now,
                               double value)
{
    weir_observation seen = {0};
    if (now->sampled > 0)
        seen = (weir_observation){.value = value, .exposure = now->tuples * now->rate};
    if (now->sampled > 1) {
        seen.unit_variance = weir_larger(now->unit_variance, 1e-12 * value * value);
        seen.freedom = now->sampled - 1;
    }
    weir_belief belief = weir_tracker_update(tracker, now->kernel, noise, seen);
    if (noise == WEIR_NOISE_PROPORTIONAL)
        belief.mean = weir_larger(belief.mean, 0);
    return belief;
}

static answer improve_count(weir_tracker *trackers, const window *now)
{
    weir_belief arrivals = track_arrivals(&trackers[0], now);
    return (answer){now->rate * now->raw + now->dropped * arrivals.mean,
                    now->dropped * (now->dropped * arrivals.variance + arrivals.mean)};
}

static answer improve_total(weir_tracker *trackers, weir_noise noise, const window *now)
{
    weir_belief arrivals = track_arrivals(&trackers[0], now);
    weir_belief value = track_value(&trackers[1], noise, now, now->raw / now->tuples);
    double unseen = now->dropped * arrivals.mean, square = value.mean * value.mean;
    double estimate = now->rate * now->raw + unseen * value.mean;
    if (isinf(arrivals.variance) || isinf(value.variance))
        return (answer){estimate, INFINITY};
    double of_product = arrivals.mean * arrivals.mean * value.variance +
                        arrivals.variance * (square + value.variance);
    return (answer){estimate, now->dropped * now->dropped * of_product +
                                  unseen * (value.unit_variance + square)};
}

/* A window's own mean or location, of which `unseen` is the share that must be predicted. */
static answer blend(const window *now, const weir_belief *value, double unseen, double tuples)
{
    if (isinf(value->variance))
        return (answer){now->raw, INFINITY};
    return (answer){now->sampled > 0 ? now->raw + unseen * (value->mean - now->raw) : value->mean,
                    unseen * (unseen * value->variance + value->unit_variance / tuples)};
}

static answer improve_mean(weir_tracker *trackers, weir_noise noise, const window *now)
{
    double unseen = now->dropped * track_arrivals(&trackers[0], now).mean;
    weir_belief value = track_value(&trackers[1], noise, now, now->raw);
    double tuples = now->sampled + unseen;
    return blend(now, &value, now->sampled > 0 ? unseen / tuples : 1, weir_larger(tuples, 1));
}

static answer improve_location(weir_tracker *trackers, const window *now)
{
    weir_belief value = track_value(&trackers[0], WEIR_NOISE_CONSTANT, now, now->raw);
    return blend(now, &value, now->dropped, weir_larger(now->sampled, 1) / now->rate);
}

static size_t trackers_per_series(weir_form form)
{
    return form == WEIR_FORM_TOTAL || form == WEIR_FORM_MEAN ? 2 : 1;
}

static answer improve(weir_form form, weir_tracker *trackers, weir_noise noise, const window *now)
{
    switch (form) {
    case WEIR_FORM_COUNT:
        return improve_count(trackers, now);
    case WEIR_FORM_TOTAL:
        return improve_total(trackers, noise, now);
    case WEIR_FORM_MEAN:
        return improve_mean(trackers, noise, now);
    default:
        return improve_location(trackers, now);
    }
}

static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    bool never_negative = ((const weir_adaptive_options *)options)->min >= 0;
    weir_noise noise = never_negative ? WEIR_NOISE_PROPORTIONAL : WEIR_NOISE_CONSTANT;
    weir_tracker *trackers = state;
    for (size_t series = 0; series < evidence->count; series++) {
        window now = read_series(evidence, series);
        answer improved = improve(evidence->form, trackers, noise, &now);
        answers->estimate[series] = improved.estimate;
        answers->variance[series] = improved.variance;
        trackers += trackers_per_series(evidence->form);
    }
}

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    (void)options;
    return setting->series * trackers_per_series(setting->form) * sizeof(weir_tracker);
}

static void declare_range(void *options, double min, double max)
{
    (void)max;
    weir_adaptive_options *self = options;
    if (isnan(self->min) && isfinite(min))
        self->min = min;
}

static const weir_param params[] = {
    {.name = "min",
     .type = WEIR_PARAM_REAL,
     .offset = offsetof(weir_adaptive_options, min),
     .help = "a number that no value is below, by default the source's; only its sign is used"},
    {0},
};
static const weir_adaptive_options defaults = WEIR_ADAPTIVE_OPTIONS_INIT;

const weir_method_type weir_adaptive_method = {
    .descriptor = {"adaptive",
                   "predicts only the dropped tuples, with filters that learn how fast the stream "
                   "moves; the recommended method",
                   params, sizeof defaults, &defaults},
    .rotates = true,
    .declare_range = declare_range,
    .state_size = state_size,
    .update = update,
};

weir_status weir_method_create_adaptive(const weir_adaptive_options *options, weir_method **method,
                                        weir_error *error)
{
    return weir_method_create(&weir_adaptive_method, options, method, error);
}
