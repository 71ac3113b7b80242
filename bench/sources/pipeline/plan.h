/* How to make a source's tuples. resolve.h writes a plan, and run.h follows it. */
#ifndef BENCH_SOURCES_PIPELINE_PLAN_H
#define BENCH_SOURCES_PIPELINE_PLAN_H

#include "sources/catalog.h"
#include "sources/generate/arrivals.h"
#include "sources/where.h"

#define NO_COLUMN SIZE_MAX
#define MAX_TUPLES 1e11

typedef enum {
    ORDER_RANDOM,
    ORDER_ASCENDING,
    ORDER_DESCENDING,
    ORDER_TIED
} value_order;

/* The keys of `generate`. Those that are not given are 0 or NULL. */
typedef struct {
    int64_t duration, tuples;
    const config_node *arrivals, *values, *columns, *keys, *weights;
    value_order order;
    double deletions;
    bool per_trial;
} generate_options;

extern const weir_descriptor generate_descriptor;

/* A numeric column in use. The plan's column i is number i of a frame. */
typedef struct {
    const char *name;
    enum {
        ORIGIN_READ,
        ORIGIN_DRAWN,
        ORIGIN_TIME, /* a copy of the time, in seconds */
        ORIGIN_KEY   /* a copy of the key */
    } origin;
    distribution drawn;
    bool is_value; /* drift of values applies, unless it names a column */
} plan_column;

typedef struct {
    where_condition condition;
    size_t *columns; /* for each clause */
} plan_test;

typedef struct {
    const config_node *config;
    source_request request; /* without its arrays */
    generate_options generate;
    source_facts facts; /* all that is known before a tuple is made */

    const spool *file;         /* NULL if the arrivals are generated */
    const group_names *groups; /* of the file */
    uint64_t digest;           /* likewise */
    component arrivals;
    int64_t origin; /* where drift's clock starts */

    frame_shape shape;
    plan_column *columns;
    size_t *outputs; /* the columns of a batch's `values` */
    size_t output_count;
    size_t lead; /* the first value, which orders and keys follow */
    size_t weight;
    key_law keys; /* its type is NULL unless keys are drawn */

    /* Of a generated stream; a file's reader does its own. */
    plan_test where, *conditions; /* the filter is the last condition */
    size_t *group_columns, group_column_count;

    drift_schedule drift;
    bool keeps_values; /* nothing changes the file's values, so their remainders hold */
    bool is_plain;     /* the file's tuples are the stream, as they are */
} stream_plan;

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

uint64_t stream_seed(const stream_plan *plan, int64_t trial, seed_role role);

/* The random states of the column of this name. */
dice column_dice(const char *name, uint64_t seed, uint64_t joint_seed);

/* A generated group is its columns' whole numbers side by side, each in this many bits. */
static inline size_t plan_group_bits(const stream_plan *plan)
{
    return 64 / plan->group_column_count;
}

/* Before drift. */
value_range plan_column_range(const stream_plan *owner, size_t index);

bool change_reaches(const change *changing, const plan_column *number);

#endif
