/* The coded grid's updates, queries and merges. coded_grid.h has the idea. */
#include "correlated/distinct/coded_grid.h"

#include "base/error.h"

#include <string.h>
#include <weir/distinct.h>

/* The columns, over those that the normal approximation asks for. Measured to keep the promise. */
#define COLUMN_MARGIN 1.05
/* A sweep leaves about 40 / epsilon codes on the longest streams. */
#define LEAST_EPSILON 0.002

enum {
    SPARE_CODES = 128, /* fresh ones that a large call may leave behind */
    LARGE_CALL = 4096, /* tuples, which can pay for a sweep */
    BISECTIONS = 60
};

/* How many standard deviations epsilon must be, if a quarter of it goes to the straddlers' bias. */
static double deviations_for(double delta)
{
    double low = 0, high = 16;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2, scaled = middle / sqrt(2);
        *((erfc(0.75 * scaled) + erfc(1.25 * scaled)) / 2 > delta ? &low : &high) = middle;
    }
    return high;
}

static double columns_for(const weir_correlated_setup *setup)
{
    double ratio = deviations_for(setup->options.delta) / setup->options.epsilon;
    return fmax(ceil(COLUMN_MARGIN * WEIR_GRID_VARIANCE * ratio * ratio), WEIR_GRID_LEAST_COLUMNS);
}

static double footprint(const weir_correlated_setup *setup)
{
    return WEIR_GRID_MAX_ROWS * columns_for(setup) * (double)sizeof(uint16_t);
}

bool weir_coded_resize_codes(weir_coded_grid *self, size_t capacity)
{
    weir_coded_interval *intervals = weir_heap_resize(
        self->setup->heap, self->intervals, self->code_capacity, capacity, sizeof *intervals);
    if (!intervals)
        return false;
    self->intervals = intervals;
    self->code_capacity = capacity;
    return true;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    weir_coded_grid *self = state;
    if (setup->options.epsilon < LEAST_EPSILON)
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                         "coded_grid: epsilon is %g; below %g its codes would run out, so use grid",
                         setup->options.epsilon, LEAST_EPSILON);
    *self = (weir_coded_grid){.setup = setup,
                              .shape = {WEIR_GRID_MAX_ROWS, (uint32_t)columns_for(setup)},
                              .head = weir_grid_head(setup),
                              .code_count = 1,
                              .swept = 1};
    if (!weir_coded_resize_codes(self, 1))
        return WEIR_FAIL_MEMORY(error);
    self->intervals[0] = (weir_coded_interval){UINT64_MAX, UINT64_MAX};
    return WEIR_OK;
}

static void release_cells(weir_coded_grid *self)
{
    weir_heap_free(self->setup->heap, self->codes, self->dense_count + self->sparse_capacity,
                   sizeof *self->codes);
    weir_heap_free(self->setup->heap, self->sparse_cells, self->sparse_capacity,
                   sizeof *self->sparse_cells);
}

static void release(void *state)
{
    weir_coded_grid *self = state;
    if (!self->setup)
        return;
    release_cells(self);
    weir_heap_free(self->setup->heap, self->intervals, self->code_capacity,
                   sizeof *self->intervals);
    weir_minima_release(&self->head.minima, self->setup->heap);
}

/* Moves the cells to arrays of this shape. */
static bool lay_out(weir_coded_grid *self, size_t dense_count, size_t sparse_capacity)
{
    weir_coded_grid moved = {
        .setup = self->setup, .dense_count = dense_count, .sparse_capacity = sparse_capacity};
    moved.codes =
        weir_heap_new(self->setup->heap, dense_count + sparse_capacity, sizeof *moved.codes);
    moved.sparse_cells =
        weir_heap_take(self->setup->heap, sparse_capacity, sizeof *moved.sparse_cells);
    if (!moved.codes || !moved.sparse_cells) {
        release_cells(&moved);
        return false;
    }
    for (size_t place = 0; place < weir_coded_cell_count(self); place++) {
        size_t cell = weir_coded_cell_at(self, place);
        moved.codes[cell < dense_count ? cell : dense_count + moved.sparse_count] =
            self->codes[place];
        if (cell >= dense_count)
            moved.sparse_cells[moved.sparse_count++] = (uint32_t)cell;
    }
    release_cells(self);
    self->codes = moved.codes;
    self->sparse_cells = moved.sparse_cells;
    self->dense_count = dense_count;
    self->sparse_count = moved.sparse_count;
    self->sparse_capacity = sparse_capacity;
    return true;
}

