#include "report/select/condense.h"

#include <math.h>
#include <string.h>

typedef struct {
    double sum;
    size_t count;
} total;

typedef struct {
    total x, value, beside[MAX_BESIDE];
    double least, most;
} run;

typedef struct {
    size_t length;
    run *runs;
} curve;

struct condenser {
    view *points;
    size_t across;
    tuple_set keys;
    curve *curves; /* by key */
    size_t capacity, longest;
    double first, last; /* of x, on the scale of its axis */
    bool counted;
    size_t next;
    uint32_t *at;
    double beside[MAX_BESIDE];
};

condenser *condenser_create(view *points, size_t across)
{
    condenser *self = arena_new(points->memory, 1, sizeof *self);
    *self = (condenser){points,
                        across,
                        tuples_make(points->memory, points->dimension_count),
                        .first = INFINITY,
                        .last = -INFINITY,
                        .at = arena_new(points->memory, points->dimension_count, sizeof(uint32_t))};
    return self;
}

static void count_point(condenser *self, double place, const view_point *point)
{
    size_t key = tuples_add(&self->keys, point->at);
    if (key == self->capacity) {
        curve *grown = arena_new(self->points->memory, 2 * key + 4, sizeof *grown);
        self->curves = key ? memcpy(grown, self->curves, key * sizeof *grown) : grown;
        self->capacity = 2 * key + 4;
    }
    if (++self->curves[key].length > self->longest)
        self->longest++;
    self->first = fmin(self->first, place);
    self->last = fmax(self->last, place);
}

static void include(total *self, double value)
{
    if (isfinite(value)) {
        self->sum += value;
        self->count++;
    }
}

static double mean(total self)
{
    return self.count ? self.sum / (double)self.count : NAN;
}

void condenser_add(condenser *self, double x, const view_point *point)
{
    const spec *wanted = self->points->wanted;
    double place = wanted->horizontal.log ? log(x) : x;
    if (!isfinite(place))
        return;
    if (!self->counted) {
        count_point(self, place, point);
        return;
    }
    size_t key = tuples_find(&self->keys, point->at);
    if (key == SIZE_MAX)
        return;
    curve *own = &self->curves[key];
    if (!own->runs)
        own->runs = arena_new(self->points->memory, RUNS, sizeof *own->runs);
    double share = (place - self->first) / (self->last - self->first);
    run *into = &own->runs[(size_t)fmax(fmin(share * RUNS, RUNS - 1), 0)];
    if (!into->x.count)
        into->least = into->most = NAN;
    include(&into->x, x);
    include(&into->value, point->value);
    into->least = fmin(into->least, point->value);
    into->most = fmax(into->most, point->value);
    for (size_t i = 0; i < wanted->beside.count; i++)
        include(&into->beside[i], point->beside[i]);
}

bool condenser_is_needed(condenser *self)
{
    self->counted = true;
    bool needed = self->longest > LONGEST_CURVE && self->last > self->first;
    self->points->longest_curve = needed ? self->longest : 0;
    return needed;
}

bool condenser_next(condenser *self, view_point *point)
{
    for (; self->next < self->keys.known.count * RUNS; self->next++) {
        const run *runs = self->curves[self->next / RUNS].runs;
        if (!runs || !runs[self->next % RUNS].x.count)
            continue;
        const run *each = &runs[self->next % RUNS];
        memcpy(self->at, tuples_at(&self->keys, self->next++ / RUNS),
               self->keys.width * sizeof *self->at);
        self->at[self->across] =
            dimension_add(&self->points->dimensions[self->across], (level){NULL, mean(each->x)});
        for (size_t i = 0; i < MAX_BESIDE; i++)
            self->beside[i] = mean(each->beside[i]);
        *point = (view_point){self->at, mean(each->value), each->least, each->most,
                              .beside = self->beside};
        return true;
    }
    return false;
}
