#include "report/plot/curves.h"

#include <math.h>

enum {
    MAX_MARKED = 24 /* of one type */
};

static size_t make_filters(const view *points, const view_point *point, const table *changes,
                           filter *filters)
{
    size_t count = 0;
    for (size_t d = 1; d < points->dimension_count; d++) {
        const dimension *shared = &points->dimensions[d];
        const column *cells = table_find(changes, shared->name);
        if (cells && point->at[d] && (shared->is_axis || string_equal(shared->name, "trial")))
            filters[count++] =
                filter_create(points->memory, cells, view_level_node(points, d, point->at[d]));
    }
    return count;
}

dot *changes_find(const view *points, const view_point *point, size_t *count, name_list *left_out)
{
    arena *memory = points->memory;
    const table *changes = result_table(points->topic->data, "changes");
    const column *time = changes ? table_find(changes, "time") : NULL;
    const column *type = changes ? table_find(changes, "type") : NULL;
    *count = 0;
    if (!time || time->type == COLUMN_TEXT || !type || type->type != COLUMN_TEXT)
        return NULL;
    filter *filters = arena_new(memory, points->dimension_count, sizeof *filters);
    size_t filter_count = make_filters(points, point, changes, filters);
    size_t *of_type = arena_new(memory, type->words.count + 1, sizeof *of_type);
    for (size_t row = 0; row < changes->rows; row++)
        if (filters_keep(filters, filter_count, row))
            of_type[column_code(type, row)]++;
    for (size_t code = 0; code < type->words.count; code++)
        if (of_type[code] > MAX_MARKED)
            names_add_once(memory, left_out, type->words.words[code]);

    dot *dots = arena_new(memory, MAX_MARKED * type->words.count + 1, sizeof *dots);
    for (size_t row = 0; row < changes->rows; row++)
        if (of_type[column_code(type, row)] <= MAX_MARKED &&
            filters_keep(filters, filter_count, row))
            dots[(*count)++] = (dot){column_number(time, row), NAN, NAN, NAN};
    return dots;
}
