#include "run/compare.h"

#include "config/yaml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 20
};

typedef struct {
    arena memory;
    const config_node *schema; /* the first result's */
    text report;
} comparison;

static const config_node *parse_attribute(arena *memory, const result *from, const char *name,
                                          failure *why)
{
    const char *yaml = result_get(from, name);
    return config_parse(memory, arena_printf(memory, "the attribute %s", name), yaml, strlen(yaml),
                        why);
}

static bool is_measured(const config_node *schema, const char *table_name)
{
    const config_node *measured = config_find(schema, "measured");
    for (size_t i = 0; i < config_length(measured); i++)
        if (string_equal(config_item(measured, i)->text, table_name))
            return true;
    return false;
}

/* NULL if the schema has no such metric. */
static const char *table_of_metric(const config_node *schema, const char *metric)
{
    const config_node *tables = config_find(schema, "tables");
    for (size_t i = 0; tables && i < tables->count; i++) {
        const config_node *role = config_find(config_find(tables->items[i], metric), "role");
        if (role && string_equal(role->text, "metric"))
            return tables->items[i]->key;
    }
    return NULL;
}

static void keep_repeatable_metrics(const config_node *schema, table *summary, bool keep_unknown)
{
    const column *metric = summary ? table_find(summary, "metric") : NULL;
    if (!metric || metric->type != COLUMN_TEXT)
        return;
    bool *keep = memory_new(metric->words.count, sizeof *keep);
    for (size_t code = 0; code < metric->words.count; code++) {
        const char *home = table_of_metric(schema, metric->words.words[code]);
        keep[code] = home ? !is_measured(schema, home) : keep_unknown;
    }
    size_t *rows = memory_new(summary->rows, sizeof *rows), count = 0;
    for (size_t row = 0; row < summary->rows; row++)
        if (keep[column_code(metric, row)])
            rows[count++] = row;
    table_select(summary, rows, count);
    free(rows);
    free(keep);
}

static bool cells_equal(const column *a, size_t a_row, const column *b, size_t b_row)
{
    if (!b || a->type != b->type)
        return false;
    if (a->type == COLUMN_TEXT)
        return string_equal(column_text(a, a_row), column_text(b, b_row));
    if (a->type == COLUMN_INTEGER)
        return a->integers[a_row] == b->integers[b_row];
    double ours = column_number(a, a_row), theirs = column_number(b, b_row);
    return isnan(ours) ? isnan(theirs) : ours == theirs && !signbit(ours) == !signbit(theirs);
}

static void compare_table(comparison *self, const table *a, const table *b)
{
    if (a->rows != b->rows) {
        text_printf(&self->report, "%s: %zu rows against %zu\n", a->name, a->rows, b->rows);
        return;
    }
    size_t differing = 0;
    for (size_t i = 0; i < a->column_count; i++) {
        const column *ours = a->columns[i], *theirs = table_find(b, ours->name);
        size_t row = 0;
        while (theirs && row < a->rows && cells_equal(ours, row, theirs, row))
            row++;
        if (theirs && row < a->rows)
            text_printf(&self->report, "%s%s%s", differing ? "" : a->name,
                        differing ? ", " : ": differs in ", ours->name);
        differing += theirs && row < a->rows;
    }
    if (differing)
        text_add(&self->report, "\n");
}

static void report_missing(comparison *self, const result *from, const result *other,
                           const char *which)
{
    for (size_t i = 0; i < from->table_count; i++) {
        const table *ours = from->tables[i], *theirs = result_table(other, ours->name);
        if (!theirs)
            text_printf(&self->report, "%s: only in the %s\n", ours->name, which);
        for (size_t j = 0; theirs && j < ours->column_count; j++)
            if (!table_find(theirs, ours->columns[j]->name))
                text_printf(&self->report, "%s: column %s is only in the %s\n", ours->name,
                            ours->columns[j]->name, which);
    }
}

/* Names a row of the summary by the columns up to `metric`. To free(). */
static char *name_row(const table *summary, size_t row)
{
    text name = {0};
    text_add(&name, "");
    for (size_t i = 0;
         i < summary->column_count && !string_equal(summary->columns[i]->name, "mean"); i++) {
        const column *each = summary->columns[i];
        if (column_applies(each, row))
            text_printf(&name, " %s=%s", each->name,
                        each->type == COLUMN_TEXT ? column_text(each, row)
                                                  : spell_number(column_number(each, row)).text);
    }
    return name.bytes;
}

