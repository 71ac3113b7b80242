/* The program's hash table. It numbers distinct keys from 0, in order of first appearance, so that
 * whatever belongs to a key can live in a plain array. */
#ifndef BENCH_UTIL_NUMBERING_H
#define BENCH_UTIL_NUMBERING_H

#include "util/memory.h"

#include <stdint.h>

/* Starts as {.key_size = ...}, and with `memory` set if an arena should own it. Keys are compared
 * as bytes, so they must hold no padding. With a key_size of 0 they are strings. */
typedef struct {
    size_t key_size;
    arena *memory;
    size_t count, capacity;
    union {
        void *keys;   /* one after another, by number */
        char **words; /* if they are strings */
    };
    uint32_t *slots; /* twice `capacity`; a key's number plus one, or 0 */
} numbering;

/* Adds a copy of the key if it is new. Its number is then count - 1. */
size_t numbering_add(numbering *self, const void *key);

/* SIZE_MAX if it is not there. */
size_t numbering_find(const numbering *self, const void *key);

static inline const void *numbering_key(const numbering *self, size_t number)
{
    return self->key_size ? (const char *)self->keys + number * self->key_size
                          : self->words[number];
}

/* Leaves it empty, and ready for use. */
void numbering_free(numbering *self);

#endif
