/* A dimension and its levels: the values that a column takes in the selected rows. */
#ifndef BENCH_REPORT_SELECT_LEVELS_H
#define BENCH_REPORT_SELECT_LEVELS_H

#include "util/table.h"

typedef struct {
    const char *word; /* NULL for a number */
    double number;
} level;

/* Levels are numbered from 1. Level 0 means that the dimension does not apply. */
typedef struct {
    const char *name;
    bool is_stored, is_axis, numeric; /* METRIC and QUANTILE are not stored */
    level *levels;
    size_t level_count, capacity; /* with level 0 */
    numbering known;              /* level n is its key n - 1 */
    numbering vocabulary;         /* the first words of the whole column, selected or not */
} dimension;

#define NO_LEVEL UINT32_MAX

dimension dimension_create(arena *memory, const char *name, bool numeric);
uint32_t dimension_add(dimension *self, level value);
uint32_t dimension_find(const dimension *self, level value); /* NO_LEVEL if it has none such */

/* Reads a dimension's column in one piece of a table. */
typedef struct {
    dimension *of;
    const column *cells;
    bool adds;         /* levels that are new; else they read as NO_LEVEL */
    uint32_t *by_code; /* 0 until it is met */
    double last_number;
    uint32_t last_level;
} level_reader;

level_reader level_reader_open(arena *scratch, dimension *of, const table *piece, bool adds);
uint32_t level_read(level_reader *self, size_t row);

#endif
