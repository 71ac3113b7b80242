/* HDF5 trusts the file that it reads: one wrong bit can make it crash, loop, or ask for all the
 * memory there is. So a result, which may come from anyone, is read in a child process. */
#ifndef BENCH_STORE_ISOLATION_H
#define BENCH_STORE_ISOLATION_H

#include "util/failure.h"

#include <stddef.h>
#include <sys/types.h>

typedef struct {
    pid_t process;
    int socket;
} isolated;

/* The child calls `serve`, which may use HDF5 freely, and ends. */
bool isolated_start(void (*serve)(int socket, const void *context), const void *context,
                    isolated *started, failure *why);
void isolated_end(const isolated *self);

/* In the child: ends it if what follows takes more than this much processor time. */
void isolated_allow(long seconds);

/* False once the other side has ended. */
bool socket_send(int socket, const void *bytes, size_t count);
bool socket_receive(int socket, void *bytes, size_t count);

#endif
