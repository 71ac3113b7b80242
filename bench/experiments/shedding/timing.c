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
#include "experiments/costs.h"
#include "experiments/shedding/front_end.h"
#include "experiments/shedding/pass.h"

#include <stdlib.h>
#include <weir/kmeans.h>

enum {
    STRETCH_TUPLES = FRONT_END_TUPLES,
    STRETCH_PARTS = 64,
    COPIED_TUPLES = 1 << 20, /* the most that a stretch's windows should hold together */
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

/* One method at one rate, over all the rounds. */
typedef struct {
    window_cost_row row;
    double times[COST_REPEATS];
    double latencies[LATENCY_WINDOWS];
} measured;

typedef struct {
    double rate;
    front_end timed, copied;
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
    double *rows;
    front_end_room room;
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

static bool start_front_end(timing *self, const weir_allocator *allocator, front_end *made)
{
    *made = (front_end){.plan = self->plan, .room = &self->room};
    const truth *known = ((const shedding_stream *)self->work->stream)->known;
    shedder_order order = {self->work->setup->seed, 0, 1,
                           known ? known->mean_pane : self->plan->mean_pane, allocator};
    return front_end_start(made, self->query, order, self->why);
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
    bool ok = start_front_end(self, NULL, &started->copied);
    cost_meter_init(&started->meter);
    cost_meter_resume(&started->meter);
    ok = ok && start_front_end(self, &started->meter.memory.allocator, &started->timed);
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
    front_end_destroy(&at->timed);
    front_end_destroy(&at->copied);
}

/* If `ended` is not NULL, it gets copies of the windows that end. */
static bool sample_stretch(timing *self, const front_end *through, double base_rate,
                           ended_windows *ended)
{
    const double *rows = self->rows;
    for (const stretch_part *part = self->parts; part < self->parts + self->part_count; part++) {
        const weir_summary *summary = NULL;
        if (!front_end_offer(through, drifted_rate(base_rate, part->rate_factor), rows, part->count,
                             self->why))
            return false;
        rows += part->count * tuple_columns(self->plan->layout);
        int64_t start = ended ? wall_nanoseconds() : 0;
        if (part->closes && !front_end_close(through, &summary, self->why))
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
                                        left < STRETCH_TUPLES ? left : STRETCH_TUPLES,
                                        self->room.positions, NULL));
    }
}

static void answer_groups(const weir_groups *groups, const weir_method *method)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    for (size_t i = 0; i < weir_groups_count(groups); i++)
        must_succeed(
            weir_groups_answer(groups, method, weir_groups_key(groups, i), 0.05, &answer, NULL));
}

static bool answer_windows(timing *self, const timed_rate *at, weir_method *method, bool reassigns,
                           weir_summary *const *summaries, size_t count)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    for (size_t window = 0; window < count; window++) {
        if (!went_well(self, weir_method_update(method, summaries[window], &self->error)))
            return false;
        for (size_t output = 0; output < self->plan->outputs; output++)
            must_succeed(weir_method_answer(method, output, 0.05, &answer, NULL));
        answer_groups(at->copied.groups, method);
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
        ok = answer_windows(self, at, at->methods[method], reassigns, ended->summaries + first,
                            count);
        cost_meter_pause(meter);
        return ok;
    }
    for (size_t i = 0; ok && i < count && at->answered + i <= LATENCY_WINDOWS; i++) {
        int64_t start = wall_nanoseconds();
        ok = answer_windows(self, at, at->methods[method], reassigns, ended->summaries + first + i,
                            1);
        at->found[method].latencies[at->answered + i - (at->answered > 0)] =
            wall_nanoseconds_since(start) + ended->closing[first + i];
    }
    return ok;
}

static bool time_methods(timing *self, timed_rate *at, const ended_windows *ended, size_t first,
                         size_t count)
{
    /* Otherwise the first method alone would find the caches cold. */
    bool ok = answer_windows(self, at, at->untimed, false, ended->summaries + first, count);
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
        ok = sample_stretch(self, &at->copied, at->rate, &ended);
        if (ok && self->round > 0) {
            cost_meter_resume(&at->meter);
            ok = sample_stretch(self, &at->timed, at->rate, NULL);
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
    /* A table of groups is not copied, so it must be read before the next pane changes it. */
    if (self->plan->layout.grouped && self->parts[self->part_count - 1].closes)
        return true;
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

/* Large windows make do with fewer, and small ones with fewer tuples. But a stream that starts
 * nearly empty would charge a few tuples with the closing of many windows. */
static bool has_read_enough(const timing *self)
{
    double windows = (double)self->panes - (double)self->plan->shape.panes_per_window + 1;
    double tuples = (double)self->tuples;
    bool is_typical = tuples >= (double)self->panes * self->plan->mean_pane / 2 || windows >= 5e4;
    bool is_steady = self->round == 0
                         ? windows > LATENCY_WINDOWS || (windows > 100 && tuples >= 1e5)
                         : (windows >= 50 && tuples >= 5e4) || (windows >= 2000 && is_typical);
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
            window_cost_set_latencies(&found->row, found->latencies, count);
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
    self.rows = memory_resize(NULL, cells, sizeof(double));
    self.room = front_end_room_make(plan);
    self.found = memory_new(rows, sizeof *self.found);

    bool ok = run_round(&self);
    double deadline = cpu_seconds() + patience_seconds;
    while (ok && ++self.round <= window_cost_most_repeats(work->setup) &&
           (self.round <= FEWEST_REPEATS || cpu_seconds() < deadline))
        ok = run_round(&self);
    for (size_t i = 0; ok && i < rows; i++)
        unit_emit(work, TABLE_COSTS, work->points[i / plan->listed_methods].cell,
                  &self.found[i].row);

    weir_query_destroy(self.query);
    free(self.found);
    free(self.rows);
    front_end_room_free(&self.room);
    return ok;
}
