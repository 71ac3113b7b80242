/* Which program this is, and what it runs on. */
#ifndef BENCH_UTIL_IDENTITY_H
#define BENCH_UTIL_IDENTITY_H

#include "util/memory.h"

/* The Makefile writes these. The hash is of the compiled code. */
extern const char build_commit[], build_hash[];

const char *program_path(arena *memory);
const char *processor_name(arena *memory);

#endif