static void print_summary_rows(const table *a, const table *b, FILE *out)
{
    const column *ours = a ? table_find(a, "mean") : NULL,
                 *theirs = b ? table_find(b, "mean") : NULL;
    if (!ours || !theirs || ours->type != COLUMN_REAL || theirs->type != COLUMN_REAL)
        return;
    dictionary names = {0};
    for (size_t row = 0; row < a->rows; row++) {
        char *name = name_row(a, row);
        dictionary_code(&names, name);
        free(name);
    }
    size_t shared = 0, differing = 0;
    for (size_t row = 0, known = names.count; row < b->rows; row++) {
        char *name = name_row(b, row);
        size_t match = dictionary_code(&names, name);
        shared += match < known;
        if (match < known && !cells_equal(ours, match, theirs, row) && differing++ < MOST_LINES)
            fprintf(out, " %s: %s against %s\n", name, spell_number(ours->reals[match]).text,
                    spell_number(theirs->reals[row]).text);
        free(name);
    }
    fprintf(out,
            "summary: %zu of %zu shared means differ; %zu rows are only in the first, %zu only in "
            "the second\n",
            differing, shared, a->rows - shared, b->rows - shared);
    dictionary_free(&names);
}

static void print_config_changes(arena *memory, const char *path, const config_node *a,
                                 const config_node *b, FILE *out)
{
    if (!a || !b || a->shape != CONFIG_MAP || b->shape != CONFIG_MAP) {
        const char *ours = a ? config_spell(memory, a) : "not given",
                   *theirs = b ? config_spell(memory, b) : "not given";
        if (!string_equal(ours, theirs))
            fprintf(out, "config: %s: %s against %s\n", path, ours, theirs);
        return;
    }
    for (size_t i = 0; i < a->count + b->count; i++) {
        const char *key = i < a->count ? a->items[i]->key : b->items[i - a->count]->key;
        if (i < a->count || !config_find(a, key))
            print_config_changes(memory,
                                 arena_printf(memory, "%s%s%s", path, *path ? "." : "", key),
                                 config_find(a, key), config_find(b, key), out);
    }
}

static const char *input_fact(const config_node *inputs, size_t index, const char *key)
{
    const config_node *fact =
        index < config_length(inputs) ? config_find(config_item(inputs, index), key) : NULL;
    return fact ? fact->text : "none";
}

size_t inputs_compare(const result *a, const result *b, FILE *out)
{
    arena memory = {0};
    failure unread;
    const config_node *ours = parse_attribute(&memory, a, "inputs", &unread),
                      *theirs = parse_attribute(&memory, b, "inputs", &unread);
    size_t differing = 0;
    for (size_t i = 0; i < config_length(ours) || i < config_length(theirs); i++) {
        if (string_equal(input_fact(ours, i, "hash"), input_fact(theirs, i, "hash")))
            continue;
        fprintf(out, "input: %s (hash %s) against %s (hash %s)\n", input_fact(ours, i, "file"),
                input_fact(ours, i, "hash"), input_fact(theirs, i, "file"),
                input_fact(theirs, i, "hash"));
        differing++;
    }
    arena_free(&memory);
    return differing;
}

static bool compare(comparison *self, result *a, result *b, bool may_grow, FILE *out, failure *why)
{
    const config_node *ours = parse_attribute(&self->memory, a, "config", why),
                      *theirs = parse_attribute(&self->memory, b, "config", why);
    self->schema = parse_attribute(&self->memory, a, "schema", why);
    if (!ours || !theirs || !self->schema)
        return false;
    keep_repeatable_metrics(self->schema, result_table(a, "summary"), true);
    keep_repeatable_metrics(self->schema, result_table(b, "summary"), !may_grow);
    report_missing(self, a, b, "first");
    if (!may_grow)
        report_missing(self, b, a, "second");
    for (size_t i = 0; i < a->table_count; i++)
        if (!is_measured(self->schema, a->tables[i]->name) && result_table(b, a->tables[i]->name))
            compare_table(self, a->tables[i], result_table(b, a->tables[i]->name));
    if (!self->report.length)
        return true;

    print_config_changes(&self->memory, "", ours, theirs, out);
    inputs_compare(a, b, out);
    static const char *const makers[] = {"weir_version", "commit", "compiler", "cpu", "shard"};
    for (size_t i = 0; i < LENGTH(makers); i++)
        if (!string_equal(result_get(a, makers[i]), result_get(b, makers[i])))
            fprintf(out, "%s: '%s' against '%s'\n", makers[i], result_get(a, makers[i]),
                    result_get(b, makers[i]));
    fputs(self->report.bytes, out);
    print_summary_rows(result_table(a, "summary"), result_table(b, "summary"), out);
    return true;
}

bool results_compare(result *a, result *b, bool may_grow, FILE *out, bool *identical, failure *why)
{
    comparison self = {0};
    bool compared = compare(&self, a, b, may_grow, out, why);
    *identical = !self.report.length;
    free(self.report.bytes);
    arena_free(&self.memory);
    return compared;
}
