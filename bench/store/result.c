#include "store/result.h"

#include "store/result_file.h"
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

bool result_has(const result *self, const char *name)
{
    return find_attribute(self, name) != NULL;
}

void result_copy_attributes(result *self, const result *other)
{
    for (size_t i = 0; i < other->attribute_count; i++)
        result_set(self, other->attributes[i].name, other->attributes[i].value);
}

table *result_piece(const result *self, const char *table_name, const char *const *columns,
                    size_t count)
{
    const table *whole = result_table(self, table_name);
    if (!whole)
        return NULL;
    table *piece = table_create(table_name);
    for (size_t i = 0; i < (columns ? count : whole->column_count); i++) {
        const column *wanted = columns ? table_find(whole, columns[i]) : whole->columns[i];
        if (wanted && !table_find(piece, wanted->name))
            table_add_column(piece, wanted->name, wanted->type);
    }
    return piece;
}

bool result_read(const result *self, size_t first, size_t count, table *piece, failure *why)
{
    const table *whole = result_table(self, piece->name);
    piece->rows = 0;
    if (self->file)
        return result_file_read(self->file, whole, first, count, piece, why);
    table_append_rows(piece, whole, first, count);
    return true;
}

bool result_scan(const result *self, const char *table_name, const char *const *columns,
                 size_t count, piece_visitor visit, void *context, failure *why)
{
    table *piece = result_piece(self, table_name, columns, count);
    size_t rows = piece ? result_table(self, table_name)->rows : 0;
    bool read = true;
    for (size_t first = 0; read && first < rows; first += PIECE_ROWS)
        read = result_read(self, first, rows - first < PIECE_ROWS ? rows - first : PIECE_ROWS,
                           piece, why) &&
               visit(context, piece, why);
    table_destroy(piece);
    return read;
}

void result_free(result *self)
{
    result_file_close(self->file);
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
