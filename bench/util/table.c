#include "util/table.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t cell_size(const column *self)
{
    return self->code_size ? self->code_size : sizeof *self->reals;
}

static void **storage(column *self)
{
    return self->code_size ? &self->packed : &self->cells;
}

static void resize(column *self, size_t capacity)
{
    *storage(self) = memory_resize(*storage(self), capacity, cell_size(self));
    self->capacity = capacity;
}

static void clear_cells(column *self, size_t first, size_t count)
{
    if (self->code_size)
        memset((char *)self->packed + first * self->code_size, 0, count * self->code_size);
    else if (self->type == COLUMN_INTEGER)
        memset(self->integers + first, 0xff, count * sizeof *self->integers);
    else
        for (size_t row = first; row < first + count; row++)
            self->reals[row] = NAN;
}

static void column_destroy(column *self)
{
    dictionary_free(&self->words);
    free(self->levels);
    free(*storage(self));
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

static column *insert(table *self, size_t position, const char *name, column_type type, bool coded)
{
    column *added = memory_new(1, sizeof *added);
    *added = (column){.name = string_printf("%s", name), .type = type, .code_size = coded};
    resize(added, self->capacity);
    if (type == COLUMN_TEXT)
        dictionary_code(&added->words, "");
    clear_cells(added, 0, self->rows);

    self->columns = memory_resize(self->columns, self->column_count + 1, sizeof *self->columns);
    memmove(self->columns + position + 1, self->columns + position,
            (self->column_count++ - position) * sizeof *self->columns);
    self->columns[position] = added;
    return added;
}

column *table_insert_column(table *self, size_t position, const char *name, column_type type)
{
    return insert(self, position, name, type, type == COLUMN_TEXT);
}

column *table_add_levels(table *self, const char *name, const double *levels, size_t count)
{
    column *added = insert(self, self->column_count, name, COLUMN_REAL, true);
    added->levels = memory_new(count + 1, sizeof *levels);
    for (size_t code = 0; code <= count; code++)
        added->levels[code] = code ? levels[code - 1] : NAN;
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
    for (size_t i = 0; i < self->column_count; i++)
        resize(self->columns[i], self->capacity);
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

bool table_has(const table *self, const char *name, column_type type)
{
    const column *found = table_find(self, name);
    return found && found->type == type;
}

static void append_cells(column *to, size_t at, const column *from, size_t first, size_t count)
{
    if (!from->code_size) {
        memcpy(to->reals + at, from->reals + first, count * sizeof *to->reals);
    } else if (from->type == COLUMN_REAL) {
        for (size_t row = 0; row < count; row++)
            to->reals[at + row] = column_number(from, first + row);
    } else {
        uint32_t *codes = memory_new(from->words.count, sizeof *codes);
        for (size_t row = 0; row < count; row++) {
            uint32_t code = column_code(from, first + row);
            if (code && !codes[code])
                codes[code] = dictionary_code(&to->words, from->words.words[code]);
            column_set_code(to, at + row, codes[code]);
        }
        free(codes);
    }
}

void table_append_rows(table *self, const table *other, size_t first, size_t count)
{
    table_reserve(self, self->rows + count);
    for (size_t i = 0; i < self->column_count; i++)
        append_cells(self->columns[i], self->rows, table_find(other, self->columns[i]->name), first,
                     count);
    self->rows += count;
}

void table_append(table *self, const table *other)
{
    table_append_rows(self, other, 0, other->rows);
}

void table_select(table *self, const size_t *rows, size_t count)
{
    for (size_t i = 0; i < self->column_count; i++) {
        column *each = self->columns[i];
        column old = *each;
        *storage(each) = NULL;
        resize(each, count);
        for (size_t row = 0; row < count; row++) {
            if (old.code_size)
                column_set_code(each, row, column_code(&old, rows[row]));
            else
                memcpy(&each->reals[row], &old.reals[rows[row]], sizeof(double));
        }
        free(*storage(&old));
    }
    self->rows = self->capacity = count;
}

static void widen(column *self)
{
    column old = *self;
    self->code_size *= 2;
    self->packed = memory_resize(NULL, self->capacity, self->code_size);
    for (size_t row = 0; row < self->capacity; row++)
        column_set_code(self, row, column_code(&old, row));
    free(old.packed);
}

void column_set_wide_code(column *self, size_t row, uint32_t code)
{
    while (self->code_size < sizeof code && code >> 8 * self->code_size)
        widen(self);
    if (self->code_size == 2)
        ((uint16_t *)self->packed)[row] = (uint16_t)code;
    else
        ((uint32_t *)self->packed)[row] = code;
}

void column_fill_code(column *self, size_t first, size_t count, uint32_t code)
{
    if (self->code_size == 1 && code <= UINT8_MAX && count > 1)
        memset((uint8_t *)self->packed + first, (int)code, count);
    else
        for (size_t row = first; row < first + count; row++)
            column_set_code(self, row, code);
}

const char *column_text(const column *self, size_t row)
{
    return self->words.words[column_code(self, row)];
}

void column_set_text(column *self, size_t row, const char *word)
{
    /* Neighbours mostly agree, and comparing is cheaper than hashing. */
    bool repeated = row && string_equal(column_text(self, row - 1), word);
    column_set_code(self, row,
                    repeated ? column_code(self, row - 1) : dictionary_code(&self->words, word));
}

double column_number(const column *self, size_t row)
{
    if (self->code_size)
        return self->levels[column_code(self, row)];
    return self->type == COLUMN_REAL ? self->reals[row] : (double)self->integers[row];
}

bool column_applies(const column *self, size_t row)
{
    if (self->code_size)
        return column_code(self, row) != 0;
    return self->type == COLUMN_REAL ? !isnan(self->reals[row]) : self->integers[row] != -1;
}

void column_copy_cell(column *to, size_t to_row, const column *from, size_t from_row)
{
    if (to->type == COLUMN_TEXT)
        column_set_text(to, to_row, column_text(from, from_row));
    else if (to->type == COLUMN_REAL)
        to->reals[to_row] = column_number(from, from_row);
    else
        to->integers[to_row] = from->integers[from_row];
}
