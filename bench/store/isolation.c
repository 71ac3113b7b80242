#include "store/isolation.h"

#include "store/hdf5_guard.h"

#include <errno.h>
#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Far more than the chunks and caches of any sound result take. */
static const rlim_t most_further_bytes = (rlim_t)1 << 30;

static void limit_memory(void)
{
    char pages[32] = "";
    FILE *sizes = fopen("/proc/self/statm", "re");
    struct rlimit limit;
    if (sizes && fgets(pages, sizeof pages, sizes) && getrlimit(RLIMIT_AS, &limit) == 0) {
        rlim_t most = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + most_further_bytes;
        limit.rlim_cur = most < limit.rlim_cur ? most : limit.rlim_cur;
        setrlimit(RLIMIT_AS, &limit);
    }
    if (sizes)
        fclose(sizes);
}

bool isolated_start(void (*serve)(int socket, const void *context), const void *context,
                    isolated *started, failure *why)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(why, "cannot start a process to read results: %s", strerror(errno));
    hdf5_enter();
    *started = (isolated){fork(), ends[0]};
    int error = errno;
    if (started->process == 0) {
        /* It holds no lock or pipe of its parent's, and crashes in silence. */
        dup2(ends[1], STDIN_FILENO);
        closefrom(STDIN_FILENO + 1);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        limit_memory();
        H5PLset_loading_state(0); /* a file can name a filter to load */
        serve(STDIN_FILENO, context);
        _exit(0);
    }
    hdf5_leave();
    close(ends[1]);
    if (started->process > 0)
        return true;
    close(ends[0]);
    return fail(why, "cannot start a process to read results: %s", strerror(error));
}

void isolated_end(const isolated *self)
{
    close(self->socket);
    kill(self->process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(self->process, NULL, 0));
}

void isolated_allow(long seconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

bool socket_send(int socket, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(socket, (const char *)bytes + done, count - done, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

bool socket_receive(int socket, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t got =
            TEMP_FAILURE_RETRY(recv(socket, (char *)bytes + done, count - done, MSG_WAITALL));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}