/* Where the cell's code is, which the caller must set if it is 0. NULL without memory. */
static uint16_t *code_of(weir_coded_grid *self, size_t cell)
{
    if (cell < self->dense_count)
        return &self->codes[cell];
    size_t at = 0, most = weir_coded_most_sparse(self);
    for (size_t left = self->sparse_count + 1; left > 1; left -= left / 2)
        at += self->sparse_cells[at + left / 2 - 1] < cell ? left / 2 : 0;
    if (at < self->sparse_count && self->sparse_cells[at] == cell)
        return &self->codes[self->dense_count + at];
    if (self->sparse_count == self->sparse_capacity) {
        size_t larger = 2 * self->sparse_capacity + 16;
        bool moved = self->sparse_count == most
                         ? lay_out(self, self->dense_count + self->shape.columns, most)
                         : lay_out(self, self->dense_count, larger < most ? larger : most);
        return moved ? code_of(self, cell) : NULL;
    }
    uint16_t *code = &self->codes[self->dense_count + at];
    size_t later = self->sparse_count++ - at;
    memmove(code + 1, code, later * sizeof *code);
    memmove(self->sparse_cells + at + 1, self->sparse_cells + at,
            later * sizeof *self->sparse_cells);
    self->sparse_cells[at] = (uint32_t)cell;
    *code = 0;
    return code;
}

/* If the value lies within the cell's interval, so does the lesser of it and the cell's own. */
static bool offer(weir_coded_grid *self, size_t cell, uint64_t value)
{
    uint16_t *code = code_of(self, cell);
    if (!code || (*code && value >= self->intervals[*code].least))
        return code;
    if (self->code_count == self->swept || self->intervals[self->code_count - 1].least != value) {
        size_t fresh = self->code_count - self->swept,
               room = fresh < SPARE_CODES ? SPARE_CODES : 2 * fresh;
        if (self->code_count == self->code_capacity &&
            !weir_coded_resize_codes(
                self, self->swept + (room < WEIR_CODED_MOST_FRESH ? room : WEIR_CODED_MOST_FRESH)))
            return false;
        self->intervals[self->code_count++] = (weir_coded_interval){value, value};
    }
    *code = (uint16_t)(self->code_count - 1);
    return self->code_count - self->swept < WEIR_CODED_MOST_FRESH || weir_coded_sweep(self);
}

