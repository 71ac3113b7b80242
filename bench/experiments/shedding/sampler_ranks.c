/* The sampler of quantiles. A window is sorted once, with its draws, and every trial at every rate
 * then finds its sample already in order. */
#include "experiments/shedding/sampler.h"
#include "internal/parzen.h"
#include "internal/sort.h"

#include <stdlib.h>
#include <string.h>

typedef uint32_t group_draws[WEIR_TRIAL_GROUP];

typedef struct {
    const sampler_job *job;
    weir_heap heap;
    weir_trials *trials;
    double *rates, *levels;
    size_t *pane_sizes; /* a ring */
    size_t closed;      /* panes */

    size_t count, capacity; /* the window's tuples */
    double *values;         /* as they arrived */
    group_draws **draws;    /* likewise, for each group of trials */
    size_t *order;
    double *sorted;
    uint32_t *sorted_draws; /* `count` for each lane */
    double *sample;
} ranks_state;

/* Where rates differ within a window its tuples have weights, which this does not keep. */
static bool serves(const sampler_job *job)
{
    return job->query->aggregate->form == WEIR_FORM_QUANTILE &&
           (job->panes == 1 || !job->rates_drift);
}

static void reserve(ranks_state *self, size_t needed)
{
    if (needed <= self->capacity)
        return;
    self->values = memory_reserve(self->values, &self->capacity, needed, sizeof(double));
    size_t room = self->capacity, groups = sampler_groups(self->job);
    for (size_t group = 0; group < groups; group++)
        self->draws[group] = memory_resize(self->draws[group], room, sizeof(group_draws));
    self->order = memory_resize(self->order, room, sizeof(size_t));
    self->sorted = memory_resize(self->sorted, room, sizeof(double));
    self->sorted_draws = memory_resize(self->sorted_draws, room * groups, sizeof(group_draws));
    self->sample = memory_resize(self->sample, room + WEIR_PARZEN_SLACK, sizeof(double));
    memset(self->sample, 0, (room + WEIR_PARZEN_SLACK) * sizeof(double));
}

static void *create(const sampler_job *job)
{
    const weir_query *query = job->query;
    ranks_state *self = arena_new(job->memory, 1, sizeof *self);
    *self = (ranks_state){
        .job = job,
        .trials = sampler_trials(job),
        .rates = arena_new(job->memory, job->rate_count, sizeof(double)),
        .levels = arena_new(job->memory, query->shape.outputs, sizeof(double)),
        .pane_sizes = arena_new(job->memory, job->panes, sizeof(size_t)),
        .draws = arena_new(job->memory, sampler_groups(job), sizeof(group_draws *)),
    };
    for (size_t output = 0; output < query->shape.outputs; output++)
        self->levels[output] = query->aggregate->quantile_level(query->options, output);
    reserve(self, 1);
    return self;
}

static void destroy(void *state)
{
    ranks_state *self = state;
    for (size_t group = 0; group < sampler_groups(self->job); group++)
        free(self->draws[group]);
    free(self->values);
    free(self->order);
    free(self->sorted);
    free(self->sorted_draws);
    free(self->sample);
}

static void add(void *state, const batch *tuples, const double *rates)
{
    ranks_state *self = state;
    memcpy(self->rates, rates, self->job->rate_count * sizeof *rates);
    if (tuples->count == 0)
        return;
    reserve(self, self->count + tuples->count);
    memcpy(self->values + self->count, tuples->values[0], tuples->count * sizeof(double));
    for (size_t group = 0; group < sampler_groups(self->job); group++)
        weir_trials_draw(&self->trials[group], tuples->count, self->draws[group][self->count]);
    self->count += tuples->count;
    self->pane_sizes[self->closed % self->job->panes] += tuples->count;
}

static void sort_window(ranks_state *self)
{
    size_t count = self->count;
    const size_t *order = self->order;
    if (!weir_sort_order(self->values, count, &self->heap, self->order))
        memory_exhausted();
    for (size_t rank = 0; rank < count; rank++)
        self->sorted[rank] = self->values[order[rank]];
    for (size_t lane = 0; lane < self->job->lanes; lane++) {
        const uint32_t *draws = *self->draws[lane / WEIR_TRIAL_GROUP] + lane % WEIR_TRIAL_GROUP;
        uint32_t *sorted_draws = self->sorted_draws + lane * count;
#pragma GCC unroll 4
        for (size_t rank = 0; rank < count; rank++)
            sorted_draws[rank] = draws[order[rank] * WEIR_TRIAL_GROUP];
    }
}

static void observe(const ranks_state *self, size_t rate_index, const weir_evidence *evidence,
                    const sample_visitor *visitor)
{
    const sampler_job *job = self->job;
    double rate = self->rates[rate_index];
    uint32_t limit = weir_draw_limit(rate);
    weir_sorted_sample sample = {.values = self->sample, .rates = {rate, rate}};
    for (size_t lane = 0; lane < job->lanes; lane++) {
        sample.count = weir_thin(job->kernel, self->sorted, self->sorted_draws + lane * self->count,
                                 self->count, limit, self->sample);
        weir_parzen_observe(&sample, self->levels, job->query->shape.outputs, evidence, lane);
        if (visitor)
            visitor->visit(visitor->context, rate_index, lane, sample.values, sample.count);
    }
}

/* The oldest pane has the place in the ring that the next one needs. */
static void slide(ranks_state *self)
{
    size_t *dropped = &self->pane_sizes[++self->closed % self->job->panes];
    self->count -= *dropped;
    memmove(self->values, self->values + *dropped, self->count * sizeof(double));
    for (size_t group = 0; group < sampler_groups(self->job); group++)
        memmove(self->draws[group], self->draws[group] + *dropped,
                self->count * sizeof(group_draws));
    *dropped = 0;
}

static void close_pane(void *state, size_t rate_index, const weir_evidence *evidence,
                       const sample_visitor *visitor)
{
    ranks_state *self = state;
    if (evidence && rate_index == 0)
        sort_window(self);
    if (evidence)
        observe(self, rate_index, evidence, visitor);
    if (rate_index + 1 == self->job->rate_count)
        slide(self);
}

const sampler_type ranks_sampler = {serves, create, destroy, add, close_pane};
