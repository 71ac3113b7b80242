/* The coded grid's saved state: its intervals as differences, its cells in just the bits that a
 * code needs, and its head. Fresh codes stay fresh, so a loaded grid goes on as the saved one
 * would. */
#include "correlated/distinct/coded_grid.h"

#include "sketches/bits.h"

/* Whole numbers that came as doubles differ only in their high bits. */
static int shared_zeros(const weir_coded_grid *self)
{
    uint64_t bits = UINT64_C(1) << 63, previous = UINT64_MAX;
    for (size_t code = 1; code < self->code_count; previous = self->intervals[code++].least) {
        const weir_coded_interval *interval = &self->intervals[code];
        bits |= (code > 1 ? interval->least - previous : 0) | (interval->largest - interval->least);
    }
    return __builtin_ctzll(bits);
}

static void write_intervals(const weir_coded_grid *self, weir_writer *writer)
{
    int zeros = shared_zeros(self);
    weir_write_varint(writer, self->code_count - 1);
    weir_write_varint(writer, self->code_count - self->swept);
    weir_write_varint(writer, (uint64_t)zeros);
    for (size_t code = 1; code < self->code_count; code++) {
        const weir_coded_interval *interval = &self->intervals[code];
        if (code == 1)
            weir_write_u64(writer, interval->least);
        else
            weir_write_varint(
                writer, weir_zigzag((int64_t)(interval->least - interval[-1].least) >> zeros));
        if (code < self->swept)
            weir_write_varint(writer, (interval->largest - interval->least) >> zeros);
    }
}

weir_status weir_coded_save(void *state, weir_writer *writer, weir_error *error)
{
    (void)error;
    weir_coded_grid *self = state;
    write_intervals(self, writer);
    weir_write_varint(writer, self->dense_count / self->shape.columns);
    weir_write_varint(writer, self->sparse_count);
    for (size_t i = 0, next = self->dense_count; i < self->sparse_count;
         next = self->sparse_cells[i++] + 1)
        weir_write_varint(writer, self->sparse_cells[i] - next);
    weir_bit_writer bits = {.bytes = writer};
    for (size_t place = 0; place < weir_coded_cell_count(self); place++)
        weir_write_bits(&bits, self->codes[place], weir_bit_length(self->code_count));
    weir_end_bits(&bits);
    weir_level_tidy(&self->head);
    weir_level_save(&self->head, writer);
    return WEIR_OK;
}

static bool read_intervals(weir_coded_grid *self, weir_reader *reader)
{
    size_t count = weir_read_count(reader, 1) + 1;
    uint64_t fresh = weir_read_varint(reader), zeros = weir_read_varint(reader);
    if (!weir_read_require(reader, fresh < count && fresh < WEIR_CODED_MOST_FRESH &&
                                       count - fresh <= WEIR_CODED_MOST_SWEPT && zeros < 64))
        return true;
    if (!weir_coded_resize_codes(self, count))
        return false;
    self->code_count = count;
    self->swept = count - (size_t)fresh;
    for (size_t code = 1; code < count; code++) {
        weir_coded_interval *interval = &self->intervals[code];
        interval->least =
            code == 1
                ? weir_read_u64(reader)
                : interval[-1].least + ((uint64_t)weir_unzigzag(weir_read_varint(reader)) << zeros);
        interval->largest =
            interval->least + (code < self->swept ? weir_read_varint(reader) << zeros : 0);
        weir_read_require(reader, interval->least <= interval->largest);
    }
    return true;
}

static bool read_cells(weir_coded_grid *self, weir_reader *reader)
{
    uint64_t rows = weir_read_varint(reader), columns = self->shape.columns;
    size_t sparse_count = weir_read_count(reader, 1);
    if (!weir_read_require(reader, rows <= WEIR_GRID_MAX_ROWS &&
                                       rows * columns / 8 <= reader->left &&
                                       sparse_count <= weir_coded_most_sparse(self)))
        return true;
    self->dense_count = (size_t)(rows * columns);
    self->sparse_count = self->sparse_capacity = sparse_count;
    self->codes =
        weir_heap_take(self->setup->heap, weir_coded_cell_count(self), sizeof *self->codes);
    self->sparse_cells =
        weir_heap_take(self->setup->heap, sparse_count, sizeof *self->sparse_cells);
    if (!self->codes || !self->sparse_cells)
        return false;
    for (size_t i = 0, next = self->dense_count; i < sparse_count && !reader->failed; i++) {
        uint64_t gap = weir_read_varint(reader);
        weir_read_require(reader, gap < WEIR_GRID_MAX_ROWS * columns - next);
        self->sparse_cells[i] = (uint32_t)(next + gap);
        next += (size_t)gap + 1;
    }
    weir_bit_reader bits = {.bytes = reader};
    for (size_t place = 0; place < weir_coded_cell_count(self); place++) {
        self->codes[place] = (uint16_t)weir_read_bits(&bits, weir_bit_length(self->code_count));
        weir_read_require(reader, self->codes[place] < self->code_count &&
                                      (self->codes[place] || place < self->dense_count));
    }
    return true;
}

bool weir_coded_load(weir_coded_grid *self, weir_reader *reader)
{
    return read_intervals(self, reader) && read_cells(self, reader) &&
           weir_level_load(&self->head, self->setup->heap, reader);
}
