/* The engine of any aggregate: a window of libweir for each rate and trial. */
#include "experiments/shedding/engine.h"

#include <stdlib.h>
#include <weir/window.h>

enum {
    TUPLES_AT_ONCE = 512
};

typedef struct {
    const engine_job *job;
    weir_heap heap;
    weir_trials *trials;
    weir_window **windows; /* by rate, then lane */
    weir_evidence one_lane;
    double *rows, *kept;
    uint32_t draws[TUPLES_AT_ONCE * WEIR_TRIAL_GROUP];
} windows_state;

static bool serves(const engine_job *job)
{
    (void)job;
    return true;
}

static void *create(const engine_job *job)
{
    arena *memory = job->memory;
    weir_shape shape = job->query->shape;
    windows_state *self = arena_new(memory, 1, sizeof *self);
    self->job = job;
    self->trials = engine_trials(job);
    self->windows = arena_new(memory, job->rate_count * job->lanes, sizeof(weir_window *));
    self->one_lane =
        weir_evidence_on(arena_new(memory, WEIR_EVIDENCE_ARRAYS * shape.outputs, sizeof(double)),
                         job->query->aggregate->form, shape.outputs, job->kernel);
    self->rows = arena_new(memory, TUPLES_AT_ONCE * shape.columns, sizeof(double));
    self->kept = arena_new(memory, TUPLES_AT_ONCE * shape.columns, sizeof(double));
    weir_window_options options = WEIR_WINDOW_OPTIONS_INIT;
    options.panes = (int64_t)job->panes;
    for (size_t i = 0; i < job->rate_count * job->lanes; i++)
        must_succeed(weir_window_create(job->query, &options, &self->windows[i], NULL));
    return self;
}

static void destroy(void *state)
{
    windows_state *self = state;
    for (size_t i = 0; i < self->job->rate_count * self->job->lanes; i++)
        weir_window_destroy(self->windows[i]);
}

static void add_to_lane(windows_state *self, size_t lane, const double *rows, size_t count,
                        const double *rates)
{
    const engine_job *job = self->job;
    const uint32_t *draws = self->draws + lane % WEIR_TRIAL_GROUP;
    size_t columns = job->query->shape.columns;
    for (size_t i = 0; i < job->rate_count; i++) {
        uint32_t limit = weir_draw_limit(rates[i]);
        size_t kept = 0;
        for (size_t tuple = 0; tuple < count; tuple++) {
            for (size_t at = 0; at < columns; at++)
                self->kept[kept * columns + at] = rows[tuple * columns + at];
            kept += draws[tuple * WEIR_TRIAL_GROUP] <= limit;
        }
        must_succeed(weir_window_add(self->windows[i * job->lanes + lane], rates[i], self->kept,
                                     kept, NULL));
    }
}

static void add(void *state, const batch *tuples, const double *rates)
{
    windows_state *self = state;
    size_t done = 0;
    do {
        size_t count =
            tuples->count - done < TUPLES_AT_ONCE ? tuples->count - done : TUPLES_AT_ONCE;
        const double *rows =
            batch_rows(tuples, self->job->query->shape.columns, done, count, self->rows);
        for (size_t lane = 0; lane < self->job->lanes; lane++) {
            if (lane % WEIR_TRIAL_GROUP == 0)
                weir_trials_draw(&self->trials[lane / WEIR_TRIAL_GROUP], count, self->draws);
            add_to_lane(self, lane, rows, count, rates);
        }
        done += count;
    } while (done < tuples->count);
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

static void close_pane(void *state, size_t rate_index, const weir_evidence *evidence,
                       const sample_visitor *visitor)
{
    windows_state *self = state;
    size_t lanes = self->job->lanes;
    for (size_t lane = 0; lane < lanes; lane++) {
        const weir_summary *summary;
        must_succeed(weir_window_close(self->windows[rate_index * lanes + lane], &summary, NULL));
        if (!summary)
            continue;
        must_succeed(weir_summary_observe(summary, &self->heap, &self->one_lane, NULL));
        for (size_t i = 0; i < WEIR_EVIDENCE_ARRAYS * self->one_lane.count; i++)
            evidence->estimate[i * lanes + lane] = self->one_lane.estimate[i];
        if (visitor)
            show_sorted(summary, rate_index, lane, visitor);
    }
}

const engine_type windows_engine = {serves, create, destroy, add, close_pane};
