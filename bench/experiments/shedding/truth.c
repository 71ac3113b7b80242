/* The exact answers come from the same window and aggregate as the estimates, at rate 1. */
#include "experiments/shedding/truth.h"

#include "experiments/shedding/drift.h"
#include "experiments/shedding/engine.h"
#include "measure/lanes.h"

#include <stdlib.h>
#include <weir/window.h>

enum {
    TUPLES_AT_ONCE = 1024
};

typedef struct truth_builder {
    const shedding_plan *plan;
    const weir_query *query;
    bool has_time;
    arena memory;
    weir_heap heap;
    weir_window *window;
    weir_evidence evidence;
    double *previous, *rows;
    weir_ring value_ring; /* it keeps the values' range over the panes */
    weir_rate_range pane_values;
    weir_bound_moments open_moments, latest_moments;
    double arrived, busy_panes; /* a pane is busy unless it is empty */
    int64_t panes, next_busy, latest_time, since_change;
    size_t next_change, window_capacity, output_capacity;
} truth_builder;

truth *truth_create(const shedding_plan *plan, const shedding_stream *shared, int64_t trial)
{
    const weir_query *query = shared->query;
    truth_builder *builder = memory_new(1, sizeof *builder);
    *builder = (truth_builder){.plan = plan,
                               .query = query,
                               .has_time = plan->facts.has_time,
                               .latest_time = INT64_MIN,
                               .since_change = -1};
    arena *memory = &builder->memory;
    builder->evidence =
        weir_evidence_on(lane_arrays(memory, WEIR_EVIDENCE_ARRAYS, plan->outputs),
                         plan->aggregate->form, plan->outputs, weir_kernel_select());
    builder->evidence.brief = true;
    builder->rows = lane_arrays(memory, TUPLES_AT_ONCE, query->shape.columns);
    builder->previous = lane_arrays(memory, 1, plan->outputs);
    for (size_t output = 0; output < plan->outputs; output++)
        builder->previous[output] = NAN;

    weir_window_options options = WEIR_WINDOW_OPTIONS_INIT;
    options.panes = plan->shape.panes_per_window;
    must_succeed(weir_window_create(query, &options, &builder->window, NULL));
    if (!weir_ring_init(&builder->value_ring, (size_t)options.panes, 0, &builder->heap))
        memory_exhausted();

    truth *self = memory_new(1, sizeof *self);
    *self = (truth){.min = INFINITY,
                    .max = -INFINITY,
                    .magnification = shared->magnification,
                    .builder = builder};
    self->change_count = source_changes(shared->source, trial, &self->changes);
    return self;
}

static void end_building(truth *self)
{
    truth_builder *builder = self->builder;
    if (!builder)
        return;
    weir_window_destroy(builder->window);
    weir_ring_free(&builder->value_ring, &builder->heap);
    arena_free(&builder->memory);
    free(builder);
    self->builder = NULL;
}

void truth_destroy(truth *self)
{
    if (!self)
        return;
    end_building(self);
    free(self->windows);
    free(self->outputs);
    free(self->changes);
    free(self);
}

/* Of *count tuples from `first` on, those that pass the filter. It sets *count to their number. */
static const double *passing_tuples(truth_builder *builder, const batch *tuples, size_t first,
                                    size_t *count)
{
    size_t columns = builder->query->shape.columns, passing = 0;
    if (!tuples->passes)
        return batch_tuples(tuples, (tuple_layout){.values = columns}, first, *count,
                            builder->rows);
    for (size_t i = first; i < first + *count; i++) {
        for (size_t at = 0; at < columns; at++)
            builder->rows[passing * columns + at] = tuples->values[at][i];
        passing += tuples->passes[i] != 0;
    }
    *count = passing;
    return builder->rows;
}

/* What the bounds need to know of tuples of one value each. */
static void describe_values(truth_builder *builder, const double *values, size_t count)
{
    const shedding_plan *plan = builder->plan;
    if (plan->bound_count > 0 && weir_form_adds_up(plan->aggregate->form))
        builder->open_moments =
            weir_bound_moments_join(builder->open_moments, weir_bound_moments_of(values, count));
    weir_rate_range range = builder->pane_values;
    for (size_t i = 0; plan->needs_window_range && i < count; i++)
        range = weir_rate_range_join(range, (weir_rate_range){values[i], values[i]});
    builder->pane_values = range;
}

static bool add_tuples(truth_builder *builder, const batch *tuples, failure *why)
{
    for (size_t done = 0; done < tuples->count; done += TUPLES_AT_ONCE) {
        size_t count =
            tuples->count - done < TUPLES_AT_ONCE ? tuples->count - done : TUPLES_AT_ONCE;
        const double *rows = passing_tuples(builder, tuples, done, &count);
        weir_error error;
        if (weir_window_add(builder->window, 1, rows, count, &error))
            return config_fail(why, builder->plan->options.source, "%s", error.message);
        if (builder->query->shape.columns == 1)
            describe_values(builder, rows, count);
    }
    return true;
}

/* A change within the first window has no past to differ from, and does not count. */
static int64_t windows_since_change(truth *self)
{
    truth_builder *builder = self->builder;
    builder->since_change += builder->since_change >= 0;
    for (; builder->next_change < self->change_count; builder->next_change++) {
        const stream_change *change = &self->changes[builder->next_change];
        if (change->time > builder->latest_time)
            break;
        if (self->window_count > 0 && drift_moves_the_answer(builder->plan, change))
            builder->since_change = 0;
    }
    return builder->since_change;
}

