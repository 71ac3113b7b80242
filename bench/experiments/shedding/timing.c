/* The cost of each method in a running system: a shedder, a window and the method, through
 * libweir's public calls.
 *
 * The shedder and the window are timed once per rate, and each method on copies of their summaries.
 * Timing the whole for each method would bury their small differences in the noise of what they
 * share. Reading the clock is a system call, so the stream is gathered into stretches first. */
#include "experiments/shedding/engine.h"
#include "experiments/shedding/pass.h"
#include "measure/cost.h"

#include <stdlib.h>
#include <weir/kmeans.h>
#include <weir/shedder.h>
#include <weir/window.h>

enum {
    STRETCH_TUPLES = 1 << 14,
    STRETCH_PARTS = 64,
    COPIED_TUPLES = 1 << 20 /* the most that a stretch's windows should hold together */
};

/* Consecutive tuples of one pane. */
typedef struct {
    size_t count;
    double rate_factor;
    bool closes;
} stretch_part;

typedef struct {
    weir_shedder *shedder;
    weir_window *window;
} sampling;

typedef struct {
    double rate;
    sampling timed, copied;
    cost_meter meter;
    weir_method *untimed, **methods;
    cost_meter *method_meters;
    size_t answered; /* windows */
} timed_rate;

typedef struct {
    const unit *work;
    const shedding_plan *plan;
    const weir_query *query;
    arena memory;
    timed_rate *rates;
    double *rows, *kept_rows;
    size_t *kept;
    stretch_part parts[STRETCH_PARTS];
    size_t part_count, row_count;
    uint64_t tuples, panes;
} timing;

static sampling sampling_make(const timing *self, const weir_allocator *allocator)
{
    weir_shedder_options shedder = WEIR_SHEDDER_OPTIONS_INIT;
    shedder.allocator = allocator;
    shedder.seed = self->work->setup->seed;
    shedder.stream = SHEDDER_STREAM;
    weir_window_options window = WEIR_WINDOW_OPTIONS_INIT;
    window.allocator = allocator;
    window.panes = self->plan->shape.panes_per_window;
    sampling made;
    must_succeed(weir_shedder_create(&shedder, &made.shedder, NULL));
    must_succeed(weir_window_create(self->query, &window, &made.window, NULL));
    return made;
}

static void sampling_destroy(sampling self)
{
    weir_shedder_destroy(self.shedder);
    weir_window_destroy(self.window);
}

/* Making a thing counts toward its memory, but not its time. */
static void end_setup(cost_meter *meter)
{
    cost_meter_pause(meter);
    meter->seconds = 0;
}

static void start_rate(timing *self, timed_rate *started, double rate)
{
    const shedding_plan *plan = self->plan;
    started->rate = rate;
    started->copied = sampling_make(self, NULL);
    must_succeed(weir_method_create_raw(NULL, &started->untimed, NULL));
    started->methods = arena_new(&self->memory, plan->listed_methods, sizeof(weir_method *));
    started->method_meters = arena_new(&self->memory, plan->listed_methods, sizeof(cost_meter));
    cost_meter_init(&started->meter);
    cost_meter_resume(&started->meter);
    started->timed = sampling_make(self, &started->meter.memory.allocator);
    end_setup(&started->meter);
    for (size_t i = 0; i < plan->listed_methods; i++) {
        const weir_method_type *type = plan_method_type(plan, i);
        cost_meter *meter = &started->method_meters[i];
        size_t size = type->descriptor.options_size;
        weir_method_options *options =
            memcpy(arena_new(&self->memory, 1, size), plan->methods[i].options, size);
        options->allocator = &meter->memory.allocator;
        cost_meter_init(meter);
        cost_meter_resume(meter);
        must_succeed(weir_method_create(type, options, &started->methods[i], NULL));
        end_setup(meter);
    }
}

static size_t shed(const timing *self, weir_shedder *shedder, double rate, const double *rows,
                   size_t count)
{
    size_t columns = self->query->shape.columns, kept;
    if (columns == 1) {
        must_succeed(weir_shedder_filter(shedder, rate, rows, count, self->kept_rows, &kept, NULL));
        return kept;
    }
    must_succeed(weir_shedder_select(shedder, rate, count, self->kept, &kept, NULL));
    for (size_t tuple = 0; columns > 0 && tuple < kept; tuple++)
        memcpy(self->kept_rows + tuple * columns, rows + self->kept[tuple] * columns,
               columns * sizeof(double));
    return kept;
}

