/* Applies the bounds to a window's raw answers, and tallies their intervals. */
#include "experiments/shedding/bound_plan.h"
#include "experiments/shedding/score.h"
#include "internal/hash.h"

#include <string.h>

enum {
    KNOWN_ENDS = 256,       /* the sizes of one window's samples seldom span more */
    BOOTSTRAP_ROLE = 0xb007 /* a branch of the seed, apart from the shedder's and the source's */
};

/* An entry of a cache, at the sample's size modulo KNOWN_ENDS. */
typedef struct known_ends {
    double key_plus_one, low, high;
} known_ends;

void score_start_bounds(pass *self, track *scored)
{
    const shedding_plan *plan = self->plan;
    arena *memory = &self->memory;
    size_t intervals = plan->bound_count * self->deltas.count;
    scored->scores->prepared = arena_new(memory, intervals, sizeof(weir_bound_prepared));
    scored->scores->factors = arena_new(memory, intervals, sizeof(double));
    for (size_t output = 0; output < plan->outputs; output++) {
        bound_state *bounds = arena_new(memory, intervals, sizeof *bounds);
        coverage_tally *covered = arena_new(memory, intervals, sizeof *covered);
        scored->scores->outputs[output].bounds = bounds;
        scored->scores->outputs[output].covered = covered;
        for (size_t i = 0; i < intervals; i++) {
            const weir_bound_rule *rule = plan->bounds[i / self->deltas.count].rule;
            covered[i] = coverage_tally_make(memory, self->lanes, self->kernel);
            if (rule->gives_ranks || rule->counts_only)
                bounds[i].known = arena_new(memory, KNOWN_ENDS, sizeof(known_ends));
            if (rule->gives_ranks) {
                bounds[i].low = lane_arrays(memory, 2, self->lanes);
                bounds[i].high = bounds[i].low + self->lanes;
            }
        }
    }
}

double bound_delta(const pass *self, const bound_use *use, size_t index)
{
    double delta = self->deltas.values[index];
    int64_t scored = (int64_t)self->known->window_count - self->plan->options.warmup;
    return use->options->all_windows && scored > 0
               ? weir_bound_window_delta(delta, 1, (uint64_t)scored)
               : delta;
}

/* Where a window's panes differ in rate, the least gives the widest interval. */
static void prepare_bounds(const pass *self, const track *scored)
{
    track_scores *scores = scored->scores;
    double rate = scored->least_chance;
    if (rate == scores->rate)
        return;
    /* Ranks depend on the rate only by whether it is 1. */
    bool keeps_ranks = rate < 1 && scores->rate < 1;
    scores->rate = rate;
    for (size_t i = 0; i < self->plan->bound_count * self->deltas.count; i++) {
        const bound_use *use = &self->plan->bounds[i / self->deltas.count];
        scores->prepared[i] = weir_bound_prepare(use->rule, use->options, rate,
                                                 bound_delta(self, use, i % self->deltas.count));
        scores->factors[i] = scores->prepared[i].factor;
        for (size_t output = 0; output < self->plan->outputs; output++) {
            known_ends *known = scores->outputs[output].bounds[i].known;
            if (known && !(use->rule->gives_ranks && keeps_ranks))
                memset(known, 0, KNOWN_ENDS * sizeof *known);
        }
    }
}

/* `key` is the size of a quantile's sample, or the estimate of a count. */
static const known_ends *find_ends(const bound_state *score, const weir_bound_prepared *prepared,
                                   double sampled, double key, double q)
{
    known_ends *ends = &score->known[(size_t)sampled % KNOWN_ENDS];
    if (ends->key_plus_one != key + 1) {
        weir_bound_answers one = {1, &key, .sampled = &sampled, .min = 1, .max = 1, .q = q};
        weir_bound_apply(prepared, &one, &ends->low, &ends->high, NULL);
        ends->key_plus_one = key + 1;
    }
    return ends;
}

static double level_of(const pass *self, size_t output)
{
    const weir_aggregate *aggregate = self->plan->aggregate;
    return aggregate->quantile_level ? aggregate->quantile_level(self->query->options, output)
                                     : NAN;
}

