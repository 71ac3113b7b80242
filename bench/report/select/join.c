#include "report/select/join.h"

#include <math.h>
#include <stdlib.h>

/* The value that a run has for an axis that it did not sweep; NULL if its config does not say. */
static const config_node *fixed_value(const subject_run *run, const char *axis)
{
    const config_node *given = config_find_path(run->config, axis);
    const config_node *name = config_find(given, config_find(given, "label") ? "label" : "type");
    given = name ? name : given;
    return given && *given->text ? given : NULL;
}

/* NULL if it has none. */
static const config_node *values_in(const subject_run *run, const char *axis)
{
    const config_node *swept = config_find(config_find(run->schema, "axes"), axis);
    return swept ? swept : fixed_value(run, axis);
}

static const config_node *with_items(arena *memory, const config_node *list,
                                     const config_node *more)
{
    for (size_t i = 0; i < config_length(more); i++)
        if (!filter_allows(list, config_item(more, i)->text))
            list = config_with_item(memory, list, config_item(more, i));
    return list;
}

static const config_node *join_axes(arena *memory, const subject_run *runs, size_t count)
{
    const config_node *names = NULL;
    for (size_t r = 0; r < count; r++)
        names = config_with_item(memory, names, config_scalar(memory, "", runs[r].name));
    const config_node *joined = config_with(memory, NULL, RUN, names);
    for (size_t r = 0; r < count; r++) {
        const config_node *axes = config_find(runs[r].schema, "axes");
        for (size_t i = 0; i < axes->count; i++) {
            const char *axis = axes->items[i]->key;
            if (config_find(joined, axis))
                continue;
            const config_node *values = NULL;
            for (size_t other = 0; other < count; other++)
                values = with_items(memory, values, values_in(&runs[other], axis));
            joined = config_with(memory, joined, axis, values);
        }
    }
    return joined;
}

/* Where two results describe one column, the first is believed. */
static const config_node *with_tables(arena *memory, const config_node *tables,
                                      const config_node *more)
{
    for (size_t t = 0; t < more->count; t++) {
        const config_node *added = more->items[t], *fields = config_find(tables, added->key);
        for (size_t i = 0; i < added->count; i++)
            if (!config_find(fields, added->items[i]->key))
                fields = config_with(memory, fields, added->items[i]->key, added->items[i]);
        tables = config_with(memory, tables, added->key, fields);
    }
    return tables;
}

static const config_node *find_common(const config_node *axis, const subject_run *runs,
                                      size_t count)
{
    for (size_t i = 0; i < config_length(axis); i++) {
        size_t having = 0;
        while (having < count &&
               (!values_in(&runs[having], axis->key) ||
                filter_allows(values_in(&runs[having], axis->key), config_item(axis, i)->text)))
            having++;
        if (having == count)
            return config_item(axis, i);
    }
    return NULL;
}

name_list join_notes(arena *memory, const subject *self)
{
    const config_node *axes = self->meaning.axes;
    name_list notes = {0};
    for (const subject_run *run = self->runs; run < self->runs + self->run_count; run++) {
        name_list lacking = {0};
        for (size_t i = 0; i < axes->count; i++)
            if (!string_equal(axes->items[i]->key, RUN) && !values_in(run, axes->items[i]->key))
                names_add(memory, &lacking, axes->items[i]->key);
        if (lacking.count)
            names_add(memory, &notes,
                      arena_printf(memory,
                                   "%s does not sweep %s: its default stands beside every value",
                                   run->name, names_in_words(memory, lacking)));
    }
    return notes;
}

schema join_schemas(arena *memory, const subject_run *runs, size_t count)
{
    const config_node *first = runs->schema;
    schema joined = {count > 1 ? join_axes(memory, runs, count) : config_find(first, "axes"),
                     config_find(first, "tables"), config_find(first, "ranked_by"),
                     config_find(first, "measured"), NULL};
    for (size_t i = 1; count > 1 && i < joined.axes->count; i++)
        joined.common = config_with(memory, joined.common, joined.axes->items[i]->key,
                                    find_common(joined.axes->items[i], runs, count));
    for (size_t r = 1; r < count; r++) {
        joined.tables = with_tables(memory, joined.tables, config_find(runs[r].schema, "tables"));
        joined.measured =
            with_items(memory, joined.measured, config_find(runs[r].schema, "measured"));
    }
    return joined;
}

/* An axis that has a word in any run is text in all. */
static column_type joined_type(const subject *self, const column *stored)
{
    const config_node *values = config_find(self->meaning.axes, stored->name);
    double number;
    for (size_t i = 0; self->run_count > 1 && i < config_length(values); i++)
        if (!parse_real(config_item(values, i)->text, &number))
            return COLUMN_TEXT;
    return stored->type;
}

