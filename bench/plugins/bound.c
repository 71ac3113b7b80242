/* A plug-in as a bound from the sample. A bound has no history, so each window gets a new state. */
#include "plugins/instance.h"

#include "plugins/complain.h"

#include <math.h>
#include <stdlib.h>

static void show_samples(arena *memory, const weir_bound_answers *answers, double rate,
                         weir_plugin_window *window)
{
    size_t *counts = arena_new(memory, answers->count, sizeof *counts), most = 0;
    for (size_t i = 0; i < answers->count; i++) {
        counts[i] = (size_t)answers->samples[i].moments.count;
        most = counts[i] > most ? counts[i] : most;
    }
    double *ones = arena_new(memory, 2 * most + 1, sizeof *ones), *rates = ones + most;
    for (size_t i = 0; i < most; i++) {
        ones[i] = 1;
        rates[i] = rate;
    }
    const double **values = arena_new(memory, 2 * answers->count, sizeof *values);
    const double **chances = values + answers->count;
    for (size_t i = 0; i < answers->count; i++) {
        values[i] = answers->samples[i].values ? answers->samples[i].values : ones;
        chances[i] = answers->samples[i].chances ? answers->samples[i].chances : rates;
    }
    window->counts = counts;
    window->values = values;
    window->chances = chances;
}

static weir_plugin_window make_window(arena *memory, const weir_bound_prepared *prepared,
                                      const weir_bound_answers *answers, bool is_total)
{
    size_t series = answers->count;
    double *variance = arena_new(memory, 3 * series, sizeof *variance);
    double *arrived = variance + series, *rate = arrived + series;
    for (size_t i = 0; i < series; i++) {
        rate[i] = answers->rates ? answers->rates[i] : prepared->rate;
        arrived[i] = answers->arrived > 0 ? answers->arrived : NAN;
        double spread = isnan(answers->spread[i]) ? INFINITY : answers->spread[i];
        double dropped = is_total ? (1 - prepared->rate) / prepared->rate : 1 - prepared->rate;
        variance[i] = dropped > 0 ? dropped * spread * spread : 0;
    }
    weir_plugin_window window = {.size = sizeof window,
                                 .series = series,
                                 .index = -1,
                                 .start = NAN,
                                 .raw = answers->estimate,
                                 .variance = variance,
                                 .sampled = answers->sampled,
                                 .arrived = arrived,
                                 .rate = rate};
    if (prepared->rule->needs_values)
        show_samples(memory, answers, prepared->rate, &window);
    return window;
}

static weir_status apply(const void *options, const weir_bound_prepared *prepared,
                         const weir_bound_answers *answers, double *low, double *high,
                         weir_error *error)
{
    static const char *const queries[] = {[WEIR_BOUND_ON_TOTAL] = "sum",
                                          [WEIR_BOUND_ON_MEAN] = "avg",
                                          [WEIR_BOUND_ON_QUANTILE] = "quantile"};
    const adapter_options *own = options;
    weir_bound_target target = (weir_bound_target)(prepared->rule - own->owner->bound.on);
    weir_plugin_setting asked =
        instance_setting(prepared->rule->counts_only ? "count" : queries[target]);
    asked.series = answers->count;
    asked.delta = prepared->delta;
    asked.min = isnan(answers->min) ? -INFINITY : answers->min;
    asked.max = isnan(answers->max) ? INFINITY : answers->max;
    asked.q = target == WEIR_BOUND_ON_QUANTILE ? answers->q : NAN;
    instance running;
    weir_status status = instance_create(&running, own, asked, error);
    if (status)
        return status;
    arena memory = {0};
    weir_plugin_window window =
        make_window(&memory, prepared, answers, target == WEIR_BOUND_ON_TOTAL);
    weir_plugin_answers into = {.size = sizeof into, .low = low, .high = high};
    status = INSTANCE_CALL(&running, error, interval, &window, &into);
    for (size_t i = 0; !status && i < answers->count; i++) {
        low[i] = isnan(low[i]) ? -INFINITY : low[i];
        high[i] = isnan(high[i]) ? INFINITY : high[i];
        /* The library would take it for an infinite interval, which always covers. */
        if (low[i] > high[i])
            status = instance_blame(&running,
                                    complain(&running.error,
                                             "an interval's low end, %g, is above its high end, %g",
                                             low[i], high[i]),
                                    error);
    }
    instance_destroy(&running);
    arena_free(&memory);
    return status;
}

void dress_as_bound(adapter *self, adapter_options *defaults, weir_param *more)
{
    bool needs_samples = self->table.flags & WEIR_PLUGIN_NEEDS_SAMPLES;
    weir_bound_rule rule = {.promise[WEIR_BOUND_FROM_SAMPLE] =
                                self->table.flags & WEIR_PLUGIN_GUARANTEED ? WEIR_BOUND_GUARANTEED
                                                                           : WEIR_BOUND_APPROXIMATE,
                            .uses_range = true,
                            .needs_samples = needs_samples,
                            .needs_values = needs_samples,
                            .apply_checked = apply};
    self->registry = &weir_bound_registry;
    if (adapter_serves(self, "avg"))
        self->bound.on[WEIR_BOUND_ON_MEAN] = rule;
    if (adapter_serves(self, "quantile"))
        self->bound.on[WEIR_BOUND_ON_QUANTILE] = rule;
    rule.counts_only = !adapter_serves(self, "sum");
    if (!rule.counts_only || adapter_serves(self, "count"))
        self->bound.on[WEIR_BOUND_ON_TOTAL] = rule;

    defaults->head.bound = (weir_bound_options){.min = NAN, .max = NAN};
    more[0] = (weir_param){"min", WEIR_PARAM_REAL, offsetof(weir_bound_options, min),
                           .help = "no value is smaller; by default the source's least"};
    more[1] = (weir_param){"max", WEIR_PARAM_REAL, offsetof(weir_bound_options, max),
                           .help = "no value is larger; by default the source's greatest"};
    more[2] = (weir_param){
        "all_windows", WEIR_PARAM_BOOL, offsetof(weir_bound_options, all_windows),
        .help = "whether delta is the chance of a miss in any window, rather than in each"};
}