/* If `copies` is not NULL, it gets the windows that end; their number is returned. */
static size_t sample_stretch(const timing *self, sampling through, double base_rate,
                             weir_summary **copies)
{
    size_t copied = 0;
    const double *rows = self->rows;
    for (const stretch_part *part = self->parts; part < self->parts + self->part_count; part++) {
        double rate = drifted_rate(base_rate, part->rate_factor);
        size_t kept = shed(self, through.shedder, rate, rows, part->count);
        must_succeed(weir_window_add(through.window, rate, self->kept_rows, kept, NULL));
        rows += part->count * self->query->shape.columns;
        const weir_summary *summary = NULL;
        if (part->closes)
            must_succeed(weir_window_close(through.window, &summary, NULL));
        if (summary && copies) {
            must_succeed(weir_summary_create(self->query, &copies[copied], NULL));
            must_succeed(weir_summary_merge(copies[copied++], summary, NULL));
        }
    }
    return copied;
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

static void answer_windows(const timing *self, weir_method *method, bool reassigns,
                           weir_summary *const *summaries, size_t count)
{
    weir_answer answer = WEIR_ANSWER_INIT;
    for (size_t window = 0; window < count; window++) {
        must_succeed(weir_method_update(method, summaries[window], NULL));
        for (size_t output = 0; output < self->plan->outputs; output++)
            must_succeed(weir_method_answer(method, output, 0.05, &answer, NULL));
        if (reassigns)
            reassign(self, method, summaries[window]);
    }
}

static void time_methods(const timing *self, timed_rate *at, weir_summary *const *summaries,
                         size_t count)
{
    if (count == 0)
        return;
    /* Otherwise the first method alone would find the caches cold. */
    answer_windows(self, at->untimed, false, summaries, count);
    /* The first window allocates, so its time stands only if there is no other. */
    bool restarts = at->answered == 1;
    for (size_t i = 0; i < self->plan->listed_methods; i++) {
        cost_meter *meter = &at->method_meters[i];
        if (restarts)
            meter->seconds = 0;
        bool reassigns =
            i != self->plan->raw && string_equal(self->plan->query.descriptor->name, "kmeans");
        cost_meter_resume(meter);
        answer_windows(self, at->methods[i], reassigns, summaries, count);
        cost_meter_pause(meter);
    }
    at->answered += count;
}

static void time_stretch(timing *self)
{
    for (timed_rate *at = self->rates; at < self->rates + self->work->point_count; at++) {
        weir_summary *copies[STRETCH_PARTS];
        size_t count = sample_stretch(self, at->copied, at->rate, copies);
        cost_meter_resume(&at->meter);
        sample_stretch(self, at->timed, at->rate, NULL);
        cost_meter_pause(&at->meter);
        size_t first = at->answered == 0 && count > 0;
        time_methods(self, at, copies, first);
        time_methods(self, at, copies + first, count - first);
        while (count > 0)
            weir_summary_destroy(copies[--count]);
    }
    self->part_count = self->row_count = 0;
}

static bool is_stretch_full(const timing *self)
{
    size_t overlap = (size_t)self->plan->shape.panes_per_window;
    return self->part_count == STRETCH_PARTS || self->row_count == STRETCH_TUPLES ||
           (self->plan->aggregate->keeps_tuples && self->row_count * overlap >= COPIED_TUPLES);
}

static void gather(timing *self, const pane_piece *piece)
{
    size_t columns = self->query->shape.columns, done = 0;
    do {
        size_t left = piece->tuples.count - done, room = STRETCH_TUPLES - self->row_count;
        size_t count = left < room ? left : room;
        double *end = self->rows + self->row_count * columns;
        memmove(end, batch_rows(&piece->tuples, columns, done, count, end),
                count * columns * sizeof(double));
        self->parts[self->part_count++] =
            (stretch_part){count, piece->rate_factor, piece->closes && count == left};
        self->row_count += count;
        done += count;
        if (is_stretch_full(self))
            time_stretch(self);
    } while (done < piece->tuples.count);
    self->tuples += piece->tuples.count;
    self->panes += piece->closes;
}

static double windows_ended(const timing *self)
{
    return (double)self->panes - (double)self->plan->shape.panes_per_window + 1;
}

/* Large windows make do with fewer, and small ones with fewer tuples. */
static bool is_steady(const timing *self)
{
    double windows = windows_ended(self), tuples = (double)self->tuples;
    return (windows >= 50 && tuples >= 5e4) || (windows >= 1 && tuples >= 2e6) || windows >= 2000;
}

static void emit_rate(const timing *self, const timed_rate *at, int64_t cell)
{
    cost_row shared = cost_meter_read(&at->meter, NULL, self->tuples);
    for (size_t i = 0; i < self->plan->listed_methods; i++) {
        cost_row row =
            cost_meter_read(&at->method_meters[i], self->plan->methods[i].label, self->tuples);
        /* Later on there is an update for every pane. */
        row.ns_per_tuple *=
            quotient((double)self->panes, (double)(at->answered - (at->answered > 1)));
        row.ns_per_tuple += shared.ns_per_tuple;
        row.bytes += shared.bytes;
        row.bytes_peak += shared.bytes_peak;
        row.bytes_jemalloc += shared.bytes_jemalloc;
        unit_emit(self->work, TABLE_COSTS, cell, &row);
    }
}

bool emit_costs(const unit *work, failure *why)
{
    const shedding_stream *shared = work->stream;
    timing self = {.work = work, .plan = work->state, .query = shared->query};
    pane_reader *reader = panes_read(shared->source, 0, &self.plan->shape, why);
    if (!reader)
        return false;
    size_t cells = STRETCH_TUPLES * self.query->shape.columns + 1;
    self.rows = memory_resize(NULL, 2 * cells, sizeof(double));
    self.kept_rows = self.rows + cells;
    self.kept = memory_resize(NULL, STRETCH_TUPLES, sizeof *self.kept);
    self.rates = arena_new(&self.memory, work->point_count, sizeof *self.rates);
    for (size_t i = 0; i < work->point_count; i++)
        start_rate(&self, &self.rates[i], work->points[i].knobs[KNOB_RATE]);

    pane_piece piece = {0};
    bool ok = true;
    while (!(piece.closes && is_steady(&self)) && (ok = panes_next(reader, &piece, why)) &&
           !piece.ended)
        gather(&self, &piece);
    time_stretch(&self);

    for (size_t rate = 0; rate < work->point_count; rate++) {
        timed_rate *at = &self.rates[rate];
        emit_rate(&self, at, work->points[rate].cell);
        for (size_t i = 0; i < self.plan->listed_methods; i++)
            weir_method_destroy(at->methods[i]);
        weir_method_destroy(at->untimed);
        sampling_destroy(at->timed);
        sampling_destroy(at->copied);
    }
    panes_close(reader);
    free(self.rows);
    free(self.kept);
    arena_free(&self.memory);
    return ok;
}
