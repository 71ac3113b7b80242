/* The cost of each method in a running system: a shedder, a window and the method, through
 * libweir's public calls.
 *
 * The shedder and the window are timed once per rate, and each method on copies of their summaries.
 * Timing the whole for each method would bury their small differences in the noise of what they
 * share. Reading the CPU clock is a system call, so the stream is gathered into stretches first, on
 * which the rates and methods take turns.
 *
 * A *round* does all that afresh on the start of the stream. The first times the closing of each
 * window by the wall clock, and warms the caches. The others are the repeats of the CPU time. */
#include "experiments/shedding/group.h"
#include "measure/cost.h"

#include <stdlib.h>
#include <weir/kmeans.h>
#include <weir/window.h>

enum {
    STRETCH_TUPLES = 1 << 14,
    STRETCH_PARTS = 64,
    COPIED_TUPLES = 1 << 20, /* the most that a stretch's windows should hold together */
    OFFERED_TUPLES = 256,    /* a shedder's memory grows with an offer */
    LATENCY_WINDOWS = 200,   /* at most; with 100 the 99th percentile is the second longest */
    FEWEST_REPEATS = 3
};

/* Past this much CPU time for its repeats, a unit makes do with the fewest. */
static const double patience_seconds = 0.2;

/* Consecutive tuples of one pane. */
typedef struct {
    size_t count;
    double rate_factor;
    bool closes;
} stretch_part;

typedef struct {
    weir_shedder *shedder;
    weir_window *window;
    weir_groups *groups; /* NULL without group_by */
} sampling;

/* One method at one rate, over all the rounds. */
typedef struct {
    window_cost_row row;
    double times[COST_REPEATS];
    double latencies[LATENCY_WINDOWS];
} measured;

typedef struct {
    double rate;
    sampling timed, copied;
    cost_meter meter;
    weir_method *untimed, **methods;
    cost_meter *method_meters;
    measured *found; /* by method */
    size_t answered; /* windows */
} timed_rate;

/* The windows that end in a stretch. */
typedef struct {
    weir_summary *summaries[STRETCH_PARTS];
    double closing[STRETCH_PARTS]; /* nanoseconds that the shedder and the window took */
    size_t count;
} ended_windows;

typedef struct {
    const unit *work;
    const shedding_plan *plan;
    weir_query *query;
    failure *why;
    weir_error error;
    double *rows, *kept_rows;
    size_t *kept;
    passes_room passes;
    measured *found; /* by rate, then method */
    /* Of the round at work. */
    size_t round;
    timed_rate *rates;
    stretch_part parts[STRETCH_PARTS];
    size_t part_count, row_count;
    uint64_t tuples, panes;
} timing;

static bool went_well(timing *self, weir_status status)
{
    return succeeds(status, &self->error, self->why);
}

static bool sampling_make(const timing *self, const weir_allocator *allocator, sampling *made)
{
    const shedding_plan *plan = self->plan;
    weir_window_options window = WEIR_WINDOW_OPTIONS_INIT;
    window.allocator = allocator;
    window.panes = plan->shape.panes_per_window;
    must_succeed(weir_window_create(self->query, &window, &made->window, NULL));
    weir_groups_options groups = {sizeof groups, allocator, window.panes};
    if (plan->layout.grouped)
        must_succeed(weir_groups_create(self->query, &groups, &made->groups, NULL));
    shedder_order order = {self->work->setup->seed, 0, 1, plan->mean_pane, allocator};
    made->shedder = shedder_make(plan, order, self->why);
    return made->shedder != NULL;
}

static void sampling_destroy(sampling self)
{
    weir_shedder_destroy(self.shedder);
    weir_window_destroy(self.window);
    weir_groups_destroy(self.groups);
}

/* Making a thing counts toward its memory, but not its time. */
static void end_setup(cost_meter *meter)
{
    cost_meter_pause(meter);
    meter->seconds = 0;
}

static bool start_rate(timing *self, timed_rate *started, arena *memory)
{
    const shedding_plan *plan = self->plan;
    must_succeed(weir_method_create_raw(NULL, &started->untimed, NULL));
    started->methods = arena_new(memory, plan->listed_methods, sizeof(weir_method *));
    started->method_meters = arena_new(memory, plan->listed_methods, sizeof(cost_meter));
    bool ok = sampling_make(self, NULL, &started->copied);
    cost_meter_init(&started->meter);
    cost_meter_resume(&started->meter);
    ok = ok && sampling_make(self, &started->meter.memory.allocator, &started->timed);
    end_setup(&started->meter);
    for (size_t i = 0; ok && i < plan->listed_methods; i++) {
        const weir_method_type *type = plan_method_type(plan, i);
        cost_meter *meter = &started->method_meters[i];
        size_t size = type->descriptor.options_size;
        weir_method_options *options =
            memcpy(arena_new(memory, 1, size), plan->methods[i].options, size);
        options->allocator = &meter->memory.allocator;
        cost_meter_init(meter);
        cost_meter_resume(meter);
        ok = went_well(self, weir_method_create(type, options, &started->methods[i], &self->error));
        end_setup(meter);
    }
    return ok;
}

