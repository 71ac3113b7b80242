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

void frame_follow_columns(frame *self, const frame_shape *shape)
{
    const frame_column *next = self->columns;
    self->time = (void *)next++->cells;
    self->key = (void *)next++->cells;
    self->group = (void *)next++->cells;
    self->remainder = (void *)next++->cells;
    for (size_t i = 0; i < shape->categories; i++)
        self->categories[i] = (void *)next++->cells;
    for (size_t i = 0; i < shape->flags; i++)
        self->flags[i] = (void *)next++->cells;
    for (size_t i = 0; i < shape->numbers; i++)
        self->numbers[i] = (void *)next++->cells;
}

frame *frame_create(const frame_shape *shape, size_t capacity)
{
    frame *self = memory_new(1, sizeof *self);
    self->column_count = frame_column_count(shape);
    self->columns = memory_new(self->column_count, sizeof *self->columns);
    self->owns_cells = capacity;
    for (size_t i = 0; capacity && i < self->column_count; i++) {
        size_t width = frame_column_width(shape, i);
        if (width)
            self->columns[i] = (frame_column){memory_resize(NULL, capacity, width), width};
    }
    self->categories = memory_new(shape->categories, sizeof *self->categories);
    self->flags = memory_new(shape->flags, sizeof *self->flags);
    self->numbers = memory_new(shape->numbers, sizeof *self->numbers);
    frame_follow_columns(self, shape);
    return self;
}

void frame_destroy(frame *self)
{
    if (!self)
        return;
    for (size_t i = 0; self->owns_cells && i < self->column_count; i++)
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

size_t count_leading_within(const double *numbers, size_t count, double min, double max)
{
    /* Nearly always all are, and a loop with no exit can use vectors. */
    double outside = 0;
#pragma omp simd simdlen(8) reduction(+ : outside)
    for (size_t i = 0; i < count; i++)
        outside += numbers[i] >= min && numbers[i] <= max ? 0.0 : 1.0;
    size_t within = outside > 0 ? 0 : count;
    while (within < count && numbers[within] >= min && numbers[within] <= max)
        within++;
    return within;
}

void widen_to_times(int64_t *first, int64_t *last, const int64_t *times, size_t count)
{
    int64_t least = *first, greatest = *last;
    for (size_t i = 0; i < count; i++) {
        least = times[i] < least ? times[i] : least;
        greatest = times[i] > greatest ? times[i] : greatest;
    }
    *first = least;
    *last = greatest;
}
