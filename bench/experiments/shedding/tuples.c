#include "experiments/shedding/tuples.h"

#include <string.h>

static size_t passes_column(tuple_layout layout)
{
    return layout.grouped ? 1 : layout.values;
}

const double *batch_tuples(const batch *all, tuple_layout layout, size_t first, size_t count,
                           double *room)
{
    size_t columns = tuple_columns(layout);
    if (columns == 1 && layout.values == 1 && count > 0)
        return all->values[0] + first;
    for (size_t i = 0; columns > 0 && i < count; i++) {
        double *tuple = room + i * columns;
        tuple[0] = 1;
        for (size_t at = 0; at < layout.values; at++)
            tuple[at] = all->values[at][first + i];
        if (layout.filtered || layout.grouped)
            tuple[passes_column(layout)] = !layout.filtered || all->passes[first + i];
        if (layout.grouped)
            memcpy(&tuple[2], &all->group[first + i], sizeof *tuple);
    }
    return room;
}

weir_kept kept_with_passes(const weir_kept *kept, tuple_layout layout, passes_room *room)
{
    weir_kept marked = *kept;
    if (!layout.filtered)
        return marked;
    room->flags = memory_reserve(room->flags, &room->capacity, kept->count + 1, sizeof(bool));
    for (size_t i = 0; i < kept->count; i++)
        room->flags[i] = kept->tuples[i * kept->columns + passes_column(layout)] != 0;
    marked.passes = room->flags;
    return marked;
}
