/* Adds a window's answers to the tallies of a track. */
#include "experiments/shedding/pass.h"

#include <string.h>

static void start_method(pass *self, method_score *score)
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

void score_start(pass *self, track *scored)
{
    const shedding_plan *plan = self->plan;
    arena *memory = &self->memory;
    size_t intervals = plan->bound_count * self->deltas.count;
    scored->prepared = arena_new(memory, intervals, sizeof *scored->prepared);
    scored->outputs = arena_new(memory, plan->outputs, sizeof *scored->outputs);
    for (output_score *score = scored->outputs; score < scored->outputs + plan->outputs; score++) {
        score->methods = arena_new(memory, plan->method_count, sizeof *score->methods);
        for (size_t i = 0; i < plan->method_count; i++)
            start_method(self, &score->methods[i]);
        score->bounds = arena_new(memory, intervals, sizeof *score->bounds);
        for (size_t i = 0; i < intervals; i++) {
            score->bounds[i].tally = coverage_tally_make(memory, self->lanes, self->kernel);
            if (plan->bounds[i / self->deltas.count].rule->gives_ranks) {
                score->bounds[i].ranks = arena_new(&self->memory, KNOWN_RANKS, sizeof(known_ranks));
                score->bounds[i].low = lane_arrays(memory, 2, self->lanes);
                score->bounds[i].high = score->bounds[i].low + self->lanes;
            }
        }
    }
}

/* Where a window's panes differ in rate, the least gives the widest interval. */
void score_prepare_bounds(const pass *self, track *scored, size_t window)
{
    double rate =
        drifted_rate(scored->at->knobs[KNOB_RATE], self->known->windows[window].least_factor);
    if (rate == scored->bound_rate)
        return;
    scored->bound_rate = rate;
    weir_bound_prepared *prepared = scored->prepared;
    for (size_t bound = 0; bound < self->plan->bound_count; bound++)
        for (size_t i = 0; i < self->deltas.count; i++)
            *prepared++ = weir_bound_prepare(self->plan->bounds[bound].rule, NULL, rate,
                                             self->deltas.values[i]);
    for (size_t output = 0; self->plan->needs_ranks && output < self->plan->outputs; output++)
        for (size_t i = 0; i < self->plan->bound_count * self->deltas.count; i++)
            if (scored->outputs[output].bounds[i].ranks)
                memset(scored->outputs[output].bounds[i].ranks, 0,
                       KNOWN_RANKS * sizeof(known_ranks));
}

static known_ranks find_ranks(const pass *self, const weir_bound_prepared *prepared, size_t output,
                              size_t count)
{
    double sampled = (double)count, low, high;
    double q = self->plan->aggregate->quantile_level(self->query->options, output);
    weir_bound_apply(prepared, &(weir_bound_answers){.count = 1, .sampled = &sampled, .q = q}, &low,
                     &high, NULL);
    return (known_ranks){(uint32_t)count + 1, (uint32_t)low, (uint32_t)high};
}

/* Ends beyond the sample are left infinite, as the range depends on the bound's form. */
void score_sorted_sample(void *context, size_t rate_index, size_t lane, const double *sorted,
                         size_t count)
{
    const pass *self = context;
    const track *scored = &self->tracks[rate_index];
    size_t scores = self->plan->bound_count * self->deltas.count;
    for (size_t output = 0; output < self->plan->outputs; output++) {
        const bound_score *score = scored->outputs[output].bounds;
        for (size_t i = 0; i < scores; i++, score++) {
            if (!score->ranks)
                continue;
            known_ranks *ranks = &score->ranks[count % KNOWN_RANKS];
            if (ranks->sampled_plus_one != count + 1)
                *ranks = find_ranks(self, &scored->prepared[i], output, count);
            score->low[lane] = ranks->low == 0 ? -INFINITY : sorted[ranks->low - 1];
            score->high[lane] = ranks->high > count ? INFINITY : sorted[ranks->high - 1];
        }
    }
}

void bound_range(const pass *self, const bound_use *use, const true_window *window, double *min,
                 double *max)
{
    bool exact = use->form == WEIR_BOUND_FROM_EXACT;
    *min = exact ? window->min : isinf(use->min) ? self->known->min : use->min;
    *max = exact ? window->max : isinf(use->max) ? self->known->max : use->max;
}

