#include "run/summary.h"

#include "util/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t finite, infinite;
    double mean, squares, infinity;
    double low, high, repeats; /* of a metric that brings its own interval */
} average;

/* A metric X with the columns X_low, X_high and `n_repeats` beside it, such as a time, is measured
 * several times within one row. */
typedef struct {
    int place, low, high;
    const column_layout *column;
    uint32_t code;
} metric;

/* One of the kind's tables, and its rows of the current cell. Those that differ only in their trial
 * are a group. */
typedef struct {
    size_t index, width;
    const stretch *next, *end;
    int keys[MAX_COLUMNS], places[MAX_COLUMNS]; /* each key's column here, and in the summary */
    metric metrics[MAX_COLUMNS];
    size_t key_count, metric_count;
    int method_key, repeats;
    const metric *wanted[MAX_COLUMNS]; /* those that do not ignore a knob that this cell moves */
    size_t wanted_count;
    numbering groups;
    average *averages; /* by group, then wanted metric */
    size_t capacity;
} summed_table;

/* They end the summary's columns. */
enum {
    METRIC,
    MEAN,
    CI_LOW,
    CI_HIGH,
    N_TRIALS,
    VALUE_COLUMNS
};

typedef struct {
    column_layout columns[MAX_COLUMNS + 1];
    size_t key_count;
    summed_table tables[MAX_TABLES];
    size_t table_count;
    uint64_t rows[MAX_COLUMNS * MAX_COLUMNS]; /* of one group */
    piece_maker pieces;
    int64_t factor_trials; /* the last interval's, as most have the same */
    double factor;
} summary;

static int add_key(summary *self, const char *name, column_type type)
{
    int place = layout_find(&(table_layout){.columns = self->columns}, name);
    if (place != NO_COLUMN)
        return place;
    self->columns[self->key_count] = (column_layout){.name = name, .type = type};
    return (int)self->key_count++;
}

static int find_beside(const table_layout *layout, const char *name, const char *suffix)
{
    char *full_name = string_printf("%s%s", name, suffix);
    int place = layout_find(layout, full_name);
    free(full_name);
    return place != NO_COLUMN && layout->columns[place].role == COLUMN_DATA ? place : NO_COLUMN;
}

static void add_table(summary *self, piece_order *order, size_t index, const stretch_list *rows)
{
    const table_layout *layout = &order->grid->kind->tables[index];
    summed_table *added = &self->tables[self->table_count++];
    *added = (summed_table){.index = index,
                            .width = layout_width(layout),
                            .next = rows->items,
                            .end = rows->count ? rows->items + rows->count : rows->items,
                            .method_key = NO_COLUMN,
                            .repeats = layout_find(layout, "n_repeats")};
    for (int place = 0; layout->columns[place].name; place++) {
        const column_layout *each = &layout->columns[place];
        if (each->role == COLUMN_METRIC)
            added->metrics[added->metric_count++] =
                (metric){place, find_beside(layout, each->name, "_low"),
                         find_beside(layout, each->name, "_high"), each,
                         dictionary_code(row_store_words(order->store, "metric"), each->name)};
        if (each->role != COLUMN_KEY)
            continue;
        if (string_equal(each->name, "method"))
            added->method_key = (int)added->key_count;
        added->keys[added->key_count] = place;
        added->places[added->key_count++] = add_key(self, each->name, each->type);
    }
    /* A table with no key gets one of zero, as a numbering needs some. */
    added->groups.key_size = (added->key_count ? added->key_count : 1) * sizeof(uint64_t);
}

