#include "plugins/child.h"

#include "measure/cost.h"
#include "plugins/complain.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_FRAME_BYTES (UINT64_C(1) << 32)

enum {
    MAX_PIECES = 8,
    LIFELINE_FD = 9,
    PIPE_BYTES = 1 << 20,     /* the most that Linux gives a user, by default */
    GRACE_MILLISECONDS = 1000 /* for a child to end by itself */
};

/* bench/python/weir/plugin.py; plugins.mk builds it in. */
extern const char python_runtime[];

typedef struct {
    char verb[4];
    uint32_t state;
    uint64_t length;
} frame_head;

struct child {
    const plugin_file *file;
    struct stat file_at_start;
    pid_t process; /* 0 once it has ended */
    int requests, replies, lifeline;
    clockid_t cpu_clock;
    double cpu_charged;
    char *description;
    char *frame; /* the latest that it sent */
    size_t frame_capacity;
    uint32_t states_made;
    weir_error ending; /* why it ended */
    pthread_t user;
    size_t claims;
    child *next;
};

static pthread_mutex_t children_lock = PTHREAD_MUTEX_INITIALIZER;
static child *children;

/* Returns its wait status. */
static int stop(child *self, int grace_milliseconds)
{
    int status = 0;
    close(self->requests);
    close(self->replies);
    pid_t ended = 0;
    for (int waited = 0; !ended && waited < grace_milliseconds; waited++)
        if (!(ended = waitpid(self->process, &status, WNOHANG)))
            usleep(1000);
    kill(-self->process, SIGKILL);
    if (!ended)
        TEMP_FAILURE_RETRY(waitpid(self->process, &status, 0));
    close(self->lifeline);
    self->process = 0;
    return status;
}

/* Those still at work belong to other threads, and are left to their lifelines. */
static void stop_idle_children(void)
{
    pthread_mutex_lock(&children_lock);
    for (child *each = children; each; each = each->next)
        if (each->process && !each->claims)
            stop(each, GRACE_MILLISECONDS);
    pthread_mutex_unlock(&children_lock);
}

/* Ends a child whose pipe can no longer be trusted. `self->ending` says why. */
static weir_status abandon(child *self, weir_error *error)
{
    if (self->process)
        stop(self, 0);
    *error = self->ending;
    return error->status;
}

static weir_status report_end(child *self, weir_error *error)
{
    int status = stop(self, GRACE_MILLISECONDS);
    if (WIFSIGNALED(status))
        complain(&self->ending, "its process crashed: %s", strsignal(WTERMSIG(status)));
    else
        complain(&self->ending, "its process ended, with status %d", WEXITSTATUS(status));
    return abandon(self, error);
}

/* Reads until the frame buffer holds `wanted` bytes; false at the end of the pipe. */
static bool read_until(child *self, size_t *held, size_t wanted)
{
    while (*held < wanted) {
        /* It grows with what arrives, so a wild length costs nothing. */
        self->frame = memory_reserve(self->frame, &self->frame_capacity, *held + (1 << 16), 1);
        ssize_t count = TEMP_FAILURE_RETRY(
            read(self->replies, self->frame + *held, self->frame_capacity - *held - 1));
        if (count <= 0)
            return false;
        *held += (size_t)count;
        self->frame[*held] = '\0';
    }
    return true;
}

static weir_status report_print(child *self, const char *printed, weir_error *error)
{
    complain(&self->ending,
             "it printed '%.*s' to standard output, which carries the protocol; use standard error",
             (int)strnlen(printed, 60), printed);
    return abandon(self, error);
}

/* The first line is the message. The rest is a traceback, and every thread would have the same. */
static weir_status report_failure(const char *words, weir_error *error)
{
    static atomic_flag traced = ATOMIC_FLAG_INIT;
    size_t line = strcspn(words, "\n");
    if (words[line] && !atomic_flag_test_and_set(&traced))
        fputs(words + line + 1, stderr);
    return complain(error, "%.*s", (int)line, words);
}

