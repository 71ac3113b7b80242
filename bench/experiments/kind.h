/* A kind of experiment, as the runner sees it.
 *
 * A cell is one value of every axis. A few numeric axes are the kind's *knobs* (rate, epsilon,
 * delta, ...), which it gets as numbers. Every other axis changes the config, and each combination
 * of those is a *setup*. Setups that agree on the axes under `stream_keys` share a *stream*.
 *
 * A *unit* is one setup, some *points* (combinations of the knobs that change the estimates), all
 * values of the knobs that only score them, and a range of trials. Running it is a pure function:
 * the rows of a cell and trial must not depend on what else is in the unit or in the grid, nor on
 * the number of trials. */
#ifndef BENCH_EXPERIMENTS_KIND_H
#define BENCH_EXPERIMENTS_KIND_H

#include "config/bind.h"
#include "experiments/columns.h"
#include "sources/source.h"

enum {
    MAX_KNOBS = 6,
    MAX_TABLES = 12
};

typedef struct {
    weir_param param;     /* its name, range and help; WEIR_PARAM_REAL or WEIR_PARAM_INT */
    const char *fallback; /* YAML: its values when the config gives none */
    bool scoring;         /* it changes no estimate */
} knob;

/* The usual ones. */
#define RATE_KNOB(values)                                                                          \
    {                                                                                              \
        {.name = "rate",                                                                           \
         .type = WEIR_PARAM_REAL,                                                                  \
         .max = 1,                                                                                 \
         .above_min = true,                                                                        \
         .help = "share of the tuples that the shedder keeps"},                                    \
            values, false                                                                          \
    }
#define EPSILON_KNOB(scoring)                                                                      \
    {                                                                                              \
        {.name = "epsilon",                                                                        \
         .type = WEIR_PARAM_REAL,                                                                  \
         .max = 1,                                                                                 \
         .above_min = true,                                                                        \
         .below_max = true,                                                                        \
         .help = "relative error that is tolerated"},                                              \
            "0.1", scoring                                                                         \
    }
#define DELTA_KNOB(scoring)                                                                        \
    {                                                                                              \
        {.name = "delta",                                                                          \
         .type = WEIR_PARAM_REAL,                                                                  \
         .max = 1,                                                                                 \
         .above_min = true,                                                                        \
         .below_max = true,                                                                        \
         .help = "probability of a larger error"},                                                 \
            "0.05", scoring                                                                        \
    }

/* The runner adds the axes, and `output` if it is missing. A table ignores the knobs that all its
 * metrics and data ignore, and keeps only the rows emitted at their first values. Rows are sorted
 * by cell, method and trial, and otherwise stay in the order emitted. Methods are ordered as a
 * cell's first trial emits them. A table without `trial` is emitted by the unit with trial 0. */
typedef struct {
    const char *name;
    const char *help;             /* what it has a row for */
    const column_layout *columns; /* ends with {0} */
    bool measured;                /* times and bytes, which need not repeat */
} table_layout;

typedef enum {
    ANSWERS_FIRST,
    ANSWERS_ALL,
    ANSWERS_NONE
} answers_kept;

typedef struct {
    const double *values;
    size_t count;
    int64_t stride; /* the cell for values[i] is a point's cell + i * stride */
} knob_axis;

/* The config for one combination of the axes that are no knobs. */
typedef struct {
    const config_node *config; /* the whole of it, for messages */
    const void *options;       /* the kind's own keys, bound by its descriptor */
    const config_node *drift;  /* this setup's list of changes, or NULL */
    uint64_t seed;
    int64_t trials;
    int64_t cells; /* of the whole grid; only how carefully times are measured may depend on it */
    answers_kept answers;
    const knob_axis *knobs; /* in the kind's order */
    catalog *files;
    arena *memory;              /* lasts for the run; for `prepare` only */
    struct listed_keys *listed; /* for setup_components */
} setup;

/* Reads the list under a top-level key, such as `methods` or `bounds`; `fallback` is YAML. An
 * item's label may appear in no column but the one named by the key's singular, and changes nothing
 * else. A method's rows may not depend on which others are listed: to run only some, the runner
 * prepares the setup again with a shorter list. */
bool setup_components(const setup *self, const char *key, const char *fallback,
                      const weir_registry *registry, component_list *found, failure *why);

/* What `prepare` tells the runner. */
typedef struct {
    void *state; /* the kind's own, read-only from here on */
    /* Roughly, on one core. It must follow from the config and the inputs, never from a clock. */
    double seconds_per_trial; /* whatever the number of points */
    double seconds_per_point; /* per trial */
    int64_t trial_group;      /* trials that cost no more than one, such as vector lanes; 0 is 1 */
    size_t max_points;        /* per unit; 0 for any number */
    int64_t max_trials;       /* per unit; 0 for any number */
    bool single_trial;        /* nothing is random, so `trials` is not used */
    const char *notice;       /* said once before the run, such as a dropped partial window */

    /* Roughly, to predict the result's size: each table's rows for one cell and trial, or for one
     * cell if it has no `trial`. Those of `kept_rows` come only from trials that keep answers. */
    double rows[MAX_TABLES], kept_rows[MAX_TABLES];
    /* Roughly, to predict memory. */
    double stream_bytes; /* what `open_stream` holds */
    double unit_bytes;   /* what a running unit holds, whatever its size */
    double trial_bytes;  /* and for each of its points, and each trial of one trial group */
} workload;

typedef struct {
    int64_t cell;            /* with each scoring knob at its first value */
    double knobs[MAX_KNOBS]; /* likewise */
} point;

typedef struct {
    const setup *setup;
    const void *state;  /* from `prepare` */
    const void *stream; /* from `open_stream` */
    const point *points;
    size_t point_count;
    int64_t first_trial, trial_count;
    struct row_sink *rows;
} unit;

/* Copies a row struct into the kind's table number `table_index`. */
void unit_emit(const unit *work, size_t table_index, int64_t cell, const void *row);

/* Whether the config wants this trial's rows of `answers`. */
bool unit_keeps_answers(const unit *work, int64_t trial);

typedef struct {
    weir_descriptor descriptor; /* its top-level keys, less those that every kind has */
    const knob *knobs;          /* ends with {0} */
    /* The top-level keys that `open_stream` depends on, besides seed and drift; ends with NULL. */
    const char *const *stream_keys;
    bool takes_drift;
    const table_layout *tables; /* ends with {0} */
    unsigned unlisted_methods;  /* bit t: table t's `method` holds no labels from `methods` */
    const char *baseline;       /* the type of method, if any, that runs even if it is not listed */
    /* YAML: the metrics that methods are ranked on. The first is the kind's headline metric. */
    const char *ranked_by;
    const char *headline; /* YAML: the table to print after a run */
    const char *figures;  /* YAML: the default figures */

    /* Checks all that can be checked, for each setup, before any work. One thread at a time. */
    bool (*prepare)(const setup *self, workload *work, failure *why);

    /* Optional. Makes what all units of a stream share, such as its exact answers, from the state
     * of any one of its setups. Called before the first of those units, and closed after the last.
     */
    bool (*open_stream)(const setup *self, const void *state, void **stream, failure *why);
    void (*close_stream)(void *stream);

    /* Many run at once, on any threads. */
    bool (*run)(const unit *work, failure *why);
} kind;

extern const weir_registry kind_registry;

#endif
