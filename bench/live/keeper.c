#include "live/keeper.h"

#include "live/state.h"
#include "measure/cost.h"
#include "util/files.h"
#include "util/lock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A run that is killed outright loses the rows of a few seconds, or more if saving is slow: it
 * should take no more than a twentieth of the time. */
static const double least_seconds_between = 5, rest_per_save = 20;

/* A run that cannot print, as its reader has stalled, must still stop when it is told to. */
enum {
    MOST_SECONDS_TO_STOP = 10
};

/* The signal that tells the watching thread that it is no longer needed. */
#define END_OF_RUN SIGRTMIN

struct state_keeper {
    const char *path;
    char *lock_path; /* against other runs, whose rows this one's state would lack */
    int file_lock;
    live_stream *stream;
    text saved;
    double due;
    pthread_mutex_t lock; /* on the stream */
    bool is_closed;
    sigset_t stops, mask_before;
    pthread_t watcher;
};

static bool blame_file(const state_keeper *self, failure *why)
{
    return fail(why, "--state %s: %s", self->path, why->message);
}

static bool flush_lines(const live_stream *stream, failure *why)
{
    FILE *out = stream->setting->out;
    return (fflush(out) == 0 && !ferror(out)) || fail(why, "standard output: %s", strerror(errno));
}

static bool capture(state_keeper *self, failure *why)
{
    return state_save(self->stream, &self->saved, why) || blame_file(self, why);
}

static bool publish(const state_keeper *self, failure *why)
{
    return file_publish(self->path, self->saved.bytes, self->saved.length, why);
}

/* The run itself may be waiting on a pipe, with half a line read, so this thread does the saving.
 */
static void *watch_signals(void *context)
{
    state_keeper *self = context;
    int stop;
    if (sigwait(&self->stops, &stop) || stop == END_OF_RUN)
        return NULL;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += MOST_SECONDS_TO_STOP;
    failure why;
    if (pthread_mutex_timedlock(&self->lock, &deadline) == 0 && !self->is_closed &&
        !(capture(self, &why) && publish(self, &why))) {
        say_note("%s", why.message);
        _exit(2);
    }
    lock_release(self->lock_path, self->file_lock);
    pthread_sigmask(SIG_UNBLOCK, &self->stops, NULL);
    signal(stop, SIG_DFL);
    raise(stop);
    return NULL;
}

/* A signal that the run was told to ignore, as by nohup, stays ignored. */
static void start_watching(state_keeper *self)
{
    const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&self->stops);
    sigaddset(&self->stops, END_OF_RUN);
    for (size_t i = 0; i < LENGTH(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&self->stops, stops[i]);
    }
    pthread_mutex_init(&self->lock, NULL);
    pthread_mutex_lock(&self->lock);
    pthread_sigmask(SIG_BLOCK, &self->stops, &self->mask_before);
    if (pthread_create(&self->watcher, NULL, watch_signals, self))
        memory_exhausted();
}

static bool load(state_keeper *self, failure *why)
{
    struct stat facts;
    if (stat(self->path, &facts) != 0)
        return true;
    if (!S_ISREG(facts.st_mode))
        return fail(why, "--state %s: it is not a plain file", self->path);
    if (facts.st_size > MAX_STATE_BYTES)
        return fail(why, "--state %s: it is over the limit of %g GB", self->path,
                    MAX_STATE_BYTES / 1e9);
    return file_read(self->path, MAX_STATE_BYTES, &self->saved, why) &&
           (!self->saved.length ||
            state_load(self->stream, self->saved.bytes, self->saved.length, why) ||
            blame_file(self, why));
}

static bool lock_file(state_keeper *self, failure *why)
{
    const char *slash = strrchr(self->path, '/'), *name = slash ? slash + 1 : self->path;
    self->lock_path =
        string_printf("%.*s.%s.weir-lock", (int)(name - self->path), self->path, name);
    self->file_lock = lock_take(self->lock_path, self->path, why);
    return self->file_lock >= 0 || blame_file(self, why);
}

static void destroy(state_keeper *self)
{
    if (self->file_lock >= 0)
        lock_release(self->lock_path, self->file_lock);
    free(self->lock_path);
    free(self->saved.bytes);
    free(self);
}

state_keeper *keeper_open(const char *path, live_stream *stream, failure *why)
{
    state_keeper *self = memory_new(1, sizeof *self);
    *self = (state_keeper){.path = path, .stream = stream};
    stream->has_state = true;
    /* Saving once shows, before any row is read, whether the method can be saved. */
    if (!lock_file(self, why) || !load(self, why) || !capture(self, why) ||
        !file_check_writable(path, why)) {
        destroy(self);
        return NULL;
    }
    drafts_remove(path);
    self->due = wall_seconds() + least_seconds_between;
    start_watching(self);
    return self;
}

bool keeper_rest(state_keeper *self, live_stream *stream, failure *why)
{
    if (!flush_lines(stream, why))
        return false;
    if (!self)
        return true;
    double start = wall_seconds();
    if (start >= self->due) {
        if (!capture(self, why) || !publish(self, why))
            return false;
        double end = wall_seconds();
        self->due = end + fmax(least_seconds_between, rest_per_save * (end - start));
    }
    pthread_mutex_unlock(&self->lock);
    return true;
}

void keeper_resume(state_keeper *self)
{
    if (self)
        pthread_mutex_lock(&self->lock);
}

bool keeper_finish(state_keeper *self, live_stream *stream, failure *why)
{
    if ((self && !capture(self, why)) || !stream_finish(stream, why) || !flush_lines(stream, why))
        return false;
    if (!self)
        return true;
    state_mark_printed(stream, &self->saved);
    return publish(self, why);
}

void keeper_close(state_keeper *self)
{
    if (!self)
        return;
    self->is_closed = true;
    pthread_mutex_unlock(&self->lock);
    pthread_kill(self->watcher, END_OF_RUN);
    pthread_join(self->watcher, NULL);
    pthread_sigmask(SIG_SETMASK, &self->mask_before, NULL);
    pthread_mutex_destroy(&self->lock);
    destroy(self);
}
