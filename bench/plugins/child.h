/* The processes of a plug-in that is a program, and the frames that cross their pipes.
 * docs/protocol.md describes both. */
#ifndef BENCH_PLUGINS_CHILD_H
#define BENCH_PLUGINS_CHILD_H

#include "plugins/plugins.h"

#include <sys/uio.h>

enum {
    PROTOCOL_VERSION = 1
};

typedef struct child child;

/* A process of that file for this thread alone, until as many releases as claims. It starts one if
 * none is idle. All end when the program does, however it ends. */
child *child_claim(const plugin_file *file, weir_error *error);
void child_release(child *self);

/* What it said of itself as it started, in JSON. */
const char *child_description(const child *self);

/* A number that none of its other states has. */
uint32_t child_new_state(child *self);

/* Good until the child's next call. `bytes` is aligned for doubles. */
typedef struct {
    const void *bytes;
    size_t length;
} child_reply;

/* Sends a frame made of at most eight pieces, and waits for the answer unless `reply` is NULL. The
 * CPU time that the child took is charged to this thread. */
weir_status child_call(child *self, const char verb[4], uint32_t state, const struct iovec *pieces,
                       size_t piece_count, child_reply *reply, weir_error *error);

#endif
