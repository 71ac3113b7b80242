/* A table of text, and its formats. */
#ifndef BENCH_REPORT_TABLES_SHEET_H
#define BENCH_REPORT_TABLES_SHEET_H

#include "report/select/names.h"
#include "util/table.h"

#include <stdio.h>

typedef enum {
    SHEET_TEXT,
    SHEET_CSV,
    SHEET_MARKDOWN,
    SHEET_LATEX,
    SHEET_HTML
} sheet_format;

typedef struct {
    const char *group; /* over this column and its neighbours with the same; may be "" */
    const char *name;
    bool numeric;
    const column *stored; /* read in place of `cells`, so that a large table is not copied */
} sheet_column;

typedef struct {
    const char *title; /* may be NULL */
    name_list notes;
    sheet_column *columns;
    size_t column_count, rows;
    const char **cells;        /* by rows; NULL is "" */
    const size_t *stored_rows; /* for stored columns */
} sheet;

sheet sheet_create(arena *memory, size_t rows, size_t columns);

static inline const char **sheet_cell(const sheet *self, size_t row, size_t index)
{
    return &self->cells[row * self->column_count + index];
}

/* CSV leaves out the title and notes. */
void sheet_write(const sheet *self, sheet_format format, FILE *out);

#endif
