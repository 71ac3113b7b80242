#include "sources/pipeline/drifter.h"

#include <stdlib.h>

struct drifter {
    const stream_plan *plan;
    drift_walk *walk;
    uint64_t first; /* the index of the frame's first tuple */
    dice *random;   /* for each change: one for each column, then one for the keys */
    double factors[FRAME_ROWS];
};

static dice *dice_of(drifter *self, size_t change_index, size_t column_index)
{
    return &self->random[change_index * (self->plan->shape.numbers + 1) + column_index];
}

drifter *drifter_create(const stream_plan *plan, drift_walk *walk, uint64_t seed)
{
    size_t columns = plan->shape.numbers;
    drifter *self = memory_new(1, sizeof *self);
    self->plan = plan;
    self->walk = walk;
    self->random = memory_new(plan->drift.count * (columns + 1), sizeof *self->random);
    for (size_t i = 0; i < plan->drift.count; i++) {
        const change *changing = &plan->drift.changes[i];
        /* Columns that switch at one time do so in the same tuples, and keep joint mixtures. */
        uint64_t joint = weir_seed_branch(~seed, (uint64_t)changing->basics->at);
        for (size_t j = 0; j <= columns; j++)
            *dice_of(self, i, j) = column_dice(j < columns ? plan->columns[j].name : "",
                                               weir_seed_branch(seed, changing->branch), joint);
    }
    return self;
}

void drifter_destroy(drifter *self)
{
    if (self)
        free(self->random);
    free(self);
}

/* Gives each tuple its factor. Returns false if that is `neutral` for all. */
static bool find_factors(drifter *self, size_t index, const frame *rows, double neutral)
{
    int64_t origin = self->plan->origin;
    for (size_t row = 0; row < rows->count;) {
        stretch now = drift_stretch(self->walk, index, rows->time[row] - origin);
        if (row == 0 && !now.smooth && now.factor == neutral &&
            rows->time[rows->count - 1] - origin < now.until)
            return false;
        do
            self->factors[row++] = now.factor;
        while (!now.smooth && row < rows->count && rows->time[row] - origin < now.until);
    }
    return true;
}

static bool has_switched(double share, dice *random)
{
    return share >= 1 || (share > 0 && weir_random_unit(&random->joint) < share);
}

static void change_values(const drifter *self, const change *changing, dice *random, double *values,
                          size_t count)
{
    if (!changing->basics->to) {
        for (size_t i = 0; i < count; i++)
            values[i] *= self->factors[i];
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (has_switched(self->factors[i], random))
            values[i] = distribution_draw(&changing->values, random);
}

/* floor((key + u) * factor) for a uniform u, in fixed point, as hashed keys use all 64 bits. */
static uint64_t stretch_key(uint64_t key, double factor, uint64_t *random)
{
    uint64_t scale = (uint64_t)(fmin(factor, 0x1p31) * 0x1p32);
    return (uint64_t)(((unsigned __int128)key * scale + variate_below(random, scale)) >> 32);
}

static void change_keys(const drifter *self, const change *changing, dice *random, frame *rows)
{
    const double *values = changing->keys.reads_values ? rows->numbers[self->plan->lead] : NULL;
    for (size_t i = 0; i < rows->count; i++) {
        key_context tuple = {self->first + i, values ? values[i] : 0};
        if (!changing->basics->to)
            rows->key[i] = stretch_key(rows->key[i], self->factors[i], &random->own);
        else if (has_switched(self->factors[i], random))
            rows->key[i] = key_law_draw(&changing->keys, tuple, &random->own);
    }
}

void drifter_apply(drifter *self, frame *rows)
{
    const stream_plan *plan = self->plan;
    for (size_t i = 0; i < plan->drift.count; i++) {
        const change *changing = &plan->drift.changes[i];
        bool on_keys = changing->basics->target == TARGET_KEYS && rows->key;
        if (!on_keys && changing->basics->target != TARGET_VALUES)
            continue;
        if (!find_factors(self, i, rows, changing->basics->to ? 0 : 1))
            continue;
        if (on_keys)
            change_keys(self, changing, dice_of(self, i, plan->shape.numbers), rows);
        for (size_t j = 0; j < plan->shape.numbers; j++)
            if (change_reaches(changing, &plan->columns[j]))
                change_values(self, changing, dice_of(self, i, j), rows->numbers[j], rows->count);
    }
    self->first += rows->count;
}
