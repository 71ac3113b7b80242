#include "store/result.h"

#include "util/text.h"

#include <stdlib.h>

void result_add_table(result *self, table *owned)
{
    self->tables = memory_resize(self->tables, self->table_count + 1, sizeof *self->tables);
    self->tables[self->table_count++] = owned;
}

table *result_table(const result *self, const char *name)
{
    for (size_t i = 0; i < self->table_count; i++)
        if (string_equal(self->tables[i]->name, name))
            return self->tables[i];
    return NULL;
}

static result_attribute *find_attribute(const result *self, const char *name)
{
    for (size_t i = 0; i < self->attribute_count; i++)
        if (string_equal(self->attributes[i].name, name))
            return &self->attributes[i];
    return NULL;
}

void result_set(result *self, const char *name, const char *value)
{
    char *copy = string_printf("%s", value);
    result_attribute *attribute = find_attribute(self, name);
    if (attribute) {
        free(attribute->value);
        attribute->value = copy;
        return;
    }
    self->attributes =
        memory_resize(self->attributes, self->attribute_count + 1, sizeof *attribute);
    self->attributes[self->attribute_count++] = (result_attribute){string_printf("%s", name), copy};
}

const char *result_get(const result *self, const char *name)
{
    const result_attribute *attribute = find_attribute(self, name);
    return attribute ? attribute->value : "";
}

void result_copy_attributes(result *self, const result *other)
{
    for (size_t i = 0; i < other->attribute_count; i++)
        result_set(self, other->attributes[i].name, other->attributes[i].value);
}

void result_free(result *self)
{
    for (size_t i = 0; i < self->table_count; i++)
        table_destroy(self->tables[i]);
    for (size_t i = 0; i < self->attribute_count; i++) {
        free(self->attributes[i].name);
        free(self->attributes[i].value);
    }
    free(self->tables);
    free(self->attributes);
    *self = (result){0};
}
