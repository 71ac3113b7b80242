#include "sources/generate/arrange.h"

#include "sources/generate/variates.h"

#include <gsl/gsl_sort.h>
#include <stdlib.h>
#include <string.h>

void tie_values(tie_maker *self, double *values, size_t count)
{
    if (!self->started && count) {
        double *sorted = memcpy(memory_new(count, sizeof *sorted), values, count * sizeof *sorted);
        gsl_sort(sorted, 1, count);
        /* Where 576 bytes lie between 40 and 1500. */
        size_t middle = count * (576 - 40) / (1500 - 40);
        *self = (tie_maker){self->random, true, sorted[0], sorted[middle], sorted[count - 1]};
        free(sorted);
    }
    for (size_t i = 0; i < count; i++) {
        double mark = weir_random_unit(&self->random);
        double choices[] = {self->low, self->middle, self->high, values[i]};
        values[i] = choices[(mark > 0.4) + (mark > 0.55) + (mark > 0.85)];
    }
}

/* A spool sorts by time, so the tuples are spooled with their value's rank for a time. */
struct value_sorter {
    size_t number;
    bool descending, sorted;
    spool *tuples, *times;
    uint64_t next;
};

value_sorter *value_sorter_create(const frame_shape *shape, size_t number, bool descending,
                                  failure *why)
{
    value_sorter *self = memory_new(1, sizeof *self);
    *self = (value_sorter){.number = number, .descending = descending};
    if ((self->tuples = spool_create(shape, why)) &&
        (self->times = spool_create(&(frame_shape){.time = true}, why)))
        return self;
    value_sorter_destroy(self);
    return NULL;
}

/* Integers in the order of the doubles. */
static int64_t rank_of(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

bool value_sorter_add(value_sorter *self, frame *rows, failure *why)
{
    if (!spool_append(self->times, rows, why))
        return false;
    const double *values = rows->numbers[self->number];
    for (size_t i = 0; i < rows->count; i++)
        rows->time[i] = rank_of(self->descending ? -values[i] : values[i]);
    return spool_append(self->tuples, rows, why);
}

bool value_sorter_next(value_sorter *self, frame *rows, failure *why)
{
    if (!self->sorted) {
        spool *sorted = spool_sort(self->tuples, why);
        if (!sorted)
            return false;
        spool_destroy(self->tuples);
        self->tuples = sorted;
        self->sorted = true;
    }
    if (!spool_read_frame(self->tuples, self->next, rows, why) ||
        !spool_read_frame(self->times, self->next, rows, why))
        return false;
    self->next += rows->count;
    return true;
}

void value_sorter_destroy(value_sorter *self)
{
    if (!self)
        return;
    spool_destroy(self->tuples);
    spool_destroy(self->times);
    free(self);
}

/* Deletions pick from this many live tuples. One that is pushed out stays for good. */
enum {
    DELETABLE = 1 << 16
};

struct deleter {
    frame *live;
    size_t weight;
    double share;
    uint64_t random;
};

deleter *deleter_create(const frame_shape *shape, size_t weight, double share, uint64_t seed)
{
    frame_shape timeless = *shape;
    timeless.time = false;
    deleter *self = memory_new(1, sizeof *self);
    *self = (deleter){frame_create(&timeless, DELETABLE), weight, share, seed};
    return self;
}

void deleter_apply(deleter *self, frame *rows)
{
    frame *live = self->live;
    for (uint32_t row = 0; row < rows->count; row++) {
        bool deletes = weir_random_unit(&self->random) < self->share && live->count > 0;
        uint32_t picked = (uint32_t)variate_below(&self->random, live->count);
        if (deletes) {
            frame_gather(rows, row, live, &picked, 1);
            rows->numbers[self->weight][row] *= -1;
            uint32_t last = (uint32_t)--live->count;
            frame_gather(live, picked, live, &last, 1);
        } else {
            frame_gather(live, live->count < DELETABLE ? live->count++ : picked, rows, &row, 1);
        }
    }
}

void deleter_destroy(deleter *self)
{
    if (self)
        frame_destroy(self->live);
    free(self);
}
