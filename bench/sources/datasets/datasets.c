#include "sources/datasets/dataset.h"

const weir_registry dataset_registry = {
    "data set",
    "the tables that `source.dataset` names",
    (const weir_descriptor *const[]){&tic_tac_toe_dataset.descriptor, NULL},
};

const dataset *dataset_choose(arena *memory, const config_node *node, failure *why)
{
    component given;
    if (!config_component(memory, node, &dataset_registry, &given, why))
        return NULL;
    return (const dataset *)given.descriptor;
}

frame *dataset_rows(const dataset *self)
{
    frame *rows = frame_create(&(frame_shape){.categories = self->column_count}, FRAME_ROWS);
    self->fill(rows);
    return rows;
}
