/* A source yields batches of tuples, in the roles that its user asks for. It hides whether they
 * are read or generated, and applies drift.
 *
 * open (checks the config, parses a file once) -> stage -> any number of readers -> unstage */
#ifndef BENCH_SOURCES_SOURCE_H
#define BENCH_SOURCES_SOURCE_H

#include "config/bind.h"

/* The files that a run has read. Each is parsed once into a spool, however many sources use it. */
typedef struct catalog catalog;

/* Relative paths start at `folder`. Sources live until the catalog is destroyed. */
catalog *catalog_create(const char *folder);
void catalog_destroy(catalog *self);

typedef struct {
    const char *cause; /* such as "filtered" or "missing" */
    uint64_t rows;
} skip_count;

typedef struct {
    const char *name; /* as the config gives it */
    const char *path; /* as it was opened */
    char hash[33];    /* XXH3-128 of its bytes, in hex */
    uint64_t rows_read, rows_kept;
    const skip_count *skipped;
    size_t skipped_count;
} input_record;

/* What every figure must say of the sources opened so far, or NULL. */
const char *catalog_note(const catalog *self);

size_t catalog_input_count(const catalog *self);
const input_record *catalog_input(const catalog *self, size_t index);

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
    /* Further numeric columns, by name; each node is a scalar. They follow the value columns. */
    const config_node *const *columns;
    size_t column_count;
    /* Further conditions in the syntax of `where`; each yields a flag per tuple. */
    const config_node *const *conditions;
    size_t condition_count;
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
} batch;

typedef struct source source;
typedef struct source_reader source_reader;

/* `drift` is a list of changes, or NULL. Cheap for a generated source, and for a file that the
 * catalog has seen: a grid may open 10^5. One thread at a time. The nodes must outlive the catalog.
 */
source *source_open(catalog *files, const config_node *config, const config_node *drift,
                    const source_request *request, failure *why);

/* For a kind that reads only times and values: refuses weights, and warns of other roles. */
bool source_check_plain_values(catalog *files, const config_node *config, failure *why);

/* The first staging changes them. A thread that may run beside it must take a copy. */
const source_facts *source_describe(const source *self);
source_facts source_copy_facts(const source *self);

typedef struct {
    uint64_t tuples;
    int64_t first_time, last_time;
} stream_extent;

/* Of one trial's stream, exactly. It makes the stream, unless that has been staged. */
bool source_measure(const source *self, int64_t trial, stream_extent *extent, failure *why);

/* Makes replay cheap: a stream that all trials share is generated, and drifted, once. Calls nest,
 * and may come from any thread; equal sources share the work. */
bool source_stage(source *self, failure *why);
void source_unstage(source *self);

/* Any number of readers, on any threads. `trial` matters only to a per-trial source. Reading an
 * unstaged source gives the same tuples, and writes no spool unless it must sort them by value. */
source_reader *source_read(source *self, int64_t trial, failure *why);
bool source_next(source_reader *reader, batch *next, failure *why); /* count 0 at the end */
void source_close(source_reader *reader);

/* What drift multiplies the sampling rate by at `time`, in this reader's stream. Times must not
 * decrease from call to call. */
double source_rate_factor(source_reader *reader, int64_t time);

/* The abrupt changes and the starts of gradual ones, in time order, on the source's clock. Those at
 * the very start are left out. */
typedef struct {
    int64_t time;
    const char *type, *target;
} stream_change;

/* Sets *changes to an array, to free(). */
size_t source_changes(const source *self, int64_t trial, stream_change **changes);

#endif
