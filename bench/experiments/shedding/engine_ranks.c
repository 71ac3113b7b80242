/* The engine of quantiles under `bernoulli`. A window is sorted once. Each trial then thins it from
 * the highest rate down, and finds every sample already in order. */
#include "experiments/shedding/engine.h"
#include "internal/parzen.h"
#include "internal/sort.h"
#include "measure/lanes.h"

#include <stdlib.h>
#include <string.h>

#define DRAW_BYTES (WEIR_TRIAL_GROUP * sizeof(uint32_t)) /* for one tuple in one group */

enum {
    SPARE_VALUES = 2048, /* beyond a window's; only small samples gain by being observed together */
    TABLED_SHRINKS = 1024,
    VALUES_IN_LINE = 8 /* of the cache */
};

typedef struct {
    const engine_job *job;
    weir_heap heap;
    weir_trials *trials;
    double *rates, *levels;
    size_t *rate_order;      /* rising */
    weir_evidence *evidence; /* for each rate */
    size_t *pane_sizes;      /* a ring */
    size_t closed;           /* panes */

    size_t count, capacity; /* the window's tuples */
    double *values;         /* as they arrived */
    uint32_t **draws;       /* likewise, for each group of trials */
    size_t *order;
    double *sorted;
    uint32_t *sorted_draws; /* of one group of trials */
    double *samples;        /* of one trial at several rates, end to end */
    double *shrinks;        /* by the size of a sample */
} ranks_state;

/* Where rates differ within a window its tuples have weights, which this does not keep. */
static bool serves(const engine_job *job)
{
    return job->query->aggregate->form == WEIR_FORM_QUANTILE && engine_job_is_plain(job) &&
           plan_shedder_type(job->plan) == &weir_bernoulli_shedder &&
           (job->panes == 1 || !job->plan->facts.has_rate_drift);
}

static void reserve(ranks_state *self, size_t needed)
{
    if (needed <= self->capacity)
        return;
    self->values = memory_reserve(self->values, &self->capacity, needed, sizeof(double));
    size_t room = self->capacity, groups = engine_groups(self->job);
    for (size_t group = 0; group < groups; group++)
        self->draws[group] = memory_resize(self->draws[group], room, DRAW_BYTES);
    self->order = memory_resize(self->order, room, sizeof(size_t));
    self->sorted = memory_resize(self->sorted, room, sizeof(double));
    self->sorted_draws = memory_resize(self->sorted_draws, room, DRAW_BYTES);
    free(self->samples);
    self->samples = memory_new(room + SPARE_VALUES + WEIR_PARZEN_SLACK, sizeof(double));
}

static bool create(const engine_job *job, void **state, failure *why)
{
    (void)why;
    const weir_query *query = job->query;
    ranks_state *self = *state = arena_new(job->memory, 1, sizeof *self);
    *self = (ranks_state){
        .job = job,
        .trials = engine_trials(job),
        .rates = arena_new(job->memory, job->rate_count, sizeof(double)),
        .levels = arena_new(job->memory, query->shape.outputs, sizeof(double)),
        .rate_order = arena_new(job->memory, job->rate_count, sizeof(size_t)),
        .evidence = arena_new(job->memory, job->rate_count, sizeof(weir_evidence)),
        .pane_sizes = arena_new(job->memory, job->panes, sizeof(size_t)),
        .draws = arena_new(job->memory, engine_groups(job), sizeof(uint32_t *)),
        .shrinks = arena_new(job->memory, TABLED_SHRINKS, sizeof(double)),
    };
    for (size_t count = 1; count < TABLED_SHRINKS; count++)
        self->shrinks[count] = weir_parzen_shrink(count);
    for (size_t output = 0; output < query->shape.outputs; output++)
        self->levels[output] = query->aggregate->quantile_level(query->options, output);
    size_t series = query->shape.outputs * job->lanes;
    for (size_t i = 0; i < job->rate_count; i++) {
        self->evidence[i] = weir_evidence_on(lane_arrays(job->memory, WEIR_EVIDENCE_ARRAYS, series),
                                             WEIR_FORM_QUANTILE, series, job->kernel);
        self->evidence[i].brief = !job->plan->reads_dropped;
    }
    reserve(self, 1);
    return true;
}

static void destroy(void *state)
{
    ranks_state *self = state;
    for (size_t group = 0; group < engine_groups(self->job); group++)
        free(self->draws[group]);
    free(self->values);
    free(self->order);
    free(self->sorted);
    free(self->samples);
    free(self->sorted_draws);
}

/* Adds to each lane's tally the draws that are at most `limit`. */
WEIR_INLINE void count_kept(const uint32_t *draws, size_t count, uint32_t limit, double *kept,
                            size_t lanes)
{
    uint32_t counts[WEIR_TRIAL_GROUP] = {0};
    for (size_t tuple = 0; tuple < count; tuple++)
        WEIR_EACH_LANE(lane, WEIR_TRIAL_GROUP)
            counts[lane] += draws[tuple * WEIR_TRIAL_GROUP + lane] <= limit;
    for (size_t lane = 0; lane < lanes && lane < WEIR_TRIAL_GROUP; lane++)
        kept[lane] += counts[lane];
}
WEIR_KERNEL_CLONES(count_kept,
                   (const uint32_t *draws, size_t count, uint32_t limit, double *kept,
                    size_t lanes),
                   (draws, count, limit, kept, lanes))

