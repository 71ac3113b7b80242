/* Adds a window's answers to the tallies of a track. */
#include "experiments/shedding/score.h"

#include "internal/normal.h"

static void start_method(pass *self, method_tallies *score)
{
    arena *memory = &self->memory;
    score->errors = error_tally_make(memory, self->lanes, self->epsilons.values,
                                     self->epsilons.count, self->kernel);
    score->detection = detection_tally_make(memory, self->lanes, self->kernel);
    score->intervals = arena_new(memory, self->deltas.count, sizeof *score->intervals);
    for (size_t i = 0; i < self->deltas.count; i++)
        score->intervals[i] = coverage_tally_make(memory, self->lanes, self->kernel);
    if (self->known->change_count > 0)
        score->recovery =
            arena_new(memory, (size_t)self->plan->options.horizon, sizeof *score->recovery);
}

static scoring *start_scoring(pass *self)
{
    arena *memory = &self->memory;
    scoring *shared = arena_new(memory, 1, sizeof *shared);
    for (size_t form = 0; form < WEIR_BOUND_FORMS; form++)
        shared->spreads[form] = lane_arrays(memory, 1, self->lanes);
    shared->modelled = lane_arrays(memory, 1, self->lanes);
    shared->low = lane_arrays(memory, 1, self->lanes);
    shared->high = lane_arrays(memory, 1, self->lanes);
    shared->samples = arena_new(memory, self->lanes, sizeof *shared->samples);
    shared->critical = arena_new(memory, self->deltas.count, sizeof(double));
    for (size_t i = 0; i < self->deltas.count; i++)
        shared->critical[i] = weir_normal_upper(self->deltas.values[i] / 2);
    return shared;
}

void score_start(pass *self, track *scored)
{
    const shedding_plan *plan = self->plan;
    arena *memory = &self->memory;
    if (!self->scoring)
        self->scoring = start_scoring(self);
    scored->scores = arena_new(memory, 1, sizeof *scored->scores);
    output_tallies *outputs = arena_new(memory, plan->outputs, sizeof *outputs);
    scored->scores->outputs = outputs;
    for (output_tallies *each = outputs; each < outputs + plan->outputs; each++) {
        each->methods = arena_new(memory, plan->method_count, sizeof *each->methods);
        for (size_t i = 0; i < plan->method_count; i++)
            start_method(self, &each->methods[i]);
    }
    score_start_bounds(self, scored);
}

WEIR_INLINE void root_lanes(double *roots, const double *squares, double scale, size_t lanes)
{
    WEIR_EACH_LANE(lane, lanes)
        roots[lane] = sqrt(squares[lane] * scale);
}
WEIR_KERNEL_CLONES(root_lanes, (double *roots, const double *squares, double scale, size_t lanes),
                   (roots, squares, scale, lanes))

void take_roots(const pass *self, double *roots, const double *squares, double scale)
{
    root_lanes_on[self->kernel](roots, squares, scale, self->lanes);
}

/* Windows since the change in force, or -1. One that came during the warm-up is not in force. */
static int64_t change_in_force(const pass *self, size_t window)
{
    int64_t since = self->known->windows[window].since_change;
    const shedding_options *options = &self->plan->options;
    return since < options->horizon && (int64_t)window - since >= options->warmup ? since : -1;
}

static void score_method(pass *self, method_tallies *score, size_t method, size_t window,
                         size_t output)
{
    const shedding_plan *plan = self->plan;
    size_t first_series = output * self->lanes;
    const weir_answers *answers = &self->answers[method];
    const double *estimates = answers->estimate + first_series;
    double exact = self->known->outputs[window * plan->outputs + output].answer;
    error_tally_add(&score->errors, exact, estimates, self->evidence.estimate + first_series);

    int64_t since = change_in_force(self, window);
    if (plan_method_type(plan, method)->has_alarms)
        detection_tally_add(&score->detection, since, answers->alarm + first_series);
    if (since >= 0) {
        if (!score->recovery[since].sums)
            score->recovery[since] =
                error_tally_make(&self->memory, self->lanes, NULL, 0, self->kernel);
        error_tally_add(&score->recovery[since], exact, estimates, NULL);
    }
    if (method == plan->raw)
        return;
    double *sds = self->scoring->spreads[WEIR_BOUND_FROM_SAMPLE];
    take_roots(self, sds, answers->variance + first_series, 1);
    score->intervals->is_empty = self->known->windows[window].tuples == 0;
    coverage_tallies_add_around(score->intervals, self->deltas.count, exact, estimates,
                                self->scoring->critical, sds);
}

void score_window(pass *self, track *scored, size_t window)
{
    const shedding_plan *plan = self->plan;
    for (size_t output = 0; output < plan->outputs; output++) {
        for (size_t method = 0; method < plan->method_count; method++)
            score_method(self, &scored->scores->outputs[output].methods[method], method, window,
                         output);
        if (plan->bound_count > 0)
            score_bounds(self, scored, window, output);
    }
}
