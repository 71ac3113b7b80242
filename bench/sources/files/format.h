/* A file format: one file, and a row in table.def. It loads a block of rows and converts their
 * columns one by one. The reader does the rest: `where`, roles, keys, categories and counts. */
#ifndef BENCH_SOURCES_FILES_FORMAT_H
#define BENCH_SOURCES_FILES_FORMAT_H

#include "sources/files/input.h"
#include "sources/options.h"

enum {
    BLOCK_ROWS = 1 << 14,
    MAX_COLUMNS = 1 << 14
};

typedef enum {
    AS_TIME,    /* nanoseconds */
    AS_NUMBER,  /* finite */
    AS_IDENTITY /* equal for equal cells: a whole number as it is, all else hashed */
} use_type;

typedef struct local_clock local_clock;

/* A use of a column: which one, and how to read it. A column may have several uses. */
typedef struct {
    const char *name;
    const config_node *node; /* where it was asked for */
    const char *role;        /* set if `name` is only that role's default */
    use_type type;
    bool optional;
    bool takes_dates;   /* as a number: in seconds since 1970 */
    bool found;         /* set by the format's `open`, */
    size_t column;      /* as is this, for its own use */
    bool was_seen;      /* in some row of some file, for formats with no header */
    bool has_dates;     /* set by the format */
    local_clock *clock; /* if it may hold local times */
    double *remainders; /* of numbers, or NULL if they are not wanted: see util/exact.h */
    union {
        void *cells; /* BLOCK_ROWS of them */
        int64_t *times;
        double *numbers;
        uint64_t *identities;
    };
} column_use;

typedef enum {
    ROW_KEPT,
    ROW_FILTERED,
    ROW_MISSING,
    ROW_MALFORMED,
    ROW_COMMENT,
    ROW_HEADER,
    ROW_NOT_IP,
    ROW_FOOTER,
    ROW_FATES
} row_fate;

typedef struct file_format file_format;

/* One pass over one file. */
typedef struct {
    const file_format *format;
    const char *name, *path;
    source_options options;
    const time_zone *zone;
    byte_input *input;
    bool is_last; /* of the stream's files */
    column_use *uses;
    size_t use_count;
    bool is_blank;            /* `open` failed only because the file has neither header nor rows */
    const char *const *names; /* of its columns, or NULL */
    size_t name_count;

    size_t rows;                /* in this block */
    uint64_t rows_before;       /* in earlier blocks */
    uint8_t fates[BLOCK_ROWS];  /* each starts as ROW_KEPT */
    uint64_t lines[BLOCK_ROWS]; /* set by formats that have lines */
    bool failed;                /* the block is good, but nothing after it is */
    failure why;
} file_scan;

struct file_format {
    weir_descriptor descriptor;
    const char *const *extensions; /* ends with NULL */
    const char *row_noun;          /* how messages count rows; NULL for lines */
    /* Whether a file that opens so says that it is of this format. May be NULL. */
    bool (*declares)(span head);
    /* Finds the uses' columns, and returns the state that the others get. */
    void *(*open)(file_scan *scan, failure *why);
    /* Sets `rows`, to 0 at the end. It must not wait on a pipe while it holds a row. */
    void (*load)(void *state, file_scan *scan);
    /* Fills the use's cells in the rows that are still kept, or changes their fates. */
    void (*convert)(void *state, file_scan *scan, column_use *wanted);
    /* Adds the text of a cell that it has converted to an identity. */
    void (*spell)(void *state, const file_scan *scan, const column_use *wanted, size_t row,
                  text *name);
    /* The identity of a text in `where`, if it is not that of a table's cell. May be NULL. */
    bool (*identify)(void *state, const file_scan *scan, const column_use *tested,
                     const char *literal, uint64_t *identity, failure *why);
    void (*close)(void *state);
};

extern const weir_registry format_registry;

/* By its name, or else by what its first bytes declare. */
const file_format *format_of_file(const char *file_name, span head);

/* Such as "a.csv:7" or "a.pcap: packet 7". */
typedef struct {
    char text[400];
} place_text;
place_text scan_place(const file_scan *scan, size_t row);

/* Ends the block before `row`, with a failure that names the file and that row. */
void scan_stop(file_scan *scan, size_t row, const char *format, ...) PRINTF_LIKE(3);

#define SKIP_MEND "; to skip such rows, set skip_malformed (--skip-malformed)"

/* The same for a malformed row, unless the options say to skip those. */
void scan_reject(file_scan *scan, size_t row, const char *format, ...) PRINTF_LIKE(3);

/* Fails after the rows loaded so far, for a cause that belongs to none of them. */
void scan_fail(file_scan *scan, const char *cause);

/* Whether `name` is a column's number, from 1. */
bool column_number_of(const char *name, size_t *number);

/* Finds every use among `count` columns, by name or by number. `names` may be NULL. */
bool scan_find_columns(file_scan *scan, const char *const *names, size_t count, failure *why);

/* Words the failure for a column that is not among `names`. */
bool scan_lacks_column(const file_scan *scan, const column_use *wanted, const char *const *names,
                       size_t count, failure *why);

#endif
