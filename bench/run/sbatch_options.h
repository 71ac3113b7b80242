/* A user's options for sbatch, sorted by which of a run's two jobs each can go to. */
#ifndef BENCH_RUN_SBATCH_OPTIONS_H
#define BENCH_RUN_SBATCH_OPTIONS_H

#include "util/memory.h"

typedef enum {
    FOR_BOTH,
    FOR_FIRST, /* the array, or the merge if no shard is left to compute */
    FOR_MERGE
} sbatch_audience;

typedef struct {
    const char *word;
    sbatch_audience audience;
} sbatch_word;

typedef struct {
    sbatch_word *words;
    size_t count;
    size_t throttle; /* from --array=0-39%4; 0 for none */
} sbatch_options;

/* Refuses what would keep either job from being submitted as weir needs it. */
bool sbatch_options_read(arena *memory, char *const *given, size_t count, size_t shards,
                         sbatch_options *sorted, failure *why);

#endif
