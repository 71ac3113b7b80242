/* The engine of the aggregates that need only sums: libweir's many-trials kernels. */
#include "experiments/shedding/engine.h"
#include "measure/lanes.h"

#include <stdlib.h>

enum {
    TUPLES_AT_ONCE = 2048 /* they stay in the first-level cache while each group reads them */
};

typedef struct {
    const engine_job *job;
    weir_heap heap;
    weir_trials *trials;
    weir_trial_sums *open; /* by group, then rate */
    double *rates;
    uint32_t *limits;
    weir_ring *rings; /* by rate */
    double *sums;
    double *ones; /* the values of a query that has no column */
} sums_state;

static bool serves(const engine_job *job)
{
    return !job->query->aggregate->keeps_tuples && !job->query->aggregate->tally;
}

static void *create(const engine_job *job)
{
    arena *memory = job->memory;
    size_t open_doubles = job->rate_count * sizeof(weir_trial_sums) / sizeof(double);
    sums_state *self = arena_new(memory, 1, sizeof *self);
    *self = (sums_state){
        .job = job,
        .trials = engine_trials(job),
        .open = (weir_trial_sums *)lane_arrays(memory, engine_groups(job), open_doubles),
        .rates = arena_new(memory, job->rate_count, sizeof(double)),
        .limits = arena_new(memory, job->rate_count, sizeof(uint32_t)),
        .rings = arena_new(memory, job->rate_count, sizeof(weir_ring)),
        .sums = lane_arrays(memory, WEIR_SUM_COUNT, job->lanes)};
    for (size_t i = 0; i < job->rate_count; i++)
        if (!weir_ring_init(&self->rings[i], job->panes, WEIR_SUM_COUNT * job->lanes, &self->heap))
            memory_exhausted();
    if (job->query->shape.columns == 0) {
        self->ones = arena_new(memory, TUPLES_AT_ONCE, sizeof(double));
        for (size_t i = 0; i < TUPLES_AT_ONCE; i++)
            self->ones[i] = 1;
    }
    return self;
}

static void destroy(void *state)
{
    sums_state *self = state;
    for (size_t i = 0; i < self->job->rate_count; i++)
        weir_ring_free(&self->rings[i], &self->heap);
}

static void add(void *state, const batch *tuples, const double *rates)
{
    sums_state *self = state;
    size_t rate_count = self->job->rate_count;
    for (size_t i = 0; i < rate_count; i++) {
        if (rates[i] != self->rates[i])
            self->limits[i] = weir_draw_limit(rates[i]);
        self->rates[i] = rates[i];
    }
    for (size_t done = 0; done < tuples->count; done += TUPLES_AT_ONCE) {
        size_t count =
            tuples->count - done < TUPLES_AT_ONCE ? tuples->count - done : TUPLES_AT_ONCE;
        const double *values = self->ones ? self->ones : tuples->values[0] + done;
        for (size_t group = 0; group < engine_groups(self->job); group++)
            weir_trials_add(&self->trials[group], values, count, self->limits, rate_count,
                            &self->open[group * rate_count]);
    }
}

/* Moves a group's sums to its `count` lanes. */
static inline void take_group(weir_trial_sums *open, double *sums, size_t lanes, size_t count)
{
    memcpy(sums + WEIR_SUM_SAMPLED * lanes, open->sampled, count * sizeof(double));
    memcpy(sums + WEIR_SUM_VALUES * lanes, open->values, count * sizeof(double));
    memcpy(sums + WEIR_SUM_SQUARES * lanes, open->squares, count * sizeof(double));
    static const weir_trial_sums nothing;
    memcpy(open, &nothing, sizeof nothing);
}

static void close_pane(void *state, size_t rate_index, const weir_evidence *evidence,
                       const sample_visitor *visitor)
{
    (void)visitor;
    sums_state *self = state;
    const engine_job *job = self->job;
    weir_trial_sums *open = &self->open[rate_index];
    size_t lane = 0;
    for (; lane + WEIR_TRIAL_GROUP <= job->lanes; lane += WEIR_TRIAL_GROUP, open += job->rate_count)
        take_group(open, self->sums + lane, job->lanes, WEIR_TRIAL_GROUP);
    if (lane < job->lanes)
        take_group(open, self->sums + lane, job->lanes, job->lanes - lane);

    double rate = self->rates[rate_index];
    weir_sample sample = {.lanes = job->lanes, .sums = self->sums, .rates = {rate, rate}};
    weir_sums_scale(self->sums, job->lanes, rate, job->kernel);
    if (weir_ring_push(&self->rings[rate_index], self->sums, &sample.rates))
        must_succeed(job->query->aggregate->observe(job->query->options, &sample, &self->heap,
                                                    evidence, NULL));
}

const engine_type sums_engine = {serves, create, destroy, add, close_pane};