/* The first tuple from `next` on that may change the grid or its head. */
static size_t skip_idle(const weir_coded_grid *self, const weir_correlated_batch *batch,
                        const uint64_t *hashes, size_t next)
{
    const weir_coded_interval *intervals = self->intervals;
    const uint16_t *codes = self->codes;
    const uint64_t *values = batch->values;
    weir_grid_shape shape = {WEIR_GRID_MAX_ROWS, self->shape.columns};
    size_t dense_count = self->dense_count, count = batch->count;
    uint64_t past_head = self->head.watermark;
    for (; self->head.closed && next < count; next++) {
        size_t cell = weir_grid_cell(shape, hashes[next]);
        uint64_t value = values[next];
        /* The greatest value is not below the interval of code 0, and needs the slow way too. */
        if (cell >= dense_count || value < intervals[codes[cell]].least || value < past_head ||
            value == UINT64_MAX)
            break;
    }
    return next;
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    weir_coded_grid *self = state;
    uint64_t hashes[WEIR_CORRELATED_BATCH];
    weir_grid_hash_keys(self->setup, batch, hashes);
    for (size_t i = 0; (i = skip_idle(self, batch, hashes, i)) < batch->count; i++) {
        weir_minimum offered = {batch->values[i], hashes[i]};
        if (!offer(self, weir_grid_cell(self->shape, offered.hash), offered.value) ||
            (weir_level_covers(&self->head, offered.value) &&
             !weir_level_offer(&self->head, self->setup->heap, offered)))
            return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

/* Small calls leave their fresh codes for later ones to sweep. */
static weir_status end_call(void *state, size_t count, weir_error *error)
{
    weir_coded_grid *self = state;
    bool has_borrowed = self->code_count - self->swept > SPARE_CODES;
    return count < LARGE_CALL || !has_borrowed || weir_coded_sweep(self) ? WEIR_OK
                                                                         : WEIR_FAIL_MEMORY(error);
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    (void)error;
    weir_coded_grid *self = state;
    if (weir_grid_head_answers(&self->head, threshold, answer))
        return WEIR_OK;
    weir_grid_tally tally = {0}, fewest = {0}, most = {0};
    size_t below = 0, straddlers = 0;
    for (size_t place = 0; place < weir_coded_cell_count(self); place++) {
        const weir_coded_interval *interval = &self->intervals[self->codes[place]];
        uint32_t row = (uint32_t)weir_coded_cell_at(self, place) / self->shape.columns;
        fewest.occupied[row] += (self->codes[place] != 0) & (interval->largest <= threshold);
        most.occupied[row] += (self->codes[place] != 0) & (interval->least <= threshold);
    }
    for (size_t row = 0; row < WEIR_GRID_MAX_ROWS; row++) {
        below += tally.occupied[row] = fewest.occupied[row];
        straddlers += tally.unsure[row] = most.occupied[row] - fewest.occupied[row];
    }
    double epsilon = self->setup->options.epsilon;
    weir_answer_within(answer, weir_grid_likeliest_keys(self->shape, &self->head, &tally), epsilon);
    answer->doubtful = answer->low > weir_grid_most_keys(self->shape);
    if ((double)straddlers > weir_coded_allowance(self, below)) {
        answer->doubtful = true;
        answer->low = weir_grid_likeliest_keys(self->shape, &self->head, &fewest) / (1 + epsilon);
        answer->high = weir_grid_likeliest_keys(self->shape, &self->head, &most) / (1 - epsilon);
    }
    return WEIR_OK;
}

/* The lesser of two values lies in the interval that starts lower, or on a tie in the narrower. */
static bool holds_lesser(weir_coded_interval one, weir_coded_interval other)
{
    return one.least != other.least ? one.least < other.least : one.largest < other.largest;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    weir_coded_grid *self = state;
    const weir_coded_grid *other = other_state;
    size_t offset = self->code_count;
    if (!weir_coded_resize_codes(self, offset + other->code_count))
        return WEIR_FAIL_MEMORY(error);
    memcpy(self->intervals + offset, other->intervals,
           other->code_count * sizeof *other->intervals);
    self->code_count += other->code_count;
    for (size_t place = 0; place < weir_coded_cell_count(other); place++) {
        uint16_t theirs = other->codes[place];
        if (!theirs)
            continue;
        uint16_t *mine = code_of(self, weir_coded_cell_at(other, place));
        if (!mine)
            return WEIR_FAIL_MEMORY(error);
        if (!*mine || holds_lesser(other->intervals[theirs], self->intervals[*mine]))
            *mine = (uint16_t)(offset + theirs);
    }
    return weir_level_merge(&self->head, self->setup->heap, &other->head) && weir_coded_sweep(self)
               ? WEIR_OK
               : WEIR_FAIL_MEMORY(error);
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    weir_status status = init(state, setup, error);
    if (!status && !weir_coded_load(state, reader))
        return WEIR_FAIL_MEMORY(error);
    return status;
}

static const weir_correlated_engine engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(weir_coded_grid),
    .prefers_rising = true,
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .end_call = end_call,
    .query = query,
    .merge = merge,
    .save = weir_coded_save,
    .load = load,
};

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    return options->aggregate == WEIR_CORRELATED_F0 ? &engine : NULL;
}

static const weir_param params[] = {{0}};
static const weir_coded_grid_options defaults = WEIR_CODED_GRID_OPTIONS_INIT;

const weir_correlated_method weir_coded_grid_correlated = {
    .descriptor = {.name = "coded_grid",
                   .help = "f0 by a grid of 16-bit codes for least values: the smallest",
                   .params = params,
                   .options_size = sizeof defaults,
                   .defaults = &defaults},
    .aggregates = "f0",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_coded_grid(const weir_correlated_options *options,
                                              const weir_coded_grid_options *coded_grid,
                                              weir_correlated **sketch, weir_error *error)
{
    return weir_correlated_create(&weir_coded_grid_correlated, options, coded_grid, sketch, error);
}
