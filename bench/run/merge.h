#ifndef BENCH_RUN_MERGE_H
#define BENCH_RUN_MERGE_H

#include "util/failure.h"

#include <stddef.h>

/* Joins every shard of one experiment into what a single run would have made. Needs no inputs. */
bool shards_merge(char *const *paths, size_t count, const char *output_path, const char *command,
                  failure *why);

#endif
