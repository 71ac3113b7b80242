#include "run/compare.h"

#include "run/changes.h"
#include "run/released.h"
#include "run/rows.h"
#include "util/components.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const result *data;
    const char *which;
    const kind *kind; /* NULL if this program has none of that name */
    const config_node *schema;
    dictionary metrics; /* of its summary, if it passes for a result of release 1.0 */
    table *piece;
    size_t next, at; /* the next row to read of the table, and to compare of the piece */
} side;

typedef struct {
    arena memory;
    side sides[2];
    text report;
    differences *found;
} comparison;

static const table_layout *layout_named(const side *self, const char *name)
{
    for (const table_layout *each = self->kind ? self->kind->tables : NULL; each && each->name;
         each++)
        if (string_equal(each->name, name))
            return each;
    return NULL;
}

static bool is_measured(const comparison *self, const char *table_name)
{
    const table_layout *first = layout_named(&self->sides[0], table_name),
                       *second = layout_named(&self->sides[1], table_name);
    return (first || second) && (!first || first->measured) && (!second || second->measured);
}

static bool is_axis(const side *self, const char *name)
{
    return config_find(config_find(self->schema, "axes"), name) || string_equal(name, "rate") ||
           string_equal(name, "epsilon") || string_equal(name, "delta");
}

/* Whether weir writes it. A NULL column asks for the table alone. */
static bool is_own(const comparison *self, const char *table_name, const char *column_name)
{
    for (const side *each = self->sides; each < self->sides + 2; each++) {
        const config_node *stated = config_find(config_find(each->schema, "tables"), table_name);
        if ((stated || layout_named(each, table_name) || string_equal(table_name, "summary")) &&
            (!column_name || is_axis(each, column_name) || config_find(stated, column_name) ||
             !each->kind || rows_have_column(each->kind, column_name)))
            return true;
    }
    return false;
}

static bool came_later(const side *self, const char *table_name, const char *column_name)
{
    static const char *const placing[] = {"cell", "output"};
    if (!self->kind || !is_of_first_release(self->data))
        return false;
    for (size_t i = 0; column_name && i < LENGTH(placing); i++)
        if (string_equal(column_name, placing[i]))
            return false;
    return !first_release_had(self->kind->descriptor.name, table_name, column_name);
}

/* A file can pass for an old one, so a later metric is left out only if it has no row of it. */
static bool lacks_later_metric(const side *self, const char *name)
{
    return is_of_first_release(self->data) &&
           !first_release_had_metric(self->kind->descriptor.name, name) &&
           numbering_find(&self->metrics, name) == SIZE_MAX;
}

static bool is_compared_metric(void *context, const char *name)
{
    const comparison *self = context;
    for (const side *each = self->sides; each < self->sides + 2; each++) {
        for (const table_layout *layout = each->kind ? each->kind->tables : NULL;
             layout && layout->name; layout++) {
            int place = layout_find(layout, name);
            if (place == NO_COLUMN || layout->columns[place].role != COLUMN_METRIC)
                continue;
            if (layout->measured || lacks_later_metric(each, name))
                return false;
        }
    }
    return true;
}

static void report_missing(comparison *self, const side *from, const side *other)
{
    for (size_t i = 0; i < from->data->table_count; i++) {
        const table *ours = from->data->tables[i], *theirs = result_table(other->data, ours->name);
        if (!theirs && is_own(self, ours->name, NULL) && !came_later(other, ours->name, NULL))
            text_printf(&self->report, "%s: only in the %s\n", ours->name, from->which);
        for (size_t j = 0; theirs && j < ours->column_count; j++) {
            const char *name = ours->columns[j]->name;
            if (!table_find(theirs, name) && is_own(self, ours->name, name) &&
                (is_axis(from, name) || !came_later(other, ours->name, name)))
                text_printf(&self->report, "%s: column %s is only in the %s\n", ours->name, name,
                            from->which);
        }
    }
}

static void keep_compared_metrics(comparison *self, table *summary)
{
    const column *metric = table_find(summary, "metric");
    if (!metric || metric->type != COLUMN_TEXT)
        return;
    bool *keep = memory_new(metric->words.count, sizeof *keep);
    for (size_t code = 0; code < metric->words.count; code++)
        keep[code] = is_compared_metric(self, metric->words.words[code]);
    size_t *rows = memory_new(summary->rows, sizeof *rows), count = 0;
    for (size_t row = 0; row < summary->rows; row++)
        if (keep[column_code(metric, row)])
            rows[count++] = row;
    table_select(summary, rows, count);
    free(rows);
    free(keep);
}

/* Leaves it with rows to compare, unless its table has ended. */
static bool refill(comparison *self, side *each, failure *why)
{
    size_t rows = result_table(each->data, each->piece->name)->rows;
    while (each->at == each->piece->rows && each->next < rows) {
        size_t count = rows - each->next < PIECE_ROWS ? rows - each->next : PIECE_ROWS;
        if (!result_read(each->data, each->next, count, each->piece, why))
            return false;
        each->next += count;
        each->at = 0;
        if (string_equal(each->piece->name, "summary"))
            keep_compared_metrics(self, each->piece);
    }
    return true;
}