table *subject_outline(const subject *self, const char *table_name)
{
    table *outline = NULL;
    for (size_t r = 0; r < self->run_count; r++) {
        const table *stored = result_table(self->runs[r].data, table_name);
        if (stored && !outline) {
            outline = table_create(table_name);
            if (self->run_count > 1)
                table_add_column(outline, RUN, COLUMN_TEXT);
        }
        /* A new column goes after the one that it follows in its own table. */
        for (size_t i = 0, place = self->run_count > 1; stored && i < stored->column_count; i++) {
            const column *cells = stored->columns[i], *known = table_find(outline, cells->name);
            if (!known)
                known = table_insert_column(outline, place, cells->name, joined_type(self, cells));
            for (place = 1; outline->columns[place - 1] != known;)
                place++;
        }
    }
    return outline;
}

size_t subject_rows(const subject *self, const char *table_name)
{
    size_t rows = 0;
    for (size_t r = 0; r < self->run_count; r++) {
        const table *stored = result_table(self->runs[r].data, table_name);
        rows += stored ? stored->rows : 0;
    }
    return rows;
}

name_list subject_tables(const subject *self, arena *memory)
{
    name_list names = {0};
    for (size_t r = 0; r < self->run_count; r++)
        for (size_t t = 0; t < self->runs[r].data->table_count; t++)
            names_add_once(memory, &names, self->runs[r].data->tables[t]->name);
    return names;
}

typedef struct {
    const subject *topic;
    const subject_run *run;
    const table *outline;
    name_list columns;
    piece_visitor visit;
    void *context;
} joiner;

static void fill_with(column *cells, size_t rows, const char *value)
{
    double number = NAN;
    parse_real(value, &number);
    for (size_t row = 0; row < rows; row++)
        if (cells->type == COLUMN_TEXT)
            column_set_text(cells, row, value);
        else if (cells->type == COLUMN_REAL)
            cells->reals[row] = number;
}

/* A number of an axis that is text elsewhere is spelled as the joined axis spells it. */
static void fill_as_text(column *cells, const column *own, size_t rows, const config_node *axis)
{
    for (size_t row = 0; row < rows; row++) {
        if (!column_applies(own, row))
            continue;
        number_text spelled = spell_number(column_number(own, row));
        const char *word = spelled.text;
        for (size_t i = 0; i < config_length(axis); i++)
            if (filter_matches(config_item(axis, i)->text, spelled.text))
                word = config_item(axis, i)->text;
        column_set_text(cells, row, word);
    }
}

static void fill_column(const joiner *self, column *cells, const table *piece)
{
    const column *own = table_find(piece, cells->name);
    const config_node *axis = config_find(self->topic->meaning.axes, cells->name);
    if (string_equal(cells->name, RUN))
        fill_with(cells, piece->rows, self->run->name);
    else if (own && cells->type == COLUMN_TEXT)
        fill_as_text(cells, own, piece->rows, axis);
    else if (axis && !own && fixed_value(self->run, cells->name))
        fill_with(cells, piece->rows, fixed_value(self->run, cells->name)->text);
}

/* The piece that is passed on borrows the columns that need no change. */
static bool complete_piece(void *context, const table *piece, failure *why)
{
    const joiner *self = context;
    table *supplied = table_create(piece->name);
    table_add_rows(supplied, piece->rows);
    table whole = {piece->name, memory_new(self->outline->column_count, sizeof(column *)),
                   .rows = piece->rows};
    for (size_t i = 0; i < self->outline->column_count; i++) {
        const column *wanted = self->outline->columns[i];
        if (!names_have(self->columns, wanted->name))
            continue;
        column *cells = table_find(piece, wanted->name);
        if (!cells || cells->type != wanted->type) {
            cells = table_add_column(supplied, wanted->name, wanted->type);
            fill_column(self, cells, piece);
        }
        whole.columns[whole.column_count++] = cells;
    }
    bool visited = self->visit(self->context, &whole, why);
    free(whole.columns);
    table_destroy(supplied);
    return visited;
}

bool subject_scan(const subject *self, const char *table_name, name_list columns,
                  piece_visitor visit, void *context, failure *why)
{
    table *outline = subject_outline(self, table_name);
    joiner work = {self, self->runs, outline, columns, visit, context};
    bool read = true;
    for (; outline && read && work.run < self->runs + self->run_count; work.run++)
        read = result_scan(work.run->data, table_name, columns.items, columns.count, complete_piece,
                           &work, why);
    if (!read)
        subject_record_damage(self, why);
    table_destroy(outline);
    return read;
}
