/* Applies the bounds to a window's raw answers, and tallies their intervals. */
#include "experiments/shedding/bound_plan.h"
#include "experiments/shedding/score.h"
#include "internal/hash.h"

#include <string.h>

enum {
    KNOWN_SIZES = 256,      /* the sizes of one window's samples seldom span more */
    BOOTSTRAP_ROLE = 0xb007 /* a branch of the seed, apart from the shedder's and the source's */
};

/* An entry of a cache, at the sample's size modulo KNOWN_SIZES. */
typedef struct known_ends {
    double estimate_plus_one, low, high;
} known_ends;

static bool has_own_ranks(const bound_use *use)
{
    return use->rule->gives_ranks && use->form == WEIR_BOUND_FROM_SAMPLE;
}

/* A plug-in may read more than the estimate, and may fail, so its ends are not cached. */
static bool caches_ends(const bound_use *use)
{
    return use->rule->counts_only && !use->rule->apply_checked;
}

void score_start_bounds(pass *self, track *scored)
{
    const shedding_plan *plan = self->plan;
    track_scores *scores = scored->scores;
    arena *memory = &self->memory;
    size_t deltas = self->deltas.count, intervals = plan->bound_count * deltas;
    scores->prepared = arena_new(memory, intervals, sizeof(weir_bound_prepared));
    scores->factors = arena_new(memory, intervals, sizeof(double));
    for (size_t bound = 0; bound < plan->bound_count; bound++)
        scores->ranked_ends += has_own_ranks(&plan->bounds[bound]) ? 2 * deltas * plan->outputs : 0;
    scores->ranks = arena_new(memory, KNOWN_SIZES, (1 + scores->ranked_ends) * sizeof(uint32_t));
    double *ends = scores->order_statistics = lane_arrays(memory, scores->ranked_ends, self->lanes);
    for (size_t output = 0; output < plan->outputs; output++) {
        bound_state *bounds = arena_new(memory, intervals, sizeof *bounds);
        coverage_tally *covered = arena_new(memory, intervals, sizeof *covered);
        scores->outputs[output].bounds = bounds;
        scores->outputs[output].covered = covered;
        for (size_t i = 0; i < intervals; i++) {
            const bound_use *use = &plan->bounds[i / deltas];
            covered[i] = coverage_tally_make(memory, self->lanes, self->kernel);
            if (caches_ends(use)) {
                bounds[i].known = arena_new(memory, KNOWN_SIZES, sizeof(known_ends));
            } else if (has_own_ranks(use)) {
                bounds[i] = (bound_state){.low = ends, .high = ends + self->lanes};
                ends += 2 * self->lanes;
            } else if (use->rule->gives_ranks) {
                bounds[i] = bounds[i - deltas];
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
    /* Ranks depend on the rate only by whether it is 1. */
    if (rate == 1 || scores->rate == 1)
        memset(scores->ranks, 0, KNOWN_SIZES * (1 + scores->ranked_ends) * sizeof(uint32_t));
    scores->rate = rate;
    for (size_t i = 0; i < self->plan->bound_count * self->deltas.count; i++) {
        const bound_use *use = &self->plan->bounds[i / self->deltas.count];
        scores->prepared[i] = weir_bound_prepare(use->rule, use->options, rate,
                                                 bound_delta(self, use, i % self->deltas.count));
        scores->factors[i] = scores->prepared[i].factor;
        if (scores->outputs->bounds[i].known)
            memset(scores->outputs->bounds[i].known, 0, KNOWN_SIZES * sizeof(known_ends));
    }
}

static const known_ends *find_count_ends(const bound_state *score,
                                         const weir_bound_prepared *prepared, double sampled,
                                         double estimate)
{
    known_ends *ends = &score->known[(size_t)sampled % KNOWN_SIZES];
    if (ends->estimate_plus_one != estimate + 1) {
        weir_bound_answers one = {1, &estimate, .sampled = &sampled, .min = 1, .max = 1};
        weir_bound_apply(prepared, &one, &ends->low, &ends->high, NULL);
        ends->estimate_plus_one = estimate + 1;
    }
    return ends;
}

static double level_of(const pass *self, size_t output)
{
    const weir_aggregate *aggregate = self->plan->aggregate;
    return aggregate->quantile_level ? aggregate->quantile_level(self->query->options, output)
                                     : NAN;
}

static void find_ranks(const pass *self, const track_scores *scores, size_t count, uint32_t *entry)
{
    double sampled = (double)count, low, high;
    *entry++ = (uint32_t)count + 1;
    for (size_t output = 0; output < self->plan->outputs; output++) {
        weir_bound_answers one = {1, .sampled = &sampled, .q = level_of(self, output)};
        for (size_t i = 0; i < self->plan->bound_count * self->deltas.count; i++) {
            if (!has_own_ranks(&self->plan->bounds[i / self->deltas.count]))
                continue;
            weir_bound_apply(&scores->prepared[i], &one, &low, &high, NULL);
            *entry++ = (uint32_t)low;
            *entry++ = (uint32_t)high;
        }
    }
}

/* Ends beyond the sample are left infinite, as the range depends on the bound's form. */
void score_sorted_sample(void *context, size_t rate_index, size_t lane, const double *sorted,
                         size_t count)
{
    const pass *self = context;
    const track *scored = &self->tracks[rate_index];
    const track_scores *scores = scored->scores;
    if (scored->least_chance != scores->rate)
        prepare_bounds(self, scored);
    uint32_t *entry = &scores->ranks[count % KNOWN_SIZES * (1 + scores->ranked_ends)];
    if (entry[0] != count + 1)
        find_ranks(self, scores, count, entry);
    for (size_t end = 0; end < scores->ranked_ends; end++) {
        size_t rank = entry[1 + end];
        scores->order_statistics[end * self->lanes + lane] = rank == 0      ? -INFINITY
                                                             : rank > count ? INFINITY
                                                                            : sorted[rank - 1];
    }
}

void bound_range_in(const pass *self, const bound_use *use, const true_window *window, double *min,
                    double *max)
{
    const truth *known = self->known;
    bool exact = use->form == WEIR_BOUND_FROM_EXACT;
    double scale = known->magnification;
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
                find_count_ends(score, prepared, answers->sampled[lane], answers->estimate[lane]);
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
    if (scored->least_chance != scores->rate)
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
                                  /* Nobody counts the dropped tuples that would have passed. */
                                  .arrived = plan->layout.filtered ? 0 : known->tuples,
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