/* Ends beyond the sample are left infinite, as the range depends on the bound's form. */
void score_sorted_sample(void *context, size_t rate_index, size_t lane, const double *sorted,
                         size_t count)
{
    const pass *self = context;
    const track *scored = &self->tracks[rate_index];
    size_t intervals = self->plan->bound_count * self->deltas.count;
    double size = (double)count;
    prepare_bounds(self, scored);
    for (size_t output = 0; output < self->plan->outputs; output++) {
        const bound_state *score = scored->scores->outputs[output].bounds;
        double q = level_of(self, output);
        for (size_t i = 0; i < intervals; i++, score++) {
            if (!score->low)
                continue;
            const known_ends *ranks = find_ends(score, &scored->scores->prepared[i], size, size, q);
            score->low[lane] = ranks->low == 0 ? -INFINITY : sorted[(int64_t)ranks->low - 1];
            score->high[lane] = ranks->high > size ? INFINITY : sorted[(int64_t)ranks->high - 1];
        }
    }
}

void bound_range_in(const pass *self, const bound_use *use, const true_window *window, double *min,
                    double *max)
{
    const truth *known = self->known;
    bool exact = use->form == WEIR_BOUND_FROM_EXACT;
    double scale = self->plan->aggregate->form == WEIR_FORM_COUNT ? 1 : known->magnification;
    *min = exact ? window->min : isinf(use->min) ? known->min : use->min * scale;
    *max = exact ? window->max : isinf(use->max) ? known->max : use->max * scale;
}

weir_bound_moments true_moments(const pass *self, const true_window *window, double tuples)
{
    if (self->plan->aggregate->form == WEIR_FORM_COUNT)
        return weir_bound_moments_of(NULL, (size_t)tuples);
    if (isnan(window->mean))
        return (weir_bound_moments){.count = tuples};
    /* The check of the CLT needs no extremes, only a scale. */
    bool has_range = self->plan->needs_window_range;
    return (weir_bound_moments){tuples,
                                tuples * window->mean,
                                has_range ? window->min : window->mean - window->sd,
                                has_range ? window->max : window->mean + window->sd,
                                window->sd,
                                window->skewness};
}

/* Judges the samples that are to be expected of the true windows. */
static void check_clt(const pass *self, const track *scored, size_t window)
{
    const shedding_plan *plan = self->plan;
    const weir_shedder_type *shedder = plan_shedder_type(plan);
    const true_window *known = &self->known->windows[window];
    weir_form form = plan->aggregate->form;
    if (!weir_form_adds_up(form) || known->tuples == 0 || shedder->own_chances ||
        (shedder->paced && form == WEIR_FORM_COUNT))
        return;
    scoring *shared = self->scoring;
    bool is_due = !shared->check.windows || window % (size_t)plan->shape.panes_per_window == 0;
    if (scored == self->tracks && is_due) {
        /* With the sample's size fixed, the error of a total is that of a mean. */
        shared->check.centred =
            form == WEIR_FORM_MEAN || (shedder->paced && !plan->layout.filtered);
        weir_bound_moments moments = true_moments(self, known, known->tuples);
        shared->equivalent_tuples = weir_clt_check_push(&shared->check, &moments);
    }
    track_scores *scores = scored->scores;
    scores->checked++;
    scores->distrusted +=
        scores->rate < 1 && scores->rate * shared->equivalent_tuples < WEIR_CLT_ENOUGH;
}

static void describe_samples(pass *self, double rate, size_t window)
{
    scoring *shared = self->scoring;
    const weir_sample *kept = self->evidence.samples;
    size_t total = 1;
    for (size_t lane = 0; lane < self->lanes; lane++)
        total += kept[lane].count;
    if (total > shared->chance_capacity) {
        shared->chance_capacity = 2 * total;
        shared->chances = arena_new(&self->memory, shared->chance_capacity, sizeof(double));
    }
    double *chances = shared->chances;
    uint64_t seed =
        weir_seed_branch(weir_seed_branch(self->work->setup->seed, BOOTSTRAP_ROLE), window);
    for (size_t lane = 0; lane < self->lanes; lane++, kept++) {
        const double *values = self->query->shape.columns ? kept->tuples : NULL;
        bool unequal = plan_shedder_type(self->plan)->own_chances || kept->rates.most > rate;
        shared->samples[lane] = (weir_bound_sample){
            weir_bound_moments_of(values, kept->count), values, unequal ? chances : NULL,
            weir_seed_branch(seed, (uint64_t)self->first_trial + lane)};
        for (size_t i = 0; unequal && i < kept->count; i++)
            *chances++ = 1 / kept->weights[i];
    }
}

