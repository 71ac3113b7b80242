#include "sources/datasets/dataset.h"

const weir_registry dataset_registry = {
    "data set",
    "the tables that `source.dataset` names",
    (const weir_descriptor *const[]){&tic_tac_toe_dataset.descriptor, NULL},
};

const builtin_table *builtin_read(arena *memory, const config_node *node, failure *why)
{
    component given;
    if (!config_component(memory, node, &dataset_registry, &given, why))
        return NULL;
    return (const builtin_table *)given.descriptor;
}

frame *builtin_rows(const builtin_table *self)
{
    frame *rows = frame_create(&(frame_shape){.categories = self->column_count}, FRAME_ROWS);
    self->fill(rows);
    return rows;
}