static bool cells_equal(const column *a, size_t a_row, const column *b, size_t b_row)
{
    if (a->type != b->type)
        return false;
    if (a->type == COLUMN_TEXT)
        return string_equal(column_text(a, a_row), column_text(b, b_row));
    return a->integers[a_row] == b->integers[b_row] ||
           (a->type == COLUMN_REAL && isnan(a->reals[a_row]) && isnan(b->reals[b_row]));
}

static bool compare_cells(comparison *self, size_t place, size_t count)
{
    const side *a = &self->sides[0], *b = &self->sides[1];
    const column *methods = table_find(a->piece, "method");
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        if (cells_equal(a->piece->columns[place], a->at + i, b->piece->columns[place], b->at + i))
            continue;
        differs = true;
        if (methods && methods->type == COLUMN_TEXT && column_applies(methods, a->at + i))
            dictionary_code(&self->found->methods, column_text(methods, a->at + i));
    }
    return differs;
}

/* Sets the flag of each column that differs, and `rows` to how many each side has. */
static bool compare_rows(comparison *self, bool *differs, size_t *rows, failure *why)
{
    side *a = &self->sides[0], *b = &self->sides[1];
    for (;;) {
        if (!refill(self, a, why) || !refill(self, b, why))
            return false;
        size_t left[] = {a->piece->rows - a->at, b->piece->rows - b->at};
        if (!left[0] && !left[1])
            return true;
        size_t paired = left[0] < left[1] ? left[0] : left[1];
        for (size_t i = 0; i < a->piece->column_count; i++)
            differs[i] |= compare_cells(self, i, paired);
        for (size_t i = 0; i < 2; i++) {
            self->sides[i].at += paired ? paired : left[i];
            rows[i] += paired ? paired : left[i];
        }
    }
}

static bool compare_table(comparison *self, const table *a, const table *b, failure *why)
{
    size_t count = 0, rows[2] = {0};
    const char **names = arena_new(&self->memory, a->column_count, sizeof *names);
    for (size_t i = 0; i < a->column_count; i++)
        if (table_find(b, a->columns[i]->name) && is_own(self, a->name, a->columns[i]->name))
            names[count++] = a->columns[i]->name;
    for (side *each = self->sides; each < self->sides + 2; each++) {
        each->piece = result_piece(each->data, a->name, names, count);
        each->next = each->at = 0;
    }
    bool *differs = arena_new(&self->memory, count, sizeof *differs);
    bool read = compare_rows(self, differs, rows, why);
    table_destroy(self->sides[0].piece);
    table_destroy(self->sides[1].piece);

    text listed = {0};
    for (size_t i = 0; i < count; i++)
        if (differs[i])
            text_printf(&listed, "%s%s", listed.length ? ", " : "", names[i]);
    if (rows[0] != rows[1])
        text_printf(&self->report, "%s: %zu rows against %zu\n", a->name, rows[0], rows[1]);
    else if (listed.length)
        text_printf(&self->report, "%s: differs in %s\n", a->name, listed.bytes);
    free(listed.bytes);
    return read;
}

static bool note_metrics(void *metrics, const table *piece, failure *why)
{
    (void)why;
    const column *names = table_find(piece, "metric");
    for (size_t code = 0; names && names->type == COLUMN_TEXT && code < names->words.count; code++)
        dictionary_code(metrics, names->words.words[code]);
    return true;
}

static bool read_side(arena *memory, side *self, failure *why)
{
    const config_node *config = attribute_parse(memory, self->data, "config", why);
    self->schema = config ? attribute_parse(memory, self->data, "schema", why) : NULL;
    const config_node *name = config_find(config, "kind");
    self->kind = name ? (const kind *)components_find(&kind_registry, name->text) : NULL;
    return self->schema && (!is_of_first_release(self->data) ||
                            result_scan(self->data, "summary", (const char *[]){"metric"}, 1,
                                        note_metrics, &self->metrics, why));
}

static bool compare(comparison *self, FILE *out, failure *why)
{
    const result *a = self->sides[0].data, *b = self->sides[1].data;
    if (!read_side(&self->memory, &self->sides[0], why) ||
        !read_side(&self->memory, &self->sides[1], why))
        return false;
    if (!result_table(a, "summary") && !result_table(b, "summary"))
        return fail(why, "both results are damaged: neither has a summary");
    report_missing(self, &self->sides[0], &self->sides[1]);
    report_missing(self, &self->sides[1], &self->sides[0]);
    for (size_t i = 0; i < a->table_count; i++) {
        const table *ours = a->tables[i], *theirs = result_table(b, ours->name);
        if (theirs && is_own(self, ours->name, NULL) && !is_measured(self, ours->name) &&
            !compare_table(self, ours, theirs, why))
            return false;
    }
    self->found->any = self->report.length > 0;
    if (!self->found->any)
        return true;
    print_changed_origins(a, b, out);
    fputs(self->report.bytes, out);
    return print_changed_means(a, b, is_compared_metric, self, out, why);
}

bool results_compare(const result *a, const result *b, FILE *out, differences *found, failure *why)
{
    comparison self = {.sides = {{.data = a, .which = "first"}, {.data = b, .which = "second"}},
                       .found = found};
    bool compared =
        result_reads_back(a, why) && result_reads_back(b, why) && compare(&self, out, why);
    dictionary_free(&self.sides[0].metrics);
    dictionary_free(&self.sides[1].metrics);
    free(self.report.bytes);
    arena_free(&self.memory);
    return compared;
}