static void end_rate(const timing *self, const timed_rate *at)
{
    for (size_t i = 0; at->methods && i < self->plan->listed_methods; i++)
        weir_method_destroy(at->methods[i]);
    weir_method_destroy(at->untimed);
    sampling_destroy(at->timed);
    sampling_destroy(at->copied);
}

static bool is_bernoulli(const timing *self)
{
    return plan_shedder_type(self->plan) == &weir_bernoulli_shedder;
}

/* By the calls that only `bernoulli` has, which allocate nothing. */
static weir_kept shed_by_draws(const timing *self, weir_shedder *shedder, double rate,
                               const double *rows, size_t count)
{
    weir_kept kept = WEIR_KEPT_INIT;
    size_t columns = kept.columns = tuple_columns(self->plan->layout);
    if (columns == 1) {
        must_succeed(
            weir_shedder_filter(shedder, rate, rows, count, self->kept_rows, &kept.count, NULL));
    } else {
        must_succeed(weir_shedder_select(shedder, rate, count, self->kept, &kept.count, NULL));
        for (size_t tuple = 0; columns > 0 && tuple < kept.count; tuple++)
            memcpy(self->kept_rows + tuple * columns, rows + self->kept[tuple] * columns,
                   columns * sizeof(double));
    }
    kept.tuples = self->kept_rows;
    kept.rate = rate;
    kept.dropped = kept.dropped_sizes = kept.dropped_squares = (double)(count - kept.count);
    return kept;
}

static bool add_kept(timing *self, sampling through, const weir_kept *kept)
{
    weir_kept passing = kept_with_passes(kept, self->plan->layout, &self->passes);
    return went_well(self, weir_window_add_kept(through.window, &passing, &self->error)) &&
           (!through.groups || went_well(self, group_add_kept(through.groups, kept, &self->error)));
}

static bool shed(timing *self, sampling through, double rate, const double *rows, size_t count)
{
    weir_kept kept = WEIR_KEPT_INIT;
    if (is_bernoulli(self)) {
        kept = shed_by_draws(self, through.shedder, rate, rows, count);
        return add_kept(self, through, &kept);
    }
    size_t columns = tuple_columns(self->plan->layout), done = 0;
    do {
        size_t offered = count - done < OFFERED_TUPLES ? count - done : OFFERED_TUPLES;
        if (!went_well(self, weir_shedder_offer(through.shedder, rate, rows + done * columns,
                                                columns, offered, &kept, &self->error)) ||
            !add_kept(self, through, &kept))
            return false;
        done += offered;
    } while (done < count);
    return true;
}

static bool close_pane(timing *self, sampling through, const weir_summary **summary)
{
    weir_kept kept = WEIR_KEPT_INIT;
    if (!is_bernoulli(self) &&
        !(went_well(self, weir_shedder_close(through.shedder, &kept, &self->error)) &&
          add_kept(self, through, &kept)))
        return false;
    if (through.groups)
        weir_groups_close(through.groups);
    return went_well(self, weir_window_close(through.window, summary, &self->error));
}

/* If `ended` is not NULL, it gets copies of the windows that end. */
static bool sample_stretch(timing *self, sampling through, double base_rate, ended_windows *ended)
{
    const double *rows = self->rows;
    for (const stretch_part *part = self->parts; part < self->parts + self->part_count; part++) {
        const weir_summary *summary = NULL;
        if (!shed(self, through, drifted_rate(base_rate, part->rate_factor), rows, part->count))
            return false;
        rows += part->count * tuple_columns(self->plan->layout);
        int64_t start = ended ? wall_nanoseconds() : 0;
        if (part->closes && !close_pane(self, through, &summary))
            return false;
        if (summary && ended) {
            ended->closing[ended->count] = wall_nanoseconds_since(start);
            weir_summary **copy = &ended->summaries[ended->count++];
            must_succeed(weir_summary_create(self->query, copy, NULL));
            must_succeed(weir_summary_merge(*copy, summary, NULL));
        }
    }
    return true;
}