static void draw_group(ranks_state *self, size_t group, size_t count)
{
    const engine_job *job = self->job;
    uint32_t *draws = self->draws[group] + self->count * WEIR_TRIAL_GROUP;
    weir_trials_draw(&self->trials[group], count, draws);
    /* A tumbling window's sample is counted when it is thinned. */
    for (size_t i = 0, lane = group * WEIR_TRIAL_GROUP; job->panes > 1 && i < job->rate_count; i++)
        count_kept_on[job->kernel](draws, count, weir_draw_limit(self->rates[i]),
                                   job->tallies[i].kept + lane, job->lanes - lane);
}

static bool add(void *state, const pane_piece *piece, const double *rates, failure *why)
{
    (void)why;
    ranks_state *self = state;
    const batch *tuples = &piece->tuples;
    for (size_t i = 0; i < self->job->rate_count; i++) {
        self->rates[i] = rates[i];
        shed_tally_note(&self->job->tallies[i], rates[i], 1 / rates[i]);
    }
    if (tuples->count == 0)
        return true;
    reserve(self, self->count + tuples->count);
    memcpy(self->values + self->count, tuples->values[0], tuples->count * sizeof(double));
    for (size_t group = 0; group < engine_groups(self->job); group++)
        draw_group(self, group, tuples->count);
    self->count += tuples->count;
    self->pane_sizes[self->closed % self->job->panes] += tuples->count;
    return true;
}

/* Thins `wider` for the highest of the `left` lowest rates, for as many as there is room. It leaves
 * the last sample in `wider`, and returns their number. */
static size_t take_samples(ranks_state *self, weir_drawn *wider, size_t left,
                           weir_sorted_sample *samples)
{
    size_t taken = 0;
    for (size_t used = 0; taken < left && taken < WEIR_PARZEN_SAMPLES &&
                          used + wider->count <= self->capacity + SPARE_VALUES;
         taken++) {
        size_t index = self->rate_order[left - 1 - taken];
        double rate = self->rates[index];
        weir_drawn kept = {self->samples + used, wider->draws, 0};
        weir_thin(self->job->kernel, wider, weir_draw_limit(rate), &kept);
        double shrink = kept.count < TABLED_SHRINKS ? self->shrinks[kept.count]
                                                    : weir_parzen_shrink(kept.count);
        samples[taken] = (weir_sorted_sample){kept.count,   kept.values, NULL,
                                              {rate, rate}, shrink,      &self->evidence[index]};
        used += (kept.count + VALUES_IN_LINE - 1) / VALUES_IN_LINE * VALUES_IN_LINE;
        *wider = kept;
    }
    return taken;
}

static void observe_lane(ranks_state *self, size_t lane, const sample_visitor *visitor)
{
    const engine_job *job = self->job;
    weir_drawn wider = {self->sorted, self->sorted_draws + lane % WEIR_TRIAL_GROUP * self->count,
                        self->count};
    for (size_t left = job->rate_count; left > 0;) {
        weir_sorted_sample samples[WEIR_PARZEN_SAMPLES];
        size_t count = take_samples(self, &wider, left, samples);
        weir_parzen_observe(samples, count, self->levels, job->query->shape.outputs, lane);
        for (size_t i = 0; i < count; i++) {
            size_t index = self->rate_order[--left];
            if (job->panes == 1)
                job->tallies[index].kept[lane] += (double)samples[i].count;
            if (visitor)
                visitor->visit(visitor->context, index, lane, samples[i].values, samples[i].count);
        }
    }
}

static void observe_window(ranks_state *self, const sample_visitor *visitor)
{
    if (!weir_sort_order(self->values, self->count, &self->heap, self->order) ||
        !weir_sort_order(self->rates, self->job->rate_count, &self->heap, self->rate_order))
        memory_exhausted();
    for (size_t rank = 0; rank < self->count; rank++)
        self->sorted[rank] = self->values[self->order[rank]];
    for (size_t lane = 0; lane < self->job->lanes; lane++) {
        if (lane % WEIR_TRIAL_GROUP == 0)
            weir_draws_arrange(self->job->kernel, self->draws[lane / WEIR_TRIAL_GROUP], self->order,
                               self->count, self->sorted_draws);
        observe_lane(self, lane, visitor);
    }
}

/* The oldest pane has the place in the ring that the next one needs. */
static void slide(ranks_state *self)
{
    size_t *dropped = &self->pane_sizes[++self->closed % self->job->panes];
    self->count -= *dropped;
    memmove(self->values, self->values + *dropped, self->count * sizeof(double));
    for (size_t group = 0; group < engine_groups(self->job); group++)
        memmove(self->draws[group], self->draws[group] + *dropped * WEIR_TRIAL_GROUP,
                self->count * DRAW_BYTES);
    *dropped = 0;
}

static void close_pane(void *state, size_t rate_index, weir_evidence *evidence,
                       const sample_visitor *visitor)
{
    ranks_state *self = state;
    if (evidence && rate_index == 0)
        observe_window(self, visitor);
    if (evidence) {
        /* A quantile has none of the arrays from `proxy_rate` on. */
        memcpy(evidence->estimate, self->evidence[rate_index].estimate,
               (size_t)(evidence->proxy_rate - evidence->estimate) * sizeof(double));
        for (size_t series = 0; series < evidence->count; series++)
            evidence->arrived[series] = (double)self->count;
    }
    if (rate_index + 1 == self->job->rate_count)
        slide(self);
}

const engine_type ranks_engine = {serves, create, destroy, add, close_pane};
