#ifndef BENCH_UTIL_PARALLEL_H
#define BENCH_UTIL_PARALLEL_H

#include "util/failure.h"

#include <stddef.h>

/* The cores that this process may use. */
size_t parallel_cores(void);

/* Starts job 0, 1, ... in order on up to `threads` threads, and no more after one fails.
 * `why` is that of the first failed job. */
bool parallel_run(size_t jobs, size_t threads,
                  bool (*job)(void *context, size_t index, failure *why), void *context,
                  failure *why);

#endif
