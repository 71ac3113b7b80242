#include "util/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's three streams are files in memory: unlike pipes, they never fill. */
enum {
    STREAMS = 3
};

static void read_stream(int stream, text *content)
{
    char block[1 << 16];
    text_add(content, "");
    for (ssize_t count; (count = pread(stream, block, sizeof block, (off_t)content->length)) > 0;)
        text_add_bytes(content, block, (size_t)count);
}

static int spawn_and_wait(const char *const *arguments, const int *streams, int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child;
    int error =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return error;
    if (TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0)
        return errno;
    *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    return 0;
}

bool process_run(const char *const *arguments, const char *input, process_output *output,
                 failure *why)
{
    *output = (process_output){0};
    int streams[STREAMS], error = 0;
    for (int i = 0; i < STREAMS; i++)
        if ((streams[i] = memfd_create("weir", MFD_CLOEXEC)) < 0)
            error = errno;
    if (!error && input && pwrite(streams[0], input, strlen(input), 0) != (ssize_t)strlen(input))
        error = EFBIG;
    if (!error)
        error = spawn_and_wait(arguments, streams, &output->status);
    if (!error) {
        read_stream(streams[1], &output->out);
        read_stream(streams[2], &output->err);
    }
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    if (error == ENOENT)
        return fail(why, "%s is not installed, or not on PATH", arguments[0]);
    return !error || fail(why, "cannot start %s: %s", arguments[0], strerror(error));
}

void process_output_free(process_output *output)
{
    free(output->out.bytes);
    free(output->err.bytes);
    *output = (process_output){0};
}

void text_add_shell_word(text *self, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%";
    if (*word && !word[strspn(word, plain)]) {
        text_add(self, word);
        return;
    }
    text_add(self, "'");
    for (; *word; word++)
        text_add_bytes(self, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(self, "'");
}
