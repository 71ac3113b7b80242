#include "run/assemble.h"

#include "run/summary.h"
#include "store/result_writer.h"

typedef struct {
    piece_maker pieces;
    unsigned ignores;
} copied_table;

static void copy_rows(void *context, int64_t cell, const uint64_t *rows, size_t count)
{
    copied_table *self = context;
    pieces_add(&self->pieces, cell, self->ignores, rows, count);
}

static size_t count_rows(const stretch_list *list)
{
    size_t rows = 0;
    for (size_t i = 0; i < list->count; i++)
        rows += list->items[i].count;
    return rows;
}

/* A receiver that refuses a piece tells of that itself. */
static bool make_tables(const assembly *self, piece_receiver receive, void *context, failure *why)
{
    const grid *cells = self->named->grid;
    piece_order order = {.grid = cells,
                         .store = self->store,
                         .with_axes = self->form != FORM_PART,
                         .receive = receive,
                         .context = context};
    row_index_sort(self->rows);
    bool read = self->form == FORM_PART || summary_make(&order, self->rows, why);
    order.with_cell = self->form != FORM_WHOLE;
    for (size_t i = 0; read && !order.refused && cells->kind->tables[i].name; i++) {
        const table_layout *layout = &cells->kind->tables[i];
        const stretch_list *list = &self->rows->tables[i];
        copied_table copy = {pieces_start(&order, layout, count_rows(list)),
                             layout_ignores(layout)};
        read = row_store_replay(self->store, i, list->items, list->count, copy_rows, &copy, why);
        pieces_end(&copy.pieces);
    }
    return read;
}

static void describe(const assembly *self, result *into)
{
    size_t rows[MAX_TABLES];
    for (size_t i = 0; i < MAX_TABLES; i++)
        rows[i] = count_rows(&self->rows->tables[i]);
    result_copy_attributes(into, self->described);
    ledger_record(self->named, self->held, rows, into);
}

/* With few trials the summary is the largest table: it has a row for each metric of each row. */
static double rough_cells(const assembly *self)
{
    enum {
        SUMMARY_COLUMNS = 12
    };
    const grid *cells = self->named->grid;
    double count = 0;
    for (size_t i = 0; cells->kind->tables[i].name; i++) {
        const table_layout *layout = &cells->kind->tables[i];
        const stretch_list *list = &self->rows->tables[i];
        double groups = 0;
        for (size_t j = 0; j < list->count; j++)
            if (list->items[j].first_trial == 0)
                groups += list->items[j].count / (list->items[j].last_trial + 1.0);
        count += (double)count_rows(list) * (double)(layout_width(layout) + cells->axis_count) +
                 groups * (double)(layout_metric_count(layout) * SUMMARY_COLUMNS);
    }
    return count;
}

static bool keep_piece(void *context, const table *piece, bool is_last)
{
    (void)is_last;
    result *made = context;
    if (!result_table(made, piece->name)) {
        table *whole = table_create(piece->name);
        for (size_t i = 0; i < piece->column_count; i++)
            table_add_column(whole, piece->columns[i]->name, piece->columns[i]->type);
        result_add_table(made, whole);
    }
    table_append(result_table(made, piece->name), piece);
    return true;
}

typedef struct {
    result_writer *writer;
    result *copy;
} destinations;

static bool write_piece(void *context, const table *piece, bool is_last)
{
    const destinations *to = context;
    return result_writer_add(to->writer, piece, is_last) &&
           (!to->copy || keep_piece(to->copy, piece, is_last));
}

bool assemble_into_draft(const assembly *self, const draft *file, result *copy, failure *why)
{
    enum {
        MOST_CELLS_COPIED = 1 << 19 /* beyond this, fresh memory costs more than reading does */
    };
    result described = {0};
    describe(self, &described);
    double cells = rough_cells(self);
    destinations to = {result_writer_start(file, cells), cells <= MOST_CELLS_COPIED ? copy : NULL};
    if (to.copy)
        result_copy_attributes(to.copy, &described);
    bool made = make_tables(self, write_piece, &to, why);
    bool written = result_writer_finish(to.writer, made ? &described : NULL, why);
    result_free(&described);
    return written;
}

bool assemble_in_memory(const assembly *self, result *made, failure *why)
{
    *made = (result){0};
    describe(self, made);
    bool read = make_tables(self, keep_piece, made, why);
    if (!read)
        result_free(made);
    return read;
}
