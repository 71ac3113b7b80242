/* A run as a Slurm job array of shards, with a job that merges them. */
#ifndef BENCH_RUN_SLURM_H
#define BENCH_RUN_SLURM_H

#include "experiments/kind.h"
#include "store/result.h"

typedef struct {
    size_t shards;
    const char *run; /* the arguments that every shard's `weir run` shares, quoted for a shell */
    const kind *kind;
    const char *output;
    const char *plots; /* NULL for none */
    size_t threads;    /* 0 for the CPUs that Slurm gives a task */
    size_t throttle;   /* the most shards at once; 0 for any number */
    bool force;
    char *const *options; /* the user's, for sbatch */
    size_t option_count;
} slurm_order;

/* Submits the shards that OUTPUT.shards/ lacks. `described` is from provenance_record. */
bool slurm_submit(const slurm_order *order, const result *described, failure *why);

#endif
