/* Works out a table's delimiter and header from its first lines and the columns that are wanted. */
#ifndef BENCH_SOURCES_TEXT_LAYOUT_H
#define BENCH_SOURCES_TEXT_LAYOUT_H

#include "sources/files/format.h"
#include "sources/text/splitter.h"

enum {
    MAX_TITLE_LINES = 1000
};

typedef struct {
    char delimiter;
    const char **names; /* NULL if there is no header */
    size_t columns;
    size_t min_cells, max_cells; /* in a row; those beyond `columns` must be empty */
    const char *body;            /* where the rows start */
    span *first_row;             /* `columns` cells, which are empty if there is no row */
    bool row_above_header;
    bool header_in_doubt;  /* it may as well be a row with a word for a number */
    size_t distant_header; /* the line that has the wanted names, if it is past the limit */
    bool comma_likely;     /* as the decimal mark */
    bool *has_points;      /* for each column: its first rows show a decimal point */
} table_layout;

/* `unread` is whole lines. False if more of them are needed, which is never so if `final`. */
bool layout_detect(const file_scan *scan, span unread, bool final, arena *memory,
                   table_layout *layout);

static inline bool layout_fits(const table_layout *layout, const record *row)
{
    return !row->fault && row->count >= layout->min_cells && row->count <= layout->max_cells &&
           (row->count <= layout->columns || !span_length(row->cells[layout->columns]));
}

#endif
