/* Holt-Winters smoothing of the raw answers, with an additive season (Winters, 1960), as a plug-in.
 * It has no guarantee. A series takes period + 3 numbers, and a window constant time.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags weir) holt_winters.c -o libholt.so
 *
 * holt_winters.py is the same in Python. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir/plugin.h>

typedef struct {
    double alpha, beta, gamma;
    size_t period, series, windows;
    /* Arrays by series: the level, the trend, the forecasts' mean squared error, then each phase of
     * the season. */
    double numbers[];
} smoother;

static const weir_plugin_param params[] = {
    {"alpha", "the share of a surprise that moves the level", .fallback = {0.3}, .max = 1},
    {"beta", "the share of that move that joins the trend", .fallback = {0.05}, .max = 1},
    {"gamma", "the share of the rest that joins the season", .fallback = {0.1}, .max = 1},
    {"period", "the windows in a season", WEIR_PLUGIN_INT, .fallback = {1}, .min = 1, .max = 1e4},
    {0},
};

static size_t bytes_for(size_t period, size_t series)
{
    return sizeof(smoother) + (3 + period) * series * sizeof(double);
}

static weir_status create(const weir_plugin_setting *setting, void **state, weir_error *error)
{
    const weir_plugin_value *given = setting->params;
    size_t period = (size_t)given[3].number;
    smoother *self = *state = calloc(1, bytes_for(period, setting->series));
    if (!self) {
        snprintf(error->message, sizeof error->message, "no memory for a period of %zu", period);
        return WEIR_ERROR_MEMORY;
    }
    *self =
        (smoother){given[0].number, given[1].number, given[2].number, period, setting->series, 0};
    for (size_t i = 0; i < self->series; i++)
        self->numbers[i] = NAN;
    return WEIR_OK;
}

static double bytes(void *state)
{
    const smoother *self = state;
    return (double)bytes_for(self->period, self->series);
}

static weir_status estimate(void *state, const weir_plugin_window *window,
                            const weir_plugin_answers *answers, weir_error *error)
{
    (void)error;
    smoother *self = state;
    double *level = self->numbers, *trend = level + self->series, *squares = trend + self->series;
    double *season = squares + (1 + self->windows++ % self->period) * self->series;
    for (size_t i = 0; i < self->series; i++) {
        double raw = window->raw[i];
        if (isnan(level[i]))
            level[i] = raw;
        double surprise = raw - (level[i] + trend[i] + season[i]);
        if (isnan(surprise))
            surprise = 0;
        level[i] += trend[i] + self->alpha * surprise;
        trend[i] += self->alpha * self->beta * surprise;
        season[i] += (1 - self->alpha) * self->gamma * surprise;
        squares[i] += 0.1 * (surprise * surprise - squares[i]);
        answers->estimate[i] = level[i] + season[i];
        /* The answer is `gain` of the way from the forecast to raw, and their errors are
         * independent. The forecast's is what sampling leaves unexplained of the surprises. */
        double gain = self->alpha + (1 - self->alpha) * self->gamma, noise = window->variance[i];
        double unexplained = squares[i] > noise ? squares[i] - noise : 0;
        answers->variance[i] = gain * gain * noise + (1 - gain) * (1 - gain) * unexplained;
    }
    return WEIR_OK;
}

static const weir_plugin holt_winters = {
    .size = sizeof(weir_plugin),
    .name = "holt_winters",
    .help = "smooths a level, a trend and a season",
    .params = params,
    .create = create,
    .destroy = free,
    .bytes = bytes,
    .estimate = estimate,
};

WEIR_PLUGINS(&holt_winters);
