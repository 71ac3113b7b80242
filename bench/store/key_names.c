#include "store/key_names.h"

#include "util/blocks.h"

#include <stdlib.h>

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
    size_t number = numbering_find(&self->keys, &key);
    return number == SIZE_MAX ? NULL : self->names[number];
}

size_t key_names_add(key_names *self, uint64_t key, const char *name)
{
    self->keys.key_size = sizeof key;
    size_t known = self->keys.count, number = numbering_add(&self->keys, &key);
    if (number == known) {
        self->names = memory_reserve(self->names, &self->capacity, known + 1, sizeof *self->names);
        self->names[number] = string_printf("%s", name);
    }
    return number;
}

void key_names_merge(key_names *self, const key_names *other)
{
    for (size_t i = 0; i < other->keys.count; i++)
        key_names_add(self, key_names_key(other, i), other->names[i]);
}

void key_names_save(const key_names *self, weir_writer *writer)
{
    weir_write_varint(writer, self->keys.count);
    for (size_t i = 0; i < self->keys.count; i++) {
        weir_write_u64(writer, key_names_key(self, i));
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
