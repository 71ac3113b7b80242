/* Where a run keeps its rows until they are written: in memory while they are few, and then in a
 * file with no name. They arrive in any order, and an index of *stretches* sorts them.
 *
 * A row is a 64-bit word for each column of its layout: a number's bits, or a text's code. */
#ifndef BENCH_RUN_ROW_STORE_H
#define BENCH_RUN_ROW_STORE_H

#include "run/rows.h"

/* Rows of one table, cell and method, in the order of their trials. */
typedef struct {
    uint64_t offset;
    uint32_t cell, method; /* the method's code, or 0 */
    uint32_t rank;         /* of the method in its cell: its strand, or from UNLISTED on */
    uint32_t first_trial, last_trial, count;
} stretch;

enum {
    UNLISTED = 64,
    STORE_MEMORY_BYTES = 8 << 20
};

typedef struct {
    stretch *items;
    size_t count, capacity;
} stretch_list;

/* Starts as {0}. */
typedef struct {
    stretch_list tables[MAX_TABLES];
} row_index;

void row_index_add(row_index *self, const row_index *more);
void row_index_free(row_index *self);

/* By cell, method and trial. Methods that are not listed follow the others, as they first came. */
void row_index_sort(row_index *self);

typedef struct row_store row_store;

/* Its file goes into `folder`. Messages name `owner`, the file that it serves. */
row_store *row_store_create(const kind *layouts, const char *folder, const char *owner);
void row_store_destroy(row_store *self); /* accepts NULL */

/* Threads take turns between these two for all that follows. */
void row_store_enter(row_store *self);
void row_store_leave(row_store *self);

/* The texts of the columns of this name, in all tables. Code 0 is "". */
dictionary *row_store_words(row_store *self, const char *column_name);

/* Room for at most STORE_MEMORY_BYTES, to fill before the next call. NULL if the disk fails. */
uint64_t *row_store_extend(row_store *self, size_t bytes, uint64_t *offset, failure *why);

/* Gets some rows of one cell and method. */
typedef void (*row_visitor)(void *context, int64_t cell, const uint64_t *rows, size_t count);

/* Visits the rows of sorted stretches, in order. */
bool row_store_replay(row_store *self, size_t table_index, const stretch *stretches, size_t count,
                      row_visitor visit, void *context, failure *why);

#endif
