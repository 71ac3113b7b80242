/* A lock between runs, held on a file that exists only for that. */
#ifndef BENCH_UTIL_LOCK_H
#define BENCH_UTIL_LOCK_H

#include "util/failure.h"

/* Makes missing folders, and waits while another run has the lock, with a note that names
 * `guarded`. Returns a descriptor, or -1. On a file system with no locks it excludes nobody. */
int lock_take(const char *path, const char *guarded, failure *why);

/* Removes the file too. */
void lock_release(const char *path, int descriptor);

#endif
