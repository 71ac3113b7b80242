/* Turns a pass's answers and tallies into rows. */
#include "experiments/shedding/score.h"

/* What turns a number in the units of the answers back into the source's. */
static double shrinkage(const pass *self)
{
    return 1 / self->known->magnification;
}

void emit_answers(const pass *self, const track *scored, size_t window)
{
    const shedding_plan *plan = self->plan;
    const true_window *known = &self->known->windows[window];
    answers_row row = {
        .window_index = (int64_t)window, .start = known->start, .tuples = (int64_t)known->tuples};
    for (size_t lane = 0; lane < self->lanes; lane++) {
        row.trial = self->first_trial + (int64_t)lane;
        if (!unit_keeps_answers(self->work, row.trial))
            break;
        for (size_t i = 0; i < plan->listed_methods * plan->outputs; i++) {
            size_t method = i / plan->outputs, output = i % plan->outputs;
            size_t series = output * self->lanes + lane;
            const weir_answers *answers = &self->answers[method];
            row.output = plan->output_names[output];
            row.method = plan->methods[method].label;
            row.exact =
                self->known->outputs[window * plan->outputs + output].answer * shrinkage(self);
            row.estimate = answers->estimate[series] * shrinkage(self);
            row.sd = sqrt(answers->variance[series]) * shrinkage(self);
            row.sampled = (int64_t)self->evidence.sampled[series];
            row.alarm = answers->alarm[series] != 0;
            unit_emit(self->work, TABLE_ANSWERS, scored->at->cell, &row);
        }
    }
}

/* One method's answers to one output, at one rate in one trial. */
typedef struct {
    const pass *pass;
    const track *scored;
    size_t method, lane, output;
} series_at;

static const method_tallies *score_of(series_at at, size_t method)
{
    return &at.scored->scores->outputs[at.output].methods[method];
}

#define ROW_KEYS(at)                                                                               \
    .output = (at).pass->plan->output_names[(at).output],                                          \
    .method = (at).pass->plan->methods[(at).method].label,                                         \
    .trial = (at).pass->first_trial + (int64_t)(at).lane

static void emit_errors(series_at at)
{
    const pass *self = at.pass;
    const method_tallies *score = score_of(at, at.method);
    error_metrics errors =
        error_tally_read(&score->errors, &score_of(at, self->plan->raw)->errors, at.lane);
    detection_metrics detection = detection_tally_read(&score->detection, at.lane);
    errors_row row = {ROW_KEYS(at),
                      .mre = errors.mre,
                      .mae = errors.mae * shrinkage(self),
                      .rmse = errors.rmse * shrinkage(self),
                      .bias = errors.bias * shrinkage(self),
                      .error_ratio = errors.error_ratio,
                      .improvement = errors.improvement,
                      .detection_delay = detection.delay,
                      .missed_changes = detection.missed,
                      .false_alarms = detection.false_alarms,
                      .n_windows = score->errors.defined + score->errors.undefined,
                      .n_undefined = score->errors.undefined,
                      .n_zero = score->errors.zeros,
                      .n_missing = errors.missing,
                      .kept = kept_share(self, at.scored, at.lane),
                      .missed_groups = NAN};
    for (size_t i = 0; i < self->epsilons.count; i++) {
        row.exceed = error_tally_exceed(&score->errors, i, at.lane);
        unit_emit(self->work, TABLE_ERRORS,
                  at.scored->at->cell + (int64_t)i * self->epsilons.stride, &row);
    }
}

static void emit_recovery(series_at at)
{
    const error_tally *recovery = score_of(at, at.method)->recovery;
    for (int64_t since = 0; recovery && since < at.pass->plan->options.horizon; since++) {
        if (!recovery[since].sums)
            break;
        error_metrics errors = error_tally_read(&recovery[since], NULL, at.lane);
        recovery_row row = {ROW_KEYS(at), .since_change = since, .recovery_mre = errors.mre,
                            .recovery_mae = errors.mae * shrinkage(at.pass)};
        unit_emit(at.pass->work, TABLE_RECOVERY, at.scored->at->cell, &row);
    }
}

/* `rates_needed` is by epsilon, or NULL. */
static void emit_interval(series_at at, bounds_row row, size_t delta, const coverage_tally *tally,
                          const double *rates_needed)
{
    const pass *self = at.pass;
    coverage_metrics found = coverage_tally_read(tally, at.lane);
    row.coverage = found.coverage;
    row.miss_low = found.miss_low;
    row.miss_high = found.miss_high;
    row.half_width = found.half_width;
    row.n_infinite = found.infinite;
    row.coverage_nonempty = found.nonempty;
    row.coverage_all_windows = found.all_windows;
    int64_t cell = at.scored->at->cell + (int64_t)delta * self->deltas.stride;
    for (size_t i = 0; i < self->epsilons.count; i++) {
        row.rate_needed = rates_needed ? rates_needed[i] : NAN;
        unit_emit(self->work, TABLE_BOUNDS, cell + (int64_t)i * self->epsilons.stride, &row);
    }
}

