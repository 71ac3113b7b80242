/* Keeps a table of groups for each rate and trial, and one of all tuples for the exact answers.
 *
 * A *question* is one group that has tuples in one window, and the metrics are means over those.
 * Whatever a method gives to a group with no tuples is added to its errors, but makes no question:
 * so all methods and shedders share one denominator, however many dead groups the stream has. */
#include "experiments/shedding/group.h"
#include "experiments/shedding/score.h"
#include "internal/groups.h"

#include <stdlib.h>

enum {
    TUPLES_AT_ONCE = 512
};

/* A coverage_tally packs its counts too tightly for so many questions. */
typedef struct {
    double too_low, too_high, widths, infinite;
} interval_counts;

typedef struct {
    error_tally errors;
    double missed;
    interval_counts *intervals; /* by delta */
} group_score;

/* One rate in one trial. */
typedef struct {
    weir_groups *table;
    group_score *methods;
    int64_t windows;
} group_lane;

struct group_pass {
    pass *whole;
    weir_groups *exact;
    group_lane *lanes; /* by rate, then lane */
    bool *is_asked;    /* by a table's groups */
    size_t asked_capacity;
};

static weir_groups *make_table(const pass *whole)
{
    weir_groups_options options = WEIR_GROUPS_OPTIONS_INIT;
    options.panes = whole->plan->shape.panes_per_window;
    weir_groups *made;
    must_succeed(weir_groups_create(whole->query, &options, &made, NULL));
    return made;
}

static size_t lane_count(const group_pass *self)
{
    return self->whole->work->point_count * self->whole->lanes;
}

group_pass *group_pass_create(pass *whole)
{
    arena *memory = &whole->memory;
    group_pass *self = arena_new(memory, 1, sizeof *self);
    *self = (group_pass){.whole = whole, .exact = make_table(whole)};

    self->lanes = arena_new(memory, lane_count(self), sizeof *self->lanes);
    for (group_lane *lane = self->lanes; lane < self->lanes + lane_count(self); lane++) {
        lane->table = make_table(whole);
        lane->methods = arena_new(memory, whole->plan->method_count, sizeof *lane->methods);
        for (size_t i = 0; i < whole->plan->method_count; i++)
            lane->methods[i] = (group_score){
                error_tally_make(memory, 1, whole->epsilons.values, whole->epsilons.count,
                                 WEIR_KERNEL_PORTABLE),
                .intervals = arena_new(memory, whole->deltas.count, sizeof(interval_counts))};
    }
    return self;
}

void group_pass_destroy(group_pass *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < lane_count(self); i++)
        weir_groups_destroy(self->lanes[i].table);
    weir_groups_destroy(self->exact);
    free(self->is_asked);
}

static void note_status(const group_pass *self, weir_status status, const weir_error *error)
{
    pass *whole = self->whole;
    whole->failed = whole->failed || !succeeds(status, error, whole->why);
}

void group_pass_offer(group_pass *self, const pane_piece *piece)
{
    const batch *tuples = &piece->tuples;
    bool has_values = self->whole->query->shape.columns > 0, passes[TUPLES_AT_ONCE];
    for (size_t done = 0; done < tuples->count && !self->whole->failed; done += TUPLES_AT_ONCE) {
        weir_kept all = WEIR_KEPT_INIT;
        all.count = tuples->count - done < TUPLES_AT_ONCE ? tuples->count - done : TUPLES_AT_ONCE;
        all.columns = has_values;
        all.tuples = has_values ? tuples->values[0] + done : NULL;
        all.passes = tuples->passes ? passes : NULL;
        for (size_t i = 0; tuples->passes && i < all.count; i++)
            passes[i] = tuples->passes[done + i];
        weir_error error;
        note_status(self, weir_groups_add_kept(self->exact, &all, tuples->group + done, &error),
                    &error);
    }
}

weir_status group_add_kept(weir_groups *groups, const weir_kept *kept, weir_error *error)
{
    uint64_t keys[TUPLES_AT_ONCE];
    bool passes[TUPLES_AT_ONCE];
    weir_status status = WEIR_OK;
    for (size_t done = 0; done < kept->count && !status; done += TUPLES_AT_ONCE) {
        weir_kept some = *kept;
        some.count = kept->count - done < TUPLES_AT_ONCE ? kept->count - done : TUPLES_AT_ONCE;
        some.tuples += done * kept->columns;
        some.chances = kept->chances ? kept->chances + done : NULL;
        some.passes = passes;
        for (size_t i = 0; i < some.count; i++) {
            passes[i] = some.tuples[i * kept->columns + 1] != 0;
            memcpy(&keys[i], &some.tuples[i * kept->columns + 2], sizeof *keys);
        }
        status = weir_groups_add_kept(groups, &some, keys, error);
    }
    return status;
}

