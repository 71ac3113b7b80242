/* Correlated F0 by probabilistic counting (Flajolet and Martin, 1985), with the least value that
 * hit each cell in place of its bit.
 *
 * A key falls in row r with probability 2^-(r+1), and in a random column. For any threshold, the
 * cells at or below it are the bitmap that the selected tuples alone would have made, and the
 * estimate is the count that makes that bitmap most likely. Its relative variance is
 * 0.4215 / columns. One collision among a few keys would break the promise, so a head of
 * 4 / epsilon keys answers the smallest counts exactly.
 *
 * The size is fixed, and an update is one hash and one minimum whatever the order. */
#include <weir/distinct.h>

#include "correlated/distinct/cells.h"

#include "base/error.h"

#include <string.h>

typedef struct {
    const weir_correlated_setup *setup;
    weir_grid_shape shape;
    uint64_t *cells; /* row by row; UINT64_MAX when empty */
    /* A bit for each cell that UINT64_MAX itself has hit, which would else pass for empty. */
    unsigned char *hit_by_greatest;
    weir_level head;
} grid_state;

static double columns_for(const weir_correlated_setup *setup)
{
    double columns = ceil(WEIR_GRID_VARIANCE / weir_allowed_variance(setup));
    return fmax(ceil(WEIR_SIZE_MARGIN * columns), WEIR_GRID_LEAST_COLUMNS);
}

static uint32_t rows_for(const weir_correlated_setup *setup)
{
    const weir_grid_options *options = setup->method_options;
    double keys_per_column = (double)options->max_keys / columns_for(setup);
    uint32_t rows = WEIR_GRID_SPARE_ROWS;
    while (rows < WEIR_GRID_MAX_ROWS &&
           ldexp(1, (int)rows - WEIR_GRID_SPARE_ROWS) < keys_per_column)
        rows++;
    return rows;
}

static double footprint(const weir_correlated_setup *setup)
{
    return rows_for(setup) * columns_for(setup) * (double)sizeof(uint64_t);
}

static size_t cell_count(const grid_state *self)
{
    return (size_t)self->shape.rows * self->shape.columns;
}

static size_t bitmap_bytes(const grid_state *self)
{
    return (cell_count(self) + 7) / 8;
}

static weir_status init(void *state, const weir_correlated_setup *setup, weir_error *error)
{
    grid_state *self = state;
    *self = (grid_state){.setup = setup,
                         .shape = {rows_for(setup), (uint32_t)columns_for(setup)},
                         .head = weir_grid_head(setup)};
    self->cells = weir_heap_take(setup->heap, cell_count(self), sizeof *self->cells);
    self->hit_by_greatest = weir_heap_new(setup->heap, bitmap_bytes(self), 1);
    if (!self->cells || !self->hit_by_greatest)
        return WEIR_FAIL_MEMORY(error);
    for (size_t cell = 0; cell < cell_count(self); cell++)
        self->cells[cell] = UINT64_MAX;
    return WEIR_OK;
}

static void release(void *state)
{
    grid_state *self = state;
    if (!self->setup)
        return;
    weir_heap_free(self->setup->heap, self->cells, cell_count(self), sizeof *self->cells);
    weir_heap_free(self->setup->heap, self->hit_by_greatest, bitmap_bytes(self), 1);
    weir_minima_release(&self->head.minima, self->setup->heap);
}

static weir_status update(void *state, const weir_correlated_batch *batch, weir_error *error)
{
    grid_state *self = state;
    uint64_t hashes[WEIR_CORRELATED_BATCH];
    weir_grid_hash_keys(self->setup, batch, hashes);
    const uint64_t *values = batch->values;
    uint64_t *cells = self->cells;
    weir_grid_shape shape = self->shape;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint64_t hash = hashes[i], value = values[i];
        size_t cell = weir_grid_cell(shape, hash);
        cells[cell] = value < cells[cell] ? value : cells[cell];
        if (value == UINT64_MAX)
            self->hit_by_greatest[cell / 8] |= (unsigned char)(1 << cell % 8);
        if (weir_level_covers(&self->head, value) &&
            !weir_level_offer(&self->head, self->setup->heap, (weir_minimum){value, hash}))
            return WEIR_FAIL_MEMORY(error);
    }
    return WEIR_OK;
}

static size_t occupied_in_row(const grid_state *self, uint32_t row, uint64_t threshold)
{
    size_t occupied = 0, first = (size_t)row * self->shape.columns;
    for (size_t cell = first; cell < first + self->shape.columns; cell++)
        occupied +=
            self->cells[cell] <= threshold &&
            (self->cells[cell] < UINT64_MAX || self->hit_by_greatest[cell / 8] >> cell % 8 & 1);
    return occupied;
}