/* The spreads of weir_bound_answers in both forms, and that which the shedder's own model gives. */
static void find_spreads(const pass *self, double rate, size_t first_series, true_output exact)
{
    const weir_evidence *evidence = &self->evidence;
    const scoring *shared = self->scoring;
    double *from_exact = shared->spreads[WEIR_BOUND_FROM_EXACT];
    double undo_correction = rate < 1 ? 1 / (1 - rate) : 0;
    size_t lanes = self->lanes;
    if (plan_is_total(self->plan)) {
        const weir_shedder_type *shedder = plan_shedder_type(self->plan);
        take_roots(self, shared->spreads[WEIR_BOUND_FROM_SAMPLE],
                   evidence->total_squares + first_series, 1);
        if (shedder->paced || shedder->own_chances)
            take_roots(self, shared->modelled, evidence->variance + first_series,
                       rate * undo_correction);
        double spread = sqrt(exact.squares);
        WEIR_EACH_LANE(lane, lanes)
            from_exact[lane] = spread;
        return;
    }
    take_roots(self, shared->spreads[WEIR_BOUND_FROM_SAMPLE], evidence->variance + first_series,
               undo_correction);
    WEIR_EACH_LANE(lane, lanes)
        from_exact[lane] = sqrt(exact.squares / evidence->sampled[first_series + lane]);
}

/* An inequality is about independent draws at the rate. An approximation follows the shedder, and
 * so does everything where there is no one rate. */
static const double *spreads_for(const pass *self, const bound_use *use)
{
    const weir_shedder_type *shedder = plan_shedder_type(self->plan);
    bool is_inequality = use->rule->promise[WEIR_BOUND_FROM_EXACT] == WEIR_BOUND_GUARANTEED;
    bool follows = shedder->own_chances || (shedder->paced && !is_inequality);
    return follows && plan_is_total(self->plan) && use->form == WEIR_BOUND_FROM_SAMPLE
               ? self->scoring->modelled
               : self->scoring->spreads[use->form];
}

/* Fills the pass's `low` and `high`, for a bound that has no factor. */
static bool find_intervals(pass *self, const bound_state *score,
                           const weir_bound_prepared *prepared, const weir_bound_answers *answers)
{
    double *low = self->scoring->low, *high = self->scoring->high;
    weir_error error;
    if (score->low) {
        WEIR_EACH_LANE(lane, self->lanes) {
            low[lane] = weir_larger(score->low[lane], answers->min);
            high[lane] = weir_smaller(score->high[lane], answers->max);
        }
    } else if (score->known) {
        for (size_t lane = 0; lane < self->lanes; lane++) {
            const known_ends *ends =
                find_ends(score, prepared, answers->sampled[lane], answers->estimate[lane], NAN);
            low[lane] = ends->low;
            high[lane] = ends->high;
        }
    } else if (!self->failed) {
        self->failed =
            !succeeds(weir_bound_apply(prepared, answers, low, high, &error), &error, self->why);
    }
    return !self->failed;
}

void score_bounds(pass *self, track *scored, size_t window, size_t output)
{
    const shedding_plan *plan = self->plan;
    const true_window *known = &self->known->windows[window];
    track_scores *scores = scored->scores;
    true_output exact = self->known->outputs[window * plan->outputs + output];
    size_t first_series = output * self->lanes, deltas = self->deltas.count;
    prepare_bounds(self, scored);
    if (output == 0)
        check_clt(self, scored, window);
    if (output == 0 && plan->needs_samples)
        describe_samples(self, scores->rate, window);
    find_spreads(self, scores->rate, first_series, exact);
    weir_bound_answers answers = {.count = self->lanes,
                                  .estimate = self->evidence.estimate + first_series,
                                  .sampled = self->evidence.sampled + first_series,
                                  .q = level_of(self, output),
                                  .samples = self->scoring->samples,
                                  .rates = self->evidence.rate + first_series,
                                  .arrived = known->tuples,
                                  .by_threshold = bounds_go_by_threshold(plan),
                                  .threshold = scored->threshold};
    for (size_t bound = 0; bound < plan->bound_count; bound++) {
        const bound_use *use = &plan->bounds[bound];
        const output_tallies *tallies = &scores->outputs[output];
        size_t first = bound * deltas;
        answers.spread = spreads_for(self, use);
        if (use->rule->factor) {
            tallies->covered[first].is_empty = known->tuples == 0;
            coverage_tallies_add_around(&tallies->covered[first], deltas, exact.answer,
                                        answers.estimate, &scores->factors[first], answers.spread);
            continue;
        }
        bound_range_in(self, use, known, &answers.min, &answers.max);
        for (size_t i = first; i < first + deltas; i++) {
            if (!find_intervals(self, &tallies->bounds[i], &scores->prepared[i], &answers))
                return;
            tallies->covered[i].is_empty = known->tuples == 0;
            coverage_tally_add(&tallies->covered[i], exact.answer, self->scoring->low,
                               self->scoring->high);
        }
    }
}