static void emit_intervals(series_at at, const double *rates_needed)
{
    const pass *self = at.pass;
    const shedding_plan *plan = self->plan;
    size_t deltas = self->deltas.count, intervals = plan->bound_count * deltas;
    bounds_row row = {ROW_KEYS(at), .bound = "posterior", .moments = "sample",
                      .guarantee = "approximate", .distrusted = NAN};
    for (size_t i = 0; at.method != plan->raw && i < deltas; i++)
        emit_interval(at, row, i, &score_of(at, at.method)->intervals[i], NULL);
    for (size_t i = 0; at.method == plan->raw && i < intervals; i++) {
        const bound_use *use = &plan->bounds[i / deltas];
        row.bound = use->label;
        row.moments = use->form == WEIR_BOUND_FROM_EXACT ? "exact" : "sample";
        row.guarantee = use->guaranteed ? "guaranteed" : "approximate";
        const track_scores *scores = at.scored->scores;
        bool is_clt = use->rule->promise[WEIR_BOUND_FROM_EXACT] == WEIR_BOUND_APPROXIMATE;
        row.distrusted = is_clt && use->form == WEIR_BOUND_FROM_SAMPLE
                             ? quotient(scores->distrusted, scores->checked)
                             : NAN;
        emit_interval(at, row, i % deltas, &at.scored->scores->outputs[at.output].covered[i],
                      rates_needed + (at.output * intervals + i) * self->epsilons.count);
    }
}

static weir_bound_profile profile_of(const pass *self, const bound_use *use, size_t output)
{
    const shedding_plan *plan = self->plan;
    weir_bound_profile profile = {.is_total = plan_is_total(plan)};
    if (plan->aggregate->quantile_level)
        profile.q = plan->aggregate->quantile_level(self->query->options, output);
    for (size_t i = (size_t)plan->options.warmup; i < self->known->window_count; i++) {
        const true_window *window = &self->known->windows[i];
        true_output exact = self->known->outputs[i * plan->outputs + output];
        double squares = plan_is_total(plan) ? exact.squares : exact.squares / exact.tuples, min,
               max;
        bound_range_in(self, use, window, &min, &max);
        weir_bound_moments values = true_moments(self, window, exact.tuples);
        weir_bound_profile_add(&profile, exact.answer, squares, &values, min, max);
    }
    return profile;
}

/* By output, bound, delta and epsilon. The formulas are for tuples that share a chance. */
static const double *find_rates_needed(pass *self)
{
    const shedding_plan *plan = self->plan;
    size_t targets = self->deltas.count * self->epsilons.count;
    double *rates =
        arena_new(&self->memory, plan->outputs * plan->bound_count, targets * sizeof *rates);
    for (size_t i = 0; i < plan->outputs * plan->bound_count; i++) {
        const bound_use *use = &plan->bounds[i % plan->bound_count];
        weir_bound_profile profile = profile_of(self, use, i / plan->bound_count);
        for (size_t target = 0; target < targets; target++)
            rates[i * targets + target] =
                plan_shedder_type(plan)->own_chances
                    ? NAN
                    : weir_bound_least_rate(use->rule, use->options, &profile,
                                            self->epsilons.values[target % self->epsilons.count],
                                            bound_delta(self, use, target / self->epsilons.count));
    }
    return rates;
}

void emit_changes(const pass *self, const track *scored)
{
    if (self->first_trial > 0 && !self->plan->facts.per_trial)
        return;
    for (size_t i = 0; i < self->known->change_count; i++) {
        const stream_change *change = &self->known->changes[i];
        changes_row row = {self->first_trial, (double)change->time / 1e9, change->type,
                           change->target};
        unit_emit(self->work, TABLE_CHANGES, scored->at->cell, &row);
    }
}

static void emit_series(series_at at, const double *rates_needed)
{
    if (at.method < at.pass->plan->listed_methods) {
        emit_errors(at);
        emit_recovery(at);
    }
    emit_intervals(at, rates_needed);
}

void emit_scores(pass *self)
{
    const shedding_plan *plan = self->plan;
    const double *rates_needed = find_rates_needed(self);
    for (size_t rate = 0; rate < self->work->point_count; rate++) {
        series_at at = {self, &self->tracks[rate], 0, 0, 0};
        for (at.method = 0; at.method < plan->method_count; at.method++)
            for (at.lane = 0; at.lane < self->lanes; at.lane++)
                for (at.output = 0; at.output < plan->outputs; at.output++)
                    emit_series(at, rates_needed);
        if (plan->options.normality)
            emit_normality(self, at.scored);
        emit_changes(self, at.scored);
    }
}
