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
    const char **cells; /* by rows; NULL is "" */
    bool *bold;         /* likewise; may be NULL */
    size_t label_count; /* the first so many columns name the rows */
    double width;       /* in points, for LaTeX to fit; 0 for that of an article */
    bool continued;     /* it goes on from another CSV sheet, and needs no headings */
} sheet;

sheet sheet_create(arena *memory, size_t rows, size_t columns);

static inline const char **sheet_cell(const sheet *self, size_t row, size_t index)
{
    return &self->cells[row * self->column_count + index];
}

/* The rows of a table as they are stored. It must outlast the sheet. */
sheet sheet_of_table(arena *memory, const table *stored);

/* CSV leaves out the title and notes. */
void sheet_write(const sheet *self, sheet_format format, FILE *out);

/* For the writers. A stored number is spelled in `room`, with every digit if `exact`. */
const char *sheet_text(const sheet *self, size_t row, size_t index, bool exact, number_text *room);
bool sheet_is_bold(const sheet *self, size_t row, size_t index);
bool sheet_has_groups(const sheet *self);
size_t sheet_group_span(const sheet *self, size_t first);

/* Rows are grouped by their labels. So many of a row's first labels are those of the row above. */
size_t sheet_repeated_labels(const sheet *self, size_t row);
bool sheet_starts_group(const sheet *self, size_t row);

/* By this line weir knows a table that it wrote. */
#define LATEX_OPENING "% Needs \\usepackage{booktabs}.\n"
void sheet_write_latex(const sheet *source, FILE *out);

#endif
