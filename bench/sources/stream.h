/* What a source is asked for, and what it yields: the terms that all of its parts share. */
#ifndef BENCH_SOURCES_STREAM_H
#define BENCH_SOURCES_STREAM_H

#include "config/bind.h"
#include "util/zone.h"

typedef enum {
    ROLE_UNUSED,
    ROLE_OPTIONAL,
    ROLE_REQUIRED
} role_need;

typedef struct {
    role_need time;  /* when it is required, tuples come stably sorted by time */
    role_need value; /* one column, or a list of them if `many_values` */
    role_need key, weight, features, label;
    bool many_values;
    bool exact_value;  /* the first value comes with its remainder, and may be a date */
    bool may_be_empty; /* for a file reader alone: files with no tuple are no error */
    /* Further numeric columns, by name; each node is a scalar. They follow the value columns. */
    const config_node *const *columns;
    size_t column_count;
    /* Further conditions in the syntax of `where`; each yields a flag per tuple. */
    const config_node *const *conditions;
    size_t condition_count;
    /* One more, or NULL. Unlike those, it keeps a row in which its cell is missing, and fails it.
     */
    const config_node *filter;
    const config_node *group_by; /* a column or a list of them, or NULL */
    /* If set, a value outside [min, max] is an error that names its row. */
    bool has_range;
    double min, max;
    uint64_t seed;
    uint64_t stream_id; /* tells apart several generated sources of one config */
} source_request;

typedef struct {
    uint64_t tuples; /* exact for a file and after staging; else expected */
    bool per_trial;  /* each trial has a stream of its own */
    bool has_time, has_weight, has_rate_drift;
    int64_t first_time, last_time; /* no tuple of any trial lies outside; INT64_MAX if unknown */
    size_t value_count;
    double min, max; /* of the first value column after drift, in any trial; may be infinite */
    bool integer;    /* all those values are whole */
    size_t feature_count;
    const uint32_t *categories; /* per feature; they are numbered from 0 */
    uint32_t labels;
    bool is_recorded; /* its arrivals come from a file */
    bool is_measured; /* `tuples` and the times are exact, and the facts change no more */
    bool tuples_exact, has_key;
    double seconds; /* from the first tuple to the last; exact or expected, as `tuples` is */
    size_t column_count, condition_count; /* as requested */
    const time_zone *zone;                /* NULL for UTC */
    bool has_dates;                       /* its times count from the start of 1970 */
    bool value_has_dates;                 /* its first value is such a time, in seconds */
    uint64_t groups;                      /* how many a file has; at most how many are generated */
} source_facts;

enum {
    BATCH_TUPLES = 1 << 16
};

/* Columns of unused roles are NULL. It is good until the reader's next call. */
typedef struct {
    uint64_t first;              /* the index of its first tuple in the stream */
    size_t count;                /* at most BATCH_TUPLES */
    const int64_t *time;         /* nanoseconds */
    const double *const *values; /* the value columns, then the request's `columns` */
    const uint64_t *key;         /* whole numbers as they are; text and several columns hashed */
    const double *weight;
    const uint32_t *const *features;
    const uint32_t *label;
    const uint8_t *const *conditions;
    const uint8_t *passes; /* the filter */
    const uint64_t *group; /* equal for the tuples of one group */
    /* What the first value lost in becoming a double (util/exact.h). NULL if that is all 0. */
    const double *remainder;
} batch;

/* The abrupt changes and the starts of gradual ones, in time order, on the source's clock. Those at
 * the very start are left out. */
typedef struct {
    int64_t time;
    const char *type, *target;
} stream_change;

typedef struct {
    const char *cause; /* such as "filtered" or "missing" */
    uint64_t rows;
} skip_count;

typedef struct {
    const char *name;   /* as the config gives it */
    const char *path;   /* as it was opened */
    const char *series; /* what to call the many files that it is one of, or NULL */
    char hash[33];      /* XXH3-128 of its bytes, and of what was read through it, in hex */
    uint64_t rows_read, rows_kept;
    const skip_count *skipped;
    size_t skipped_count;
} input_record;

#endif
