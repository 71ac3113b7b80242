#include "util/table.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t cell_size(const column *self)
{
    return self->type == COLUMN_TEXT ? sizeof *self->codes : sizeof *self->reals;
}

static void clear_cells(column *self, size_t first, size_t count)
{
    if (self->type == COLUMN_REAL)
        for (size_t row = first; row < first + count; row++)
            self->reals[row] = NAN;
    else
        memset((char *)self->cells + first * cell_size(self), self->type == COLUMN_TEXT ? 0 : 0xff,
               count * cell_size(self));
}

static void column_destroy(column *self)
{
    dictionary_free(&self->words);
    free(self->cells);
    free(self->name);
    free(self);
}

table *table_create(const char *name)
{
    table *self = memory_new(1, sizeof *self);
    self->name = string_printf("%s", name);
    return self;
}

void table_destroy(table *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->column_count; i++)
        column_destroy(self->columns[i]);
    free(self->columns);
    free(self->name);
    free(self);
}

column *table_insert_column(table *self, size_t position, const char *name, column_type type)
{
    column *added = memory_new(1, sizeof *added);
    added->name = string_printf("%s", name);
    added->type = type;
    added->cells = memory_resize(NULL, self->capacity, cell_size(added));
    if (type == COLUMN_TEXT)
        dictionary_code(&added->words, "");
    clear_cells(added, 0, self->rows);

    self->columns = memory_resize(self->columns, self->column_count + 1, sizeof *self->columns);
    memmove(self->columns + position + 1, self->columns + position,
            (self->column_count++ - position) * sizeof *self->columns);
    self->columns[position] = added;
    return added;
}

column *table_add_column(table *self, const char *name, column_type type)
{
    return table_insert_column(self, self->column_count, name, type);
}

void table_reserve(table *self, size_t rows)
{
    if (rows <= self->capacity)
        return;
    self->capacity = rows > 2 * self->capacity ? rows : 2 * self->capacity;
    for (size_t i = 0; i < self->column_count; i++) {
        column *each = self->columns[i];
        each->cells = memory_resize(each->cells, self->capacity, cell_size(each));
    }
}

size_t table_add_rows(table *self, size_t count)
{
    size_t first = self->rows;
    table_reserve(self, first + count);
    for (size_t i = 0; i < self->column_count; i++)
        clear_cells(self->columns[i], first, count);
    self->rows += count;
    return first;
}

column *table_find(const table *self, const char *name)
{
    for (size_t i = 0; i < self->column_count; i++)
        if (string_equal(self->columns[i]->name, name))
            return self->columns[i];
    return NULL;
}

void table_remove_column(table *self, const char *name)
{
    column *removed = table_find(self, name);
    if (!removed)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < self->column_count; i++)
        if (self->columns[i] != removed)
            self->columns[kept++] = self->columns[i];
    self->column_count = kept;
    column_destroy(removed);
}

uint32_t *column_translation(column *to, const column *from)
{
    uint32_t *codes = memory_new(from->words.count, sizeof *codes);
    for (size_t code = 0; code < from->words.count; code++)
        codes[code] = dictionary_code(&to->words, from->words.words[code]);
    return codes;
}

void table_append(table *self, const table *other)
{
    size_t first = self->rows;
    table_reserve(self, first + other->rows);
    self->rows += other->rows;
    for (size_t i = 0; i < self->column_count; i++) {
        column *to = self->columns[i];
        const column *from = table_find(other, to->name);
        if (to->type != COLUMN_TEXT) {
            memcpy(to->reals + first, from->cells, other->rows * cell_size(to));
            continue;
        }
        uint32_t *codes = column_translation(to, from);
        for (size_t row = 0; row < other->rows; row++)
            to->codes[first + row] = codes[from->codes[row]];
        free(codes);
    }
}

void table_select(table *self, const size_t *rows, size_t count)
{
    for (size_t i = 0; i < self->column_count; i++) {
        column *each = self->columns[i];
        column old = *each;
        each->cells = memory_resize(NULL, count, cell_size(each));
        if (each->type == COLUMN_TEXT)
            for (size_t row = 0; row < count; row++)
                each->codes[row] = old.codes[rows[row]];
        else
            for (size_t row = 0; row < count; row++)
                memcpy(&each->reals[row], &old.reals[rows[row]], sizeof(double));
        free(old.cells);
    }
    self->rows = self->capacity = count;
}

const char *column_text(const column *self, size_t row)
{
    return self->words.words[self->codes[row]];
}

void column_set_text(column *self, size_t row, const char *word)
{
    /* Neighbours mostly agree, and comparing is cheaper than hashing. */
    if (row && string_equal(column_text(self, row - 1), word))
        self->codes[row] = self->codes[row - 1];
    else
        self->codes[row] = dictionary_code(&self->words, word);
}

double column_number(const column *self, size_t row)
{
    return self->type == COLUMN_REAL ? self->reals[row] : (double)self->integers[row];
}

bool column_applies(const column *self, size_t row)
{
    if (self->type == COLUMN_REAL)
        return !isnan(self->reals[row]);
    return self->type == COLUMN_TEXT ? self->codes[row] != 0 : self->integers[row] != -1;
}

void column_copy_cell(column *to, size_t to_row, const column *from, size_t from_row)
{
    if (to->type == COLUMN_TEXT)
        column_set_text(to, to_row, column_text(from, from_row));
    else
        memcpy(&to->reals[to_row], &from->reals[from_row], sizeof(double));
}
