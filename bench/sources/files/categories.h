/* Numbers a column's distinct cells from 0, in order of first appearance. */
#ifndef BENCH_SOURCES_FILES_CATEGORIES_H
#define BENCH_SOURCES_FILES_CATEGORIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_CATEGORIES = 1 << 16
};

/* Starts as {0}; free `slots` with free(). */
typedef struct {
    struct category_slot *slots;
    size_t slot_count;
    uint32_t count;
} category_set;

/* False if it would be one too many. */
bool category_code(category_set *self, uint64_t identity, uint32_t *code);

#endif
