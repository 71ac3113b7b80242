/* The posterior of Law and Zaniolo, "Improving the accuracy of continuous aggregates and mining
 * queries on data streams under load shedding" (2008), eq. 3.
 *
 * The prior is normal, with the mean and variance of the raw answers since the last change. It is
 * learned from raw answers, never from posteriors, which would collapse it. So it includes their
 * sampling noise, and the gain over the raw answer stops near one half. There is no guarantee: just
 * after a change it is worse than the raw answer. Time and space per answer are constant. */
#include <weir/law_zaniolo.h>

#include "internal/detector.h"
#include "internal/lanes.h"
#include "internal/method.h"
#include "methods/kernel_prior.h"

#include <math.h>

/* Each series' history keeps its run and its slot here between tests, so that lanes vectorise. */
enum {
    RUN = 0,
    SLOT = 3,
    NOISE = 6, /* working room */
    TALLY_ARRAYS = 7
};

typedef struct {
    weir_watch watch;
    double tallies[]; /* then a history for each series; then any kernel priors */
} priors;

WEIR_INLINE weir_tally load_tally(const double *tallies, size_t which, size_t series, size_t i)
{
    const double *own = tallies + which * series + i;
    return (weir_tally){own[0], own[series], own[2 * series]};
}

WEIR_INLINE void store_tally(double *tallies, size_t which, size_t series, size_t i,
                             weir_tally tally)
{
    double *own = tallies + which * series + i;
    own[0] = tally.count;
    own[series] = tally.mean;
    own[2 * series] = tally.squares;
}

static weir_watch watch_of(const weir_law_zaniolo_options *options)
{
    return weir_watch_make(options->detector, options->slot, options->significance);
}

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    const weir_law_zaniolo_options *asked = options;
    size_t each = TALLY_ARRAYS * sizeof(double) + watch_of(asked).history_size +
                  (asked->prior == WEIR_PRIOR_KERNEL ? sizeof(weir_kernel_prior) : 0);
    return sizeof(priors) + setting->series * each;
}

static void start(const void *options, const weir_method_setting *setting, void *state)
{
    (void)setting;
    ((priors *)state)->watch = watch_of(options);
}

/* For a quantile the paper's eq. 4 has no factor 1 - rate. */
static double *noise_as_printed(const weir_evidence *evidence, double *noise)
{
    if (evidence->form != WEIR_FORM_QUANTILE)
        return evidence->variance;
    for (size_t i = 0; i < evidence->count; i++)
        noise[i] = evidence->rate[i] < 1 ? evidence->variance[i] / (1 - evidence->rate[i]) : 0;
    return noise;
}

WEIR_INLINE void answer_lanes(const double *tallies, weir_evidence evidence, weir_answers answers)
{
    size_t series = evidence.count;
    WEIR_EACH_LANE(i, series) {
        const double *run = tallies + RUN * series + i;
        double count = run[0], mean = run[series], squares = run[2 * series];
        double raw = evidence.estimate[i], noise = evidence.variance[i];
        double both = isnan(raw) ? count : squares + count * noise;
        double ratio = squares / both; /* the gain; with no raw answer, the prior's variance */
        bool blends = (count >= 2) & (both > 0) & (both < INFINITY);
        double estimate = blends ? mean + ratio * (raw - mean) : raw;
        double variance = blends ? ratio * noise : noise;
        double prior_mean = count >= 1 ? mean : NAN, prior_variance = count >= 2 ? ratio : INFINITY;
        answers.estimate[i] = isnan(raw) ? prior_mean : estimate;
        answers.variance[i] = isnan(raw) ? prior_variance : variance;
    }
}
WEIR_KERNEL_CLONES(answer_lanes,
                   (const double *tallies, weir_evidence evidence, weir_answers answers),
                   (tallies, evidence, answers))

/* weir_tally_add, for every series that has an answer. */
WEIR_INLINE void add_lanes(double *tally, const double *raw, size_t series)
{
    WEIR_EACH_LANE(i, series) {
        double count = tally[i] + (isnan(raw[i]) ? 0.0 : 1.0), before = tally[series + i];
        double value = isnan(raw[i]) ? before : raw[i];
        double mean = before + (value - before) / (count > 1 ? count : 1);
        tally[i] = count;
        tally[series + i] = mean;
        tally[2 * series + i] += (value - before) * (value - mean);
    }
}

WEIR_INLINE void learn_lanes(priors *self, const double *raw, size_t series, double *fullest_slot)
{
    double *slots = self->tallies + SLOT * series, fullest = 0;
    add_lanes(self->tallies + RUN * series, raw, series);
    add_lanes(slots, raw, series);
#pragma omp simd reduction(max : fullest)
    for (size_t i = 0; i < series; i++)
        fullest = slots[i] > fullest ? slots[i] : fullest;
    *fullest_slot = fullest;
}
WEIR_KERNEL_CLONES(learn_lanes,
                   (priors * self, const double *raw, size_t series, double *fullest_slot),
                   (self, raw, series, fullest_slot))