/* Improving the centres of k-means ends with giving the sampled tuples to them anew. */
static void reassign(const timing *self, const weir_method *method, const weir_summary *summary)
{
    double sums[WEIR_SUM_COUNT];
    weir_sample sample = weir_summary_sample(summary, sums);
    for (size_t done = 0; done < sample.count; done += STRETCH_TUPLES) {
        size_t left = sample.count - done;
        must_succeed(weir_kmeans_assign(method, sample.tuples + done * self->query->shape.columns,
                                        left < STRETCH_TUPLES ? left : STRETCH_TUPLES, self->kept,
                                        NULL));
    }
}

static bool answer_windows(timing *self, weir_method *method, bool reassigns,
                           weir_summary *const *summaries, size_t count)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    for (size_t window = 0; window < count; window++) {
        if (!went_well(self, weir_method_update(method, summaries[window], &self->error)))
            return false;
        for (size_t output = 0; output < self->plan->outputs; output++)
            must_succeed(weir_method_answer(method, output, 0.05, &answer, NULL));
        if (reassigns)
            reassign(self, method, summaries[window]);
    }
    return true;
}

/* The first window allocates, so its time stands only if there is no other. */
static size_t timed_windows(const timed_rate *at)
{
    return at->answered - (at->answered > 1);
}

static bool time_method(timing *self, timed_rate *at, size_t method, const ended_windows *ended,
                        size_t first, size_t count)
{
    bool ok = true, reassigns = method != self->plan->raw &&
                                string_equal(self->plan->query.descriptor->name, "kmeans");
    if (self->round > 0) {
        cost_meter *meter = &at->method_meters[method];
        if (at->answered == 1)
            meter->seconds = 0;
        cost_meter_resume(meter);
        ok = answer_windows(self, at->methods[method], reassigns, ended->summaries + first, count);
        cost_meter_pause(meter);
        return ok;
    }
    for (size_t i = 0; ok && i < count && at->answered + i <= LATENCY_WINDOWS; i++) {
        int64_t start = wall_nanoseconds();
        ok = answer_windows(self, at->methods[method], reassigns, ended->summaries + first + i, 1);
        at->found[method].latencies[at->answered + i - (at->answered > 0)] =
            wall_nanoseconds_since(start) + ended->closing[first + i];
    }
    return ok;
}

static bool time_methods(timing *self, timed_rate *at, const ended_windows *ended, size_t first,
                         size_t count)
{
    /* Otherwise the first method alone would find the caches cold. */
    bool ok = answer_windows(self, at->untimed, false, ended->summaries + first, count);
    size_t methods = self->plan->listed_methods;
    for (size_t turn = 0; ok && count > 0 && turn < methods; turn++)
        ok = time_method(self, at, (turn + self->round) % methods, ended, first, count);
    at->answered += count;
    return ok;
}

static bool time_stretch(timing *self)
{
    bool ok = true;
    for (size_t turn = 0; ok && turn < self->work->point_count; turn++) {
        /* The first to read a stretch finds it cold, so each round begins with another rate. */
        timed_rate *at = &self->rates[(turn + self->round) % self->work->point_count];
        ended_windows ended = {.count = 0};
        ok = sample_stretch(self, at->copied, at->rate, &ended);
        if (ok && self->round > 0) {
            cost_meter_resume(&at->meter);
            ok = sample_stretch(self, at->timed, at->rate, NULL);
            cost_meter_pause(&at->meter);
        }
        size_t first = at->answered == 0 && ended.count > 0;
        ok = ok && time_methods(self, at, &ended, 0, first) &&
             time_methods(self, at, &ended, first, ended.count - first);
        while (ended.count > 0)
            weir_summary_destroy(ended.summaries[--ended.count]);
    }
    self->part_count = self->row_count = 0;
    return ok;
}

static bool is_stretch_full(const timing *self)
{
    size_t overlap = (size_t)self->plan->shape.panes_per_window;
    return self->part_count == STRETCH_PARTS || self->row_count == STRETCH_TUPLES ||
           (self->plan->aggregate->keeps_tuples && self->row_count * overlap >= COPIED_TUPLES);
}

static bool gather(timing *self, const pane_piece *piece)
{
    tuple_layout layout = self->plan->layout;
    size_t columns = tuple_columns(layout), done = 0;
    self->tuples += piece->tuples.count;
    self->panes += piece->closes;
    do {
        size_t left = piece->tuples.count - done, room = STRETCH_TUPLES - self->row_count;
        size_t count = left < room ? left : room;
        double *end = self->rows + self->row_count * columns;
        memmove(end, batch_tuples(&piece->tuples, layout, done, count, end),
                count * columns * sizeof(double));
        self->parts[self->part_count++] =
            (stretch_part){count, piece->rate_factor, piece->closes && count == left};
        self->row_count += count;
        done += count;
        if (is_stretch_full(self) && !time_stretch(self))
            return false;
    } while (done < piece->tuples.count);
    return true;
}