static weir_status receive(child *self, const char verb[4], frame_head *head, weir_error *error)
{
    size_t held = 0;
    if (!read_until(self, &held, 1))
        return report_end(self, error);
    /* A short print must not leave us waiting for the rest of a head. */
    size_t known = held < 4 ? held : 4;
    if (memcmp(self->frame, verb, known) != 0 && memcmp(self->frame, "fail", known) != 0)
        return report_print(self, self->frame, error);
    if (!read_until(self, &held, sizeof *head))
        return report_end(self, error);
    memcpy(head, self->frame, sizeof *head);
    if (head->length > MAX_FRAME_BYTES)
        return report_print(self, self->frame, error);
    size_t whole = sizeof *head + head->length;
    if (!read_until(self, &held, whole))
        return report_end(self, error);
    if (held > whole)
        return report_print(self, self->frame + whole, error);
    return memcmp(head->verb, verb, 4) != 0 ? report_failure(self->frame + sizeof *head, error)
                                            : WEIR_OK;
}

static bool send_all(int pipe_end, struct iovec *pieces, size_t count)
{
    while (count) {
        ssize_t sent = TEMP_FAILURE_RETRY(writev(pipe_end, pieces, (int)count));
        if (sent < 0)
            return false;
        size_t left = (size_t)sent;
        for (; count && left >= pieces->iov_len; pieces++, count--)
            left -= pieces->iov_len;
        if (count)
            *pieces = (struct iovec){(char *)pieces->iov_base + left, pieces->iov_len - left};
    }
    return true;
}

/* The CPU seconds that it has taken since the last call. */
static double cpu_taken(child *self)
{
    struct timespec now;
    if (clock_gettime(self->cpu_clock, &now) != 0)
        return 0;
    double before = self->cpu_charged;
    self->cpu_charged = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    return self->cpu_charged - before;
}

weir_status child_call(child *self, const char verb[4], uint32_t state, const struct iovec *pieces,
                       size_t piece_count, child_reply *reply, weir_error *error)
{
    if (!self->process)
        return abandon(self, error);
    frame_head head = {.state = state};
    memcpy(head.verb, verb, sizeof head.verb);
    struct iovec frame[1 + MAX_PIECES] = {{&head, sizeof head}};
    for (size_t i = 0; i < piece_count; i++) {
        frame[1 + i] = pieces[i];
        head.length += pieces[i].iov_len;
    }
    if (!send_all(self->requests, frame, 1 + piece_count))
        return report_end(self, error);
    if (!reply)
        return WEIR_OK;
    weir_status status = receive(self, "okay", &head, error);
    if (status)
        return status;
    *reply = (child_reply){self->frame + sizeof head, head.length};
    cost_charge(cpu_taken(self));
    return WEIR_OK;
}

/* A pipe that nobody writes. When its last writer goes, as it does however the program ends, the
 * kernel kills the child's process group. Unlike a parent-death signal it outlives this thread. */
static void tie_lifeline(int read_end, pid_t process)
{
    fcntl(read_end, F_SETOWN, -process);
    fcntl(read_end, F_SETSIG, SIGKILL);
    fcntl(read_end, F_SETFL, O_ASYNC);
}

