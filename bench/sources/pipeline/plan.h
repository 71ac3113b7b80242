/* A source's config, drift and request, checked and resolved into how to make its tuples. */
#ifndef BENCH_SOURCES_PIPELINE_PLAN_H
#define BENCH_SOURCES_PIPELINE_PLAN_H

#include "sources/catalog.h"
#include "sources/generate/arrivals.h"
#include "sources/where.h"

#define NO_SLOT SIZE_MAX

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

/* A numeric column in use. Slot i is number i of a frame. */
typedef struct {
    const char *name;
    enum {
        SLOT_READ,
        SLOT_DRAWN,
        SLOT_TIME, /* a copy of the time, in seconds */
        SLOT_KEY   /* a copy of the key */
    } origin;
    distribution drawn;
    bool is_value; /* drift of values applies, unless it names a column */
} slot;

typedef struct {
    where_condition condition;
    size_t *slots; /* for each clause */
} slot_test;

typedef struct {
    const config_node *config;
    source_request request; /* without its arrays */
    generate_options generate;
    source_facts facts; /* all that is known before a tuple is made */

    const spool *file; /* NULL if the arrivals are generated */
    component arrivals;
    int64_t origin; /* where drift's clock starts */

    frame_shape shape;
    slot *slots;
    size_t *outputs; /* the slots of a batch's `values` */
    size_t output_count;
    size_t lead; /* the first value, which orders and keys follow */
    size_t weight;
    key_law keys; /* its type is NULL unless keys are drawn */

    /* Of a generated stream; a file's reader does its own. */
    slot_test where, *conditions;

    drift_schedule drift;
    bool is_plain; /* the file's tuples are the stream, as they are */
} recipe;

bool recipe_read(catalog *files, const config_node *config, const config_node *drift,
                 const source_request *request, recipe *self, failure *why);

bool change_reaches(const change *changing, const slot *number);

#endif
