#include "report/select/stored.h"

#include "report/analysis/observed.h"

typedef struct {
    const subject *topic;
    const config_node *where;
    piece_visitor visit;
    void *context;
} sieve;

static bool sift(void *context, const table *piece, failure *why)
{
    const sieve *self = context;
    arena scratch = {0};
    size_t count;
    filter *filters = filters_create(&scratch, piece, self->where, &count);
    for (size_t i = 0; i < count; i++)
        filters[i].keeps_blanks = config_find(self->topic->meaning.axes, filters[i].cells->name);
    table *kept = table_create(piece->name);
    for (size_t i = 0; i < piece->column_count; i++)
        table_add_column(kept, piece->columns[i]->name, piece->columns[i]->type);
    for (size_t row = 0; row < piece->rows; row++) {
        if (!filters_keep(filters, count, row))
            continue;
        size_t added = table_add_rows(kept, 1);
        for (size_t i = 0; i < piece->column_count; i++)
            column_copy_cell(kept->columns[i], added, piece->columns[i], row);
    }
    bool visited = !kept->rows || self->visit(self->context, kept, why);
    table_destroy(kept);
    arena_free(&scratch);
    return visited;
}

bool stored_scan(const subject *topic, const char *table_name, const config_node *where,
                 piece_visitor visit, void *context, failure *why)
{
    arena scratch = {0};
    table *outline = subject_outline(topic, table_name);
    name_list columns = {0};
    for (size_t i = 0; outline && i < outline->column_count; i++)
        names_add(&scratch, &columns, outline->columns[i]->name);
    sieve work = {topic, where, visit, context};
    bool read = where ? subject_scan(topic, table_name, columns, sift, &work, why)
                      : subject_scan(topic, table_name, columns, visit, context, why);
    table_destroy(outline);
    arena_free(&scratch);
    return read;
}

static bool append(void *context, const table *piece, failure *why)
{
    (void)why;
    table_append(context, piece);
    return true;
}

table *stored_read(const subject *topic, const char *table_name, const config_node *where,
                   failure *why)
{
    table *rows = subject_outline(topic, table_name);
    if (!rows)
        return table_create(table_name);
    if (stored_scan(topic, table_name, where, append, rows, why))
        return rows;
    table_destroy(rows);
    return NULL;
}

static bool gather_words(void *context, const table *piece, failure *why)
{
    (void)why;
    for (size_t i = 0; i < piece->column_count; i++)
        for (size_t code = 1; code < piece->columns[i]->words.count; code++)
            numbering_add(context, piece->columns[i]->words.words[code]);
    return true;
}

bool stored_values(const subject *topic, const char *table_name, const char *name,
                   numbering *values, failure *why)
{
    const config_node *axis = config_find(topic->meaning.axes, name);
    for (size_t i = 0; i < config_length(axis); i++)
        numbering_add(values, config_item(axis, i)->text);
    return axis ||
           subject_scan(topic, table_name, (name_list){&name, 1}, gather_words, values, why);
}

static bool check_among(const config_node *given, const numbering *values, failure *why)
{
    for (size_t i = 0; values->count && i < config_length(given); i++) {
        const char *value = config_item(given, i)->text;
        suggestion mend = {.wrong = value};
        bool found =
            !*value || (string_equal(given->key, "bound") && string_equal(value, OBSERVED));
        for (size_t j = 0; !found && j < values->count; j++) {
            found = filter_matches(value, values->words[j]);
            suggestion_offer(&mend, values->words[j]);
        }
        if (!found)
            return fail(why, "%s is never %s; choose from %s", given->key, value, mend.choices);
    }
    return true;
}

bool stored_check_values(const subject *topic, const char *table_name, const config_node *where,
                         failure *why)
{
    arena scratch = {0};
    bool valid = true;
    for (size_t i = 0; valid && where && i < where->count; i++) {
        numbering values = {.memory = &scratch};
        valid = stored_values(topic, table_name, where->items[i]->key, &values, why) &&
                check_among(where->items[i], &values, why);
    }
    arena_free(&scratch);
    return valid;
}
