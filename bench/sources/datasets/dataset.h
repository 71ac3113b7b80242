/* A small table of categories that weir can make by itself. To add one, write a file that defines a
 * builtin_table, and list it in datasets.c. */
#ifndef BENCH_SOURCES_DATASETS_DATASET_H
#define BENCH_SOURCES_DATASETS_DATASET_H

#include "config/bind.h"
#include "sources/spool/frame.h"

typedef struct {
    const char *name;
    const char *const *words; /* one for each category */
    uint32_t categories;
} builtin_column;

typedef struct {
    weir_descriptor descriptor;
    const builtin_column *columns; /* the features, then the label */
    size_t column_count;
    void (*fill)(frame *rows); /* adds at most FRAME_ROWS */
} builtin_table;

extern const weir_registry dataset_registry;
extern const builtin_table tic_tac_toe_dataset;

const builtin_table *builtin_read(arena *memory, const config_node *node, failure *why);

NEVER_NULL frame *builtin_rows(const builtin_table *self);

#endif
