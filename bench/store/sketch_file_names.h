/* What the keys of a sketch of heavy hitters were called. The sketch itself knows only their
 * hashes. */
#ifndef BENCH_STORE_SKETCH_FILE_NAMES_H
#define BENCH_STORE_SKETCH_FILE_NAMES_H

#include "internal/correlated.h"
#include "util/numbering.h"

/* Starts as {0}. */
typedef struct {
    numbering keys;
    char **names; /* by the key's number */
    size_t capacity;
} key_names;

void key_names_free(key_names *self);

/* NULL if it has none. */
const char *key_names_find(const key_names *self, uint64_t key);

/* Copies the name, unless the key has one. */
void key_names_add(key_names *self, uint64_t key, const char *name);
void key_names_merge(key_names *self, const key_names *other);

/* Forgets the keys that the sketch can no longer list. */
void key_names_prune(key_names *self, const weir_correlated *sketch);

void key_names_save(const key_names *self, weir_writer *writer);
void key_names_load(key_names *self, weir_reader *reader);

#endif
