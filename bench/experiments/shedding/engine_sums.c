/* The engine of the aggregates that need only sums, under `bernoulli` and `skips`: libweir's
 * many-trials kernels, which copy no tuple. */
#include "experiments/shedding/engine.h"
#include "measure/lanes.h"

#include <stdlib.h>

enum {
    TUPLES_AT_ONCE = 2048 /* they stay in the first-level cache while each group reads them */
};

typedef struct {
    const engine_job *job;
    weir_heap heap;
    weir_trials *trials;     /* of `bernoulli` */
    weir_shedder **shedders; /* or of `skips`, by rate */
    /* By group, then rate: of the values, and of the values less the pane's origin. */
    weir_trial_sums *open, *shifted;
    double arrived, origin;
    double *rates;
    uint32_t *limits;
    weir_ring *rings; /* by rate */
    double *sums;
    double *room; /* for values that the batch does not hold */
    size_t room_size;
} sums_state;

static bool serves(const engine_job *job)
{
    const weir_shedder_type *shedder = plan_shedder_type(job->plan);
    return engine_job_is_plain(job) && weir_form_adds_up(job->query->aggregate->form) &&
           (shedder == &weir_bernoulli_shedder || shedder == &weir_skips_shedder);
}

static weir_trial_sums *trial_sums(const engine_job *job)
{
    size_t doubles = job->rate_count * sizeof(weir_trial_sums) / sizeof(double);
    return (weir_trial_sums *)lane_arrays(job->memory, engine_groups(job), doubles);
}

static bool create(const engine_job *job, void **state, failure *why)
{
    arena *memory = job->memory;
    sums_state *self = *state = arena_new(memory, 1, sizeof *self);
    *self = (sums_state){.job = job,
                         .open = trial_sums(job),
                         .shifted = trial_sums(job),
                         .rates = arena_new(memory, job->rate_count, sizeof(double)),
                         .limits = arena_new(memory, job->rate_count, sizeof(uint32_t)),
                         .rings = arena_new(memory, job->rate_count, sizeof(weir_ring)),
                         .sums = lane_arrays(memory, WEIR_SUM_COUNT, job->lanes)};
    size_t width = (WEIR_SUM_SHIFTED_VARIANCE + 1) * job->lanes;
    for (size_t i = 0; i < job->rate_count; i++)
        if (!weir_ring_init(&self->rings[i], job->panes, width, &self->heap))
            memory_exhausted();
    if (plan_shedder_type(job->plan) != &weir_bernoulli_shedder)
        return engine_make_shedders(job, &self->shedders, why);
    self->trials = engine_trials(job);
    return true;
}

static void destroy(void *state)
{
    sums_state *self = state;
    for (size_t i = 0; i < self->job->rate_count; i++) {
        weir_ring_free(&self->rings[i], &self->heap);
        weir_shedder_destroy(self->shedders ? self->shedders[i] : NULL);
    }
    free(self->room);
}

/* The batch's values less `origin`, or ones for a query that has no column. */
static const double *values_from(sums_state *self, const batch *tuples, double origin)
{
    bool has_values = self->job->query->shape.columns > 0;
    if (has_values && origin == 0)
        return tuples->values[0];
    size_t filled = self->room_size;
    self->room = memory_reserve(self->room, &self->room_size, tuples->count, sizeof(double));
    for (size_t i = filled; !has_values && i < self->room_size; i++)
        self->room[i] = 1;
    for (size_t i = 0; has_values && i < tuples->count; i++)
        self->room[i] = tuples->values[0][i] - origin;
    return self->room;
}

