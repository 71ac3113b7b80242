#include "run/assemble.h"

#include "run/rows.h"
#include "run/summary.h"

#include <assert.h>
#include <stdlib.h>

/* Which knobs cannot change a row: the same for a whole table, or by the row's metric. */
typedef struct {
    const column *metric;
    const unsigned *by_code;
} ignored_knobs;

static void add_axis(const axis *each, table *rows, size_t position, ignored_knobs ignored)
{
    assert(each->count > 0);
    column *added =
        each->numeric ? table_insert_levels(rows, position, each->name, each->numbers, each->count)
                      : table_insert_column(rows, position, each->name, COLUMN_TEXT);
    for (size_t i = 0; !each->numeric && i < each->count; i++)
        dictionary_code(&added->words, each->labels[i]);

    const int64_t *cells = table_find(rows, "cell")->integers;
    unsigned bit = each->knob == NO_KNOB ? 0 : 1u << each->knob;
    uint32_t code = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        if (!row || cells[row] != cells[row - 1])
            code = (uint32_t)axis_index(each, cells[row]) + 1;
        if (!(ignored.by_code[ignored.metric ? column_code(ignored.metric, row) : 0] & bit))
            column_set_code(added, row, code);
    }
}

static void add_axes(const grid *cells, table *rows, ignored_knobs ignored, bool keep_cell)
{
    static const char *const in_every_table[] = {"rate", "epsilon", "delta"};
    size_t position = 1;
    for (const axis *each = cells->axes; each < cells->axes + cells->axis_count; each++)
        add_axis(each, rows, position++, ignored);
    for (size_t i = 0; i < LENGTH(in_every_table); i++)
        if (!table_find(rows, in_every_table[i]))
            table_insert_levels(rows, position++, in_every_table[i], NULL, 0);
    if (!table_find(rows, "output"))
        table_insert_column(rows, position, "output", COLUMN_TEXT);
    if (!keep_cell)
        table_remove_column(rows, "cell");
}

static unsigned metric_ignores(const kind *owner, const char *metric)
{
    for (const table_layout *layout = owner->tables; layout->name; layout++)
        for (const column_layout *each = layout->columns; each->name; each++)
            if (each->role == COLUMN_METRIC && string_equal(each->name, metric))
                return each->ignores;
    return 0;
}

void assemble_tables(const grid *cells, result *rows, bool is_shard)
{
    for (size_t i = 0; i < rows->table_count; i++)
        rows_sort(rows->tables[i]);
    table *summary = summary_create(cells, rows);
    for (size_t i = 0; i < rows->table_count; i++) {
        unsigned ignores = layout_ignores(&cells->kind->tables[i]);
        add_axes(cells, rows->tables[i], (ignored_knobs){NULL, &ignores}, is_shard);
    }

    const column *metric = table_find(summary, "metric");
    unsigned *by_code = memory_new(metric->words.count, sizeof *by_code);
    for (size_t code = 0; code < metric->words.count; code++)
        by_code[code] = metric_ignores(cells->kind, metric->words.words[code]);
    add_axes(cells, summary, (ignored_knobs){metric, by_code}, false);
    free(by_code);

    result_add_table(rows, summary);
    for (size_t i = rows->table_count - 1; i > 0; i--)
        rows->tables[i] = rows->tables[i - 1];
    rows->tables[0] = summary;
}