static void add_outputs(truth *self, const weir_summary *summary)
{
    truth_builder *builder = self->builder;
    const shedding_plan *plan = builder->plan;
    const weir_evidence *evidence = &builder->evidence;
    must_succeed(weir_summary_observe(summary, &builder->heap, evidence, NULL));
    if (plan->aggregate->match)
        must_succeed(weir_evidence_follow(builder->query, evidence, builder->previous,
                                          &builder->heap, NULL));
    size_t first = self->window_count * plan->outputs;
    self->outputs = memory_reserve(self->outputs, &builder->output_capacity, first + plan->outputs,
                                   sizeof *self->outputs);
    const double *squares = plan_is_total(plan) ? evidence->total_squares : evidence->unit_variance;
    for (size_t output = 0; output < plan->outputs; output++)
        self->outputs[first + output] =
            (true_output){evidence->estimate[output], evidence->sampled[output], squares[output]};
}

static void close_pane(truth *self)
{
    truth_builder *builder = self->builder;
    weir_rate_range values = builder->pane_values;
    double no_cells;
    weir_ring_push(&builder->value_ring, &no_cells, &values);
    if (++builder->panes % builder->plan->shape.panes_per_window == 0) {
        builder->latest_moments = builder->open_moments;
        builder->open_moments = (weir_bound_moments){0};
    }
    const weir_summary *summary;
    must_succeed(weir_window_close(builder->window, &summary, NULL));
    if (!summary)
        return;

    add_outputs(self, summary);
    true_window *window = &self->windows[self->window_count];
    weir_bound_moments moments = builder->latest_moments;
    *window = (true_window){.start = window->start,
                            .tuples = (double)weir_summary_sampled(summary),
                            .min = values.least,
                            .max = values.most,
                            .mean = moments.sum / moments.count,
                            .sd = moments.sd,
                            .skewness = moments.skewness,

                            .since_change = windows_since_change(self)};
    self->min = fmin(self->min, values.least);
    self->max = fmax(self->max, values.most);
    self->window_count++;
}

/* Window k starts with pane k, so its row is begun before it is whole. */
static void open_pane(truth *self, const pane_piece *piece)
{
    truth_builder *builder = self->builder;
    self->windows = memory_reserve(self->windows, &builder->window_capacity,
                                   (size_t)piece->pane + 1, sizeof *self->windows);
    self->windows[piece->pane].start = builder->has_time ? (double)piece->start / 1e9 : NAN;
    builder->pane_values = (weir_rate_range){INFINITY, -INFINITY};
    if (builder->plan->aggregate->form == WEIR_FORM_COUNT)
        builder->pane_values = (weir_rate_range){1, 1};
}

bool truth_add(truth *self, const pane_piece *piece, failure *why)
{
    truth_builder *builder = self->builder;
    const window_shape *shape = &builder->plan->shape;
    if (piece->opens)
        open_pane(self, piece);
    if (piece->tuples.count > 0) {
        builder->busy_panes += piece->pane >= builder->next_busy;
        builder->next_busy = piece->pane + 1;
        builder->arrived += (double)piece->tuples.count;
        self->mean_pane = builder->arrived / builder->busy_panes;
    }
    if (!add_tuples(builder, &piece->tuples, why))
        return false;
    if (shape->by_time) {
        const time_zone *zone = shape->follows_zone ? builder->plan->facts.zone : NULL;
        builder->latest_time = INT64_MAX;
        /* A local day may be an hour or two longer than the slide. */
        if (piece->start < INT64_MAX - (zone ? DAY : 0) - shape->slide) {
            int64_t next = pane_of_time(zone, shape->slide, piece->start) + 1;
            builder->latest_time = pane_start(zone, shape->slide, next) - 1;
        }
    } else if (piece->tuples.time && piece->tuples.count > 0) {
        builder->latest_time = piece->tuples.time[piece->tuples.count - 1];
    }
    if (piece->closes)
        close_pane(self);
    return true;
}

bool truth_complete(truth *self, source *stream, int64_t trial, failure *why)
{
    stream_reader reader;
    pane_piece piece;
    bool ok = stream_read(&reader, self->builder->plan, stream, self->magnification, trial, why) &&
              stream_next(&reader, &piece, why);
    while (ok && !piece.ended)
        ok = truth_add(self, &piece, why) && stream_next(&reader, &piece, why);
    stream_close(&reader);
    end_building(self);
    return ok;
}

/* Otherwise a misspelt text would give errors of 0, and intervals that never miss. */
static bool check_filter(const shedding_plan *plan, const truth *known, failure *why)
{
    size_t window = 0;
    while (window < known->window_count && known->windows[window].tuples == 0)
        window++;
    return !plan->layout.filtered || window < known->window_count ||
           config_fail(why, plan->options.filter, "no tuple passes the filter");
}

bool shedding_open_stream(const setup *self, const void *state, void **stream, failure *why)
{
    (void)self;
    const shedding_plan *plan = state;
    if (!source_stage(plan->stream, why))
        return false;
    shedding_stream *shared = memory_new(1, sizeof *shared);
    shared->source = plan->stream;
    must_succeed(weir_query_create(plan->aggregate, plan->query.options, &shared->query, NULL));
    bool ok = stream_magnification(plan, &shared->magnification, why);
    if (ok && !plan->facts.per_trial) {
        shared->known = truth_create(plan, shared, 0);
        ok = truth_complete(shared->known, plan->stream, 0, why) &&
             check_filter(plan, shared->known, why);
    }
    if (ok)
        *stream = shared;
    else
        shedding_close_stream(shared);
    return ok;
}

void shedding_close_stream(void *stream)
{
    shedding_stream *shared = stream;
    truth_destroy(shared->known);
    weir_query_destroy(shared->query);
    source_unstage(shared->source);
    free(shared);
}