void group_pass_keep(void *context, size_t rate_index, const weir_kept *by_lane)
{
    group_pass *self = context;
    size_t lanes = self->whole->lanes;
    weir_error error;
    for (size_t lane = 0; lane < lanes && !self->whole->failed; lane++)
        note_status(
            self,
            group_add_kept(self->lanes[rate_index * lanes + lane].table, &by_lane[lane], &error),
            &error);
}

void group_pass_close_pane(group_pass *self)
{
    weir_groups_close(self->exact);
    for (size_t i = 0; i < lane_count(self); i++)
        weir_groups_close(self->lanes[i].table);
}

/* One method's answer to one window, in one lane. */
typedef struct {
    const group_pass *owner;
    const weir_groups *table;
    group_score *score;
    weir_whole whole;
    bool is_scored, is_kept;
    int64_t cell;
    answers_row row;
} grouped_answer;

static void emit_answer(grouped_answer *self, uint64_t key, const weir_group_guess *exact,
                        const weir_group_guess *guess)
{
    const pass *whole = self->owner->whole;
    double magnification = whole->known->magnification;
    answers_row *row = &self->row;
    row->output = source_group_name(((const shedding_stream *)whole->work->stream)->source, key);
    row->exact = exact->estimate / magnification;
    row->estimate = guess->estimate / magnification;
    row->sd = weir_group_answer(guess, 0).sd / magnification;
    row->tuples = (int64_t)exact->sampled;
    row->sampled = (int64_t)guess->sampled;
    unit_emit(whole->work, TABLE_ANSWERS, self->cell, row);
}

/* An interval with an end that is NaN is infinite. One of no width must not miss by rounding. */
static void count_interval(interval_counts *counts, double exact, weir_answer answer)
{
    double slack = 1e-12 * fabs(exact), width = answer.high - answer.low;
    counts->too_low += answer.high < exact - slack;
    counts->too_high += answer.low > exact + slack;
    if (exact != 0 && width < INFINITY)
        counts->widths += width / fabs(exact);
    counts->infinite += exact != 0 && !(width < INFINITY);
}

static void answer_question(grouped_answer *self, uint64_t key, size_t index,
                            const weir_group_guess *exact, double raw)
{
    weir_group_guess guess = weir_groups_guess(self->table, &self->whole, index);
    if (self->is_kept)
        emit_answer(self, key, exact, &guess);
    if (!self->is_scored)
        return;
    error_tally_add(&self->score->errors, exact->estimate, &guess.estimate, &raw);
    self->score->missed += isnan(guess.estimate) || (guess.estimate == 0 && exact->estimate != 0);
    for (size_t i = 0; i < self->owner->whole->deltas.count; i++)
        count_interval(&self->score->intervals[i], exact->estimate,
                       weir_group_answer(&guess, self->owner->whole->scoring->critical[i]));
}

static void answer_empty_group(grouped_answer *self, size_t index)
{
    weir_group_guess guess = weir_groups_guess(self->table, &self->whole, index);
    if (guess.estimate == 0 || isnan(guess.estimate))
        return;
    if (self->is_kept)
        emit_answer(self, weir_groups_key(self->table, index), &(weir_group_guess){0}, &guess);
    if (!self->is_scored)
        return;
    error_tally *errors = &self->score->errors;
    error_tally_add(errors, 0, &guess.estimate, NULL);
    errors->defined--;
    errors->zeros--;
}

static void answer_groups(group_pass *self, grouped_answer *answer)
{
    const weir_whole own_sample = {.basis = WEIR_SPLIT_NOTHING};
    size_t held = weir_groups_count(answer->table);
    self->is_asked = memory_reserve(self->is_asked, &self->asked_capacity, held + 1, sizeof(bool));
    memset(self->is_asked, 0, held);
    for (size_t i = 0; i < weir_groups_count(self->exact); i++) {
        uint64_t key = weir_groups_key(self->exact, i);
        weir_group_guess exact = weir_groups_guess(self->exact, &own_sample, i);
        size_t index = weir_groups_find(answer->table, key);
        self->is_asked[index] = true;
        answer_question(answer, key, index, &exact,
                        weir_groups_guess(answer->table, &own_sample, index).estimate);
    }
    bool spreads = plan_is_total(self->whole->plan) && answer->whole.basis == WEIR_SPLIT_HISTORY;
    for (size_t index = 0; spreads && index < held; index++)
        if (!self->is_asked[index])
            answer_empty_group(answer, index);
}