static weir_history *history_of(priors *self, size_t series, size_t i)
{
    char *histories = (char *)(self->tallies + TALLY_ARRAYS * series);
    return (weir_history *)(histories + i * self->watch.history_size);
}

static void learn_by_slot(priors *self, const weir_evidence *evidence, double *alarms)
{
    size_t series = evidence->count;
    double fullest_slot;
    learn_lanes_on[evidence->kernel](self, evidence->estimate, series, &fullest_slot);
    for (size_t i = 0; fullest_slot >= self->watch.slot && i < series; i++) {
        if (self->tallies[SLOT * series + i] < self->watch.slot)
            continue;
        weir_history *history = history_of(self, series, i);
        history->run = load_tally(self->tallies, RUN, series, i);
        history->slot = load_tally(self->tallies, SLOT, series, i);
        alarms[i] = weir_history_end_slot(&self->watch, history);
        store_tally(self->tallies, RUN, series, i, history->run);
        store_tally(self->tallies, SLOT, series, i, history->slot);
    }
}

static void learn_by_value(priors *self, const weir_evidence *evidence, double *alarms)
{
    for (size_t i = 0; i < evidence->count; i++) {
        if (isnan(evidence->estimate[i]))
            continue;
        weir_history *history = history_of(self, evidence->count, i);
        alarms[i] = weir_history_add(&self->watch, history, evidence->estimate[i]);
        store_tally(self->tallies, RUN, evidence->count, i, history->run);
    }
}

/* Answers again, where the kernel prior can, and adds the raw answers to it. */
static void use_kernel_priors(priors *self, const weir_evidence *evidence,
                              const weir_answers *answers)
{
    size_t series = evidence->count;
    weir_kernel_prior *densities = (weir_kernel_prior *)history_of(self, series, series);
    for (size_t i = 0; i < series; i++) {
        double raw = evidence->estimate[i], run = self->tallies[RUN * series + i];
        weir_kernel_prior_answer(&densities[i], (size_t)run, raw, evidence->variance[i],
                                 evidence->kernel, &answers->estimate[i], &answers->variance[i]);
        if (!isnan(raw))
            weir_kernel_prior_add(&densities[i], raw);
    }
}

static void update(const void *options, void *state, const weir_evidence *evidence,
                   const weir_answers *answers)
{
    priors *self = state;
    weir_evidence printed = *evidence;
    printed.variance = noise_as_printed(evidence, self->tallies + NOISE * evidence->count);
    answer_lanes_on[evidence->kernel](self->tallies, printed, *answers);
    if (((const weir_law_zaniolo_options *)options)->prior == WEIR_PRIOR_KERNEL)
        use_kernel_priors(self, &printed, answers);
    if (self->watch.detector->test_value)
        learn_by_value(self, evidence, answers->alarm);
    else
        learn_by_slot(self, evidence, answers->alarm);
}

static bool is_sound(const weir_method_setting *setting, void *state)
{
    priors *self = state;
    size_t series = setting->series;
    for (size_t i = 0; i < series; i++) {
        const weir_history *history = history_of(self, series, i);
        const double counts[] = {self->tallies[RUN * series + i], self->tallies[SLOT * series + i],
                                 history->run.count, history->past.count, history->slot.count};
        for (size_t which = 0; which < sizeof counts / sizeof *counts; which++)
            if (!(counts[which] >= 0 && counts[which] <= 0x1p53))
                return false;
        if (self->watch.detector->is_sound && !self->watch.detector->is_sound(history))
            return false;
    }
    return true;
}

static const weir_law_zaniolo_options defaults = WEIR_LAW_ZANIOLO_OPTIONS_INIT;
static const weir_param params[] = {
    {.name = "detector",
     .type = WEIR_PARAM_CHOICE,
     .offset = offsetof(weir_law_zaniolo_options, detector),
     .choices = weir_detector_names,
     .help = "what decides that the past no longer applies"},
    WEIR_WATCH_PARAMS(weir_law_zaniolo_options),
    {.name = "prior",
     .type = WEIR_PARAM_CHOICE,
     .offset = offsetof(weir_law_zaniolo_options, prior),
     .choices = (const char *const[]){"normal", "kernel", NULL},
     .help = "the shape fitted to the past answers"},
    {0},
};

const weir_method_type weir_law_zaniolo_method = {
    .descriptor = {"law_zaniolo",
                   "the posterior of Law and Zaniolo (2008), from a prior of the raw answers since "
                   "the last change",
                   params, sizeof defaults, &defaults},
    .has_alarms = true,
    .state_size = state_size,
    .start = start,
    .unsaved_bytes = sizeof(priors),
    .is_sound = is_sound,
    .update = update,
};

weir_status weir_method_create_law_zaniolo(const weir_law_zaniolo_options *options,
                                           weir_method **method, weir_error *error)
{
    return weir_method_create(&weir_law_zaniolo_method, options, method, error);
}
