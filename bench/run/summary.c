#include "run/summary.h"

#include "run/rows.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

/* The rows of one table that differ only in their trial, as chains in trial order. */
typedef struct {
    size_t *firsts, count;
    size_t *next; /* 0 ends a chain */
} row_groups;

/* A table's key columns, and theirs in the summary. */
typedef struct {
    const column **from;
    column **to;
    size_t count;
} key_columns;

static uint64_t key_bits(const column *key, size_t row)
{
    return key->type == COLUMN_TEXT ? column_code(key, row) : (uint64_t)key->integers[row];
}

static row_groups group_rows(const key_columns *keys, size_t rows)
{
    row_groups groups = {memory_new(rows, sizeof(size_t)), 0, memory_new(rows, sizeof(size_t))};
    size_t *latest = memory_new(rows, sizeof *latest); /* each group's last row */
    uint64_t bits[keys->count];
    numbering seen = {.key_size = sizeof bits};
    for (size_t row = 0; row < rows; row++) {
        for (size_t k = 0; k < keys->count; k++)
            bits[k] = key_bits(keys->from[k], row);
        size_t group = numbering_add(&seen, bits);
        if (group < groups.count)
            groups.next[latest[group]] = row;
        else
            groups.firsts[groups.count++] = row;
        latest[group] = row;
    }
    numbering_free(&seen);
    free(latest);
    return groups;
}

typedef struct {
    int64_t trials;
    double mean, standard_error;
} average;

/* Welford's update, so that equal values have exactly that mean and no spread. */
static average average_over(const column *metric, const row_groups *groups, size_t row)
{
    int64_t count = 0, infinite = 0;
    double mean = 0, squares = 0, infinity = 0;
    do {
        double value = column_number(metric, row);
        if (isinf(value)) {
            infinity += value;
            infinite++;
        } else if (column_applies(metric, row)) {
            double step = value - mean;
            mean += step / (double)++count;
            squares += step * (value - mean);
        }
    } while ((row = groups->next[row]));
    if (infinite)
        return (average){count + infinite, infinity, NAN};
    return (average){count, count ? mean : NAN,
                     count > 1 ? sqrt(squares / (double)(count - 1) / (double)count) : NAN};
}

typedef struct {
    const grid *grid;
    table *rows;
    column *metric, *mean, *low, *high, *trials;
    int64_t factor_trials; /* the last interval's, as most have the same */
    double factor;
} summary;

static void add_row(summary *self, const key_columns *keys, size_t row, const char *metric,
                    average found)
{
    size_t at = table_add_rows(self->rows, 1);
    for (size_t k = 0; k < keys->count; k++)
        column_copy_cell(keys->to[k], at, keys->from[k], row);
    column_set_text(self->metric, at, metric);
    self->mean->reals[at] = found.mean;
    self->trials->integers[at] = found.trials;
    if (isnan(found.standard_error))
        return;
    if (found.trials != self->factor_trials) {
        self->factor_trials = found.trials;
        self->factor = gsl_cdf_tdist_Qinv(0.025, (double)(found.trials - 1));
    }
    self->low->reals[at] = found.mean - self->factor * found.standard_error;
    self->high->reals[at] = found.mean + self->factor * found.standard_error;
}

/* One table of the kind, ready to be summarised. */
typedef struct {
    const column_layout *columns;
    const table *rows;
    key_columns keys;
    row_groups groups;
} grouped_table;

static grouped_table group_table(const table *summary_rows, const table_layout *layout,
                                 const table *rows)
{
    key_columns keys = {memory_new(rows->column_count, sizeof *keys.from),
                        memory_new(rows->column_count, sizeof *keys.to), 0};
    for (size_t i = 0; i < rows->column_count; i++) {
        if (i == 0 || layout->columns[i - 1].role == COLUMN_KEY) {
            keys.from[keys.count] = rows->columns[i];
            keys.to[keys.count++] = table_find(summary_rows, rows->columns[i]->name);
        }
    }
    return (grouped_table){layout->columns, rows, keys, group_rows(&keys, rows->rows)};
}

static void summarise_group(summary *self, const grouped_table *from, size_t first)
{
    column *const *columns = from->rows->columns;
    for (size_t i = 1; i < from->rows->column_count; i++) {
        const column_layout *each = &from->columns[i - 1];
        if (each->role == COLUMN_METRIC &&
            grid_is_first(self->grid, columns[0]->integers[first], each->ignores))
            add_row(self, &from->keys, first, each->name,
                    average_over(columns[i], &from->groups, first));
    }
}

/* The groups are sorted, not the summary: it has several times as many rows. */
static void summarise_in_order(summary *self, const grouped_table *tables, size_t count)
{
    table *order = table_create("groups");
    column *cell = table_add_column(order, "cell", COLUMN_INTEGER),
           *method = table_add_column(order, "method", COLUMN_TEXT);
    column *place = table_add_column(order, "place", COLUMN_INTEGER);
    for (size_t t = 0; t < count; t++) {
        const column *methods = table_find(tables[t].rows, "method");
        for (size_t group = 0; group < tables[t].groups.count; group++) {
            size_t first = tables[t].groups.firsts[group], row = table_add_rows(order, 1);
            column_copy_cell(cell, row, tables[t].rows->columns[0], first);
            column_set_text(method, row, methods ? column_text(methods, first) : "");
            place->integers[row] = (int64_t)(first * count + t);
        }
    }
    rows_sort(order);
    for (size_t row = 0; count && row < order->rows; row++)
        summarise_group(self, &tables[(size_t)place->integers[row] % count],
                        (size_t)place->integers[row] / count);
    table_destroy(order);
}

static bool has_metrics(const table_layout *layout)
{
    for (const column_layout *each = layout->columns; each->name; each++)
        if (each->role == COLUMN_METRIC)
            return true;
    return false;
}

table *summary_create(const grid *cells, const result *rows)
{
    static const char *const usual_keys[] = {"output", "method", "bound", "moments"};
    const table_layout *layouts = cells->kind->tables;
    summary self = {.grid = cells, .rows = table_create("summary")};
    table_add_column(self.rows, "cell", COLUMN_INTEGER);
    for (size_t i = 0; i < LENGTH(usual_keys); i++)
        table_add_column(self.rows, usual_keys[i], COLUMN_TEXT);
    for (const table_layout *layout = layouts; layout->name; layout++)
        for (const column_layout *each = layout->columns; each->name; each++)
            if (each->role == COLUMN_KEY && has_metrics(layout) &&
                !table_find(self.rows, each->name))
                table_add_column(self.rows, each->name, each->type);
    self.metric = table_add_column(self.rows, "metric", COLUMN_TEXT);
    self.mean = table_add_column(self.rows, "mean", COLUMN_REAL);
    self.low = table_add_column(self.rows, "ci_low", COLUMN_REAL);
    self.high = table_add_column(self.rows, "ci_high", COLUMN_REAL);
    self.trials = table_add_column(self.rows, "n_trials", COLUMN_INTEGER);

    grouped_table tables[MAX_TABLES];
    size_t count = 0;
    for (size_t i = 0; layouts[i].name; i++)
        if (has_metrics(&layouts[i]))
            tables[count++] = group_table(self.rows, &layouts[i], rows->tables[i]);
    summarise_in_order(&self, tables, count);
    for (size_t i = 0; i < count; i++) {
        free(tables[i].groups.firsts);
        free(tables[i].groups.next);
        free(tables[i].keys.from);
        free(tables[i].keys.to);
    }
    return self.rows;
}
