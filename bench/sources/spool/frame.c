#include "sources/spool/frame.h"

#include <stdlib.h>

enum {
    TIME_COLUMN,
    KEY_COLUMN,
    GROUP_COLUMN,
    REMAINDER_COLUMN,
    FIRST_CATEGORY
};

size_t frame_column_count(const frame_shape *shape)
{
    return FIRST_CATEGORY + shape->categories + shape->flags + shape->numbers;
}

size_t frame_column_width(const frame_shape *shape, size_t column)
{
    if (column == TIME_COLUMN)
        return shape->time ? sizeof(int64_t) : 0;
    if (column == KEY_COLUMN)
        return shape->key ? sizeof(uint64_t) : 0;
    if (column == GROUP_COLUMN)
        return shape->group ? sizeof(uint64_t) : 0;
    if (column == REMAINDER_COLUMN)
        return shape->remainder ? sizeof(double) : 0;
    if (column < FIRST_CATEGORY + shape->categories)
        return sizeof(uint32_t);
    return column < FIRST_CATEGORY + shape->categories + shape->flags ? 1 : sizeof(double);
}

frame *frame_create(const frame_shape *shape, size_t capacity)
{
    frame *self = memory_new(1, sizeof *self);
    self->column_count = frame_column_count(shape);
    self->columns = memory_new(self->column_count, sizeof *self->columns);
    for (size_t i = 0; i < self->column_count; i++) {
        size_t width = frame_column_width(shape, i);
        if (width)
            self->columns[i] = (frame_column){memory_resize(NULL, capacity, width), width};
    }

    const frame_column *next = self->columns;
    self->time = (void *)next++->cells;
    self->key = (void *)next++->cells;
    self->group = (void *)next++->cells;
    self->remainder = (void *)next++->cells;
    self->categories = memory_new(shape->categories, sizeof *self->categories);
    for (size_t i = 0; i < shape->categories; i++)
        self->categories[i] = (void *)next++->cells;
    self->flags = memory_new(shape->flags, sizeof *self->flags);
    for (size_t i = 0; i < shape->flags; i++)
        self->flags[i] = (void *)next++->cells;
    self->numbers = memory_new(shape->numbers, sizeof *self->numbers);
    for (size_t i = 0; i < shape->numbers; i++)
        self->numbers[i] = (void *)next++->cells;
    return self;
}

void frame_destroy(frame *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->column_count; i++)
        free(self->columns[i].cells);
    free(self->columns);
    free(self->categories);
    free(self->flags);
    free(self->numbers);
    free(self);
}

/* Inlined with a constant width, each copy is one load and one store. */
static inline void gather_cells(char *to, const char *from, size_t width, const uint32_t *rows,
                                size_t count)
{
    for (size_t i = 0; i < count; i++)
        __builtin_memmove(to + i * width, from + rows[i] * width, width);
}

void frame_gather(frame *to, size_t first, const frame *from, const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < from->column_count; i++) {
        const frame_column *source = &from->columns[i];
        char *target = to->columns[i].cells;
        if (!target)
            continue;
        if (source->width == 8)
            gather_cells(target + first * 8, source->cells, 8, rows, count);
        else if (source->width == 4)
            gather_cells(target + first * 4, source->cells, 4, rows, count);
        else if (source->width == 1)
            gather_cells(target + first, source->cells, 1, rows, count);
    }
}
