/* A result: tables and text attributes, in memory or in an HDF5 file. */
#ifndef BENCH_STORE_RESULT_H
#define BENCH_STORE_RESULT_H

#include "util/table.h"

enum {
    RESULT_FORMAT_VERSION = 1,
    PIECE_ROWS = 16384,
    WIDEST_TEXT = 16384 /* bytes in a cell, so that a piece fits in the memory of its reader */
};

/* Cuts a table, which has some rows, so that its last piece is not mostly padding. */
static inline size_t equal_piece_rows(size_t rows)
{
    size_t pieces = (rows + PIECE_ROWS - 1) / PIECE_ROWS;
    return (rows + pieces - 1) / pieces;
}

typedef struct {
    char *name, *value;
} result_attribute;

/* Starts as {0}, and owns what it holds. The runner sets these attributes, among others:
 *   name     the config file's name, less folder and extension
 *   config   the resolved config, as YAML
 *   schema   YAML: what the columns mean; see below
 *   inputs   YAML: a list of {file, hash, rows_read, rows_kept, skipped: {CAUSE: N}}
 *   plugins  YAML: a list of {file, hash}
 *   notes    lines that every figure and table must show, such as a reduced size; may be ""
 *   time_zone  "" unless the stream's times are dates
 *   command, weir_version, commit, compiler, cpu, kernel
 *
 * The schema:
 *   axes: {rate: [0.04, 0.2], drift: [none, steps]}      every axis, with its values in order
 *   ranked_by: [mre, bytes]                              the first is the headline metric
 *   headline: {...}                                      the kind's table to print after a run
 *   figures: {...}                                       the kind's default figures
 *   tables:                                              all but `summary`
 *     errors:
 *       method: {role: key, label: method, ignores: []}  role is key, trial, metric or data
 *       mre: {role: metric, label: mean relative error, better: lower, ignores: [epsilon, delta]}
 *
 * `summary` has the axes, every key column of a table with metrics, and then `metric mean ci_low
 * ci_high n_trials`. A metric's name is unique in a kind. In its rows, the axes that it ignores and
 * the keys of other tables do not apply. An axis is a real column if all its values are numbers,
 * else text. */
typedef struct {
    table **tables;
    size_t table_count;
    result_attribute *attributes;
    size_t attribute_count;
    struct result_file *file; /* NULL unless it is opened */
    /* What a user has added to the file, beside the tables or inside them. */
    bool has_additions, has_additions_in_tables;
} result;

void result_add_table(result *self, table *owned);
table *result_table(const result *self, const char *name); /* NULL if there is none */
void result_set(result *self, const char *name, const char *value);
const char *result_get(const result *self, const char *name); /* "" if there is none */
bool result_has(const result *self, const char *name);
void result_copy_attributes(result *self, const result *other);
void result_free(result *self);

/* Reads the attributes, and outlines the tables: each has its `rows` and its columns' names and
 * types, but no cells or words. Those are read in pieces, until result_free. */
bool result_open(const char *path, result *opened, failure *why);

bool result_load_attributes(const char *path, result *loaded, failure *why);

/* An empty table with those of these columns that the result's table has, or with all of them if
 * `columns` is NULL. NULL if there is no such table. */
table *result_piece(const result *self, const char *table_name, const char *const *columns,
                    size_t count);

/* Replaces the piece's rows. It keeps its words, so a text has one code in every read. The result
 * may be opened or in memory, and threads may share it. */
bool result_read(const result *self, size_t first, size_t count, table *piece, failure *why);

/* Reads those columns of a table from top to bottom. A table that is not there has no rows. */
typedef bool (*piece_visitor)(void *context, const table *piece, failure *why);
bool result_scan(const result *self, const char *table_name, const char *const *columns,
                 size_t count, piece_visitor visit, void *context, failure *why);

/* Completes the attributes of a result of an earlier release, as opening does. */
void result_upgrade(result *self);

/* Whether it says that it is a result, of any version. */
bool result_is_at(const char *path);

/* Whether every column of an opened result passes its checksums. It keeps nothing in memory. */
bool result_reads_back(const result *self, failure *why);

#endif
