#include "run/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool layout_has(const table_layout *layout, const char *name)
{
    for (const column_layout *each = layout->columns; each->name; each++)
        if (string_equal(each->name, name))
            return true;
    return false;
}

unsigned layout_ignores(const table_layout *layout)
{
    unsigned ignores = ~0u;
    bool any = false;
    for (const column_layout *each = layout->columns; each->name; each++) {
        if (each->role == COLUMN_METRIC || each->role == COLUMN_DATA) {
            ignores &= each->ignores;
            any = true;
        }
    }
    return any ? ignores : 0;
}

bool rows_have_column(const kind *owner, const char *name)
{
    static const char *const always[] = {"cell",   "output", "method", "bound",   "moments",
                                         "metric", "mean",   "ci_low", "ci_high", "n_trials"};
    for (size_t i = 0; i < LENGTH(always); i++)
        if (string_equal(always[i], name))
            return true;
    for (const table_layout *layout = owner->tables; layout->name; layout++)
        if (layout_has(layout, name))
            return true;
    return false;
}

void rows_create(const kind *owner, result *rows)
{
    for (const table_layout *layout = owner->tables; layout->name; layout++) {
        table *added = table_create(layout->name);
        table_add_column(added, "cell", COLUMN_INTEGER);
        for (const column_layout *each = layout->columns; each->name; each++)
            table_add_column(added, each->name, each->type);
        result_add_table(rows, added);
    }
}

void row_sink_init(struct row_sink *self, const grid *cells)
{
    *self = (struct row_sink){.grid = cells};
    rows_create(cells->kind, &self->tables);
    for (size_t i = 0; i < self->tables.table_count; i++) {
        self->ignores[i] = layout_ignores(&cells->kind->tables[i]);
        self->per_trial[i] = layout_has(&cells->kind->tables[i], "trial");
    }
}

void unit_emit(const unit *work, size_t table_index, int64_t cell, const void *row)
{
    const struct row_sink *sink = work->rows;
    if (!grid_is_first(sink->grid, cell, sink->ignores[table_index]) ||
        (!sink->per_trial[table_index] && work->first_trial != 0))
        return;
    table *rows = sink->tables.tables[table_index];
    table_reserve(rows, rows->rows < 32 ? 32 : rows->rows + 1);
    size_t at = rows->rows++;
    column *const *cells = rows->columns;
    (*cells++)->integers[at] = cell;
    for (const column_layout *each = sink->grid->kind->tables[table_index].columns; each->name;
         each++, cells++) {
        const void *member = (const char *)row + each->offset;
        if (each->type == COLUMN_TEXT)
            column_set_text(*cells, at,
                            *(const char *const *)member ? *(const char *const *)member : "");
        else if (each->type == COLUMN_INTEGER)
            (*cells)->integers[at] = *(const int64_t *)member;
        else /* One NaN for all: its sign would otherwise depend on the kernel. */
            (*cells)->reals[at] = isnan(*(const double *)member) ? NAN : *(const double *)member;
    }
}

bool unit_keeps_answers(const unit *work, int64_t trial)
{
    return work->setup->answers == ANSWERS_ALL ||
           (work->setup->answers == ANSWERS_FIRST && trial == 0);
}

static bool all_below(const table *rows, const char *name, int64_t end)
{
    const column *numbers = table_find(rows, name);
    for (size_t row = 0; numbers && row < rows->rows; row++)
        if (numbers->integers[row] < 0 || numbers->integers[row] >= end)
            return false;
    return true;
}

bool rows_fit(const result *rows, const result *other, const grid *cells)
{
    for (size_t i = 0; i < rows->table_count; i++) {
        const table *wanted = rows->tables[i], *found = result_table(other, wanted->name);
        for (size_t j = 0; j < wanted->column_count; j++) {
            const column *match = found ? table_find(found, wanted->columns[j]->name) : NULL;
            if (!match || match->type != wanted->columns[j]->type)
                return false;
        }
        if (!all_below(found, "cell", cells->cells))
            return false;
    }
    return true;
}

void rows_append(result *rows, const result *other)
{
    for (size_t i = 0; i < rows->table_count; i++)
        table_append(rows->tables[i], result_table(other, rows->tables[i]->name));
}

/* A stable counting sort of the row numbers in *order. Keys are small and at least -1. */
static void order_by(size_t **order, size_t count, const int64_t *keys)
{
    int64_t largest = 0;
    for (size_t row = 0; row < count; row++)
        largest = keys[row] > largest ? keys[row] : largest;
    size_t *starts = memory_new((size_t)largest + 3, sizeof *starts);
    for (size_t row = 0; row < count; row++)
        starts[keys[row] + 2]++;
    for (int64_t key = 0; key <= largest; key++)
        starts[key + 1] += starts[key];
    size_t *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[starts[keys[(*order)[i]] + 1]++] = (*order)[i];
    free(starts);
    free(*order);
    *order = sorted;
}

/* Numbers each (cell, method) by where it first appears in `order`, which is by cell. */
static int64_t *number_methods(const size_t *order, size_t count, const int64_t *cells,
                               const column *methods)
{
    int64_t *numbers = memory_new(count, sizeof *numbers);
    int64_t *latest = memory_new(methods->words.count, sizeof *latest);
    int64_t next = 1, first_of_cell = 1;
    for (size_t i = 0; i < count; i++) {
        size_t row = order[i];
        if (i && cells[row] != cells[order[i - 1]])
            first_of_cell = next;
        if (latest[column_code(methods, row)] < first_of_cell)
            latest[column_code(methods, row)] = next++;
        numbers[row] = latest[column_code(methods, row)];
    }
    free(latest);
    return numbers;
}

void rows_sort(table *rows)
{
    const column *cells = table_find(rows, "cell"), *trials = table_find(rows, "trial"),
                 *methods = table_find(rows, "method");
    size_t count = rows->rows, *order = memory_new(count, sizeof *order);
    for (size_t row = 0; row < count; row++)
        order[row] = row;
    if (trials)
        order_by(&order, count, trials->integers);
    order_by(&order, count, cells->integers);
    if (methods) {
        int64_t *numbers = number_methods(order, count, cells->integers, methods);
        order_by(&order, count, numbers);
        free(numbers);
    }
    table_select(rows, order, count);
    free(order);
}