static double real_of(uint64_t word)
{
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static uint64_t word_of(double value)
{
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

/* Welford's update, so that equal values have exactly that mean and no spread. */
static void average_add(average *self, double value)
{
    if (isinf(value)) {
        self->infinity += value;
        self->infinite++;
    } else if (!isnan(value)) {
        double step = value - self->mean;
        self->mean += step / (double)++self->finite;
        self->squares += step * (value - self->mean);
    }
}

static average *averages_of(summed_table *self, const uint64_t *row)
{
    uint64_t key[MAX_COLUMNS];
    key[0] = 0;
    for (size_t k = 0; k < self->key_count; k++)
        key[k] = row[self->keys[k]];
    size_t known = self->groups.count, group = numbering_add(&self->groups, key);
    size_t each = self->wanted_count;
    if (group == known) {
        self->averages =
            memory_reserve(self->averages, &self->capacity, (group + 1) * each, sizeof(average));
        memset(self->averages + group * each, 0, each * sizeof(average));
    }
    return self->averages + group * each;
}

static void add_rows(void *context, int64_t cell, const uint64_t *rows, size_t count)
{
    (void)cell;
    summed_table *self = context;
    for (const uint64_t *row = rows; row < rows + count * self->width; row += self->width) {
        average *sums = averages_of(self, row);
        for (size_t i = 0; i < self->wanted_count; i++, sums++) {
            const metric *each = self->wanted[i];
            int64_t whole = (int64_t)row[each->place];
            average_add(sums, each->column->type == COLUMN_REAL ? real_of(row[each->place])
                              : whole == -1                     ? NAN
                                                                : (double)whole);
            if (self->repeats == NO_COLUMN || each->low == NO_COLUMN || each->high == NO_COLUMN)
                continue;
            sums->low = real_of(row[each->low]);
            sums->high = real_of(row[each->high]);
            sums->repeats = (double)(int64_t)row[self->repeats];
        }
    }
}

static void put_values(summary *self, const average *found, uint64_t *values)
{
    int64_t trials = found->finite + found->infinite;
    double mean = found->infinite ? found->infinity : trials ? found->mean : NAN;
    double low = NAN, high = NAN;
    if (trials == 1 && found->repeats > 0) {
        trials = (int64_t)found->repeats;
        low = found->low;
        high = found->high;
    } else if (trials > 1 && !found->infinite && !isnan(found->squares)) {
        if (trials != self->factor_trials)
            self->factor = student_factor((double)(trials - 1));
        self->factor_trials = trials;
        double standard_error = sqrt(found->squares / (double)(trials - 1) / (double)trials);
        low = mean - self->factor * standard_error;
        high = mean + self->factor * standard_error;
    }
    values[MEAN] = word_of(mean);
    values[CI_LOW] = word_of(low);
    values[CI_HIGH] = word_of(high);
    values[N_TRIALS] = (uint64_t)trials;
}

static void put_group(summary *self, const summed_table *from, size_t group, int64_t cell)
{
    uint64_t *row = self->rows;
    for (size_t k = 0; k < self->key_count; k++)
        row[k] = self->columns[k].type == COLUMN_TEXT      ? 0
                 : self->columns[k].type == COLUMN_INTEGER ? (uint64_t)-1
                                                           : word_of(NAN);
    const uint64_t *key = numbering_key(&from->groups, group);
    for (size_t k = 0; k < from->key_count; k++)
        row[from->places[k]] = key[k];
    /* Neighbours that ignore the same knobs are handed on together. */
    size_t width = self->key_count + VALUE_COLUMNS, first = 0;
    for (size_t i = 0; i < from->wanted_count; i++) {
        uint64_t *own = row + i * width;
        memmove(own, row, self->key_count * sizeof *row);
        own[self->key_count + METRIC] = from->wanted[i]->code;
        put_values(self, &from->averages[group * from->wanted_count + i], own + self->key_count);
        unsigned ignores = from->wanted[i]->column->ignores;
        if (i + 1 < from->wanted_count && from->wanted[i + 1]->column->ignores == ignores)
            continue;
        pieces_add(&self->pieces, cell, ignores, row + first * width, i + 1 - first);
        first = i + 1;
    }
}

static uint64_t method_of(const summed_table *from, size_t group)
{
    const uint64_t *key = numbering_key(&from->groups, group);
    return from->method_key == NO_COLUMN ? 0 : key[from->method_key];
}

/* Each method's groups stand together, from all tables. */
static void put_cell(summary *self, int64_t cell)
{
    summed_table *tables = self->tables, *end = tables + self->table_count;
    numbering methods = {.key_size = sizeof(uint64_t)};
    for (const summed_table *each = tables; each < end; each++)
        for (size_t group = 0; group < each->groups.count; group++)
            numbering_add(&methods, &(uint64_t){method_of(each, group)});
    for (size_t i = 0; i < methods.count; i++)
        for (const summed_table *each = tables; each < end; each++)
            for (size_t group = 0; group < each->groups.count; group++)
                if (method_of(each, group) == *(const uint64_t *)numbering_key(&methods, i))
                    put_group(self, each, group, cell);
    numbering_free(&methods);
}

static bool sum_cell(const piece_order *order, summed_table *self, uint32_t cell, failure *why)
{
    const stretch *first = self->next;
    while (self->next != self->end && self->next->cell == cell)
        self->next++;
    self->wanted_count = 0;
    for (size_t i = 0; self->next != first && i < self->metric_count; i++)
        if (grid_is_first(order->grid, cell, self->metrics[i].column->ignores))
            self->wanted[self->wanted_count++] = &self->metrics[i];
    numbering_free(&self->groups);
    return self->next == first ||
           row_store_replay(order->store, self->index, first, (size_t)(self->next - first),
                            add_rows, self, why);
}

static void lay_out(summary *self, piece_order *order, const row_index *rows)
{
    static const char *const usual_keys[] = {"output", "method", "bound", "moments"};
    static const column_layout values[VALUE_COLUMNS] = {
        {.name = "metric", .type = COLUMN_TEXT},
        {.name = "mean", .type = COLUMN_REAL},
        {.name = "ci_low", .type = COLUMN_REAL},
        {.name = "ci_high", .type = COLUMN_REAL},
        {.name = "n_trials", .type = COLUMN_INTEGER}};
    for (size_t i = 0; i < LENGTH(usual_keys); i++)
        add_key(self, usual_keys[i], COLUMN_TEXT);
    for (size_t i = 0; order->grid->kind->tables[i].name; i++)
        if (layout_metric_count(&order->grid->kind->tables[i]))
            add_table(self, order, i, &rows->tables[i]);
    memcpy(self->columns + self->key_count, values, sizeof values);
    self->pieces =
        pieces_start(order, &(table_layout){.name = "summary", .columns = self->columns}, 0);
}

bool summary_make(piece_order *order, const row_index *rows, failure *why)
{
    summary *self = memory_new(1, sizeof *self);
    lay_out(self, order, rows);
    bool read = true;
    for (uint32_t cell = 0; read && !order->refused && cell < order->grid->cells; cell++) {
        for (size_t i = 0; read && i < self->table_count; i++)
            read = sum_cell(order, &self->tables[i], cell, why);
        if (read)
            put_cell(self, cell);
    }
    pieces_end(&self->pieces);
    for (size_t i = 0; i < self->table_count; i++) {
        numbering_free(&self->tables[i].groups);
        free(self->tables[i].averages);
    }
    free(self);
    return read;
}