static void add_drawn(sums_state *self, const double *values, const double *shifted, size_t count)
{
    size_t rates = self->job->rate_count;
    for (size_t done = 0; done < count; done += TUPLES_AT_ONCE) {
        size_t taken = count - done < TUPLES_AT_ONCE ? count - done : TUPLES_AT_ONCE;
        for (size_t group = 0; group < engine_groups(self->job); group++) {
            if (shifted) {
                weir_trials same_draws = self->trials[group];
                weir_trials_add(&same_draws, shifted + done, taken, self->limits, rates,
                                &self->shifted[group * rates]);
            }
            weir_trials_add(&self->trials[group], values + done, taken, self->limits, rates,
                            &self->open[group * rates]);
        }
    }
}

static bool add(void *state, const pane_piece *piece, const double *rates, failure *why)
{
    (void)why;
    sums_state *self = state;
    const batch *tuples = &piece->tuples;
    for (size_t i = 0; i < self->job->rate_count; i++) {
        if (rates[i] != self->rates[i])
            self->limits[i] = weir_draw_limit(rates[i]);
        self->rates[i] = rates[i];
        shed_tally_note(&self->job->tallies[i], rates[i], 1 / rates[i]);
    }
    if (piece->opens)
        self->arrived = self->origin = 0;
    const double *values = tuples->count > 0 ? values_from(self, tuples, 0) : NULL;
    if (self->arrived == 0 && self->job->query->shape.columns > 0)
        self->origin = weir_origin_for(values, tuples->count);
    self->arrived += (double)tuples->count;
    const double *shifted = self->origin != 0 ? values_from(self, tuples, self->origin) : NULL;
    if (self->trials)
        add_drawn(self, values, shifted, tuples->count);
    for (size_t i = 0; self->shedders && i < self->job->rate_count; i++)
        weir_skips_add(self->shedders[i], rates[i], values, shifted, tuples->count, &self->open[i],
                       &self->shifted[i], self->job->rate_count);
    return true;
}

/* Moves the sums of a group, at one rate, to its `count` lanes. */
static inline void take_group(sums_state *self, size_t index, size_t first_lane, size_t count)
{
    static const weir_trial_sums nothing;
    size_t lanes = self->job->lanes, bytes = count * sizeof(double);
    double *sums = self->sums + first_lane;
    memcpy(sums + WEIR_SUM_SAMPLED * lanes, self->open[index].sampled, bytes);
    memcpy(sums + WEIR_SUM_VALUES * lanes, self->open[index].values, bytes);
    memcpy(sums + WEIR_SUM_SQUARES * lanes, self->open[index].squares, bytes);
    memcpy(&self->open[index], &nothing, sizeof nothing);
    if (self->origin == 0)
        return;
    memcpy(sums + WEIR_SUM_SHIFTED_SQUARES * lanes, self->shifted[index].squares, bytes);
    self->shifted[index] = nothing;
}

static void close_pane(void *state, size_t rate_index, weir_evidence *evidence,
                       const sample_visitor *visitor)
{
    (void)visitor;
    sums_state *self = state;
    const engine_job *job = self->job;
    size_t lane = 0, index = rate_index;
    for (; lane + WEIR_TRIAL_GROUP <= job->lanes;
         lane += WEIR_TRIAL_GROUP, index += job->rate_count)
        take_group(self, index, lane, WEIR_TRIAL_GROUP);
    if (lane < job->lanes)
        take_group(self, index, lane, job->lanes - lane);

    weir_pane pane = {self->rates[rate_index], self->arrived, self->origin};
    shed_tally *tally = &job->tallies[rate_index];
    const double *sampled = self->sums + WEIR_SUM_SAMPLED * job->lanes;
    WEIR_EACH_LANE(i, job->lanes)
        tally->kept[i] += sampled[i];

    weir_sample sample = weir_sums_complete(self->sums, job->lanes, pane, job->kernel);
    if (weir_ring_push_sample(&self->rings[rate_index], self->sums, &sample))
        must_succeed(job->query->aggregate->observe(job->query->options, &sample, &self->heap,
                                                    evidence, NULL));
}

const engine_type sums_engine = {serves, create, destroy, add, close_pane};
