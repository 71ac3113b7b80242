/* Named, typed columns in memory. Text is stored once per distinct value. */
#ifndef BENCH_UTIL_TABLE_H
#define BENCH_UTIL_TABLE_H

#include "util/numbering.h"

#include <stdint.h>

/* A cell that does not apply holds NaN, -1 or "". */
typedef enum {
    COLUMN_REAL,
    COLUMN_INTEGER,
    COLUMN_TEXT
} column_type;

/* Distinct strings, numbered in order of first appearance. Starts as {0}. */
typedef numbering dictionary;

/* Adds the word if it is new. */
static inline uint32_t dictionary_code(dictionary *self, const char *word)
{
    return (uint32_t)numbering_add(self, word);
}

static inline void dictionary_free(dictionary *self)
{
    numbering_free(self);
}

/* A column holds its numbers, or is *coded*: it holds a code of 1, 2 or 4 bytes for each row, where
 * 0 does not apply. Text is always coded, and so are the axes of a result that is being written.
 * The functions below read either form. */
typedef struct {
    char *name;
    column_type type;
    union { /* NULL if it is coded */
        void *cells;
        double *reals;
        int64_t *integers;
    };
    void *packed;
    size_t code_size; /* 0 if it is not coded */
    dictionary words; /* by code */
    double *levels;   /* by code */
    size_t capacity;
} column;

typedef struct {
    char *name;
    column **columns;
    size_t column_count, rows, capacity;
} table;

NEVER_NULL table *table_create(const char *name);
void table_destroy(table *self); /* accepts NULL */

/* New cells do not apply until they are set. */
NEVER_NULL column *table_add_column(table *self, const char *name, column_type type);
NEVER_NULL column *table_insert_column(table *self, size_t position, const char *name,
                                       column_type type);
/* A coded real column, whose code i + 1 stands for levels[i]. Set it by column_set_code only. */
NEVER_NULL column *table_add_levels(table *self, const char *name, const double *levels,
                                    size_t count);
size_t table_add_rows(table *self, size_t count); /* returns the first new row */
void table_reserve(table *self, size_t rows);

column *table_find(const table *self, const char *name); /* NULL if there is none */
bool table_has(const table *self, const char *name, column_type type);

/* Adds the rows of `other`, which has at least this table's columns, with the same types. */
void table_append(table *self, const table *other);
void table_append_rows(table *self, const table *other, size_t first, size_t count);

/* Keeps these rows, in this order. */
void table_select(table *self, const size_t *rows, size_t count);

static inline uint32_t column_code(const column *self, size_t row)
{
    if (self->code_size == 1)
        return ((const uint8_t *)self->packed)[row];
    return self->code_size == 2 ? ((const uint16_t *)self->packed)[row]
                                : ((const uint32_t *)self->packed)[row];
}

void column_set_wide_code(column *self, size_t row, uint32_t code);

static inline void column_set_code(column *self, size_t row, uint32_t code)
{
    if (self->code_size == 1 && code <= UINT8_MAX)
        ((uint8_t *)self->packed)[row] = (uint8_t)code;
    else
        column_set_wide_code(self, row, code);
}

void column_fill_code(column *self, size_t first, size_t count, uint32_t code);
const char *column_text(const column *self, size_t row);
void column_set_text(column *self, size_t row, const char *word);
double column_number(const column *self, size_t row); /* of a real or integer column */
bool column_applies(const column *self, size_t row);
void column_copy_cell(column *to, size_t to_row, const column *from, size_t from_row);

#endif