/* Returns an errno. */
static int spawn(child *self, const char *const *arguments)
{
    enum {
        REQUESTS,
        REPLIES,
        LIFELINE,
        PIPES
    };
    int ends[PIPES][2] = {{-1, -1}, {-1, -1}, {-1, -1}}, problem = 0;
    for (int i = 0; i < PIPES; i++)
        if (pipe2(ends[i], O_CLOEXEC) != 0)
            problem = errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[REQUESTS][0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[REPLIES][1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[LIFELINE][0], LIFELINE_FD);
    /* In a group of its own it does not see Ctrl-C, and its own children end with it. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if (!problem)
        problem = posix_spawnp(&self->process, arguments[0], &actions, &attributes,
                               (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);

    self->requests = ends[REQUESTS][1];
    self->replies = ends[REPLIES][0];
    self->lifeline = ends[LIFELINE][1];
    if (problem) {
        self->process = 0;
        close(self->requests);
        close(self->replies);
        close(self->lifeline);
    } else {
        tie_lifeline(ends[LIFELINE][0], self->process);
        fcntl(self->requests, F_SETPIPE_SZ, PIPE_BYTES);
        clock_getcpuclockid(self->process, &self->cpu_clock);
    }
    close(ends[REQUESTS][0]);
    close(ends[REPLIES][1]);
    close(ends[LIFELINE][0]);
    return problem;
}

static weir_status start(child *self, weir_error *error)
{
    const char *path = self->file->path, *chosen = getenv("WEIR_PYTHON");
    const char *python = chosen && *chosen ? chosen : "python3";
    bool is_python = string_ends_with(path, ".py");
    int problem = spawn(self, is_python ? (const char *[]){python, "-c", python_runtime, path, NULL}
                                        : (const char *[]){path, NULL});
    if (problem && is_python)
        return complain(error, "cannot start %s: %s; set WEIR_PYTHON to a Python that has NumPy",
                        python, strerror(problem));
    if (problem)
        return complain(error,
                        "cannot start it: %s; a plug-in is a .py file, a .so file or a program",
                        strerror(problem));
    frame_head head = {0};
    weir_status status = receive(self, "weir", &head, error);
    if (!status && head.state != PROTOCOL_VERSION)
        status = complain(error, "it speaks version %u of the protocol, and this weir version %d",
                          head.state, PROTOCOL_VERSION);
    if (status) {
        self->ending = *error;
        return abandon(self, error);
    }
    self->description = string_printf("%s", self->frame + sizeof head);
    cpu_taken(self); /* starting is no part of any component's time */
    return WEIR_OK;
}

/* A later process would run other code than the hash in the provenance stands for. */
static bool was_edited(const child *fresh)
{
    for (const child *each = children; each; each = each->next)
        if (each->file == fresh->file &&
            memcmp(&each->file_at_start.st_mtim, &fresh->file_at_start.st_mtim,
                   sizeof(struct timespec)) != 0)
            return true;
    return false;
}

static child *find_usable(const plugin_file *file)
{
    child *idle = NULL;
    for (child *each = children; each; each = each->next) {
        if (each->file != file)
            continue;
        if (each->claims && pthread_equal(each->user, pthread_self()))
            return each;
        if (!each->claims && each->process)
            idle = each;
    }
    return idle;
}

/* Unlike an ignored signal, a handled one is reset for the programs that we start. */
static void on_closed_pipe(int signal_number)
{
    (void)signal_number;
}

child *child_claim(const plugin_file *file, weir_error *error)
{
    pthread_mutex_lock(&children_lock);
    if (!children) {
        atexit(stop_idle_children);
        signal(SIGPIPE, on_closed_pipe);
    }
    child *found = find_usable(file);
    bool is_new = !found, edited = false;
    if (is_new) {
        found = memory_new(1, sizeof *found);
        *found = (child){.file = file, .next = children};
        stat(file->path, &found->file_at_start);
        edited = was_edited(found);
        children = found;
    }
    found->user = pthread_self();
    found->claims++;
    pthread_mutex_unlock(&children_lock);

    if (edited)
        complain(error, "its file was edited during the run; run again");
    if (edited || (is_new && start(found, error))) {
        child_release(found);
        return NULL;
    }
    return found;
}

void child_release(child *self)
{
    pthread_mutex_lock(&children_lock);
    self->claims--;
    pthread_mutex_unlock(&children_lock);
}

const char *child_description(const child *self)
{
    return self->description;
}

uint32_t child_new_state(child *self)
{
    return ++self->states_made;
}
