/* A FILE that gathers what is written to it. It must not move while it is open. */
#ifndef BENCH_REPORT_MEMORY_STREAM_H
#define BENCH_REPORT_MEMORY_STREAM_H

#include <stdio.h>

typedef struct {
    FILE *file;
    char *bytes;
    size_t length;
} memory_stream;

FILE *memory_stream_open(memory_stream *self);
char *memory_stream_close(memory_stream *self); /* all that was written, to free() */

#endif
