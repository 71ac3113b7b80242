/* Follows a recipe, a frame at a time:
 *
 *     arrivals or the file -> drawn columns -> order -> drift -> where -> deletions -> checks */
#ifndef BENCH_SOURCES_PIPELINE_RUN_H
#define BENCH_SOURCES_PIPELINE_RUN_H

#include "sources/pipeline/plan.h"

/* Each use of randomness in a stream has a seed of its own. New ones go last. */
typedef enum {
    SEED_ARRIVALS,
    SEED_COLUMNS,
    SEED_JOINT,
    SEED_KEYS,
    SEED_TIES,
    SEED_DRIFT,
    SEED_DRIFTED_TUPLES,
    SEED_DELETIONS
} seed_role;

uint64_t stream_seed(const recipe *plan, int64_t trial, seed_role role);

/* The random states of the column of this name. */
dice column_dice(const char *name, uint64_t seed, uint64_t joint_seed);

typedef struct producer producer;

producer *producer_create(const recipe *plan, int64_t trial, failure *why);
void producer_destroy(producer *self); /* accepts NULL */

/* `rows` has the recipe's shape and room for FRAME_ROWS. It is left empty at the end. */
bool producer_next(producer *self, frame *rows, failure *why);

#endif
