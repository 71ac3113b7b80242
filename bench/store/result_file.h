/* An opened result, and what it says to the isolated process that reads its file.
 *
 * That process sends the format's version as an int64_t: 0 if the file is no result, and -1 if it
 * is no HDF5 file. Then come the entries, and then an answer to each request. At any sign of damage
 * it just ends. */
#ifndef BENCH_STORE_RESULT_FILE_H
#define BENCH_STORE_RESULT_FILE_H

#include "store/isolation.h"
#include "util/table.h"

#include <pthread.h>

typedef enum {
    ENTRY_END,
    ENTRY_ATTRIBUTE, /* of the root, and text */
    ENTRY_NO_TEXT,   /* any other attribute of the root, but the version */
    ENTRY_TABLE,     /* a group of the root; the entries of its members follow */
    ENTRY_COLUMN,    /* they are numbered from 0 across all tables */
    ENTRY_NO_TABLE,  /* any other member of the root */
    ENTRY_NO_COLUMN,
    ENTRY_OUTSIDE /* a member of a table whose cells lie in other files */
} entry_type;

/* The name follows it, and then the value. */
typedef struct {
    uint64_t name_length, value_length;
    uint64_t rows, cell_bytes;
    uint64_t attribute_count;
    entry_type type;
    column_type cells;
} file_entry;

/* For at most PIECE_ROWS cells. The answer starts with one byte. If that is 0 the cells follow.
 * Otherwise that many distinct values do, and then, if there are several, a byte for each cell
 * that picks one. For CHECK_ALL the first byte comes alone, once the whole column has been read. */
typedef struct {
    uint64_t column, first, count;
} cell_request;

#define CHECK_ALL UINT64_MAX

typedef struct {
    const char *path;
    bool with_tables;
} file_order;

void result_file_serve(int socket, const void *order);

typedef struct {
    const column *outline; /* NULL if it does not fit its table */
    size_t cell_bytes;
} stored_column;

struct result_file {
    char *path;
    isolated reader;
    pthread_mutex_t lock;
    stored_column *columns; /* as the reader numbers them */
    size_t column_count, capacity;
    numbering kept; /* the requests whose answers are kept */
    uint8_t **answers;
    size_t answer_capacity, kept_bytes;
};

bool result_file_fail(const struct result_file *self, failure *why); /* as damaged */
bool result_file_read(struct result_file *self, const table *outline, size_t first, size_t count,
                      table *piece, failure *why);
void result_file_close(struct result_file *self); /* accepts NULL */

#endif
