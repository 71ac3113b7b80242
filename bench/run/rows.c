#include "run/rows.h"

size_t layout_width(const table_layout *layout)
{
    size_t count = 0;
    while (layout->columns[count].name)
        count++;
    return count;
}

int layout_find(const table_layout *layout, const char *name)
{
    for (int i = 0; layout->columns[i].name; i++)
        if (string_equal(layout->columns[i].name, name))
            return i;
    return NO_COLUMN;
}

size_t layout_metric_count(const table_layout *layout)
{
    size_t count = 0;
    for (const column_layout *each = layout->columns; each->name; each++)
        count += each->role == COLUMN_METRIC;
    return count;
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
        if (layout_find(layout, name) != NO_COLUMN)
            return true;
    return false;
}