void group_pass_score(group_pass *self, size_t rate_index, size_t window)
{
    const pass *whole = self->whole;
    const shedding_plan *plan = whole->plan;
    for (size_t i = 0; i < whole->lanes * plan->method_count; i++) {
        size_t lane = i / plan->method_count, method = i % plan->method_count;
        group_lane *own = &self->lanes[rate_index * whole->lanes + lane];
        const weir_answers *answers = &whole->answers[method];
        int64_t trial = whole->first_trial + (int64_t)lane;
        grouped_answer answer = {.owner = self,
                                 .table = own->table,
                                 .score = &own->methods[method],
                                 .whole = {weir_split_basis_of(plan_method_type(plan, method)),
                                           answers->estimate[lane], sqrt(answers->variance[lane])},
                                 .is_scored = window >= (size_t)plan->options.warmup,
                                 .is_kept = method < plan->listed_methods &&
                                            unit_keeps_answers(whole->work, trial),
                                 .cell = whole->work->points[rate_index].cell,
                                 .row = {.method = plan->methods[method].label,
                                         .trial = trial,
                                         .window_index = (int64_t)window,
                                         .start = whole->known->windows[window].start,
                                         .alarm = answers->alarm[lane] != 0}};
        own->windows += answer.is_scored && method == 0;
        if (answer.is_scored || answer.is_kept)
            answer_groups(self, &answer);
    }
}

static void emit_errors(const pass *whole, const group_lane *own, size_t rate_index, size_t lane,
                        size_t method)
{
    const shedding_plan *plan = whole->plan;
    const group_score *score = &own->methods[method];
    error_metrics found = error_tally_read(&score->errors, &own->methods[plan->raw].errors, 0);
    double magnification = whole->known->magnification;
    errors_row row = {.output = plan->output_names[0],
                      .method = plan->methods[method].label,
                      .trial = whole->first_trial + (int64_t)lane,
                      .mre = found.mre,
                      .mae = found.mae / magnification,
                      .rmse = found.rmse / magnification,
                      .bias = found.bias / magnification,
                      .error_ratio = found.error_ratio,
                      .improvement = found.improvement,
                      .detection_delay = NAN,
                      .missed_changes = NAN,
                      .false_alarms = NAN,
                      .n_windows = own->windows,
                      .n_zero = score->errors.zeros,
                      .n_missing = found.missing,
                      .kept = kept_share(whole, &whole->tracks[rate_index], lane),
                      .missed_groups = quotient(score->missed, (double)score->errors.defined)};
    for (size_t i = 0; i < whole->epsilons.count; i++) {
        row.exceed = error_tally_exceed(&score->errors, i, 0);
        unit_emit(whole->work, TABLE_ERRORS,
                  whole->work->points[rate_index].cell + (int64_t)i * whole->epsilons.stride, &row);
    }
}

static void emit_intervals(const pass *whole, const group_score *score, int64_t cell,
                           bounds_row row)
{
    double questions = (double)score->errors.defined;
    for (size_t i = 0; i < whole->deltas.count * whole->epsilons.count; i++) {
        size_t delta = i / whole->epsilons.count, epsilon = i % whole->epsilons.count;
        const interval_counts *counts = &score->intervals[delta];
        row.miss_low = quotient(counts->too_low, questions);
        row.miss_high = quotient(counts->too_high, questions);
        row.coverage = row.coverage_nonempty =
            quotient(questions - counts->too_low - counts->too_high, questions);
        row.half_width = quotient(counts->widths / 2,
                                  questions - (double)score->errors.zeros - counts->infinite);
        row.n_infinite = (int64_t)counts->infinite;
        unit_emit(whole->work, TABLE_BOUNDS,
                  cell + (int64_t)delta * whole->deltas.stride +
                      (int64_t)epsilon * whole->epsilons.stride,
                  &row);
    }
}

void group_pass_emit(const group_pass *self)
{
    const pass *whole = self->whole;
    const shedding_plan *plan = whole->plan;
    for (size_t i = 0; i < whole->work->point_count; i++)
        emit_changes(whole, &whole->tracks[i]);
    for (size_t i = 0; i < lane_count(self) * plan->method_count; i++) {
        size_t method = i % plan->method_count, rate_index = i / plan->method_count / whole->lanes;
        size_t lane = i / plan->method_count % whole->lanes;
        const group_lane *own = &self->lanes[i / plan->method_count];
        if (method < plan->listed_methods)
            emit_errors(whole, own, rate_index, lane, method);
        if (method == plan->raw && !plan->bound_count)
            continue;
        emit_intervals(
            whole, &own->methods[method], whole->work->points[rate_index].cell,
            (bounds_row){.output = plan->output_names[0],
                         .method = plan->methods[method].label,
                         .bound = method == plan->raw ? plan->bounds[0].label : "posterior",
                         .moments = "sample",
                         .guarantee = "approximate",
                         .trial = whole->first_trial + (int64_t)lane,
                         .rate_needed = NAN,
                         .coverage_all_windows = NAN,
                         .distrusted = NAN});
    }
}
