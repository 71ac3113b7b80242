/* A thread takes a unit of the earliest stream that is open. If there is none it opens the next
 * stream rather than wait, so no more streams are open than there are threads. */
#include "run/execute.h"

#include "run/progress.h"
#include "run/row_sink.h"
#include "util/parallel.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    size_t next, end; /* among the plan's units */
    size_t unfinished;
    bool open;
    void *shared;
} stream_work;

typedef struct {
    const plan *plan;
    row_store *store;
    stream_work *streams;
    size_t stream_count;
    size_t first_busy, first_unopened;
    bool failed;
    pthread_mutex_t lock;
    pthread_cond_t opened;

    pthread_mutex_t receiving; /* guards the rest */
    unit_receiver receive;
    void *context;
    progress bar;
} schedule;

static void close_stream(const schedule *self, stream_work *stream)
{
    if (stream->open && self->plan->grid.kind->close_stream)
        self->plan->grid.kind->close_stream(stream->shared);
    stream->open = false;
}

static bool run_unit(schedule *self, size_t index, const void *shared, failure *why)
{
    const planned_unit *planned = &self->plan->units[index];
    const grid *cells = &self->plan->grid;
    point *points = memory_new(planned->point_count, sizeof *points);
    for (size_t i = 0; i < planned->point_count; i++) {
        int64_t cell = cells->points[planned->points[i]];
        points[i].cell = planned->owner->cell + cell;
        for (size_t k = 0; k < cells->knob_count; k++)
            points[i].knobs[k] = cells->knobs[k].values[knob_index(&cells->knobs[k], cell)];
    }
    struct row_sink *sink = row_sink_create(self->store, cells);
    row_sink_want(sink, self->plan->wanted.setups[planned->setup].labels, planned->strands);
    row_index rows = {0};
    unit work = {
        .setup = &planned->owner->setup,
        .state = planned->owner->work.state,
        .stream = shared,
        .points = points,
        .point_count = planned->point_count,
        .first_trial = planned->first_trial,
        .trial_count = planned->trial_count,
        .rows = sink,
    };
    bool done = cells->kind->run(&work, why) && row_sink_take(sink, &rows, why);
    row_sink_destroy(sink);
    if (done) {
        pthread_mutex_lock(&self->receiving);
        done = self->receive(self->context, planned, &rows, why);
        progress_add(&self->bar, planned->seconds);
        pthread_mutex_unlock(&self->receiving);
    }
    row_index_free(&rows);
    free(points);
    return done;
}

/* The next three are called with the lock held. */

static bool take_unit(schedule *self, stream_work *stream, failure *why)
{
    size_t index = stream->next++;
    pthread_mutex_unlock(&self->lock);
    bool done = run_unit(self, index, stream->shared, why);
    pthread_mutex_lock(&self->lock);
    if (--stream->unfinished == 0)
        close_stream(self, stream);
    return done;
}

static bool open_next_stream(schedule *self, failure *why)
{
    const kind *owner = self->plan->grid.kind;
    stream_work *stream = &self->streams[self->first_unopened++];
    const planned_setup *first = self->plan->units[stream->next].owner;
    pthread_mutex_unlock(&self->lock);
    bool open = !owner->open_stream ||
                owner->open_stream(&first->setup, first->work.state, &stream->shared, why);
    pthread_mutex_lock(&self->lock);
    stream->open = open;
    pthread_cond_broadcast(&self->opened);
    return open;
}

static stream_work *find_ready_stream(schedule *self)
{
    while (self->first_busy < self->stream_count &&
           self->streams[self->first_busy].next == self->streams[self->first_busy].end)
        self->first_busy++;
    for (size_t i = self->first_busy; i < self->first_unopened; i++)
        if (self->streams[i].open && self->streams[i].next < self->streams[i].end)
            return &self->streams[i];
    return NULL;
}

static bool work_until_done(void *context, size_t thread, failure *why)
{
    (void)thread;
    schedule *self = context;
    bool well = true;
    pthread_mutex_lock(&self->lock);
    while (well && !self->failed) {
        stream_work *ready = find_ready_stream(self);
        if (ready)
            well = take_unit(self, ready, why);
        else if (self->first_unopened < self->stream_count)
            well = open_next_stream(self, why);
        else if (self->first_busy < self->stream_count)
            pthread_cond_wait(&self->opened, &self->lock);
        else
            break;
    }
    self->failed |= !well;
    pthread_mutex_unlock(&self->lock);
    return well;
}

bool execute_units(const plan *work, row_store *store, size_t threads, unit_receiver receive,
                   void *context, failure *why)
{
    schedule self = {
        .plan = work,
        .store = store,
        .streams = memory_new(work->stream_count, sizeof *self.streams),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .opened = PTHREAD_COND_INITIALIZER,
        .receiving = PTHREAD_MUTEX_INITIALIZER,
        .receive = receive,
        .context = context,
    };
    for (size_t i = 0; i < work->unit_count; i++) {
        if (!i || work->units[i].owner->stream != work->units[i - 1].owner->stream)
            self.streams[self.stream_count++].next = i;
        self.streams[self.stream_count - 1].end = i + 1;
        self.streams[self.stream_count - 1].unfinished++;
    }

    threads = threads < work->unit_count ? threads : work->unit_count;
    self.bar = progress_start(work->seconds);
    bool done = parallel_run(threads, threads, work_until_done, &self, why);
    progress_end(&self.bar);
    for (size_t i = 0; i < self.stream_count; i++)
        close_stream(&self, &self.streams[i]);
    free(self.streams);
    return done;
}
