/* A plug-in as a method. It reads the evidence's own arrays, and writes the answers' own. */
#include "plugins/complain.h"
#include "plugins/instance.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    instance running;
    bool is_count;
    /* By series, for a plug-in that needs samples. */
    size_t *counts;
    const double **values, **chances;
    double *room;
    size_t room_capacity;
} method_state;

static size_t state_size(const void *options, const weir_method_setting *setting)
{
    (void)options;
    (void)setting;
    return sizeof(method_state);
}

static void declare_range(void *options, double min, double max)
{
    ((adapter_options *)options)->min = min;
    ((adapter_options *)options)->max = max;
}

static weir_status open_state(const void *options, const weir_method_setting *setting, void *state,
                              weir_error *error)
{
    static const char *const queries[] = {[WEIR_FORM_COUNT] = "count",
                                          [WEIR_FORM_TOTAL] = "sum",
                                          [WEIR_FORM_MEAN] = "avg",
                                          [WEIR_FORM_QUANTILE] = "quantile",
                                          [WEIR_FORM_LOCATION] = "location"};
    const adapter_options *own = options;
    weir_plugin_setting asked = instance_setting(queries[setting->form]);
    asked.series = setting->series;
    asked.min = own->min;
    asked.max = own->max;
    ((method_state *)state)->is_count = setting->form == WEIR_FORM_COUNT;
    return instance_create(&((method_state *)state)->running, own, asked, error);
}

static void close_state(const void *options, void *state)
{
    (void)options;
    method_state *self = state;
    instance_destroy(&self->running);
    free(self->counts);
    free(self->values);
    free(self->room);
}

/* The outputs of a lane share its sample. But each of a classifier's counts is of a part of it,
 * and as all tuples there have one chance, any part of that size will do. */
static void show_samples(method_state *self, const weir_evidence *evidence,
                         weir_plugin_window *window)
{
    size_t series = evidence->count, lanes = evidence->lanes, total = 0;
    if (!self->counts) {
        self->counts = memory_new(series, sizeof *self->counts);
        self->values = memory_new(2 * series, sizeof *self->values);
        self->chances = self->values + series;
    }
    for (size_t lane = 0; lane < lanes; lane++)
        total += evidence->samples[lane].count;
    self->room = memory_reserve(self->room, &self->room_capacity, 2 * total + 1, sizeof(double));
    double *next = self->room;
    bool are_parts = self->is_count && series > lanes;
    for (size_t lane = 0; lane < lanes; lane++) {
        const weir_sample *sample = &evidence->samples[lane];
        double *values = next, *chances = values + sample->count;
        next = chances + sample->count;
        for (size_t i = 0; i < sample->count; i++) {
            values[i] = evidence->columns && !are_parts ? sample->tuples[i * evidence->columns] : 1;
            chances[i] = 1 / sample->weights[i];
        }
        for (size_t each = lane; each < series; each += lanes) {
            self->counts[each] = are_parts ? (size_t)evidence->sampled[each] : sample->count;
            self->values[each] = values;
            self->chances[each] = chances;
        }
    }
    window->counts = self->counts;
    window->values = self->values;
    window->chances = self->chances;
}

static weir_status try_update(const void *options, void *state, const weir_evidence *evidence,
                              const weir_answers *answers, weir_error *error)
{
    const weir_method_type *type = &((const adapter_options *)options)->owner->method;
    method_state *self = state;
    weir_plugin_window window = {.size = sizeof window,
                                 .series = evidence->count,
                                 .index = evidence->index,
                                 .start = evidence->start,
                                 .raw = evidence->estimate,
                                 .variance = evidence->variance,
                                 .sampled = evidence->sampled,
                                 .arrived = evidence->arrived,
                                 .rate = evidence->rate};
    if (type->needs_samples)
        show_samples(self, evidence, &window);
    double *variances = answers->variance;
#pragma omp simd
    for (size_t i = 0; i < window.series; i++)
        variances[i] = INFINITY;
    weir_plugin_answers into = {.size = sizeof into,
                                .estimate = answers->estimate,
                                .variance = answers->variance,
                                .alarm = type->has_alarms ? answers->alarm : NULL};
    weir_status status = INSTANCE_CALL(&self->running, error, estimate, &window, &into);
    /* Its root would be NaN, and an interval of that width always covers. */
    double negatives = 0;
#pragma omp simd reduction(+ : negatives)
    for (size_t i = 0; i < window.series; i++)
        negatives += variances[i] < 0 ? 1 : 0;
    if (status || negatives == 0)
        return status;
    return instance_blame(&self->running, complain(&self->running.error, "a variance is negative"),
                          error);
}

void dress_as_method(adapter *self)
{
    self->registry = &weir_method_registry;
    self->method =
        (weir_method_type){.has_alarms = self->table.flags & WEIR_PLUGIN_HAS_ALARMS,
                           .needs_samples = self->table.flags & WEIR_PLUGIN_NEEDS_SAMPLES,
                           .declare_range = declare_range,
                           .state_size = state_size,
                           .open = open_state,
                           .close = close_state,
                           .try_update = try_update};
}