WEIR_INLINE void root_lanes(double *roots, const double *squares, size_t lanes)
{
    WEIR_EACH_LANE(lane, lanes)
        roots[lane] = sqrt(squares[lane]);
}
WEIR_KERNEL_CLONES(root_lanes, (double *roots, const double *squares, size_t lanes),
                   (roots, squares, lanes))

/* The spreads of weir_bound_answers, in both forms. */
static void find_spreads(const pass *self, double rate, size_t first_series, true_output exact)
{
    const weir_evidence *evidence = &self->evidence;
    double *from_sample = self->spreads[WEIR_BOUND_FROM_SAMPLE];
    double *from_exact = self->spreads[WEIR_BOUND_FROM_EXACT];
    size_t lanes = self->lanes;
    if (plan_is_total(self->plan)) {
        root_lanes_on[self->kernel](from_sample, evidence->total_squares + first_series, lanes);
        double spread = sqrt(exact.squares);
        WEIR_EACH_LANE(lane, lanes)
            from_exact[lane] = spread;
        return;
    }
    double undo_correction = rate < 1 ? 1 / (1 - rate) : 0;
    WEIR_EACH_LANE(lane, lanes) {
        from_sample[lane] = sqrt(evidence->variance[first_series + lane] * undo_correction);
        from_exact[lane] = sqrt(exact.squares / evidence->sampled[first_series + lane]);
    }
}

static void score_bound(const pass *self, bound_score *score, const weir_bound_prepared *prepared,
                        const weir_bound_answers *answers, double exact)
{
    if (!isnan(prepared->factor)) {
        coverage_tally_add_around(&score->tally, exact, answers->estimate, prepared->factor,
                                  answers->spread);
        return;
    }
    if (score->low) {
        for (size_t lane = 0; lane < self->lanes; lane++) {
            self->low[lane] = weir_larger(score->low[lane], answers->min);
            self->high[lane] = weir_smaller(score->high[lane], answers->max);
        }
    } else {
        weir_bound_apply(prepared, answers, self->low, self->high, NULL);
    }
    coverage_tally_add(&score->tally, exact, self->low, self->high);
}

static void score_bounds(const pass *self, track *scored, size_t window, size_t output)
{
    const shedding_plan *plan = self->plan;
    true_output exact = self->known->outputs[window * plan->outputs + output];
    size_t first_series = output * self->lanes, deltas = self->deltas.count;
    find_spreads(self, scored->bound_rate, first_series, exact);
    for (size_t bound = 0; bound < plan->bound_count; bound++) {
        const bound_use *use = &plan->bounds[bound];
        weir_bound_answers answers = {.count = self->lanes,
                                      .estimate = self->evidence.estimate + first_series,
                                      .spread = self->spreads[use->form],
                                      .sampled = self->evidence.sampled + first_series};
        bound_range(self, use, &self->known->windows[window], &answers.min, &answers.max);
        for (size_t i = bound * deltas; i < (bound + 1) * deltas; i++)
            scored->outputs[output].bounds[i].tally.is_empty = exact.tuples == 0;
        for (size_t i = bound * deltas; i < (bound + 1) * deltas; i++)
            score_bound(self, &scored->outputs[output].bounds[i], &scored->prepared[i], &answers,
                        exact.answer);
    }
}

/* Windows since the change in force, or -1. One that came during the warm-up is not in force. */
static int64_t change_in_force(const pass *self, size_t window)
{
    int64_t since = self->known->windows[window].since_change;
    const shedding_options *options = &self->plan->options;
    return since < options->horizon && (int64_t)window - since >= options->warmup ? since : -1;
}

static void score_method(pass *self, method_score *score, size_t method, size_t window,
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
    for (size_t i = 0; i < self->deltas.count; i++)
        score->intervals[i].is_empty = self->known->windows[window].tuples == 0;
    double *sds = self->spreads[WEIR_BOUND_FROM_SAMPLE];
    root_lanes_on[self->kernel](sds, answers->variance + first_series, self->lanes);
    for (size_t i = 0; i < self->deltas.count; i++)
        coverage_tally_add_around(&score->intervals[i], exact, estimates, self->critical[i], sds);
}

void score_window(pass *self, track *scored, size_t window)
{
    const shedding_plan *plan = self->plan;
    for (size_t output = 0; output < plan->outputs; output++) {
        for (size_t method = 0; method < plan->method_count; method++)
            score_method(self, &scored->outputs[output].methods[method], method, window, output);
        if (plan->bound_count > 0)
            score_bounds(self, scored, window, output);
    }
}
