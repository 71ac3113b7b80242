/* A saved window is its query, its place in the stream, the open pane, the last whole window, and
 * the rows of the ring that have been filled. */
#include "aggregates/saved.h"
#include "base/error.h"
#include "sampling/window.h"

static const weir_envelope envelope = {"WEIRWIND", 1, "saved window"};

/* The last row, the sum of this lap, is filled by the first pane. */
static bool is_filled(const weir_ring *ring, size_t row)
{
    return row == ring->panes ? ring->pushed > 0 : row < ring->pushed;
}

weir_status weir_window_save(const weir_window *window, void *buffer, size_t capacity,
                             size_t *length, weir_error *error)
{
    WEIR_REQUIRE(length);
    *length = 0;
    WEIR_REQUIRE(window);
    const weir_ring *ring = &window->ring;
    weir_writer writer = {.buffer = buffer, .capacity = capacity};
    weir_envelope_begin(&envelope, &writer);
    weir_write_query(&writer, weir_window_query(window), ring->panes);
    weir_write_u64(&writer, (uint64_t)window->slide);
    weir_write_u64(&writer, (uint64_t)window->pane);
    weir_write_u64(&writer, ring->pushed);
    weir_write_real(&writer, window->last.rate);
    weir_write_varint(&writer, window->last.counted);
    weir_write_varint(&writer, window->last.filtered);
    weir_write_varint(&writer, window->called);
    weir_write_varint(&writer, window->placed);
    weir_write_content(&writer, window->open);
    weir_write_content(&writer, window->ended);
    for (size_t row = 0; row < weir_ring_rows(ring); row++)
        if (is_filled(ring, row))
            weir_write_cells(&writer, ring->cells + row * ring->width, ring->width,
                             ring->rates[row], &ring->bases[row]);
    for (size_t slot = 0; window->pane_tuples && slot < ring->panes; slot++)
        weir_write_varint(&writer, window->pane_tuples[slot]);
    weir_status status = weir_envelope_end(&writer, error);
    *length = writer.length;
    return status;
}

static weir_status read_state(weir_reader *reader, weir_window *self)
{
    weir_ring *ring = &self->ring;
    self->pane = (int64_t)weir_read_u64(reader);
    ring->pushed = weir_read_u64(reader);
    self->last.rate = weir_read_real(reader);
    self->last.counted = weir_read_flag(reader);
    self->last.filtered = weir_read_flag(reader);
    self->called = weir_read_flag(reader);
    self->placed = weir_read_flag(reader);
    weir_read_require(reader, !weir_rate_check(self->last.rate, NULL) && ring->pushed <= INT64_MAX);
    weir_status status = weir_read_content(reader, self->open);
    if (!status)
        status = weir_read_content(reader, self->ended);
    if (status)
        return status;
    for (size_t row = 0; row < weir_ring_rows(ring) && !reader->failed; row++)
        if (is_filled(ring, row))
            weir_read_cells(reader, ring->cells + row * ring->width, ring->width, &ring->rates[row],
                            &ring->bases[row]);

    size_t unclaimed = self->ended->kept.count;
    for (size_t slot = 0; self->pane_tuples && slot < ring->panes; slot++) {
        uint64_t tuples = weir_read_varint(reader);
        if (weir_read_require(reader, tuples <= unclaimed))
            unclaimed -= self->pane_tuples[slot] = (size_t)tuples;
    }
    weir_read_require(reader, !self->pane_tuples || unclaimed == 0);
    return WEIR_OK;
}

weir_status weir_window_load(const void *saved, size_t length, const weir_allocator *allocator,
                             weir_window **window, weir_error *error)
{
    WEIR_REQUIRE(window);
    *window = NULL;
    WEIR_REQUIRE(saved);
    weir_reader reader;
    weir_status status = weir_envelope_open(&envelope, saved, length, &reader, error);
    if (status)
        return status;
    weir_query *query;
    weir_window *self = NULL;
    size_t panes = 0;
    status = weir_read_query(&reader, allocator, &query, &panes);
    weir_window_options options = {sizeof options, allocator, (int64_t)panes,
                                   (int64_t)weir_read_u64(&reader)};
    if (!status)
        status = weir_window_create(query, &options, &self, NULL);
    weir_query_destroy(query);
    if (!status)
        status = read_state(&reader, self);
    status = weir_envelope_verdict(&envelope, &reader, status, error);
    if (status)
        weir_window_destroy(self);
    else
        *window = self;
    return status;
}
