#include "report/plot/curves.h"

#include "report/select/stored.h"

#include <math.h>

enum {
    MAX_MARKED = 24 /* of one type */
};

static const config_node *stream_of(const view *points, const view_point *point)
{
    const config_node *where = NULL;
    for (size_t d = 1; d < points->dimension_count; d++) {
        const dimension *shared = &points->dimensions[d];
        if (point->at[d] && (shared->is_axis || string_equal(shared->name, "trial")))
            where = config_with(points->memory, where, shared->name,
                                view_level_node(points, d, point->at[d]));
    }
    return where;
}

static dot *mark_rows(arena *memory, const table *changes, size_t *count, name_list *left_out)
{
    const column *time = table_find(changes, "time"), *type = table_find(changes, "type");
    if (!time || time->type == COLUMN_TEXT || !type || type->type != COLUMN_TEXT)
        return NULL;
    size_t *of_type = arena_new(memory, type->words.count + 1, sizeof *of_type);
    for (size_t row = 0; row < changes->rows; row++)
        of_type[column_code(type, row)]++;
    for (size_t code = 0; code < type->words.count; code++)
        if (of_type[code] > MAX_MARKED)
            names_add_once(memory, left_out, arena_printf(memory, "%s", type->words.words[code]));

    dot *dots = arena_new(memory, MAX_MARKED * (type->words.count + 1), sizeof *dots);
    for (size_t row = 0; row < changes->rows; row++)
        if (of_type[column_code(type, row)] <= MAX_MARKED)
            dots[(*count)++] = dot_at(column_number(time, row), NAN);
    return dots;
}

dot *changes_find(const view *points, const view_point *point, size_t *count, name_list *left_out)
{
    failure damaged;
    table *changes = stored_read(points->topic, "changes", stream_of(points, point), &damaged);
    *count = 0;
    dot *dots = changes ? mark_rows(points->memory, changes, count, left_out) : NULL;
    table_destroy(changes);
    return dots;
}
