#include "plugins/shared_object.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BACKTRACE_DEPTH = 32,
    HANDLER_STACK_BYTES = 1 << 16
};

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction before_us[LENGTH(crashes)];

static _Thread_local const char *volatile inside;
static _Thread_local size_t unflushed_at_entry;

static void say_from_handler(const char *words)
{
    if (write(STDERR_FILENO, words, strlen(words)) < 0)
        _exit(2);
}

/* The plug-in may have damaged anything, so nothing is tidied. Parts that were saved are whole. */
static _Noreturn void end_with(const char *event, const char *detail)
{
    void *frames[BACKTRACE_DEPTH];
    backtrace_symbols_fd(frames, backtrace(frames, BACKTRACE_DEPTH), STDERR_FILENO);
    const char *const words[] = {"weir: plug-in ", inside, event, detail, "\n"};
    for (size_t i = 0; i < LENGTH(words); i++)
        say_from_handler(words[i]);
    _exit(2);
}

static void on_crash(int signal_number)
{
    if (inside)
        end_with(" crashed: ", strsignal(signal_number));
    for (size_t i = 0; i < LENGTH(crashes); i++)
        sigaction(crashes[i], &before_us[i], NULL);
    raise(signal_number);
}

static void on_exit_called(void)
{
    if (inside)
        end_with(" called exit", "");
}

static void watch_for_faults(void)
{
    static bool watching;
    if (watching)
        return;
    watching = true;
    /* The first backtrace loads a library, which a signal handler must not do. */
    void *frame;
    backtrace(&frame, 1);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < LENGTH(crashes); i++)
        sigaction(crashes[i], &action, &before_us[i]);
    atexit(on_exit_called);
    /* What a plug-in prints then waits in the buffer, where it can be seen. */
    fflush(stdout);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
}

/* Endless recursion leaves the handler no stack but this one. */
static void give_thread_a_handler_stack(void)
{
    static _Thread_local char room[HANDLER_STACK_BYTES];
    static _Thread_local bool given;
    stack_t current;
    if (!given && sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    given = true;
}

void shared_object_enter(const char *name)
{
    give_thread_a_handler_stack();
    unflushed_at_entry = __fpending(stdout);
    inside = name;
}

bool shared_object_leave(void)
{
    inside = NULL;
    if (__fpending(stdout) == unflushed_at_entry)
        return true;
    if (!unflushed_at_entry)
        __fpurge(stdout);
    return false;
}

const weir_plugin *const *shared_object_open(const plugin_file *file, failure *why)
{
    watch_for_faults();
    shared_object_enter(file->name);
    void *library = dlopen(file->path, RTLD_NOW | RTLD_LOCAL);
    bool quiet = shared_object_leave();
    const weir_plugin *const *tables = library && quiet ? dlsym(library, "weir_plugins") : NULL;
    if (!library)
        failure_set(why, "plug-in %s: %s", file->name, dlerror());
    else if (!quiet)
        failure_set(why, "plug-in %s printed to standard output; use standard error", file->name);
    else if (!tables)
        failure_set(why, "plug-in %s exports no weir_plugins; list its tables in WEIR_PLUGINS",
                    file->name);
    return tables;
}
