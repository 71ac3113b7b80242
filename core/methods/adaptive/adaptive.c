/* The sampled part of a window is known exactly, so only the dropped part is predicted. A sum is
 * split into how many tuples arrive and what they are worth on average, and a tracker follows each.
 *
 * Its gain is empirical and its interval approximate. Constant time and space per answer. */
#include "internal/lanes.h"
#include "internal/method.h"
#include "methods/adaptive/tracker.h"

#include <weir/adaptive.h>

/* One series of the evidence, and what the trackers make of it. */
typedef struct {
    double rate, dropped; /* the shares of the window that were seen and were not */
    double sampled, tuples;
    double raw, unit_variance;
    weir_belief arrivals, value;
} window;

typedef struct {
    double estimate, variance;
} answer;

static bool tracks_arrivals(weir_form form)
{
    return form == WEIR_FORM_COUNT || form == WEIR_FORM_TOTAL || form == WEIR_FORM_MEAN;
}

static bool tracks_value(weir_form form)
{
    return form != WEIR_FORM_COUNT;
}

/* Where rates differ within a window, a total is noisier than its average rate implies. It is then
 * treated as a sample at the one rate that would give its variance. */
static void read_series(const weir_evidence *evidence, size_t series, window *now)
{
    now->rate = evidence->rate[series];
    now->sampled = evidence->sampled[series];
    now->tuples = now->sampled / now->rate;
    now->raw = evidence->estimate[series];
    now->unit_variance = evidence->unit_variance[series];
    if (evidence->form == WEIR_FORM_COUNT || evidence->form == WEIR_FORM_TOTAL) {
        double squares = evidence->total_squares[series];
        if (squares > 0)
            now->rate = squares / (squares + evidence->variance[series]);
    }
    now->dropped = 1 - now->rate;
}

static void track_arrivals(weir_tracker *trackers, const weir_evidence *evidence, window *batch,
                           size_t count)
{
    weir_observation seen[WEIR_TRACKER_BATCH];
    weir_belief beliefs[WEIR_TRACKER_BATCH];
    for (size_t i = 0; i < count; i++)
        seen[i] =
            (weir_observation){batch[i].tuples, batch[i].rate, batch[i].tuples, batch[i].sampled};
    weir_trackers_update(trackers, count, evidence->kernel, WEIR_NOISE_POISSON, seen, beliefs);
    for (size_t i = 0; i < count; i++) {
        batch[i].arrivals = beliefs[i];
        batch[i].arrivals.mean = weir_larger(beliefs[i].mean, 0);
    }
}

/* The floor on the variance lets a tracker start on constant values. */
static weir_observation observe_value(weir_form form, const window *now)
{
    if (now->sampled == 0)
        return (weir_observation){0};
    double value = form == WEIR_FORM_TOTAL ? now->raw / now->tuples : now->raw;
    double unit_variance = weir_larger(now->unit_variance, 1e-12 * value * value);
    return (weir_observation){value, now->tuples * now->rate, now->sampled > 1 ? unit_variance : 0,
                              now->sampled - 1};
}

static void track_values(weir_tracker *trackers, const weir_evidence *evidence, weir_noise noise,
                         window *batch, size_t count)
{
    weir_observation seen[WEIR_TRACKER_BATCH];
    weir_belief beliefs[WEIR_TRACKER_BATCH];
    for (size_t i = 0; i < count; i++)
        seen[i] = observe_value(evidence->form, &batch[i]);
    weir_trackers_update(trackers, count, evidence->kernel, noise, seen, beliefs);
    for (size_t i = 0; i < count; i++) {
        batch[i].value = beliefs[i];
        if (noise == WEIR_NOISE_PROPORTIONAL)
            batch[i].value.mean = weir_larger(beliefs[i].mean, 0);
    }
}

static answer improve_count(const window *now)
{
    double unseen = now->dropped * now->arrivals.mean;
    return (answer){now->rate * now->raw + unseen,
                    now->dropped * now->dropped * now->arrivals.variance + unseen};
}

static answer improve_total(const window *now)
{
    const weir_belief *arrivals = &now->arrivals, *value = &now->value;
    double unseen = now->dropped * arrivals->mean, square = value->mean * value->mean;
    double estimate = now->rate * now->raw + unseen * value->mean;
    if (isinf(arrivals->variance) || isinf(value->variance))
        return (answer){estimate, INFINITY};
    double of_product = arrivals->mean * arrivals->mean * value->variance +
                        arrivals->variance * (square + value->variance);
    return (answer){estimate, now->dropped * now->dropped * of_product +
                                  unseen * (value->unit_variance + square)};
}

/* The value of a window of so many tuples, of which the share `unseen` must be predicted. */
static answer blend(const window *now, double tuples, double unseen)
{
    const weir_belief *value = &now->value;
    if (isinf(value->variance))
        return (answer){now->raw, INFINITY};
    return (answer){now->sampled > 0 ? now->raw + unseen * (value->mean - now->raw) : value->mean,
                    unseen * (unseen * value->variance + value->unit_variance / tuples)};
}

static answer improve_mean(const window *now)
{
    double unseen = now->dropped * now->arrivals.mean, tuples = now->sampled + unseen;
    return blend(now, weir_larger(tuples, 1), now->sampled > 0 ? unseen / tuples : 1);
}

static answer improve(weir_form form, const window *now)
{
    switch (form) {
    case WEIR_FORM_COUNT:
        return improve_count(now);
    case WEIR_FORM_TOTAL:
        return improve_total(now);
    case WEIR_FORM_MEAN:
        return improve_mean(now);
    default:
        return blend(now, weir_larger(now->sampled, 1) / now->rate, now->dropped);
    }
}

/* The state is the trackers of the first batch of series, then those of the next. */
static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    weir_form form = evidence->form;
    bool spreads = tracks_arrivals(form) && ((const weir_adaptive_options *)options)->min >= 0;
    weir_noise noise = spreads ? WEIR_NOISE_PROPORTIONAL : WEIR_NOISE_CONSTANT;
    weir_tracker *trackers = state;
    window batch[WEIR_TRACKER_BATCH];
    for (size_t first = 0; first < evidence->count; first += WEIR_TRACKER_BATCH) {
        size_t left = evidence->count - first;
        size_t count = left < WEIR_TRACKER_BATCH ? left : WEIR_TRACKER_BATCH;
        for (size_t i = 0; i < count; i++)
            read_series(evidence, first + i, &batch[i]);
        if (tracks_arrivals(form)) {
            track_arrivals(trackers, evidence, batch, count);
            trackers += count;
        }
        if (tracks_value(form)) {
            track_values(trackers, evidence, noise, batch, count);
            trackers += count;
        }
        for (size_t i = 0; i < count; i++) {
            answer improved = improve(form, &batch[i]);
            answers->estimate[first + i] = improved.estimate;
            answers->variance[first + i] = improved.variance;
        }
    }
}

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    (void)options;
    size_t each = (size_t)tracks_arrivals(setting->form) + tracks_value(setting->form);
    return setting->series * each * sizeof(weir_tracker);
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
