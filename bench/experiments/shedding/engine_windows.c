/* The engine of any job: libweir's shedder for each rate, and its window for each rate and trial.
 *
 * If it is here only because the samples are needed, it leaves the evidence to the engine that
 * would have served without them. A method's answers then do not depend on which others are listed.
 */
#include "experiments/shedding/engine.h"

#include <stdlib.h>
#include <weir/window.h>

enum {
    TUPLES_AT_ONCE = 4096
};

typedef struct {
    const engine_job *job;
    weir_heap heap;
    weir_shedder **shedders; /* by rate */
    weir_window **windows;   /* by rate, then lane */
    weir_evidence one_lane;
    weir_sample *samples; /* by lane, if the job needs them */
    double *sample_sums;  /* theirs */
    double *tuples;
    passes_room passes;
    engine_job plain_job;
    const engine_type *faster; /* or NULL */
    void *faster_state;
} windows_state;

static bool serves(const engine_job *job)
{
    (void)job;
    return true;
}

static bool create(const engine_job *job, void **state, failure *why)
{
    arena *memory = job->memory;
    size_t outputs = job->query->shape.outputs;
    windows_state *self = *state = arena_new(memory, 1, sizeof *self);
    self->job = job;
    self->windows = arena_new(memory, job->rate_count * job->lanes, sizeof(weir_window *));
    self->one_lane =
        weir_evidence_on(arena_new(memory, WEIR_EVIDENCE_ARRAYS * outputs, sizeof(double)),
                         job->query->aggregate->form, outputs, job->kernel);
    self->tuples =
        arena_new(memory, TUPLES_AT_ONCE * tuple_columns(job->plan->layout), sizeof(double));
    weir_query query = *job->query;
    if (job->needs_samples) {
        weir_query_keep_tuples(&query);
        self->samples = arena_new(memory, job->lanes, sizeof *self->samples);
        self->sample_sums = arena_new(memory, job->lanes * WEIR_SUM_COUNT, sizeof(double));
    }
    weir_window_options options = WEIR_WINDOW_OPTIONS_INIT;
    options.panes = (int64_t)job->panes;
    for (size_t i = 0; i < job->rate_count * job->lanes; i++)
        must_succeed(weir_window_create(&query, &options, &self->windows[i], NULL));
    if (!engine_make_shedders(job, &self->shedders, why))
        return false;
    self->plain_job = *job;
    self->plain_job.needs_samples = false;
    const engine_type *plain = engine_choose(&self->plain_job);
    self->faster = plain == engine_choose(job) ? NULL : plain;
    return !self->faster || self->faster->create(&self->plain_job, &self->faster_state, why);
}

static void destroy(void *state)
{
    windows_state *self = state;
    for (size_t i = 0; i < self->job->rate_count * self->job->lanes; i++)
        weir_window_destroy(self->windows[i]);
    for (size_t i = 0; i < self->job->rate_count; i++)
        weir_shedder_destroy(self->shedders[i]);
    if (self->faster)
        self->faster->destroy(self->faster_state);
    free(self->passes.flags);
}

static bool add_kept(windows_state *self, size_t rate_index, const weir_kept *by_lane, failure *why)
{
    const engine_job *job = self->job;
    shed_tally *tally = &job->tallies[rate_index];
    for (size_t lane = 0; lane < job->lanes; lane++) {
        weir_kept kept = kept_with_passes(&by_lane[lane], job->plan->layout, &self->passes);
        weir_error error;
        if (!succeeds(
                weir_window_add_kept(self->windows[rate_index * job->lanes + lane], &kept, &error),
                &error, why))
            return false;
        if (self->faster)
            continue;
        tally->kept[lane] += (double)kept.count;
        shed_tally_note(tally, kept.rate, kept.threshold);
    }
    if (job->groups.visit)
        job->groups.visit(job->groups.context, rate_index, by_lane);
    return true;
}

static bool add(void *state, const pane_piece *piece, const double *rates, failure *why)
{
    windows_state *self = state;
    const engine_job *job = self->job;
    tuple_layout layout = job->plan->layout;
    bool at_once = plan_shedder_type(job->plan)->decides == WEIR_DECIDES_AT_ONCE;
    size_t done = 0;
    do {
        size_t left = piece->tuples.count - done;
        size_t count = left < TUPLES_AT_ONCE ? left : TUPLES_AT_ONCE;
        bool closes = piece->closes && count == left;
        const double *tuples = batch_tuples(&piece->tuples, layout, done, count, self->tuples);
        for (size_t i = 0; i < job->rate_count; i++) {
            const weir_kept *kept;
            weir_error error;
            if (!succeeds(weir_shedder_offer_lanes(self->shedders[i], rates[i], tuples,
                                                   tuple_columns(layout), count, closes, &kept,
                                                   &error),
                          &error, why) ||
                ((at_once || closes) && !add_kept(self, i, kept, why)))
                return false;
        }
        done += count;
    } while (done < piece->tuples.count);
    return !self->faster || self->faster->add(self->faster_state, piece, rates, why);
}

static int compare_values(const void *left, const void *right)
{
    double one = *(const double *)left, other = *(const double *)right;
    return (one > other) - (one < other);
}

static void show_sorted(const weir_summary *summary, size_t rate_index, size_t lane,
                        const sample_visitor *visitor)
{
    double sums[WEIR_SUM_COUNT];
    weir_sample sample = weir_summary_sample(summary, sums);
    double *sorted = memory_new(sample.count, sizeof *sorted);
    for (size_t i = 0; i < sample.count; i++)
        sorted[i] = sample.tuples[i];
    qsort(sorted, sample.count, sizeof *sorted, compare_values);
    visitor->visit(visitor->context, rate_index, lane, sorted, sample.count);
    free(sorted);
}

static void close_pane(void *state, size_t rate_index, weir_evidence *evidence,
                       const sample_visitor *visitor)
{
    windows_state *self = state;
    size_t lanes = self->job->lanes;
    if (self->faster)
        self->faster->close(self->faster_state, rate_index, evidence, visitor);
    if (evidence) {
        self->one_lane.brief = evidence->brief;
        evidence->samples = self->samples;
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        const weir_summary *summary;
        must_succeed(weir_window_close(self->windows[rate_index * lanes + lane], &summary, NULL));
        if (!evidence)
            continue;
        if (self->samples)
            self->samples[lane] =
                weir_summary_sample(summary, self->sample_sums + lane * WEIR_SUM_COUNT);
        if (self->faster)
            continue;
        must_succeed(weir_summary_observe(summary, &self->heap, &self->one_lane, NULL));
        for (size_t i = 0; i < WEIR_EVIDENCE_ARRAYS * self->one_lane.count; i++)
            evidence->estimate[i * lanes + lane] = self->one_lane.estimate[i];
        if (visitor)
            show_sorted(summary, rate_index, lane, visitor);
    }
}

const engine_type windows_engine = {serves, create, destroy, add, close_pane};