static weir_status query(void *state, uint64_t threshold, weir_correlated_answer *answer,
                         weir_error *error)
{
    grid_state *self = state;
    if (weir_grid_head_answers(&self->head, threshold, answer))
        return WEIR_OK;
    weir_grid_tally tally = {0};
    size_t total = 0;
    for (uint32_t row = 0; row < self->shape.rows; row++)
        total += tally.occupied[row] = occupied_in_row(self, row, threshold);
    double max_keys = (double)((const weir_grid_options *)self->setup->method_options)->max_keys;
    if (total == cell_count(self))
        return WEIR_FAIL(error, WEIR_ERROR_LIMIT,
                         "grid: it is saturated by far more keys than max_keys, %.0f; raise that",
                         max_keys);
    weir_answer_within(answer, weir_grid_likeliest_keys(self->shape, &self->head, &tally),
                       self->setup->options.epsilon);
    answer->doubtful = answer->low > fmin(max_keys, weir_grid_most_keys(self->shape));
    return WEIR_OK;
}

static weir_status merge(void *state, const void *other_state, weir_error *error)
{
    grid_state *self = state;
    const grid_state *other = other_state;
    for (size_t cell = 0; cell < cell_count(self); cell++)
        if (other->cells[cell] < self->cells[cell])
            self->cells[cell] = other->cells[cell];
    for (size_t byte = 0; byte < bitmap_bytes(self); byte++)
        self->hit_by_greatest[byte] |= other->hit_by_greatest[byte];
    return weir_level_merge(&self->head, self->setup->heap, &other->head) ? WEIR_OK
                                                                          : WEIR_FAIL_MEMORY(error);
}

static weir_status save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    grid_state *self = state;
    weir_level_tidy(&self->head);
    /* Plus one, so that an empty cell takes a single byte. */
    for (size_t cell = 0; cell < cell_count(self); cell++)
        weir_write_varint(writer, self->cells[cell] + 1);
    weir_write_bytes(writer, self->hit_by_greatest, bitmap_bytes(self));
    weir_level_save(&self->head, writer);
    return WEIR_OK;
}

static weir_status load(void *state, const weir_correlated_setup *setup, weir_reader *reader,
                        weir_error *error)
{
    grid_state *self = state;
    if (!weir_read_require(reader, rows_for(setup) * columns_for(setup) <= (double)reader->left))
        return WEIR_OK;
    weir_status status = init(self, setup, error);
    if (status)
        return status;
    for (size_t cell = 0; cell < cell_count(self); cell++)
        self->cells[cell] = weir_read_varint(reader) - 1;
    const unsigned char *bitmap = weir_read_bytes(reader, bitmap_bytes(self));
    if (bitmap)
        memcpy(self->hit_by_greatest, bitmap, bitmap_bytes(self));
    return weir_level_load(&self->head, setup->heap, reader) ? WEIR_OK : WEIR_FAIL_MEMORY(error);
}

static const weir_correlated_engine engine = {
    .promise = WEIR_PROMISE_PROBABLE,
    .state_size = sizeof(grid_state),
    .prefers_rising = true,
    .footprint = footprint,
    .init = init,
    .release = release,
    .update = update,
    .query = query,
    .merge = merge,
    .save = save,
    .load = load,
};

static const weir_correlated_engine *engine_for(const weir_correlated_method *asked,
                                                const weir_correlated_options *options)
{
    (void)asked;
    return options->aggregate == WEIR_CORRELATED_F0 ? &engine : NULL;
}

static const weir_param params[] = {{.name = "max_keys",
                                     .type = WEIR_PARAM_INT,
                                     .offset = offsetof(weir_grid_options, max_keys),
                                     .min = 1,
                                     .max = 1e15,
                                     .help = "an upper bound on the distinct keys"},
                                    {0}};

static const weir_grid_options defaults = WEIR_GRID_OPTIONS_INIT;

const weir_correlated_method weir_grid_correlated = {
    .descriptor = {"grid", "f0 by a grid of least values: of fixed size, and steady on every order",
                   params, sizeof defaults, &defaults},
    .aggregates = "f0",
    .engine_for = engine_for,
};

weir_status weir_correlated_create_grid(const weir_correlated_options *options,
                                        const weir_grid_options *grid, weir_correlated **sketch,
                                        weir_error *error)
{
    return weir_correlated_create(&weir_grid_correlated, options, grid, sketch, error);
}
