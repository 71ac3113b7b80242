#include "store/sketch_file_names.h"

#include "util/blocks.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SAVED_BYTES = 9
};

void key_names_free(key_names *self)
{
    for (size_t i = 0; i < self->keys.count; i++)
        free(self->names[i]);
    free(self->names);
    numbering_free(&self->keys);
    *self = (key_names){0};
}

const char *key_names_find(const key_names *self, uint64_t key)
{
    size_t number = self->keys.count ? numbering_find(&self->keys, &key) : SIZE_MAX;
    return number == SIZE_MAX ? NULL : self->names[number];
}

void key_names_add(key_names *self, uint64_t key, const char *name)
{
    self->keys.key_size = sizeof key;
    size_t known = self->keys.count;
    if (numbering_add(&self->keys, &key) < known)
        return;
    self->names = memory_reserve(self->names, &self->capacity, known + 1, sizeof *self->names);
    self->names[known] = string_printf("%s", name);
}

static uint64_t key_at(const key_names *self, size_t number)
{
    return ((const uint64_t *)self->keys.keys)[number];
}

void key_names_merge(key_names *self, const key_names *other)
{
    for (size_t i = 0; i < other->keys.count; i++)
        key_names_add(self, key_at(other, i), other->names[i]);
}

typedef struct {
    const key_names *all;
    key_names kept;
} pruning;

static void keep_key(void *context, uint64_t key)
{
    pruning *work = context;
    const char *name = key_names_find(work->all, key);
    if (name)
        key_names_add(&work->kept, key, name);
}

void key_names_prune(key_names *self, const weir_correlated *sketch)
{
    pruning work = {.all = self};
    if (!weir_correlated_visit_keys(sketch, keep_key, &work))
        return;
    key_names_free(self);
    *self = work.kept;
}

void key_names_save(const key_names *self, weir_writer *writer)
{
    weir_write_varint(writer, self->keys.count);
    for (size_t i = 0; i < self->keys.count; i++) {
        weir_write_u64(writer, key_at(self, i));
        block_write_text(writer, self->names[i]);
    }
}

void key_names_load(key_names *self, weir_reader *reader)
{
    for (size_t left = weir_read_count(reader, LEAST_SAVED_BYTES); left && !reader->failed;
         left--) {
        uint64_t key = weir_read_u64(reader);
        char *name = block_read_text(reader);
        key_names_add(self, key, name);
        free(name);
    }
}
