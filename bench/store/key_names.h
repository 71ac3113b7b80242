/* What keys were called. A sketch or a table of groups knows only their hashes. */
#ifndef BENCH_STORE_KEY_NAMES_H
#define BENCH_STORE_KEY_NAMES_H

#include "internal/bytes.h"
#include "util/numbering.h"

/* Starts as {0}. Keys are numbered from 0 as they are added. */
typedef struct {
    numbering keys;
    char **names; /* by the key's number */
    size_t capacity;
} key_names;

void key_names_free(key_names *self);

static inline uint64_t key_names_key(const key_names *self, size_t number)
{
    return *(const uint64_t *)numbering_key(&self->keys, number);
}

/* NULL if it has none. */
const char *key_names_find(const key_names *self, uint64_t key);

/* Copies the name, unless the key has one. Returns the key's number. */
size_t key_names_add(key_names *self, uint64_t key, const char *name);
void key_names_merge(key_names *self, const key_names *other);

void key_names_save(const key_names *self, weir_writer *writer);
void key_names_load(key_names *self, weir_reader *reader);

#endif