/* Large windows make do with fewer, and small ones with fewer tuples. */
static bool has_read_enough(const timing *self)
{
    double windows = (double)self->panes - (double)self->plan->shape.panes_per_window + 1;
    double tuples = (double)self->tuples;
    bool is_steady = self->round == 0
                         ? windows > LATENCY_WINDOWS || (windows > 100 && tuples >= 1e5)
                         : (windows >= 50 && tuples >= 5e4) || windows >= 2000;
    return is_steady || (windows >= 1 && tuples >= 2e6);
}

static void read_meters(const timing *self, const timed_rate *at)
{
    cost_row shared = cost_meter_read(&at->meter, NULL, self->tuples);
    size_t windows = timed_windows(at);
    for (size_t i = 0; i < self->plan->listed_methods; i++) {
        measured *found = &at->found[i];
        if (self->round == 0) {
            size_t count = windows < LATENCY_WINDOWS ? windows : LATENCY_WINDOWS;
            found->row.latency_median = cost_percentile(found->latencies, count, 0.5);
            found->row.latency_p99 = cost_percentile(found->latencies, count, 0.99);
            continue;
        }
        cost_row *row = &found->row.cost;
        *row = cost_meter_read(&at->method_meters[i], self->plan->methods[i].label, self->tuples);
        /* Later on there is an update for every pane. */
        found->times[self->round - 1] =
            row->ns_per_tuple * quotient((double)self->panes, (double)windows) +
            shared.ns_per_tuple;
        cost_row_set_times(row, found->times, self->round);
        row->bytes += shared.bytes;
        row->bytes_peak += shared.bytes_peak;
        row->bytes_jemalloc += shared.bytes_jemalloc;
    }
}

static bool run_round(timing *self)
{
    const unit *work = self->work;
    const shedding_stream *shared = work->stream;
    pane_reader *reader = panes_read(shared->source, 0, &self->plan->shape, self->why);
    arena memory = {0};
    self->rates = arena_new(&memory, work->point_count, sizeof *self->rates);
    self->tuples = self->panes = 0;
    bool ok = reader != NULL;
    for (size_t i = 0; ok && i < work->point_count; i++) {
        self->rates[i].rate = work->points[i].knobs[KNOB_RATE];
        self->rates[i].found = &self->found[i * self->plan->listed_methods];
        ok = start_rate(self, &self->rates[i], &memory);
    }
    pane_piece piece = {0};
    while (ok && !(piece.closes && has_read_enough(self)) &&
           (ok = panes_next(reader, &piece, self->why)) && !piece.ended)
        ok = gather(self, &piece);
    ok = ok && time_stretch(self);
    for (size_t i = 0; i < work->point_count; i++) {
        if (ok)
            read_meters(self, &self->rates[i]);
        end_rate(self, &self->rates[i]);
    }
    if (reader)
        panes_close(reader);
    arena_free(&memory);
    return ok;
}

/* The stream's own query may keep tuples for a bound, which is no cost of a method. */
static weir_query *query_for_methods(const shedding_plan *plan)
{
    weir_query *query;
    must_succeed(weir_query_create(plan->aggregate, plan->query.options, &query, NULL));
    for (size_t i = 0; i < plan->listed_methods; i++)
        if (plan_method_type(plan, i)->needs_samples)
            weir_query_keep_tuples(query);
    return query;
}

bool emit_costs(const unit *work, failure *why)
{
    const shedding_plan *plan = work->state;
    timing self = {.work = work, .plan = plan, .query = query_for_methods(plan), .why = why};
    size_t cells = STRETCH_TUPLES * tuple_columns(plan->layout) + 1;
    size_t rows = work->point_count * plan->listed_methods;
    self.rows = memory_resize(NULL, 2 * cells, sizeof(double));
    self.kept_rows = self.rows + cells;
    self.kept = memory_resize(NULL, STRETCH_TUPLES, sizeof *self.kept);
    self.found = memory_new(rows, sizeof *self.found);

    bool ok = run_round(&self);
    double deadline = cpu_seconds() + patience_seconds;
    while (ok && ++self.round <= COST_REPEATS &&
           (self.round <= FEWEST_REPEATS || cpu_seconds() < deadline))
        ok = run_round(&self);
    for (size_t i = 0; ok && i < rows; i++)
        unit_emit(work, TABLE_COSTS, work->points[i / plan->listed_methods].cell,
                  &self.found[i].row);

    weir_query_destroy(self.query);
    free(self.found);
    free(self.passes.flags);
    free(self.rows);
    free(self.kept);
    return ok;
}
