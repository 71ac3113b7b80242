#include "figures/curves.h"

size_t changes_find(const view *points, const view_point *point, double *times, size_t room)
{
    const table *changes = result_table(points->topic->data, "changes");
    const column *time = changes ? table_find(changes, "time") : NULL;
    if (!time || time->type == COLUMN_TEXT)
        return 0;
    filter *filters = arena_new(points->memory, points->dimension_count, sizeof *filters);
    size_t filter_count = 0, count = 0;
    for (size_t d = 1; d < points->dimension_count; d++) {
        const dimension *shared = &points->dimensions[d];
        const column *cells = table_find(changes, shared->name);
        const level *own = &shared->levels[point->at[d]];
        if (!cells || !point->at[d] || !(shared->is_axis || string_equal(shared->name, "trial")))
            continue;
        const char *value =
            own->word ? own->word
                      : arena_printf(points->memory, "%s", spell_number(own->number).text);
        filters[filter_count++] =
            filter_create(points->memory, cells, config_scalar(points->memory, "", value));
    }
    for (size_t row = 0; row < changes->rows; row++)
        if (filters_keep(filters, filter_count, row) && count++ < room)
            times[count - 1] = column_number(time, row);
    return count;
}
